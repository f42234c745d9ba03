"""Checks of the card in use: its cut-offs, and the scores that production gives."""

from collections.abc import Iterator

from scorecard_report.findings.citing import Citation, unmarked, workings
from scorecard_report.findings.definition import (
    NOT_ASSESSED,
    VALIDATIONS,
    Judgement,
    Measure,
    Rule,
    check,
    share_threshold,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import COUNT, SHARE
from scorecard_report.results.results import Finding, Results

MATERIAL_SHORTFALL = 0.02  # of today's profit

_OVERLOADS = Rule(
    "warn",
    N_("It sends over %(limit)s to review"),
    above=share_threshold("review_share_warn", 0.25),
)
_FAULTS = {
    "nobody": Rule("warn", N_("The rule approves next to nobody")),
    "everybody": Rule("warn", N_("It screens out next to nobody")),
    "loss": Rule("warn", N_("It loses money")),
    "limit": Rule("warn", N_("It breaks the stated limit on the bad rate")),
    "earns_less": Rule("warn", N_("It earns less than today's policy")),
    "review": _OVERLOADS,
}


def _at_fault(_: Results, finding: Finding) -> Iterator[Citation]:
    faults = finding.details["faults"]
    judged_on = {"loss": "profit", "earns_less": "profit", "limit": "bad_rate"}
    if columns := [judged_on[fault] for fault in faults if fault in judged_on]:
        yield Citation("cutoff_options", ("approval_rate", *columns), {"option": "chosen"})
    else:
        yield Citation("zones", ("share",), {"zone": "approve"})
    if "earns_less" in faults:
        yield Citation("cutoff_options", ("profit",), {"option": "everyone"})
    if "review" in faults:
        yield Citation("zones", ("share",), {"zone": "review"})


@check(
    "cutoffs",
    rank=160,
    measure=Measure(N_("Approval rate"), SHARE),
    rules=tuple(_FAULTS.values()),
    cites=(_at_fault,),
)
def cutoffs(results: Results) -> Judgement:
    """Today's policy granted all of these loans, so it earned what approving everyone does."""
    row, today = (results.rows("cutoff_options", option=o)[0] for o in ("chosen", "everyone"))
    review, limit = results.rows("zones", zone="review")[0], results.settings.cutoffs.max_bad_rate
    profit, earned = row.get("profit") or 0, today.get("profit") or 0
    raised = {
        "nobody": row["approval_rate"] < 0.01,
        "everybody": row["approval_rate"] > 0.999,
        "loss": profit < 0,
        "limit": limit and (row["bad_rate"] or 0) > limit,
        "earns_less": profit < earned - MATERIAL_SHORTFALL * abs(earned),
        "review": _OVERLOADS.is_past(review["share"], results.settings),
    }
    faults = [fault for fault in raised if raised[fault]]
    found = Judgement(
        _FAULTS[faults[0]] if faults else None,
        row["approval_rate"],
        assessed=bool(faults) or not results.zones.proposed,
    )
    return found.about(
        proposed=results.zones.proposed,
        sample=results.facts.focus,
        faults=faults,
        profit=profit,
        today=earned,
        review=review["share"],
        **({"fault": faults[0]} if faults and faults[0] not in ("earns_less", "review") else {}),
    )


_BLANK = Rule("warn", N_("A production score is blank"))
_DIFFERENT = Rule("fail", N_("A production score differs from the card's"))


@check(
    "reconciliation",
    rank=0,
    measure=Measure(N_("Rows that differ"), COUNT),
    rules=(_BLANK, _DIFFERENT),
    kinds=VALIDATIONS,
    cites=(
        workings,
        unmarked("reconciliation", "rows"),
    ),
)
def reconciliation(results: Results) -> Judgement:
    equal, blank = results.facts.equal, results.facts.no_production
    if equal is None or blank is None:
        return NOT_ASSESSED
    rows = results.focus["rows"]
    differing = rows - blank - equal
    broken = _DIFFERENT if differing else _BLANK if blank else None
    return Judgement(broken, differing, 0).about(rows=rows, blank=blank)
