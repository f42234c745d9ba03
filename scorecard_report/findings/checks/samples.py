"""Checks of the data: enough bads, a fair test, mature loans and cleanly read columns."""

from collections.abc import Iterator

from scipy.special import ndtr

from scorecard_report.findings.citing import Citation, cells, chart, in_rows, unmarked, workings
from scorecard_report.findings.definition import (
    BUILDS,
    NOT_ASSESSED,
    TEST_LEVEL,
    VALIDATIONS,
    Judgement,
    Measure,
    Rule,
    Threshold,
    check,
    graded,
    gravest,
    naming,
    share_threshold,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import COUNT, SHARE, fixed
from scorecard_report.results.results import Finding, Results, Row

_BADS_FAIL = Threshold("bads_fail", 100)
_FEW_BADS = Rule(
    "warn",
    N_("Development has under %(limit)s bads"),
    below=Threshold("bads_warn", 300),
    kinds=BUILDS,
)
_TOO_FEW_BADS = Rule(
    "fail", N_("Development has under %(limit)s bads"), below=_BADS_FAIL, kinds=BUILDS
)
_FEW_NEW_BADS = Rule(
    "warn", N_("The new data has under %(limit)s bads"), below=_BADS_FAIL, kinds=VALIDATIONS
)
_BADS_RULES = (_FEW_BADS, _TOO_FEW_BADS, _FEW_NEW_BADS)


def _counted_bads(results: Results, finding: Finding) -> Iterator[Citation]:
    """With weights or repeated ids, the number that is judged is not the one in the table."""
    (row,) = results.rows("samples", sample=finding.details["sample"])
    is_plain = round(row["bads"], 6) == finding.observed
    if not is_plain:
        yield from workings(results, finding)
    yield Citation("samples", ("bads",), {"sample": row["sample"]}, marks=is_plain)


@check(
    "data",
    rank=50,
    measure=Measure(N_("Bads"), COUNT),
    rules=_BADS_RULES,
    at_fit=True,
    cites=(_counted_bads,),
)
def bads(results: Results) -> Judgement:
    if (effective := results.facts.effective_bads) is not None:  # a build, or a fit alone
        return graded(results, round(effective, 6), *_BADS_RULES).about(sample="development")
    row = results.rows("samples", sample="current")[0]
    if not row["goods"] + row["bads"]:
        return NOT_ASSESSED
    return graded(results, round(row["effective_bads"], 6), *_BADS_RULES).about(sample="current")


_NO_LATER_SAMPLE = Rule("warn", N_("There is no out-of-time sample"))
_NO_UNSEEN_SAMPLE = Rule("fail", N_("There is no unseen sample at all"))


@check(
    "data",
    rank=30,
    measure=Measure(N_("Rows"), COUNT),
    rules=(_NO_LATER_SAMPLE, _NO_UNSEEN_SAMPLE),
    kinds=BUILDS,
    cites=(
        cells("waterfall", "rows", step="out_of_time"),
        unmarked("waterfall", "rows"),
    ),
)
def out_of_time(results: Results) -> Judgement:
    tested = [row["sample"] for row in results.unseen_samples if row["gini"] is not None]
    broken = None
    if "out_of_time" not in tested:
        broken = _NO_LATER_SAMPLE if tested else _NO_UNSEEN_SAMPLE
    row = results.row("samples", sample="out_of_time")
    return Judgement(broken, row["rows"] if row else 0, 1)


_SHARED_IDS = Rule(
    "warn",
    N_("Over %(limit)s of an unseen sample's ids are in development"),
    above=share_threshold("overlap_warn", 0.01),
)


@check(
    "data",
    rank=200,
    measure=Measure(N_("Shared ids"), SHARE),
    rules=(_SHARED_IDS,),
    kinds=BUILDS,
    cites=(workings,),
)
def overlap(results: Results) -> Judgement:
    ids = results.facts.ids
    if not ids:
        return NOT_ASSESSED
    return gravest(
        graded(results, shared / size, _SHARED_IDS).about(sample=sample, ids=shared)
        for sample, size, shared in (
            ("out_of_time", ids.out_of_time_ids, ids.out_of_time_overlap),
            ("holdout", ids.holdout_ids, ids.holdout_overlap),
        )
        if size
    )


_YOUNG = Rule(
    "warn",
    N_("Late loans default at under %(limit)s of the rate of earlier ones with their scores"),
    below=share_threshold("late_cohort_warn", 0.8),
)


def _late_periods(results: Results, finding: Finding) -> Iterator[Citation]:
    rows = results.rows("periods")
    first = [row["period"] for row in rows].index(finding.details["from"])
    yield from in_rows((row for row in rows[first:] if row["effective_rows"]), "observed_bad_rate")


@check(
    "data",
    rank=100,
    measure=Measure(N_("Late ÷ earlier"), fixed(2)),
    rules=(_YOUNG,),
    allows_for_noise=True,
    cites=(
        chart("periods"),
        _late_periods,
    ),
)
def maturity(results: Results) -> Judgement:
    """Try each run of late periods, up to a third of them, against all the periods before it."""
    rows = [row for row in results.rows("periods") if row["effective_rows"]]
    runs, found = max(len(rows) // 3, 1), []
    for late in range(1, runs + 1):
        (before, then), (after, now) = map(_bads_and_expected, (rows[:-late], rows[-late:]))
        if before:
            level, due = after / now / (before / then), now * before / then
            p = ndtr((after - due) / (due * (1 + due / before)) ** 0.5)
            one = graded(results, level, _YOUNG, real=p < TEST_LEVEL.of(results.settings) / runs)
            # Name the longest run that is too young, or else the shortest.
            details = {"from": rows[-late]["period"], "size": late if one.broken else -late}
            found.append(one.about(**details))
    return gravest(found)


def _bads_and_expected(periods: list[Row]) -> tuple[float, float]:
    return (
        sum(row["effective_rows"] * row["bad_rate"] for row in periods),
        sum(row["effective_rows"] * (row["tested_pd"] or 1) for row in periods),
    )


_MIXED = Rule("warn", N_("A column that is mostly numbers was read as levels"))


@check(
    "data",
    rank=270,
    measure=Measure(N_("Mixed columns"), COUNT),
    rules=(_MIXED,),
    kinds=BUILDS,
    cites=(cells("candidates", "read_as", about="characteristic"),),
)
def column_types(results: Results) -> Judgement:
    return naming(_MIXED, (row["column"] for row in results.rows("columns", note="mixed")))


_UNKNOWN_WORDS = N_("Over %(limit)s of the outcomes are blank or indeterminate")
_MANY_UNKNOWN = Rule("warn", _UNKNOWN_WORDS, above=share_threshold("unknown_outcomes_warn", 0.2))
_MOSTLY_UNKNOWN = Rule("fail", _UNKNOWN_WORDS, above=share_threshold("unknown_outcomes_fail", 0.5))


_UNKNOWN_STEPS = ("blank_outcome", "indeterminate")


def _unknown(results: Results, finding: Finding) -> Iterator[Citation]:
    if results.kind == "validation":
        yield from workings(results, finding)
    else:
        yield from (Citation("waterfall", ("rows",), {"step": step}) for step in _UNKNOWN_STEPS)
    yield Citation("waterfall", ("rows",), marks=False)


@check(
    "data",
    rank=55,
    measure=Measure(N_("Share unknown"), SHARE),
    rules=(_MANY_UNKNOWN, _MOSTLY_UNKNOWN),
    cites=(_unknown,),
)
def unknown_outcomes(results: Results) -> Judgement:
    """Loans whose outcome is known early are seldom a fair sample of all."""
    if results.kind == "validation":
        row = results.focus
        known, total = row["goods"] + row["bads"], row["count"]
        if window := results.facts.window:  # whole cohorts are withheld, which biases nothing
            total -= window.withheld
    else:
        used = ("development", "holdout", "shared", "out_of_time")
        known = total = sum(row["rows"] for row in results.rows("waterfall") if row["step"] in used)
        for step in _UNKNOWN_STEPS:
            total += sum(row["rows"] for row in results.rows("waterfall", step=step))
    if not known:
        return NOT_ASSESSED
    total -= results.facts.never_lent or 0
    return graded(results, round(1 - known / total, 9), _MANY_UNKNOWN, _MOSTLY_UNKNOWN)
