"""Charts, the keys of their legends and the logo, as pictures."""

import base64
import io
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import resvg_py
from docx.oxml.shape import CT_Inline
from docx.shared import Pt
from PIL import Image

from scorecard_report.documents.location import FONT_FAMILY
from scorecard_report.documents.word.cascade import Border, StyledNode
from scorecard_report.documents.word.fonts import FACES, advances, true_type
from scorecard_report.documents.word.ooxml import Element, w
from scorecard_report.errors import ScorecardError

PIXELS_PER_POINT = 3  # 216 to the inch
_SVG = "{http://www.w3.org/2000/svg}"
_DASHES = {"dashed": "4 2", "dotted": "1.3 1.5"}


class Pictures:
    def __init__(self, part: Any, scratch: Path, east_asian: list[str]) -> None:
        self._part, self._scratch, self._east_asian = part, scratch, east_asian
        self._count = 0

    def drawing(self, node: StyledNode, room: float) -> Element:
        """An `svg` element, as wide as the style sheet makes it."""
        assert node.svg is not None
        svg = deepcopy(node.svg)
        width = min(node.length("width", room) or room, room)
        if node.attributes.get("width", "").isdigit() and not node.is_block:
            width = min(width, 0.75 * int(node.attributes["width"]))
        svg.tail = None
        svg.attrib = {key: value for key, value in svg.items() if "/xmlns/" not in key}
        svg.set("font-family", f"'{FONT_FAMILY}'")
        foreign = not advances(False).keys() >= set("".join("".join(svg.itertext()).split()))
        if foreign:  # left to itself, resvg may take Japanese forms for Chinese words
            self._name_east_asian_font(svg)
        png = self._drawn(ElementTree.tostring(svg, "unicode"), width, system_fonts=foreign)
        described = (svg.findtext(f"{_SVG}{tag}") for tag in ("title", "desc"))
        words = [node.attributes.get("aria-label"), *described]
        return self._placed(png, width, ". ".join(dict.fromkeys(filter(None, words))))

    def key(self, node: StyledNode, line: Border) -> Element:
        """A legend's sample of a stroke, where a house template draws one as a border."""
        width = node.length("width") or 12
        svg = (
            f'<svg xmlns="{_SVG[1:-1]}" viewBox="0 0 {width} 6"><path d="M0 3H{width}" '
            f'stroke="#{line.colour}" stroke-width="{line.width}" '
            f'stroke-dasharray="{_DASHES.get(line.kind, "none")}"/></svg>'
        )
        return self._placed(self._drawn(svg, width), width, "")

    def image(self, node: StyledNode, room: float) -> Element:
        """An `img` element. As in the PDF, only a data: URL is loaded."""
        kind, _, data = node.attributes.get("src", "").partition(";base64,")
        widest = min(node.length("max-width", room) or room, room)
        try:
            content = base64.b64decode(data)
            if kind == "data:image/svg+xml":
                content = self._drawn(_self_contained(content), widest, system_fonts=True)
            picture = Image.open(io.BytesIO(content)).convert("RGBA")
        except (OSError, ValueError, ElementTree.ParseError, Image.DecompressionBombError):
            raise ScorecardError(
                "A picture in the document cannot be read. Check the logo; templates can load "
                "only data: URLs."
            ) from None
        tallest = node.length("max-height") or room
        width = min(0.75 * picture.width, widest, tallest * picture.width / picture.height)
        picture.thumbnail((2000, 2000))
        picture.save(png := io.BytesIO(), "PNG")
        return self._placed(png.getvalue(), width, node.attributes.get("alt", ""))

    def _name_east_asian_font(self, svg: ElementTree.Element) -> None:
        for text in svg.iter(f"{_SVG}text"):
            if any(ord(character) >= 0x2E80 for character in "".join(text.itertext())):
                text.set("font-family", ", ".join(map(repr, [*self._east_asian, FONT_FAMILY])))

    @cached_property
    def _font_files(self) -> list[str]:
        for face in FACES:
            (self._scratch / f"{face}.ttf").write_bytes(true_type(face))
        return [str(self._scratch / f"{face}.ttf") for face in FACES]

    def _drawn(self, svg: str, width: float, system_fonts: bool = False) -> bytes:
        png = resvg_py.svg_to_bytes(
            svg_string=svg,
            width=round(width * PIXELS_PER_POINT),
            dpi=96,
            skip_system_fonts=not system_fonts,
            font_files=self._font_files,
            font_family=FONT_FAMILY,
            sans_serif_family=FONT_FAMILY,
            serif_family=FONT_FAMILY,
        )
        return bytes(png)

    def _placed(self, png: bytes, width: float, words: str) -> Element:
        self._count += 1
        relation, image = self._part.get_or_add_image(io.BytesIO(png))
        size = Pt(width), Pt(width * image.px_height / image.px_width)
        inline = CT_Inline.new_pic_inline(self._count, relation, image.filename, *size)
        inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
        inline.docPr.set("descr", words)
        return w("r", w("drawing", inline))


def _self_contained(svg: bytes) -> str:
    """resvg would read any file on this machine that a logo names, into a copy that is sent out."""
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        for key, value in list(element.attrib.items()):
            if key.endswith("href") and not value.startswith(("#", "data:")):
                del element.attrib[key]
    return ElementTree.tostring(root, "unicode")
