"""An upright chart: values up, against numbers or categories across."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from scorecard_report.documents.charts.axes import (
    Axis,
    category_axis,
    extent,
    labels_under,
    names_wrapped,
    number_axis,
)
from scorecard_report.documents.charts.series import Measure, Series, form_and_title, places
from scorecard_report.documents.charts.shapes import (
    MARKER_SIZE,
    Frame,
    has_markers,
    shape,
    side_by_side,
)
from scorecard_report.documents.charts.text import (
    LINE,
    TO_BASELINE,
    Label,
    plain_text,
    shortened,
    spaced_out,
    stacked,
    width_of,
    wrapped,
)

RIGHT, TOP, BOTTOM = 12, 7, 30
MARK_ROOM = 12  # above the chart, for the words of upright lines
TAG_ROOM, TAGS_FROM = 170, 500  # for names at the ends of lines; a narrower chart has a legend
Mark = float | tuple[float, str]  # an upright line's position, or that and its words


def plot(
    series: Sequence[Series],
    width: int,
    height: int,
    x: str | Sequence[str] = "number",
    y: Measure = "number",
    y2: Measure | None = None,
    marks: Sequence[Mark] = (),
    x_title: str = "",
) -> dict[str, Any]:
    """`x` is a format, or the labels of categories."""
    if width < TAGS_FROM:
        series = [_untagged(one) for one in series]
    lines = sorted(mark if isinstance(mark, tuple) else (mark, "") for mark in marks)
    top = TOP + MARK_ROOM * any(words for _, words in lines)
    floor = height - BOTTOM

    up, up_title, left = _upright(series, False, y, floor, top)
    second, second_title, margin = _upright(series, True, y2 or y, floor, top)
    tagged = [one for one in series if "tag" in one]
    tag_room = min(max((width_of(one["tag"]) * 1.05 for one in tagged), default=0), TAG_ROOM)
    right = round(width - (tag_room + 12 if tagged else margin if y2 else RIGHT))

    names: list[list[str]] = []
    if isinstance(x, str):
        known = (value for one in series for value in one["x"] if value is not None)
        across = number_axis([*(at for at, _ in lines), *known], left, right, x, 42)
    else:
        across = category_axis(x, left, right)
        names = names_wrapped(across)
    if any(name[1:] for name in names):
        floor -= LINE
        up, second = replace(up, start=floor), replace(second, start=floor)

    labels = _beside(up, left - 4, "end") + (_beside(second, right + 4, "start") if y2 else [])
    for place, name in enumerate(names):
        labels += stacked(name, across.at(place), floor + 4)
    if not names:
        labels += labels_under(across, floor + 4, 0, width)
    mark_labels, leaders = _marked(lines, across, top, width)
    titles = _turned(up_title, 0, up)
    if y2:
        titles += _turned(second_title, width - LINE * len(second_title) - 1, second)
    middle = (left + right) / 2
    return {
        "x": across,
        "y": up,
        "height": height,
        "series": _shapes(series, across, up, second, not isinstance(x, str)),
        "bands": "",
        "gridlines": "".join(f"M{left} {up.at(at)}H{right}" for at, _ in up.ticks),
        "guides": f"M{left} {up.at(0)}H{right}"
        + "".join(f"M{across.at(at)} {floor}V{top}" for at, _ in lines)
        + leaders,
        "labels": labels + mark_labels,
        "titles": titles,
        "tags": _tags(tagged, across, up, tag_room / 1.05),
        "x_title": shortened(x_title, 2 * min(middle, width - middle)),
        "title_at": (middle, height - 4),
    }


def _untagged(series: Series) -> Series:
    rest = {key: value for key, value in series.items() if key != "tag"}
    return rest | {"name": series["tag"]} if "tag" in series else series


def _upright(
    series: Sequence[Series], second: bool, measure: Measure, floor: int, top: int
) -> tuple[Axis, list[str], int]:
    """An axis, the lines of its title, and the margin that both need."""
    form, title = form_and_title(measure)
    chosen = [one for one in series if one.get("second", False) == second]
    axis = number_axis(extent(chosen), floor, top, form, 22)
    lines = wrapped(title, floor - top + TOP, 2)
    widest = max(width_of(words) for _, words in axis.ticks)
    return axis, lines, round(LINE * len(lines) + widest + 9)


def _beside(axis: Axis, x: float, anchor: str) -> list[Label]:
    return [Label(x, axis.at(at) + TO_BASELINE, words, anchor) for at, words in axis.ticks]


def _turned(lines: Sequence[str], left: float, axis: Axis) -> list[Label]:
    middle = (axis.start + axis.end) / 2
    return [Label(left + 9 + i * LINE, middle, line, turned=True) for i, line in enumerate(lines)]


def _marked(
    lines: Sequence[tuple[float, str]], across: Axis, top: float, width: int
) -> tuple[list[Label], str]:
    """The words of upright lines, moved apart above them, and a leader from each line."""
    named = [(across.at(at), plain_text(words)) for at, words in lines if words]
    if sum(width_of(words) + 8 for _, words in named) > width:  # say each thing once
        named = sorted((x, words) for words, x in {w: x for x, w in reversed(named)}.items())
        named = [(x, shortened(words, width / len(named) - 8)) for x, words in named]
    sizes = [width_of(words) + 8 for _, words in named]
    middles = spaced_out([x for x, _ in named], sizes, 0, width)
    labels, leaders = [], ""
    for (x, words), size, middle in zip(named, sizes, middles, strict=True):
        reach = max(size / 2 - 14, 0)
        labels.append(Label(middle, top - 8, words))
        leaders += f"M{x} {top}L{min(max(x, middle - reach), middle + reach):.1f} {top - 5}"
    return labels, leaders


def _shapes(
    series: Sequence[Series], across: Axis, up: Axis, second: Axis, categories: bool
) -> list[Series]:
    """Markers that would hide one another in a category stand side by side."""
    slot = across.at(1) - across.at(0)
    bar = min(slot * 0.6, 32)
    frames = [Frame(across.at, second if one.get("second") else up, bar) for one in series]
    dotted = [i for i, one in enumerate(series) if categories and has_markers(one)]
    heights = {
        i: {
            place: frames[i].values.at(value)
            for place, value in zip(places(series[i]), series[i]["y"], strict=True)
            if value is not None
        }
        for i in dotted
    }
    if any(
        abs(one[place] - other[place]) < MARKER_SIZE
        for one, other in combinations(heights.values(), 2)
        for place in one.keys() & other.keys()
    ):
        inks = list(dict.fromkeys(series[i]["ink"] for i in dotted))
        shifts = side_by_side(len(inks), min(MARKER_SIZE + 0.5, slot / (len(inks) + 1)))
        for i in dotted:
            frames[i] = replace(frames[i], shift=shifts[inks.index(series[i]["ink"])])
    return [shape(one, frames[i], i / len(series)) for i, one in enumerate(series)]


def _tags(series: Sequence[Series], across: Axis, up: Axis, room: float) -> list[dict[str, Any]]:
    """Each line's name beside its last point, moved just enough to clear the others."""
    ordered = sorted(series, key=lambda one: -one["y"][-1])
    ends = [up.at(one["y"][-1]) for one in ordered]
    heights = spaced_out(ends, [LINE] * len(ends), 0, up.start + LINE / 2)
    return [
        {
            "words": shortened(one["tag"], room),
            "ink": one["ink"],
            "x": across.end + 11,
            "y": round(y + TO_BASELINE, 1),
            "leader": f"M{across.at(len(one['y']) - 1) + 3:.1f} {end}L{across.end + 8} {y:.1f}",
        }
        for one, end, y in zip(ordered, ends, heights, strict=True)
    ]
