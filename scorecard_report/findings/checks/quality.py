"""Checks of the data's quality: undeclared codes, jumps in blanks, and duplicates."""

from scorecard_report.findings.citing import cells, chart, workings
from scorecard_report.findings.definition import (
    NOT_ASSESSED,
    TEST_LEVEL,
    Judgement,
    Measure,
    Rule,
    check,
    graded,
    gravest,
    naming,
    share_threshold,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import COUNT, RATE, SHARE
from scorecard_report.results.results import Results

BEYOND_CHANCE = 10  # times the repeats of independent columns, since real ones go together

_CODED = Rule("warn", N_("A column has a spike that looks like a code, and is not declared as one"))


@check(
    "data",
    rank=262,
    measure=Measure(N_("Columns found"), COUNT),
    rules=(_CODED,),
    cites=(cells("column_quality", "likely_codes", about="column"),),
)
def undeclared_codes(results: Results) -> Judgement:
    rows = [row for row in results.rows("column_quality") if row["median"] is not None]
    if not rows:
        return NOT_ASSESSED
    coded = [row for row in rows if row["likely_codes"]]
    in_card = [row["column"] for row in coded if row["in_card"]]
    return naming(_CODED, (row["column"] for row in coded), in_card=in_card)


_BLANKS_JUMP = Rule(
    "warn",
    N_("A column's blank share jumps, by over %(limit)s of a period's loans"),
    above=share_threshold("blank_jump_warn", 0.1),
)


@check(
    "data",
    rank=205,
    measure=Measure(N_("Largest change"), SHARE),
    rules=(_BLANKS_JUMP,),
    allows_for_noise=True,
    cites=(chart("blanks_by_period"),),
)
def blank_jumps(results: Results) -> Judgement:
    comparisons = results.facts.blank_comparisons
    if comparisons is None:
        return NOT_ASSESSED
    if not comparisons:
        return graded(results, 0, _BLANKS_JUMP)
    level = TEST_LEVEL.of(results.settings) / comparisons
    return gravest(
        graded(results, round(row["jump"], 9), _BLANKS_JUMP, real=row["jump_p"] < level).about(
            row["column"], size=round(row["jump"], 9) + row["in_card"]
        )
        for row in results.rows("column_quality")
        if row["jump"] is not None
    )


_COPIES = Rule(
    "warn",
    N_("Over %(limit)s of the rows repeat another, at ten times the chance rate"),
    above=share_threshold("duplicate_rows_warn", 0.01),
)


@check(
    "data",
    rank=202,
    measure=Measure(N_("Share repeated"), RATE),
    rules=(_COPIES,),
    cites=(workings,),
)
def duplicate_rows(results: Results) -> Judgement:
    found = results.facts.duplicates
    if not found:
        return NOT_ASSESSED
    natural = found.repeated_rows <= BEYOND_CHANCE * found.by_chance
    judged = graded(results, found.repeated_rows / found.rows, _COPIES, real=not natural)
    return NOT_ASSESSED if judged.excused else judged


_SAME_ID = Rule(
    "warn",
    N_("Over %(limit)s of the rows repeat another's id, and its date if there are dates"),
    above=share_threshold("duplicate_ids_warn", 0.01),
)


@check(
    "data",
    rank=203,
    measure=Measure(N_("Share repeated"), RATE),
    rules=(_SAME_ID,),
    cites=(workings,),
)
def duplicate_ids(results: Results) -> Judgement:
    found = results.facts.duplicates
    if not found or found.repeated_ids is None:
        return NOT_ASSESSED
    return graded(results, found.repeated_ids / found.rows, _SAME_ID)
