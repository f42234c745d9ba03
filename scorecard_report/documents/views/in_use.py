"""What is shown of the series of validations, of overruled decisions and of migration tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from scorecard_report.documents.charts import Series, series_of
from scorecard_report.results.results import Results, Row
from scorecard_report.results.series import latest

MOST_MOVES = 10


@dataclass(frozen=True)
class SeriesView:
    charted: list[Row]
    card_changes: list[float]  # between two places on the axis
    start: Row  # of this card: its development, or else its first validation
    end: Row
    own: int  # this validation's number
    numbers: dict[str, list[int]]  # the validations that each note is about
    cutoffs_differ: bool
    baselines_differ: bool


def series_so_far(results: Results) -> SeriesView:
    rows = results.rows("series")
    charted = [row for row in rows if row["standing"] != "replaced"]
    of_card = [row for row in charted if row["card"] == rows[-1]["card"]]
    runs = [row for row in charted if row["number"]]
    noted = {
        "replaced": results.rows("series", standing="replaced"),
        "overlaps": results.rows("series", standing="overlaps"),
        "out_of_order": [row for row in runs if row["out_of_order"]],
        "undated": [row for row in runs if not row["last_date"]],
        "no_outcomes": [row for row in runs if row["bad_rate"] is None],
    }

    def differs(column: str) -> bool:
        values = {(row["card"], row[column]) for row in charted if row[column] is not None}
        return len(values) > len({card for card, _ in values})

    return SeriesView(
        charted,
        [i + 0.5 for i, (a, b) in enumerate(pairwise(charted)) if a["card"] != b["card"]],
        of_card[0],
        of_card[-1],
        latest(rows)["number"],
        {key: sorted(row["number"] for row in found) for key, found in noted.items() if found},
        differs("cutoff"),
        differs("baseline_rows"),
    )


def series_lines(
    _: Results, rows: Sequence[Row], column: str, ink: str, name: str = "", **ends: str
) -> list[Series]:
    """A line that breaks at a missing figure and at a change of card."""
    placed = [{**row, "place": place} for place, row in enumerate(rows)]
    runs = groupby(placed, lambda row: row[column] is not None and row["card"])
    parts = [list(part) for card, part in runs if card]
    return [
        series_of(
            "joined",
            part,
            column,
            ink,
            "" if i else name,
            "series",
            x="place",
            heading=name,
            **ends,
        )
        for i, part in enumerate(parts)
    ]


def overruled_shares(results: Results) -> list[dict[str, float | None]]:
    """Each grade's decisions against the card, as shares of its decisions."""
    return [
        {
            way: row[way] / row["decided"] if row[way] else None
            for way in ("approved_against", "declined_against")
        }
        for row in results.rows("overruled_by_grade")
    ]


def rejected_moves(results: Results) -> tuple[list[Row], int]:
    """The clearest of the moves whose z-test rejects, and how many do."""
    level, tests = results.settings.policy.test_level, results.rows("migration_tests")
    found = [row for row in tests if row["z"] is not None and row["p_value"] < level]
    return sorted(found, key=lambda row: row["z"])[:MOST_MOVES], len(found)
