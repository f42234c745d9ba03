"""The calculator's formulas, worked by LibreOffice."""

import openpyxl
import pandas as pd
import pytest

import scorecard_report as sr
from tests.documents.office import CAUSES
from tests.tricky import RESPELT, tricky_pack

pytestmark = [pytest.mark.heavy, pytest.mark.xdist_group("generated_card")]


def inputs(card):
    return list(dict.fromkeys([*card.characteristics, *card.data.scope_columns]))


def answers(card, sheet):
    """The score, PD and decision, and the causes shown, spelt as the card's flags."""
    places = [*(f":{name}" for name in inputs(card)), "", ""]
    flags = {
        cause + place
        for place, cell in zip(places, sheet["D"][4:], strict=False)
        for cause, words in CAUSES.items()
        if words in (cell.value or "")
    }
    return (*(cell.value for cell in sheet["C"][-3:]), flags)


def decided(card, applicant):
    row = card.decide(pd.DataFrame([applicant])).iloc[0]
    flags = set() if pd.isna(row["flags"]) else set(row["flags"].split("; ")) - {"clipped"}
    return row["score"], pytest.approx(row["pd"]), row["decision"], flags


def typed_in(pack, applicants, worked, tmp_path):
    card, workbook = sr.load(pack), openpyxl.load_workbook(pack / "tables.xlsx")
    for i, applicant in enumerate(applicants):
        sheet = workbook.copy_worksheet(workbook.worksheets[0])
        sheet.title = f"case {i}"
        for line, name in enumerate(inputs(card), 5):
            value = applicant[name]
            sheet.cell(line, 2).value = None if pd.isna(value) else value
            if isinstance(value, str):
                sheet.cell(line, 2).data_type = "s"
    workbook.save(tmp_path / "cases.xlsx")
    done = worked(tmp_path / "cases.xlsx")
    return [answers(card, done[f"case {i}"]) for i in range(len(applicants))]


@pytest.mark.slow
def test_awkward_names_and_levels_score_as_the_card_does(awkward, worked, tmp_path):
    frame, pack = awkward
    card, applicants = sr.load(pack), frame[:25].to_dict("records")
    applicants[0] |= {"home": "RENT", "a.b `c` ]d": "text"}
    term = next(term for term in card.data.terms if term.name.startswith("="))
    applicants[1][term.name] = term.cuts[0]
    assert typed_in(pack, applicants, worked, tmp_path) == [decided(card, x) for x in applicants]


def test_blanks_letter_case_and_referrals_are_as_the_card_has_them(tricky, worked, tmp_path):
    frame, pack = tricky
    card = sr.load(pack)
    best = frame.loc[card.score(frame).idxmax()].to_dict() | {"age": 30, "channel": "web"}
    tried = {
        "town": [*RESPELT, None, "  ", 5],
        "income": [-1, "-1", "unknown", "Unknown", "NA", " n/a ", "?", None, "lots", 1e9, 3],
        "usage": [None, 0.77, -0.5, 40],
        "arrears": [-999, -998],
        "flag": [True, False, 1.0, 0, "TRUE", 2, None],
        "branch": [1, 4.0, "2", 9, -1, "NA", "x"],
        "age": [17.5, 18, None, "NA", -1, "old"],
        "channel": ["007", "7", " STAFF_loan", "Staff", None],
    }
    applicants = [best | {name: value} for name, values in tried.items() for value in values]
    applicants += [best, best | dict.fromkeys(card.characteristics)]
    expected = [decided(card, applicant) for applicant in applicants]
    assert typed_in(pack, applicants, worked, tmp_path) == expected
    referred = [flags for score, _, _, flags in expected if score >= card.data.zones.approve]
    causes = {flag.split(":")[0] for flags in referred for flag in flags}
    assert causes >= {"unseen", "out_of_range", "excluded"}
    assert "all_blank" in expected[-1][-1]


def test_the_stored_results_are_those_of_the_formulas(tricky, worked):
    card, path = sr.load(tricky[1]), tricky[1] / "tables.xlsx"
    stored, opened = openpyxl.load_workbook(path, data_only=True).worksheets[0], worked(path)
    applicant = {name: stored.cell(i, 2).value for i, name in enumerate(inputs(card), 5)}
    for sheet in (stored, opened.worksheets[0]):
        assert answers(card, sheet) == decided(card, applicant)
    assert not answers(card, stored)[-1]
    # The hidden working has no stored results, so LibreOffice must have filled it in.
    assert all(cell.value for cell in opened.worksheets[0]["J"][4 : 4 + len(card.characteristics)])


@pytest.mark.slow
def test_a_card_that_refuses_unseen_values_gives_no_score(worked, tmp_path):
    frame, pack = tricky_pack(tmp_path, unseen="error")
    first = frame.iloc[0].to_dict()
    applicants = [first | {"town": "KÖLN"}, first | {"town": "new"}, first | {"usage": None}]
    known, *others = typed_in(pack, applicants, worked, tmp_path)
    assert known == decided(sr.load(pack), applicants[0])
    assert [found[:3] for found in others] == [("#N/A",) * 3] * 2
