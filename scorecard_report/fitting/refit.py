"""Change a finished card's points: all of them by a factor, or every score by the same amount."""

from collections.abc import Sequence

import numpy as np

from scorecard_report.card.card import CardData, Characteristic
from scorecard_report.card.precision import Precision
from scorecard_report.card.scale import largest_error, whole_points
from scorecard_report.reading.tally import Array

REFERENCE_PLACES = 3


def to_precision(exact: Array | float, precision: Precision) -> Array:
    """Round as a build does, to the places that the card already has."""
    return precision.scores(whole_points(np.multiply(exact, 10**precision.places)))


def rescaled(card: CardData, slope: float) -> CardData:
    """Multiply each bin's points, and the reference that its reason is measured from."""
    terms = [
        _with(
            term,
            to_precision(np.multiply(term.points, slope), card.precision),
            term.reference and term.reference * slope,
            card.precision,
        )
        for term in card.terms
    ]
    return card.changed(terms=terms)


def moved(card: CardData, shift: float, precision: Precision) -> CardData:
    """Add to every score. A card with no base points still has none afterwards."""
    if not shift:
        return card
    if card.base_points:
        return card.changed(base_points=precision.rounded(card.base_points + shift).item())
    return card.changed(terms=shared_out(card, shift, precision))


def shared_out(card: CardData, amount: float, precision: Precision) -> list[Characteristic]:
    """The characteristics, each with an equal share of the amount added to its points. Their
    references move too, so that no reason changes.
    """
    each, odd = divmod(int(precision.units(amount)), len(card.terms))
    shares = [precision.scores(each + (i < odd)) for i in range(len(card.terms))]
    return [
        _with(
            term,
            precision.rounded(np.add(term.points, share)),
            None if term.reference is None else term.reference + share,
            precision,
        )
        for term, share in zip(card.terms, shares, strict=True)
    ]


def rounding_error(
    before: Sequence[Characteristic], after: Sequence[Characteristic], slope: float, level: float
) -> float:
    """The most that rounding can move a score. `level` is what it did to the shift."""
    errors = [
        np.subtract(new.points, np.multiply(old.points, slope))
        for old, new in zip(before, after, strict=True)
    ]
    return largest_error(level, errors)


def _with(
    term: Characteristic, points: Array, reference: float | None, precision: Precision
) -> Characteristic:
    if reference is not None:
        places = max(REFERENCE_PLACES, precision.places, Precision.of([term.reference or 0]).places)
        reference = round(reference, places) + 0.0
    return term.model_copy(update={"points": tuple(points.tolist()), "reference": reference})
