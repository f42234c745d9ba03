"""Reduce each column to its goods and bads by fine cell or by level. Binning needs no more."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard_report.binning import grid
from scorecard_report.binning.bins import Bins
from scorecard_report.binning.codes import code_names
from scorecard_report.binning.levels import FEWEST_ROWS, merged_spellings, named_levels
from scorecard_report.book.book import Book
from scorecard_report.book.outcome import BAD
from scorecard_report.book.roles import Rows
from scorecard_report.reading.cells import Reading, levels, numbers
from scorecard_report.reading.coded_blanks import holds_code
from scorecard_report.reading.parallel import WORTH_THREADS, each_column
from scorecard_report.reading.rules import special_codes
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array, Counts, Tally
from scorecard_report.settings import Settings

MAX_LEVELS = 50_000
CROWDED = 0.02


@dataclass(frozen=True)
class Profile:
    name: str
    reading: Reading
    values: Array  # the starts of the occupied cells, or the levels, in order
    counts: Array  # goods and bads, a row for each of `values`
    special: tuple[str, ...]
    apart: Array  # goods and bads of each special code, then of the blanks
    inside: Array  # by cell, the weight of values that are not the cell's start
    whole: bool = False
    rows: Array | None = None  # by level, the people who hold it, whatever their weights
    order: tuple[str, ...] = ()  # of its levels, where the table itself declares one
    open_above: bool = False  # whether the last cell is that of +∞
    special_names: dict[str, str] = field(default_factory=dict)

    @property
    def numeric(self) -> bool:
        return self.reading.type == "number"

    def without_rare(self, named: Collection[str]) -> tuple["Profile", Array]:
        """Less the levels that too few rows share to be printed; and their goods and bads."""
        if self.rows is None or self.reading.type == "flag":
            return self, np.zeros(2)
        keep = (self.rows > FEWEST_ROWS - 1e-6) | pd.Index(self.values).isin(list(named))
        listed = {
            name: getattr(self, name)[keep] for name in ("values", "counts", "inside", "rows")
        }
        return replace(self, **listed), self.counts[~keep].sum(axis=0)

    def with_stated_codes(self, settings: Settings) -> "Profile":
        """With the names of its codes. Among levels, a code that never occurs has a bin only if
        its WOE is stated. Neither needs a pass over the rows.
        """
        special, apart = self.special, self.apart
        if not self.numeric:
            held = apart[:-1].sum(axis=1) > 0
            special = tuple(compress(special, held))
            stated = set(map(self.reading.level, settings.of(self.name).woe)) - set(special)
            absent = [c for c in special_codes(settings, self.name, self.reading) if c in stated]
            apart = np.vstack([apart[:-1][held], np.zeros((len(absent), 2)), apart[-1]])
            special += tuple(absent)
        names = code_names(settings, self.name, self.reading)
        names = {code: names[code] for code in special if code in names}
        return replace(self, special=special, apart=apart, special_names=names)

    @cached_property
    def _sized_reading(self) -> Reading:
        if not self.numeric:
            return self.reading
        met = compress(self.special, self.apart.sum(axis=1) > 0)
        return self.reading.sized(self.values, self.counts.sum(axis=1), met)

    def bins(self, **fields: Any) -> Bins:
        about = {"name": self.name, "reading": self._sized_reading, "special": self.special}
        return Bins.model_validate(about | {"special_names": self.special_names} | fields)


@dataclass(frozen=True)
class _Chosen:
    """The rows of one sample within a batch."""

    where: Any
    bad: Array
    weight: Array | None
    square: Array | None = None

    @classmethod
    def of(cls, rows: Rows, sample: int | None) -> "_Chosen":
        where = rows.in_sample(sample)
        weight, square = (None if w is None else w[where] for w in (rows.weight, rows.own_square))
        return cls(where, rows.outcome[where] == BAD, weight, square)

    @cached_property
    def rows(self) -> Array | None:
        return rows_stood_for(self.weight, self.square)

    def count(self, index: Array, size: int) -> Array:
        """Goods and bads by index. It overwrites `index`."""
        index <<= 1
        index += self.bad
        return np.bincount(index, self.weight, 2 * size).reshape(size, 2)


def rows_stood_for(weight: Array | None, square: Array | None) -> Array | None:
    """`w² / square`: 1 for a sampled row, its count for a counted one, a part for a reject."""
    if weight is None or square is None:
        return None
    return weight**2 / np.maximum(square, 1e-300)


def profile_columns(
    book: Book, readings: Mapping[str, Reading], sample: int | None
) -> dict[str, Profile]:
    """Profile one sample, or with `None` all the rows that are used."""
    special = {name: special_codes(book.settings, name, readings[name]) for name in readings}
    run = partial(book.add_up_columns, partial(_Chosen.of, sample=sample))
    counts = run(
        {
            name: partial(_cells if r.type == "number" else _levels, name, r, special[name])
            for name, r in readings.items()
        }
    )
    each = each_column(
        lambda n: _profile(n, readings[n], special[n], counts, book, sample),
        readings,
        WORTH_THREADS,
    )
    profiles = refined_profiles(book, {profile.name: profile for profile in each}, sample, _crowded)
    return {n: _infinity_nearby(p).with_stated_codes(book.settings) for n, p in profiles.items()}


def refined_profiles(
    book: Book,
    coarse: Mapping[str, Profile],
    sample: int | None,
    to_split: Callable[[Profile, Array], Array],
) -> dict[str, Profile]:
    """Split the cells that `to_split` picks from a profile's newest, three digits at a time."""
    profiles = dict(coarse)
    run = partial(book.add_up_columns, partial(_Chosen.of, sample=sample))
    unsettled = {name: p.values for name, p in profiles.items() if p.numeric}
    for digits in range(grid.DIGITS, grid.MAX_DIGITS, 3):
        crowded = {name: to_split(profiles[name], starts) for name, starts in unsettled.items()}
        edges = {
            name: np.array([grid.finer(start, digits) for start in starts.tolist()])
            for name, starts in crowded.items()
            if len(starts)
        }
        counts = run(
            {
                n: partial(_finer_cells, n, coarse[n].reading, coarse[n].special, edges[n])
                for n in edges
            }
        )
        profiles |= {name: _refined(profiles[name], crowded[name], counts[name]) for name in edges}
        unsettled = {name: edges[name][:, :-1].ravel() for name in edges}
    return profiles


def _cells(
    name: str, reading: Reading, special: tuple[str, ...], batch: Batch, chosen: _Chosen
) -> Counts:
    values = numbers(batch, name, reading, special)[0][chosen.where]
    index, last = grid.slots(values), grid.slot_count() - 1
    for position, code in enumerate(special, last + 1):
        index[holds_code(values, code)] = position
    table = chosen.count(index, last + 1 + len(special))
    table[last - 2] += table[last - 1]  # infinity belongs to the last cell
    table[last - 1] = 0
    occupied = np.flatnonzero((table[:last].ravel() > 0).view(np.uint16))
    has_fractions = any((np.floor(part) < part).any() for part in (values[:50], values))
    return {
        name: _cell_tally(grid.decimals(grid.DIGITS), occupied, table),
        ("apart", name): np.roll(table[last:], -1, axis=0).astype(float),
        ("fractions", name): np.array(int(has_fractions)),
    }


def _cell_tally(starts: Array, occupied: Array, table: Array) -> Tally:
    goods, bads = table[occupied].T.astype(float, order="C")
    sums = {"goods": goods, "bads": bads, "inside": (goods + bads) * (occupied & 1)}
    return Tally.of({"value": starts[occupied >> 1]}, sums)


def _finer_cells(
    name: str,
    reading: Reading,
    special: tuple[str, ...],
    edges: Array,
    batch: Batch,
    chosen: _Chosen,
) -> Counts:
    values = numbers(batch, name, reading, special)[0][chosen.where]
    within = np.zeros(len(values), bool)
    for lower, upper in edges[:, [0, -1]]:
        within |= (values >= lower) & (values < upper)
    for code in special:
        within &= ~holds_code(values, code)
    values, starts = values[within], edges[:, :-1].ravel()
    cell = np.searchsorted(starts, values, side="right") - 1
    weight = None if chosen.weight is None else chosen.weight[within]
    table = _Chosen(None, chosen.bad[within], weight).count(
        2 * cell + (values > starts[cell]), 2 * len(starts)
    )
    return {name: _cell_tally(starts, np.flatnonzero(table.any(axis=1)), table)}


def _levels(
    name: str, reading: Reading, special: tuple[str, ...], batch: Batch, chosen: _Chosen
) -> Counts:
    index, text = levels(batch, name, reading, special)
    index = index[chosen.where]
    table = chosen.count(index.astype(np.intp), len(text)).astype(float)
    rows = table.sum(axis=1) if chosen.rows is None else np.bincount(index, chosen.rows, len(text))
    blank = text.is_null().to_numpy(zero_copy_only=False)
    present = table.any(axis=1) & ~blank
    sums = {"goods": table[present, 0], "bads": table[present, 1], "rows": rows[present]}
    sums["rows"] = sums["rows"].astype(float)  # over no rows, `bincount` gives integers
    return {
        name: Tally.of({"value": text.filter(pa.array(present))}, sums, limit=MAX_LEVELS + 1),
        ("apart", name): table[blank].sum(axis=0, keepdims=True),
    }


def _arrays(tally: Tally, third: str) -> tuple[Array, Array, Array]:
    table = tally.sorted()
    counts = np.column_stack([table["goods"].to_numpy(), table["bads"].to_numpy()])
    return table["value"].to_numpy(), counts, table[third].to_numpy()


def _profile(
    name: str,
    reading: Reading,
    special: tuple[str, ...],
    counts: Counts,
    book: Book,
    sample: int | None,
) -> Profile:
    apart = counts["apart", name]
    if reading.type == "number":
        values, table, inside = _arrays(counts[name], "inside")
        whole = not counts["fractions", name]
        return Profile(name, reading, values, table, special, apart, inside, whole)
    values, table, rows = _arrays(counts[name], "rows")
    rows = rows / book.roles.rows_an_id(sample)  # an id's rows are one person
    order = book.source.order_of(name)
    if reading.type == "text" and len(values) <= MAX_LEVELS:
        named = {*special, *order, *named_levels(book.settings.of(name), reading)}
        values, table, rows = merged_spellings(values, table, rows, named)
    # Among levels, a special code is kept only where it occurs: elsewhere it is just unseen.
    coded = pd.Index(values).isin(special)
    apart, found = np.vstack([table[coded], apart]), tuple(values[coded])
    values, table, rows = values[~coded], table[~coded], rows[~coded]
    return Profile(
        name, reading, values, table, found, apart, np.zeros(len(values)), rows=rows, order=order
    )


def _infinity_nearby(profile: Profile) -> Profile:
    """Let the cell of +∞ start just above the finite values, not at the far end of the grid."""
    values, short = profile.values, grid.decimals(2)
    if not profile.numeric or len(values) < 2 or values[-1] < grid.decimals(grid.DIGITS)[-2]:
        return profile
    above = short[np.searchsorted(short, values[-2], side="right")] if values[-2] else 1.0
    start = min(above if np.isfinite(values[-2]) else 0.0, values[-1])
    return replace(profile, values=np.append(values[:-1], start), open_above=True)


def _crowded(profile: Profile, newest: Array) -> Array:
    starts = profile.values[profile.inside > (CROWDED + 1e-9) * profile.counts.sum()]
    return starts[grid.can_split(starts) & np.isin(starts, newest)] if len(starts) else starts


def _refined(profile: Profile, crowded: Array, tally: Tally) -> Profile:
    stay = ~np.isin(profile.values, crowded)
    old = (profile.values[stay], profile.counts[stay], profile.inside[stay])
    values, counts, inside = map(np.concatenate, zip(old, _arrays(tally, "inside"), strict=True))
    order = np.argsort(values)
    return replace(profile, values=values[order], counts=counts[order], inside=inside[order])
