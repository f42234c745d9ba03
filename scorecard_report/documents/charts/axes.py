"""Scales, their ticks, and labels that keep apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor, log10

from scorecard_report.documents.charts.series import Series
from scorecard_report.documents.charts.text import (
    Label,
    plain_text,
    shortened,
    stacked,
    width_of,
    wrapped,
)
from scorecard_report.documents.formatting import short
from scorecard_report.language import localised

FORMATS: dict[str, Callable[[float], str]] = {
    "number": short,
    "score": lambda value: localised(f"{value:z.10g}"),
    "percent": lambda value: localised(f"{round(100 * value, 6):zg}%"),
}
GAP = 5  # between two labels
ALL_NAMED = 6  # so few categories are wrapped; more are a sequence, and some names are skipped
LONGEST_NAME = 90


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    start: float  # in the drawing's units
    end: float
    ticks: Sequence[tuple[float, str]]

    def at(self, value: float) -> float:
        return round(
            self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start), 1
        )


def number_axis(
    values: Sequence[float], start: float, end: float, form: str, room: int, tight: bool = False
) -> Axis:
    """Round ticks, about `room` units apart, that enclose the values. A `tight` axis ends just
    beyond the values instead.
    """
    low, high = min(values, default=0), max(values, default=1)
    span = (high - low) or abs(high) or 1
    rough = span / max(abs(end - start) // room, 4 if tight else 2)
    steps = (size * 10 ** floor(log10(rough)) for size in (1, 2, 2.5, 5, 10))
    step = max(
        next(s for s in steps if s >= rough * 0.999), 5 if form == "score" and span >= 10 else 0
    )
    first = floor(low / step + 1e-9)
    ticks = [i * step for i in range(first, max(ceil(high / step - 1e-9), first + 1) + 1)]
    ends: tuple[float, float] = ticks[0], ticks[-1]
    if tight and high > low:
        margin = span * 4 / abs(end - start)  # for a marker
        near = low - margin * (low != 0), high + margin * (high != 0)
        if len(inside := [tick for tick in ticks if near[0] <= tick <= near[1]]) > 1:
            ticks, ends = inside, near
    return Axis(*ends, start, end, [(tick, FORMATS[form](tick)) for tick in ticks])


def category_axis(labels: Sequence[str], start: float, end: float) -> Axis:
    return Axis(
        -0.5, max(len(labels), 1) - 0.5, start, end, list(enumerate(map(plain_text, labels)))
    )


def extent(series: Sequence[Series]) -> list[float]:
    """The values that an axis makes room for, with zero. A tiny bin's range would flatten every
    line, so only the ends within reach count.
    """
    drawn = (v for one in series for key in ("y", "low", "high") for v in one.get(key, ()))
    values = [0, *(value for value in drawn if value is not None)]
    low, high = min(values), max(values)
    reach = (high - low) / 2
    ends = (end for one in series for pair in one.get("ranges", ()) for end in pair)
    return values + [e for e in ends if e is not None and low - reach <= e <= high + reach]


def labels_under(axis: Axis, top: float, left: float, right: float) -> list[Label]:
    """The ticks' labels, between `left` and `right`: all, or every second or third, until they
    are apart. Zero keeps its own.
    """
    placed = []
    for value, words in axis.ticks:
        words = shortened(words, LONGEST_NAME)
        half = width_of(words) / 2
        placed.append((min(max(axis.at(value), left + half), right - half), half, words))
    zero = next((i for i, (value, _) in enumerate(axis.ticks) if value == 0), 0)
    for every in range(1, len(placed) + 1):
        kept = placed[zero % every :: every]
        if all(b[0] - b[1] - a[0] - a[1] >= GAP for a, b in pairwise(kept)):
            return [label for x, _, words in kept for label in stacked([words], x, top)]
    return []


def names_wrapped(axis: Axis) -> list[list[str]]:
    """The lines of each category's name, if there are few enough to name them all."""
    room = (axis.end - axis.start) / max(len(axis.ticks), 1) - GAP
    whole = (width_of(word) <= room for _, name in axis.ticks for word in name.split())
    if len(axis.ticks) > ALL_NAMED or (len(axis.ticks) > 4 and not all(whole)):
        return []
    return [wrapped(name, room, 2) for _, name in axis.ticks]
