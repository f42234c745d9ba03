"""A bin's WOE, set by hand."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import scorecard_report as sr
from scorecard_report.binning.edits import stated_woe
from scorecard_report.fitting.fit import OpenFit
from scorecard_report.pipeline.opening import open_sources
from scorecard_report.settings import Settings
from scorecard_report.settings.model import ColumnSettings
from tests.helpers import ROLES, book
from tests.refitting import edit

LOANS = book(4000)
CUTS = {"cuts": [0.3, 0.5, 0.7]}


def binned(column, **own):
    return sr.bin_column(LOANS, column, "bad", **own)


def fitted(**own):
    return sr.fit(LOANS, **ROLES, characteristics=own)


def finding(card, code):
    return card.findings.set_index("code").loc[code]


@pytest.mark.parametrize(
    ("column", "key", "label", "own"),
    [
        ("income", "Missing", "Missing", {}),
        ("arrears", -999.0, "Special -999", {"special": [-999]}),
        ("usage", 0.5, "0.5 to < 0.7", CUTS),
        ("home", "RENT", "rent", {}),
    ],
)
def test_a_key_changes_the_woe_of_its_bin_and_no_other_figure(column, key, label, own):
    before, after = binned(column, **own).table, binned(column, woe={key: 0.3}, **own).table
    named = after["label"] == label
    assert after[named][["woe", "rule"]].to_numpy().tolist() == [[0.3, "stated"]]
    shares = after[["goods", "bads"]] / after[["goods", "bads"]].sum()
    observed = np.log(shares["goods"] / shares["bads"])
    assert after["observed_woe"][named].item() == pytest.approx(observed[named].item())
    assert after["woe"][~named].tolist() == before["woe"][~named].tolist()
    assert after["iv"].tolist() == before["iv"].tolist()


def test_the_regression_and_the_points_use_it():
    frame = LOANS[["usage", "bad"]]
    own = {"usage": CUTS | {"woe": {"0.9": -1.5}}}
    card = sr.fit(frame, "bad", holdout=0, shrinkage="none", characteristics=own)
    position = np.searchsorted(CUTS["cuts"], frame["usage"], side="right")
    shares = pd.crosstab(position, frame["bad"], normalize="columns")
    woe = np.append(np.log(shares[0] / shares[1])[:3], -1.5)
    expected = sm.Logit(frame["bad"], sm.add_constant(woe[position])).fit(disp=0).params.to_numpy()
    assert card.tables["coefficients"]["coefficient"].tolist() == pytest.approx(expected)
    assert card.data.terms[0].points[:4] == tuple(np.round(-50 / np.log(2) * expected[1] * woe))


@pytest.mark.parametrize(
    ("column", "value", "own"),
    [
        ("usage", None, {"woe": {"missing": -0.5}}),
        ("usage", -7, {"special": [-7], "woe": {"-7": -0.5}}),
        ("home", "boat", {"special": ["boat"], "woe": {"boat": -0.5}}),
        ("home", "boat", {"groups": ["rent", ["own", "family"], "boat"], "woe": {"boat": -0.5}}),
    ],
)
def test_a_bin_that_development_never_saw_has_points_and_no_flag(column, value, own):
    row = LOANS.dropna()[:1].assign(**{column: value})
    edited = fitted(**{column: own | {"reason": "Policy"}})
    plain, stated = fitted().decide(row).iloc[0], edited.decide(row).iloc[0]
    assert column in plain["flags"]
    assert pd.isna(stated["flags"])
    line = edited.tables["bins"].query("rule == 'stated'").iloc[0]
    assert line["points"] < 0
    assert pd.isna(line["observed_woe"])
    assert [finding(edited, code)["status"] for code in ("thin_bins", "overrides")] == ["pass"] * 2


def test_bins_that_are_merged_into_it_share_it():
    table = binned("income", cuts=[35_000], merge={"missing": 1}, woe={1: -0.2, 2: -0.2}).table
    assert table.query("woe == -0.2")["label"].tolist() == ["< 35000", "Missing"]


@pytest.mark.parametrize(
    ("column", "own", "message"),
    [
        ("usage", CUTS | {"woe": {0.1: 1, 0.2: 2}}, "'0.1' and '0.2' lie in one bin, < 0.3"),
        ("usage", {"woe": {"mising": 1}}, "no bin holds 'mising'.*Did you mean 'missing'"),
        ("home", {"woe": {"boat": 1}}, "home.woe: no bin holds 'boat'.*groups"),
        ("income", {"woe": {"missing": 1}, "merge": {"missing": "neutral"}}, "also in `merge`"),
        ("usage", {"woe": {"missing": 30}}, "between -5 and 5"),
        ("usage", {"woe": {"missing": float("nan")}}, "finite"),
        ("usage", {"woe": {"0": {"5": 1}}}, "in quotes"),
    ],
)
def test_what_cannot_apply_is_refused(column, own, message):
    with pytest.raises(sr.ScorecardError, match=message):
        binned(column, **own)


def test_a_fold_makes_do_with_bins_of_its_own():
    found = binned("usage", **CUTS).candidate
    own = ColumnSettings(woe={0.1: 1, 0.2: 2, "boat": 3})
    assert stated_woe(found.bins, found.pool, own, in_fold=True) == {0: 1.5}


def test_a_missing_reason_and_an_undeclared_code_are_findings():
    assert "No reason" in finding(fitted(usage={"woe": {"missing": 0}}), "overrides")["message"]
    stray = finding(fitted(usage={"woe": {"-8": 1}, "reason": "Capped"}), "overrides")
    assert (stray["status"], "development has no -8" in stray["message"]) == ("warn", True)


@pytest.mark.parametrize(("woe", "status"), [(0.5, "pass"), (-0.6, "warn")])
def test_a_woe_against_the_trend_is_a_finding(woe, status):
    found = finding(fitted(usage=CUTS | {"woe": {"0.1": woe}}), "trend_shape")
    assert (found["status"], "by hand" in found["message"]) == (status, status == "warn")


def test_an_edit_gives_the_card_of_a_fresh_fit():
    edits = [
        {"woe": {"rent": -0.2}},
        {"special": ["boat"]},
        {"special": ["boat"], "woe": {"boat": -1}},
        {"special": ["boat"], "woe": {"boat": -1}, "names": {"boat": "Afloat"}},
        {"special": ["boat"]},
    ]
    settings = Settings().changed(**ROLES, holdout=0)
    with closing(OpenFit(open_sources(LOANS, settings, None)[0])) as held:
        for own in edits:
            assert edit(held, "home", ColumnSettings(**own)).scaled.card == fitted(home=own).data


def test_it_prices_the_blanks_that_only_rejects_have():
    rejects = book(1500, seed=2).drop(columns="bad")
    rejects.loc[:150, "usage"] = np.nan
    own = {"usage": {"woe": {"missing": -0.4}}}
    bins = sr.fit(LOANS, **ROLES, rejects=rejects, characteristics=own).tables["bins"]
    assert bins.query("rule == 'stated'")[["label", "woe"]].to_numpy().tolist() == [
        ["Missing", -0.4]
    ]


def test_the_folds_and_the_report_follow_it(built, loans):
    last = built.card.data.terms[built.card.characteristics.index("usage")].cuts[-1]
    own = {"usage": {"woe": {last - 0.001: -0.4, last: -0.2}, "reason": "A <b>test</b>"}}
    own["income"] = {"woe": {"missing": 0.8}}
    pack = sr.build(loans, settings=built.results.settings, characteristics=own)
    ours, theirs = (one.results.tables["folds"]["gini"] for one in (pack, built))
    assert set(pack.card.characteristics) == set(built.card.characteristics)
    assert len(ours) == 5
    assert ours.mean() < theirs.mean()
    assert "set by hand" in finding(pack, "trend_reversal")["message"]
    page = pack.render("report.html.j2", paper=True)
    listed = page.split("WOE set by hand, beside the observed WOE")[1].split("</table>")[0]
    observed = pack.results.rows("bins", rule="stated", characteristic="usage")[-1]["observed_woe"]
    assert all(text in listed for text in (f"{observed:.3f}", "-0.200", "A &lt;b&gt;test"))
    assert f"≥ {last} ‡" in page
