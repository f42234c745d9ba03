"""Checks that only a recalibration has: its new level, its decisions, and what it cannot mend."""

from math import hypot

from scorecard_report.findings.checks.discrimination import gini_fall
from scorecard_report.findings.checks.stability import score_psi
from scorecard_report.findings.citing import Citation, cells, in_rows, unmarked, workings
from scorecard_report.findings.definition import (
    BUILDS,
    NOT_ASSESSED,
    TEST_LEVEL,
    Check,
    Judgement,
    Measure,
    Rule,
    check,
    graded,
    share_threshold,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import SHARE, fixed
from scorecard_report.results.results import Finding, Results
from scorecard_report.statistics.discrimination import auc_fall_p

_LOWERED = Rule(
    "warn",
    N_("A recalibration lowers the mean PD by over %(limit)s"),
    above=share_threshold("pd_cut_warn", 0.1),
)
_OTHER_BASIS = Rule(
    "warn", N_("It drops the earlier card's long-run rate, population rate or inferred rejects")
)


@check(
    "recalibration",
    rank=81,
    measure=Measure(N_("Fall in mean PD"), SHARE),
    rules=(_LOWERED, _OTHER_BASIS),
    kinds=BUILDS,
    cites=(cells("recalibration", "pd", by=("sample",)),),
)
def new_level(results: Results) -> Judgement:
    """Young loans look like safe ones, so lower PDs need a second look, however well they fit."""
    assert results.facts.recalibration
    earlier, stated = results.facts.recalibration.earlier, results.settings.calibration
    then, now = (row["pd"] for row in results.rows("recalibration", sample=results.facts.focus))
    dropped = [
        name
        for name, lost in (
            ("long_run_rate", earlier.long_run_rate and not stated.long_run_rate),
            ("population_bad_rate", earlier.population_bad_rate and not stated.population_bad_rate),
            ("rejects", earlier.inferred_rejects),
        )
        if lost
    ]
    found = graded(results, 1 - now / then, _LOWERED)
    lowered = bool(found.broken)
    if dropped and not lowered:
        found = Judgement(_OTHER_BASIS, found.observed, found.threshold)
    return found.about(
        sample=results.facts.focus, then=then, now=now, lowered=lowered, dropped=dropped
    )


_SHIFTED = Rule(
    "warn",
    N_("A recalibration changes the decision for over %(limit)s of the loans"),
    above=share_threshold("decisions_changed_warn", 0.1),
)


def _changes(results: Results, _: Finding) -> list[Citation]:
    rows = results.rows("recalibration_decisions")
    return in_rows((row for row in rows if row["earlier"] != row["recalibrated"]), "share")


@check(
    "recalibration",
    rank=82,
    measure=Measure(N_("Decisions changed"), SHARE),
    rules=(_SHIFTED,),
    kinds=BUILDS,
    cites=(
        _changes,
        unmarked("recalibration", "approval_rate"),
    ),
)
def changed_decisions(results: Results) -> Judgement:
    assert results.facts.recalibration
    rows = results.rows("recalibration", sample=results.facts.focus)
    then, now = (row["approval_rate"] for row in rows)
    found = graded(results, results.facts.recalibration.decisions_changed, _SHIFTED)
    return found.about(sample=results.facts.focus, then=then, now=now)


def _as_in_a_validation(one: Check, words: str) -> tuple[Rule, ...]:
    """The same limits, so that a recalibration cannot soften what a validation would say."""
    return tuple(Rule(rule.status, words, rule.above) for rule in one.rules_for("validation"))


# A recalibration starts the baselines afresh, so no later validation would see these two.
_DRIFTED = _as_in_a_validation(
    score_psi, N_("The score's PSI since the earlier card is over %(limit)s")
)
_WEAKER = _as_in_a_validation(
    gini_fall, N_("The Gini has fallen by over %(limit)s since the earlier card")
)


@check(
    "recalibration",
    rank=91,
    measure=Measure(N_("PSI"), fixed(3)),
    rules=_DRIFTED,
    kinds=BUILDS,
    allows_for_noise=True,
    cites=(workings,),
)
def drift_since_earlier(results: Results) -> Judgement:
    found = results.facts.recalibration
    assert found
    if found.psi is None or found.psi_critical is None:
        return NOT_ASSESSED
    return graded(results, found.psi, *_DRIFTED, real=found.psi > found.psi_critical)


@check(
    "recalibration",
    rank=71,
    measure=Measure(N_("Relative fall"), SHARE),
    rules=_WEAKER,
    kinds=BUILDS,
    allows_for_noise=True,
    cites=(
        workings,
        unmarked("recalibration", "gini"),
    ),
)
def gini_since_earlier(results: Results) -> Judgement:
    assert results.facts.recalibration
    earlier, row = results.facts.recalibration.earlier, results.focus
    if earlier.auc is None or earlier.auc_error is None or earlier.auc <= 0.5:
        return NOT_ASSESSED
    p = auc_fall_p(earlier.auc, row["auc"], hypot(earlier.auc_error, row["auc_error"]))
    then, real = 2 * earlier.auc - 1, p < TEST_LEVEL.of(results.settings) / 2
    found = graded(results, 1 - row["gini"] / then, *_WEAKER, real=real)
    return found.about(sample=row["sample"], then=then, now=row["gini"])
