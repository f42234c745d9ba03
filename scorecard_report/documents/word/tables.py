"""Tables of data, and the borderless ones that set blocks side by side or in a box."""

from collections.abc import Callable
from dataclasses import replace

from scorecard_report.documents.word.cascade import Border, StyledNode
from scorecard_report.documents.word.columns import PlacedCell, layout, placed
from scorecard_report.documents.word.ooxml import (
    Element,
    border,
    is_table,
    keep_together,
    keep_with_next,
    paragraph,
    shading,
    twips,
    w,
)
from scorecard_report.documents.word.styles import HAIRLINE

GUTTER, BOX_PADDING = 8.0, 9.0  # points
LONGEST_UNSPLIT_ROW = 1200  # characters; Word cuts off a row that may not split and outgrows a page
CITED_FILL = "FFF3C4"
# Gives the blocks inside an element, for the room that they have.
Filler = Callable[[StyledNode, float], list[Element]]


def data_table(table: StyledNode, room: float, fill: Filler) -> Element | None:
    groups = [one for one in table.elements if one.tag in ("thead", "tbody", "tfoot")]
    lines = [(group, row) for group in groups for row in group.elements]
    if not lines:
        return None
    grid = placed([row for _, row in lines])
    room = min(room, max(table.length("width", room) or room, table.length("min-width") or 0))
    shape = layout(grid, room)
    for node in table.walk() if shape.scale < 1 else ():
        node.look = replace(node.look, size=node.look.size * shape.scale)
    rows: dict[StyledNode, list[Element]] = {group: [] for group in groups}
    for number, (group, line) in enumerate(lines):
        row = w("tr", _row_properties(line, group.tag == "thead"))
        for column, cell in enumerate(grid[number]):
            if cell is None:
                row.append(_cell(shape.widths[column], []))
            elif cell.column == column:
                width = sum(shape.widths[column : column + cell.columns])
                content = fill(cell.node, width - 2 * shape.padding) if cell.row == number else []
                row.append(
                    _cell(width, content, *_cell_properties(cell, number, lines[cell.row][1]))
                )
        rows[group].append(row)
    for group, made in rows.items():
        if group.tag == "thead" or group.css.get("break-after") == "avoid":
            keep_with_next(made)
        elif group.css.get("break-inside") == "avoid":
            keep_together(made)
    every = [row for made in rows.values() for row in made]
    has_header = lines[0][0].tag == "thead"
    return _table("DataTable", shape.widths, (shape.padding,) * 2, every, has_header)


def abreast(nodes: list[StyledNode], room: float, fill: Filler) -> Element:
    width = room / len(nodes)
    cells = [
        _cell(width, fill(node, width - GUTTER), w("tcBorders", border("top", node.border("top"))))
        for node in nodes
    ]
    row = w("tr", w("trPr", w("cantSplit")), *cells)
    return _table("TableNormal", [width] * len(nodes), (0, GUTTER), [row])


def boxed(node: StyledNode, room: float, fill: Filler) -> Element:
    above = w("tcMar", *(w(side, w=twips(5), type="dxa") for side in ("top", "bottom")))
    cell = _cell(room, fill(node, room - 2 * BOX_PADDING), shading(node.fill), above)
    return _table("TableNormal", [room], (BOX_PADDING,) * 2, [w("tr", cell)])


def _table(
    style: str,
    widths: list[float],
    padding: tuple[float, ...],
    rows: list[Element],
    has_header: bool = False,
) -> Element:
    sides = zip(("left", "right"), padding, strict=True)
    properties = w(
        "tblPr",
        w("tblStyle", val=style),
        w("tblW", w=sum(map(twips, widths)), type="dxa"),
        w("tblLayout", type="fixed"),
        w("tblCellMar", *(w(side, w=twips(points), type="dxa") for side, points in sides)),
        w("tblLook", val="0620" if has_header else "0600", firstRow=int(has_header)),
    )
    return w("tbl", properties, w("tblGrid", *(w("gridCol", w=twips(x)) for x in widths)), *rows)


def _row_properties(row: StyledNode, is_header: bool) -> Element:
    height = max((cell.length("height") or 0 for cell in row.elements), default=0)
    longest = max((len(" ".join(cell.text.split())) for cell in row.elements), default=0)
    return w(
        "trPr",
        w("cantSplit", val=None if longest <= LONGEST_UNSPLIT_ROW else 0),
        w("trHeight", val=twips(height), hRule="atLeast") if height else None,
        w("tblHeader") if is_header else None,
    )


def _cell_properties(cell: PlacedCell, number: int, row: StyledNode) -> list[Element | None]:
    node, fill = cell.node, cell.node.fill or row.fill
    lines = {side: node.border(side) for side in ("top", "left", "bottom", "right")}
    if node.has("cited"):
        lines, fill = dict.fromkeys(lines, Border(1, "solid", "1D2329")), fill or CITED_FILL
    drawn = [border(side, line) for side, line in lines.items() if line not in (None, HAIRLINE)]
    merge = "restart" if cell.row == number else "continue"
    return [
        w("gridSpan", val=cell.columns) if cell.columns > 1 else None,
        w("vMerge", val=merge) if cell.rows > 1 else None,
        w("tcBorders", *drawn) if drawn else None,
        shading(fill),
        w("vAlign", val="bottom") if node.css.get("vertical-align") == "bottom" else None,
    ]


def _cell(width: float, content: list[Element], *properties: Element | None) -> Element:
    if not content or is_table(content[-1]):  # Word requires a paragraph at the end
        content = [*content, paragraph("Gap" if content else "TableText")]
    return w("tc", w("tcPr", w("tcW", w=twips(width), type="dxa"), *properties), *content)
