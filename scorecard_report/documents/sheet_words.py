"""The workbook's tables in another language. In English they stay as the CSV files have them."""

from typing import Any

from scorecard_report.documents.formatting import bin_words
from scorecard_report.documents.printed_bins import with_printed_bins
from scorecard_report.results.declared import declared_table
from scorecard_report.results.results import Record, Results

_NAMING_A_BIN = ("label", "group", "best", "worst", "pooled_with")
_AS_CODED = ("scorecard",)  # the calculator reads its codes


def in_words(results: Results, tables: dict[str, list[Record]], words: Any) -> dict[str, Any]:
    """The same tables, with codes and the labels of bins in the words of the documents."""
    in_card = {
        (term.name, one.label): bin_words(one)
        for term in with_printed_bins(results).card.terms
        for one in term.listed
    }

    def worded(name: str, row: Record, key: str) -> Any:
        value, form = row[key], declared_table(name).column(key).format
        if form.vocabulary and value is not None:
            return getattr(words, form.vocabulary)[value]
        if key not in _NAMING_A_BIN or value is None or name == "candidates":
            return value
        if (found := (dict(row).get("characteristic"), value)) in in_card:
            return in_card[found]
        if "kind" in set(row) and key in ("label", "group"):
            return bin_words({"value": dict(row).get("special_code"), **row, "label": value})
        return value

    return tables | {
        name: [{key: worded(name, row, key) for key in row} for row in rows]
        for name, rows in tables.items()
        if name not in _AS_CODED
    }
