"""What each characteristic adds: the regression as each enters, and without each."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from scorecard_report.fitting.design import Design, Lookups, columns
from scorecard_report.fitting.subsets import Quadratic, Subset, refit, with_term, without_term
from scorecard_report.reading.source import Arrays
from scorecard_report.reading.tally import Array, Counts

BANDS = 4096  # from a fit's safest possible applicant to its riskiest: finer than whole points


class Contribution(NamedTuple):
    """Each array holds development's goods and bads by band of one fit's log-odds, safest last."""

    name: str
    so_far: Array  # with this characteristic and those before it
    without: Array  # with all the others


def contributions_of(
    design: Design, names: Sequence[str], coefficients: Array
) -> list[Contribution]:
    """In the order of forward selection. All the fits share their passes."""
    near, whole = Quadratic.around(design, names, coefficients), tuple(range(len(names) + 1))
    # The quadratic is least true of one characteristic alone, and there the bins' χ² tells.
    first = max(whole[1:], key=lambda term: round(design.candidates[names[term - 1]].chi_square, 6))
    order = [first, *near.additions((0, first), without_term(whole, first)[1:], len(names) - 1)]
    so_far = [(0, *sorted(order[:count])) for count in whole[1:]]
    without = [without_term(whole, term) for term in order]
    subsets = list(dict.fromkeys((*so_far, *without)))
    of = dict(zip(subsets, _refitted_counts(design, names, near, subsets), strict=True))
    return [
        Contribution(names[term - 1], of[entered], of[others])
        for term, entered, others in zip(order, so_far, without, strict=True)
    ]


def with_each_other(
    design: Design, names: Sequence[str], coefficients: Array, others: Sequence[str]
) -> tuple[Array, list[Array]]:
    """Goods and bads by band: of the card's regression, and of that refitted with each of the
    others added or, if the card has it, taken out. The design must hold them all.
    """
    everyone = list(dict.fromkeys((*names, *others)))
    start = np.append(coefficients, np.zeros(len(everyone) - len(names)))
    near, card = Quadratic.around(design, everyone, start), tuple(range(len(names) + 1))
    terms = (everyone.index(name) + 1 for name in others)
    subsets = [card, *((without_term if t in card else with_term)(card, t) for t in terms)]
    own, *rest = _refitted_counts(design, everyone, near, subsets)
    return own, rest


def _refitted_counts(
    design: Design, names: Sequence[str], near: Quadratic, subsets: Sequence[Subset]
) -> Array:
    """For each subset, goods and bads by band of its own fit."""
    lookups = design.woe(names)
    banded = _in_bands(lookups, refit(design, names, near, subsets))
    return design.kept.add_up(partial(_counts_by_band, lookups, banded))["counts"]


def _in_bands(lookups: Lookups, fits: Array) -> Array:
    """The same fits, rescaled so that the whole part of a prediction is its band."""
    ends = -fits[:, 1:, None] * np.array([(woe.min(), woe.max()) for woe in lookups.values()])
    lowest, highest = ends.min(axis=2).sum(axis=1), ends.max(axis=2).sum(axis=1)
    per_unit = (BANDS - 1) / np.maximum(highest - lowest, 1e-9)
    return np.column_stack([0.5 - lowest * per_unit, -fits[:, 1:] * per_unit[:, None]])


def _counts_by_band(lookups: Lookups, banded: Array, piece: Arrays) -> Counts:
    counts = [
        np.bincount(2 * bands.astype(np.intp) + piece["bad"], piece.get("weight"), 2 * BANDS)
        for bands in banded.dot(columns(lookups, piece))
    ]
    return {"counts": np.array(counts, float).reshape(len(banded), BANDS, 2)}
