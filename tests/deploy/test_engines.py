"""The exports, run in engines that we did not write."""

import numpy as np
import pandas as pd
import pytest

import scorecard_report as sr
from tests.deploy.engines import (
    ENGINES,
    by_jpmml,
    by_pypmml,
    cases_of,
    cells,
    in_jpmml,
    in_pypmml,
    in_sqlite,
)
from tests.helpers import ROOT, book, real, run, slow
from tests.tricky import RESPELT

pytestmark = pytest.mark.xdist_group("engines")

REAL = {
    "german_credit.csv": {"target": "creditability"},
    "hmeq.csv": {"target": "BAD"},
    "heloc.csv": {"target": "RiskPerformance", "special": [-7, -8, -9]},
}


@pytest.fixture(
    scope="module", params=["awkward", "tricky", *(x if x == "hmeq.csv" else slow(x) for x in REAL)]
)
def example(request, tmp_path_factory):
    if request.param == "tricky":
        return request.getfixturevalue("tricky")
    if request.param == "awkward":
        frame, pack = request.getfixturevalue("awkward")
        frame = frame.copy()
        frame.iloc[:4, frame.columns.get_loc('x"; DROP TABLE t; --')] = [
            "",
            "  O'Neil ",
            "o'neil",
            "new",
        ]
        return frame, pack
    frame = pd.read_csv(real(request.param))
    return frame, sr.build(frame, **REAL[request.param]).write(
        tmp_path_factory.mktemp("real") / "pack", pdf=False
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_no_score_differs(engine, example, request):
    frame, pack = example[0][:1500], example[1]
    card, cases = sr.load(pack), cases_of(pack)
    assert engine(pack, cases[card.characteristics], request) == cases["expected_score"].tolist()
    assert engine(pack, frame[card.characteristics], request) == card.score(frame).tolist()


@pytest.mark.parametrize("engine", ENGINES)
def test_levels_match_in_any_case_and_an_exact_spelling_wins(engine, tricky, request):
    frame, pack = tricky
    card = sr.load(pack)
    rows = frame[card.characteristics][: len(RESPELT)]
    expected = card.score(rows.assign(town=list(RESPELT.values()))).tolist()
    assert engine(pack, rows.assign(town=list(RESPELT)), request) == expected
    assert {"STRASSE", "СВОЁ", "KÖLN"} <= set(cases_of(pack)["town"])


@pytest.mark.parametrize("engine", ENGINES)
def test_a_version_1_card_matches_levels_exactly(engine, tmp_path, request):
    stored = ROOT / "tests/stored/v1"
    card = sr.load(stored / "pack")
    rows = pd.read_csv(stored / "synthetic_loans.csv")[card.characteristics][:20]
    texts = [term.name for term in card.data.terms if term.reading.type == "text"]
    loud = rows.assign(**{name: rows[name].str.swapcase() for name in texts})
    (tmp_path / "deploy/dialects").mkdir(parents=True)
    exports = {"scorecard.sql": card.sql(), "scorecard.pmml": card.pmml()}
    exports |= {f"dialects/{name}.sql": card.sql(name) for name in ("duckdb", "postgresql")}
    for name, text in exports.items():
        (tmp_path / "deploy" / name).write_text(text, encoding="utf-8")
    assert engine(tmp_path, loud, request) == card.score(loud).tolist() != card.score(rows).tolist()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_flag_may_be_stored_as_a_float(engine, tricky, request):
    frame, pack = tricky
    card = sr.load(pack)
    rows = frame[card.characteristics][:3]
    expected = card.score(rows.assign(flag=[True, False, None])).tolist()
    assert engine(pack, rows.assign(flag=[1.0, 0.0, np.nan]), request) == expected


def reasons_agree(engine, pack, frame, request):
    card, columns = sr.load(pack), [f"reason_{i}" for i in range(1, 5)]
    theirs = cells(engine(pack, frame[card.characteristics], request)[columns])
    if engine is by_pypmml:  # which repeats the last reason where there are fewer than four
        theirs = [[*dict.fromkeys(row), None, None, None][:4] for row in theirs]
    assert theirs == cells(card.decide(frame)[columns])


@pytest.mark.parametrize("engine", [by_pypmml, by_jpmml])
def test_pmml_gives_the_same_reasons(engine, example, request):
    frame, pack = example
    for rows in (cases_of(pack), frame[:200]):
        reasons_agree(engine, pack, rows, request)


@pytest.mark.parametrize("engine", [by_pypmml, by_jpmml])
def test_pmml_settles_ties_as_the_card_does(engine, tmp_path, request):
    """c is at its reference, so no reason. a and b fall 1.3 short, but not in floating point."""
    lines = ["characteristic,kind,lower,upper,value,points,reference", ",base,,,,500,"]
    for name, points, reference in (("a", 0, 1.3), ("b", 10, 11.3), ("c", 5, 5), ("d", 0, 1.3)):
        lines.append(f"{name},interval,,,,{points},{reference}")
    (tmp_path / "card.csv").write_text("\n".join(lines))
    card = sr.load(tmp_path / "card.csv")
    (tmp_path / "deploy").mkdir()
    (tmp_path / "deploy/scorecard.pmml").write_text(card.pmml(), encoding="utf-8")
    row = pd.DataFrame(1.0, [0], list("abcd"))
    codes = {term.name: term.reason_code for term in card.data.terms}
    for found in (engine(tmp_path, row, request), card.decide(row)):
        (reasons,) = cells(found[[f"reason_{i}" for i in range(1, 5)]])
        assert list(dict.fromkeys(filter(None, reasons))) == [codes[name] for name in "abd"]


def test_the_cases_reach_every_bin_and_both_sides_of_every_edge(awkward):
    _, pack = awkward
    card, cases = sr.load(pack), cases_of(pack)
    assert card.score(pack / "deploy/test_cases.csv").tolist() == cases["expected_score"].tolist()
    (batch,) = card.source(cases).batches([])
    for term in card.data.terms:
        reachable = len(term.listed) - (term.reading.type in ("number", "flag"))
        assert set(term.assign(batch)) == set(range(reachable))
        for cut in term.cuts or ():
            near = cases[term.name][np.isclose(cases[term.name], cut, rtol=1e-5)]
            assert set(np.sign(near - cut)) == {-1, 0, 1}


def test_a_card_that_refuses_unseen_values_gives_no_score(tmp_path, request):
    pack = sr.build(book()[["home", "bad"]], "bad", unseen="error").write(
        tmp_path / "pack", pdf=False
    )
    scores = in_sqlite(pack, pd.DataFrame({"home": ["rent", "boat", None]}), request)
    assert pd.isna(scores).tolist() == [False, True, True]
    assert in_pypmml(pack, pd.DataFrame({"home": ["rent"]}), request) == scores[:1]
    with pytest.raises(Exception, match="NoSuchElementException"):
        in_pypmml(pack, pd.DataFrame({"home": ["boat"]}), request)
    found = in_jpmml(pack, pd.DataFrame({"home": ["RENT", "boat", None]}), request)
    assert (found[0], pd.isna(found).tolist()) == (scores[0], [False, True, True])


def test_checking_a_systems_output(written, tmp_path, request):
    cases = cases_of(written)
    output = cases[["case_id"]].assign(score=in_sqlite(written, cases, request))
    output[::-1].to_csv(tmp_path / "right.csv", index=False)
    assert f"All {len(cases)} cases" in run("check-deployment", written, tmp_path / "right.csv")
    output.loc[2, "score"] += 1
    output[1:].to_csv(tmp_path / "wrong.csv", index=False)
    printed = run("check-deployment", written, tmp_path / "wrong.csv", status=1)
    assert "case 1: missing" in printed
    assert f"case 3: expected {cases['expected_score'][2]}" in printed
