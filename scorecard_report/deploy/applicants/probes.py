"""Values that reach every bin of a characteristic, on both sides of each edge."""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from scorecard_report.binning.bins import closed_above
from scorecard_report.card.card import Characteristic
from scorecard_report.deploy.fields import other_cases, unused_name
from scorecard_report.reading.cells import as_number
from scorecard_report.settings.base import number_text


def beside(edge: float, direction: int) -> float:
    """A number just off the edge, and still short enough for any system to read exactly."""
    exact = Decimal(repr(edge))
    last_digit = min(int(exact.normalize().as_tuple().exponent), exact.adjusted() - 4)
    return float(exact + direction * Decimal(1).scaleb(last_digit - 2))


def probes(term: Characteristic) -> Iterator[tuple[str | None, int]]:
    """Values to try, each with the bin that it must get. These come from the bins' definitions,
    not from the scorer, so that they test it too.
    """
    special = [as_number(code) for code in term.special]
    for position, one in enumerate(term.listed[: term.unseen]):
        if one.kind == "missing":
            yield None, position
        for value in one.values:
            yield value, position
        if one.kind == "interval":
            inside = [] if term.cuts else [0.5]
            if one.lower is not None:
                closed = closed_above(one.lower)
                inside += (
                    [one.lower, beside(one.lower, 1)] if closed is None else [beside(closed, 1)]
                )
            if one.upper is not None:
                closed = closed_above(one.upper)
                inside.append(beside(one.upper, -1) if closed is None else closed)
            lower = -np.inf if one.lower is None else one.lower
            upper = np.inf if one.upper is None else one.upper
            yield from (
                (number_text(x), position)
                for x in inside
                if x not in special and lower <= x < upper
            )
    # One other spelling of each level; the list starts with its capitals.
    respelt = {other.casefold(): (other, i) for other, i in reversed(other_cases(term).items())}
    yield from reversed(respelt.values())
    if term.cuts is None and term.reading.type != "flag":
        known = [value for one in term.listed for value in one.values]
        largest = max((abs(as_number(value) or 0) for value in known), default=0)
        text = term.reading.type == "text"
        yield (
            unused_name("never seen", known) if text else number_text(2 * largest + 1),
            term.unseen,
        )


def at_limits(low: object, high: object) -> Iterator[float]:
    """Each limit that is a number, and a value just beyond it."""
    for limit, direction in ((low, -1), (high, 1)):
        if isinstance(limit, float | int):
            yield from (limit, beside(limit, direction))
