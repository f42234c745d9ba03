"""Tables that are already in memory: pandas, Polars and Arrow."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from scorecard_report.reading import source
from scorecard_report.reading.cells import is_text, value_type
from scorecard_report.reading.numbers import matches
from scorecard_report.reading.source import Batch, CellNotes, Source, column_names
from scorecard_report.reading.uuids import is_uuid, uuid_text
from scorecard_report.settings.base import as_text


class FrameSource(Source):
    """Converts a column only when a pass asks for it, and only once."""

    columns_per_pass = source.MAX_COLUMNS

    def __init__(self, frame: Any, name: str = "The table", **details: Any) -> None:
        if isinstance(frame, pd.DataFrame):
            header = list(frame.columns)
            types = [_arrow_type(dtype) for dtype in frame.dtypes]
            categorical = [_holds_codes(dtype) for dtype in frame.dtypes]
        else:
            frame = pa.table(frame)
            header = frame.column_names
            types = [pa.string() if is_uuid(kind) else kind for kind in frame.schema.types]
            categorical = [
                pa.types.is_dictionary(kind) and pa.types.is_integer(kind.value_type)
                for kind in types
            ]
        names = column_names(header, name)
        super().__init__(name, dict(zip(names, types, strict=True)), **details)
        self.categorical = frozenset(compress(names, categorical))
        self._frame = frame
        self._original = dict(zip(names, header, strict=True))
        self._converted: dict[tuple[int, str], pa.Array] = {}

    def batches(self, columns: Sequence[str]) -> Iterator[Batch]:
        rows = len(self._frame)
        count = ceil(rows / source.BATCH_ROWS)
        size = ceil(rows / count) if rows else 1  # even, to share the cores
        for start in range(0, rows, size):
            column = partial(self._column, start, size)
            notes = partial(self._notes, start, size)
            yield Batch(start, min(size, rows - start), column, self.decimal, notes=notes)

    def order_of(self, name: str) -> tuple[str, ...]:
        dtype = getattr(self._frame[self._original[name]], "dtype", None)
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
            return tuple(str(as_text(level)) for level in dtype.categories)
        return super().order_of(name)

    def _notes(self, start: int, size: int, name: str) -> CellNotes:
        if name not in self.notes:
            cells = self._column(start, size, name)
            if _only_words(cells):  # which saves a look at every cell
                return CellNotes()
            self.notes[name] = _numbers_among_text(self._frame[self._original[name]])
        return self.notes[name].at(slice(start, start + size))

    def _column(self, start: int, size: int, name: str) -> pa.Array:
        if (start, name) not in self._converted:
            whole = self._frame[self._original[name]]
            if isinstance(whole, pd.Series):
                array = to_arrow(whole.array[start : start + size])
            else:
                array = whole.slice(start, size)
            if isinstance(array, pa.ChunkedArray):
                array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
            if is_uuid(array.type):
                array = uuid_text(array)
            if pa.types.is_string_view(array.type):
                array = array.cast(pa.large_string())
            self._converted[start, name] = (
                array.dictionary_encode() if is_text(array.type) else array
            )
        return self._converted[start, name]


def _only_words(cells: pa.Array) -> bool:
    levels = getattr(cells, "dictionary", cells)
    return is_text(levels.type) and not matches(levels, r"^-?(\d|inf)").any()


def _numbers_among_text(column: Any) -> CellNotes:
    """A float in a column of objects is a number already: no decimal mark applies to it."""
    if getattr(column, "dtype", None) != np.dtype(object) or "mixed" not in infer_dtype(column):
        return CellNotes()
    return CellNotes(np.array([x if isinstance(x, float) else np.nan for x in column], float))


def _holds_codes(dtype: Any) -> bool:
    """A Categorical holds levels, unless they are measurements, with decimals."""
    if not isinstance(dtype, pd.CategoricalDtype):
        return False
    return all(str(as_text(level)).removeprefix("-").isdigit() for level in dtype.categories)


def _arrow_type(dtype: Any) -> pa.DataType:
    """What the dtype says for certain. Anything else is looked at cell by cell, as text is."""
    known = {"i": pa.int64(), "u": pa.int64(), "f": pa.float64(), "b": pa.bool_(), "M": pa.date32()}
    known["m"] = pa.duration("ns")
    return known.get(dtype.kind, pa.string())


def to_arrow(values: Any) -> pa.Array:
    if type(values) is pd.arrays.NumpyExtensionArray:
        values = np.asarray(values)
        if values.dtype.kind in "fiub":
            return pa.array(values)  # no copy, and NaN stays NaN
    with suppress(pa.ArrowException, OverflowError, TypeError):
        cells = pa.array(values, from_pandas=True)
        kind = value_type(cells.type)
        if not (pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType)):
            return cells
    # Periods, intervals, lists, or numbers mixed with text: each is taken as it prints.
    blank = pd.Series(values, dtype=object).isna().to_numpy()
    return pa.array([str(as_text(value)) for value in values], pa.string(), mask=blank)
