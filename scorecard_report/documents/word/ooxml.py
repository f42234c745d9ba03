"""Make WordprocessingML elements. Word refuses a file whose properties are out of order."""

from typing import Any

from docx.oxml.ns import nsmap, qn
from docx.oxml.parser import oxml_parser

from scorecard_report.documents.word.cascade import Border

Element = Any
_W = {"w": nsmap["w"]}
# The schema's order, of the properties that are set after their paragraph is made.
_PARAGRAPH = [
    qn(f"w:{name}")
    for name in (
        *("pStyle", "keepNext", "keepLines", "pageBreakBefore", "widowControl", "numPr", "pBdr"),
        *("shd", "tabs", "spacing", "ind", "jc", "outlineLvl", "rPr"),
    )
]


def w(tag: str, /, *children: Element | None, **attributes: object) -> Element:
    """An element. A child or an attribute that is None is left out."""
    named = {qn(f"w:{key}"): str(value) for key, value in attributes.items() if value is not None}
    element = oxml_parser.makeelement(qn(f"w:{tag}"), named, _W)
    element.extend(child for child in children if child is not None)
    return element


def text_element(tag: str, text: str) -> Element:
    element = w(tag)
    element.text = text
    element.set(qn("xml:space"), "preserve")
    return element


def twips(points: float) -> int:
    return round(20 * points)


def paragraph(style: str, *content: Element) -> Element:
    return w("p", w("pPr", w("pStyle", val=style)), *content)


def set_property(paragraph: Element, new: Element) -> None:
    properties = paragraph[0]
    kept = [one for one in properties if one.tag != new.tag]
    properties[:] = sorted([*kept, new], key=lambda one: _PARAGRAPH.index(one.tag))


def is_table(block: Element) -> bool:
    return bool(block.tag == qn("w:tbl"))


def paragraphs_in(blocks: list[Element]) -> list[Element]:
    return [one for block in blocks for one in block.iter(qn("w:p"))]


def keep_with_next(blocks: list[Element]) -> None:
    for one in paragraphs_in(blocks):
        set_property(one, w("keepNext"))


def keep_together(blocks: list[Element]) -> None:
    """Paragraphs, tables or rows, on one page if they fit."""
    keep_with_next(blocks[:-1])
    if blocks and is_table(blocks[-1]):
        keep_with_next(blocks[-1].findall(qn("w:tr"))[:-1])


def shading(fill: str | None) -> Element | None:
    return w("shd", val="clear", color="auto", fill=fill) if fill else None


def border(tag: str, line: Border | None, space: int = 0) -> Element | None:
    if not line:
        return None
    kind = "single" if line.kind == "solid" else line.kind
    return w(tag, val=kind, sz=max(2, round(8 * line.width)), space=space, color=line.colour)


def field_start(code: str) -> list[Element]:
    parts = (w("fldChar", fldCharType="begin"), text_element("instrText", f" {code} "))
    return [w("r", part) for part in (*parts, w("fldChar", fldCharType="separate"))]


def field_end() -> Element:
    return w("r", w("fldChar", fldCharType="end"))
