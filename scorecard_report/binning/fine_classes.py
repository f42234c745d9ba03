"""The fine classes beneath a column's bins: narrow intervals of a number, or single levels."""

from typing import Any

import numpy as np

from scorecard_report.binning import grid
from scorecard_report.binning.bins import Bin
from scorecard_report.binning.columns import Binned
from scorecard_report.binning.counting import count_between_cuts
from scorecard_report.binning.grouping import counts_of_levels
from scorecard_report.binning.quantile import quantile_cuts, summed
from scorecard_report.binning.woe import information_value, weight_of_evidence
from scorecard_report.book.book import Book
from scorecard_report.reading.tally import Array

Classes = tuple[list[tuple[int, Bin]], Array]  # each with the position of its bin; goods and bads


def fine_classes(book: Book, binned: Binned, name: str) -> list[dict[str, Any]]:
    """A row for each class that development fills. The classes of a bin add up to it, and their
    WOE is what the counts give: no merge or least size adjusts it.
    """
    candidate, totals = binned.candidates[name], binned.totals
    bins = candidate.bins
    classes, counts = _levels(binned, name) if bins.cuts is None else _intervals(book, binned, name)
    classes += list(enumerate(bins.listed))[bins.ordinary :]
    counts = np.vstack([counts, candidate.counts[bins.ordinary :]])
    woe, _ = weight_of_evidence(counts, totals, min_rows=0)
    iv = information_value(counts, woe, totals)
    return [
        {"bin": position, "label": one.label, "kind": one.kind}
        | {"value": one.values[0] if one.values else None}
        | {"lower": one.lower, "upper": one.upper, "goods": goods, "bads": bads}
        | {"share": (goods + bads) / totals.weighted.sum(), "bad_rate": bads / (goods + bads)}
        | {"woe": woe[i], "iv": iv[i]}
        for i, ((position, one), (goods, bads)) in enumerate(
            zip(classes, counts.tolist(), strict=True)
        )
        if goods + bads
    ]


def _levels(binned: Binned, name: str) -> Classes:
    """Only those that the bins list, so none that is too rare to print."""
    groups = binned.candidates[name].bins.groups
    placed = [(i, level) for i, group in enumerate(groups) for level in group]
    counts = counts_of_levels(binned.profiles[name], [level for _, level in placed])
    return [(i, Bin("category", values=(level,))) for i, level in placed], counts


def _intervals(book: Book, binned: Binned, name: str) -> Classes:
    """The optimal method's pre-bins, split again at any cut that is not among their edges."""
    profile, coarse = binned.profiles[name], binned.candidates[name].bins.cuts or ()
    settings, own = book.settings, book.settings.of(name)
    edges, rank = grid.readable_edges(profile.values)
    prebins = quantile_cuts(profile.counts.sum(axis=1), settings.binning.prebins, rank)
    cuts = np.union1d(edges[prebins - 1], coarse).tolist()
    if own.cuts is None:
        counts = summed(profile.counts, np.searchsorted(profile.values, cuts))
    else:
        counts = count_between_cuts(book, [(profile, cuts)])[name].counts
    positions = [0, *np.searchsorted(coarse, cuts, side="right").tolist()]
    return list(zip(positions, profile.bins(cuts=cuts).listed, strict=False)), counts
