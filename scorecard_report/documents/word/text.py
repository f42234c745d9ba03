"""The content of a paragraph: runs of text, links, fields and bookmarks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn

from scorecard_report.documents.word.cascade import Border, Look, StyledNode
from scorecard_report.documents.word.ooxml import (
    Element,
    border,
    field_end,
    field_start,
    shading,
    text_element,
    w,
)
from scorecard_report.documents.word.pictures import Pictures

NO_PAGE_YET = "–"  # only a word processor knows where its pages break
Content = Sequence[StyledNode | str]


@dataclass(frozen=True)
class Ink:
    """The look of a run, and that of its paragraph's style, which it need not repeat."""

    look: Look
    style: Look
    fill: str | None = None
    box: Border | None = None
    underlined: bool = False
    raised: str | None = None

    def within(self, node: StyledNode) -> "Ink":
        return Ink(
            node.look,
            self.style,
            node.fill or self.fill,
            node.border("bottom") if node.border("left") else self.box,
            self.underlined or "underline" in node.css.get("text-decoration", ""),
            {"sup": "superscript", "sub": "subscript"}.get(node.tag, self.raised),
        )

    def run(self, text: str) -> Element:
        look, style = self.look, self.style
        properties = w(
            "rPr",
            w("b", val=int(look.bold)) if look.bold != style.bold else None,
            w("i", val=int(look.italic)) if look.italic != style.italic else None,
            w("color", val=look.colour) if look.colour != style.colour else None,
            w("sz", val=half_points(look)) if half_points(look) != half_points(style) else None,
            w("u", val="single") if self.underlined else None,
            border("bdr", self.box),
            shading(self.fill),
            w("vertAlign", val=self.raised) if self.raised else None,
        )
        run = w("r", properties if len(properties) else None)
        for part in filter(None, re.split("([\n\t])", text)):
            run.append(
                w("br") if part == "\n" else w("tab") if part == "\t" else text_element("t", part)
            )
        return run

    def field(self, code: str, shown: str) -> list[Element]:
        runs = [*field_start(code), self.run(shown), field_end()]
        for run in runs:  # an updated field takes the look of its code
            if run.find(qn("w:rPr")) is None:
                run[:0] = self.run("")
        return runs


def half_points(look: Look) -> int:
    """Rounded down, so that text fits the room that was measured for it."""
    return max(2, int(2 * look.size + 0.01))


def one_line(text: str) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")


class Bookmarks:
    """One for each id. Word allows few characters in a name, and hides one that starts with `_`."""

    def __init__(self, page: StyledNode) -> None:
        self._targets = {one.attributes["id"]: one for one in page.walk() if "id" in one.attributes}
        self._numbers = {name: number for number, name in enumerate(self._targets, 1)}
        self._waiting: list[int] = []
        self._starting: dict[StyledNode, list[int]] = {}
        for name, node in self._targets.items():
            while node.tag in ("thead", "tbody", "tfoot", "tr") and node.elements:
                node = node.elements[0]
            self._starting.setdefault(node, []).append(self._numbers[name])

    def name(self, link: StyledNode) -> str | None:
        href = link.attributes.get("href", "")
        number = self._numbers.get(href[1:]) if href.startswith("#") else None
        return f"_Ref{number:06}" if number else None

    def target(self, link: StyledNode) -> StyledNode:
        return self._targets[link.attributes["href"][1:]]

    def meet(self, node: StyledNode) -> None:
        """An element's bookmark goes on the first words inside it."""
        self._waiting += self._starting.pop(node, [])

    def around(self, runs: list[Element]) -> list[Element]:
        numbers, self._waiting = self._waiting, []
        starts = [w("bookmarkStart", id=number, name=f"_Ref{number:06}") for number in numbers]
        return [*starts, *runs, *(w("bookmarkEnd", id=number) for number in numbers)]


class Typesetter:
    def __init__(self, part: Any, bookmarks: Bookmarks, pictures: Pictures) -> None:
        self._part, self._bookmarks, self._pictures = part, bookmarks, pictures
        self._after_space = True
        self._room = 0.0
        self._sequence: str | None = None

    def runs(
        self, content: Content, ink: Ink, room: float, sequence: str | None = None
    ) -> list[Element]:
        """`sequence` is what Word should count a caption's number among: Table or Figure."""
        self._after_space, self._room, self._sequence = True, room, sequence
        runs = list(self._each(content, ink))
        texts = [text for run in runs for text in run.iter(qn("w:t"))]
        if texts:
            texts[-1].text = texts[-1].text.rstrip(" ")
        if texts and not texts[-1].text and runs[-1] is texts[-1].getparent():
            runs.pop()
        return self._bookmarks.around(runs) if runs else []

    def _each(self, content: Content, ink: Ink) -> Iterator[Element]:
        for one in content:
            if isinstance(one, StyledNode):
                self._bookmarks.meet(one)
                yield from self._element(one, ink.within(one))
            elif text := self._spaced(one, ink.look):
                yield ink.run(text)

    def _spaced(self, text: str, look: Look) -> str:
        if look.spaces in ("pre", "pre-wrap"):
            return text.removesuffix("\n")
        text = re.sub(r"[ \t\r\n]+", " ", text)
        text = text.lstrip(" ") if self._after_space else text
        self._after_space = text.endswith(" ") if text else self._after_space
        return text

    def _element(self, node: StyledNode, ink: Ink) -> Iterator[Element]:
        if node.tag == "br":
            self._after_space = True
            yield w("r", w("br"))
        elif node.tag in ("svg", "img"):
            draw = self._pictures.drawing if node.tag == "svg" else self._pictures.image
            self._after_space = False
            yield draw(node, self._room)
        elif not node.children and (line := node.border("top")):
            yield self._pictures.key(node, line)
        elif code := node.attributes.get("data-field"):
            self._after_space = False
            yield from ink.field(code, NO_PAGE_YET)
        elif node.has("number") and self._sequence:
            yield from self._number(node, ink)
        elif node.tag == "a":
            yield from self._link(node, ink)
        elif ink.box and node.border("left"):  # a badge, which has no padding but its spaces
            self._after_space = False
            yield ink.run(f" {one_line(node.text)} ".replace(" ", "\xa0"))
        else:
            yield from self._each(node.children, ink)
        if (node.length("margin-right") or 0) > 2:
            yield Ink(ink.style, ink.style).run("\u2003" if node.text else "\xa0")
            self._after_space = True

    def _number(self, node: StyledNode, ink: Ink) -> Iterator[Element]:
        parts = re.split(r"(\d+)", one_line(node.text))
        runs = []
        for part in filter(None, parts):
            code = rf"SEQ {self._sequence} \* ARABIC"
            runs += ink.field(code, part) if part.isdigit() else [ink.run(part)]
        self._after_space = False
        yield from self._bookmarks.around(runs)

    def _link(self, node: StyledNode, ink: Ink) -> Iterator[Element]:
        runs, href = list(self._each(node.children, ink)), node.attributes.get("href", "")
        if name := self._bookmarks.name(node):
            numbers = (one for one in self._bookmarks.target(node).walk() if one.has("number"))
            number = next(numbers, None)
            if number and one_line(number.text) == one_line(node.text):  # to follow a renumbering
                runs = [*field_start(rf"REF {name} \h \* MERGEFORMAT"), *runs, field_end()]
            yield w("hyperlink", *runs, anchor=name)
        elif re.match(r"(?i)(https?|mailto):", href):
            link = w("hyperlink", *runs)
            link.set(qn("r:id"), self._part.relate_to(href, RELATIONSHIP_TYPE.HYPERLINK, True))
            yield link
        else:
            yield from runs
