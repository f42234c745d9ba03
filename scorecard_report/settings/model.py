"""Settings that shape the card: bins, calibration, cut-offs and money."""

from collections import Counter
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from scorecard_report.settings.base import (
    CodeName,
    Frozen,
    Points,
    Positive,
    Several,
    Share,
    Text,
)
from scorecard_report.settings.document import Prose

Method = Literal["optimal", "chimerge", "quantile"]
Trend = Literal["auto", "ascending", "descending", "peak", "valley", "none"]
BinCount = Annotated[int, Field(ge=2, le=50)]
Unseen = Literal["neutral", "worst", "error"]
BadCount = Annotated[int, Field(ge=0)]
MOST_WOE = 5  # odds about 150 times the average, or as many times less


def _a_share(gap: float) -> float:
    if gap >= 1:
        raise ValueError("it is a share, so write 0.01 for one percentage point")
    return gap


def _believable(woe: float) -> float:
    if abs(woe) > MOST_WOE:
        raise ValueError(f"give a WOE between -{MOST_WOE} and {MOST_WOE}, not a bin's points")
    return woe + 0.0


def _undotted(value: Any) -> Any:
    """TOML reads the bare key 0.5 as a table 0 that holds a key 5."""
    if isinstance(value, dict):
        raise ValueError('put a key with a decimal point in quotes, as in { "0.5" = 0.3 }')
    return value


RateGap = Annotated[float, Field(ge=0), AfterValidator(_a_share)]
StatedWoe = Annotated[float, BeforeValidator(_undotted), AfterValidator(_believable)]


class Binning(Frozen):
    method: Method = "optimal"
    max_bins: BinCount = 10
    min_share: Annotated[float, Field(ge=0, le=0.5)] = 0.02
    min_rows: Annotated[int, Field(ge=0)] = 30
    min_bads: BadCount = 0
    min_gap: RateGap = 0
    trend: Trend = "auto"
    prebins: Annotated[int, Field(ge=2, le=200)] = 50
    objective: Literal["likelihood", "iv"] = "likelihood"
    bin_penalty: Annotated[float, Field(ge=0)] = 0.25
    turn_penalty: Annotated[float, Field(ge=0)] = 8.0
    chimerge_significance: Share = 0.05
    unseen: Unseen = "neutral"


class ColumnSettings(Frozen):
    label: str | None = None
    formula: str | None = None
    type: Literal["number", "category"] | None = None
    cuts: Annotated[tuple[float, ...], Field(max_length=200)] | None = None
    groups: Annotated[tuple[Several[Text], ...], Field(max_length=200)] | None = None
    order: Annotated[tuple[Text, ...], Field(min_length=2, max_length=1000)] | None = None
    trend: Trend | None = None
    method: Method | None = None
    max_bins: BinCount | None = None
    min_bads: BadCount | None = None
    min_gap: RateGap | None = None
    special: Annotated[Several[Text], Field(max_length=50)] | None = None
    names: dict[Text, CodeName] = Field(default_factory=dict)
    merge: dict[Text, Text] = Field(default_factory=dict)
    woe: dict[Text, StatedWoe] = Field(default_factory=dict)
    exclude: bool = False
    reason: str | None = None
    rationale: Prose = None
    reason_code: Text | None = None
    reason_text: str | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.cuts and any(a >= b for a, b in pairwise(self.cuts)):
            raise ValueError("cuts must rise strictly; sort them and remove any repeat")
        if self.cuts is not None and (self.groups is not None or self.type == "category"):
            raise ValueError("cuts are for numbers and groups for categories; keep one of them")
        if self.groups is not None and self.type == "number":
            raise ValueError("groups are for categories; remove them or type = 'number'")
        if self.order and (self.cuts is not None or self.type == "number"):
            raise ValueError("order is for categories; remove it, or the cuts or type = 'number'")
        if self.order and len(set(self.order)) < len(self.order):
            raise ValueError("order lists a level twice; keep one")
        if not all(self.groups or ()):
            raise ValueError("a group is empty; remove it")
        levels = Counter(level for group in self.groups or () for level in group)
        if repeated := [level for level, count in levels.items() if count > 1]:
            raise ValueError(f"the level {repeated[0]!r} is listed twice; keep it in one group")
        return self

    @property
    def overrides(self) -> list[str]:
        """The settings here that replace an automatic choice."""
        names = ["type", "cuts", "groups", "order", "trend"]
        if self.cuts is None and self.groups is None:  # otherwise no search runs for them to steer
            names += ["method", "max_bins", "min_bads", "min_gap"]
        names += ["special", "merge", "woe"]
        return [name for name in names if getattr(self, name) not in (None, {})]


class MasterGrade(Frozen):
    name: Text
    max_pd: Annotated[float, Field(gt=0, le=1)]


class Calibration(Frozen):
    shrinkage: Literal["auto", "none"] = "auto"
    population_bad_rate: Share | None = None
    long_run_rate: Share | None = None
    grades: Annotated[tuple[MasterGrade, ...], Field(max_length=50)] = ()

    @model_validator(mode="after")
    def _covers_all(self) -> Self:
        limits = [grade.max_pd for grade in self.grades]
        if limits and (limits[-1] != 1 or any(a >= b for a, b in pairwise(limits))):
            raise ValueError("list the grades safest first, with max_pd rising to 1 in the last")
        if len({grade.name for grade in self.grades}) < len(limits):
            raise ValueError("two grades share a name; rename one")
        return self


class Cutoffs(Frozen):
    approve: Points | None = None
    decline: Points | None = None
    target_approval_rate: Share | None = None
    max_bad_rate: Share | None = None
    reason_reference: Literal["all", "cutoff"] = "all"

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.approve is not None and self.decline is not None and self.decline > self.approve:
            raise ValueError("decline is above approve; swap them")
        return self


class PolicyRule(Frozen):
    """A decision that holds whatever the score."""

    when: str
    decision: Literal["decline", "review"] = "decline"
    reason_code: Annotated[Text, Field(min_length=1)]
    reason_text: Annotated[str, Field(min_length=1)]


class Economics(Frozen):
    gain_per_good: Positive | None = None
    loss_per_bad: Positive | None = None
    margin: Annotated[float, Field(gt=0, le=5)] | None = None
    loss_given_default: Annotated[float, Field(gt=0, le=1)] | None = None
    currency: Annotated[str, Field(max_length=12)] = ""
    downside: Annotated[float, Field(ge=1)] = 1.5

    @model_validator(mode="after")
    def _one_pair(self) -> Self:
        given = [self.gain_per_good, self.loss_per_bad, self.margin, self.loss_given_default]
        if [x is not None for x in given] not in ([0, 0, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1]):
            raise ValueError(
                "give gain_per_good with loss_per_bad, or else margin with loss_given_default"
            )
        return self

    @property
    def stakes(self) -> tuple[float, float] | None:
        """The gain on a good and the loss on a bad: per loan, or per unit of exposure."""
        gain, loss = self.gain_per_good or self.margin, self.loss_per_bad or self.loss_given_default
        return (gain, loss) if gain and loss else None
