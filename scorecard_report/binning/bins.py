"""The bins of one column, and the one function that assigns values to them."""

import re
from functools import cached_property
from itertools import pairwise
from math import inf, nextafter
from typing import Literal, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, model_validator

from scorecard_report.reading.cells import Reading, levels, numbers
from scorecard_report.reading.coded_blanks import holds_code
from scorecard_report.reading.rules import is_number_code
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array
from scorecard_report.settings.base import CodeName, Frozen, number_text

LEVELS_IN_LABEL = 12
_CONFUSABLE = re.compile(r"(?i)^(missing|unseen|anything else|special .*)$|; ")


class Bin(NamedTuple):
    kind: Literal["interval", "category", "special", "missing", "unseen"]
    lower: float | None = None
    upper: float | None = None
    values: tuple[str, ...] = ()
    name: str | None = None  # of a special code

    def in_columns(self) -> dict[str, str | float | None]:
        """What a table must hold, beside the label, for a document to word the bin again."""
        code = self.values[0] if self.kind == "special" else None
        ends = {"lower": self.lower, "upper": self.upper}
        return {"kind": self.kind, **ends, "value": code, "special_name": self.name}

    @property
    def label(self) -> str:
        """In English, for tables of data. For reading only: nothing is looked up by its label."""
        if self.kind == "category":
            more = len(self.values) - LEVELS_IN_LABEL
            return "; ".join(map(_stored_level, self.values[:LEVELS_IN_LABEL])) + (
                f"; … (+{more:,})" if more > 0 else ""
            )
        if self.name:  # the code comes first, so no name can pass for another bin, even cut short
            return f"Special {self.values[0]} ({_stored_level(self.name)})"
        if self.kind == "special":
            return f"Special {self.values[0]}"
        if self.kind != "interval":
            return "Missing" if self.kind == "missing" else "Unseen"
        if self.lower is None:
            return "Any number" if self.upper is None else _bound(self.upper, "< ", "≤ ")
        if self.upper is None:
            return _bound(self.lower, "≥ ", "> ")
        return _bound(self.lower, "", "> ") + " to " + _bound(self.upper, "< ", "≤ ")


def _stored_level(level: str) -> str:
    """In quotes if it could be taken for one of our own bins, or for two levels."""
    return f"“{level}”" if _CONFUSABLE.search(level) else level


def closed_above(edge: float) -> float | None:
    """A card from elsewhere may say `≤ 25`, which is held as `< the next float`. Give the 25."""
    below = nextafter(edge, -inf)
    return below if edge and len(repr(below)) + 3 < len(repr(edge)) else None


def _bound(edge: float, sign: str, closed_sign: str) -> str:
    closed = closed_above(edge)
    return sign + number_text(edge) if closed is None else closed_sign + number_text(closed)


class Bins(Frozen):
    """Bins in order: the intervals between `cuts` or the `groups` of levels, then each `special`
    code, then missing, then unseen.
    """

    name: str
    reading: Reading
    cuts: tuple[float, ...] | None = None
    groups: tuple[tuple[str, ...], ...] = ()
    special: tuple[str, ...] = ()
    # Not stored when empty, so that a card without names keeps its digest.
    special_names: dict[str, CodeName] = Field(default_factory=dict, exclude_if=lambda x: not x)
    any_case: bool = True  # whether a level matches in another letter case

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        numeric = self.reading.type == "number"
        if self.groups if numeric else self.cuts is not None:
            raise ValueError(f"{self.name}: cuts are for numbers, and groups for levels")
        if any(a >= b for a, b in pairwise(self.cuts or ())):
            raise ValueError(f"{self.name}: the cuts do not rise")
        if numeric and not all(map(is_number_code, self.special)):
            raise ValueError(f"{self.name}: a special code is not a number")
        if not set(self.special_names) <= set(self.special):
            raise ValueError(f"{self.name}: `special_names` names a code that is not in `special`")
        listed = [level for level, _ in self._placed_levels()]
        if len(set(listed)) < len(listed):
            raise ValueError(f"{self.name}: a level is in two bins")
        return self

    @cached_property
    def listed(self) -> tuple[Bin, ...]:
        edges = () if self.cuts is None else (None, *self.cuts, None)
        return (
            *(Bin("interval", lower, upper) for lower, upper in pairwise(edges)),
            *(Bin("category", values=group) for group in self.groups),
            *(
                Bin("special", values=(code,), name=self.special_names.get(code))
                for code in self.special
            ),
            Bin("missing"),
            Bin("unseen"),
        )

    @property
    def ordinary(self) -> int:
        """How many intervals or groups there are."""
        return self.missing - len(self.special)

    @property
    def missing(self) -> int:
        """The position of the bin for blanks."""
        return len(self.listed) - 2

    @property
    def unseen(self) -> int:
        """The position of the bin for values that no other holds."""
        return len(self.listed) - 1

    def assign(self, batch: Batch) -> Array:
        """The position of each row's bin: missing, else special, else interval or level, else
        unseen. Fitting, tables, scoring and monitoring all come through here.
        """
        return self.read_and_assign(batch)[0]

    def read_and_assign(self, batch: Batch) -> tuple[Array, Array | None]:
        """The same, with the numbers that were read, if the column holds numbers."""
        code = np.min_scalar_type(self.unseen).type
        if self.reading.type != "number":
            index, text = levels(batch, self.name, self.reading, self.special)
            return self.level_bins(text).astype(code).take(index), None
        values, unreadable = numbers(batch, self.name, self.reading, self.special)
        bins = np.full(batch.size, self.unseen if self.cuts is None else 0, code)
        for cut in self.cuts or ():
            bins += (values >= cut).view(np.uint8)
        later = {self.missing: np.isnan(values), self.unseen: unreadable}
        later |= {i: holds_code(values, x) for i, x in enumerate(self.special, self.ordinary)}
        for position, mask in later.items():
            if mask is not None and mask.any():
                bins += (code(position) - bins) * mask.view(np.uint8)  # faster than bins[mask] =
        return bins, values

    @cached_property
    def by_folded_level(self) -> dict[str, int]:
        """The bin of a level that is not spelt exactly as any of ours. Where two of ours differ
        only in letter case, it goes with the one that sorts first.
        """
        if not (self.any_case and self.reading.type == "text"):
            return {}
        return {level.casefold(): i for level, i in sorted(self._placed_levels(), reverse=True)}

    def _placed_levels(self) -> list[tuple[str, int]]:
        """Each level and code, with the position of its bin."""
        return [(level, i) for i, one in enumerate(self.listed) for level in one.values]

    def level_bins(self, text: pa.Array) -> Array:
        known = self._placed_levels()
        found = pc.index_in(text, pa.array([*(level for level, _ in known), None], pa.string()))
        positions = np.array([*(i for _, i in known), self.missing, self.unseen])
        bins = positions[found.fill_null(len(positions) - 1).to_numpy()]
        if self.by_folded_level and (new := bins == self.unseen).any():
            folded = (level.casefold() for level in text.filter(new).to_pylist())
            bins[new] = [self.by_folded_level.get(level, self.unseen) for level in folded]
        return bins
