"""Checks of what only the lender can supply: statements, and reasons for manual edits."""

from collections.abc import Iterator
from dataclasses import replace

from scorecard_report.findings.citing import Citation, its_section, unmarked
from scorecard_report.findings.definition import (
    BUILDS,
    Judgement,
    Measure,
    Rule,
    check,
    graded,
    naming,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import COUNT
from scorecard_report.results.results import Finding, Results

STATEMENTS = (
    "purpose",
    "scope",
    "default_definition",
    "treatment_of_rejects",
    "data_source",
    "owner",
)

_UNEXPLAINED = Rule("warn", N_("A manual edit has no reason"))
_IDLE = Rule("warn", N_("It names a level or a code that development does not hold"))


def _edits(_: Results, finding: Finding) -> Iterator[Citation]:
    for key, column in (("unexplained", "reason"), ("idle", "settings")):
        for name in finding.details[key]:
            yield Citation("overrides", (column,), {"characteristic": name})


@check(
    "selection",
    rank=260,
    measure=Measure(N_("Without a reason"), COUNT),
    rules=(_UNEXPLAINED, _IDLE),
    kinds=BUILDS,
    at_fit=True,
    cites=(
        _edits,
        unmarked("overrides", "reason"),
    ),
)
def overrides(results: Results) -> Judgement:
    rows = results.rows("overrides")
    names = [row["characteristic"] for row in rows if not row["reason"]]
    idle = {row["characteristic"]: row["absent"] for row in rows if row["absent"]}
    found = naming(_UNEXPLAINED, names)
    found = found.about(
        *dict.fromkeys((*names, *idle)), unexplained=found.subjects, count=len(rows), idle=idle
    )
    return replace(found, broken=_IDLE) if idle and not names else found


_UNSTATED = Rule("warn", N_("A statement, a rationale or the sign-off is missing"))


@check(
    "purpose",
    rank=280,
    measure=Measure(N_("Missing"), COUNT),
    rules=(_UNSTATED,),
    kinds=BUILDS,
    cites=(its_section,),
)
def statements(results: Results) -> Judgement:
    settings = results.settings
    missing = [key for key in STATEMENTS if not (getattr(settings.document, key) or "").strip()]
    bare = [name for name in results.card.characteristics if not settings.of(name).rationale]
    if bare:
        missing.append("rationale")
    if not any(line.name for line in settings.document.sign_off):
        missing.append("sign_off")
    return graded(results, len(missing), _UNSTATED).about(*bare, missing=missing)
