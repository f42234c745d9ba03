"""A recalibration mends what was planted, changes nothing else, and gives a pack like any other."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

import scorecard_report as sr
from scorecard_report.reading import source
from tests.helpers import ROLES, ROOT, book, files_of, naive_scores, ruled_book, run, statuses

REASONS = ["reason_1", "reason_2", "reason_3", "reason_4"]


def drifted(card, rows=8000, seed=1, shift=0.6, slope=1.0):
    """New loans whose true log-odds are a known line in the card's own."""
    frame = book(rows, seed)
    truth = shift + slope * log_odds(card, frame)
    frame["bad"] = (np.random.default_rng(seed + 99).random(rows) < 1 / (1 + np.exp(-truth))) * 1
    return frame.assign(part=np.where(frame.index % 4, "development", "holdout"))


def log_odds(card, frame):
    risk = card.decide(frame)["pd"].to_numpy()
    return np.log(risk / (1 - risk))


def refit_of(pack):
    return pack.results.facts.recalibration


def text_of(pack, name="report"):
    return " ".join(re.sub(r"<[^>]+>", " ", pack.render(f"{name}.html.j2", paper=True)).split())


@pytest.fixture(scope="module")
def new(built):
    return drifted(built.card)


@pytest.fixture(scope="module")
def level(written, new):
    return sr.recalibrate(written, new, column="part")


@pytest.mark.parametrize(("shift", "slope"), [(0.6, 1.0), (-0.1, 0.65)])
def test_a_planted_shift_is_mended(shift, slope):
    card = sr.fit(book(effect=1.5), **ROLES)  # strong enough to rank well at the flatter slope
    first, later = (
        drifted(card, 20_000, seed, shift, slope).drop(columns="opened") for seed in (1, 2)
    )
    advice = repr(sr.validate(card, later))
    assert "scorecard-report recalibrate CARD DATA --out DIR" in advice
    assert ("--slope" in advice) == (slope != 1)
    mended = sr.recalibrate(card, first, slope=slope != 1).card
    truth = shift + slope * log_odds(card, later)
    assert np.abs(log_odds(mended, later) - truth).mean() < 0.06
    assert repr(sr.validate(mended, later)).startswith("Recommendation: keep the card")


def test_the_level_is_that_of_a_regression_on_the_rows(built, new, level):
    seen = new[new["part"] == "development"]
    offset, found = log_odds(built.card, seen), refit_of(level)
    fit = sm.GLM(seen["bad"], np.ones(len(seen)), sm.families.Binomial(), offset=offset).fit()
    assert found.intercept.value == pytest.approx(fit.params.iloc[0])
    assert found.intercept.std_error == pytest.approx(fit.bse.iloc[0], rel=1e-5)
    assert found.shift == round(-built.card.data.scale.factor * fit.params.iloc[0])
    moved = {"base_points", "spread"}
    assert level.card.data.model_dump(exclude=moved) == built.card.data.model_dump(exclude=moved)
    assert level.card.data.base_points == built.card.data.base_points + found.shift


def test_the_slope_takes_sampling_weights_and_never_sees_the_test_rows(built, new):
    frame = new.assign(w=1.0 + new.index % 5)
    seen = frame[frame["part"] == "development"]
    exog = sm.add_constant(log_odds(built.card, seen))
    fit = sm.GLM(seen["bad"], exog, sm.families.Binomial(), var_weights=seen["w"]).fit(
        cov_type="HC0"
    )
    frame.loc[frame["part"] == "holdout", "bad"] ^= 1
    pack = sr.recalibrate(built.card, frame, slope=True, weight="w", column="part")
    found = refit_of(pack).slope
    assert (found.value, found.std_error) == pytest.approx((fit.params.iloc[1], fit.bse.iloc[1]))
    for old, term in zip(built.card.data.terms, pack.card.data.terms, strict=True):
        assert term.points == tuple(round(x * found.value) for x in old.points)
        assert term.reference == pytest.approx(old.reference * found.value, abs=1e-3)


def test_copies_of_a_loan_add_no_certainty_and_counted_loans_do(built, new, level):
    once = refit_of(level).intercept
    twice = refit_of(sr.recalibrate(built.card, pd.concat([new, new]), column="part")).intercept
    assert twice.value == pytest.approx(once.value)
    assert twice.std_error == pytest.approx(once.std_error, rel=0.05)
    counted = {"weight": "n", "weight_type": "frequency", "id": None, "column": "part"}
    four = refit_of(sr.recalibrate(built.card, new.assign(n=4), **counted)).intercept
    assert four.std_error == pytest.approx(once.std_error / 2)


def test_the_two_cards_are_compared_on_the_unseen_rows(ruled):
    frame = book(seed=3, intercept=-1.3, effect=0.7).assign(
        bankruptcies=ruled_book()["bankruptcies"], part=["development", "holdout"] * 3000
    )
    pack = sr.recalibrate(ruled.card, frame, slope=True, column="part")
    assert pack.card.data.rules == ruled.card.data.rules
    unseen = frame[frame["part"] == "holdout"]
    then, now = (card.decide(unseen) for card in (ruled.card, pack.card))
    for row, decided in zip(pack.results.rows("recalibration"), (then, now), strict=True):
        approved = decided["decision"] == "approve"
        assert row["pd"] == pytest.approx(decided["pd"].mean())
        assert row["brier"] == pytest.approx(((decided["pd"] - unseen["bad"]) ** 2).mean())
        assert row["approval_rate"] == pytest.approx(approved.mean())
        assert row["approved_bad_rate"] == pytest.approx(unseen["bad"][approved].mean())
    moves = pack.tables["recalibration_decisions"].set_index(["earlier", "recalibrated"])["count"]
    pairs = pd.Series(list(zip(then["decision"], now["decision"], strict=True)))
    assert moves.to_dict() == pairs.value_counts().to_dict()
    regraded = then["grade"].astype(str) != now["grade"].astype(str)
    assert refit_of(pack).grades_changed == pytest.approx(regraded.mean())


def test_batches_change_nothing(written, new, level, monkeypatch):
    monkeypatch.setattr(source, "BATCH_ROWS", 3000)
    pack = sr.recalibrate(written, new, column="part")
    assert pack.card.digest == level.card.digest
    pd.testing.assert_frame_equal(pack.tables["recalibration"], level.tables["recalibration"])


def test_the_equivalent_cutoffs_change_no_decision(written, new, level):
    assert statuses(level)["changed_decisions"] == "warn"
    approve, decline = refit_of(level).equivalent_cutoffs
    pack = sr.recalibrate(written, new, column="part", approve=approve, decline=decline)
    assert refit_of(pack).decisions_changed == 0
    assert "With the cut-offs changed too" in repr(pack)


def test_the_documents_claim_only_what_was_done(level):
    report, paper = text_of(level), text_of(level, "committee")
    assert "No binning and no selection took place" in report
    assert "At the unchanged cut-offs, approvals go from" in paper
    for claim in ("chosen from", "shaped the card", "Shrinkage", "Selection tests", "Wrong signs"):
        assert claim not in report
    assert "scorecard-report recalibrate" not in report + paper
    assert not {"leakage", "signs", "thin_bins"} & set(statuses(level))


def test_every_command_takes_the_new_pack(pack, new, tmp_path):
    data, out, key = tmp_path / "new.csv", tmp_path / "second", tmp_path / "key.pem"
    new.to_csv(data, index=False)
    before = files_of(pack)
    for card in (pack, pack / "model.json", pack / "deploy/scorecard.pmml"):
        assert "follows" in run("recalibrate", card, data, "--out", pack, "--no-pdf", status=2)
    split = ("--out-of-time-from", "2024-09-01")
    run("recalibrate", pack, data, "--out", out, "--no-pdf", "--slope", *split)
    assert "every figure agrees" in run("verify", out, "--data", data)
    pem = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8)
    key.write_bytes(Ed25519PrivateKey.generate().private_bytes(*pem, serialization.NoEncryption()))
    sr.sign(out, key, "Validator")
    expected = naive_scores(out / "tables/scorecard.csv", new[:300])
    assert sr.load(out).score(new[:300]).tolist() == expected.tolist()
    assert not {"characteristics", "edges"} & set(sr.compare(pack, out).changes["area"])
    third = sr.recalibrate(sr.load(out), new, seed=2)
    digests = [json.loads((p / "manifest.json").read_bytes())["pack_digest"] for p in (out, pack)]
    assert [one.pack_digest for one in third.results.facts.history] == digests
    with pytest.raises(sr.ScorecardError, match="follows"):
        third.write(pack, pdf=False)
    assert files_of(pack) == before


def test_what_was_said_of_the_bins_still_stands(new):
    answer = {"finding": "overrides", "subjects": ["income"], "decision": "accepted"}
    first = sr.build(
        book(),
        **ROLES,
        characteristics={"income": {"cuts": [30_000, 40_000]}},
        responses=[answer | {"by": "Risk", "text": "Round figures."}],
        long_run_rate=0.3,
        version="1",
        purpose="New loans",
    )
    second = sr.recalibrate(first.card, new)
    third = sr.recalibrate(second.card, new, long_run_rate=0.3)
    for pack in (second, third):
        found = pack.findings.set_index("code").loc["overrides"]
        assert (found["status"], found["answered"]) == ("warn", True)
        assert found["message"].count("not tested again") == 1
    document = second.results.settings.document
    assert (document.purpose, document.version) == ("New loans", None)
    assert "was set to a long-run rate of 30.00%" in repr(second)
    assert third.results.row("samples", sample="development")["pd"] == pytest.approx(0.3, abs=0.002)


def test_oversampled_bads_are_restated(built, new, level):
    thinned = new[(new["bad"] == 1) | (new.index % 3 == 0)]
    pack = sr.recalibrate(built.card, thinned, column="part", population_bad_rate=new["bad"].mean())
    assert refit_of(pack).shift == pytest.approx(refit_of(level).shift, abs=4)
    assert statuses(pack)["calibration"] == "pass"


def test_what_a_new_level_cannot_mend_is_raised(built, level):
    codes = ("new_level", "drift_since_earlier", "gini_since_earlier")
    assert [statuses(level)[code] for code in codes] == ["pass"] * 3
    frame = drifted(built.card, 16_000, shift=-1.4, slope=0.6)
    pack = sr.recalibrate(built.card, frame[(frame["home"] != "rent") & (frame["usage"] < 0.7)])
    assert [statuses(pack)[code] for code in codes] == ["warn", "warn", "fail"]
    assert 0.1 < refit_of(pack).psi < 0.25  # between the two limits


def test_a_card_with_no_base_points_keeps_its_reasons(new):
    card = sr.fit(book(), **ROLES, base_points=False, lowest=300, highest=850)
    pack = sr.recalibrate(card, new)
    then, now = card.decide(new), pack.card.decide(new)
    assert pack.card.data.base_points == 0
    assert set(now["score"] - then["score"]) == {refit_of(pack).shift}
    assert now[REASONS].equals(then[REASONS])


def test_a_card_from_elsewhere_keeps_its_decimals(new, tmp_path):
    table = tmp_path / "card.csv"
    table.write_text(
        "characteristic,kind,lower,upper,value,points\n,base,,,,500.5\n"
        "usage,interval,,0.4,,30.25\nusage,interval,0.4,0.6,,0\nusage,interval,0.6,,,-28.5\n"
        "home,category,,,rent,-20.75\nhome,category,,,own,10\nhome,category,,,family,11\n"
    )
    with pytest.raises(sr.ScorecardError, match=r"no scale.*\[scaling\]"):
        sr.recalibrate(table, new, target="bad")
    scale = {"points": 500, "good_to_bad_odds": 10, "pdo": 40}
    pack = sr.recalibrate(table, new, target="bad", slope=True, scaling=scale)
    assert pack.card.data.precision.places == 2
    row = pack.results.row("samples", sample="development")
    assert row["pd"] == pytest.approx(row["bad_rate"], abs=1e-4)
    assert "had no cut-offs" in text_of(pack)
    assert sr.verify(pack.write(tmp_path / "out", pdf=False), new).differences == []


def test_a_pack_of_the_first_format_is_followed(tmp_path):
    stored = ROOT / "tests/stored/v1"
    data = stored / "synthetic_loans.csv"
    out = sr.recalibrate(stored / "pack", data).write(tmp_path / "out", pdf=False)
    assert sr.verify(out, data).differences == []
    assert sr.load(out).origin.facts.history[0].model_digest == sr.load(stored / "pack").digest


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f[:60], {}, "at least 20 of each"),
        (lambda f: f, {"holdout": 0}, "could not be tested"),
        (lambda f: f.assign(bad=f["bad"].to_numpy()[::-1]), {}, "no longer ranks"),
        (lambda f: f.drop(columns="bad"), {}, "data.target"),
        (lambda f: f, {"out_of_time_from": "2030-01-01"}, "loans on both sides"),
        (lambda f: f, {"pdo": 20}, "keeps its scale"),
        (lambda f: f, {"characteristics": {"usage": {"cuts": [0.5]}}}, "usage.cuts differs"),
    ],
)
def test_what_cannot_be_recalibrated_is_refused(built, new, change, options, message):
    with pytest.raises(sr.ScorecardError, match=message):
        sr.recalibrate(built.card, change(new), **options)
