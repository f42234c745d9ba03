"""The flow of a document: paragraphs, headings, lists, contents, and where pages may break."""

from dataclasses import dataclass, replace
from itertools import groupby

from docx.oxml.ns import qn

from scorecard_report.documents.word import tables
from scorecard_report.documents.word.cascade import Border, Look, StyledNode
from scorecard_report.documents.word.ooxml import (
    Element,
    border,
    field_end,
    field_start,
    is_table,
    keep_together,
    keep_with_next,
    paragraph,
    paragraphs_in,
    set_property,
    twips,
    w,
)
from scorecard_report.documents.word.styles import BULLETS, INDENT, ParagraphStyle
from scorecard_report.documents.word.text import (
    NO_PAGE_YET,
    Bookmarks,
    Content,
    Ink,
    Typesetter,
    one_line,
)

_HEADINGS = {"h1": "Title", "h2": "Heading1", "h3": "Heading2", "h4": "Heading3"}
_HEADINGS |= {"h5": "Heading4", "h6": "Heading4"}
_CLASSES = {"kicker": "Subtitle", "note": "Note", "legend": "Legend"}
_SEQUENCES = {"caption": "Table", "figcaption": "Figure"}
_ALIGNMENTS = {"right": "right", "end": "right", "center": "center"}
_AFTER_TABLE = 8  # points


@dataclass(frozen=True)
class Surround:
    """What the elements around a paragraph make of it."""

    room: float
    style: str = "Normal"
    bar: Border | None = None  # down its left side
    depth: int = 0  # in lists
    on_cover: bool = False


class Flow:
    def __init__(
        self,
        styles: dict[str, ParagraphStyle],
        bookmarks: Bookmarks,
        typesetter: Typesetter,
        unpaged: str,
    ) -> None:
        """`unpaged` ends the contents, until they are updated and have page numbers."""
        self._unpaged = unpaged
        self._styles, self._bookmarks, self._typesetter = styles, bookmarks, typesetter
        self.list_starts: list[int] = []

    def inside(self, node: StyledNode, place: Surround) -> list[Element]:
        self._bookmarks.meet(node)
        blocks: list[Element] = []
        before: dict[str, str] = {}
        for is_block, group in groupby(node.children, _is_block):
            run = list(group)
            for child in run if is_block else [None]:
                if isinstance(child, StyledNode):
                    made, css = self._block(child, place), child.css
                else:
                    made, css = self._paragraph(run, node, place), {}
                if made:
                    self._join(blocks, made, before.get("break-after"), css.get("break-before"))
                    before = css
        return blocks

    def _join(self, blocks: list[Element], more: list[Element], *breaks: str | None) -> None:
        if blocks and is_table(more[0]) and (is_table(blocks[-1]) or "page" in breaks):
            more = [paragraph("Gap"), *more]
        elif blocks and is_table(blocks[-1]) and _style_of(more[0]) in ("Normal", "TOC1"):
            set_property(more[0], w("spacing", before=twips(_AFTER_TABLE)))
        if blocks and "page" in breaks:
            set_property(more[0], w("pageBreakBefore"))
        elif blocks and "avoid" in breaks:
            keep_with_next([blocks[-1][-1] if is_table(blocks[-1]) else blocks[-1]])
        blocks += more

    def _block(self, node: StyledNode, outer: Surround) -> list[Element]:
        self._bookmarks.meet(node)
        place = replace(
            outer,
            style=self._style(node, outer),
            bar=node.border("left") or outer.bar,
            on_cover=outer.on_cover or node.has("cover"),
        )
        if node.tag in ("svg", "img"):
            blocks = self._paragraph([node], node, replace(place, style="Picture"))
        elif node.tag == "hr":
            blocks = [paragraph("Gap")]
            set_property(blocks[0], w("pBdr", border("bottom", node.border("top"))))
        elif node.has("contents"):
            blocks = self._contents(node)
        elif node.tag in ("ul", "ol") and not node.has("legend"):
            blocks = self._list(node, place)
        elif node.tag == "table":
            blocks = self._table(node, place)
        elif _is_row(node):
            blocks = [tables.abreast(node.elements, place.room, self._filler(place))]
        elif node.fill not in (None, "FFFFFF"):
            blocks = [tables.boxed(node, place.room, self._filler(place))]
        else:
            blocks = self.inside(node, place)
        if node.css.get("break-inside") == "avoid":
            keep_together(blocks)
        return blocks

    def _style(self, node: StyledNode, outer: Surround) -> str:
        if node.tag in _HEADINGS:  # those of the cover are not among the contents
            return "CoverHeading" if outer.on_cover and node.tag != "h1" else _HEADINGS[node.tag]
        if node.tag in _SEQUENCES:
            return "Caption"
        if outer.style.startswith("Table"):
            return outer.style
        return next((style for name, style in _CLASSES.items() if node.has(name)), outer.style)

    def _filler(self, place: Surround) -> tables.Filler:
        def fill(node: StyledNode, room: float) -> list[Element]:
            style = "TableText" if node.tag in ("td", "th") else place.style
            style = "TableHeading" if node.tag == "th" and node.look.bold else style
            style = "Legend" if node.tag == "p" and place.style == "Normal" else style
            inner = Surround(room, style, on_cover=place.on_cover)
            self._bookmarks.meet(node)
            return self._table(node, inner) if node.tag == "table" else self.inside(node, inner)

        return fill

    def _paragraph(self, content: Content, owner: StyledNode, place: Surround) -> list[Element]:
        style = self._styles[place.style]
        ink = Ink(owner.look, owner.look if style.leads else style.look)
        runs = self._typesetter.runs(content, ink, place.room, _SEQUENCES.get(owner.tag))
        if not runs:
            return []
        made = paragraph(place.style, *runs)
        if place.bar:
            set_property(made, w("pBdr", border("left", place.bar, 4)))
        if indent := place.depth * INDENT + (6 if place.bar else 0):
            set_property(made, w("ind", left=twips(indent)))
        if alignment := _ALIGNMENTS.get(owner.look.align):
            set_property(made, w("jc", val=alignment))
        if owner.css.get("break-inside") == "avoid":
            set_property(made, w("keepLines"))
        return [made]

    def _table(self, node: StyledNode, place: Surround) -> list[Element]:
        captions = (one for one in node.elements if one.tag == "caption")
        blocks = [made for one in captions for made in self._block(one, place)]
        table = tables.data_table(node, place.room, self._filler(place))
        return blocks if table is None else [*blocks, table]

    def _list(self, node: StyledNode, place: Surround) -> list[Element]:
        kind = BULLETS
        if node.tag == "ol":
            start = node.attributes.get("start", "")
            self.list_starts.append(int(start) if start.isdecimal() else 1)
            kind += len(self.list_starts)
        style = "ListParagraph" if place.style == "Normal" else place.style
        depth, blocks = min(place.depth, 8), []
        for item in node.elements:
            made = self.inside(item, replace(place, style=style, depth=depth + 1))
            if not made or is_table(made[0]) or made[0][0].find(qn("w:numPr")) is not None:
                made.insert(0, paragraph(style))
            if "none" not in (node.css.get("list-style"), node.css.get("list-style-type")):
                set_property(made[0], w("numPr", w("ilvl", val=depth), w("numId", val=kind)))
                set_property(
                    made[0], w("ind", left=twips(INDENT * (depth + 1)), hanging=twips(INDENT))
                )
            blocks += made
        return blocks

    def _contents(self, node: StyledNode) -> list[Element]:
        """Word's own table of contents, with the page's entries in it until it is updated."""
        nested = {
            one
            for inner in node.elements
            for below in inner.elements
            if below.tag in ("ol", "ul")
            for one in below.walk()
        }
        ink, lines = Ink(Look(), Look()), []
        for link in node.walk():
            if name := self._bookmarks.name(link):
                parts = (
                    one_line(one if isinstance(one, str) else one.text) for one in link.children
                )
                words = ink.run("\t".join(filter(None, parts)) + "\t")
                entry = w(
                    "hyperlink", words, *ink.field(rf"PAGEREF {name} \h", NO_PAGE_YET), anchor=name
                )
                lines.append(paragraph("TOC2" if link in nested else "TOC1", entry))
        if lines:
            lines += [paragraph("Note", ink.run(self._unpaged))] if self._unpaged else []
            set_property(lines[0], w("pageBreakBefore"))  # in one column, they overrun the cover
            lines[0][1:1] = field_start(rf'TOC \o "1-{2 if nested else 1}" \h \z')
            lines[-1].append(field_end())
        return lines


def _is_block(child: StyledNode | str) -> bool:
    return isinstance(child, StyledNode) and child.is_block


def _is_row(node: StyledNode) -> bool:
    loose = "".join(child for child in node.children if isinstance(child, str)).strip()
    across = node.css.get("display") == "flex" and node.css.get("flex-direction") != "column"
    blocks = bool(node.elements) and all(one.is_block for one in node.elements)
    return across and blocks and not loose and not node.has("legend")


def _style_of(block: Element) -> str:
    return str(paragraphs_in([block])[0][0][0].get(qn("w:val")))
