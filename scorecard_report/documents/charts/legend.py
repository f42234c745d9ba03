"""The legend, drawn with the same marks as its chart."""

from collections.abc import Sequence
from dataclasses import dataclass

from scorecard_report.documents.charts.series import Series
from scorecard_report.documents.charts.shapes import markers, path
from scorecard_report.documents.charts.text import TO_BASELINE, Label, shortened, width_of

KEY, SPACE, ROW = 22, 10, 13  # the width of a key, the space after its words, a line's height


@dataclass(frozen=True)
class Legend:
    keys: list[Series]
    labels: list[Label]
    height: int


def legend(shapes: Sequence[Series], width: int) -> Legend:
    keys, labels, x, rows = [], [], 0.0, 0
    for one in shapes:
        if not one.get("name") or not any(one["points"]):
            continue
        size = KEY if one["line"] else 10
        words = shortened(one["name"], width - size - 4)
        if not rows or x + size + 4 + width_of(words) > width:
            x, rows = 0, rows + 1
        x, y = round(x), (rows - 0.5) * ROW
        middle = x + size / 2
        keys.append(
            {
                "ink": one["ink"],
                "line": one["line"] and path([(x, y), (x + size, y)]),
                "dots": one["dots"] and markers([(middle, y)], one["ink"]),
                "bars": one["bars"] and f"M{x} {y - 4}h{size}v8h-{size}z",
                "whiskers": one["whiskers"] and f"M{middle} {y - 5}v10m-2 0h4m-4-10h4",
            }
        )
        labels.append(Label(x + size + 4, y + TO_BASELINE, words, "start"))
        x += size + 4 + width_of(words) + SPACE
    return Legend(keys, labels, rows * ROW + 3 if rows else 0)
