"""Give the contents and the links to evidence their page numbers without a second layout.

For `target-counter`, WeasyPrint lays out again each page that has such a link, and all those whose
breaks then move. Here the page is laid out with room for the numbers, which are then filled in.
"""

import re
from collections.abc import Callable
from typing import Any

_COUNTER = re.compile(
    r"^((?:\.see|\.contents a|\.parts a)::after \{[^}]*)target-counter\(attr\(href\), page\)", re.M
)
_ROOM = "00"
_DIGIT_WIDTH = 0.497  # of the font's size


def with_page_numbers(lay_out: Callable[[str], Any], html: str) -> Any:
    """The laid-out document."""
    head, end, body = html.partition("</head>")
    document = lay_out(_COUNTER.sub(rf'\g<1>"{_ROOM}"', head) + end + body)
    try:
        _fill_in(document.pages)
    except AttributeError:  # boxes are not WeasyPrint's public interface, so they may change
        return lay_out(html)
    return document


def _fill_in(pages: list[Any]) -> None:
    numbers: dict[str, str] = {}
    for number, page in enumerate(pages, 1):
        for anchor in page.anchors:
            numbers.setdefault(f"#{anchor}", str(number))
    for page in pages:
        for line in _lines(page._page_box):
            shift = 0.0  # a shorter number would leave a gap
            for box in line.descendants():
                box.position_x += shift
                if _is_waiting(box):
                    text = numbers.get(box.element.get("href"), "?")
                    box.text = box.pango_layout.text = box.pango_layout.text.replace(_ROOM, text)
                    longer = (len(text) - len(_ROOM)) * _DIGIT_WIDTH * box.style["font_size"]
                    shift += longer
                    if box.style["text_align_all"] == "right":
                        box.position_x -= longer


def _lines(page: Any) -> list[Any]:
    return [box for box in page.descendants() if type(box).__name__ == "LineBox"]


def _is_waiting(box: Any) -> bool:
    return box.element_tag == "a::after" and _ROOM in getattr(box, "text", "")
