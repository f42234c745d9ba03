"""What is shown of each characteristic: its bins, and their WOE by sample."""

from dataclasses import dataclass

from scorecard_report.binning.bins import Bin
from scorecard_report.binning.intervals import ENDS
from scorecard_report.card.card import Characteristic
from scorecard_report.results.results import Record, Results, Row

MOST_CORRELATED = 14  # characteristics in a matrix that fits the page
STRONGEST_PAIRS = 10


@dataclass(frozen=True)
class ThenAndNow:
    bin: Bin
    points: float
    then: Row | None
    now: Row | None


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


def charted_bins(results: Results, term: Characteristic, positions: list[int]) -> list[Record]:
    """The chart's table: these bins in each sample that has outcomes.

    Intervals are those of the table above the chart or, where that has none, the sample's own.
    """
    building = results.kind == "model"
    printed = {
        row["bin"]: {end: row.get(end) for end in ENDS}
        for row in results.rows("bins", characteristic=term.name)
        if not row.get("inferred")
    }
    found = []
    for sample in results.rows("samples"):
        name = sample["sample"]
        if sample["gini"] is None or not (building or name in ("development", "current")):
            continue
        rows = results.rows("bin_counts", characteristic=term.name, sample=name)
        counted: dict[int, Record] = {row["bin"]: row for row in rows}
        empty = {"sample": name, "share": None, "bad_rate": None, "woe": None}
        for i in positions:
            ends = printed.get(i, {}) if name == "development" and i in counted else {}
            found.append(counted.get(i, empty) | ends | {"bin": i, "kind": term.listed[i].kind})
    return found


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
