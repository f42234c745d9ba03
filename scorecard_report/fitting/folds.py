"""Deal the development rows into folds, and keep each row's fine cells."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from scipy.stats import binom

from scorecard_report.binning.fine_cells import FineCells
from scorecard_report.book.book import Book, KeptParts
from scorecard_report.book.outcome import BAD, GOOD
from scorecard_report.book.roles import DEVELOPMENT, Roles, Rows
from scorecard_report.reading.hashing import uniform
from scorecard_report.reading.parallel import each_column
from scorecard_report.reading.source import Arrays, Batch
from scorecard_report.reading.tally import Array

FOLDS = 5
NEVER_HELD_OUT = FOLDS  # the part of a row with a blank id, which no hold-out takes either
MOST_ROWS = 100_000
MOST_CELLS = 100_000_000  # rows times candidates, at about two bytes each
# Added to the seed, so that these draws owe nothing to the hold-out's or to each other.
_FOR_SAMPLE, _FOR_FOLD = 2**33, 2**34


def sampled_shares(book: Book, rows: int, candidates: int) -> Array:
    """The shares of development's goods and bads to keep."""
    room = min(MOST_ROWS, MOST_CELLS // candidates)
    if rows <= room:
        return np.ones(2)
    outcomes = book.roles.outcomes
    in_book = np.array(
        [
            sum(n for label, n in book.outcome_rows.items() if outcomes.get(label) == side)
            for side in (GOOD, BAD)
        ]
    )
    return shares_within(room, rows * in_book / in_book.sum())


def shares_within(room: int, sizes: Array) -> Array:
    """The shares that fit of the goods and bads, which are the last axis of `sizes`. The rarer
    class holds most of the evidence, so it may have up to half of the room.
    """
    return np.minimum(1, np.maximum(room / 2, room - sizes[..., ::-1]) / np.maximum(sizes, 1))


def keep_folds(book: Book, cells: Mapping[str, FineCells], shares: Array) -> KeptParts:
    """Each piece holds `"fold"`, `"bad"`, `"weight"`, `"square"`, and `("cells", name)` for each
    candidate. The weights undo the sampling.
    """
    names, width = list(cells), book.source.columns_per_pass
    kept = None
    for start in range(0, len(names), width):  # a Spark table is read all at once
        group = {name: cells[name] for name in names[start : start + width]}
        more = book.keep(partial(_dealt, book.roles, group, shares), list(group))
        kept = kept.beside(more) if kept else more
    assert kept
    return kept


def _dealt(
    roles: Roles, cells: dict[str, FineCells], shares: Array, batch: Batch, rows: Rows
) -> Arrays:
    seed = roles.settings.samples.seed
    (keys, blank), bad = roles.keys(batch), rows.outcome == BAD
    blank = blank & (not roles.many_blank_ids)  # as for the hold-out
    share = shares[bad.view(np.uint8)]
    drawn = (uniform(keys, seed + _FOR_SAMPLE) < share) & ~blank
    where = np.flatnonzero((rows.sample == DEVELOPMENT) & (drawn | (shares == 1).all()))
    fold = (FOLDS * uniform(keys[where], seed + _FOR_FOLD)).astype(np.uint8)
    fold[blank[where]] = NEVER_HELD_OUT
    weight, square = (
        np.ones(len(where)) if w is None else w[where] for w in (rows.weight, rows.square)
    )
    if roles.counted and not roles.linked:
        loans = _loans_by_fold(keys[where], weight, fold, seed)
        row, part = np.nonzero(loans)
        where, fold = where[row], part.astype(np.uint8)
        weight, square = loans[row, part], square[row] * loans[row, part] / weight[row]
    chosen = batch.taken(where)
    located = each_column(lambda column: column.locate(chosen), cells.values(), chosen.size)
    arrays: Arrays = {("cells", name): cell for name, cell in zip(cells, located, strict=True)}
    arrays |= {"weight": weight / share[where], "square": square / share[where] ** 2}
    return arrays | {"fold": fold, "bad": bad[where]}


def _loans_by_fold(keys: Array, count: Array, own_fold: Array, seed: int) -> Array:
    """Deal a counted row out loan by loan. Any fraction of a loan goes to the row's own fold."""
    loans, left = np.zeros((len(keys), FOLDS)), np.floor(count)
    loans[np.arange(len(keys)), own_fold] = count - left
    for fold in range(FOLDS - 1):
        draw = uniform(keys, seed + _FOR_FOLD + 1 + fold)
        dealt = np.maximum(binom.ppf(draw, left, 1 / (FOLDS - fold)), 0)
        loans[:, fold] += dealt
        left -= dealt
    loans[:, -1] += left
    return loans
