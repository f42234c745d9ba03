"""How closely a column's bins follow the groups of another column."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from scorecard_report.binning.bins import Bins
from scorecard_report.binning.groupings import SMALLEST_GROUP
from scorecard_report.book.book import Book
from scorecard_report.book.protected_levels import says_nothing
from scorecard_report.book.roles import Rows
from scorecard_report.reading.parallel import each_column
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array, Counts

LEAST_GROUP_SHARE = 0.02  # a smaller group is not held against the rest on its own


class Association(NamedTuple):
    strength: float
    p_value: float


def associations(
    book: Book, columns: Sequence[Bins], groupings: Sequence[Bins], sample: int | None
) -> dict[tuple[str, str], Association]:
    """Of each column with each grouping, in one sample or with `None` in all the rows used."""
    found: dict[tuple[str, str], Association] = {}
    width = book.source.columns_per_pass
    for start in range(0, len(columns) if groupings else 0, width):
        some = columns[start : start + width]
        names = list(dict.fromkeys(bins.name for bins in (*some, *groupings)))
        counts = book.add_up(partial(_joint_counts, some, groupings, sample), names)
        for grouping in groupings:
            known = [
                i
                for i, group in enumerate(grouping.listed)
                if group.kind in ("interval", "category", "unseen")
                and not any(map(says_nothing, group.values))
            ]
            weight, square = counts["size", grouping.name][:, known].sum(axis=1)
            for bins in some:
                table = counts["joint", bins.name, grouping.name][:, known]
                as_rows = table * (weight / square if square else 0)
                found[bins.name, grouping.name] = association(as_rows)
    return found


def _joint_counts(
    columns: Sequence[Bins], groupings: Sequence[Bins], sample: int | None, batch: Batch, rows: Rows
) -> Counts:
    where = rows.in_sample(sample)
    weight, square = (None if w is None else w[where] for w in (rows.weight, rows.square))
    codes = list(each_column(lambda bins: bins.assign(batch)[where], columns, batch.size))
    counts: Counts = {}
    for grouping in groupings:
        group, size = grouping.assign(batch)[where], len(grouping.listed)
        counts["size", grouping.name] = np.array(
            [np.bincount(group, w, size) for w in (weight, square)], float
        )
        for bins, code in zip(columns, codes, strict=True):
            cells = np.bincount(
                code.astype(np.intp) * size + group, weight, len(bins.listed) * size
            )
            counts["joint", bins.name, grouping.name] = cells.reshape(-1, size)
    return counts


def association(table: Array) -> Association:
    """Cramér's V of rows by bin and group: over all the groups, or for one group against the
    rest if that is larger, since a column may give just one away.
    """
    sizes = table.sum(axis=0)
    large = sizes >= max(SMALLEST_GROUP, LEAST_GROUP_SHARE * sizes.sum())
    splits = [table]
    if np.count_nonzero(sizes) > 2:
        splits += [np.column_stack([one, table.sum(axis=1) - one]) for one in table.T[large]]
    strength, p_value = max(map(cramers_v, splits))
    return Association(strength, min(p_value * len(splits), 1))


def cramers_v(table: Array) -> Association:
    """`V² = (χ² − E) / (n (k − 1) − E)`, where k is the shorter side of the table and E is the χ²
    expected by chance. So noise gives about 0 and a copy gives 1, however many the levels.
    """
    table = table[np.ix_(table.sum(axis=1) > 1e-9, table.sum(axis=0) > 1e-9)]
    n, degrees = table.sum(), (table.shape[0] - 1) * (table.shape[1] - 1)
    if min(table.shape) < 2 or n < max(SMALLEST_GROUP, 2 * max(table.shape)):
        return Association(0.0, 1.0)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / n
    chi_square, chance = ((table - expected) ** 2 / expected).sum(), degrees * n / (n - 1)
    square = (chi_square - chance) / (n * (min(table.shape) - 1) - chance)
    return Association(float(np.sqrt(np.clip(square, 0, 1))), float(chdtrc(degrees, chi_square)))
