"""The calculator of a card with formulas and policy rules, worked by LibreOffice."""

from datetime import date

import openpyxl
import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.deploy.cases import case_table
from scorecard_report.formulas.formula_set import Worked
from tests.documents.office import CAUSES
from tests.formulas.generated import raw_rows
from tests.formulas.generated_card import generated_pack
from tests.helpers import SPLIT, book, slow

pytestmark = [pytest.mark.heavy, pytest.mark.xdist_group("generated_card")]
ODD = [
    {"a": "ask"},
    {"a": -1, "whole": 7},
    {"a": 30_000, "b": 1},
    {"a": " n/a ", "flag": "maybe"},
    {"a": 1e31, "flag": 1},
    {"a": 150_000, "b": 12, "whole": 2.5},  # a result of fifteen digits, once it is scaled to round
    {"a": -1, "b": 12 * 1024},  # a negative half, in the last place
    {"opened": "1899-12-31", "born": "NULL"},
    {"whole": 36, "home": "STRASSE", "town": "straße", "a": 900, "b": 2},
]


def by_label(sheet):
    rows = sheet.iter_rows(min_row=5, max_col=4, values_only=True)
    return {label: rest for label, *rest in rows}


def shown(card, sheet):
    """The formulas' results, the decision, the deciding rule and the causes for referral."""
    labels = {term.name: term.label for term in card.data.terms}
    lines = by_label(sheet)
    results = [lines[labels.get(name, name)][0] for name in card.data.formulas.trees]
    words = " ".join(cause or "" for *_, cause in lines.values())
    return (
        [None if x == "" else x for x in results],
        *(lines[label][1] for label in ("Score", "Probability of default", "Decision")),
        lines["Decision"][2] or None,
        sorted(cause for cause, text in CAUSES.items() for _ in range(words.count(text))),
    )


def decided(card, applicants):
    frame = pd.DataFrame(applicants, dtype=object)
    (batch,) = card.source(frame).batches([])
    worked = Worked(card.data.formulas, batch)
    columns = [worked.cells(name).to_pylist() for name in card.data.formulas.trees]
    rules = {rule.reason_code for rule in card.data.rules}
    for row, *results in zip(card.decide(frame).itertuples(), *columns, strict=True):
        flags = [] if pd.isna(row.flags) else row.flags.split("; ")
        yield (
            list(map(as_shown, results)),
            row.score,
            pytest.approx(row.pd),
            row.decision,
            f"{row.reason_1}: {row.reason_1_text}" if row.reason_1 in rules else None,
            sorted(flag.split(":")[0] for flag in flags),
        )


def as_shown(value):
    if isinstance(value, float):  # LibreOffice saves fifteen digits
        return None if pd.isna(value) else pytest.approx(value, rel=1e-14, abs=0)
    return str(value).lower() if isinstance(value, bool | date) else value


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return generated_pack().write(tmp_path_factory.mktemp("generated") / "pack", pdf=False)


@pytest.mark.parametrize("count", [5, slow(25)])
def test_generated_formulas_and_rows_are_decided_as_the_card_does(count, written, worked, tmp_path):
    card, workbook = sr.load(written), openpyxl.load_workbook(written / "tables.xlsx")
    names = card.inputs
    cases = case_table(card.data)
    cases = cases.drop_duplicates(["expected_decision", "expected_reason_1"])[names]
    cases = cases.astype(dict.fromkeys(["a", "b", "whole"], float)).to_dict("records")
    rows = raw_rows(25, seed=1)[:count].astype(object).to_dict("records")
    made_up = {name: workbook.worksheets[0].cell(i, 2).value for i, name in enumerate(names, 5)}
    applicants = [made_up, *rows, *cases, *(made_up | odd for odd in ODD)]
    for i, applicant in enumerate(applicants):
        sheet = workbook.copy_worksheet(workbook.worksheets[0])
        sheet.title = f"case {i}"
        for line, name in enumerate(names, 5):
            sheet.cell(line, 2).value = None if pd.isna(applicant[name]) else applicant[name]
    for line, text in (
        (5 + names.index("opened"), "2023-02-29"),
        (5 + names.index("born"), "soon"),
    ):
        workbook.worksheets[0].cell(line, 2).value = text
    workbook.save(tmp_path / "cases.xlsx")
    done = worked(tmp_path / "cases.xlsx")
    expected = list(decided(card, applicants))
    for i, answers in enumerate(expected):
        assert shown(card, done[f"case {i}"]) == answers, applicants[i]
    assert {answers[3] for answers in expected} == {"approve", "review", "decline"}
    assert {answers[4] for answers in expected} >= {f"R{i}: =Why R{i}" for i in (1, 2, 3)}
    assert {cause for answers in expected for cause in answers[5]} >= {"unreadable", "excluded"}
    # Scoring refuses a date that it cannot read. The sheet says so, and does not approve.
    assert shown(card, done.worksheets[0])[-1].count("unreadable") == 2
    stored = openpyxl.load_workbook(written / "tables.xlsx", data_only=True).worksheets[0]
    assert shown(card, stored) == expected[0]
    assert expected[0][-2:] == (None, [])


def test_the_worked_example_says_that_it_meets_no_rule(written, built):
    assert "if no policy rule applies" in (written / "report.html").read_text(encoding="utf-8")
    assert "if no policy rule applies" not in built.render("report.html.j2", paper=False)


def test_what_a_spreadsheet_cannot_hold_is_refused_by_name(tmp_path):
    formulas = {"tiny": {"formula": "usage + noise * 1e-310"}}
    made = sr.build(book(1500), **SPLIT, characteristics=formulas, force_in=["tiny"])
    with pytest.warns(UserWarning, match="tables.xlsx: .* cannot work out “tiny”"):
        pack = made.write(tmp_path / "pack", pdf=False)
    workbook = openpyxl.load_workbook(pack / "tables.xlsx")
    ((only,),) = workbook.worksheets[0].values
    assert "“tiny”" in only
    assert "scorecard" in workbook.sheetnames
