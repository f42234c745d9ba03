"""One validation after another, and the decisions that were taken."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import scorecard_report as sr
from scorecard_report.archive.formats import manifest_json
from scorecard_report.documents.views.in_use import series_lines, series_so_far
from scorecard_report.findings.checks.in_use import gini_trend
from scorecard_report.results.results import Results
from tests.helpers import ROLES, book, run, statuses

pytestmark = pytest.mark.usefixtures("no_folds", "no_exports")

FIX = {
    "finding": "gini_level",
    "decision": "to_fix",
    "due": "2020-01-01",
    "by": "Risk",
    "text": "Do",
}
CLOSED = {"finding": "gini_level", "decision": "accepted", "by": "Risk", "text": "Done"}
OWN_FIX = FIX | {"finding": "concentration", "due": "2999-01-01"}


def quarter(number, rows=1500):
    frame, start = book(rows, seed=number), (pd.Period("2024Q4") + number).start_time
    return frame.assign(opened=start + pd.to_timedelta(frame.index % 90, "D"))


def kept(pack, folder, version=2):
    """Only the files that a later job reads, which is quick."""
    files, stamp = pack._record(), f'"format_version": {version}'.encode()
    files["results.json"] = files["results.json"].replace(b'"format_version": 2', stamp)
    files["manifest.json"] = manifest_json(pack.lineage, files).replace(
        b'"format_version": 2', stamp
    )
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    """A card, a validation of the first quarter, and a monitoring run of the third."""
    folder = tmp_path_factory.mktemp("series")
    strict = {"gini_warn": 0.9, "grade_share_warn": 0.01}  # so that the responses have findings
    made = sr.build(book(4000), **ROLES, **strict, approve=450, decline=430, responses=[FIX])
    card = kept(made, folder / "card")
    first = kept(sr.validate(card, quarter(1), responses=[CLOSED, OWN_FIX]), folder / "q1", 1)
    third = sr.validate(card, quarter(3).drop(columns="bad"), predecessor=first)
    return card, first, kept(third, folder / "q3")


def test_the_last_pack_holds_the_series_and_reproduces_alone(chain, tmp_path):
    card, _, third = chain
    quarter(4).to_csv(data := tmp_path / "q4.csv", index=False)
    earlier, out = shutil.copytree(third, tmp_path / "q3"), tmp_path / "q4"
    run("validate", card, data, "--predecessor", earlier, "--out", out, "--no-pdf")
    shutil.rmtree(earlier)
    assert "every figure agrees" in run("verify", out, "--data", data)
    series, held = pd.read_csv(out / "tables/series.csv"), sr.load(card)
    ginis = [2 * roc_auc_score(q["bad"], -held.score(q)) - 1 for q in map(quarter, (1, 4))]
    start = held.tables["samples"].set_index("sample")["gini"]["holdout"]
    assert series["gini"].tolist() == pytest.approx(
        [start, ginis[0], np.nan, ginis[1]], nan_ok=True
    )
    assert series["approval_rate"][2] == pytest.approx((held.score(quarter(3)) >= 450).mean(), 0.01)
    assert (
        series["pack_digest"][2] == json.loads((third / "manifest.json").read_text())["pack_digest"]
    )
    assert "leaves gaps" in (out / "report.html").read_text(encoding="utf-8")


def test_a_late_period_is_put_in_order_and_responses_carry_on(chain):
    pack = sr.validate(chain[0], quarter(2), predecessor=chain[2], responses=[FIX])
    series = pack.tables["series"][1:]
    assert series["number"].tolist() == [1, 3, 2]
    assert series["out_of_order"].tolist() == [False, True, False]
    assert "charted in the order of the data: no. 3" in pack.render("report.html.j2", paper=True)
    answers = [(one.finding, one.decision, one.inherited) for one in pack.results.answers]
    assert answers == [("gini_level", "accepted", True), ("concentration", "to_fix", True)]
    assert statuses(pack)["overdue_fixes"] == "pass"


@pytest.mark.parametrize(
    ("data", "standing"),
    [
        (quarter(3), {1: "counts", 2: "replaced", 3: "counts"}),
        (pd.concat([quarter(1), quarter(4)]), {1: "overlaps", 2: "counts", 3: "counts"}),
    ],
)
def test_loans_that_are_read_again_count_once(chain, data, standing):
    series = sr.validate(chain[0], data, predecessor=chain[2]).tables["series"][1:]
    assert dict(zip(series["number"], series["standing"], strict=True)) == standing


def test_the_same_data_is_refused_in_any_order_and_under_other_cut_offs(chain):
    with pytest.raises(sr.ScorecardError, match="as validation 1 of the series"):
        sr.validate(chain[0], quarter(1)[::-1], predecessor=chain[2], approve=470)


def test_another_card_joins_only_if_it_follows_this_one(chain, tmp_path):
    card, first, _ = chain
    new = sr.build(book(2000, seed=9), **ROLES, predecessor=card)
    with pytest.raises(sr.ScorecardError, match="validates another card"):
        sr.validate(sr.Card(new.card.data), quarter(2), predecessor=first)
    with pytest.raises(sr.ScorecardError, match="not a validation"):
        sr.validate(card, quarter(2), predecessor=kept(new, tmp_path / "new"))
    pack = sr.validate(new.card, quarter(2), predecessor=first)
    view = series_so_far(pack.results)
    assert [row["card"] for row in view.charted] == [1, 1, 2, 2]
    assert view.card_changes == [1.5]
    lines = series_lines(pack.results, view.charted, "gini", "main")
    assert [line["x"] for line in lines] == [[0, 1], [2, 3]]
    assert [one.finding for one in pack.results.answers] == ["concentration"]
    # The build's settings, given again, name the old card.
    assert "series" not in sr.validate(new.card, quarter(2), predecessor=card).tables


@pytest.mark.parametrize(
    ("ginis", "standing", "status"),
    [
        ([0.52, 0.51, 0.50, 0.49, 0.48], "counts", "warn"),
        ([0.52, 0.51, 0.50, 0.49, 0.48], "overlaps", "not_assessed"),
        ([0.52, 0.50, 0.48], "counts", "not_assessed"),
        ([0.52, 0.52, 0.52, 0.52, 0.40], "counts", "pass"),
        ([0.48, 0.49, 0.50, 0.51, 0.52], "counts", "pass"),
    ],
)
def test_a_steady_decline_is_a_finding(chain, ginis, standing, status):
    card = sr.load(chain[2])
    series = card.tables["series"].iloc[[1] * len(ginis)]
    tables = {"series": series.assign(gini=ginis, auc_error=0.005, standing=standing)}
    results = Results("validation", card.data, card.origin.settings, tables, card.origin.facts)
    assert gini_trend.finding(results).status == status


@pytest.fixture(scope="module")
def applications(chain):
    frame, rng = quarter(5, 6000), np.random.default_rng(0)
    says, draw = sr.load(chain[0]).decide(frame)["decision"].astype(str), rng.random(6000)
    approved = draw < says.map({"approve": 0.95, "review": 0.5, "decline": 0.3})
    status = np.where(approved, "Auto-Approved", np.where(says == "review", "Refer", " REJECTED"))
    return frame.assign(status=status, says=says, bad=frame["bad"].where(approved))


def test_decisions_against_the_card(chain, applications):
    frame = applications.assign(w=1 + applications.index % 3)
    pack = sr.validate(chain[0], frame, decision="status", weight="w")
    low = frame.query("says == 'decline' and status == 'Auto-Approved'")
    high = frame.query("says == 'approve' and status == ' REJECTED'")
    found, lent, refused = pack.results.facts.overruled, low["w"].sum(), high["w"].sum()
    assert (found.approved_against, found.declined_against) == (lent, refused)
    assert found.share == pytest.approx(
        (lent + refused) / frame.query("status != 'Refer'")["w"].sum()
    )
    rate = pack.results.row("overruled_loans", loans="overruled")["bad_rate"]
    assert rate == pytest.approx(np.average(low["bad"], weights=low["w"]))
    codes = ("overruled_share", "overruled_performance", "unknown_outcomes")
    assert [statuses(pack)[code] for code in codes] == ["warn", "warn", "pass"]
    assert pack.findings.set_index("code")["observed"]["unknown_outcomes"] == 0


def test_granted_loans_show_one_side_and_well_chosen_ones_pass(chain, applications):
    frame = applications.query("status == 'Auto-Approved'").assign(status="G")
    frame = frame[(frame["says"] != "decline") | (frame["bad"] == 0) & (frame.index % 9 == 0)]
    pack = sr.validate(chain[0], frame, decision="status", approved=["g"])
    assert pack.results.facts.overruled.declined_against is None
    assert {statuses(pack)[code] for code in ("overruled_share", "overruled_performance")} == {
        "pass"
    }
    assert "holds no declined application" in pack.render("report.html.j2", paper=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"decision": "home"}, "holds 'family', 'own'.*data.approved"),
        ({"decision": "flag"}, "holds '0', '1'"),
        ({"approved": ["A"]}, "no column holds the decision"),
        ({"decision": "home", "approved": ["own"], "declined": ["Own"]}, "two different"),
    ],
)
def test_a_decision_is_never_guessed(chain, options, message):
    with pytest.raises(sr.ScorecardError, match=message):
        sr.validate(chain[0], quarter(1, 50).assign(flag=[0, 1] * 25), **options)


def test_in_a_build_the_decision_is_no_candidate_and_explains_blank_outcomes():
    frame = book(2000).assign(rejected=[0, 1] * 1000)
    frame["bad"] = frame["bad"].where(frame["rejected"] == 0)
    pack = sr.build(frame, **ROLES, decision="rejected")
    assert "rejected" not in set(pack.tables["candidates"]["characteristic"])
    assert pack.findings.set_index("code")["observed"]["unknown_outcomes"] == 0
    assert sr.validate(pack.card, frame[:200]).results.facts.overruled.decided == 200


@pytest.mark.parametrize(("share", "status"), [(0, "pass"), (0.3, "warn")])
def test_accounts_that_jump_grades_are_a_finding(chain, share, status):
    first, rng = quarter(1), np.random.default_rng(0)
    usage = (first["usage"] + rng.normal(0, 0.1, len(first))).clip(0.02, 0.98)
    last = first.assign(opened=pd.Timestamp("2025-12-31"), usage=usage)
    jumps = rng.random(len(first)) < share
    last.loc[jumps, ["income", "usage", "arrears", "home"]] = [15_000, 0.95, 30, "rent"]
    assert statuses(sr.validate(chain[0], pd.concat([first, last])))["grade_jumps"] == status
