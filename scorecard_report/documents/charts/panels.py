"""A chart on its side: a line for each name, and panels beside them that each measure one thing.

Names are read level, so there may be many, and they may be long.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from scorecard_report.documents.charts.axes import extent, labels_under, number_axis
from scorecard_report.documents.charts.series import Series
from scorecard_report.documents.charts.shapes import MARKER_SIZE, Frame, shape, side_by_side
from scorecard_report.documents.charts.text import LINE, Label, stacked, width_of, wrapped

NARROW = 500
HIGHEST = 24  # a line, and every line on a phone
NAMES_SHARE = 0.32  # of the width, at most


@dataclass(frozen=True)
class Panel:
    title: str
    form: str
    series: Sequence[Series]  # their x is the number of a line
    weight: float = 1  # of its width
    heading: str = ""  # in the chart's data, if not its title


def panel_plot(
    names: Sequence[str], panels: Sequence[Panel], width: int, names_title: str = ""
) -> dict[str, Any]:
    narrow = width < NARROW
    gap = 10 if narrow else 22
    room = width * NAMES_SHARE
    lines = _distinct(names, room, 3 if narrow else 2)
    heading = wrapped(names_title, room, 1)
    left = round(max((width_of(w) for name in (*lines, heading) for w in name), default=0)) + 12
    widths = _widths(panels, width - left - 6 - gap * (len(panels) - 1), gap / 2)
    titles = [wrapped(p.title, own + gap / 2, 3) for p, own in zip(panels, widths, strict=True)]
    top = LINE * max(map(len, titles)) + 3

    pitch = HIGHEST if narrow else _pitch(len(names), max(len(one.series) for one in panels))
    heights = [max(pitch, LINE * len(name) + 2 * (len(name) > 1)) for name in lines]
    edges = list(accumulate(heights, initial=top))
    middles = [edge + height / 2 for edge, height in zip(edges, heights, strict=False)]
    floor = edges[-1]

    labels = [
        label
        for name, middle in zip(lines, middles, strict=True)
        for label in stacked(name, left - 8, middle - LINE * len(name) / 2, "end")
    ]
    headings: list[Label] = stacked(heading, left - 8, top - 3 - LINE, "end")
    shapes, gridlines, guides, start = [], "", "", float(left)
    for panel, title, own in zip(panels, titles, widths, strict=True):
        end = start + own
        axis = number_axis(extent(panel.series), start, end, panel.form, 42, tight=True)
        gridlines += "".join(f"M{axis.at(at)} {top}V{floor}" for at, _ in axis.ticks)
        guides += f"M{axis.at(0)} {top}V{floor}M{start:.1f} {floor}H{end:.1f}"
        labels += labels_under(axis, floor + 2, start - gap / 2 + 2, min(end + gap / 2 - 2, width))
        headings += stacked(title, start, top - 3 - LINE * len(title), "start")
        count = max(len(panel.series), 1)
        bars = all(one["kind"] == "bars" for one in panel.series)
        step = pitch * 0.66 / count if bars else min(MARKER_SIZE + 1, pitch * 0.85 / count)
        for one, shift in zip(panel.series, side_by_side(count, step), strict=False):
            frame = Frame(
                lambda line: middles[int(line)], axis, step * 0.9, shift, on_its_side=True
            )
            shapes.append(shape(one, frame))
        start = end + gap
    striped = zip(edges[::2], heights[::2], strict=False)
    return {
        "height": floor + LINE + 4,
        "series": shapes,
        "bands": "".join(f"M0 {edge}h{width}v{height}H0z" for edge, height in striped),
        "gridlines": gridlines,
        "guides": guides,
        "labels": labels,
        "titles": headings,
        "tags": [],
        "x_title": "",
    }


def _pitch(lines: int, abreast: int) -> int:
    """The longer its table, the lower the chart, so that two characteristics share a page."""
    wanted = (148 if lines <= 8 else 120) // max(lines, 1)
    return min(max(wanted, LINE, MARKER_SIZE * abreast + 1), HIGHEST)


def _widths(panels: Sequence[Panel], room: float, overhang: float) -> list[float]:
    """By weight, but the widest gives way so that no title need break a word."""
    unit = room / sum(one.weight for one in panels)
    words = (max(map(width_of, one.title.split()), default=0) - overhang for one in panels)
    widths = [
        max(one.weight * unit, min(word, room / len(panels)))
        for one, word in zip(panels, words, strict=True)
    ]
    widths[widths.index(max(widths))] -= sum(widths) - room
    return widths


def _distinct(names: Sequence[str], room: float, most: int) -> list[list[str]]:
    """Each name's lines. If shortening makes two alike, all are numbered, as in their table."""
    lines = [wrapped(name, room, most) for name in names]
    if len(set(map(tuple, lines))) == len(set(names)):
        return lines
    return [wrapped(f"{number}. {name}", room, most) for number, name in enumerate(names, 1)]
