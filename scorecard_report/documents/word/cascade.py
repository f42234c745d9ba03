"""Read a page into a tree whose elements know how the page's own style sheet makes them look."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from xml.etree import ElementTree

import cssselect2
import tinycss2
import tinyhtml5
from tinycss2.color3 import parse_color

REM = 10.0  # points
_POINTS = {"pt": 1, "px": 0.75, "mm": 72 / 25.4, "cm": 72 / 2.54, "in": 72, "rem": REM}
_LINES = ("solid", "dashed", "dotted", "double")
_SIDES = ("top", "right", "bottom", "left")
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_BROWSER = """
head, script, style, template, button, input, select, [hidden] { display: none }
body, main, header, footer, nav, section, article, aside, div, p, h1, h2, h3, h4, h5, h6, ul, ol,
li, dl, dt, dd, blockquote, pre, hr, figure, figcaption, details, summary, table { display: block }
b, strong, th, dt, summary { font-weight: bold }
i, em, cite { font-style: italic }
pre { white-space: pre }
blockquote { border-left: 2pt solid #c5ccd3 }
hr { border-top: 0.5pt solid #c5ccd3 }
"""


@dataclass(frozen=True)
class Look:
    """What text inherits."""

    size: float = REM
    colour: str = "1D2329"
    bold: bool = False
    italic: bool = False
    align: str = "left"
    spaces: str = "normal"


@dataclass(frozen=True)
class Border:
    width: float
    kind: str
    colour: str


@dataclass(eq=False)
class StyledNode:
    tag: str
    attributes: dict[str, str]
    css: dict[str, str]
    look: Look
    children: list["StyledNode | str"] = field(default_factory=list)
    svg: ElementTree.Element | None = None

    def has(self, name: str) -> bool:
        return name in self.attributes.get("class", "").split()

    @property
    def is_block(self) -> bool:
        return self.css.get("display") in ("block", "flex", "grid", "list-item", "table")

    @property
    def elements(self) -> list["StyledNode"]:
        return [child for child in self.children if isinstance(child, StyledNode)]

    def walk(self) -> Iterator["StyledNode"]:
        yield self
        for child in self.elements:
            yield from child.walk()

    @property
    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    @property
    def fill(self) -> str | None:
        return _colour_in(self.css.get("background-color", ""))

    def length(self, name: str, whole: float = 0) -> float | None:
        """In points. A percentage is of `whole`."""
        return _length(self.css.get(name, ""), self.look.size, whole)

    def border(self, side: str) -> Border | None:
        kind, width = self.css.get(f"border-{side}-style"), self.length(f"border-{side}-width")
        colour = _colour_in(self.css.get(f"border-{side}-color", "")) or self.look.colour
        return Border(width, kind, colour) if width and kind and kind in _LINES else None


def read_page(page: str) -> StyledNode:
    """The `html` element, less whatever is not displayed."""
    root = tinyhtml5.parse(_NOT_XML.sub(" ", page), namespace_html_elements=False)
    sheets = [_matcher(_BROWSER), _matcher("".join(one.text or "" for one in root.iter("style")))]
    found = _node(cssselect2.ElementWrapper.from_html_root(root), sheets, Look())
    assert found
    found.attributes["title"] = _NOT_XML.sub(" ", root.findtext("head/title") or "")
    return found


def _matcher(sheet: str) -> cssselect2.Matcher:
    matcher = cssselect2.Matcher()
    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type != "qualified-rule":
            continue
        try:
            selectors = cssselect2.compile_selector_list(rule.prelude)
        except cssselect2.SelectorError:  # a browser, too, drops a rule that it cannot read
            continue
        declared = _declarations(rule.content)
        for selector in selectors:
            matcher.add_selector(selector, declared)
    return matcher


def _declarations(source: Any) -> dict[str, str]:
    found: dict[str, str] = {}
    for one in tinycss2.parse_blocks_contents(source):
        if one.type == "declaration":
            found |= _longhands(one.lower_name, tinycss2.serialize(one.value).strip())
    return found


def _longhands(name: str, value: str) -> dict[str, str]:
    if name == "background":
        return {"background-color": value}
    border = re.fullmatch(r"border(?:-(top|right|bottom|left))?(?:-(color|style|width))?", name)
    if not border:
        return {name: value}
    words = value.split()
    parts = {
        "width": next((word for word in words if _length(word, REM, 0) is not None), ""),
        "style": next((word for word in words if word in _LINES), ""),
        "color": value,
    }
    return {
        f"border-{side}-{part}": parts[part]
        for side in ([border[1]] if border[1] else _SIDES)
        for part in ([border[2]] if border[2] else parts)
    }


def _node(wrapper: Any, sheets: list[cssselect2.Matcher], inherited: Look) -> StyledNode | None:
    element = wrapper.etree_element
    css: dict[str, str] = {}
    for sheet in sheets:
        for _, _, pseudo, declared in sheet.match(wrapper):
            if not pseudo:
                css |= declared
    if inline := element.get("style"):
        css |= _declarations(inline)
    if css.get("display") == "none":
        return None
    attributes = {key: _NOT_XML.sub(" ", value) for key, value in element.attrib.items()}
    node = StyledNode(wrapper.local_name, attributes, css, _look(css, inherited))
    if node.tag == "svg":
        node.svg = element
        return node
    children, parts = wrapper.iter_children(), [element.text]
    for child in element:  # a comment is not wrapped, but text may follow it
        parts.append(_node(next(children), sheets, node.look) if isinstance(child.tag, str) else "")
        parts.append(child.tail)
    node.children = [
        _NOT_XML.sub(" ", one) if isinstance(one, str) else one for one in parts if one
    ]
    return node


def _look(css: dict[str, str], parent: Look) -> Look:
    if not css:
        return parent
    weight, slant = css.get("font-weight"), css.get("font-style")
    return replace(
        parent,
        size=_length(css.get("font-size", ""), parent.size, parent.size) or parent.size,
        colour=_colour_in(css.get("color", "")) or parent.colour,
        bold=weight in ("bold", "bolder", "600", "700", "800", "900") if weight else parent.bold,
        italic=slant == "italic" if slant else parent.italic,
        align=css.get("text-align", parent.align),
        spaces=css.get("white-space", parent.spaces),
    )


def _length(value: str, em: float, whole: float) -> float | None:
    found = re.fullmatch(r"(\d*\.?\d+)([a-z%]*)", value)
    unit = found and (_POINTS | {"em": em, "%": whole / 100, "": 0}).get(found[2])
    return None if not found or unit is None else float(found[1]) * unit


def _colour_in(value: str) -> str | None:
    """The first colour of a value, as it shows on white paper."""
    for token in tinycss2.parse_component_value_list(value) if value else ():
        colour = parse_color(token)
        if isinstance(colour, tuple) and colour[3]:
            *channels, alpha = colour
            return "".join(f"{round(255 * (1 - alpha + alpha * one)):02X}" for one in channels)
    return None
