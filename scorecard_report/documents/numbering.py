"""Number a page's tables, figures and sections, as text that can be searched for and copied.

Only tags are read. Users' text is escaped, so it can hold none.
"""

import re
from collections import Counter
from dataclasses import dataclass

from markupsafe import Markup, escape

from scorecard_report.language import N_, translated

_NAMES = {"table": N_("Table %(number)s"), "figure": N_("Figure %(number)s")}
_KINDS = {"caption": "table", "figcaption": "figure"}
_FRAME = r'<div [^>]*?\bclass="table[ "]|<figure\b'
# A table or a figure, up to the start of its caption if that comes before any content.
_CAPTIONED = re.compile(
    rf"(?=(?:{_FRAME}))(?P<frame><[^>]*)"
    rf"(?P<between>>(?:[^<]*+(?!{_FRAME})<(?!thead|tbody|tr\b|svg|/figure|/table))*?"
    r"(?P<tag>caption|figcaption)\b[^>]*>)"
)
_NUMBERED = re.compile(r'<main [^>]*?\bclass="[^"]*\bnumbered\b')
_HEADING = re.compile(r"<h2\b[^>]*>")
_SECTION = re.compile(r"(?P<frame><section\b[^>]*)>\s*<h2\b[^>]*>")
_ID = re.compile(r' id="([^"]*)"')
_NUMBER = re.compile(r'<span class="number">([^<]*)</span>')


@dataclass(frozen=True)
class Place:
    """Something with a number, to which a link can lead."""

    kind: str  # table, figure or section
    id: str
    name: Markup
    start: int  # in the page


def numbered(page: str) -> str:
    """Each caption starts with its number, and its table or figure gets an id if it has none."""
    counts: Counter[str] = Counter()

    def caption(found: re.Match[str]) -> str:
        kind = _KINDS[found["tag"]]
        counts[kind] += 1
        anchor = "" if _ID.search(found["frame"]) else f' id="{kind}-{counts[kind]}"'
        name = translated(_NAMES[kind]) % {"number": counts[kind]}
        return f"{found['frame']}{anchor}{found['between']}{_number(name)}"

    def heading(found: re.Match[str]) -> str:
        counts["section"] += 1
        return found[0] + _number(str(counts["section"]))

    page = _CAPTIONED.sub(caption, page)
    if main := _NUMBERED.search(page):
        return page[: main.end()] + _HEADING.sub(heading, page[main.end() :])
    return page


def _number(name: str) -> str:
    return f'<span class="number">{escape(name)}</span> '


def places_in(page: str) -> list[Place]:
    """The tables and figures of a numbered page, in order."""
    found = (_place(_KINDS[one["tag"]], one) for one in _CAPTIONED.finditer(page))
    return list(filter(None, found))


def sections_in(page: str) -> list[Place]:
    return list(filter(None, (_place("section", one) for one in _SECTION.finditer(page))))


def _place(kind: str, found: re.Match[str]) -> Place | None:
    anchor, number = _ID.search(found["frame"]), _NUMBER.match(found.string, found.end())
    return Place(kind, anchor[1], Markup(number[1]), found.start()) if anchor and number else None
