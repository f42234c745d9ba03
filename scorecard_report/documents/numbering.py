"""Number a page's tables, figures and sections, as text that can be searched for and copied.

Only tags are read. Users' text is escaped, so it can hold none.
"""

import re
from collections import Counter

from markupsafe import escape

from scorecard_report.language import N_, translated

_NAMES = {"table": N_("Table %(number)s"), "figure": N_("Figure %(number)s")}
_FRAME = r'<div [^>]*?\bclass="table[ "]|<figure\b'
# A table or a figure, up to the start of its caption if that comes before any content.
_CAPTIONED = re.compile(
    rf"(?=(?:{_FRAME}))(?P<frame><[^>]*)"
    rf"(?P<between>>(?:[^<]*+(?!{_FRAME})<(?!thead|tbody|tr\b|svg|/figure|/table))*?"
    r"(?P<tag>caption|figcaption)\b[^>]*>)"
)
_NUMBERED = re.compile(r'<main [^>]*?\bclass="[^"]*\bnumbered\b')
_HEADING = re.compile(r"<h2\b[^>]*>")


def numbered(page: str) -> str:
    """Each caption starts with its number, and its table or figure gets an id if it has none."""
    counts: Counter[str] = Counter()

    def caption(found: re.Match[str]) -> str:
        kind = "table" if found["tag"] == "caption" else "figure"
        counts[kind] += 1
        anchor = "" if ' id="' in found["frame"] else f' id="{kind}-{counts[kind]}"'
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
