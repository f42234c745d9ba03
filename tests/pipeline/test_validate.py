import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

import scorecard_report as sr
from tests.helpers import ROLES, book, run, slow, statuses

pytestmark = pytest.mark.usefixtures("no_folds", "no_exports")

NEW = book(8000, seed=1)


@pytest.fixture(scope="module")
def card(tmp_path_factory):
    return sr.build(book(30_000), **ROLES, approve=440).write(
        tmp_path_factory.mktemp("card") / "pack", pdf=False
    )


@pytest.mark.parametrize(
    ("new", "action"),
    [
        (NEW, "keep"),
        (NEW.assign(home=NEW["home"].mask(NEW.index % 40 == 0, "boat")), "watch"),
        (book(8000, seed=1, intercept=-1.2), "recalibrate"),
        (book(8000, seed=1, effect=0.3), "rebuild"),
    ],
)
def test_the_recommendation_follows_from_the_findings(card, new, action):
    pack = sr.validate(card, new)
    assert pack.results.facts["recommendation"]["action"] == action
    assert pack.card.digest == sr.load(card).digest


def test_gini_is_tested_against_the_initial_hold_out(card):
    new = book(8000, seed=1, effect=0.85)
    pack, initial = (
        sr.validate(card, new),
        sr.load(card).tables["samples"].set_index("sample")["auc"]["holdout"],
    )
    now = pack.tables["samples"].set_index("sample").loc["current"]
    assert now["auc"] == pytest.approx(roc_auc_score(new["bad"], -sr.load(card).score(new)))
    (finding,) = (f for f in pack.results.findings if f.code == "gini_fall")
    fall, then = initial - now["auc"], pack.tables["samples"].set_index("sample").loc["holdout"]
    assert finding.details["ecb_p"] == pytest.approx(norm.sf(fall / now["auc_error"]))
    both = np.hypot(now["auc_error"], then["auc_error"])
    assert finding.details["p"] == pytest.approx(norm.sf(fall / both))


def test_stored_counts_are_as_good_a_baseline_as_the_rows(tmp_path):
    folder = sr.build(book(), **ROLES, holdout=0).write(tmp_path / "pack", pdf=False)
    stored, from_rows = (
        sr.validate(folder, NEW),
        sr.validate(folder / "model.json", NEW, reference=book(), **ROLES),
    )
    for name in ("samples", "stability", "stability_by_period", "bin_counts"):
        pd.testing.assert_frame_equal(
            stored.tables[name], from_rows.tables[name], check_dtype=False
        )


@pytest.mark.parametrize(
    "new",
    [NEW.drop(columns="bad"), NEW.assign(bad=np.nan), NEW[["income", "usage", "arrears", "home"]]],
)
def test_without_outcomes_it_is_a_monitoring_report(card, new, tmp_path):
    pack = sr.validate(card, new)
    found = statuses(pack)
    assert {
        found[code] for code in ("gini_level", "gini_fall", "calibration", "trend_reversal", "bads")
    } == {"not_assessed"}
    assert found["score_psi"] == "pass"
    assert pack.tables["samples"]["approval_rate"].iloc[-1] == pytest.approx(
        (sr.load(card).score(new) >= 440).mean()
    )
    assert "Monitoring report" in (pack.write(tmp_path / "v", pdf=False) / "report.html").read_text(
        encoding="utf-8"
    )


def test_migration_of_ids_seen_twice(card, tmp_path):
    first = NEW[:2000].assign(opened=pd.Timestamp("2025-01-31"))
    last = first[:1500].assign(
        opened=pd.Timestamp("2025-12-31"), usage=NEW["usage"][3000:4500].to_numpy()
    )
    pack = sr.validate(card, pd.concat([last, first]))
    before, after = (
        sr.load(card).decide(frame)["grade"].astype(str) for frame in (first[:1500], last)
    )
    moves = pack.tables["migration"].query("ids > 0").set_index(["from_grade", "to_grade"])["ids"]
    assert moves.to_dict() == pd.DataFrame({"a": before, "b": after}).value_counts().to_dict()
    assert "Grade migration" in pack.render("report.html.j2", paper=True)


@pytest.mark.parametrize("pdf", [False, slow(True)])
def test_the_command_writes_a_pack_that_verifies(card, tmp_path, pdf):
    NEW.rename(columns={"bad": "defaulted"}).rename(columns=str.upper).to_csv(
        tmp_path / "q1.csv", index=False
    )
    options = ["--target", "defaulted", "--out", tmp_path / "v", *([] if pdf else ["--no-pdf"])]
    assert "keep the card" in run("validate", card, tmp_path / "q1.csv", *options)
    for stored in ("v", "v/report.pdf") if pdf else ("v",):
        printed = run("verify", tmp_path / stored, "--data", tmp_path / "q1.csv")
        assert "every figure agrees" in printed
    assert "holds the card" in run(
        "validate", card, tmp_path / "q1.csv", "--out", card, "--no-pdf", status=2
    )


@pytest.mark.parametrize("rows", [1, 12])
def test_a_handful_of_rows(card, rows, tmp_path):
    pack = sr.validate(card, NEW[:rows])
    assert sr.verify(pack.write(tmp_path / "v", pdf=False)).ok
    assert "fail" not in statuses(pack).values()


def test_a_card_that_could_not_be_tested_is_not_simply_kept(card):
    pack = sr.validate(card / "model.json", NEW.drop(columns="bad"))
    assert pack.results.facts["recommendation"]["action"] == "watch"
