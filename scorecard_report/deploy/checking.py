"""Check a system's output against the test cases of a pack."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from scorecard_report.deploy.cases import ANSWERS, CASE_ID, EXPECTED
from scorecard_report.errors import ScorecardError
from scorecard_report.reading.cells import Reading, as_number, levels, numbers
from scorecard_report.reading.files import open_source
from scorecard_report.reading.guarding import unguarded
from scorecard_report.reading.numbers import NO_NUMBER
from scorecard_report.reading.source import Source
from scorecard_report.settings.base import number_text
from scorecard_report.settings.data import FileFormat

TOLERANCE = {"score": 1e-6, "pd": 0.000_050_001}  # a PD may be rounded to four decimals
_IN_ORDER = ("score", *ANSWERS[:-1])

Cells = list[str | None]


@dataclass(frozen=True)
class Checked:
    cases: int
    key: str | None  # the output's column that matched its rows to the cases, if any did
    checked: list[str]
    absent: list[str]  # from the output
    unstated: list[str]  # in the cases, as an earlier version wrote them
    faults: list[str]
    differing: Counter[str]  # the number of faults in each column


def check_output(cases: Path, output: Path, score_column: str) -> Checked:
    expected = open_source(cases, FileFormat(), [CASE_ID])
    answers = _answer_columns(expected, cases)
    names = _cells(expected, next(iter(expected.types)), "code")
    if not names:
        raise ScorecardError(f"{cases.name} holds no cases. Use deploy/test_cases.csv of the pack.")
    found = open_source(output, FileFormat(), [next(iter(expected.types)), score_column])
    columns = {"score": found.find(score_column, "--score-column")}
    key, keys, given = _keys(expected, found, columns["score"])
    row_of, faults = _matched(names, keys, given, key)
    for answer in (answer for answer in _IN_ORDER[1:] if answer in answers):
        name = _named(expected, found, answer)
        if name and not _passed_on(expected, found, name, row_of):
            columns[answer] = name
    wrong = sorted(
        (case, place, answer, fault)
        for place, (answer, name) in enumerate(columns.items())
        for case, fault in _differences(
            answer,
            _answers(expected, answers[answer], answer),
            _answers(found, name, answer),
            row_of,
        )
    )
    return Checked(
        len(names),
        key,
        list(columns),
        [answer for answer in _IN_ORDER if answer in answers and answer not in columns],
        [answer for answer in _IN_ORDER if answer not in answers],
        faults + [f"case {names[case]}: {fault}" for case, *_, fault in wrong],
        Counter(answer for _, _, answer, _ in wrong),
    )


def _answer_columns(expected: Source, path: Path) -> dict[str, str]:
    """They come last, and end in `_` where an input has their name."""
    last = list(expected.types)[-len(ANSWERS) :]
    plain = [name.rstrip("_") for name in last]
    if plain == [EXPECTED + answer for answer in ANSWERS]:
        return dict(zip(ANSWERS, last, strict=True))
    if scores := [name for name in expected.types if name.rstrip("_") == EXPECTED + "score"]:
        return {"score": scores[-1]}
    raise ScorecardError(
        f"{path.name} has no column {EXPECTED}score. Give the pack, or its deploy/test_cases.csv, "
        "first, and then the system's output."
    )


def _cells(source: Source, name: str, kind: str = "text") -> Cells:
    reading, cells = Reading.model_validate({"type": kind}), []
    for batch in source.batches([name]):
        index, text = levels(batch, name, reading)
        cells += [cell and unguarded(cell) for cell in text.take(index).to_pylist()]
    return cells


def _answers(source: Source, name: str, answer: str) -> Cells:
    if answer not in TOLERANCE:
        return _cells(source, name)
    read = (numbers(batch, name, Reading(type="number"))[0] for batch in source.batches([name]))
    return [None if x != x else number_text(x) for values in read for x in values.tolist()]


def _keys(expected: Source, found: Source, score: str) -> tuple[str | None, Cells, Cells]:
    """The case's number if the output has it, or else the card's id, which is the second column
    if there is one, or else the row's position.
    """
    for column in list(expected.types)[:2]:
        name = found.lookup(column) or found.lookup(column.removeprefix(EXPECTED))
        if name and name != score and name.casefold() not in ANSWERS:
            keys = _cells(expected, column, "code")
            filled = [key for key in keys if key is not None]
            if len(set(filled)) == len(filled):
                return name, keys, _cells(found, name, "code")
    return None, _positions(expected), _positions(found)


def _positions(source: Source) -> Cells:
    rows = sum(batch.size for batch in source.batches(list(source.types)[:1]))
    return [str(row + 1) for row in range(rows)]


def _matched(
    names: Cells, keys: Cells, given: Cells, key: str | None
) -> tuple[dict[int, int], list[str]]:
    """Each case's row of the output. Where an id's formula gives blanks, those go in order."""
    if key is None and len(given) != len(keys):
        return {}, [f"The output has {len(given):,} rows for {len(keys):,} cases."]
    waiting: dict[str | None, list[int]] = {}
    for case, value in enumerate(keys):
        waiting.setdefault(value, []).append(case)
    row_of, faults = {}, []
    for row, value in enumerate(given):
        if waiting.get(value):
            row_of[waiting[value].pop(0)] = row
        else:
            fault = "given twice" if value in waiting else "not one of the cases"
            faults.append(f"case {value or 'with no id'}: {fault}")
    return row_of, faults + [f"case {x}: missing" for i, x in enumerate(names) if i not in row_of]


def _named(expected: Source, found: Source, answer: str) -> str | None:
    """The output's column. PMML adds an underscore where an input has the answer's name."""
    marked = (name for name in found.types if name.casefold() == f"{answer}_")
    return (expected.lookup(answer) and next(marked, None)) or found.lookup(answer)


def _passed_on(expected: Source, found: Source, name: str, row_of: dict[int, int]) -> bool:
    """Whether the column is only an input of the same name, such as a bureau's `grade`."""
    if not (column := expected.lookup(name)):
        return False
    ours, theirs = _cells(expected, column), _cells(found, name)
    # Most, not all: on its way through a database a level such as NA may have become a blank.
    return 2 * sum(_same("", ours[case], theirs[row]) for case, row in row_of.items()) > len(row_of)


def _differences(
    answer: str, wanted: Sequence[str | None], given: Sequence[str | None], row_of: dict[int, int]
) -> Iterator[tuple[int, str]]:
    label, nothing = ("", "no score") if answer == "score" else (f"{answer}: ", "nothing")
    for case, row in row_of.items():
        if not _same(answer, wanted[case], given[row]):
            yield case, f"{label}expected {wanted[case] or nothing}, got {given[row] or nothing}"


def _same(answer: str, wanted: str | None, given: str | None) -> bool:
    if wanted is None or given is None:
        return wanted is None and (given or "").lower() in NO_NUMBER
    if answer == "flags":
        return {*map(str.strip, wanted.split(";"))} == {*map(str.strip, given.split(";"))}
    if answer == "decision":
        return wanted == given.lower()
    a, b = as_number(wanted), as_number(given)  # a column of numbers holds the code 07 as 7.0
    return wanted == given or (
        a is not None and b is not None and abs(a - b) <= TOLERANCE.get(answer, 0)
    )
