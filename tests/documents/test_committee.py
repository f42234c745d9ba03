import json
from dataclasses import replace
from itertools import pairwise

import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.documents.formatting import money
from scorecard_report.documents.views.committee import committee_options, profit_basis, review_zone
from tests.helpers import ROLES, book, ruled_book


def test_three_options_differ_even_when_the_rule_approves_nearly_all(built):
    named = built.results.tables["cutoff_options"].query("option == 'everyone'")
    table = pd.concat([named.assign(option="chosen"), named.assign(option="best_profit"), named])
    lax = replace(built.results, tables={**built.results.tables, "cutoff_options": table})
    for results in (built.results, lax):
        *options, _ = committee_options(results)
        assert len(options) == 3
        assert all(b["approval_rate"] - a["approval_rate"] >= 0.05 for a, b in pairwise(options))


def test_review_volumes_are_those_of_deciding_each_loan(ruled):
    frame = ruled_book().query("opened >= '2024-07-01'")
    *options, everyone = committee_options(ruled.results)
    assert (everyone["approved"], review_zone(ruled.results, everyone).count) == (len(frame), 0)
    for option in options:
        zone, data = review_zone(ruled.results, option), ruled.card.data
        zones = data.zones.model_copy(update={"approve": option["cutoff"], "decline": zone.decline})
        decided = type(ruled.card)(data.model_copy(update={"zones": zones})).decide(frame)
        reviewed = decided["decision"] == "review"
        assert (zone.count, zone.share) == (reviewed.sum(), pytest.approx(reviewed.mean()))


def test_profit_is_by_the_year_only_where_the_dates_allow(built):
    later = profit_basis(built.results)
    assert (later.first, later.last, later.yearly) == ("2024-07", "2024-12", True)
    assert later.factor == pytest.approx(2, rel=0.01)
    results = sr.build(book(2000), **ROLES).results  # two years, of which a hold-out is a part
    rows = results.focus["rows"]
    assert profit_basis(results).factor * rows == pytest.approx(2000 / 2, rel=0.01)
    for dates in (None, ("2024-01-01", "2024-10-01"), ("2024-01-05", "2024-02-20")):
        used = dates and dict(zip(("first", "last"), dates, strict=True))
        basis = profit_basis(results.with_facts(dates_used=used))
        assert (basis.yearly, basis.factor) == (False, 1000 / rows)


def test_sums_of_money_that_stand_together_have_one_precision():
    for sums, printed in (([8.27, 1204.4], ["8", "1,204"]), ([8.27, 12], ["8.27", "12.00"])):
        assert [money(one, sums) for one in sums] == printed


def test_a_committee_could_adopt_the_demos_rule(demo):
    results = json.loads((demo / "pack/results.json").read_bytes())
    options = {row["option"]: row for row in results["tables"]["cutoff_options"]}
    assert options["chosen"]["profit"] > options["everyone"]["profit"]
    assert 0 < results["tables"]["zones"][1]["share"] < 0.07
    raised = {
        f["code"]: f["message"] for f in results["findings"] if f["status"] in ("warn", "fail")
    }
    assert list(raised) == ["characteristic_psi", "statements"]
    assert "rationale" not in raised["statements"]
