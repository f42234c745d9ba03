"""Bins as documents name them. The labels that a pack stores are `Bin.label`, and never change."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from scorecard_report.binning.bins import LEVELS_IN_LABEL, Bin, Bins, closed_above
from scorecard_report.binning.usual import Limits
from scorecard_report.book.labels import readable
from scorecard_report.card.card import Characteristic
from scorecard_report.language import localised, translated
from scorecard_report.results.results import Results
from scorecard_report.settings.base import number_text

_YEARS = (1900, 2100)
_NAMES_A_CODE = re.compile(r"(?i)\b(code|id|zip|zipcode|postcode)\b|代码|编码|邮编")
_MISLEADING_MARKS = re.compile(r"[,;“”…\uff0c\uff1b、]|\[U\+")
# What a page would swallow or show as a plain space, and text that looks like its stand-in.
_INVISIBLE = re.compile(r"[^\S ]|[\x00-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff]|(?<= ) |\[(?=U\+)")


class Manner(NamedTuple):
    """How the bins of one column are worded."""

    separated: bool  # its thousands
    numeric: bool = False
    whole: bool = False  # "2 to 3" stands for "2 to < 4"
    from_zero: bool = False  # a negative number is outside its usual range


class PrintedBin(Bin):
    """Equal to its bin, and aware of its column."""

    manner: Manner


def in_manner(one: Bin, manner: Manner) -> PrintedBin:
    printed = PrintedBin(*one)
    printed.manner = manner
    return printed


def takes_separators(name: str, numbers: Iterable[float | None]) -> bool:
    """Years, months such as 202403, days such as 20240331, and codes take none."""

    def is_date(number: float) -> bool:
        return any(_YEARS[0] <= number // scale <= _YEARS[1] for scale in (1, 100, 10_000)) and (
            number <= _YEARS[1] or 1 <= number % 100 <= 31
        )

    known = [number for number in numbers if number is not None]
    dated = known and all(map(is_date, known))
    return not (dated or _NAMES_A_CODE.search(readable(name)))


def are_whole(edges: Iterable[float | None]) -> bool:
    return all(edge is None or (edge % 1 == 0 and abs(edge) < 2**53) for edge in edges)


def manner_of(term: Bins, held_whole_numbers: bool, usual: Limits | None) -> Manner:
    """An edge with a fraction would part 2.4 from 2.6, which rows of whole numbers cannot show."""
    cuts, lowest = term.cuts or (), usual[0] if usual else None
    return Manner(
        separated=takes_separators(term.name, cuts),
        numeric=term.cuts is not None,
        whole=held_whole_numbers and bool(cuts) and are_whole(cuts),
        from_zero=lowest is not None and lowest >= 0,
    )


def manner_in(results: Results, term: Characteristic) -> Manner:
    return manner_of(term, term.name in results.facts.whole_numbers, term.usual)


def with_printed_bins(results: Results) -> Results:
    """The same results, in whose card each bin knows its manner. So whatever a template or a view
    takes from `term.listed` is worded as it is in the points table.
    """
    terms = []
    for term in results.card.terms:
        manner = manner_in(results, term)
        terms.append(term.model_copy())
        vars(terms[-1])["listed"] = tuple(in_manner(one, manner) for one in term.listed)
    return results.with_card(results.card.model_copy(update={"terms": tuple(terms)}))


def exact(value: float, separated: bool = True) -> str:
    """With every digit, so that it reads back as this very number."""
    digits = Decimal(number_text(value))
    if abs(digits.adjusted()) > 20:
        return localised(number_text(value))
    return localised(format(digits, ",f" if separated else "f"))


def printed_level(level: str) -> str:
    """In quotes if it could be taken for two levels, for another, or for a bin of our own."""
    visible = _INVISIBLE.sub(lambda found: f"[U+{ord(found[0]):04X}]", level)
    ours = (_phrase(Bin("missing")), _phrase(Bin("unseen")), _code("").strip())
    if _MISLEADING_MARKS.search(visible) or any(
        re.match(rf"(?i){re.escape(words)}(?![a-z])", level) for words in ours
    ):
        return "“" + visible.replace("”", "””") + "”"
    return visible


def bin_parts(one: Bin, in_full: bool = False) -> Sequence[str]:
    """A group's levels, or the one phrase of any other bin."""
    if one.kind != "category":
        return [_phrase(one)]
    shown = one.values if in_full else one.values[:LEVELS_IN_LABEL]
    more = len(one.values) - len(shown)
    return [*map(printed_level, shown), *([f"… (+{more:,})"] if more else [])]


def _phrase(one: Bin) -> str:
    if isinstance(one, PrintedBin):
        manner = one.manner
    else:
        manner = Manner(one.kind == "interval" and takes_separators("", (one.lower, one.upper)))
    if one.kind == "interval":
        return _whole_numbers(one, manner) if manner.whole else _interval(one, manner)
    if one.kind == "special":
        return _code(one.values[0], one.name)
    if one.kind == "missing":
        return translated("Missing")
    return translated("Not a number") if manner.numeric else translated("Any other value")


def _code(code: str, name: str | None = None) -> str:
    """The code comes first, so no name can pass for another bin, even cut short."""
    if _MISLEADING_MARKS.search(code):
        code = printed_level(code)
    if name:
        return translated("Code %(code)s (%(name)s)") % {"code": code, "name": printed_level(name)}
    return translated("Code %(code)s") % {"code": code}


def _interval(one: Bin, manner: Manner) -> str:
    def bound(edge: float, sign: str, closed_sign: str) -> str:
        closed = closed_above(edge)
        if closed is None:
            return sign + exact(edge, manner.separated)
        return closed_sign + exact(closed, manner.separated)

    if one.lower is None:
        return translated("Any number") if one.upper is None else bound(one.upper, "< ", "≤ ")
    if one.upper is None:
        return bound(one.lower, "≥ ", "> ")
    ends = {"lower": bound(one.lower, "", "> "), "upper": bound(one.upper, "< ", "≤ ")}
    return translated("%(lower)s to %(upper)s") % ends


def _whole_numbers(one: Bin, manner: Manner) -> str:
    last = None if one.upper is None else one.upper - 1
    first = 0 if one.lower is None and last == 0 and manner.from_zero else one.lower
    return span_words(first, last, manner.separated)


def span_words(first: float | None, last: float | None, separated: bool = True) -> str:
    """The numbers from `first` to `last`, both included."""
    if first is None:
        if last is None:
            return translated("Any number")
        return translated("%(number)s or less") % {"number": exact(last, separated)}
    if last is None:
        return translated("%(number)s or more") % {"number": exact(first, separated)}
    ends = {"lower": exact(first, separated), "upper": exact(last, separated)}
    return ends["lower"] if first == last else translated("%(lower)s to %(upper)s") % ends
