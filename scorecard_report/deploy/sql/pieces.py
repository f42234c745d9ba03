"""Pieces of SQL that know which columns they use, and when they need brackets.

They are put together as text because SQLGlot would rewrite arithmetic for each dialect, and the
order and type of every operation must be Python's. Only our own words go in as text.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from scorecard_report.settings.base import number_text

EXACT_DIGITS = 15  # a longer decimal may not turn into the nearest double


class Binding(IntEnum):
    """From the tightest to the loosest."""

    ATOM = 0
    PRODUCT = 1
    SUM = 2
    TEST = 3
    AND = 4
    OR = 5


_SIGNS = (
    dict.fromkeys(("*", "/"), Binding.PRODUCT)
    | dict.fromkeys(("+", "-", "||"), Binding.SUM)
    | {"AND": Binding.AND, "OR": Binding.OR}
)


class Sql(NamedTuple):
    text: str
    uses: frozenset[str] = frozenset()
    depth: int = 0  # brackets and CASEs, one inside another
    binding: Binding = Binding.ATOM
    lines: tuple[str, ...] = ()  # the same text, laid out for when it is a column of its own

    @property
    def is_simple(self) -> bool:
        return not self.depth and self.binding == Binding.ATOM

    def within(self, loosest: int) -> "Sql":
        return self if self.binding <= loosest else filled("({})", self)


NULL, ONE, ZERO = Sql("NULL"), Sql("1"), Sql("0")


def _uses(parts: Iterable[Sql]) -> frozenset[str]:
    return frozenset().union(*(part.uses for part in parts))


def numeral(value: float | None) -> Sql:
    if value is None:
        return NULL
    text = number_text(value)
    long = len(text.lstrip("-0.").replace(".", "")) > EXACT_DIGITS and "e" not in text
    return Sql(text + "e0" * long)


def filled(template: str, *parts: Sql, binding: Binding = Binding.ATOM) -> Sql:
    depth = max(part.depth for part in parts) + ("(" in template)
    return Sql(template.format(*(part.text for part in parts)), _uses(parts), depth, binding)


def invoked(function: str, *parts: Sql) -> Sql:
    return filled(f"{function}({', '.join(['{}'] * len(parts))})", *parts)


def cast(value: Sql, kind: str) -> Sql:
    return filled(f"CAST({{}} AS {kind})", value)


def chain(sign: str, *parts: Sql) -> Sql:
    """The parts with a sign between them, worked from the left."""
    if len(parts) == 1:
        return parts[0]
    binding = _SIGNS.get(sign, Binding.TEST)
    # A reader should not need to know that AND comes before OR.
    tighter = min(binding - 1, Binding.TEST)
    continues = parts[0].binding == binding != Binding.TEST
    kept = [part if continues and not i else part.within(tighter) for i, part in enumerate(parts)]
    lines = (kept[0].text, *(f"  {sign} {part.text}" for part in kept[1:]))
    return Sql(
        f" {sign} ".join(part.text for part in kept),
        _uses(kept),
        max(part.depth for part in kept),
        binding,
        lines if len(parts) > 2 else (),
    )


def is_null(value: Sql) -> Sql:
    return filled("{} IS NULL", value.within(Binding.ATOM), binding=Binding.TEST)


def negated(test: Sql) -> Sql:
    return filled("NOT ({})", test, binding=Binding.TEST)


def case(whens: Sequence[tuple[Sql, Sql]], otherwise: Sql = NULL, of: Sql | None = None) -> Sql:
    """With `of`, each WHEN is a value that it may equal."""
    if not whens:
        return otherwise
    parts = [*(part for pair in whens for part in pair), otherwise, *([of] if of else [])]
    start = f"CASE {of.text}" if of else "CASE"
    steps = [f"WHEN {when.text} THEN {then.text}" for when, then in whens]
    steps += [f"ELSE {otherwise.text}"] * (otherwise != NULL)
    return Sql(
        " ".join([start, *steps, "END"]),
        _uses(parts),
        1 + max(part.depth for part in parts),
        lines=(start, *(f"  {step}" for step in steps), "END"),
    )
