"""A table seen as batches of columns, and the three kinds of pass that run over one."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from scorecard_report import progress
from scorecard_report.errors import ScorecardError, suggestion
from scorecard_report.reading.parallel import in_order
from scorecard_report.reading.tally import Array, Counts, add_all
from scorecard_report.settings.base import as_text

MAX_COLUMNS = 10_000
BATCH_ROWS = 400_000
BATCH_CELLS = 12_000_000
PIECE_ROWS = 32_768  # a design matrix of this many rows stays in the processor's cache

Arrays = dict[Any, Array]  # each with an entry for every row, under a name or a tuple
TWO_INTEGERS: Mapping[str, type] = {"a": int, "b": int}


class Punctuation(NamedTuple):
    """What a text file shows of how its numbers are written."""

    separator: str | None = None
    decimal: str | None = None  # the mark that its first rows prove


NO_PUNCTUATION = Punctuation()


@dataclass(frozen=True)
class CellNotes:
    """What a file knows about a column's cells, beyond how they show."""

    stored: Array | None = None  # the number that each cell holds, or NaN where it holds text
    percent: Array | None = None  # which of those numbers are fractions, shown as percentages
    declared: tuple[str, ...] = ()  # values that the file itself calls missing

    def at(self, rows: Array | slice) -> "CellNotes":
        stored, percent = (
            None if array is None else array[rows] for array in (self.stored, self.percent)
        )
        return CellNotes(stored, percent, self.declared)


def _no_notes(name: str) -> CellNotes:
    return CellNotes()


@dataclass(frozen=True)
class Batch:
    start: int  # the position of its first row in the table
    size: int
    column: Callable[[str], pa.Array]
    decimal: str | None = None  # the decimal mark, if the user stated it
    punctuation: Punctuation = NO_PUNCTUATION
    notes: Callable[[str], CellNotes] = _no_notes
    date_format: str | None = None  # if the user stated it

    @classmethod
    def of(cls, table: pa.Table, start: int, decimal: str | None) -> "Batch":
        def column(name: str) -> pa.Array:
            chunks = table[name]
            return chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()

        return cls(start, len(table), column, decimal)

    def taken(self, rows: Array) -> "Batch":
        """Some of the rows, so that the others need not be parsed. Their positions are lost."""
        return replace(
            self,
            size=len(rows),
            column=lambda name: self.column(name).take(rows),
            notes=lambda name: self.notes(name).at(rows),
        )

    def known_as(self, names: Mapping[str, str]) -> "Batch":
        """The same rows, answering to other spellings of their columns' names."""
        return replace(
            self,
            column=lambda name: self.column(names.get(name, name)),
            notes=lambda name: self.notes(names.get(name, name)),
        )


class Kept(Protocol):
    """Compact arrays kept from one pass, for work that must see the rows many times."""

    def add_up(self, count: Callable[[Arrays], Counts]) -> Counts: ...

    def release(self) -> None: ...


@dataclass
class KeptInMemory:
    pieces: list[Arrays]

    def add_up(self, count: Callable[[Arrays], Counts]) -> Counts:
        return add_all((in_order if len(self.pieces) > 1 else map)(count, self.pieces))

    def release(self) -> None:
        self.pieces.clear()

    def only(self, keys: Collection[Any]) -> "KeptInMemory":
        return KeptInMemory([{k: piece[k] for k in piece if k in keys} for piece in self.pieces])

    def beside(self, other: "KeptInMemory") -> "KeptInMemory":
        """These pieces, with the arrays of another pass over the same rows cut to match."""
        if not self.pieces:
            return KeptInMemory([])
        more, start, wider = joined(other.pieces), 0, []
        for piece in self.pieces:
            end = start + _length(piece)
            wider.append(piece | _sliced(more, start, end))
            start = end
        return KeptInMemory(wider)


@dataclass
class Source:
    """A table. A subclass says how to read it; Spark's also says where the passes run."""

    name: str
    types: dict[str, pa.DataType]
    path: Path | None = None
    labels: dict[str, str] = field(default_factory=dict)
    decimal: str | None = None
    read_as: dict[str, str] = field(default_factory=dict)
    punctuation: Punctuation = NO_PUNCTUATION
    notes: dict[str, CellNotes] = field(default_factory=dict)
    categorical: frozenset[str] = frozenset()  # columns whose own type says that they hold levels
    date_format: str | None = None

    columns_per_pass = 64
    has_row_order = True

    def __post_init__(self) -> None:
        check_width(self.name, len(self.types))

    @property
    def raw(self) -> "Source":
        """The table without any columns that are worked out from it."""
        return self

    def task(self, work: Callable[[Batch], Any], columns: Sequence[str]) -> tuple[Any, list[str]]:
        """The same work on the batches of `raw`, and the columns that it needs of them."""
        return work, list(columns)

    def tables(self, columns: Sequence[str], rows: int) -> Iterable[pa.Table]:
        raise NotImplementedError

    def batches(self, columns: Sequence[str]) -> Iterator[Batch]:
        columns = list(dict.fromkeys(columns))
        rows = batch_rows(len(columns))
        batches = regrouped(self.tables(columns, rows), rows, self.decimal)
        return (replace(batch, punctuation=self.punctuation) for batch in batches)

    def order_of(self, name: str) -> tuple[str, ...]:
        """A column's levels in order, if its own type says that they have one."""
        if not getattr(self.types[name], "ordered", False):
            return ()
        cells = next(self.batches([name])).column(name)
        return tuple(str(as_text(level)) for level in cells.dictionary.to_pylist())

    def each(self, work: Callable[[Batch], Counts], columns: Sequence[str]) -> Iterator[Counts]:
        def counted(batch: Batch) -> tuple[int, Counts]:
            return batch.start + batch.size, work(replace(batch, date_format=self.date_format))

        for done, result in in_order(counted, self.batches(columns)):
            progress.rows_done(done)
            yield result

    def add_up(self, count: Callable[[Batch], Counts], columns: Sequence[str]) -> Counts:
        return add_all(self.each(count, columns))

    def keep(self, make: Callable[[Batch], Arrays], columns: Sequence[str]) -> Kept:
        return KeptInMemory([piece for made in self.each(make, columns) for piece in pieces(made)])

    def link(
        self,
        make: Callable[[Batch], Arrays],
        count: Callable[[Arrays], Counts],
        columns: Sequence[str],
        fields: Mapping[str, type] = TWO_INTEGERS,
    ) -> Counts:
        """Count over groups that hold every row with the same `key`. Besides that integer, `make`
        may give the `fields` of each row, which are `int` or `float`.
        """
        return count(joined(list(self.each(make, columns))))

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.types:
            names.setdefault(folded(name), []).append(name)
        return names

    def lookup(self, name: str) -> str | None:
        """The column of this name, whatever its letter case or spacing."""
        if name in self.types:
            return name
        matches = self._by_folded_name.get(folded(name), [])
        return matches[0] if len(matches) == 1 else None

    def find(self, name: str, wanted_by: str) -> str:
        if found := self.lookup(name):
            return found
        raise ScorecardError(
            f"{self.name} has no column {name!r} ({wanted_by}). {suggestion(name, self.types)}"
        )


def folded(text: str) -> str:
    """One spelling for `Loan_ID`, `loan id` and ` LOAN ID`."""
    return " ".join(normalize("NFKC", text).casefold().replace("_", " ").split())


def check_width(origin: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise ScorecardError(
            f"{origin} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns that might enter the model."
        )


def column_names(header: Iterable[object], origin: str) -> list[str]:
    """Trim the names, and name blank ones as pandas does."""
    names = [str(name).strip() or f"Unnamed: {i}" for i, name in enumerate(header)]
    seen: set[str] = set()
    for name in names:
        if name in seen:
            raise ScorecardError(f"{origin} has two columns named {name!r}. Rename one of them.")
        seen.add(name)
    return names


def batch_rows(columns: int) -> int:
    return max(1, min(BATCH_ROWS, BATCH_CELLS // max(columns, 1)))


def regrouped(tables: Iterable[pa.Table], rows: int, decimal: str | None) -> Iterator[Batch]:
    """Gather small tables into batches big enough to be worth a pass's overhead."""
    waiting: list[pa.Table] = []
    start = size = 0
    for table in tables:
        waiting.append(table)
        size += len(table)
        if size >= rows * 0.7:
            yield Batch.of(pa.concat_tables(waiting), start, decimal)
            waiting, start, size = [], start + size, 0
    if size:
        yield Batch.of(pa.concat_tables(waiting), start, decimal)


def pieces(arrays: Arrays) -> Iterator[Arrays]:
    for start in range(0, _length(arrays), PIECE_ROWS):
        yield _sliced(arrays, start, start + PIECE_ROWS)


def _length(arrays: Arrays) -> int:
    return len(next(iter(arrays.values())))


def _sliced(arrays: Arrays, start: int, end: int) -> Arrays:
    return {key: array[start:end] for key, array in arrays.items()}


def joined(parts: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
