"""A 95% interval for each bin's WOE, from the outcomes that were observed in it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from scorecard_report.binning.bins import Bins
from scorecard_report.binning.candidate import Candidate, pooled_sums
from scorecard_report.binning.woe import Totals
from scorecard_report.book.book import Book
from scorecard_report.book.ids import by_key
from scorecard_report.book.outcome import BAD
from scorecard_report.book.roles import DEVELOPMENT, Roles, Rows
from scorecard_report.reading.source import Arrays, Batch
from scorecard_report.reading.tally import Array, Counts

ENDS = ("woe_lower", "woe_upper")
TAIL = 0.025
NOTABLE_EFFECT = 1.05  # of repeated ids; a smaller one is spread evenly over the bins
LINKED_AT_ONCE = 24  # columns, at a byte a row each


def woe_interval(counts: Array, squares: Array, totals: Totals) -> Array:
    """The lower and upper end for each bin, from its goods and bads and their squared weights.

    An end that the counts cannot bound is NaN: the upper with no bads, the lower with no goods.
    """
    share = np.minimum(counts / totals.weighted, 1)
    rows = _effective_rows(share, squares, totals)
    shape = (share * rows + 0.5, (1 - share) * rows + 0.5)  # of Jeffreys' interval for a share
    low, high = (betaincinv(*shape, tail) for tail in (TAIL, 1 - TAIL))
    low, high = np.minimum(low, share), np.maximum(high, share)
    # Donner and Zou's (2012) lower limit for a ratio: goods over bads, and then bads over goods.
    product = share.prod(axis=1, keepdims=True)
    top, bottom = low * (2 * share - low), (high * (2 * share - high))[:, ::-1]
    with np.errstate(divide="ignore", invalid="ignore"):
        least = top / (product + np.sqrt(np.maximum(product**2 - top * bottom, 0)))
        return np.where(counts > 0, np.log(least) * [1, -1], np.nan)


def _effective_rows(share: Array, squares: Array, totals: Totals) -> Array:
    """For each bin's share of the goods and of the bads, the plain rows that would measure it as
    well. That is the sample's effective number, unless the bin's weights are unlike the others'.
    """
    part = squares / squares.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        effect = (1 - share) * part / share + share * (1 - part) / (1 - share)
    effect[(share == 0) | (share > 1 - 1e-9)] = np.nan
    # A class that a bin lacks would have been weighted as its other class is.
    effect = np.where(share == 0, effect[:, ::-1], effect)
    return totals.effective / np.nan_to_num(effect, nan=1.0)


def candidate_intervals(
    book: Book, candidates: Mapping[str, Candidate], totals: Totals
) -> dict[str, Array]:
    """By candidate, the ends for each listed bin. Merged bins share those of their summed counts.

    Only sampling weights and repeated ids need the rows again: other squares go with the counts.
    """
    data, columns = book.settings.data, list(candidates.values())
    pooled = {one.name: pooled_sums(one.counts, one.pool) for one in columns}
    squares: Counts = dict(pooled)
    if data.weight and data.weight_type == "sampling":
        for group, names in _in_groups(columns, book.source.columns_per_pass):
            squares |= book.add_up(partial(_squares, group), names)
    if totals.design_effect > NOTABLE_EFFECT:
        for group, names in _in_groups(columns, LINKED_AT_ONCE):
            fields = {"weight": float} | {f"cell{i}": int for i in range(len(group))}
            make = partial(_cells_by_id, book.roles, group)
            count = partial(_count_pairs, book.roles.counted, group)
            for name, pairs in book.link(make, count, names, fields).items():
                squares[name] = _with_pairs(squares[name], pairs, totals)
    return {
        one.name: woe_interval(pooled[one.name], squares[one.name], totals)[one.pool]
        for one in columns
    }


class _Column(NamedTuple):
    """As much of a candidate as a pass needs."""

    bins: Bins
    pool: Array

    def cells(self, batch: Batch, rows: Rows, where: Array | slice) -> Array:
        """For each row, twice the bin whose WOE it has, and one more if it is bad."""
        cell = 2 * self.pool[self.bins.assign(batch)[where]] + (rows.outcome[where] == BAD)
        return cell.astype(np.min_scalar_type(2 * len(self.pool)))

    def sums(self, cells: Array, values: Array) -> Array:
        return np.bincount(cells, values, 2 * len(self.pool)).reshape(-1, 2).astype(float)


def _in_groups(
    candidates: Sequence[Candidate], size: int
) -> Iterator[tuple[list[_Column], list[str]]]:
    for start in range(0, len(candidates), size):
        group = candidates[start : start + size]
        yield [_Column(one.bins, one.pool) for one in group], [one.name for one in group]


def _squares(columns: Sequence[_Column], batch: Batch, rows: Rows) -> Counts:
    where, square = rows.in_sample(DEVELOPMENT), rows.own_square
    assert square is not None
    return {
        one.bins.name: one.sums(one.cells(batch, rows, where), square[where]) for one in columns
    }


def _cells_by_id(roles: Roles, columns: Sequence[_Column], batch: Batch, rows: Rows) -> Arrays:
    keys, blank = roles.keys(batch)
    where = np.flatnonzero((rows.sample == DEVELOPMENT) & ~blank)  # a blank id stands alone
    weight = np.ones(len(where)) if rows.weight is None else rows.weight[where]
    cells: Arrays = {f"cell{i}": one.cells(batch, rows, where) for i, one in enumerate(columns)}
    return cells | {"key": keys[where], "weight": weight}


def _count_pairs(counted: bool, columns: Sequence[_Column], group: Arrays) -> Counts:
    """By bin and class, the sum of `w × w′` over the pairs of its loans that share an id."""
    pairs: Counts = {one.bins.name: np.zeros((len(one.pool), 2)) for one in columns}
    for part in by_key(group):
        owner, weight = pd.factorize(part["key"])[0], part["weight"]
        for i, one in enumerate(columns):
            size, cells = 2 * len(one.pool), part[f"cell{i}"]
            member, found = pd.factorize(owner * size + cells)
            pairs[one.bins.name] += one.sums(found % size, np.bincount(member, weight) ** 2)
            pairs[one.bins.name] -= one.sums(cells, weight if counted else weight**2)
    return pairs


def _with_pairs(squares: Array, pairs: Array, totals: Totals) -> Array:
    """Put the sample's design effect in the bins where the ids repeat.

    Pairs count as far as an id's outcomes are alike, which the effective numbers already say.
    """
    pairs = np.maximum(pairs, 0)
    excess = totals.weighted**2 / totals.effective - squares.sum(axis=0)
    return squares + pairs * np.clip(excess / np.maximum(pairs.sum(axis=0), 1e-100), 0, 1)
