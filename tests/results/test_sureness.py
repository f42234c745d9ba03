"""Why a mix shifted, what the folds chose, and the interval of a WOE."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

import scorecard_report as sr
from scorecard_report.binning.intervals import woe_interval
from scorecard_report.binning.woe import Totals
from scorecard_report.documents.charts.plot import plot
from scorecard_report.documents.charts.text import LINE
from scorecard_report.documents.context import worded_findings
from scorecard_report.documents.views.mix import MOST_LINES, _lines, shifts
from scorecard_report.findings.checks import all_checks
from scorecard_report.fitting.cross_validation import CrossValidated, Fold
from scorecard_report.results.folds import choice_table
from scorecard_report.settings.selection import Selection
from tests.helpers import ROLES, SPLIT, book, from_counts

ENDS = ["woe_lower", "woe_upper"]
NAMES = {name: name for name in ("development", "holdout", "out_of_time", "current")}
RENT = "<b>rent"


def finding(pack, code):
    return pack.findings.set_index("code").loc[code]


def shifted(frame):
    late = (frame["opened"] >= "2024-07-01") & (frame.index % 3 > 0)
    return frame.assign(home=frame["home"].mask(late, "rent").replace("rent", RENT))


@pytest.fixture(scope="module")
def drifted():
    frame = shifted(book()).assign(w=lambda f: 1 + 4 * (f["usage"] > 0.7))
    options = {"weight": "w", "weight_type": "sampling", "force_in": ["home"], "holdout": 0}
    return frame, sr.build(frame, **SPLIT, **options)


def test_shares_by_period_are_those_of_the_rows(drifted):
    frame, pack = drifted
    table = pack.tables["shares_by_period"]
    assert set(table["characteristic"]) == set(pack.card.characteristics)
    assert np.allclose(table.groupby(["period", "characteristic"])["share"].sum(), 1)
    period = frame["opened"].dt.to_period("Q" if table["period"].nunique() == 8 else "M")
    renting = frame["w"] * (frame["home"] == RENT)
    ours, early = table[table["label"] == RENT], frame["opened"] < "2024-07-01"
    assert np.allclose(
        ours["share"], renting.groupby(period).sum() / frame["w"].groupby(period).sum()
    )
    assert np.allclose(ours["baseline_share"], renting[early].sum() / frame["w"][early].sum())


def test_the_finding_and_the_chart_name_the_bin_that_moved(drifted):
    pack = drifted[1]
    (shift,) = shifts(pack.results, NAMES, "others")
    assert (shift.by_period, shift.series[-1]["tag"]) == (True, RENT)
    before, now = shift.drift["moved_from"], shift.drift["moved_to"]
    assert (before, now) == pytest.approx((1 / 3, 7 / 9), abs=0.05)
    said = f". In home, “{RENT}” grew from {before:.1%} to {now:.1%}."
    assert finding(pack, "characteristic_psi")["message"].lower().endswith(said.lower())
    page = pack.render("report.html.j2", paper=True)
    assert RENT not in page
    assert re.search(r"<text[^>]*>&lt;b&gt;rent</text>", page.split("Why the mix shifted")[1])


@pytest.mark.parametrize("dated", [True, False])
def test_a_validation_shows_a_bin_that_vanished_beside_the_baseline(built, dated):
    new = book(2000, seed=1).query("home != 'rent'")
    pack = sr.validate(built.card, new if dated else new.drop(columns="opened"))
    assert re.search(
        r"“rent” shrank from 3\d.\d% to 0.0%", finding(pack, "characteristic_psi")["message"]
    )
    (shift,) = shifts(pack.results, NAMES, "others")
    assert (shift.by_period, shift.places[0]) == (dated, "development")
    assert shift.series[-1]["y"][-1] == 0 < shift.series[-1]["y"][0]
    now = pack.tables["bin_counts"].query("sample == 'current'")
    assert ((now["woe_lower"] < now["woe"]) & (now["woe"] < now["woe_upper"])).all()


def test_a_steady_book_has_no_chart_of_its_mix(built):
    assert shifts(built.results, NAMES, "others") == []


def test_many_bins_fold_into_one_line_and_their_names_stay_apart(built):
    term = built.results.card.terms[0]
    term = type("Term", (), {"listed": [term.listed[0]] * 12})
    shares = np.random.default_rng(0).dirichlet([300] + [1] * 11, 5).T
    lines = _lines(term, shares, 3, "others")
    assert len(lines) == MOST_LINES
    assert np.allclose(np.sum([line["y"] for line in lines], axis=0), 1)
    drawn = plot(lines, 660, 160, list("abcde"), "percent")
    heights = sorted(tag["y"] for tag in drawn["tags"])
    assert np.diff(heights).min() > LINE - 0.2
    assert heights[0] > 0 and heights[-1] < drawn["y"].start + 4


def test_a_wide_or_open_interval_runs_off_the_chart_without_a_cap():
    ranges = [(-0.6, -0.4), (0.2, None), (-9, 9), (None, None)]
    drawn = plot(
        [{"kind": "dots", "ink": "main", "y": [-0.5, 0.5, 0, 0], "ranges": ranges}],
        660,
        160,
        list("abcd"),
    )
    strokes = re.findall(r"M(\S+) \S+L(\S+) ", drawn["series"][0]["whiskers"])
    assert sorted(x == to for x, to in strokes) == [False] * 3 + [True] * 3  # caps, and stems
    assert drawn["y"].high <= 1


def test_the_folds_choices_add_up_and_mark_what_was_imposed(drifted):
    pack = drifted[1]
    table = pack.tables["fold_choices"].set_index("characteristic")
    for fold in pack.tables["folds"].itertuples():
        assert table["folds"].str.contains(str(fold.fold)).sum() == fold.characteristics
    assert table.index[table["imposed"]].tolist() == ["home"]
    assert table.loc[["usage", "noise"], "times"].tolist() == [5, 0]
    assert "forced in" in finding(pack, "seldom_chosen")["message"]


def judged(built, chosen, home=None, **rules):
    """The finding, had the folds chosen these. `noise` is made to have lost to `usage`."""
    candidates = built.tables["candidates"].astype({"other": object})
    candidates.loc[candidates["characteristic"] == "noise", ["reason", "other"]] = (
        "correlation",
        "usage",
    )
    for column, value in (home or {}).items():
        candidates.loc[candidates["characteristic"] == "home", column] = value
    folds = CrossValidated([Fold(None, names, None) for names in chosen], np.ones(2))
    table = choice_table(folds if chosen else "too_few", candidates, Selection(**rules))
    tables = {**built.results.tables, "fold_choices": table, "candidates": candidates}
    results = replace(built.results, tables=tables)
    found = all_checks()["seldom_chosen"].finding(results)
    return worded_findings(replace(results, findings=(found,)))[0]


def test_a_characteristic_that_most_folds_leave_out_is_a_finding(built):
    card = list(built.card.characteristics)
    swapped = ["noise" if name == "usage" else name for name in card]
    assert judged(built, [card] * 3 + [swapped] * 2)["status"] == "pass"
    found = judged(built, [card] * 2 + [swapped] * 3)
    assert (found["status"], found["subjects"], found["observed"]) == ("warn", ["usage"], 0.4)
    assert re.search("2 of 5 reruns.*noise, which is much like it", found["message"], re.I)
    listed, not_run = judged(built, [card] * 5, only=card), judged(built, [])
    assert listed["status"] == not_run["status"] == "not_assessed"
    assert "no selection" in listed["message"] and "not run" in not_run["message"]


@pytest.mark.parametrize(("chi_square", "status"), [(40, "pass"), (8, "warn")])
def test_a_real_effect_at_the_least_iv_is_excused(built, chi_square, status):
    others = [name for name in built.card.characteristics if name != "home"]
    found = judged(built, [others] * 5, home={"iv": 0.021, "chi_square": chi_square, "degrees": 2})
    assert (found["status"], found["subjects"]) == (status, ["home"])
    assert ("just over the minimum" in found["message"]) == (status == "pass")


def plain_interval(counts):
    counts = np.array(counts, float)
    return woe_interval(counts, counts, Totals(counts.sum(axis=0), counts.sum(axis=0), 0))


def test_the_interval_is_close_to_statsmodels_score_interval():
    counts = np.array([[900, 30], [500, 60], [120, 45]])
    goods, bads = counts.sum(axis=0)
    theirs = [
        confint_proportions_2indep(g, goods, b, bads, compare="ratio", method="score")
        for g, b in counts
    ]
    assert plain_interval(counts) == pytest.approx(np.log(theirs), abs=0.02)


def test_coverage_holds_for_large_small_and_one_class_bins():
    rng = np.random.default_rng(0)
    goods, bads = np.array([0.6, 0.35, 0.04, 0.01]), np.array([0.4, 0.5, 0.095, 0.005])
    draws = np.stack([rng.multinomial(2000, goods, 2000), rng.multinomial(150, bads, 2000)], axis=2)
    ends, truth = np.array([plain_interval(one) for one in draws]), np.log(goods / bads)
    held = 1 - ((ends[..., 0] > truth) | (ends[..., 1] < truth)).mean(axis=0)
    assert held[:3] == pytest.approx(0.95, abs=0.015)
    assert held[3] > 0.94 and 0.3 < np.isnan(ends[:, 3, 1]).mean() < 0.6


def robust_width(frame, inside, weight, by):
    """Of the usual interval, with the sandwich variance of the log ratio of two shares."""
    influence = 0
    for sign, side in ((1, weight * (1 - frame["bad"])), (-1, weight * frame["bad"])):
        influence += sign * (side * inside / (side * inside).sum() - side / side.sum())
    return 2 * 1.96 * np.sqrt((influence.groupby(by).sum() ** 2).sum())


def test_weights_that_differ_by_bin_widen_the_right_intervals(drifted):
    frame, pack = drifted
    frame = frame[frame["opened"] < "2024-07-01"]
    bins = pack.tables["bins"].query("characteristic == 'usage'")
    for row in bins.fillna({"lower": -1, "upper": 2}).itertuples():
        inside = frame["usage"].between(row.lower, row.upper, "left")
        width = robust_width(frame, inside, frame["w"], frame["id"])
        assert row.woe_upper - row.woe_lower == pytest.approx(width, rel=0.06)
    own = pack.tables["bin_counts"].query("characteristic == 'usage' and sample == 'development'")
    assert np.allclose(own[ENDS], bins[ENDS])


def test_ids_that_repeat_in_one_bin_widen_its_interval():
    frame = book(3000)
    frame = frame.loc[frame.index.repeat(1 + 7 * (frame["usage"] >= 0.75))].reset_index()
    table = sr.bin_column(frame, "usage", **ROLES, cuts=[0.4, 0.75]).table
    for row in table.fillna({"lower": -1, "upper": 2}).itertuples():
        inside = frame["usage"].between(row.lower, row.upper, "left")
        width = robust_width(frame, inside, 1, frame["id"])
        assert row.woe_upper - row.woe_lower == pytest.approx(width, rel=0.04)


def test_merged_stated_and_one_class_bins_have_the_interval_of_their_counts():
    counts = [(400, 20), (300, 60), (30, 0), (40, 10)]
    frame = from_counts(counts, [0, 1, 2, np.nan])
    own = {"type": "number", "cuts": [1, 2], "merge": {"missing": 1}, "woe": {"0": -2.0}}
    found = sr.bin_column(frame, "x", "bad", **own)
    expected = plain_interval([(400, 20), (340, 70), (30, 0)])[[0, 1, 2, 1]]
    np.testing.assert_allclose(found.table[ENDS], expected)
    assert found.table["woe"][0] == -2 < 0 < expected[0, 0]
    assert f"≥ {expected[2, 0]:.2f}".replace("-", "−") in found._repr_html_().replace("-", "−")


def test_counted_rows_have_the_intervals_of_their_loans():
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "bad": [0, 1, 0, 1], "n": [400, 20, 300, 60]})
    options = {"weight": "n", "weight_type": "frequency", "type": "number", "cuts": [1], "bad": [1]}
    table = sr.bin_column(frame, "x", "bad", **options).table
    assert np.allclose(table[ENDS], plain_interval([(400, 20), (300, 60)]))


def test_a_woe_that_rests_on_inferred_outcomes_has_no_interval():
    pack = sr.build(book(2500), rejects=book(500, seed=2).drop(columns="bad"), **ROLES)
    bins = pack.tables["bins"]
    assert bins["woe_lower"].isna().equals(bins["inferred"].rename("woe_lower"))
    assert pack.tables["bin_counts"]["woe_lower"].notna().all()
