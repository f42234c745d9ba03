"""Decide from the development rows whether each column holds numbers, levels or dates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_report.book.book import Book
from scorecard_report.errors import ScorecardError, listing
from scorecard_report.reading.ambiguity import points_stand
from scorecard_report.reading.cells import (
    Reading,
    as_number,
    is_number,
    is_text,
    levels,
    value_type,
)
from scorecard_report.reading.dates import LOOKS_LIKE_DATE
from scorecard_report.reading.numbers import Written, flags, matches, plain_numbers, proven_mark
from scorecard_report.reading.source import Batch, Source
from scorecard_report.reading.tally import Array, Counts, Tally
from scorecard_report.settings.base import number_text
from scorecard_report.settings.model import ColumnSettings

FEW_ODD_CELLS = 0.1
_SHAPES = (
    *("number", "odd", "zero_led", "date", "flag"),
    *("marked", "needs_point", "needs_comma"),
    *("bare", "bare_digits", "percent", "percent_digits", "percent_cell"),
)


@dataclass(frozen=True)
class ColumnType:
    reading: Reading
    note: str = ""  # "date", "nested", "zero_led" or "mixed"


def infer_types(book: Book, names: Sequence[str], sample: int) -> dict[str, ColumnType]:
    source, missing = book.source, book.settings.data.missing
    derived = book.formulas.texts
    unsure = [n for n in names if _stored_as(source.types[n]) is None and n not in derived]
    counters = {name: partial(_shapes, name, missing) for name in unsure}
    counts = book.add_up_columns(lambda rows: rows.sample == sample, counters)
    return {name: _decide(book, name, counts) for name in names}


def _stored_as(kind: pa.DataType) -> str | None:
    if is_number(kind):
        return "number"
    if pa.types.is_temporal(kind):
        return "date"
    if pa.types.is_nested(kind):
        return "nested"
    return "flag" if pa.types.is_boolean(kind) else None


def _shapes(name: str, missing: tuple[str, ...], batch: Batch, chosen: Array) -> Counts:
    """How many cells have each of `_SHAPES`, and a few of those that are not numbers."""
    cells, notes = batch.column(name), batch.notes(name)
    quick = is_text(cells.type) and points_stand(batch, Reading(type="number"))
    if quick and (values := plain_numbers(cells, missing)) is not None:
        suspects = flags(pc.starts_with(cells, "0")) & (values >= 1) & chosen
        zero_led = matches(cells.filter(suspects), r"^0\d").sum() if suspects.any() else 0
        filled = (~np.isnan(values) & chosen).sum()
        return {name: _in_order({"number": filled, "zero_led": zero_led})}
    index, text = levels(batch, name, Reading(type="text", missing=missing))
    if is_number(value_type(cells.type)):
        return {name: _in_order({"number": (flags(text.is_valid())[index] & chosen).sum()})}

    def rows_of(where: Array) -> Array:
        return np.bincount(index if where.all() else index[where], minlength=len(text))

    written = Written(text, missing)
    values = written.values(written.mark or batch.decimal or batch.punctuation.decimal or ".")
    odd = ~(written.readable | written.blank | written.letter_code)
    rows = rows_of(chosen)
    # A number that the file stores as one says nothing about how its text is written.
    typed = rows if notes.stored is None else rows_of(chosen & np.isnan(notes.stored))
    shown = rows * 0 if notes.percent is None else rows_of(chosen & notes.percent)
    sized = np.isfinite(values) & (values != 0)
    sized &= ~np.isin(values, Reading(type="number", missing=missing).missing_numbers)
    digits = np.floor(np.log10(np.abs(np.where(sized, values, 1))))
    percent, bare = rows * written.percent, (rows - shown) * ~written.percent
    found = {
        "number": rows @ written.readable,
        "odd": rows @ odd,
        "zero_led": rows @ (matches(text, r"^0\d+$") & (values != 0)),
        "date": rows @ matches(text, LOOKS_LIKE_DATE),
        "flag": rows @ matches(text, "(?i)^(true|false)$"),
        "marked": typed @ ((written.has_comma | written.money) & written.readable),
        "needs_point": typed @ written.needs_point,
        "needs_comma": typed @ written.needs_comma,
        "bare": bare @ sized,
        "bare_digits": bare @ digits,
        "percent": (percent + shown) @ sized,
        "percent_digits": percent @ digits + shown @ ((digits + 2) * sized),
        "percent_cell": shown.sum(),
    }
    odd &= rows > 0
    return {
        name: _in_order(found),
        ("odd", name): Tally.of({"text": text.filter(odd)}, {"n": rows[odd]}, limit=5),
    }


def _in_order(found: dict[str, Any]) -> Array:
    return np.array([found.get(shape, 0) for shape in _SHAPES], np.int64)


def _how_written(source: Source, n: dict[str, int]) -> dict[str, str | None]:
    """The decimal mark and the unit of a column of numbers that were read from text."""
    separator, shown = source.punctuation
    mark = source.decimal or proven_mark(n["needs_point"], n["needs_comma"]) or shown
    if not (n["marked"] or source.decimal or "," in (mark, shown) or separator == ";"):
        mark = None  # plain numbers give the same card from any kind of file
    unit = None
    if n["percent"] and n["bare"]:  # the bare numbers are nearer to 13.5, or to 0.135
        apart = n["percent_digits"] / n["percent"] - n["bare_digits"] / n["bare"]
        unit = "fraction" if apart > 1 else "percent"
    elif n["percent"]:
        unit = "fraction" if n["percent_cell"] else "percent"
    return {"decimal": mark, "separator": mark and separator, "unit": unit}


def _signs_for_blank(book: Book, name: str, kind: str) -> tuple[str, ...]:
    """Those of the settings, and those that the file declares and that are not special codes."""
    settings, notes = book.settings, book.source.notes.get(name)
    own = settings.of(name).special
    special = map(Reading(type="code").level, settings.data.special if own is None else own)
    signs = [*settings.data.missing, *sorted(set(notes.declared if notes else ()) - set(special))]
    if kind in ("text", "flag"):  # matched by spelling, so list both ways to write a whole number
        for number in map(as_number, signs.copy()):
            signs += [] if number is None else [number_text(number), repr(number)]
    return tuple(dict.fromkeys(signs))


def _wanted_type(own: ColumnSettings) -> str | None:
    """The stated type, or the one that cuts, groups or an order imply."""
    if own.cuts is not None:
        return "number"
    return "category" if own.groups is not None or own.order else own.type


def _of_formula(name: str, kind: str, wanted: str | None) -> ColumnType:
    """A formula's result has its kind already, and no signs for a blank."""
    if wanted == "number" and kind != "number":
        raise ScorecardError(
            f"characteristics.{name}: its formula does not give numbers. Change the formula, or "
            "remove the cuts or the type."
        )
    if kind == "date":
        return ColumnType(Reading(type="text"), "date")
    kind = "code" if kind == "number" and wanted == "category" else kind
    return ColumnType(Reading.model_validate({"type": kind}))


def _decide(book: Book, name: str, counts: Counts) -> ColumnType:
    own, written = book.settings.of(name), {}
    wanted = _wanted_type(own)
    kind, note = _stored_as(book.source.types[name]), ""
    if name in book.formulas.texts:
        return _of_formula(name, kind or "text", wanted)
    if kind == "date" and wanted == "number":
        raise ScorecardError(
            f"characteristics.{name}: the column holds dates, not numbers. Remove the cuts or the "
            "type. A formula can make a number of two dates, with MONTHS_BETWEEN or DAYS_BETWEEN."
        )
    if kind is None:
        n = dict(zip(_SHAPES, counts[name].tolist(), strict=True))
        filled = n["number"] + n["odd"]
        written = _how_written(book.source, n)
        if n["odd"] and (wanted == "number" or (not wanted and n["odd"] <= FEW_ODD_CELLS * filled)):
            odd = counts["odd", name].frame()["text"]
            raise ScorecardError(
                f"The column {name!r} holds numbers, but {n['odd']:,} of its cells do not, such as "
                f"{listing(odd, 3)}. Correct them, list them in data.missing to read them as "
                f'blanks, or set type = "category" under [characteristics.{name}].'
            )
        if not n["odd"]:
            kind, note = (
                ("text", "zero_led") if n["zero_led"] and wanted != "number" else ("number", "")
            )
        elif n["flag"] == filled:
            kind = "flag"
        elif n["date"] >= 0.9 * filled:
            kind = "date"
        else:
            kind, note = "text", "mixed" if n["number"] > filled / 2 else ""
    if kind in ("date", "nested"):
        kind, note = "text", kind
    if kind == "number" and (
        wanted == "category" or (not wanted and name in book.source.categorical)
    ):
        kind = "code"
    if kind == "flag" and wanted == "number":
        kind = "number"
    fields: dict[str, Any] = {"type": kind, "missing": _signs_for_blank(book, name, kind)}
    if kind in ("number", "code"):
        fields |= {"settled": True, **written}
    reading = Reading.model_validate(fields)
    return ColumnType(reading, "" if wanted and note != "nested" else note)
