"""What is shown of the data's quality."""

from scorecard_report.documents.formatting import DASH
from scorecard_report.documents.printed_bins import exact, takes_separators
from scorecard_report.results.results import Results, Row

MOST_LINES = 3
MOST_PRINTED = 25


def jumping_blanks(results: Results) -> list[list[Row]]:
    """The periods of each column to chart. Blanks that hold steady need no picture."""
    names = next((f.subjects for f in results.findings if f.code == "blank_jumps" and f.raised), ())
    lines = (results.rows("blanks_by_period", column=name) for name in names[:MOST_LINES])
    return [line for line in lines if line]


def spread_figure(results: Results, row: Row, name: str) -> str:
    """A percentile that was moved off a count which few loans share is stored as 8.99, for 9."""
    value = row[name]
    if value is None:
        return DASH
    separated = takes_separators(row["column"], (row["p25"], row["median"], row["p75"]))
    if row.get("whole") and value % 1:
        return "≈ " + exact(round(value), separated)
    return exact(value, separated)


def printed_quality(results: Results) -> list[Row]:
    """The columns that the card reads, and a few of the others that a finding names."""
    codes = ("undeclared_codes", "blank_jumps")
    named = {name for f in results.findings if f.code in codes and f.raised for name in f.subjects}
    rows = results.rows("column_quality")
    others = [row for row in rows if not row["in_card"] and row["column"] in named]
    return [row for row in rows if row["in_card"]] + others[:MOST_PRINTED]
