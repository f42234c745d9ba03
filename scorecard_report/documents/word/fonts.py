"""The documents' font as TrueType: to measure text, to draw charts, and to travel in the file."""

import hashlib
import io
import uuid
from functools import cache
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.oxml import serialize_part_xml
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import qn
from fontTools.ttLib import TTFont

from scorecard_report.documents.location import FONT_FAMILY, FONTS, templates_folder
from scorecard_report.documents.word.cascade import Look
from scorecard_report.documents.word.ooxml import w

FACES = dict(zip(("Regular", "Bold", "Italic"), FONTS, strict=True))
STAND_IN = "Calibri"  # as narrow, for a reader that ignores embedded fonts
_TYPES = "application/vnd.openxmlformats-officedocument"


@cache
def true_type(face: str) -> bytes:
    """Word knows only regular and bold, so the semibold face goes as the family's bold."""
    font = TTFont(templates_folder() / FACES[face], recalcTimestamp=False, recalcBBoxes=False)
    font.flavor = None
    if face == "Bold":
        for record in font["name"].names:
            if name := {1: FONT_FAMILY, 2: face, 17: face}.get(record.nameID):
                record.string = name
        font["OS/2"].usWeightClass = 700
        font["OS/2"].fsSelection = font["OS/2"].fsSelection & ~0x40 | 0x20
        font["head"].macStyle |= 1
    content = io.BytesIO()
    font.save(content)
    return content.getvalue()


@cache
def advances(bold: bool) -> dict[str, float]:
    """The width of each character that the font has, in ems."""
    font = TTFont(io.BytesIO(true_type("Bold" if bold else "Regular")))
    em, metrics = font["head"].unitsPerEm, font["hmtx"]
    return {chr(code): metrics[glyph][0] / em for code, glyph in font.getBestCmap().items()}


def text_width(text: str, look: Look) -> float:
    """In points. A character from another font, such as a Chinese one, is taken as square."""
    known = advances(look.bold)
    return look.size * sum(known.get(character, 1) for character in text)


def embed_fonts(document: Any) -> None:
    package = document.part.package
    table = Part(PackURI("/word/fontTable.xml"), f"{_TYPES}.wordprocessingml.fontTable+xml")
    entry = w("font", w("altName", val=STAND_IN), w("family", val="swiss"), name=FONT_FAMILY)
    for number, face in enumerate(FACES, 1):
        key = uuid.UUID(bytes=hashlib.sha256(true_type(face)).digest()[:16])
        part = Part(
            PackURI(f"/word/fonts/font{number}.odttf"),
            f"{_TYPES}.obfuscatedFont",
            _obfuscated(true_type(face), key),
            package,
        )
        entry.append(w(f"embed{face}", fontKey=f"{{{str(key).upper()}}}"))
        entry[-1].set(qn("r:id"), table.relate_to(part, RELATIONSHIP_TYPE.FONT))
    table._blob = serialize_part_xml(w("fonts", entry))
    document.part.relate_to(table, RELATIONSHIP_TYPE.FONT_TABLE)


def _obfuscated(font: bytes, key: uuid.UUID) -> bytes:
    """As ECMA-376 requires of an embedded font: its first 32 bytes, masked by the reversed key."""
    return bytes(a ^ b for a, b in zip(font[:32], key.bytes[::-1] * 2, strict=True)) + font[32:]
