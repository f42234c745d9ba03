"""The modeller's own list of characteristics, and reasons for leaving columns out."""

import numpy as np
import pytest

import scorecard_report as sr
from scorecard_report.settings.model import ColumnSettings
from tests.fitting.test_open_fit import edit_and_compare, opened
from tests.fitting.test_selection import reasons
from tests.helpers import ROLES, book, statuses
from tests.refitting import edit

LOANS = book(3000)


def section(pack, name):
    page = pack.render("report.html.j2", paper=True)
    return " ".join(page.split(f'<section id="{name}">')[1].split("</section>")[0].split())


def test_exactly_the_list_is_fitted_and_the_others_are_still_binned():
    card = sr.fit(LOANS, **ROLES, only=["USAGE", " Home", "usage"], force_in=["Usage"])
    assert reasons(card) == dict.fromkeys(("usage", "home"), "listed") | dict.fromkeys(
        ("income", "arrears", "noise"), "not_listed"
    )
    assert set(card.tables["bins"]["characteristic"]) == set(reasons(card))
    assert card.digest == sr.fit(LOANS, **ROLES, exclude=["income", "arrears", "noise"]).digest
    assert statuses(card)["waived_tests"] == "pass"


def test_each_broken_rule_is_named_by_one_finding():
    near = LOANS["usage"] + 0.04 * np.random.default_rng(0).standard_normal(len(LOANS))
    frame = LOANS.assign(near=near).rename(columns={"arrears": "recoveries", "home": "c1"})
    listed = ["usage", "near", "noise", "recoveries", "c1", "amount"]
    pack = sr.build(frame, **ROLES, only=listed, protected=["c1"], holdout=0)
    assert sorted(pack.card.characteristics) == sorted(listed)
    found = pack.findings.set_index("code")
    assert found["status"][["leakage", "protected_attributes"]].tolist() == ["fail", "fail"]
    waivers = pack.tables["waivers"].set_index(["characteristic", "test"])
    assert {("amount", "low_iv"), ("noise", "noise"), ("near", "vif")} <= set(waivers.index)
    pair = pack.tables["correlations"].query("characteristic == 'near' and other == 'usage'")
    assert waivers.loc["near", "correlation"].tolist() == [pair["correlation"].item(), 0.8, "usage"]
    assert set(found["subjects"]["waived_tests"].split("; ")) == {
        "usage",
        "near",
        "noise",
        "amount",
    }
    assert "near" in found["subjects"]["collinearity"]
    assert "Collinear" not in found["message"]["waived_tests"]
    assert "exactly those were fitted" in section(pack, "selection")


def test_a_limit_of_selection_that_is_stricter_than_the_policy_is_a_finding_too():
    card = sr.fit(LOANS, **ROLES, force_in=["usage", "income"], max_vif=1.000001)
    assert (statuses(card)["collinearity"], statuses(card)["waived_tests"]) == ("pass", "warn")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"force_out": ["HOME"]}, "selection.only lists 'home', but selection.force_out"),
        ({"exclude": ["Home"]}, "but data.exclude leaves it out"),
        ({"characteristics": {"home": {"exclude": True}}}, "but characteristics.home.exclude"),
        ({"force_in": ["income"]}, "force_in lists 'income', but selection.only does not"),
        ({"max_characteristics": 1}, "max_characteristics is 1, but selection.only lists 2"),
        ({"only": ["usag"]}, r"\(selection.only\). Did you mean 'usage'"),
        ({"only": ["id"]}, "selection.only lists 'id', which cannot enter"),
        ({"rejects": LOANS.drop(columns=["bad", "home"])}, "only lists 'home', which .* lacks"),
    ],
)
def test_conflicts_are_named(options, message):
    with pytest.raises(sr.ScorecardError, match=message):
        sr.fit(LOANS, **ROLES, **{"only": ["usage", "home"]} | options)


def test_folds_and_rejects_keep_the_list():
    listed = ["usage", "home", "noise"]
    rejects = book(1000, seed=2).drop(columns="bad")
    pack = sr.build(LOANS, **ROLES, only=listed, rejects=rejects, holdout=0)
    assert sorted(pack.card.characteristics) == sorted(listed)
    assert pack.tables["folds"]["characteristics"].max() == 3
    assert pack.findings.set_index("code")["subjects"]["waived_tests"] == "noise"
    assert "accepts alone" in section(pack, "selection")


def test_a_fold_in_which_a_listed_column_has_one_bin_goes_without_it():
    rare = np.zeros(len(LOANS))
    rare[LOANS.index[LOANS["usage"] > 0.8][:75]] = 1  # four fifths only just fill a bin
    pack = sr.build(
        LOANS.assign(rare=rare), **ROLES, only=["income", "rare"], holdout=0, min_rows=60
    )
    assert set(pack.tables["folds"]["characteristics"]) == {1, 2}


def test_exclusions_print_with_their_reasons(tmp_path):
    own = {
        "HOME": {"exclude": True, "reason": "<b>Not verified</b>"},
        "income": {"reason": "Self-declared"},
        "arrears": {"reason": "The feed is ending"},
    }
    listed = {"exclude": ["income", "noise"], "force_out": ["arrears"]}
    pack = sr.build(LOANS, **ROLES, **listed, characteristics=own)
    assert pack.card.characteristics == ["usage"]
    assert pack.tables["columns"].set_index("column")["role"]["home"] == "excluded"
    assert {r["column"]: r["reason"] for r in pack.results.rows("excluded_columns")} == {
        "income": "Self-declared",
        "noise": None,
        "home": "<b>Not verified</b>",
        "arrears": "The feed is ending",
    }
    page = section(pack, "selection")
    assert all(x in page for x in ("&lt;b&gt;Not verified", "Self-declared", "ending", "Not given"))
    assert sr.verify(pack.write(tmp_path / "pack", pdf=False), LOANS).differences == []


def test_an_edit_can_exclude_a_column_and_let_it_back():
    held = opened(LOANS, force_in=["usage"])
    assert "home" not in edit_and_compare(held, LOANS, "home", exclude=True).verdicts
    assert edit_and_compare(held, LOANS, "home").verdicts["home"].reason == "kept"
    with pytest.raises(sr.ScorecardError, match="leaves it out"):
        edit(held, "usage", ColumnSettings(exclude=True))
