"""A raw column as formulas read it. The build settles how, and the card stores that."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from scorecard_report.formulas.tree import FLAG_VALUES, LARGEST, ValueKind
from scorecard_report.reading.cells import Reading, levels, numbers
from scorecard_report.reading.coded_blanks import code_number, holds_code
from scorecard_report.reading.dates import date_text, parse_dates
from scorecard_report.reading.numbers import flags
from scorecard_report.reading.rules import is_letter_code
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array
from scorecard_report.settings.base import Frozen


class Texts(NamedTuple):
    """Each row's position in a short list of levels, in which a blank is null."""

    at: Array
    levels: pa.Array


class FormulaInput(Frozen):
    name: str
    kind: ValueKind
    reading: Reading
    special: tuple[str, ...] = ()
    date_format: str | None = None  # where development did not put the year first
    blank_like: tuple[str, ...] = ()  # levels of development that pandas would read as blanks

    def read(self, batch: Batch) -> tuple[Array | Texts, Array | None]:
        """The values, with a blank for each cell that cannot be read; and which cells those are."""
        if self.kind == "number":
            return self._numbers(batch)
        if self.kind == "date":
            return self._dates(batch), None
        index, text = levels(batch, self.name, self.reading, self.special)
        if self.kind == "text":
            return Texts(index, text), None
        values = np.array([FLAG_VALUES.get(level, np.nan) for level in text.to_pylist()])
        odd = np.isnan(values) & flags(text.is_valid())
        return values[index], odd[index] if odd.any() else None

    def _numbers(self, batch: Batch) -> tuple[Array, Array | None]:
        values, odd = numbers(batch, self.name, self.reading, self.special)
        for code in self.special:
            if is_letter_code(code) or batch.notes(self.name).declared:  # held as a kind of NaN
                values = np.where(holds_code(values, code), code_number(code), values)
        if (too_large := (values >= LARGEST) | (values <= -LARGEST)).any():
            values = np.where(too_large, np.nan, values)
            odd = too_large if odd is None else too_large | odd
        return values, odd

    def _dates(self, batch: Batch) -> Array:
        index, text = date_text(batch, self.name, self.reading)
        # A frame's list of levels may hold some that no row has.
        used = flags(text.is_valid()) & (np.bincount(index, minlength=len(text)) > 0)
        written = not pa.types.is_temporal(batch.column(self.name).type)
        form = (batch.date_format or self.date_format) if written else None
        days = self._days(text.filter(used), form)
        months = days.astype("datetime64[M]")
        year, month = np.divmod(months.astype(int), 12)
        values = np.full(len(text), np.nan)
        values[used] = 10_000 * (year + 1970) + 100 * (month + 1) + (days - months).astype(int) + 1
        return values.take(index)

    def _days(self, text: pa.Array, form: str | None) -> Array:
        if not (form or "").startswith("%Y-%d"):
            with suppress(pa.ArrowInvalid):
                return text.cast(pa.date32()).to_numpy(zero_copy_only=False)
        return parse_dates(text.to_pylist(), self.name, form)
