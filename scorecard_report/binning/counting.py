"""All that binning needs from the rows. Choosing bins, in `columns.py`, reads none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecard_report import progress
from scorecard_report.binning import grid, screening
from scorecard_report.binning.profile import Profile, profile_columns
from scorecard_report.binning.quantile import summed
from scorecard_report.binning.search import Found
from scorecard_report.binning.woe import Totals
from scorecard_report.book.book import Book
from scorecard_report.book.column_types import ColumnType, infer_types
from scorecard_report.book.outcome import BAD
from scorecard_report.book.roles import DEVELOPMENT, Rows
from scorecard_report.errors import ScorecardError
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Counts

MIN_PER_CLASS = 20


@dataclass(frozen=True)
class Counted:
    totals: Totals
    types: dict[str, ColumnType]
    profiles: dict[str, Profile]
    manual: dict[str, Found]  # goods and bads between the modeller's own cuts
    refused: dict[str, str]  # columns that cannot be binned, each with the reason


def development_totals(book: Book, min_per_class: int) -> Totals:
    def count(batch: Batch, rows: Rows) -> Counts:
        where = rows.in_sample(DEVELOPMENT)
        bad = (rows.outcome[where] == BAD).view(np.uint8)
        by_row = (None, rows.weight, rows.square, rows.own_square)
        weights = [None if w is None else w[where] for w in by_row]
        return {"sums": np.array([np.bincount(bad, w, 2) for w in weights], float)}

    rows, weighted, squares, own_squares = book.add_up(count, [])["sums"]
    data = book.settings.data
    effects = np.divide(squares, own_squares, out=np.ones(2), where=rows > 0)
    size = np.round((weighted if book.roles.counted else rows) / effects, 6)
    if size.min() < min_per_class:
        once = f", counting the rows of each {data.id!r} together" if effects.max() > 1 else ""
        raise ScorecardError(
            f"The development sample has {size[1]:,.0f} bads and {size[0]:,.0f} goods in "
            f"{data.target!r}{once}, and a scorecard needs at least {min_per_class} of each. Bring "
            "more loans, or leave more of them in development (samples.holdout, "
            "samples.out_of_time_from, exclusions)."
        )
    effect = round(float(np.average(effects, weights=own_squares / weighted**2)), 8)
    return replace(Totals.of(rows, weighted, squares), design_effect=effect)


def count_columns(
    book: Book, names: Sequence[str], totals: Totals, earlier: Mapping[str, Profile]
) -> Counted:
    """Profile the development rows. An `earlier` profile, made with the same special codes, is
    used again if its column is still read the same way.
    """
    settings = book.settings
    progress.stage("Reading the columns")
    types = infer_types(book, names, DEVELOPMENT)
    refused = {name: kind.note for name, kind in types.items() if kind.note in ("date", "nested")}
    readings = {name: kind.reading for name, kind in types.items() if name not in refused}
    progress.stage("Counting goods and bads")
    profiles = {
        name: p.with_stated_codes(settings)
        for name, p in earlier.items()
        if p.reading == readings.get(name)
    }
    uncounted = {name: reading for name, reading in readings.items() if name not in profiles}
    profiles |= profile_columns(book, uncounted, DEVELOPMENT)
    vouched = {*settings.selection.forced, *settings.formulas}
    vouched |= {name for name, own in settings.characteristics.items() if own.overrides}
    for name, profile in profiles.items():
        if reason := screening.unusable(profile, totals, name in vouched):
            refused[name] = reason
    doubted = {n: p for n, p in profiles.items() if n not in refused and n not in vouched}
    refused |= dict.fromkeys(screening.row_numbers(book, doubted, totals), "identifier")
    stated = [
        (profile, cuts)
        for name, profile in profiles.items()
        if name not in refused and (cuts := settings.of(name).cuts) is not None
    ]
    return Counted(totals, types, profiles, count_between_cuts(book, stated), refused)


def count_between_cuts(
    book: Book, cuts_of: Sequence[tuple[Profile, Sequence[float]]]
) -> dict[str, Found]:
    """Goods and bads between stated cuts. Only the rows can tell for a cut inside a profile's
    cell. Weights are summed from the rows too, so that their last digits have one source.
    """
    stated = {profile.name: profile.bins(cuts=cuts) for profile, cuts in cuts_of}
    weighted = bool(book.settings.data.weight or book.inferred)
    counts: Counts = {
        profile.name: summed(profile.counts, np.searchsorted(profile.values, cuts))
        for profile, cuts in cuts_of
        if not weighted and _fall_between_cells(profile, cuts)
    }
    unknown = [bins for name, bins in stated.items() if name not in counts]

    def count(batch: Batch, rows: Rows) -> Counts:
        where = rows.in_sample(DEVELOPMENT)
        weight = None if rows.weight is None else rows.weight[where]
        return {
            bins.name: np.bincount(
                2 * bins.assign(batch)[where].astype(np.intp) + rows.outcome[where],
                weight,
                2 * len(bins.listed),
            ).reshape(-1, 2)
            for bins in unknown
        }

    counts |= book.add_up(count, [bins.name for bins in unknown]) if unknown else {}
    return {
        name: Found(bins, counts[name][: bins.ordinary].astype(float), in_order=bins.ordinary)
        for name, bins in stated.items()
    }


def _fall_between_cells(profile: Profile, cuts: Sequence[float]) -> bool:
    """Whether each cut lies between two occupied cells, and no two between the same."""
    above = np.searchsorted(profile.values, cuts)
    if not (np.diff([0, *above, len(profile.values)]) > 0).all():
        return False
    edges, _ = grid.readable_edges(profile.values)
    exact = (edges[above - 1] == cuts) | (profile.values[above] == cuts)
    return bool((exact | (profile.inside[above - 1] == 0)).all())
