"""The named styles, so that a reviewer can restyle the copy, and the numbering of its lists."""

from dataclasses import dataclass, replace

from scorecard_report.documents.location import FONT_FAMILY
from scorecard_report.documents.word.cascade import Border, Look
from scorecard_report.documents.word.ooxml import Element, border, twips, w
from scorecard_report.documents.word.text import half_points

HAIRLINE = Border(0.4, "solid", "DDE1E5")
INDENT = 14.0  # points, for each level of a list
SECTIONS, BULLETS = 1, 2  # the two numberings that every document has
_GREY = "55606A"
_LEVELS = range(9)


@dataclass(frozen=True)
class ParagraphStyle:
    name: str  # as Word knows it, if it is one of its own
    look: Look
    before: float = 0
    after: float = 0
    leads: bool = False  # whether it stays with what follows
    level: int | None = None  # in the outline


def paragraph_styles(accent: str) -> dict[str, ParagraphStyle]:
    body, small, bold = Look(), Look(8.8), Look(bold=True)
    return {
        "Normal": ParagraphStyle("Normal", body, after=5),
        "Title": ParagraphStyle("Title", Look(25, accent, True), 0, 10, True),
        "Subtitle": ParagraphStyle("Subtitle", Look(11.5, _GREY), 12, 0, True),
        "Heading1": ParagraphStyle("heading 1", Look(15, accent, True), 18, 7, True, 0),
        "Heading2": ParagraphStyle("heading 2", Look(11.5, bold=True), 12, 4, True, 1),
        "Heading3": ParagraphStyle("heading 3", bold, 8, 3, True, 2),
        "Heading4": ParagraphStyle("heading 4", bold, 8, 3, True, 3),
        "CoverHeading": ParagraphStyle("Cover Heading", Look(11, bold=True), 3, 3, True),
        "Caption": ParagraphStyle("caption", Look(9.2, bold=True), 9, 3, True),
        "TableText": ParagraphStyle("Table Text", small, 1, 1),
        "TableHeading": ParagraphStyle("Table Heading", replace(small, bold=True), 1, 1),
        "Note": ParagraphStyle("Note", Look(8.2, _GREY), 3, 7),
        "Picture": ParagraphStyle("Picture", body, 3, 5),
        "Legend": ParagraphStyle("Legend", Look(8, _GREY), 0, 1),
        "ListParagraph": ParagraphStyle("List Paragraph", body, after=3),
        "TOC1": ParagraphStyle("toc 1", body, 1.5, 1),
        "TOC2": ParagraphStyle("toc 2", small),
        "Header": ParagraphStyle("header", Look(7.5, _GREY)),
        "Footer": ParagraphStyle("footer", Look(7.5, _GREY)),
        "Gap": ParagraphStyle("Gap", Look(4)),  # between two tables, which Word would join
    }


def style_sheet(
    styles: dict[str, ParagraphStyle], width: float, numbered: bool, language: str, east_asian: str
) -> list[Element]:
    fonts = dict.fromkeys(("ascii", "hAnsi", "cs"), FONT_FAMILY)
    asian_language = language if language[:2] in ("zh", "ja", "ko") else "zh-CN"
    defaults = w(
        "rPr",
        w("rFonts", **fonts, eastAsia=east_asian),
        w("sz", val=half_points(Look())),
        w("lang", val="en-GB" if language == asian_language else language, eastAsia=asian_language),
    )
    return [
        w("docDefaults", w("rPrDefault", defaults)),
        *(_paragraph_style(key, style, width, numbered) for key, style in styles.items()),
        w("style", w("name", val="Normal Table"), type="table", default=1, styleId="TableNormal"),
        w(
            "style",
            w("name", val="Data Table"),
            w("basedOn", val="TableNormal"),
            w("tblPr", w("tblBorders", border("bottom", HAIRLINE), border("insideH", HAIRLINE))),
            type="table",
            styleId="DataTable",
        ),
    ]


def _paragraph_style(key: str, style: ParagraphStyle, width: float, numbered: bool) -> Element:
    look, is_section, is_contents = style.look, style.level == 0, key.startswith("TOC")
    tabs = w(
        "tabs",
        w("tab", val="left", pos=twips(18)) if key == "TOC1" else None,
        w("tab", val="right", leader="dot" if is_contents else None, pos=twips(width)),
    )
    # The font's own lines are 1.42 ems apart, which is loose, above all for a table.
    line = 240 if key == "Picture" else 216 if look.size < 9 else 228  # under 240 crops a picture
    spacing = {"before": twips(style.before), "after": twips(style.after)}
    return w(
        "style",
        w("name", val=style.name),
        w("basedOn", val="Normal") if key != "Normal" else None,
        w("next", val="Normal") if style.leads else None,
        w("qFormat"),
        w(
            "pPr",
            w("keepNext") if style.leads else None,
            w("keepLines") if style.leads else None,
            w("widowControl"),
            w("numPr", w("numId", val=SECTIONS)) if is_section and numbered else None,
            w("pBdr", border("bottom", Border(1.2, "solid", look.colour), 2))
            if is_section
            else None,
            tabs if is_contents or key in ("Header", "Footer") else None,
            w("spacing", **spacing, line=line, lineRule="auto"),
            w("ind", left=twips(28)) if key == "TOC2" else None,
            w("outlineLvl", val=style.level) if style.level is not None else None,
        ),
        w(
            "rPr",
            w("b") if look.bold else None,
            w("color", val=look.colour),
            w("sz", val=half_points(look)),
        ),
        type="paragraph",
        default=1 if key == "Normal" else None,
        styleId=key,
    )


def numbering(starts: list[int], numbered: bool) -> list[Element]:
    """For the sections, for bullets, and for each ordered list, which starts where it says."""
    sections = _level(0, "decimal", "%1", 1, 26, "Heading1" if numbered else None)
    bullets = [_level(depth, "bullet", "•") for depth in _LEVELS]
    ordered = [[_level(d, "decimal", f"%{d + 1}.", start) for d in _LEVELS] for start in starts]
    kinds = dict(enumerate([[sections], bullets, *ordered], SECTIONS))
    return [
        *(w("abstractNum", *levels, abstractNumId=key) for key, levels in kinds.items()),
        *(w("num", w("abstractNumId", val=key), numId=key) for key in kinds),
    ]


def _level(
    depth: int, form: str, text: str, start: int = 1, step: float = INDENT, style: str | None = None
) -> Element:
    return w(
        "lvl",
        w("start", val=start),
        w("numFmt", val=form),
        w("pStyle", val=style) if style else None,
        w("lvlText", val=text),
        w("pPr", w("ind", left=twips(step * (depth + 1)), hanging=twips(step))),
        ilvl=depth,
    )
