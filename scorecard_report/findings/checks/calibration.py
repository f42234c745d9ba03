"""Checks of the PDs and the grades."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from pydantic import Field
from scipy.special import expit, logit, ndtr

from scorecard_report.findings.citing import Citation, cells
from scorecard_report.findings.definition import (
    TEST_LEVEL,
    Judgement,
    Measure,
    Rule,
    Threshold,
    check,
    graded,
    gravest,
    share_threshold,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import SHARE, fixed
from scorecard_report.results.results import Finding, Record, Results, Row
from scorecard_report.settings.base import Share
from scorecard_report.statistics.calibration import jeffreys_p
from scorecard_report.statistics.discrimination import Z95

Ratio = Annotated[float, Field(ge=1)]
_LIMIT = Threshold("calibration_warn", 1.1, Ratio)
_LOW_IN_A_GRADE = Rule(
    "warn",
    N_("A grade's bad rate is over %(limit)s times its PD"),
    above=Threshold("grade_calibration_warn", 1.25, Ratio),
)
# PDs that are too high cost business, not solvency, and young loans look just the same.
_TOO_HIGH = Rule("warn", N_("The mean PD is over %(limit)s times the bad rate"), above=_LIMIT)
_TOO_LOW_WORDS = N_("The bad rate is over %(limit)s times the mean PD")
_TOO_LOW = Rule("warn", _TOO_LOW_WORDS, above=_LIMIT, remedy="recalibrate")
_FAR_TOO_LOW = Rule(
    "fail", _TOO_LOW_WORDS, above=Threshold("calibration_fail", 1.5, Ratio), remedy="recalibrate"
)


def _level_and_grades(results: Results, finding: Finding) -> Iterator[Citation]:
    found, pd = finding.details, "pd" if results.facts.long_run_factor == 1 else "tested_pd"
    where = {"sample": found["sample"]}
    yield Citation("samples", (pd, "bad_rate"), where)
    for grade in found["grades"]:
        yield Citation("grades", ("bad_rate",), where | {"grade": grade})


@check(
    "calibration",
    rank=80,
    measure=Measure(N_("Observed ÷ predicted"), fixed(2)),
    rules=(_LOW_IN_A_GRADE, _TOO_HIGH, _TOO_LOW, _FAR_TOO_LOW),
    allows_for_noise=True,
    cites=(_level_and_grades,),
)
def calibration(results: Results) -> Judgement:
    samples = [row for row in results.unseen_samples if row["jeffreys_p"] is not None]
    # Each sample is tested in three ways: too low, too high, and by grade.
    tests = 3 * len(samples)
    return gravest(_sample(results, row, tests) for row in samples)


def _sample(results: Results, row: Row, tests: int) -> Judgement:
    level = TEST_LEVEL.of(results.settings) / tests
    times = row["bad_rate"] / row["tested_pd"]
    usual = _among_accepts(results) if times < 1 else 1.0
    if times >= 1:
        size, p = times, row["jeffreys_p"]
        overall = graded(results, size, _TOO_LOW, _FAR_TOO_LOW, real=p < level)
    else:
        size = usual / max(times, 1e-9)
        p = row["too_high_p"] if usual == 1 else 1 - chance_of_more_bads(row, usual)
        overall = graded(results, size, _TOO_HIGH, real=p < level)
        overall = replace(
            overall, observed=times, threshold=usual / _TOO_HIGH.limit(results.settings)
        )
    grades = results.rows("grades", sample=row["sample"])
    grades = [grade for grade in grades if grade["jeffreys_p"] is not None]
    low = tuple(
        grade["grade"]
        for grade in grades
        if grade["binomial_p"] < level / len(grades) and _is_past_limit(results, grade)
    )
    found = replace(overall, broken=_LOW_IN_A_GRADE) if low and not overall.broken else overall
    return found.about(
        sample=row["sample"],
        pd=row["tested_pd"],
        bad_rate=row["bad_rate"],
        size=size,
        understated=times > 1,
        overall=bool(overall.broken),
        grades=low,
        furthest=_furthest(results, grades, level),
        accepts_only=usual < 1,
        p=p,
        tests=tests,
    )


def _is_past_limit(results: Results, grade: Row) -> bool:
    return _LOW_IN_A_GRADE.is_past(grade["bad_rate"] / grade["tested_pd"], results.settings)


def _furthest(results: Results, grades: list[Row], level: float) -> Record | None:
    """Of the grades that look wrong, by size or by their test, the least likely to be chance."""
    needed = level / max(len(grades), 1)
    odd = [one for one in grades if _is_past_limit(results, one) or one["binomial_p"] < needed]
    if not odd:
        return None
    grade = min(odd, key=lambda grade: grade["binomial_p"])
    p = grade["binomial_p"]
    # Enough digits that the two are not printed alike.
    digits = next((n for n in range(2, 6) if f"{p:.{n}g}" != f"{needed:.{n}g}"), 6)
    return {
        "grade": grade["grade"],
        "loans": grade["count"],
        "bad_rate": grade["bad_rate"],
        "pd": grade["tested_pd"],
        "p": float(f"{p:.{digits}g}"),
        "needed": float(f"{needed:.{digits}g}"),
        "beyond_chance": p < needed,
        "close": p < 2 * needed,
        "limit": _LOW_IN_A_GRADE.limit(results.settings),
    }


def _among_accepts(results: Results) -> float:
    """Bad rate over PD in development. Under 1 where the PDs allow for unobserved rejects."""
    row = results.row("samples", sample="development")
    if not (results.facts.inferred_rejects and row and row["bad_rate"]):
        return 1.0
    return min(row["bad_rate"] / row["tested_pd"], 1.0)


def chance_of_more_bads(row: Row, times: float) -> float:
    """Jeffreys' p for these rows, if their bad rate should be `times` their mean PD."""
    n = row["effective_rows"]
    rate, expected = row["observed_bad_rate"], min(times * row["tested_pd"], 1 - 1e-9)
    # The test is on the counts as they are, so undo any restating of the odds.
    if 0 < rate < 1:
        expected = expit(logit(expected) + logit(rate) - logit(row["bad_rate"]))
    return jeffreys_p(n, n * rate, expected)


_TOO_EXTREME = Rule(
    "warn",
    N_("The calibration slope is under %(limit)s"),
    below=Threshold("slope_warn", 0.8, Share),
)


@check(
    "calibration",
    rank=85,
    measure=Measure(N_("Slope"), fixed(2)),
    rules=(_TOO_EXTREME,),
    allows_for_noise=True,
    cites=(cells("samples", "slope", by=("sample",)),),
)
def calibration_slope(results: Results) -> Judgement:
    samples = [row for row in results.unseen_samples if row["slope"] is not None]
    found = []
    for row in samples:
        error = (row["slope_upper"] - row["slope"]) / Z95
        real = ndtr((row["slope"] - 1) / error) < TEST_LEVEL.of(results.settings) / len(samples) / 2
        found.append(
            graded(results, row["slope"], _TOO_EXTREME, real=real).about(
                sample=row["sample"],
                lower=row["slope_lower"],
                upper=row["slope_upper"],
                size=-row["slope"],
            )
        )
    return gravest(found)


_CROWDED = Rule(
    "warn",
    N_("A grade holds over %(limit)s of the loans"),
    above=share_threshold("grade_share_warn", 0.35),
)


@check(
    "calibration",
    rank=140,
    measure=Measure(N_("Largest share"), SHARE),
    rules=(_CROWDED,),
    allows_for_noise=True,
    cites=(cells("grades", "share", by=("sample", "grade")),),
)
def concentration(results: Results) -> Judgement:
    row, limit = results.focus, _CROWDED.limit(results.settings)
    largest = max(results.rows("grades", sample=row["sample"]), key=lambda grade: grade["share"])
    error = (limit * (1 - limit) / row["effective_count"]) ** 0.5
    real = ndtr((limit - largest["share"]) / error) < TEST_LEVEL.of(results.settings)
    found = graded(results, largest["share"], _CROWDED, real=real)
    return found.about(sample=row["sample"], grade=largest["grade"], index=row["herfindahl"])
