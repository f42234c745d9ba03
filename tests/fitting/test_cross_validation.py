"""The cross-validated Gini, against five real fits and against fresh loans."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import scorecard_report as sr
from scorecard_report.fitting import folds, selection
from scorecard_report.fitting.in_step import in_step
from scorecard_report.reading import source
from scorecard_report.reading.hashing import uniform
from scorecard_report.settings import Settings
from tests.helpers import book, from_counts

pytestmark = pytest.mark.usefixtures("no_exports")

OPTIONS = {"target": "bad", "id": "id", "special": [-999], "exclude": ["opened"], "holdout": 0}
EDITS = {
    "income": {"cuts": [25_000, 41_234.5], "merge": {"missing": "similar"}},
    "home": {"groups": [["rent"], ["own", "family"]]},
}


def gini_of(card, frame, weight=None):
    return 2 * roc_auc_score(frame["bad"], -card.score(frame), sample_weight=weight) - 1


def fold_of(frame):
    return (5 * uniform(frame["id"].to_numpy(), Settings().samples.seed + 2**34)).astype(int)


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"characteristics": EDITS, "force_in": ["noise"], "method": "quantile"},
        {"weight": "amount", "range": [380, 500], "unseen": "worst", "shrinkage": "none"},
    ],
)
def test_each_fold_is_a_real_fit_without_it(more, monkeypatch):
    monkeypatch.setattr(selection, "AT_ONCE", 3)
    frame = book(3000)
    frame.loc[::250, "home"] = "boat"  # too rare to list in some folds
    # Folds take development's design effect. With plain copies, each fold's own is the same.
    frame = frame.loc[frame.index.repeat(2)]
    pack, fold = sr.build(frame, **OPTIONS, **more), fold_of(frame)
    ginis = []
    for k, row in enumerate(pack.results.rows("folds")):
        card, held = sr.fit(frame[fold != k], **OPTIONS, **more), frame[fold == k]
        ginis.append(gini_of(card, held, held["amount"] if "weight" in more else None))
        assert (row["rows"], row["characteristics"]) == (len(held), len(card.characteristics))
        assert row["gini"] == pytest.approx(ginis[-1], abs=1e-9)
    found = pack.results.facts.cross_validation
    assert len(ginis) == 5 and found.gini == pytest.approx(np.mean(ginis))
    assert found.gini_error >= np.std(ginis, ddof=1) / 5**0.5 - 1e-9
    assert pack.card.digest == sr.fit(frame, **OPTIONS, **more).digest


def noisy(rows, seed, effect=0.5):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((rows, 20)).round(1)).add_prefix("x")
    risk = -2.6 + effect * (frame["x0"] + frame["x1"])
    return frame.assign(bad=(rng.random(rows) < 1 / (1 + np.exp(-risk))).astype(int))


def test_it_lies_near_the_gini_on_fresh_loans_where_development_flatters():
    fresh, ginis, errors = noisy(20_000, 99), [], []
    for seed in range(4):
        pack = sr.build(noisy(1200, seed), "bad", holdout=0, false_discovery_rate=1, prebins=20)
        found = pack.results.facts.cross_validation
        ginis.append([pack.results.focus["gini"], found.gini, gini_of(pack.card, fresh)])
        errors.append(found.gini_error)
    development, crossed, new = np.mean(ginis, axis=0)
    margin = 3 * np.linalg.norm(errors) / len(errors)  # three standard errors of the mean
    assert abs(crossed - new) < margin < (development - new) / 2


def test_a_fold_with_nothing_usable_counts_as_zero():
    frame = book(3000)[["id", "opened", "bad"]]
    frame["x"] = (frame["bad"] == 1) & (fold_of(frame) == 2) | (frame["id"] % 10 == 0)
    results = sr.build(frame, **OPTIONS).results
    row = results.row("folds", fold=3)
    assert (row["characteristics"], row["gini"]) == (0, 0)
    assert results.facts.cross_validation.gini == pytest.approx(results.tables["folds"].gini.mean())


def test_a_sample_keeps_the_bads_and_is_the_same_in_any_batches(monkeypatch):
    frame = book(8000)
    whole = sr.build(frame, **OPTIONS).results.facts.cross_validation
    monkeypatch.setattr(folds, "MOST_ROWS", 4000)
    one = sr.build(frame, **OPTIONS).results
    monkeypatch.setattr(source, "BATCH_ROWS", 900)
    monkeypatch.setattr(source.Source, "columns_per_pass", 2)
    many = sr.build(frame.sample(frac=1, random_state=0), **OPTIONS).results
    pd.testing.assert_frame_equal(one.tables["folds"], many.tables["folds"])
    assert one.tables["folds"]["bads"].sum() == pytest.approx(frame["bad"].sum())
    assert one.facts.cross_validation.sampled_rows == pytest.approx(4000, rel=0.05)
    assert one.facts.cross_validation.gini == pytest.approx(whole.gini, abs=0.03)
    assert whole.sampled_rows is None


def test_counted_rows_are_dealt_loan_by_loan():
    loans = from_counts([(3000, 100), (2000, 200), (1000, 300)])
    counted = loans.value_counts().rename("n").reset_index()
    results = sr.build(
        counted, "bad", bad=[1], weight="n", weight_type="frequency", holdout=0
    ).results
    bads = results.tables["folds"]["bads"]
    assert bads.sum() == 600 and bads.between(85, 155).all()
    assert results.facts.cross_validation.gini == pytest.approx(results.focus["gini"], abs=0.01)


def test_when_it_cannot_be_run_the_pack_says_why(tmp_path):
    frame = book(3000)
    fold = fold_of(frame)
    for why, rows, more, words in (
        ("too_few", frame[(fold > 0) | (frame["bad"] == 0)], {}, "fewer than five bads"),
        (
            "settings",
            frame.assign(x=(fold == 1) & (frame["usage"] > 0.5)),
            {"force_in": ["x"]},
            "could not be applied in every fold",
        ),
    ):
        pack = sr.build(rows, **OPTIONS, **more)
        assert pack.results.facts.cross_validation.not_run == why
        assert words in (pack.write(tmp_path / why, pdf=False) / "report.html").read_text("utf-8")


def test_the_document_prints_it_in_place_of_the_development_interval(built, written):
    text, found = (written / "report.html").read_text("utf-8"), built.results.facts.cross_validation
    assert text.count(f"The cross-validated Gini is {found.gini:.3f}") == 2
    for sample, times in (("development", 0), ("holdout", 2)):
        row = built.results.row("samples", sample=sample)
        assert text.count(f"<td>{row['gini_lower']:.3f} to {row['gini_upper']:.3f}</td>") == times


def test_jobs_share_their_passes_and_a_failure_ends_them_all():
    passes = []

    def add_up(count):
        passes.append(count)
        return count({"x": 10})

    def job(times):
        return lambda ask: [ask(lambda piece: {"n": piece["x"] * times})["n"] for _ in range(times)]

    assert in_step(add_up, [job(0), job(1), job(3)]) == [[], [10], [30, 30, 30]]
    assert len(passes) == 3
    for failing in (lambda ask: 1 / 0, lambda ask: ask(lambda piece: 1 / 0)):
        with pytest.raises(ZeroDivisionError):
            in_step(add_up, [job(2), failing])
