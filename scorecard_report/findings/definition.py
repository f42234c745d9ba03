"""What a check is. The checks that run, each section's list of them, the printed policy and the
table in the manual all come from these definitions, so they cannot disagree.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from scorecard_report.findings.citing import Cites
from scorecard_report.results.declared.parts import Format
from scorecard_report.results.declared.record import STATUSES
from scorecard_report.results.facts import Remedy
from scorecard_report.results.results import Finding, Kind, Record, Results, Status
from scorecard_report.settings import Settings
from scorecard_report.settings.base import Positive, Share, number_text
from scorecard_report.settings.document import Jurisdiction, Policy

Section = Literal[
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
]
BUILDS: tuple[Kind, ...] = ("model",)
VALIDATIONS: tuple[Kind, ...] = ("validation",)
BOTH = BUILDS + VALIDATIONS


@dataclass(frozen=True)
class Threshold:
    """A key of `[policy]`. Its name ends in `_warn` or `_fail`."""

    key: str
    default: float
    allowed: Any = Positive
    as_percent: bool = False

    def spelt(self, value: float) -> str:
        """In full, so that a limit of 12.5% is not printed as 12%."""
        return f"{round(100 * value, 9):g}%" if self.as_percent else number_text(value)

    def of(self, settings: Settings) -> float:
        return getattr(settings.policy, self.key, self.default)


def share_threshold(key: str, default: float) -> Threshold:
    return Threshold(key, default, Share, as_percent=True)


TEST_LEVEL = Threshold("test_level", Policy.model_fields["test_level"].default, Share)


@dataclass(frozen=True)
class Rule:
    """One way to warn or to fail. `when` says it in words, with `%(limit)s` for the threshold."""

    status: Literal["warn", "fail"]
    when: str
    above: Threshold | None = None
    below: Threshold | None = None
    remedy: Remedy = "watch"  # what a validation recommends
    kinds: tuple[Kind, ...] = BOTH

    @property
    def threshold(self) -> Threshold | None:
        return self.above or self.below

    def limit(self, settings: Settings) -> float:
        return self.threshold.of(settings) if self.threshold else 0

    def is_past(self, value: float, settings: Settings) -> bool:
        limit = self.limit(settings)
        return value < limit if self.below else value > limit


@dataclass(frozen=True)
class Judgement:
    """What a check's function gives. Its status can come only from one of the check's rules."""

    broken: Rule | None = None
    observed: float | None = None
    threshold: float | None = None
    subjects: tuple[str, ...] = ()
    details: Record = field(default_factory=dict)  # for its words; any `size` ranks it in `gravest`
    excused: bool = False
    assessed: bool = True

    @property
    def status(self) -> Status:
        if not self.assessed:
            return "not_assessed"
        return self.broken.status if self.broken else "pass"

    def about(self, *subjects: str, **details: Any) -> "Judgement":
        return replace(self, subjects=subjects, details=details)


NOT_ASSESSED = Judgement(assessed=False)


def graded(results: Results, value: float, *rules: Rule, real: bool = True) -> Judgement:
    """Hold a figure against rules, mildest first. `real` says that it is beyond sampling noise."""
    settings = results.settings
    applying = [rule for rule in rules if results.kind in rule.kinds]
    past = [rule for rule in applying if rule.is_past(value, settings)]
    broken = past[-1] if past and real else None
    limit = (broken or applying[0]).limit(settings)
    return Judgement(broken, value, limit, excused=bool(past) and not real)


def naming(rule: Rule, names: Iterable[str], **details: Any) -> Judgement:
    """For a rule that any one name breaks."""
    subjects = tuple(dict.fromkeys(names))
    return Judgement(rule if subjects else None, len(subjects), 0, subjects, details)


def gravest(judgements: Iterable[Judgement]) -> Judgement:
    """One judgement for many: the gravest and largest, naming every subject that broke a rule."""
    ordered = sorted(
        judgements,
        key=lambda one: (STATUSES.index(one.status), -(one.details.get("size", one.observed) or 0)),
    )
    if not ordered:
        return NOT_ASSESSED
    raised = [one for one in ordered if one.broken] or ordered[:1]
    subjects = dict.fromkeys(subject for one in raised for subject in one.subjects)
    return replace(ordered[0], subjects=tuple(subjects))


@dataclass(frozen=True)
class Measure:
    """The figure that a check judges."""

    name: str
    format: Format


@dataclass(frozen=True)
class Check:
    judge: Callable[[Results], Judgement]
    sections: tuple[Section, ...]
    rank: int  # among findings of one status, the lowest is listed first
    measure: Measure
    rules: tuple[Rule, ...]
    kinds: tuple[Kind, ...]
    allows_for_noise: bool
    at_fit: bool  # whether a fit alone can judge it, before any row is scored
    jurisdiction: Jurisdiction | None = None  # whose rule it is, if it runs only there
    needs: Callable[[Settings], object] | None = None  # without which a pass would say nothing
    cites: tuple[Cites, ...] = ()  # its evidence; if none of that is printed, its section

    @property
    def code(self) -> str:
        return self.judge.__name__

    def applies(self, settings: Settings) -> bool:
        is_asked = self.jurisdiction in (None, *settings.document.jurisdictions)
        return is_asked and (self.needs is None or bool(self.needs(settings)))

    def rules_for(self, kind: Kind) -> list[Rule]:
        return [rule for rule in self.rules if kind in rule.kinds]

    def finding(self, results: Results) -> Finding:
        found = self.judge(results)
        if found.broken and found.broken not in self.rules_for(results.kind):
            raise ValueError(f"{self.code} applied a rule that its definition does not list")
        remedy = found.broken.remedy if found.broken else None
        return Finding(
            self.code,
            found.status,
            found.observed,
            found.threshold,
            found.subjects,
            found.details,
            found.excused,
            remedy,
        )


def check(
    *sections: Section,
    rank: int,
    measure: Measure,
    rules: tuple[Rule, ...],
    kinds: tuple[Kind, ...] = BOTH,
    allows_for_noise: bool = False,
    at_fit: bool = False,
    jurisdiction: Jurisdiction | None = None,
    needs: Callable[[Settings], object] | None = None,
    cites: tuple[Cites, ...] = (),
) -> Callable[[Callable[[Results], Judgement]], Check]:
    """Define a check, whose code is the name of the function below."""
    return partial(
        Check,
        sections=sections,
        rank=rank,
        measure=measure,
        rules=rules,
        kinds=kinds,
        allows_for_noise=allows_for_noise,
        at_fit=at_fit,
        jurisdiction=jurisdiction,
        needs=needs,
        cites=cites,
    )
