"""What is shown of each characteristic: its bins, and their WOE by sample."""

from collections.abc import Mapping
from dataclasses import dataclass

from scorecard_report.binning.bins import Bin
from scorecard_report.binning.intervals import ENDS
from scorecard_report.card.card import Characteristic
from scorecard_report.documents.charts import Series, series_of
from scorecard_report.results.results import Record, Results, Row

MOST_CORRELATED = 14  # characteristics in a matrix that fits the page
STRONGEST_PAIRS = 10


@dataclass(frozen=True)
class ThenAndNow:
    bin: Bin
    points: float
    then: Row | None
    now: Row | None


@dataclass(frozen=True)
class WoeChart:
    series: list[Series]
    bins: list[str]
    height: int


def bin_at(results: Results, characteristic: str, position: int) -> Bin:
    terms = results.card.terms
    return next(term for term in terms if term.name == characteristic).listed[position]


def bins_short_of(results: Results, term: Characteristic, minimum: str) -> list[int]:
    """The numbers, as its table prints them, of the bins that break `min_bads` or `min_gap`."""
    rows = results.rows("bins", characteristic=term.name)
    return [number for number, row in enumerate(rows, 1) if minimum in row["breaks"]]


def occupied_bins(results: Results, term: Characteristic) -> list[int]:
    return sorted({row["bin"] for row in results.rows("bin_counts", characteristic=term.name)})


def then_and_now(results: Results, term: Characteristic) -> list[ThenAndNow]:
    def row(sample: str, position: int) -> Row | None:
        return results.row("bin_counts", characteristic=term.name, sample=sample, bin=position)

    return [
        ThenAndNow(term.listed[i], term.points[i], row("development", i), row("current", i))
        for i in occupied_bins(results, term)
    ]


def woe_chart(
    results: Results,
    term: Characteristic,
    positions: list[int],
    sample_names: Mapping[str, str],
    volume_name: str,
) -> WoeChart | None:
    """Bars for the share of one sample, and a line for the WOE of each that has outcomes.

    The sample of the bars also has the intervals of its WOE.
    """
    building = results.kind == "model"
    bars, lines = [], []
    for sample in results.rows("samples"):
        name = sample["sample"]
        rows = [
            row | {"place": positions.index(row["bin"])}
            for row in results.rows("bin_counts", characteristic=term.name, sample=name)
            if row["bin"] in positions
        ]
        is_main = name == ("development" if building else "current")
        if is_main:
            bars.append(
                series_of("bars", rows, "share", "volume", volume_name, x="place", second=True)
            )
        if sample["gini"] is not None and (building or name in ("development", "current")):
            ordered = sum(row["bin"] < term.ordinary for row in rows)
            line = series_of(
                "joined", rows, "woe", name, sample_names[name], x="place", joins=ordered
            )
            if is_main:
                line["ranges"] = _intervals(results, term, rows)
            lines.append(line)
    # The longer its table, the lower the chart, so that two characteristics share a page.
    short = len(positions) <= 5 and not term.groups
    height = 180 if short else 155 if len(positions) <= 8 else 120
    numbers = [str(number) for number in range(1, len(positions) + 1)]
    return WoeChart(bars + lines, numbers, height) if lines else None


def _intervals(
    results: Results, term: Characteristic, counted: list[Record]
) -> list[list[float | None]]:
    """Those of the table above the chart or, where that has none, of the sample's own counts."""
    printed = {
        row["bin"]: row
        for row in results.rows("bins", characteristic=term.name)
        if not row.get("inferred")
    }
    return [[printed.get(row["bin"], row).get(end) for end in ENDS] for row in counted]


def correlation_triangle(results: Results) -> list[tuple[Characteristic, list[float | None]]]:
    """Each characteristic after the first, with its correlation with each earlier one."""
    terms, rows = results.card.terms, results.rows("correlations")
    size = len(terms)
    if size > MOST_CORRELATED:
        return []
    return [
        (terms[i], [rows[i * size + j]["correlation"] if j < i else None for j in range(size - 1)])
        for i in range(1, size)
    ]


def strongest_correlations(results: Results) -> list[Row]:
    pairs = [row for row in results.rows("correlations") if row["characteristic"] < row["other"]]
    return sorted(pairs, key=lambda row: -abs(row["correlation"]))[:STRONGEST_PAIRS]
