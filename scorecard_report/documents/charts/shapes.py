"""A series as SVG paths, one for each kind of mark, since every element costs the PDF time."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import inf

from scorecard_report.documents.charts.axes import Axis
from scorecard_report.documents.charts.series import Series, intervals, places

Point = tuple[float, float]
# Each starts from its centre, and they look about the same size.
_OUTLINES = {
    "circle": "m-2.4 0c0-3.2 4.8-3.2 4.8 0s-4.8 3.2-4.8 0z",
    "square": "m-2.1-2.1h4.2v4.2h-4.2z",
    "triangle": "m0-3l2.9 5h-5.8z",
    "diamond": "m0-3l3 3-3 3-3-3z",
}
_MARKERS = {"holdout": "square", "other": "square", "out_of_time": "triangle", "current": "diamond"}
MARKER_SIZE = 5
MARKERS_ON_A_LINE = 5


@dataclass(frozen=True)
class Frame:
    """Where a series goes. On its side, places run down and values across."""

    place: Callable[[float], float]
    values: Axis
    bar: float  # its thickness
    shift: float = 0  # from its place, to stand beside other series
    on_its_side: bool = False

    def point(self, place: float, value: float, aside: float = 0) -> Point:
        along, up = round(self.place(place) + self.shift + aside, 1), self.values.at(value)
        return (up, along) if self.on_its_side else (along, up)


def path(points: Iterable[Point]) -> str:
    return "M" + "L".join(f"{x:g} {y:g}" for x, y in points)


def markers(points: Iterable[Point], ink: str) -> str:
    outline = _OUTLINES[_MARKERS.get(ink, "circle")]
    return "".join(f"M{x:g} {y:g}{outline}" for x, y in points)


def side_by_side(count: int, step: float) -> list[float]:
    return [(i - (count - 1) / 2) * step for i in range(count)]


def has_markers(series: Series) -> bool:
    """At every point. A line has them only if it is a lone point, which would not show."""
    if series["kind"] == "line":
        return sum(value is not None for value in series["y"]) == 1
    return series["kind"] != "bars"


def shape(series: Series, frame: Frame, turn: float = 0) -> Series:
    """`turn`, from 0 to 1, staggers the few markers of lines that run together."""
    kind, pairs = series["kind"], list(zip(places(series), series["y"], strict=True))
    points = [None if None in pair else frame.point(*pair) for pair in pairs]
    known = [pair for pair in pairs if None not in pair]
    dotted = [point for point in points if point]
    if series.get("marked"):
        every = max(len(dotted) // MARKERS_ON_A_LINE, 1)
        dotted = dotted[int(turn * every) :: every]
    elif not has_markers(series):
        dotted = []
    line = _line(points[: series.get("joins")]) if kind in ("line", "joined") else ""
    if kind == "stems":
        line = "".join(path([frame.point(x, 0), frame.point(x, y)]) for x, y in known)
    whiskers = zip(places(series), intervals(series), strict=False)
    return series | {
        "points": points,
        "line": line,
        "dots": markers(dotted, series["ink"]),
        "bars": "".join(_bar(frame, x, y) for x, y in known) if kind == "bars" else "",
        "whiskers": "".join(_whisker(frame, x, *ends) for x, ends in whiskers),
    }


def by_ink(shapes: Sequence[Series]) -> list[Series]:
    """The paths of each ink joined, in the order of its first use."""
    return [
        {"ink": ink}
        | {
            part: "".join(one[part] for one in shapes if one["ink"] == ink)
            for part in ("line", "whiskers", "dots")
        }
        for ink in dict.fromkeys(one["ink"] for one in shapes)
    ]


def _line(points: Sequence[Point | None]) -> str:
    """It breaks where there is no value."""
    runs: list[list[Point]] = [[]]
    for point in points:
        if point:
            runs[-1].append(point)
        else:
            runs.append([])
    return "".join(path(run) for run in runs if len(run) > 1)


def _bar(frame: Frame, place: float, value: float) -> str:
    half = frame.bar / 2
    corners = ((0, -half), (value, -half), (value, half), (0, half))
    return path(frame.point(place, end, aside) for end, aside in corners) + "z"


def _whisker(frame: Frame, place: float, low: float | None, high: float | None) -> str:
    """With a cap at each end that is on the chart."""
    if low is None and high is None:
        return ""
    axis, ends = frame.values, (-inf if low is None else low, inf if high is None else high)
    stem = path(frame.point(place, min(max(end, axis.low), axis.high)) for end in ends)
    return stem + "".join(
        path([frame.point(place, end, -2), frame.point(place, end, 2)])
        for end in ends
        if axis.low <= end <= axis.high
    )
