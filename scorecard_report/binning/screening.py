"""Spot columns that must not be binned: identifiers, free text, and copies of the outcome."""

import re
from collections.abc import Mapping

import numpy as np

from scorecard_report.binning.numeric_dates import is_numeric_date
from scorecard_report.binning.profile import MAX_LEVELS, Profile
from scorecard_report.binning.quantile import quantile_cuts, summed
from scorecard_report.binning.woe import Totals
from scorecard_report.book.book import Book
from scorecard_report.book.roles import DEVELOPMENT, Rows
from scorecard_report.reading.cells import numbers
from scorecard_report.reading.source import Arrays, Batch
from scorecard_report.reading.tally import Array, Counts

COPY_GINI = 0.95
FREE_TEXT_LEVELS = 50
FREE_TEXT_SHARE = 0.25  # levels per row
ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|uuid|key|index|row)$|^id[\W_]|^unnamed: \d+$)|[a-z]I[dD]$"
)


def unusable(profile: Profile, totals: Totals, stated: bool) -> str | None:
    """Why the column cannot be a characteristic. `stated` means that the settings vouch for it."""
    distinct = len(profile.values)
    if not distinct and not profile.apart[:-1].any():
        return "empty"
    if distinct + profile.apart.any(axis=1).sum() == 1 and not profile.inside.any():
        return "constant"
    if not stated and is_numeric_date(profile):
        return "date"
    if distinct > MAX_LEVELS and not profile.numeric:
        return "too_many_levels"
    if stated or distinct <= FREE_TEXT_LEVELS:
        return None
    if profile.numeric:
        return "identifier" if profile.whole and ID_NAME.search(profile.name) else None
    filled = totals.rows * profile.counts.sum() / totals.weighted.sum()
    return "free_text" if distinct > FREE_TEXT_SHARE * filled else None


def copies_outcome(counts: Array) -> bool:
    """Whether these bins alone, put in order of risk, all but separate goods from bads."""
    counts = counts[counts.any(axis=1)]
    goods, bads = (counts[np.argsort(counts[:, 1] / counts.sum(axis=1))] / counts.sum(axis=0)).T
    return bool(2 * bads @ (np.cumsum(goods) - goods / 2) - 1 >= COPY_GINI)


def fine_counts(profile: Profile, totals: Totals) -> Array:
    """Counts free of any minimum share or trend, which could hide a copy of a rare outcome."""
    counts = profile.counts
    if profile.numeric and len(counts):
        with_bads = np.flatnonzero(counts[:, 1] > 0)
        # Also cut just before the first bad and just after the last.
        ends = np.append(with_bads[:1], with_bads[-1:] + 1)
        ends = ends[(ends > 0) & (ends < len(counts))]
        bins = int(np.clip(totals.effective.min() / 5, 2, 50))
        counts = summed(counts, np.union1d(quantile_cuts(counts.sum(axis=1), bins), ends))
    elif len(counts):
        rare = totals.as_rows(counts).sum(axis=1) < 10
        counts = np.vstack([counts[~rare], counts[rare].sum(axis=0)])
    return np.vstack([counts, profile.apart])


def row_numbers(book: Book, profiles: Mapping[str, Profile], totals: Totals) -> list[str]:
    """Columns of whole numbers, about as wide as the table is long, that never repeat."""
    length = sum(book.outcome_rows.values())
    return [
        name
        for name, p in profiles.items()
        if p.whole
        and len(p.values) > 1
        and not p.apart.any()
        and max(FREE_TEXT_LEVELS, 0.9 * totals.rows) <= np.ptp(p.values) + 1 <= 1.5 * length
        and not has_repeats(book, p)
    ]


def has_repeats(book: Book, profile: Profile) -> bool:
    def values(batch: Batch, rows: Rows) -> Arrays:
        found = numbers(batch, profile.name, profile.reading)[0][rows.sample == DEVELOPMENT]
        return {"key": found.astype(np.int64)}

    def repeats(group: Arrays) -> Counts:
        return {"repeats": np.array((np.diff(np.sort(group["key"])) == 0).sum())}

    return bool(book.link(values, repeats, [profile.name])["repeats"])
