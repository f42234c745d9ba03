"""A check of what the card gives up to gradient boosting."""

from dataclasses import replace

from scorecard_report.findings.citing import cells, chart
from scorecard_report.findings.definition import (
    BUILDS,
    NOT_ASSESSED,
    TEST_LEVEL,
    Judgement,
    Measure,
    Rule,
    Threshold,
    check,
    graded,
    gravest,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import fixed
from scorecard_report.results.results import Results
from scorecard_report.settings.base import Share

MOST_NAMED = 5
WORTH_NAMING = 0.25  # of the largest extra loss

_OUTDONE = Rule(
    "warn",
    N_("Gradient boosting's Gini on unseen loans is over %(limit)s above the card's"),
    above=Threshold("challenger_warn", 0.03, Share),
)


@check(
    "discrimination",
    rank=155,
    measure=Measure(N_("Gini given up"), fixed(3)),
    rules=(_OUTDONE,),
    kinds=BUILDS,
    allows_for_noise=True,
    cites=(
        cells("challenger", "gap", by=("sample",)),
        chart("challenger_columns"),
    ),
)
def challenger(results: Results) -> Judgement:
    rows, fitted = results.rows("challenger"), results.facts.challenger
    if not (rows and fitted):
        return NOT_ASSESSED
    judged = []
    for row in rows:
        real = row["p_value"] < TEST_LEVEL.of(results.settings) / len(rows)
        judged.append(graded(results, row["gap"], _OUTDONE, real=real).about(**row, real=real))
    found = gravest(judged)
    if found.broken:
        return replace(found, subjects=_sources(results, found.details["sample"]))
    # To keep up with a model that was denied some of the card's own columns shows nothing.
    return NOT_ASSESSED if fitted.withheld else found


def _sources(results: Results, sample: str) -> tuple[str, ...]:
    """The columns from which the challenger gets most beyond what the card does."""
    rows = results.rows("challenger_columns", sample=sample)[:MOST_NAMED]
    least = max(WORTH_NAMING * rows[0]["extra"], 0)
    return tuple(row["column"] for row in rows if row["extra"] > least)
