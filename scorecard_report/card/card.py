"""The card as data: everything that scoring needs, and the content of `model.json`."""

import hashlib
import json
from collections import Counter
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, PrivateAttr, ValidationError, model_validator

from scorecard_report.binning.bins import Bins
from scorecard_report.book.exclusions import tested_columns
from scorecard_report.card.precision import Precision
from scorecard_report.card.scale import Scale
from scorecard_report.errors import ScorecardError
from scorecard_report.formulas.formula_set import Formulas
from scorecard_report.formulas.names import names_in, spelt_among
from scorecard_report.reading.tally import Array
from scorecard_report.settings.base import Frozen, Points, Positive
from scorecard_report.settings.data import Exclusion
from scorecard_report.settings.model import PolicyRule, Unseen

DECISIONS = ("decline", "review", "approve")
RULINGS = (None, "review", "decline")  # what policy rules can make of a row, the gravest last
MOST_LISTED = 127  # grades, and policy rules: scoring holds a row's position among them in a byte


class BinReason(Frozen):
    code: str
    text: str


class CardReason(NamedTuple):
    code: str
    text: str
    terms: tuple[int, ...]  # the positions of the characteristics that give it


class Characteristic(Bins):
    """`points` has an entry for each bin, in order. `unknown` lists the bins that development
    never saw: they score by the card's rule for unseen values, and raise a flag.
    """

    label: str
    points: tuple[Points, ...]
    unknown: tuple[int, ...]
    usual: tuple[float | None, float | None] | None = None  # a number outside it raises a flag
    reference: float | None = None  # reasons rank the shortfall of points below this
    reason_code: str
    reason_text: str
    bin_reasons: tuple[BinReason, ...] | None = None  # one for each bin, if they differ

    @model_validator(mode="after")
    def _points_fit(self) -> Self:
        if len(self.points) != len(self.listed):
            raise ValueError(f"{self.name}: {len(self.listed)} bins but {len(self.points)} points")
        if not all(0 <= position < len(self.points) for position in self.unknown):
            raise ValueError(f"{self.name}: `unknown` names a bin that does not exist")
        if self.bin_reasons is not None and len(self.bin_reasons) != len(self.points):
            raise ValueError(f"{self.name}: `bin_reasons` needs an entry for each bin")
        return self

    def reason_of(self, position: int) -> BinReason:
        if self.bin_reasons:
            return self.bin_reasons[position]
        return BinReason(code=self.reason_code, text=self.reason_text)


class Zones(Frozen):
    approve: Points
    decline: Points
    proposed: bool = False

    def decide(self, score: Array, referred: Array, ruled: Array) -> Array:
        """Positions in `DECISIONS`. What the card cannot place is `referred`, never approved.
        `ruled` holds positions in `RULINGS`, and overrules the score.
        """
        by_score = (score >= self.decline).astype(np.int8) + ((score >= self.approve) & ~referred)
        return np.where(ruled > 0, len(RULINGS) - 1 - ruled, by_score).astype(np.int8)


class CardRule(PolicyRule):
    """A rule does not hold where its condition is blank. If development never had such a row,
    the card cannot place one.
    """

    blank_seen: bool = True


class Grade(Frozen):
    name: str
    min_score: Points | None  # before any clipping; the last grade has none


class Outcome(Frozen):
    """How the development data named its outcome, so that new data can be read alike."""

    target: str
    bad: tuple[str, ...]
    good: tuple[str, ...]
    # Absent without a window, so that such a card keeps its digest.
    outcome_months: int | None = Field(default=None, exclude_if=lambda x: not x)
    default_date: str | None = Field(default=None, exclude_if=lambda x: not x)


class Scope(Frozen):
    """Kinds of applicant that the build left out, and the signs for a blank that it knew."""

    exclusions: tuple[Exclusion, ...]
    missing: tuple[str, ...] = ()
    of_levels: tuple[str, ...] = ()  # columns in which `NA` or `None` was a level, not a blank


class Spread(Frozen):
    """Development's scores in bands, each edge in the band above it, to tell a shift by."""

    edges: tuple[float, ...]
    shares: tuple[float, ...]
    rows: Positive

    @model_validator(mode="after")
    def _a_share_for_each_band(self) -> Self:
        if len(self.shares) != len(self.edges) + 1:
            raise ValueError("the spread needs one more share than edges")
        return self


class CardData(Frozen):
    format_version: Literal[2] = 2
    base_points: Points
    terms: Annotated[tuple[Characteristic, ...], Field(alias="characteristics", min_length=1)]
    scale: Scale | None = None
    range: tuple[Points, Points] | None = None
    unseen: Unseen = "neutral"
    zones: Zones | None = None
    grades: tuple[Grade, ...] = ()
    grades_proposed: bool = False
    id: str | None = None
    outcome: Outcome | None = None
    encoding: str | None = None  # of the development file, if it was not Unicode
    scope: Scope | None = None
    spread: Spread | None = None
    formulas: Formulas = Field(default_factory=Formulas)
    rules: tuple[CardRule, ...] = ()

    _stored: bytes | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if repeated := [name for name, n in Counter(self.characteristics).items() if n > 1]:
            raise ValueError(f"two characteristics have the same name, {repeated[0]!r}")
        if max(len(self.grades), len(self.rules)) > MOST_LISTED:
            raise ValueError(f"a card has at most {MOST_LISTED} grades, and as many policy rules")
        floors = [-np.inf if g.min_score is None else g.min_score for g in self.grades]
        if floors and (floors[-1] != -np.inf or any(a < b for a, b in pairwise(floors))):
            raise ValueError("the grades must run from the safest down, the last with no floor")
        if self.zones and self.zones.decline > self.zones.approve:
            raise ValueError("the decline cut-off is above the approve cut-off")
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("the range is empty")
        for name, tree in self.formulas.trees.items():
            for term in (term for term in self.terms if term.name == name):
                if tree.kind != term.reading.type.replace("code", "number"):
                    raise ValueError(f"the formula of {name!r} does not give what its bins hold")
        for text in self.conditions:
            self.formulas.condition(text)
        return self

    @property
    def characteristics(self) -> list[str]:
        """The names of the columns in the model."""
        return [term.name for term in self.terms]

    @cached_property
    def score_inputs(self) -> list[str]:
        """The raw columns that a score needs."""
        return self.formulas.raw(self.characteristics)

    @cached_property
    def inputs(self) -> list[str]:
        """The raw columns that a decision needs."""
        tested = (name for rule in self.rules for name in names_in(rule.when))
        return self.formulas.raw([*self.score_inputs, *tested])

    @property
    def exclusions(self) -> tuple[Exclusion, ...]:
        return self.scope.exclusions if self.scope else ()

    @property
    def conditions(self) -> list[str]:
        """Each `when` of the policy rules and the exclusions."""
        return [rule.when for rule in self.rules] + [x.when for x in self.exclusions if x.when]

    @property
    def deciding_formulas(self) -> Formulas:
        """Those that the characteristics, the policy rules and the exclusions need."""
        texts = self.formulas.texts
        tested = [spelt_among(x.column, texts) or "" for x in self.exclusions if x.column]
        return self.formulas.only([*self.characteristics, *tested], self.conditions)

    def columns_of(self, rule: Exclusion) -> list[str]:
        return self.formulas.raw(tested_columns(rule))

    @property
    def scope_columns(self) -> list[str]:
        """The raw columns that show whether an applicant is of a kind that the build left out."""
        return list(dict.fromkeys(n for rule in self.exclusions for n in self.columns_of(rule)))

    @property
    def deciding_order(self) -> list[int]:
        """The rules' positions, declines first. The first that holds decides, and is the reason."""
        return sorted(range(len(self.rules)), key=lambda i: self.rules[i].decision != "decline")

    @cached_property
    def precision(self) -> Precision:
        """Only a card from elsewhere has decimals."""
        points = (x for term in self.terms for x in term.points)
        return Precision.of([self.base_points, *(self.range or ()), *points])

    @cached_property
    def reasons(self) -> tuple[CardReason, ...]:
        """Each reason code once, in the card's order, with all the wording that it is given."""
        uses: dict[str, list[tuple[str, int]]] = {}
        for i, term in enumerate(self.terms):
            for reason in term.bin_reasons or [term.reason_of(0)]:
                uses.setdefault(reason.code, []).append((reason.text, i))
        return tuple(
            CardReason(
                code,
                "; ".join(dict.fromkeys(text for text, _ in found)),
                tuple(dict.fromkeys(i for _, i in found)),
            )
            for code, found in uses.items()
        )

    @property
    def all_reasons(self) -> tuple[CardReason, ...]:
        """Those of the characteristics, then one for each policy rule."""
        ruled = (CardReason(rule.reason_code, rule.reason_text, ()) for rule in self.rules)
        return (*self.reasons, *ruled)

    @property
    def ends(self) -> tuple[float, float]:
        """The scores of the worst and the best possible applicant, before any clipping."""
        lowest, highest = (sum(side(term.points) for term in self.terms) for side in (min, max))
        return self.base_points + lowest, self.base_points + highest

    def refused_bins(self, term: Characteristic) -> tuple[int, ...]:
        """Those that get no score, which under the rule "error" are the unknown ones."""
        return term.unknown if self.unseen == "error" else ()

    def clipped(self, total: Array) -> Array:
        return np.clip(total, *self.range) if self.range else total

    def grade_of(self, total: Array) -> Array:
        """Positions in `grades`, by the unclipped score."""
        floors = np.array([grade.min_score for grade in self.grades[-2::-1]], float)
        return len(floors) - np.searchsorted(floors, total, side="right")

    def stored_as(self, content: bytes) -> Self:
        """A card keeps the bytes that it was read from, and so the digest that was signed."""
        self._stored = content
        return self

    def to_json(self) -> bytes:
        if self._stored:
            return self._stored
        stored = self.model_dump(mode="json", by_alias=True)
        return (json.dumps(stored, indent=1, ensure_ascii=False) + "\n").encode()

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of `model.json`."""
        return hashlib.sha256(self.to_json()).hexdigest()

    def changed(self, **fields: Any) -> Self:
        fields = {name: getattr(self, name) for name in type(self).model_fields} | fields
        card = self.checked({"characteristics": fields.pop("terms"), **fields}, "The card")
        return self if card.model_dump() == self.model_dump() else card

    @classmethod
    def checked(cls, raw: Any, origin: str) -> Self:
        try:
            return cls.model_validate(raw)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            message = fault["msg"].removeprefix("Value error, ")
            raise ScorecardError(
                f"{origin} is not a valid card ({where + ': ' if where else ''}{message}). "
                "Correct that, or use an undamaged copy."
            ) from None
