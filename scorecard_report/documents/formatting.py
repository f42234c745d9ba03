"""How numbers and the lender's Markdown appear in print."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any
from unicodedata import east_asian_width

from markupsafe import Markup, escape

from scorecard_report.binning.bins import Bin
from scorecard_report.card.precision import Precision
from scorecard_report.documents.printed_bins import bin_parts, printed_level
from scorecard_report.language import N_, current_language, localised, translated
from scorecard_report.results.declared.parts import Format
from scorecard_report.settings.base import number_text

DASH = "–"
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def num(value: float | None, places: int = 3) -> str:
    return DASH if value is None else localised(f"{value:z,.{places}f}")


def count(value: float | None) -> str:
    """Whole numbers, but for the small fractions that weights can give."""
    return num(value, 2 if value and abs(value) < 10 and value != round(value) else 0)


def money(value: float | None, among: Iterable[float | None]) -> str:
    """One precision for all the sums that stand together: cents only if every one is small."""
    sums = [one for one in among if one is not None]
    small = all(abs(one) < 100 for one in sums) and any(round(one, 2) % 1 for one in sums)
    return num(value, 2 if small else 0)


def whole(value: float | None) -> str:
    return DASH if value is None else f"{value:z.0f}"


def score(value: float | None) -> str:
    """With all its decimals, and no thousands separator."""
    return DASH if value is None else localised(f"{value:z.{Precision.of([value]).places}f}")


def points(value: float | None) -> str:
    return DASH if value is None else signed(value, Precision.of([value]).places)


def pct(value: float | None, places: int = 1) -> str:
    return DASH if value is None else localised(f"{value:z,.{places}%}")


def percentage_points(share: float) -> str:
    """A stated difference of two rates, with all its digits."""
    return localised(repr(round(share * 100.0, 10)))


def signed(value: float | None, places: int = 0) -> str:
    return "+" * (value is not None and round(value, places) > 0) + num(value, places)


def p_value(value: float | None) -> str:
    return localised("< 0.001") if value is not None and value < 0.001 else num(value)


def plain_number(value: float | None) -> str:
    return DASH if value is None else localised(number_text(value))


def short(value: float) -> str:
    """For an axis: 1.5m, 250k, 0.25."""
    if (locale := current_language().locale) and abs(value) >= 1e4:
        from babel.numbers import format_compact_decimal

        return format_compact_decimal(value, locale=locale, fraction_digits=3)
    for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e4, "k")):
        if abs(value) >= size:
            return f"{value / (1e3 if suffix == 'k' else size):g}{suffix}"
    return localised(f"{value:z,g}")


def shown(value: Any, form: Format) -> str:
    """A number as its column declares."""
    placed = {"fixed": num, "signed": signed, "percent": pct}
    if form.style in placed:
        return placed[form.style](value, form.places)
    plain = {
        "count": count,
        "money": count,
        "score": score,
        "points": points,
        "exact": plain_number,
        "p": p_value,
    }
    return plain[form.style](value)


def bin_words(one: Bin | Mapping[str, Any], in_full: bool = False) -> str:
    """A bin, or a table's row for one, in the language of the document."""
    if not isinstance(one, Bin):
        if one["kind"] == "category":  # the user's own words
            return one["label"]
        one = Bin(one["kind"], one["lower"], one["upper"], (one["value"],), one["special_name"])
    return listed(bin_parts(one, in_full), "; ")


def mid_sentence(words: str) -> str:
    """Only the first letter is lowered, since the rest may be a code or the user's own words."""
    return words[:1].lower() + words[1:]


def group_words(row: Mapping[str, Any]) -> str:
    """A segment or protected group. The small ones are reported together."""
    if row["group"] is None:
        return translated("All smaller groups")
    return bin_words({**row, "label": row["group"]})


def terms(codes: Iterable[str], words: Mapping[str, str]) -> list[str]:
    return [words[code] for code in codes]


def listed(items: Iterable[str], separator: str = ", ") -> str:
    """Joined with the commas or semicolons of the document's language. Markup stays markup."""
    items = list(items)
    marks = {", ": N_("%(first)s, %(second)s"), "; ": N_("%(first)s; %(second)s")}
    between = translated(marks[separator]) % {"first": "", "second": ""}
    if any(isinstance(item, Markup) for item in items):
        return escape(between).join(items)
    return between.join(map(str, items))


def letters_wide(text: str) -> int:
    """A Chinese character takes the room of two letters."""
    return sum(2 if east_asian_width(one) in "WF" else 1 for one in text)


def left(heading: str) -> Markup:
    """Mark the heading of a column of text, for the `table` macro."""
    return Markup("<") + heading


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def markdown(text: str) -> Markup:
    """Raw HTML and images stay text, and headings sit below the document's own."""
    tokens = _markdown().parse(text)
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = "h5"
    return Markup(_markdown().renderer.render(tokens, _markdown().options, {}))


def printable(page: str) -> str:
    return _CONTROL.sub(" ", page)


FILTERS: dict[str, Callable[..., Any]] = {
    f.__name__: f
    for f in (
        num,
        money,
        whole,
        score,
        points,
        pct,
        percentage_points,
        signed,
        p_value,
        plain_number,
        shown,
        bin_words,
        printed_level,
        mid_sentence,
        group_words,
        terms,
        listed,
        markdown,
    )
} | {"n": count, "translated": translated}
