"""Fit words into a chart. SVG wraps nothing, so widths are estimated here."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from markupsafe import Markup

LINE = 11  # from one line to the next, in type of 10 units
TO_BASELINE = 3.3  # from the middle of a line
_CJK = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef"
# A line may break after a space or a CJK character, but not after a sign or before a closing mark.
_PIECES = re.compile(rf"(?:[<>≤≥] )?(?:[{_CJK}]|[^ {_CJK}]+)[;,，；、。）]* *")


class Label(NamedTuple):
    x: float
    y: float
    words: str
    anchor: str = "middle"
    turned: bool = False  # reads upwards


def plain_text(words: str) -> str:
    """A template's words come as markup, which could be neither measured nor cut."""
    return " ".join((words.unescape() if isinstance(words, Markup) else str(words)).split())


@cache
def _advance(character: str) -> float:
    """A little over Source Sans's, since a notebook may have only a wider font."""
    if combining(character):
        return 0
    if east_asian_width(character) in "WF" or character in "…—" or ord(character) > 0x2265:
        return 10
    if character in " .,:;'!|ijlI":
        return 2.7
    if character in "()[]-/frt":
        return 3.5
    if character in "%@mwMWæœÆŒжмфшщыюЖМФШЩЫЮ":
        return 8.6
    return 6.7 if character.isupper() or character == "&" else 5.4


def _advances(words: str) -> list[float]:
    """Among Chinese, Latin letters may be drawn in the Chinese font, where they are wider."""
    mixed = re.search(f"[{_CJK}]", words)
    return [one * 1.12 if mixed and one < 10 else one for one in map(_advance, words)]


def width_of(words: str) -> float:
    return sum(_advances(words))


def _fitting(words: str, room: float) -> int:
    """How many characters fit."""
    for count, advance in enumerate(_advances(words)):
        room -= advance
        if room < -1e-6:
            return count
    return len(words)


def shortened(words: str, room: float) -> str:
    words = plain_text(words)
    if _fitting(words, room) == len(words):
        return words
    return words[: _fitting(words, room - _advance("…"))].rstrip(" ;,") + "…"


def wrapped(words: str, room: float, most: int) -> list[str]:
    """At most so many lines, the last cut short if need be."""
    rest = plain_text(words)
    lines: list[str] = []
    while len(lines) < most - 1 and (fits := _fitting(rest, room)) < len(rest):
        ends = (piece.end() for piece in _PIECES.finditer(rest[: fits + 2]))
        cut = max((end for end in ends if len(rest[:end].rstrip()) <= fits), default=max(fits, 1))
        lines.append(rest[:cut].rstrip())
        rest = rest[cut:].lstrip()
    return [*lines, shortened(rest, room)] if rest else lines


def stacked(lines: Sequence[str], x: float, top: float, anchor: str = "middle") -> list[Label]:
    first = top + LINE / 2 + TO_BASELINE
    return [Label(x, first + i * LINE, line, anchor) for i, line in enumerate(lines)]


def spaced_out(
    wanted: Sequence[float], sizes: Sequence[float], start: float, end: float
) -> list[float]:
    """Move things, whose middles are wanted in rising order, just enough to clear one another."""
    runs: list[tuple[float, float, list[float]]] = []  # start, size, the starts that each asks for
    for middle, size in zip(wanted, sizes, strict=True):
        asked, length = [middle - size / 2], size
        while True:
            first = max(min(sum(asked) / len(asked), end - length), start)
            if not runs or runs[-1][0] + runs[-1][1] <= first:
                break
            _, before, theirs = runs.pop()
            asked, length = theirs + [one - before for one in asked], before + length
        runs.append((first, length, asked))
    middles: list[float] = []
    for first, _, asked in runs:
        for size in sizes[len(middles) : len(middles) + len(asked)]:
            middles.append(first + size / 2)
            first += size
    return middles
