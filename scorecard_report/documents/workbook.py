"""`tables.xlsx`: every table with real numbers, and a sheet that scores with live formulas."""

import io
from datetime import datetime
from typing import Any

import xlsxwriter
from rich.cells import cell_len

from scorecard_report.documents.calculator import Calculator
from scorecard_report.documents.catalogues import COLUMN, SHEET
from scorecard_report.documents.sheet_words import in_words
from scorecard_report.documents.tree_cells import Inexpressible
from scorecard_report.language import current_language, translated_in
from scorecard_report.results.declared import declared_table
from scorecard_report.results.declared.parts import Format
from scorecard_report.results.results import Record, Results

FIRST = ("findings", "scorecard", "samples", "candidates", "bins", "coefficients", "cutoff_steps")
_WIDEST = 50


def workbook(
    results: Results, tables: dict[str, list[Record]], words: Any, built: str, notices: list[str]
) -> bytes:
    """If the card has a formula that a spreadsheet cannot work out, the first sheet says only
    that, and so does a new notice.
    """
    said = words.calculator | {decision: decision for decision in words.zone}
    if current_language().locale:
        tables, said = in_words(results, tables, words), said | words.zone
    try:
        return _workbook(results, tables, said, built, None)
    except Inexpressible as fault:
        refusal = f"{words.calculator['refused']} “{fault.name}”. {words.calculator[fault.cause]}"
        notices.append(f"tables.xlsx: {refusal}")
        return _workbook(results, tables, said, built, refusal)


def _workbook(
    results: Results,
    tables: dict[str, list[Record]],
    words: dict[str, str],
    built: str,
    refusal: str | None,
) -> bytes:
    buffer = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(buffer, options) as book:
        created = datetime.fromisoformat(built).replace(tzinfo=None)
        book.set_properties({"created": created, "comments": results.card.digest})
        header = book.add_format(
            {"bold": True, "font_color": "white", "bg_color": results.settings.style.accent}
        )
        calculator = Calculator(book, header, results, words)
        if refusal:
            calculator.sheet.write_string("A1", refusal)
        else:
            calculator.write()
        for name in sorted(tables, key=lambda name: (*FIRST, name).index(name)):
            _sheet(book, header, name, tables[name])
        calculator.write_lookups()
    return buffer.getvalue()


def _number_format(form: Format) -> str:
    """The cell keeps every digit. A spreadsheet has room to show at least two places of them."""
    places = "0" * max(form.places, 2)
    formats = {"count": "#,##0", "money": "#,##0", "p": "0.0000", "percent": f"0.{places}%"}
    return formats.get(form.style, f"0.{places}" if form.places else "General")


def _sheet(book: Any, header: Any, name: str, rows: list[Record]) -> None:
    sheet = book.add_worksheet(translated_in(SHEET, name))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows), len(rows[0]) - 1)
    for column, key in enumerate(rows[0]):
        values = [row[key] for row in rows]
        form = _number_format(declared_table(name).column(key).format)
        heading = translated_in(COLUMN, key)
        longest = max((cell_len(value) for value in values if isinstance(value, str)), default=8)
        width = min(max(longest, cell_len(heading)) + 3, _WIDEST)
        sheet.set_column(column, column, width, book.add_format({"num_format": form}))
        sheet.write_string(0, column, heading, header)
        for row, value in enumerate(values, 1):
            if isinstance(value, str):  # never `write`, which would make "{=…}" a formula
                sheet.write_string(row, column, value)
            elif value is not None:
                sheet.write(row, column, value)
