"""A check of the lender's formulas."""

from scorecard_report.book.exclusions import conditions_of
from scorecard_report.findings.citing import cells
from scorecard_report.findings.definition import (
    BUILDS,
    Judgement,
    Measure,
    Rule,
    check,
    naming,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import COUNT
from scorecard_report.results.results import Results

_ABSENT = Rule("warn", N_("A formula names a level that no row holds, or is blank for every row"))


@check(
    "data",
    rank=175,
    measure=Measure(N_("Formulas"), COUNT),
    rules=(_ABSENT,),
    kinds=BUILDS,
    needs=lambda settings: settings.formulas or list(conditions_of(settings)),
    cites=(cells("formulas", "formula", about="name"),),
)
def formulas(results: Results) -> Judgement:
    rows = results.rows("formulas")
    absent = {row["name"]: row["absent"] for row in rows if row["absent"]}
    empty = [row["name"] for row in rows if row["blank"] == row["rows"]]
    return naming(_ABSENT, [*absent, *empty], absent=absent, empty=empty)
