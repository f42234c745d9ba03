"""A chart's values as a table, which a screen shows point by point and can save."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scorecard_report.documents.charts.panels import Panel
from scorecard_report.documents.charts.series import (
    Measure,
    Series,
    form_and_title,
    intervals,
    places,
)
from scorecard_report.documents.charts.text import plain_text
from scorecard_report.documents.formatting import shown
from scorecard_report.language import translated
from scorecard_report.results.declared.parts import SCORE, SHARE, Format

_UNDECLARED = {"percent": SHARE, "score": SCORE, "number": Format("fixed", 3)}


class Cell(NamedTuple):
    words: str
    value: float | None = None


@dataclass
class Line:
    cells: dict[Any, Cell]  # by column
    points: list[tuple[int, int]] = field(default_factory=list)  # a series, and a point of it


@dataclass(frozen=True)
class ChartData:
    headings: dict[Any, str]  # by column
    lines: list[Line]
    along: str  # the direction, "x" or "y", that tells its lines apart; blank for both

    def rows(self) -> list[list[Cell]]:
        return [[line.cells.get(key, Cell("")) for key in self.headings] for line in self.lines]

    def spots(self, drawn: Mapping[str, Any]) -> str:
        """Where each row's points are in one drawing, as `x,y x,y;x,y`."""
        shapes = drawn["series"]
        return ";".join(
            " ".join("{:g},{:g}".format(*shapes[i]["points"][k]) for i, k in line.points)
            for line in self.lines
        )


def plot_data(
    series: Sequence[Series], x: str | Sequence[str], x_title: str, y: Measure, y2: Measure | None
) -> ChartData:
    """A column for each series. Where they do not share their places, a row for each point."""
    data = {i: one for i, one in enumerate(series) if not one.get("reference")}
    own = [list(places(one)) for one in data.values()]
    shared = not isinstance(x, str) or (
        all(len(set(one)) == len(one) for one in own)
        and len(set().union(*own)) == max(map(len, own), default=0)
    )
    headings: dict[Any, str] = {"x": x_title}
    if not shared:
        headings = {"series": translated("Line")} | headings
    lines: dict[Any, Line] = {}
    for i, one in data.items():
        form, title = form_and_title(y2 if y2 and one.get("second") else y)
        name = _heading(one) or title
        for k, place in enumerate(places(one)):
            if place is None or one["y"][k] is None:
                continue
            first = _cell(place, one, "x", x) if isinstance(x, str) else Cell(x[int(place)])
            cells = {"x": first, "series": Cell(name)}
            line = lines.setdefault(place if shared else (i, k), Line(cells))
            line.points.append((i, k))
            column, heading = ((name, one["ink"]), name) if shared else (title, title)
            _fill(headings, line, column, heading, one, k, form)
    return ChartData(headings, [lines[key] for key in sorted(lines)], "x" if shared else "")


def panel_data(
    names: Sequence[str], panels: Sequence[Panel], names_title: str, series_title: str
) -> ChartData:
    """A row for each name and series, and a column for each panel."""
    drawn = [(number, one) for number, panel in enumerate(panels) for one in panel.series]
    order = list(dict.fromkeys(_heading(one) for _, one in reversed(drawn)))[::-1]
    headings: dict[Any, str] = {"x": names_title} | ({"series": series_title} if any(order) else {})
    lines: dict[tuple[int, int], Line] = {}
    for i, (number, one) in enumerate(drawn):
        panel, name = panels[number], _heading(one)
        for k, place in enumerate(places(one)):
            if one["y"][k] is not None:
                cells = {"x": Cell(names[place]), "series": Cell(name)}
                line = lines.setdefault((place, order.index(name)), Line(cells))
                line.points.append((i, k))
                _fill(headings, line, number, panel.heading or panel.title, one, k, panel.form)
    return ChartData(headings, [lines[key] for key in sorted(lines)], "y")


def _heading(series: Series) -> str:
    return series.get("heading") or series.get("name") or series.get("tag", "")


def _cell(value: float, series: Series, key: str, form: str) -> Cell:
    forms = series.get("forms", {})
    declared = forms.get(key) or (forms.get("y") if key == "ends" else None)
    return Cell(shown(value, declared or _UNDECLARED[form]), value)


def _fill(
    headings: dict[Any, str], line: Line, column: Any, name: str, series: Series, k: int, form: str
) -> None:
    """Put one point's value, and the ends of its whisker, in a line."""
    headings[column] = name
    line.cells[column] = _cell(series["y"][k], series, "y", form)
    if whiskers := list(intervals(series)):
        ends = translated("%(name)s, lower 95%% limit"), translated("%(name)s, upper 95%% limit")
        for side, (words, end) in enumerate(zip(ends, whiskers[k], strict=True)):
            headings[column, side] = words % {"name": plain_text(name)}
            if end is not None:
                line.cells[column, side] = _cell(end, series, "ends", form)
