"""Checks of a card in use: over its validations, where it is overruled, and how grades move."""

from collections.abc import Iterator

import numpy as np

from scorecard_report.findings.citing import Citation, cells, in_rows, unmarked, workings
from scorecard_report.findings.definition import (
    NOT_ASSESSED,
    TEST_LEVEL,
    VALIDATIONS,
    Judgement,
    Measure,
    Rule,
    Threshold,
    check,
    graded,
    share_threshold,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import COUNT, SHARE, fixed
from scorecard_report.results.results import Finding, Results, Row
from scorecard_report.statistics.discrimination import Z95
from scorecard_report.statistics.trend import falling_trend

FEWEST_POINTS, MOST_POINTS = 4, 12
FEWEST_BADS = 20  # under this, a Gini's standard error is itself too unsure to weight it by
LOOKS = 5  # the trend is tested again at every validation, so each look gets part of the level
FEWEST_OVERRULED = 20

_SLIDING = Rule(
    "warn",
    N_("A line through the Ginis of four or more validations falls by over %(limit)s"),
    above=share_threshold("gini_trend_warn", 0.05),
)


def _on_the_line(results: Results) -> list[tuple[int, Row]]:
    """The validations that the line is drawn through, each with its place in the series."""
    series = results.rows("series")
    of_card = [r for r in series if r["card"] == series[-1]["card"] and r["standing"] != "replaced"]
    return [
        (place, row)
        for place, row in enumerate(of_card)
        if row["standing"] == "counts" and row["auc_error"] and row["effective_bads"] >= FEWEST_BADS
    ][-MOST_POINTS:]


@check(
    "series",
    rank=75,
    measure=Measure(N_("Relative fall"), SHARE),
    rules=(_SLIDING,),
    kinds=VALIDATIONS,
    allows_for_noise=True,
    cites=(lambda results, _: in_rows((row for _, row in _on_the_line(results)), "gini"),),
)
def gini_trend(results: Results) -> Judgement:
    series = results.rows("series")
    points = [(place, row["gini"], 2 * row["auc_error"]) for place, row in _on_the_line(results)]
    if len(points) < FEWEST_POINTS:
        return NOT_ASSESSED.about(points=len(points), needed=FEWEST_POINTS, named=bool(series))
    line = falling_trend(*np.array(points).T)
    fall = 1 - line.last / line.first if line.first > 0 else 0
    found = graded(results, fall, _SLIDING, real=line.p < TEST_LEVEL.of(results.settings) / LOOKS)
    return found.about(points=len(points), **line._asdict())


_OFTEN = Rule(
    "warn",
    N_("Over %(limit)s of the decisions go against the card"),
    above=share_threshold("overruled_warn", 0.05),
)


@check(
    "cutoffs",
    rank=155,
    measure=Measure(N_("Share overruled"), SHARE),
    rules=(_OFTEN,),
    kinds=VALIDATIONS,
    allows_for_noise=True,
    cites=(
        workings,
        cells("decisions_taken", "count", advice="decline", taken="approved"),
        cells("decisions_taken", "count", advice="approve", taken="declined"),
        unmarked("decisions_taken", "count"),
    ),
)
def overruled_share(results: Results) -> Judgement:
    found = results.facts.overruled
    if not found or found.share is None or found.share_error is None:
        return NOT_ASSESSED
    real = _OFTEN.is_past(found.share - Z95 * found.share_error, results.settings)
    return graded(results, found.share, _OFTEN, real=real)


_WORSE = Rule(
    "warn",
    N_("Loans approved against the card go bad over %(limit)s times as often as like loans"),
    above=Threshold("overruled_bad_rate_warn", 1.25),
)


@check(
    "cutoffs",
    rank=156,
    measure=Measure(N_("Ratio of bad rates"), fixed(2)),
    rules=(_WORSE,),
    kinds=VALIDATIONS,
    allows_for_noise=True,
    cites=(
        cells("overruled_loans", "bad_rate", loans="overruled"),
        cells("overruled_loans", "bad_rate", loans="like"),
    ),
)
def overruled_performance(results: Results) -> Judgement:
    own, like = (results.row("overruled_loans", loans=name) for name in ("overruled", "like"))
    p = results.facts.overruled.worse_p if results.facts.overruled else None
    if not (own and like) or p is None:
        return NOT_ASSESSED
    if min(own["effective_count"], like["effective_count"]) < FEWEST_OVERRULED:
        return NOT_ASSESSED
    times = own["bad_rate"] / (like["bad_rate"] or 0.5 / like["effective_count"])
    found = graded(results, times, _WORSE, real=p < TEST_LEVEL.of(results.settings) / 2)
    return found.about(bad_rate=own["bad_rate"], like=like["bad_rate"], pd=own["pd"], p=p)


_JUMPING = Rule("warn", N_("A move between grades is commoner than the move one grade shorter"))


def _jumps(_: Results, finding: Finding) -> Iterator[Citation]:
    for first, last in finding.details["jumps"]:
        yield Citation("migration", ("ids",), {"from_grade": first, "to_grade": last})


@check(
    "calibration",
    rank=145,
    measure=Measure(N_("Such moves"), COUNT),
    rules=(_JUMPING,),
    kinds=VALIDATIONS,
    allows_for_noise=True,
    cites=(
        _jumps,
        unmarked("migration", "ids"),
    ),
)
def grade_jumps(results: Results) -> Judgement:
    tests = results.rows("migration_tests")
    if not tests:
        return NOT_ASSESSED
    level = TEST_LEVEL.of(results.settings) / len(tests)
    jumps = [(r["from_grade"], r["to_grade"]) for r in tests if r["exact_p"] < level]
    return Judgement(_JUMPING if jumps else None, len(jumps), 0).about(jumps=jumps)
