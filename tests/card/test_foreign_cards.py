"""Points tables and PMML from other tools."""

import numpy as np
import pandas as pd
import pytest

import scorecard_report as sr
from tests.helpers import ROLES, book, run, statuses

TABLE = """characteristic,kind,lower,upper,value,points
,base,,,,500
usage,interval,,0.4,,20
usage,interval,0.4,0.7,,0
usage,interval,0.7,,,-30
usage,special,,,-1,7
usage,missing,,,,-5
home,category,,,rent,-15
home,category,,,own,10
"""
NEW = pd.DataFrame(
    {"usage": [0.39, 0.4, 0.7, -1, None], "home": ["own", "rent", "boat", None, "own"]}
)
EXPECTED = [530, 485, 455, 492, 505]

PMML = """<PMML xmlns="http://www.dmg.org/PMML-4_2" version="4.2"><Header/>
<DataDictionary><DataField name="years" optype="continuous" dataType="double"/>
<DataField name="job" optype="categorical" dataType="string"/></DataDictionary>
<Scorecard functionName="regression" initialScore="100" baselineScore="5">
<MiningSchema><MiningField name="years"/><MiningField name="job"/></MiningSchema>
<Characteristics><Characteristic name="a" reasonCode="A">
<Attribute partialScore="-1"><SimplePredicate field="years" operator="isMissing"/></Attribute>
<Attribute partialScore="9"><SimplePredicate field="years" operator="equal" value="99"/></Attribute>
<Attribute partialScore="2">
<SimplePredicate field="years" operator="lessOrEqual" value="18"/></Attribute>
<Attribute partialScore="4">
<SimplePredicate field="years" operator="lessThan" value="30"/></Attribute>
<Attribute partialScore="6">
<SimplePredicate field="years" operator="greaterOrEqual" value="30"/></Attribute>
</Characteristic><Characteristic name="b" reasonCode="B">
<Attribute partialScore="10"><SimpleSetPredicate field="job" booleanOperator="isIn">
<Array type="string">clerk "shop owner"</Array></SimpleSetPredicate></Attribute>
<Attribute partialScore="20"><True/></Attribute>
</Characteristic></Characteristics></Scorecard></PMML>"""


def card_from(folder, text, name="card.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return sr.load(folder / name)


def test_a_points_table_in_csv_or_excel(tmp_path):
    card = card_from(tmp_path, TABLE)
    pd.read_csv(tmp_path / "card.csv").rename(columns=str.title).to_excel(
        tmp_path / "card.xlsx", index=False
    )
    assert (
        card.score(NEW).tolist() == sr.load(tmp_path / "card.xlsx").score(NEW).tolist() == EXPECTED
    )
    scored = card.decide(NEW)
    assert scored["flags"].notna().tolist() == [False, False, True, True, False]
    assert scored[["pd", "decision", "reason_1"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.4,0.7,,0", "0.5,0.7,,0", r"'usage'.*gap.*\[0.4, 0.5\)"),
        ("0.4,0.7,,0", "0.3,0.7,,0", r"'usage'.*overlap at \[0.3, 0.4\)"),
        (",,0.4,,20", ",0,0.4,,20", r"gap.*\[-inf, 0\)"),
        ("own,10", "rent,10", "'rent' is listed twice"),
        ("own,10", "own,10.5", "round the card's points"),
        ("home,category,,,own", "home,formula,,,own", "kind 'formula'"),
        ("home,category,,,own", "usage,category,,,own", "both intervals and categories"),
        (",points\n", ",score\n", "lacks the columns 'points'"),
    ],
)
def test_a_faulty_table_is_refused_by_name(tmp_path, old, new, message):
    with pytest.raises(sr.ScorecardError, match=message):
        card_from(tmp_path, TABLE.replace(old, new))


@pytest.mark.parametrize(
    "form", ["tables/scorecard.csv", "deploy/scorecard.pmml", "tables.xlsx", "model.json"]
)
def test_our_own_exports_read_back(awkward, form):
    frame, pack = awkward
    columns = ["score", "pd", "reason_1", "reason_4"]
    ours, back = (
        sr.load(path).decide(frame)[columns].astype(object) for path in (pack, pack / form)
    )
    pd.testing.assert_frame_equal(ours, back)


def test_pmml_takes_the_first_attribute_that_holds(tmp_path):
    card = card_from(tmp_path, PMML, "card.pmml")
    rows = pd.DataFrame(
        {
            "years": [None, 18, np.nextafter(18, 19), 30, 99, 100],
            "job": ["clerk", "shop owner", "shop", None, "x", "x"],
        }
    )
    assert card.score(rows).tolist() == [109, 112, 124, 126, 129, 126]
    assert [one.label for one in card.data.terms[0].listed[:4]] == [
        "≤ 18",
        "> 18 to < 30",
        "≥ 30",
        "Special 99",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"greaterOrEqual" value="30"', '"greaterThan" value="40"', "'years'.*gap"),
        ("<True/>", '<SimplePredicate field="years" operator="isMissing"/>', "tests 2 fields"),
        ("<True/>", "<True/><ComplexPartialScore/>", "ComplexPartialScore"),
        ('name="job"/>', 'name="job" missingValueReplacement="x"/>', "missingValueReplacement"),
        ('partialScore="20"', 'partialScore="20" reasonCode="C"', "reasonCode for each Attribute"),
        ("Scorecard", "TreeModel", "must hold one Scorecard"),
        ("</PMML>", "", "not valid PMML"),
    ],
)
def test_pmml_that_cannot_be_honoured_is_refused_by_name(tmp_path, old, new, message):
    with pytest.raises(sr.ScorecardError, match=message):
        card_from(tmp_path, PMML.replace(old, new), "card.pmml")


def test_reference_data_and_settings_complete_a_card(tmp_path, loans):
    card_from(tmp_path, TABLE)
    (tmp_path / "card.toml").write_text(
        "[scaling]\npoints = 500\ngood_to_bad_odds = 4\n[cutoffs]\napprove = 490"
    )
    run(
        "score",
        tmp_path / "card.csv",
        loans,
        "--reference",
        loans,
        "--settings",
        tmp_path / "card.toml",
        "--out",
        tmp_path / "s.csv",
    )
    scored = pd.read_csv(tmp_path / "s.csv")
    assert scored["pd"].tolist() == pytest.approx(
        (1 / (1 + 4 * 2 ** ((scored["score"] - 500) / 50))).tolist()
    )
    assert set(scored["reason_1"].dropna()) == {"R01", "R02"}


@pytest.mark.parametrize("reference", [None, book()])
def test_a_foreign_card_is_validated_and_reconciled(tmp_path, reference):
    card, new = card_from(tmp_path, TABLE), book(seed=2)
    new["live"] = card.score(new) + 3 * (new.index < 25)
    pack = sr.validate(card, new, reference=reference, **ROLES, production_score="live")
    assert pack.tables["reconciliation"].to_numpy().tolist() == [[3, 25]]
    found = statuses(pack)
    assert (found["reconciliation"], found["calibration"]) == ("fail", "not_assessed")
    assert (
        found["score_psi"]
        == found["gini_fall"]
        == ("not_assessed" if reference is None else "pass")
    )
    assert sr.verify(pack.write(tmp_path / "pack", pdf=False), new).differences == []


def test_a_lone_outcome_label_is_not_guessed_to_be_good(tmp_path):
    with pytest.raises(sr.ScorecardError, match="is known as good or bad"):
        sr.validate(card_from(tmp_path, TABLE), book(200).assign(bad=1), target="bad")
