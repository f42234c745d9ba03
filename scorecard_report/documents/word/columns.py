"""Place a table's cells on its grid, and share its width among the columns as a browser would."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scorecard_report.documents.word.cascade import StyledNode
from scorecard_report.documents.word.fonts import text_width
from scorecard_report.documents.word.text import one_line

PADDING, TIGHT_PADDING = 3.5, 2.0  # points, on each side of a cell
SLACK = 1.0  # so that a figure that just fits does not wrap
LONGEST_WORD = 80.0  # a longer one, such as a digest, may break
SMALLEST_SCALE = 0.6
_WORDS = re.compile(r"[\u2e80-\uffff]{1,2}|[^ \u2e80-\uffff]+")


@dataclass(frozen=True)
class PlacedCell:
    node: StyledNode
    row: int
    column: int
    rows: int
    columns: int


@dataclass(frozen=True)
class Sizing:
    widths: list[float]
    padding: float
    scale: float  # of the type, under 1 if the table would not fit otherwise


def placed(rows: list[StyledNode]) -> list[list[PlacedCell | None]]:
    """What covers each place of the grid."""
    covered: dict[tuple[int, int], PlacedCell] = {}
    for row, line in enumerate(rows):
        column = 0
        for node in line.elements:
            while (row, column) in covered:
                column += 1
            down, across = min(_span(node, "rowspan"), len(rows) - row), _span(node, "colspan")
            cell = PlacedCell(node, row, column, down, across)
            covered |= {(row + i, column + j): cell for i in range(down) for j in range(across)}
    count = 1 + max((column for _, column in covered), default=0)
    return [[covered.get((row, column)) for column in range(count)] for row in range(len(rows))]


def _span(node: StyledNode, name: str) -> int:
    stated = node.attributes.get(name, "")
    return max(1, int(stated)) if stated.isdecimal() else 1


def layout(grid: list[list[PlacedCell | None]], room: float) -> Sizing:
    count = len(grid[0])
    least, most, stated = [0.0] * count, [0.0] * count, [0.0] * count
    for cell in {cell for line in grid for cell in line if cell and cell.columns == 1}:
        narrowest, widest = _extent(cell.node)
        at = cell.column
        least[at], most[at] = max(least[at], narrowest), max(most[at], widest)
        stated[at] = max(stated[at], cell.node.length("width", room) or 0)
    padding = PADDING if sum(least) + count * (2 * PADDING + SLACK) <= room else TIGHT_PADDING
    margin = 2 * padding + SLACK
    scale = max(SMALLEST_SCALE, min(1, (room - count * margin) / (sum(least) or 1)))
    least = [width * scale + margin for width in least]
    wanted = [
        max(low, fixed or high + margin)
        for low, high, fixed in zip(least, most, stated, strict=True)
    ]
    if sum(wanted) > room > sum(least):
        share = (room - sum(least)) / (sum(wanted) - sum(least))
        widths = [low + share * (high - low) for low, high in zip(least, wanted, strict=True)]
    elif sum(wanted) > room:
        widths = [width * room / sum(least) for width in least]
    else:
        free = [
            0 if fixed and not all(stated) else width
            for width, fixed in zip(wanted, stated, strict=True)
        ]
        spare = (room - sum(wanted)) / sum(free)
        widths = [width + spare * part for width, part in zip(wanted, free, strict=True)]
    return Sizing(widths, padding, scale)


def _extent(cell: StyledNode) -> tuple[float, float]:
    """The width of its longest word, and of its longest line if none wrapped."""
    narrowest = widest = line = unbroken = 0.0
    for text, node in _pieces(cell):
        if text is None:
            line = unbroken = 0
            continue
        width = text_width(text, node.look) + (6 if node is not cell and node.border("left") else 0)
        line += width + (text_width(" ", node.look) if line else 0)
        if node.look.spaces == "nowrap":
            unbroken += width + (text_width(" ", node.look) if unbroken else 0)
        else:
            words = (text_width(word, node.look) for word in _WORDS.findall(text))
            narrowest = max(narrowest, min(max(words), LONGEST_WORD))
        narrowest, widest = max(narrowest, unbroken), max(widest, line)
    return narrowest, widest


def _pieces(node: StyledNode) -> Iterator[tuple[str | None, StyledNode]]:
    """Each text with its element, and None where a line ends."""
    for child in node.children:
        if isinstance(child, str):
            yield from [(text, node)] if (text := one_line(child)) else []
        else:
            ends = [(None, child)] if child.is_block or child.tag == "br" else []
            yield from (*ends, *_pieces(child), *ends)
