"""The shape of a document: its sections, and which findings reach its first pages."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from scorecard_report.documents.formatting import letters_wide
from scorecard_report.findings.checks import checks_of
from scorecard_report.results.declared.parts import UnknownName
from scorecard_report.results.declared.record import STATUSES
from scorecard_report.results.results import Answer, Record, Results

_SECTIONS = (
    "summary",
    "purpose",
    "data",
    "selection",
    "characteristics",
    "regression",
    "recalibration",
    "scorecard",
    "reconciliation",
    "discrimination",
    "calibration",
    "stability",
    "series",
    "then_and_now",
    "cutoffs",
    "rejects",
    "customers",
    "findings",
    "sign_off",
    "appendix",
)
_OF_THE_FIT = ("selection", "characteristics", "regression")
_ABSENT = {
    "model": ("reconciliation", "then_and_now", "recalibration"),
    "recalibration": ("reconciliation", "then_and_now", *_OF_THE_FIT),
    "validation": ("purpose", "recalibration", *_OF_THE_FIT),
}
# The summary is one page, so the more findings it has, the less else fits. Room is in lines.
ROOM_ON_SUMMARY, ROOM_ON_COVER, ROOM_IN_PAPER = 19, 8, 15
CHART_LINES, DRIVERS_LINES, REFIT_LINES = 13, 11, 3
LINE = 110  # characters
MOST_FIXES = 6
LONG_TITLE = 60


@dataclass(frozen=True)
class Outline:
    document: Literal["model", "validation", "monitoring"]
    sections: list[str]
    with_status: dict[str, list[Record]]
    open: dict[str, list[Record]]  # failures and warnings, by status
    answered: dict[str, list[Record]]  # the same
    raised: list[Record]  # about the card, the open ones first
    paperwork: list[Record]  # about statements that the lender has yet to make, if that is open
    on_summary: list[Record]  # those that it has room to print in full
    on_cover: list[Record]  # the same, of the failures alone
    in_paper: list[Record]  # the same, in the committee's paper
    fixes: list[Answer]  # those that are owed, the earliest first
    fixes_on_summary: list[Answer]
    tested_for_calibration: bool
    groups_are_unseen: bool  # segments and protected groups leave development out
    priced: bool
    chart_on_summary: bool
    drivers_on_summary: bool
    crowded_cover: bool


def outline_of(results: Results, findings: list[Record]) -> Outline:
    settings, focus = results.settings, results.focus
    has_outcomes = results.kind == "model" or focus["gini"] is not None
    job = "recalibration" if results.facts.recalibration else results.kind
    absent = _ABSENT[job] + (() if results.facts.rejects else ("rejects",))
    absent += () if "series" in results.tables else ("series",)
    with_status = {status: [f for f in findings if f["status"] == status] for status in STATUSES}
    alarms = with_status["fail"] + with_status["warn"]
    alarms.sort(key=lambda f: f["answered"])
    raised = [f for f in alarms if f["code"] != "statements" or f["answered"]]
    fixes = sorted((one for one in results.answers if one.is_owed), key=lambda one: one.due or "")
    taken: float = 4 + len(fixes[:MOST_FIXES]) if fixes else 0  # their table
    taken += REFIT_LINES if results.facts.recalibration else 0
    taken += min(len(raised), 4) + len(raised) // 3  # what the conclusion says of them
    taken += sum(_lines(f | {"action": ""}) for f in alarms if f not in raised)
    spare = ROOM_ON_SUMMARY - taken - sum(map(_lines, raised))
    gravest_first = sorted(raised, key=lambda f: f["status"] != "fail")

    def by_status(answered: bool) -> dict[str, list[Record]]:
        return {
            status: [f for f in with_status[status] if f["answered"] == answered]
            for status in ("fail", "warn")
        }

    return Outline(
        document=results.kind if has_outcomes else "monitoring",
        sections=[section for section in _SECTIONS if section not in absent],
        with_status=with_status,
        open=by_status(answered=False),
        answered=by_status(answered=True),
        raised=raised,
        paperwork=[f for f in alarms if f not in raised],
        on_summary=_fitting(gravest_first, ROOM_ON_SUMMARY - taken),
        on_cover=_fitting([f for f in raised if f["status"] == "fail"], ROOM_ON_COVER),
        in_paper=_fitting(gravest_first, ROOM_IN_PAPER),
        fixes=fixes,
        fixes_on_summary=fixes[:MOST_FIXES],
        tested_for_calibration=bool(
            has_outcomes and results.card.scale and focus["sample"] != "development"
        ),
        groups_are_unseen=results.kind == "model" and focus["sample"] != "development",
        priced="profit" in results.rows("zones")[0],
        chart_on_summary=spare >= CHART_LINES,
        drivers_on_summary=DRIVERS_LINES <= spare < CHART_LINES,
        crowded_cover=bool(
            settings.style.logo
            or len(settings.document.name or "") > LONG_TITLE
            or with_status["fail"]
            or results.answers
        ),
    )


def _lines(finding: Record) -> float:
    """With the space below it. A first page cuts a long response short."""
    text = finding["title"] + finding["message"] + finding["action"]
    responses = (line[:240] for line in finding["response"].splitlines()[:3])
    return 0.3 + sum(1 + letters_wide(one) // LINE for one in (text, *responses))


def _fitting(findings: list[Record], room: float) -> list[Record]:
    filled = accumulate(map(_lines, findings))
    return [f for f, lines in zip(findings, filled, strict=True) if lines <= room]


def checks_in(results: Results, section: str) -> list[str]:
    if section not in _SECTIONS:
        raise UnknownName(f"there is no section {section!r}")
    return [one.code for one in checks_of(results) if section in one.sections]
