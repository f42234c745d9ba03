"""Lay a declared table out for print: each column's heading, alignment and cells."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup, escape

from scorecard_report.documents.citations import Citations
from scorecard_report.documents.formatting import DASH, left, money, shown
from scorecard_report.language import translated
from scorecard_report.results.declared.parts import Column, Range, UnknownName
from scorecard_report.results.results import Row
from scorecard_report.settings.base import number_text

_OBSERVED = {"bad_rate": "observed_bad_rate", "profit": "observed_profit"}


@dataclass(frozen=True)
class PrintedColumn:
    name: str
    header: Markup
    is_text: bool
    cell: Callable[[Row], str] | None = None
    ends: Range | None = None  # for two columns in one cell

    def data_value(self, row: Row) -> Markup:
        """The attribute that gives a cell's number unrounded, for saving as CSV."""
        value = row[self.name] if self.cell and not self.is_text else None
        return Markup("" if value is None else f' data-value="{number_text(value)}"')


@dataclass(frozen=True)
class Grid:
    words: Any
    label: Callable[[str], str]
    currency: str
    restated: Collection[str]  # the tables that undo oversampling
    citations: Citations

    def columns(
        self, rows: Sequence[Row], names: Sequence[str], headings: Mapping[str, str]
    ) -> list[PrintedColumn]:
        """The named columns, less any that this pack lacks, such as profit. A name that is not
        declared must be among the `headings`, and the template then fills its cells.
        """
        table, printed = rows[0].table, []
        ranges = {one.name: one for one in table.ranges}
        declared = {column.name for column in table.columns}
        for name in names:
            if ends := ranges.get(name):
                is_scores = table.column(ends.lower).format.style == "score"
                printed.append(
                    PrintedColumn(
                        name, _header(translated(ends.heading), is_scores), is_scores, ends=ends
                    )
                )
            elif name in headings and name not in declared:
                is_text = isinstance(headings[name], Markup) and headings[name].startswith("<")
                printed.append(PrintedColumn(name, escape(headings[name]), is_text))
            elif name in rows[0]:
                printed += self._with_observed(rows, table.column(name), headings.get(name))
        return printed

    def _with_observed(
        self, rows: Sequence[Row], column: Column, heading: str | None
    ) -> list[PrintedColumn]:
        """A restated figure says so in its heading, and what happened stands beside it."""
        row = rows[0]
        if not (column.restated and row.table.name in self.restated):
            return [self._printed(rows, column, heading)]
        about = {"heading": heading or translated(column.heading)}
        printed = [self._printed(rows, column, translated("%(heading)s, restated") % about)]
        if (twin := _OBSERVED.get(column.name)) and twin in set(row):
            observed = translated("%(heading)s, observed") % about
            printed.insert(0, self._printed(rows, row.table.column(twin), observed))
        return printed

    def _printed(self, rows: Sequence[Row], column: Column, heading: str | None) -> PrintedColumn:
        if not (heading or column.heading):
            raise UnknownName(f"the column {column.name!r} has no heading, so give it one")
        heading, form = heading or translated(column.heading), column.format
        if form.style == "money" and self.currency:
            heading = translated("%(name)s (%(detail)s)") % {
                "name": heading,
                "detail": self.currency,
            }

        def text(row: Row) -> str:
            value = row[column.name]
            if form.style == "money":
                return money(value, (one[column.name] for one in rows))
            if not form.is_text:
                return shown(value, form)
            if value is None:
                return DASH
            if form.style == "term":
                return getattr(self.words, form.vocabulary)[value]
            return self.label(value) if form.style == "column" else value

        def cell(row: Row) -> str:
            marker = self.citations.cell(row, column.name)
            return marker + escape(text(row)) if marker else text(row)

        return PrintedColumn(column.name, _header(heading, form.is_text), form.is_text, cell)


def _header(heading: str, is_text: bool) -> Markup:
    return left(heading) if is_text else escape(heading)
