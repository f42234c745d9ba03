"""What the findings add up to: what the evidence supports, on what conditions, and what is open.

It is never an approval. Its words are in templates/conclusion.j2.
"""

from dataclasses import dataclass
from typing import Literal, get_args

from scorecard_report.findings.checks import all_checks
from scorecard_report.findings.definition import Section
from scorecard_report.results.results import Finding, Results

Topic = Literal["ranking", "pds", "stability", "cutoffs"]
# A check bears on one topic, on the `evidence` for all of them, or on the `use` of the card.
Bearing = Topic | Literal["evidence", "use"]
# Each from the best to the worst.
Verdict = Literal["supported", "qualified", "untested", "contradicted"]
Stance = Literal["supported", "qualified", "untested", "failed", "contradicted", "unreliable"]
Lack = Literal["outcomes", "unseen_loans", "scale", "later_loans", "baseline", "stated_cutoffs"]
TOPICS: tuple[Topic, ...] = get_args(Topic)
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
STANCES: tuple[Stance, ...] = get_args(Stance)

# A check bears on what its first section is about, so a new one needs no entry here.
_BY_SECTION: dict[Section, Bearing] = {
    "data": "evidence",
    "discrimination": "ranking",
    "series": "ranking",
    "calibration": "pds",
    "recalibration": "pds",
    "stability": "stability",
    "then_and_now": "stability",
    "cutoffs": "cutoffs",
    "rejects": "cutoffs",
}
_BY_CODE: dict[str, Bearing] = {
    "leakage": "evidence",
    "gini_since_earlier": "ranking",
    "group_ranking": "ranking",
    "group_calibration": "pds",
    "reject_inference": "pds",
    "blank_jumps": "stability",
    "drift_since_earlier": "stability",
    "faded": "stability",
    "trend_reversal": "stability",
    "changed_decisions": "cutoffs",
    "column_types": "use",
    "formulas": "use",
    "undeclared_codes": "use",
}
# Without these a topic is untested, whatever else passes. Cut-offs need unseen outcomes too.
_ESSENTIAL: dict[Topic, tuple[str, ...]] = {
    "ranking": ("gini_level",),
    "pds": ("calibration",),
    "stability": ("score_psi",),
    "cutoffs": ("cutoffs", "gini_level"),
}
# The check of the cut-offs only ever warns, but a rule with one of these faults does not work.
_UNWORKABLE = {"nobody", "loss", "limit"}
# Checks whose absence a reader should hear of. Any other that was not assessed is only counted.
_GAPS = ("reconciliation", "approval_ratio", "overlap", "reject_inference")
_GAPS_IN_OUTCOMES = ("maturity", "incumbent")


@dataclass(frozen=True)
class Claim:
    topic: Topic
    verdict: Verdict
    sample: str | None  # the one that tested it, if any did
    because: tuple[str, ...]  # the warnings and failures that bear on it alone
    lacks: Lack | None  # why no sample tested it
    excused: bool  # its essential figure is past a threshold, but within sampling noise
    without_goal: bool  # cut-offs with neither a profit nor a limit on the bad rate to meet


@dataclass(frozen=True)
class Conclusion:
    """Findings are named by their codes, the gravest first."""

    stance: Stance
    claims: tuple[Claim, ...]
    voided_by: tuple[str, ...]  # failures after which no figure can be relied on
    weakened_by: tuple[str, ...]  # warnings that qualify every claim
    conditions: tuple[str, ...]  # every failure, the open ones first; then answered warnings
    open: tuple[str, ...]  # warnings with no answer
    gaps: tuple[str, ...]  # checks that were not assessed, and matter
    other_gaps: int

    def topics(self, verdict: Verdict) -> list[Topic]:
        return [claim.topic for claim in self.claims if claim.verdict == verdict]


def bearing_of(code: str) -> Bearing:
    """A stored pack may hold a check that this installation lacks."""
    known = all_checks().get(code)
    section = known.sections[0] if known and known.sections else "findings"
    return _BY_CODE.get(code) or _BY_SECTION.get(section, "use")


def conclude(results: Results) -> Conclusion:
    """No response changes a verdict: it only turns an open finding into a condition."""
    failed, warned, unassessed = (
        [f for f in results.findings if f.status == status]
        for status in ("fail", "warn", "not_assessed")
    )
    voided_by, weakened_by = (_codes(_on("evidence", found)) for found in (failed, warned))
    at_best: Verdict = "untested" if voided_by else "qualified" if weakened_by else "supported"
    ranking = _claim(results, "ranking", at_best)
    # Cut-offs are no sounder than a ranking that the evidence contradicts.
    for_cutoffs = _worst(at_best, "qualified") if ranking.verdict == "contradicted" else at_best
    claims = (
        ranking,
        _claim(results, "pds", at_best),
        _claim(results, "stability", at_best),
        _claim(results, "cutoffs", for_cutoffs),
    )
    stances: list[Stance] = [claim.verdict for claim in claims]
    if failed:
        stances.append("unreliable" if voided_by else "failed")
    if any(f.code != "statements" for f in warned):
        stances.append("qualified")
    matter = _GAPS + (_GAPS_IN_OUTCOMES if ranking.sample else ())
    gaps = tuple(f.code for f in unassessed if f.code in matter)
    return Conclusion(
        stance=max(stances, key=STANCES.index),
        claims=claims,
        voided_by=voided_by,
        weakened_by=weakened_by,
        conditions=_codes(
            sorted(failed, key=lambda f: f.answered) + [f for f in warned if f.answered]
        ),
        open=_codes([f for f in warned if not f.answered]),
        gaps=gaps,
        other_gaps=len(unassessed) - len(gaps),
    )


def _claim(results: Results, topic: Topic, at_best: Verdict) -> Claim:
    raised = _on(topic, [f for f in results.findings if f.raised])
    sample, lacks = _sample(results, topic), _lack(results, topic)
    has_goal = "profit" in results.rows("zones")[0] or results.settings.cutoffs.max_bad_rate
    without_goal = topic == "cutoffs" and not (lacks or has_goal)
    own: Verdict = "supported"
    if any(map(_contradicts, raised)):
        own = "contradicted"
    elif lacks:
        own = "untested"
    elif raised or without_goal:
        own = "qualified"
    return Claim(
        topic=topic,
        verdict=_worst(own, at_best),
        sample=None if lacks else sample,
        because=_codes(raised),
        lacks=lacks,
        excused=any(f.excused for f in results.findings if f.code in _ESSENTIAL[topic]),
        without_goal=without_goal,
    )


def _contradicts(finding: Finding) -> bool:
    """A warning does if a validation would change the card for it, so that the two agree."""
    return (
        finding.status == "fail"
        or finding.remedy in ("recalibrate", "rebuild")
        or (finding.code == "cutoffs" and bool(_UNWORKABLE & {*finding.details.get("faults", ())}))
    )


def _sample(results: Results, topic: Topic) -> str | None:
    """Only later loans can show stability: a random hold-out is like development by design."""
    if topic != "stability":
        return results.facts.focus
    return next((r["sample"] for r in results.unseen_samples if r["sample"] != "holdout"), None)


def _lack(results: Results, topic: Topic) -> Lack | None:
    assessed = {f.code for f in results.findings if f.status != "not_assessed"}
    missing = [code for code in _ESSENTIAL[topic] if code not in assessed]
    if not _sample(results, topic):
        return "later_loans"
    if not missing:
        return None
    if topic == "stability":
        return "baseline"
    if topic == "pds" and not results.card.scale:
        return "scale"
    if missing == ["cutoffs"]:
        return "stated_cutoffs"
    return "unseen_loans" if results.kind == "model" else "outcomes"


def _on(bearing: Bearing, findings: list[Finding]) -> list[Finding]:
    return [f for f in findings if bearing_of(f.code) == bearing]


def _codes(findings: list[Finding]) -> tuple[str, ...]:
    return tuple(f.code for f in findings)


def _worst(*verdicts: Verdict) -> Verdict:
    return max(verdicts, key=VERDICTS.index)
