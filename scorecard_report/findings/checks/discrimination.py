"""Checks of how well a card ranks."""

from collections.abc import Iterator
from math import hypot

from scorecard_report.book.roles import SAMPLES
from scorecard_report.findings.citing import Citation, cells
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
    share_threshold,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import SHARE, fixed
from scorecard_report.results.results import Finding, Results, Row
from scorecard_report.settings.base import Share
from scorecard_report.statistics.discrimination import auc_fall_p

_WEAK = Rule(
    "warn", N_("The unseen Gini is under %(limit)s"), below=Threshold("gini_warn", 0.35, Share)
)
_USELESS = Rule(
    "fail",
    N_("The Gini is under %(limit)s, and even the top of its interval would warn"),
    below=Threshold("gini_fail", 0.2, Share),
    remedy="rebuild",
)


@check(
    "discrimination",
    rank=60,
    measure=Measure(N_("Gini"), fixed(3)),
    rules=(_WEAK, _USELESS),
    cites=(cells("samples", "gini", by=("sample",)),),
)
def gini_level(results: Results) -> Judgement:
    row = results.focus
    if row["gini"] is None or row["sample"] == "development":
        return NOT_ASSESSED
    surely_weak = _WEAK.is_past(row["gini_upper"], results.settings)
    found = graded(results, row["gini"], *((_WEAK, _USELESS) if surely_weak else (_WEAK,)))
    return found.about(sample=row["sample"], lower=row["gini_lower"], upper=row["gini_upper"])


_FALLEN = Rule(
    "warn",
    N_("The Gini falls by over %(limit)s on later loans"),
    above=share_threshold("gini_fall_warn", 0.1),
)
# Development's Gini always flatters a little. The card is as good as the hold-out says.
_OVERFITTED = Rule(
    "warn",
    N_("It falls by over %(limit)s from development to the hold-out"),
    above=share_threshold("overfit_warn", 0.2),
    kinds=BUILDS,
)
_COLLAPSED = Rule(
    "fail",
    N_("The Gini falls by over %(limit)s on later loans"),
    above=share_threshold("gini_fall_fail", 0.25),
    remedy="rebuild",
)


def _both_ginis(_: Results, finding: Finding) -> Iterator[Citation]:
    for key in ("initial_sample", "sample"):
        yield Citation("samples", ("gini",), {"sample": finding.details[key]})


@check(
    "discrimination",
    rank=70,
    measure=Measure(N_("Relative fall"), SHARE),
    rules=(_FALLEN, _OVERFITTED, _COLLAPSED),
    allows_for_noise=True,
    cites=(_both_ginis,),
)
def gini_fall(results: Results) -> Judgement:
    found, level = [], TEST_LEVEL.of(results.settings) / 2  # as in a two-sided test
    for row in results.unseen_samples:
        start = _starting_sample(results, row)
        if row["gini"] is None or not start:
            continue
        # The ECB's test takes the initial AUC as exact, so it is printed but does not judge.
        error = hypot(row["auc_error"], start["auc_error"])
        p, fall = auc_fall_p(start["auc"], row["auc"], error), 1 - row["gini"] / start["gini"]
        rules = (_OVERFITTED,) if row["sample"] == "holdout" else (_FALLEN, _COLLAPSED)
        one = graded(results, fall, *rules, real=p < level)
        found.append(
            one.about(
                sample=row["sample"],
                now=row["gini"],
                p=p,
                ecb_p=auc_fall_p(start["auc"], row["auc"], row["auc_error"]),
                fallen=fall > 0,
                initial_sample=start["sample"],
                initial=start["gini"],
            )
        )
    return gravest(found)


def _starting_sample(results: Results, later: Row) -> Row | None:
    """The Gini of development flatters, so a later sample is held against an unseen one."""
    for name in ("holdout", "out_of_time", "development"):
        row = results.row("samples", sample=name)
        if row and SAMPLES.index(name) < SAMPLES.index(later["sample"]) and (row["gini"] or 0) > 0:
            return row
    return None


_OUTRANKED = Rule("warn", N_("The card ranks worse than the incumbent"))


@check(
    "discrimination",
    rank=150,
    measure=Measure(N_("Gini difference"), fixed(3)),
    rules=(_OUTRANKED,),
    allows_for_noise=True,
    cites=(cells("incumbent", "difference", by=("sample",)),),
)
def incumbent(results: Results) -> Judgement:
    row = results.row("incumbent", sample=results.facts.focus)
    if not row or row["sample"] == "development":
        return NOT_ASSESSED
    real = row["p_value"] < TEST_LEVEL.of(results.settings)
    broken = _OUTRANKED if real and row["difference"] < 0 else None
    return Judgement(broken, row["difference"], 0).about(**row, real=real)
