"""What is shown of a card's performance over samples and periods."""

from collections.abc import Mapping
from dataclasses import dataclass

from scorecard_report.card.card import Characteristic
from scorecard_report.documents.charts import Series, series_of
from scorecard_report.results.results import Results, Row

RECENT_PERIODS = 8  # as many columns as fit the page


@dataclass(frozen=True)
class ByPeriod:
    """One measure of each characteristic, over the recent periods."""

    measure: str
    periods: list[str]
    lines: list[tuple[Characteristic, list[Row]]]
    has_earlier: bool


def ranked_samples(results: Results) -> list[Row]:
    return [row for row in results.rows("samples") if row["gini"] is not None]


def capture_curves(
    results: Results, across: str, names: Mapping[str, str], chance: str = ""
) -> list[Series]:
    """The share of bads caught, from the origin, for each sample and for chance."""
    origin, end = ({across: x, "cumulative_bads": x} for x in (0, 1))
    curves = [
        series_of(
            "line", [origin, end], "cumulative_bads", "guide", chance, x=across, reference=True
        )
    ]
    for sample in (row["sample"] for row in ranked_samples(results)):
        rows = [origin, *results.rows("curves", sample=sample)]
        curves.append(
            series_of("line", rows, "cumulative_bads", sample, names[sample], x=across, marked=True)
        )
    return curves


def score_band_lines(results: Results) -> list[tuple[Row, ...]]:
    """Each band, with its row in every sample."""
    samples = (row["sample"] for row in results.rows("samples"))
    return list(zip(*(results.rows("score_bands", sample=name) for name in samples), strict=True))


def stability_by_period(results: Results) -> list[ByPeriod]:
    """A table for each measure that has anything to show."""
    periods = [row["period"] for row in results.rows("periods")]
    measures = ["psi", "shift"] if results.row("samples", sample="development") else []
    rates = ["missing_rate", "unseen_rate"] if results.kind == "validation" else []
    rows = [
        (term, results.rows("stability_by_period", characteristic=term.name))
        for term in results.card.terms
    ]
    found = []
    for measure in measures + rates:
        if showing := [(term, own) for term, own in rows if any(row[measure] for row in own)]:
            lines = [
                (term, own[-RECENT_PERIODS:])
                for term, own in (showing if measure in rates else rows)
            ]
            found.append(
                ByPeriod(measure, periods[-RECENT_PERIODS:], lines, len(periods) > RECENT_PERIODS)
            )
    return found


def clipped_rows(results: Results) -> int:
    return sum(row["clipped_rows"] for row in results.rows("samples"))
