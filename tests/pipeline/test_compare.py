"""Two cards on the same rows, against the same figures worked out row by row; and what changed."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

import scorecard_report as sr
from scorecard_report.archive.compare import Side, changes
from scorecard_report.archive.stored import StoredPack
from scorecard_report.reading.hashing import uniform
from tests.helpers import ROLES, ROOT, RULES, SPLIT, book, ruled_book, run

pytestmark = pytest.mark.usefixtures("no_folds", "no_exports")

TAG = "<i>x</i>"


@pytest.fixture(scope="module")
def rival(written):
    """Weaker, on another scale and another hold-out, with rules and a formula."""
    own = {"load": {"formula": "amount / income"}, "home": {"label": TAG, "reason_text": TAG}}
    options = {"pdo": 40, "seed": 2, "only": ["load", "arrears", "home"], "name": TAG}
    return sr.build(
        ruled_book(), **SPLIT, **options, rules=RULES, characteristics=own, predecessor=written
    )


@pytest.fixture(scope="module")
def later():
    frame = book(3000, seed=3).assign(opened=pd.Timestamp("2025-03-01"))
    frame.loc[::40, "home"] = "boat"  # flagged, so never approved
    return frame.assign(bankruptcies=(frame.index % 11 == 0).astype(int))


@pytest.fixture(scope="module")
def contest(written, rival, later):
    return sr.compare(written, rival, later)


def said(comparison):
    return " ".join(repr(comparison).split())


def test_the_paired_test_is_delongs(contest, built, rival, later):
    bad, placements = later["bad"].to_numpy() == 1, []
    for pack, found in zip((built, rival), contest.tables["cards"].itertuples(), strict=True):
        decided = pack.card.decide(later)
        score = decided["score"].to_numpy()
        assert found.gini == pytest.approx(2 * roc_auc_score(~bad, score) - 1)
        assert found.pd == pytest.approx(decided["pd"].mean())
        assert found.brier == pytest.approx(((decided["pd"] - bad) ** 2).mean())
        placements.append((np.sign(score[~bad, None] - score[bad]) + 1) / 2)
    gap = placements[1] - placements[0]
    error = np.sqrt(sum(x.var(ddof=1) / len(x) for x in (gap.mean(0), gap.mean(1))))
    test = contest.tables["gini_test"].iloc[0]
    assert test["difference"] == pytest.approx(2 * gap.mean())
    assert test["upper"] == pytest.approx(2 * (gap.mean() + norm.ppf(0.975) * error))
    assert contest.ranking == "worse" and "learnt" not in contest.conclusion
    assert sr.compare(rival, built, later).ranking == "better"


def test_migration_swaps_and_money_follow_the_whole_decision(contest, built, rival, later):
    old, new = (pack.card.decide(later) for pack in (built, rival))
    for table, column in (("decisions", "decision"), ("grade_migration", "grade")):
        found = contest.tables[table].set_index(["champion", "challenger"])["count"].to_dict()
        assert (
            found == pd.Series(zip(old[column], new[column], strict=True)).value_counts().to_dict()
        )
    was, now = old["decision"] == "approve", new["decision"] == "approve"
    profit = later["amount"] * np.where(later["bad"], -0.6, 0.1)
    swaps = contest.tables["swap_sets"].set_index("set")
    for name, rows in (("swap_in", now & ~was), ("swap_out", was & ~now), ("both", was & now)):
        expected = [rows.sum(), later["bad"][rows].mean(), profit[rows].sum()]
        assert swaps.loc[name, ["count", "bad_rate", "profit"]].tolist() == pytest.approx(expected)
    gaps, test = profit * (now.astype(int) - was), contest.tables["profit_test"].iloc[0]
    assert test["difference"] == pytest.approx(gaps.sum())
    margin = 1.96 * gaps.std() * len(gaps) ** 0.5
    assert test["upper"] - test["difference"] == pytest.approx(margin, rel=0.02)
    assert contest.tables["equal_volume"]["share"].tolist() == pytest.approx(
        [was.mean()] * 2, abs=0.02
    )


def test_rows_that_either_card_learnt_from_are_left_out(written, rival, later):
    frame = ruled_book()
    held = [uniform(frame["id"].to_numpy(), seed) < 0.3 for seed in (1, 2)]
    unseen = frame[(held[0] & held[1]) | (frame["opened"] >= "2024-07-01")]
    grown = pd.concat([later, frame[::-1]], ignore_index=True).drop(columns="noise")
    found = sr.compare(written, rival, grown)
    expected = sr.compare(written, rival, pd.concat([later, unseen], ignore_index=True))
    pd.testing.assert_frame_equal(found.tables["cards"], expected.tables["cards"])
    learnt = rival.results.row("samples", sample="development")["rows"]
    assert f"The {learnt:,} rows that the challenger learnt from are left out" in found.conclusion
    assert "date from the period that the champion learnt from" in expected.conclusion
    assert "only if neither card learnt" in expected.conclusion


def test_a_card_fitted_on_every_row_gets_no_verdict(written):
    found = sr.compare(written, sr.fit(book(), **ROLES), book())
    assert found.ranking == "in_sample"
    assert "flatter the challenger, which learnt from 6,000" in found.conclusion


def test_counted_and_oversampled_rows_give_the_packs_own_hold_out():
    frame = book().assign(usage=lambda f: f["usage"].round(1))
    cells = frame.groupby(["usage", "home", "bad"], as_index=False).size()
    pack = sr.build(cells, "bad", weight="size", weight_type="frequency", population_bad_rate=0.05)
    found, own = sr.compare(pack, pack, cells), pack.results.row("samples", sample="holdout")
    for key in ("gini", "pd", "bad_rate", "approval_rate"):
        assert found.tables["cards"][key].tolist() == pytest.approx([own[key]] * 2)
    assert found.ranking == "same" and "restated" in found.conclusion


def test_without_outcomes_there_are_decisions_and_no_verdict(written, rival, later, contest):
    found = sr.compare(written, rival, later.drop(columns="bad"))
    assert found.ranking == "no_outcomes"
    assert not {"gini_test", "profit_test"} & found.tables.keys()
    assert found.tables["decisions"]["count"].equals(contest.tables["decisions"]["count"])
    assert "Swap sets" in found.html() and "Profit" not in said(found).split("same 3,000")[1]


def test_a_bare_table_takes_its_roles_and_volume_from_the_other(written, later, tmp_path):
    table, data = tmp_path / "card.csv", tmp_path / "later.csv"
    points = sr.load(written).points
    points.assign(points=points["points"] / 4).to_csv(table, index=False)
    later.to_csv(data, index=False)
    text = " ".join(
        run("compare", table, written, "--data", data, "--out", tmp_path / "c.html").split()
    )
    assert "rank these loans alike" in text and "Nothing shows whether the champion" in text
    assert "Champion against challenger" in (tmp_path / "c.html").read_text(encoding="utf-8")
    assert "--data" in run("compare", table, written, "--target", "bad", status=2)
    with pytest.raises(sr.ScorecardError, match="lacks 'home'"):
        sr.compare(table, written, later.drop(columns="home"))


def test_stated_cutoffs_go_only_to_a_card_without_any(built, later):
    bare = sr.Card(built.card.data.changed(zones=None, grades=(), scale=None))
    matched = sr.compare(built, bare, later)
    assert matched.tables["cards"]["approval_rate"].nunique() == 1
    assert "approve as many" in matched.conclusion and "two cards with grades" in matched.html()
    stated = sr.compare(built, bare, later, approve=1).tables["cards"]["approve_from"]
    assert stated.tolist() == [built.card.data.zones.approve, 1]
    assert "Neither card has cut-offs" in sr.compare(bare, bare, later).html()


def test_every_part_of_the_card_is_listed_and_is_the_history(written, rival):
    found = sr.compare(written, rival).changes
    pd.testing.assert_frame_equal(rival.tables["changes"], found)
    after = found.set_index(["area", "subject", "item"])["after"].to_dict()
    assert after["scale", "", "pdo"] == "40"
    assert after["rules", "BKR", "when"] == "bankruptcies > 0"
    assert after["formulas", "load", ""] == "amount / income"
    assert after["reasons", "home", "reason_text"] == TAG
    assert after["grades", "A", "min_score"] == str(rival.card.data.grades[0].min_score)
    for item in ("review_rate", "approved_profit"):
        assert ("performance", "out_of_time", item) in after


def test_a_finding_that_moves_to_another_subject_is_a_change(written):
    pack = StoredPack(written)

    def about(status, *subjects):
        finding = pack.results.findings[0].model_copy(
            update={"status": status, "subjects": subjects}
        )
        return Side(**vars(Side.of(pack)) | {"findings": [finding]})

    moved = changes(about("warn", "home"), about("warn", "usage"))
    assert moved.iloc[:, 2:].to_numpy().tolist() == [["subjects", "home", "usage"]]
    assert changes(about("warn", "home", "usage"), about("warn", "usage", "home")).empty
    assert changes(about("pass", "home"), about("pass", "usage")).empty


def test_users_text_stays_text_and_no_setting_is_signed(contest, rival):
    history = rival.render("report.html.j2", paper=True).split('id="sign_off"')[1]
    for page in (contest.html(), history.split("</section>")[0]):
        assert TAG not in page and "&lt;i&gt;x" in page and "&amp;lt;" not in page
    assert "scaling.pdo" in contest.html() and "scaling.pdo" not in history.split("</section>")[0]


def test_a_version_1_pack_compares_on_its_own_data():
    old, new = (ROOT / "tests/stored" / version for version in ("v1", "v2"))
    found = sr.compare(old / "pack", new / "pack", old / "synthetic_loans.csv")
    assert "The 685 rows that the champion learnt from are left out" in found.conclusion
    assert "different scales" in found.html()
