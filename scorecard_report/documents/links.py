"""Lead each finding on a numbered page to its evidence, and mark the cells that it cites.

Templates leave comments as markers. Users' text is escaped, so it can hold none.
"""

import re
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from scorecard_report.documents.citations import Citations
from scorecard_report.documents.numbering import Place, places_in, sections_in

MOST_LINKS = {"full": 5, "short": 3}
_CITED = re.compile(r"<!--(cell|chart) ([\d ]+)-->")
_SEE = re.compile(r"<!--see (\w+) (full|short|gist)-->")

Edit = tuple[int, int, str]  # what replaces the page from one position to another


@dataclass(frozen=True)
class _Printed:
    """One place in which a citation's cells, or its chart, are printed."""

    place: Place
    section: str
    cells: list[int]  # the position of each one's marker


def with_links(page: str, citations: Citations, words: Any, is_report: bool) -> str:
    """`words` has the macros of links.j2. A page that is not the report refers to that."""
    sections = sections_in(page) if is_report else []
    starts = [one.start for one in sections]

    def section_at(position: int) -> str:
        return sections[found - 1].id if (found := bisect(starts, position)) else ""

    places = places_in(page)
    printed: dict[int, dict[Place, _Printed]] = defaultdict(dict)
    edits: list[Edit] = []
    for marker in _CITED.finditer(page):
        edits.append((*marker.span(), ""))
        if place := _place_of(marker, places):
            for number in map(int, marker[2].split()):
                one = _Printed(place, section_at(place.start), [])
                one = printed[number].setdefault(place, one)
                one.cells.extend([marker.start()] if marker[1] == "cell" else [])

    targets: dict[str, dict[Place, None]] = defaultdict(dict)
    marked: dict[Place, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number in sorted(printed):
        finding, citation = citations.cited[number]
        home = citations.section_of(finding.code)
        # The summary repeats figures that a section gives with their intervals and tests.
        best = min(
            printed[number].values(),
            key=lambda one: (one.section != home, one.section == "summary"),
        )
        targets[finding.code][best.place] = None
        if finding.raised and citation.marks and best.cells:
            marked[best.place][finding.code] += best.cells
    for place, by_code in marked.items():
        edits += [_marked(page, cell) for cell in set().union(*by_code.values())]
        end = page.index("</table>", place.start) + len("</table>")
        edits.append((end, end, words.key(list(by_code))))

    in_full = {code for code, form in _SEE.findall(page) if form != "gist"}

    def reference(code: str, form: str, position: int) -> str:
        if code not in citations.findings:
            return ""
        home, raised = citations.section_of(code), citations.findings[code].raised
        found = list(targets[code])
        if not found and not is_report:
            is_repeat = form == "gist" and code in in_full  # a short paper need say it only once
            return "" if is_repeat else words.elsewhere(home, form == "gist")
        found = found or [one for one in sections if one.id == home != section_at(position)]
        if not found:  # the reader is in that section already
            return ""
        if form == "gist":
            return words.aside(found[0])
        most = MOST_LINKS[form] if raised else 1
        return words.see(found[:most], len(found[most:]) if raised else 0)

    edits += [(*see.span(), reference(see[1], see[2], see.start())) for see in _SEE.finditer(page)]
    return _edited(page, edits)


def _place_of(marker: re.Match[str], places: list[Place]) -> Place | None:
    """The table around a cell's marker, or the figure after a chart's."""
    after = bisect(places, marker.start(), key=lambda place: place.start)
    if marker[1] == "chart":
        return next((place for place in places[after:] if place.kind == "figure"), None)
    place = places[after - 1] if after else None
    if place and place.kind == "table":
        is_inside = marker.string.find("</table>", place.start, marker.start()) < 0
        return place if is_inside else None
    return None


def _marked(page: str, marker: int) -> Edit:
    start = max(page.rfind(tag, 0, marker) for tag in ("<td", "<th"))
    end = page.index(">", start)
    tag, had_class = re.subn(r'( class="[^"]*)"', r'\1 cited"', page[start:end])
    return start, end, tag if had_class else tag + ' class="cited"'


def _edited(page: str, edits: list[Edit]) -> str:
    parts, done = [], 0
    for start, end, text in sorted(edits):
        parts += [page[done:start], text]
        done = end
    return "".join([*parts, page[done:]])
