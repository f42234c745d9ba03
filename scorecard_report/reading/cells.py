"""Read a column of any storage type as numbers or as levels, by the type fixed for it."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_report.errors import ScorecardError
from scorecard_report.reading.ambiguity import (
    chosen_values,
    in_unit,
    may_be_thousands,
    points_stand,
)
from scorecard_report.reading.coded_blanks import coded_blank, holds_code
from scorecard_report.reading.numbers import Written, flags, plain_numbers, widened
from scorecard_report.reading.rules import Reading as Reading
from scorecard_report.reading.rules import as_number as as_number
from scorecard_report.reading.source import Batch, CellNotes
from scorecard_report.reading.tally import Array, Tally
from scorecard_report.settings.base import number_text


def is_number(kind: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_duration)
    return any(test(kind) for test in tests)


def is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def value_type(kind: pa.DataType) -> pa.DataType:
    """The type of the values themselves, where they are stored as a dictionary."""
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _distinct(cells: pa.Array) -> tuple[Array, pa.Array]:
    """Each row's position among the distinct cells. A null's is one past the end."""
    if pa.types.is_float64(cells.type):  # by their bits, which tell coded blanks apart
        index, bits = _distinct(cells.view(pa.int64()))
        return index, bits.view(pa.float64())
    encoded = cells if pa.types.is_dictionary(cells.type) else cells.dictionary_encode()
    index = encoded.indices
    if index.null_count:
        index = index.cast(pa.int32()).fill_null(len(encoded.dictionary))
    return index.to_numpy(), encoded.dictionary


def _as_text(cells: pa.Array, name: str) -> pa.Array:
    if pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        return _spelt(_floats(cells))
    try:
        return cells.cast(pa.string())
    except pa.ArrowException:
        raise ScorecardError(
            f"The column {name!r} holds {cells.type}, which is neither numbers nor text. "
            "Convert it, or add it to data.exclude."
        ) from None


def _spelt(values: Array) -> pa.Array:
    return pa.array([None if x != x else number_text(x) for x in values.tolist()], pa.string())


def _floats(cells: pa.Array) -> Array:
    if pa.types.is_duration(cells.type):
        return cells.to_numpy(zero_copy_only=False) / np.timedelta64(1, "D")
    if pa.types.is_float32(cells.type):
        return widened(cells.to_numpy(zero_copy_only=False))
    if pa.types.is_decimal(cells.type):  # by way of text, which rounds to the nearest float
        cells = cells.cast(pa.string())
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _without_signs(values: Array, reading: Reading) -> Array:
    signs = reading.missing_numbers
    return np.where(np.isin(values, signs), np.nan, values) if signs else values


def _parsed(
    cells: pa.Array, batch: Batch, name: str, reading: Reading
) -> tuple[Array, Array | None]:
    kind = cells.type
    if is_number(kind):
        return _without_signs(_floats(cells), reading), None
    if pa.types.is_boolean(kind) or pa.types.is_null(kind):
        return _floats(cells), None
    if is_text(kind) and points_stand(batch, reading):
        plain = plain_numbers(cells, reading.missing)
        if plain is not None and not may_be_thousands(plain, batch, reading):
            return _without_signs(plain, reading), None
    if pa.types.is_dictionary(kind):
        index, distinct = _distinct(cells)
        values, odd = _parsed(distinct, batch, name, reading)
    else:
        index, distinct = _distinct(_as_text(cells, name))
        values, odd = _from_text(Written(distinct, reading.missing), batch, name, reading)
    unreadable = np.append(odd, False)[index] if odd is not None and odd.any() else None
    return np.append(values, np.nan)[index], unreadable


def _from_text(written: Written, batch: Batch, name: str, reading: Reading) -> tuple[Array, Array]:
    values = _without_signs(chosen_values(written, batch, name, reading), reading)
    values = in_unit(values, written.percent, "percent", name, reading).copy()
    odd = ~(written.readable | written.blank)
    if not odd.any():
        return values, odd
    for row in np.flatnonzero(written.letter_code).tolist():
        values[row] = coded_blank(written.cells[row].as_py().strip())
    return values, odd & ~written.letter_code if reading.settled else odd


def _with_declared(reading: Reading, notes: CellNotes, codes: Sequence[str]) -> Reading:
    """What the file calls missing is a blank, unless it is one of these special codes."""
    signs = [value for value in notes.declared if value not in codes]
    return reading.model_copy(update={"missing": (*reading.missing, *signs)}) if signs else reading


def numbers(
    batch: Batch, name: str, reading: Reading, codes: Sequence[str] = ()
) -> tuple[Array, Array | None]:
    """Floats with NaN for a blank, and a mask of the cells that are not numbers, if any."""
    cells, notes = batch.column(name), batch.notes(name)
    if notes.stored is None:
        return _parsed(cells, batch, name, _with_declared(reading, notes, codes))
    stored, typed = _without_signs(notes.stored, reading), np.isnan(notes.stored)
    if notes.percent is not None:
        stored = in_unit(stored, notes.percent, "fraction", name, reading)
    if not typed.any() or pa.types.is_temporal(cells.type):
        return stored, None
    text = cells.take(pa.array(np.arange(len(cells)), mask=~typed)).cast(pa.string())
    values, odd = _parsed(text, batch, name, reading)
    return np.where(typed, values, stored), odd


def levels(
    batch: Batch, name: str, reading: Reading, codes: Sequence[str] = ()
) -> tuple[Array, pa.Array]:
    """Each row's position in a short list of levels. The list may repeat, and blank is null.
    A coded blank is a level if it is one of `codes`.
    """
    cells, notes = batch.column(name), batch.notes(name)
    reading = _with_declared(reading, notes, codes)
    if reading.type == "code" and notes.stored is not None:
        values, odd = numbers(batch, name, reading)
        if odd is not None:
            index, text = _code_levels(pa.array(values), batch, name, reading, codes)
            return _listed(pc.if_else(odd, cells.cast(pa.string()), text.take(index)), name, ())
        cells = pa.array(values)
    if reading.type == "code":
        return _code_levels(cells, batch, name, reading, codes)
    index, text = _listed(cells, name, reading.missing)
    if reading.type == "flag":
        text = pa.array([x and reading.level(x) for x in text.to_pylist()], pa.string())
    if codes and pa.types.is_float64(cells.type):
        values = np.append(_floats(_distinct(cells)[1]), np.nan)
        text = _with_codes(text, np.where(np.isnan(values), values, np.nan), codes)
    return index, text


def _listed(cells: pa.Array, name: str, missing: Sequence[str]) -> tuple[Array, pa.Array]:
    index, distinct = _distinct(cells.cast(pa.string()) if pa.types.is_null(cells.type) else cells)
    text = pc.utf8_trim(_as_text(distinct, name), " ")
    text = pc.if_else(pc.is_in(text, pa.array(["", *missing])), None, text)
    return index, pa.concat_arrays([text, pa.nulls(1, pa.string())])


def _code_levels(
    cells: pa.Array, batch: Batch, name: str, reading: Reading, codes: Sequence[str]
) -> tuple[Array, pa.Array]:
    if is_number(value_type(cells.type)):
        index, distinct = _distinct(cells)
        values = np.append(_parsed(distinct, batch, name, reading)[0], np.nan)
        spelt = _spelt(values)
    else:
        index, text = _listed(cells, name, reading.missing)
        values, odd = _parsed(text, batch, name, reading)
        spelt = _spelt(values) if odd is None else pc.if_else(odd, text, _spelt(values))
    return index, _with_codes(spelt, values, codes)


def _with_codes(text: pa.Array, values: Array, codes: Sequence[str]) -> pa.Array:
    for code in codes:
        text = pc.if_else(holds_code(values, code), code, text)
    return text


def rows_by_level(index: Array, text: pa.Array, limit: int) -> Tally:
    """Of what `levels` gives: the `text` of each level that a row holds, and their number `n`."""
    rows = np.bincount(index, minlength=len(text))
    return Tally.of({"text": text.filter(rows > 0)}, {"n": rows[rows > 0]}, limit)


def is_blank(batch: Batch, name: str, reading: Reading) -> Array:
    index, text = levels(batch, name, reading)
    return flags(text.is_null())[index]


def cell(batch: Batch, name: str, row: int) -> str:
    value = batch.column(name)[int(row)].as_py()
    return "" if value is None else str(value)
