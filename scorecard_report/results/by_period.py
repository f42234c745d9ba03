"""How the bins of any candidates fared in each period of the development sample."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from scorecard_report.binning.bins import Bins
from scorecard_report.binning.candidate import Candidate
from scorecard_report.binning.woe import Totals, weight_of_evidence
from scorecard_report.book.book import Book
from scorecard_report.book.roles import DEVELOPMENT, Rows
from scorecard_report.reading.dates import NO_PERIOD, period_label
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array, Counts
from scorecard_report.results.results import Record
from scorecard_report.settings import Settings
from scorecard_report.statistics.counts import ratio
from scorecard_report.statistics.stability import psi

ByPeriod = dict[str, Array]  # by period, earliest first: goods and bads in each bin


def count_by_period(book: Book, all_bins: Sequence[Bins]) -> dict[str, ByPeriod]:
    counts = book.add_up_columns(_dated, {one.name: partial(_count, one) for one in all_bins})
    found: dict[str, ByPeriod] = {one.name: {} for one in all_bins}
    for name, period in sorted(counts):
        found[name][period_label(period, book.roles.unit)] = counts[name, period]
    return found


def _dated(rows: Rows) -> tuple[Array, Array, Array, Array | None]:
    where = np.flatnonzero((rows.sample == DEVELOPMENT) & (rows.period != NO_PERIOD))
    position, periods = pd.factorize(rows.period[where])
    weight = None if rows.weight is None else rows.weight[where]
    return where, periods, 2 * position + rows.outcome[where], weight


def _count(bins: Bins, batch: Batch, dated: tuple[Array, Array, Array, Array | None]) -> Counts:
    where, periods, cell, weight = dated
    size = len(bins.listed)
    table = np.bincount(cell * size + bins.assign(batch)[where], weight, 2 * size * len(periods))
    by_period = zip(periods.tolist(), table.reshape(-1, 2, size).astype(float), strict=True)
    return {(bins.name, period): counts.T for period, counts in by_period}


def period_rows(
    candidate: Candidate, counts: ByPeriod, totals: Totals, settings: Settings
) -> list[Record]:
    """Each period's PSI against the whole of development, and its own figures for each bin."""
    rows, n = [], totals.effective.sum()
    for period, own in counts.items():
        sums, volume, effective = own.sum(axis=0), own.sum(axis=1), totals.as_rows(own).sum(axis=0)
        woe = np.full(len(own), np.nan)
        if sums.all():
            woe = weight_of_evidence(own, Totals(sums, effective, 0), settings.binning.min_rows)[0]
        level = settings.policy.test_level
        rows.append(
            {"period": period, "goods": sums[0], "bads": sums[1]}
            | psi(candidate.counts.sum(axis=1), volume, n, effective.sum(), level)
            | {"share": [*volume / volume.sum()], "bad_rate": [*ratio(own[:, 1], volume)]}
            | {"woe": [*np.where(volume > 0, woe, np.nan)]}
        )
    return rows
