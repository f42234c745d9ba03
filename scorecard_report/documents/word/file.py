"""Put a Word file together: its page, styles, settings, running lines and body."""

import io
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import docx
from docx.shared import Mm

from scorecard_report.documents.word.blocks import Flow, Surround
from scorecard_report.documents.word.cascade import StyledNode, read_page
from scorecard_report.documents.word.fonts import embed_fonts
from scorecard_report.documents.word.ooxml import Element, is_table, paragraph, w
from scorecard_report.documents.word.pictures import Pictures
from scorecard_report.documents.word.styles import numbering, paragraph_styles, style_sheet
from scorecard_report.documents.word.text import Bookmarks, Ink, Typesetter, one_line
from scorecard_report.settings.document import Style

PAPERS = {"A4": (210, 297), "Letter": (215.9, 279.4)}  # millimetres
MARGIN = 18
# By language: the font that Word has on Windows, then others that may draw a chart's words.
EAST_ASIAN = {
    "zh": ["Microsoft YaHei", "Noto Sans CJK SC", "PingFang SC"],
    "ja": ["Yu Gothic", "Noto Sans CJK JP", "Hiragino Sans"],
    "ko": ["Malgun Gothic", "Noto Sans CJK KR", "Apple SD Gothic Neo"],
}
_REGIONS = {"en": "en-GB", "zh": "zh-CN", "zh-Hans": "zh-CN"}
_UNUSED_PARTS = ("/thumbnail", "/stylesWithEffects", "/customXml", "/fontTable", "/webSettings")


def word_file(html: str, style: Style, built: str) -> bytes:
    """The page's elements `running-head` and `running-foot` become the header and the footer."""
    page, document = read_page(html), _blank_document()
    language = page.attributes.get("lang", "en").replace("_", "-")
    language = _REGIONS.get(language, language)
    east_asian = EAST_ASIAN.get(language[:2], EAST_ASIAN["zh"])
    styles, width = paragraph_styles(style.accent[1:].upper()), _set_page(document, style)
    numbered = _take_section_numbers(page)
    section, bookmarks = document.sections[0], Bookmarks(page)
    head, foot = _taken(page, "running-head"), _taken(page, "running-foot")
    unpaged = "".join(one_line(one.text) for one in _taken(page, "unpaged"))
    with TemporaryDirectory() as scratch:
        pictures = Pictures(document.part, Path(scratch), east_asian)
        typesetter = Typesetter(document.part, bookmarks, pictures)
        flow = Flow(styles, bookmarks, typesetter, unpaged)
        body = flow.inside(page, Surround(width))
        for margin, lines, name in (
            (section.header, head, "Header"),
            (section.footer, foot, "Footer"),
            (section.first_page_footer, foot, "Footer"),
        ):
            ink = Ink(styles[name].look, styles[name].look)
            made = [paragraph(name, *_running(line, typesetter, ink, width)) for line in lines]
            margin._element[:] = made or [paragraph(name)]
    document.element.body[:0] = body + [paragraph("Gap")] * (not body or is_table(body[-1]))
    document.styles.element[:] = style_sheet(styles, width, numbered, language, east_asian[0])
    document.part.numbering_part.element[:] = numbering(flow.list_starts, numbered)
    document.settings.element[:] = _settings(any(one.has("contents") for one in page.walk()))
    embed_fonts(document)
    about = document.core_properties
    about.title, about.language = one_line(page.attributes["title"])[:255], language
    about.author = about.last_modified_by = about.comments = ""
    about.created = about.modified = datetime.fromisoformat(built)
    document.save(content := io.BytesIO())
    return content.getvalue()


def _blank_document() -> Any:
    document = docx.Document()
    for relations in (document.part.rels, document.part.package.rels):
        for key in [key for key, one in relations.items() if one.reltype.endswith(_UNUSED_PARTS)]:
            del relations[key]
    return document


def _set_page(document: Any, style: Style) -> float:
    """Give the width of its text, in points."""
    section, (width, height) = document.sections[0], PAPERS[style.paper]
    section.page_width, section.page_height = Mm(width), Mm(height)
    section.left_margin = section.right_margin = section.top_margin = Mm(MARGIN)
    section.bottom_margin = Mm(MARGIN + 1)
    section.header_distance = section.footer_distance = Mm(9)
    section.different_first_page_header_footer = True
    return float(Mm(width - 2 * MARGIN).pt)


def _take_section_numbers(page: StyledNode) -> bool:
    """Word numbers the sections itself, so that a reviewer can add one. Say if it should."""
    headings = [one for one in page.walk() if one.tag == "h2"]
    numbers = [(one, part) for one in headings for part in one.elements if part.has("number")]
    if not numbers:  # a house template may leave the counting to its style sheet
        return any(one.has("numbered") for one in page.walk())
    if [part.text.strip() for _, part in numbers] != [str(n + 1) for n in range(len(headings))]:
        return False
    for heading, number in numbers:
        heading.children.remove(number)
    return True


def _taken(page: StyledNode, name: str) -> list[StyledNode]:
    """The lines of the element of this class, which leaves the page."""
    for parent in page.walk():
        if found := next((one for one in parent.elements if one.has(name)), None):
            parent.children.remove(found)
            return found.elements
    return []


def _running(line: StyledNode, typesetter: Typesetter, ink: Ink, width: float) -> list[Element]:
    """Its first element goes on the left, and a second on the right."""
    runs: list[Element] = []
    for node in line.walk():
        node.look = ink.look
    for side in line.elements:
        runs += [ink.run("\t")] * bool(runs) + typesetter.runs(side.children, ink, width)
    return runs


def _settings(has_contents: bool) -> list[Element]:
    word = "http://schemas.microsoft.com/office/word"
    return [
        w("embedTrueTypeFonts"),
        *([w("updateFields", val="true")] if has_contents else []),
        w("compat", w("compatSetting", name="compatibilityMode", uri=word, val=15)),
    ]
