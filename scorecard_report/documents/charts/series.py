"""What a chart is given: series of values, each with the way to draw and to print them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scorecard_report.results.declared import TABLES
from scorecard_report.results.results import Row

# kind       "line", "dots", "joined" (both), "stems" (dots on a line from zero) or "bars"
# ink        its colour, stroke and marker
# x, y       the values; without x, they take one category each
# low, high  whiskers. `ranges` are whiskers too, but may be open or run off the chart
# name       its words in the legend; a `tag` names a line at its end instead
# heading    its words in the chart's data, if not those
# forms      how x and y are printed there
# joins      how many points, from the first, a line may join
# marked     a line with a few markers along it
# reference  a line to compare with, which is no data
# second     uses the right axis
Series = dict[str, Any]
Measure = str | tuple[str, str]  # an axis's format, or that and its title


def series_of(
    kind: str,
    rows: Sequence[Mapping[str, Any]],
    y: str,
    ink: str,
    name: str = "",
    like: str | None = None,
    **more: Any,
) -> Series:
    """Draw one column of some rows. `x`, `low` and `high` name other columns. Values are printed as
    the rows' own table declares, or the table that they are `like`.
    """
    columns = {"y": y} | {key: more.pop(key) for key in ("x", "low", "high") if key in more}
    values = {key: [row[column] for row in rows] for key, column in columns.items()}
    table = TABLES[like] if like else next((r.table for r in rows if isinstance(r, Row)), None)
    declared = {column.name: column.format for column in table.columns} if table else {}
    forms = {key: declared[column] for key, column in columns.items() if column in declared}
    return {"kind": kind, "ink": ink, "name": name, "forms": forms, **values, **more}


def places(series: Series) -> Sequence[Any]:
    return series.get("x", range(len(series["y"])))


def intervals(series: Series) -> Iterator[tuple[float | None, float | None]]:
    """The ends of each point's whisker, if the series has any."""
    yield from series.get("ranges") or zip(
        series.get("low", ()), series.get("high", ()), strict=True
    )


def form_and_title(measure: Measure) -> tuple[str, str]:
    return (measure, "") if isinstance(measure, str) else measure
