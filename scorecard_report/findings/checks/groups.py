"""Checks that a card holds within each segment and protected group, as it does for the whole."""

from collections import defaultdict
from collections.abc import Iterator

from scipy.special import ndtr

from scorecard_report.binning.groupings import SMALLEST_GROUP
from scorecard_report.findings.checks.calibration import Ratio, chance_of_more_bads
from scorecard_report.findings.citing import Citation, Cites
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
from scorecard_report.results.results import Results, Row

FEWEST_BADS = 10  # for a Gini whose error can be believed

_MISPRICED = Rule(
    "warn",
    N_("Beside the whole book, a group's PDs are over %(limit)s times too high or too low"),
    above=Threshold("group_calibration_warn", 1.25, Ratio),
)
_MISRANKED = Rule(
    "warn",
    N_("A group's Gini is over %(limit)s below what its PDs and the whole book imply"),
    above=share_threshold("group_gini_warn", 0.25),
)
_LEVEL = Measure(N_("Times off"), fixed(2))
_SHORTFALL = Measure(N_("Shortfall"), SHARE)


def _of_the_group(table: str, *columns: str) -> Cites:
    return lambda _, finding: [Citation(table, columns, finding.details["group"])]


@check(
    "calibration",
    rank=86,
    measure=_LEVEL,
    rules=(_MISPRICED,),
    allows_for_noise=True,
    cites=(_of_the_group("segments", "pd", "bad_rate"),),
)
def segment_calibration(results: Results) -> Judgement:
    return gravest(_levels(results, "segments"))


@check(
    "customers",
    rank=87,
    measure=_LEVEL,
    rules=(_MISPRICED,),
    allows_for_noise=True,
    cites=(_of_the_group("protected_groups", "pd", "bad_rate"),),
)
def group_calibration(results: Results) -> Judgement:
    return gravest(_levels(results, "protected_groups"))


@check(
    "discrimination",
    rank=88,
    measure=_SHORTFALL,
    rules=(_MISRANKED,),
    allows_for_noise=True,
    cites=(_of_the_group("segments", "gini", "expected_gini"),),
)
def segment_ranking(results: Results) -> Judgement:
    return gravest(_rankings(results, "segments"))


@check(
    "customers",
    rank=89,
    measure=_SHORTFALL,
    rules=(_MISRANKED,),
    allows_for_noise=True,
    cites=(_of_the_group("protected_groups", "gini"),),
)
def group_ranking(results: Results) -> Judgement:
    return gravest(_rankings(results, "protected_groups"))


def _compared(results: Results, rows: list[Row]) -> list[tuple[Row, list[Row]]]:
    """Each group, with all the groups of its column. Development is no test."""
    if results.facts.focus == "development":
        return []
    by_column = defaultdict(list)
    for row in rows:
        by_column[row["column"]].append(row)
    return [(row, groups) for groups in by_column.values() if len(groups) > 1 for row in groups]


def _levels(results: Results, table: str) -> Iterator[Judgement]:
    """A level that is off for everyone is the finding `calibration`, so it is divided out here."""
    pairs = _compared(
        results,
        [
            row
            for row in results.rows(table)
            if row["jeffreys_p"] is not None and row["effective_count"] >= SMALLEST_GROUP
        ],
    )
    for row, groups in pairs:
        bads, expected = (
            sum((one["goods"] + one["bads"]) * one[key] for one in groups)
            for key in ("bad_rate", "tested_pd")
        )
        if not bads:
            continue
        times = row["bad_rate"] / row["tested_pd"] / (bads / expected)
        size, p = max(times, 1 / max(times, 1e-9)), chance_of_more_bads(row, bads / expected)
        real = 2 * min(p, 1 - p) < TEST_LEVEL.of(results.settings) / len(pairs) / 2
        found = graded(results, size, _MISPRICED, real=real)
        yield found.about(row["column"], group=dict(row), understated=times > 1)


def _rankings(results: Results, table: str) -> Iterator[Judgement]:
    rows = [
        row
        for row in results.rows(table)
        if row["gini"] is not None and row["effective_bads"] >= FEWEST_BADS
    ]
    pairs = _compared(results, rows)
    for row, groups in pairs:
        # With no scale there are no PDs, and each group is held against the others' Gini.
        achieved = sum(one["bads"] * one["gini"] for one in groups)
        promised = sum(one["bads"] * (one["expected_gini"] or 1) for one in groups)
        due = (row["expected_gini"] or 1) * achieved / promised
        if due > 0 and row["auc_error"]:
            p = ndtr((row["gini"] - due) / (2 * row["auc_error"]))
            real = p < TEST_LEVEL.of(results.settings) / len(pairs) / 2
            found = graded(results, 1 - row["gini"] / due, _MISRANKED, real=real)
            yield found.about(row["column"], group=dict(row), due=due)
