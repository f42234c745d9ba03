"""Why a card cannot place a row. Such a row keeps its score, and is never approved."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from scorecard_report.book.exclusions import excluded
from scorecard_report.card.card import CardData, Characteristic
from scorecard_report.formulas.evaluation import UNKNOWN
from scorecard_report.formulas.formula_set import Worked
from scorecard_report.reading.tally import Array
from scorecard_report.settings.data import Exclusion

Cause = Literal[
    "unseen",
    "out_of_range",
    "ambiguous",
    "unreadable",
    "undecided",
    "excluded",
    "all_blank",
    "clipped",
]
Raised = dict["Flag", Array]


class Flag(NamedTuple):
    cause: Cause
    column: str = ""

    def __str__(self) -> str:
        return f"{self.cause}:{self.column}" if self.column else self.cause


def among(bins: Array, positions: Sequence[int]) -> Array:
    found = np.zeros(len(bins), bool)
    for position in positions:
        found |= bins == position
    return found


def characteristic_flags(
    term: Characteristic, bins: Array, values: Array | None, blank_in_doubt: bool
) -> Iterator[tuple[Flag, Array]]:
    yield Flag("unseen", term.name), among(bins, term.unknown)
    if term.usual and values is not None:
        low, high = term.usual
        below = values < (-np.inf if low is None else low)
        above = values > (np.inf if high is None else high)
        yield Flag("out_of_range", term.name), (below | above) & (bins < term.ordinary)
    if blank_in_doubt:
        yield Flag("ambiguous", term.name), bins == term.missing


def exclusion_flag(card: CardData, rule: Exclusion) -> Flag:
    return Flag("excluded", rule.column or "+".join(card.columns_of(rule)))


def formula_inputs(card: CardData) -> list[str]:
    """The inputs of the formulas and rules that every decision needs."""
    used = card.formulas.only(card.characteristics, (rule.when for rule in card.rules))
    return list(used.input_of)


def row_flags(
    card: CardData,
    worked: Worked,
    codes: Sequence[Array],
    conditions: Sequence[Array],
    present: Collection[str],
) -> Raised:
    """`conditions` are the rules'. An exclusion applies wherever its columns are all `present`."""
    # With one characteristic, its own Missing bin has priced this very case, or flags it.
    blank = np.full(len(codes[0]), len(card.terms) > 1)
    for term, bins in zip(card.terms, codes, strict=True):
        blank &= bins == term.missing
    # So far only the characteristics and the rules have read their inputs.
    odd = worked.unreadable
    found = [
        (Flag("unreadable", name), odd[name]) for name in card.formulas.input_of if name in odd
    ]
    found += [
        (Flag("undecided", rule.reason_code), condition == UNKNOWN)
        for rule, condition in zip(card.rules, conditions, strict=True)
        if not rule.blank_seen
    ]
    found.append((Flag("all_blank"), blank))
    found += [
        (
            exclusion_flag(card, rule),
            excluded(worked, rule, card.scope.missing, None, card.scope.of_levels),
        )
        for rule in card.exclusions
        if card.scope and all(name in present for name in card.columns_of(rule))
    ]
    raised: Raised = {}
    for flag, rows in found:
        raised[flag] = raised.get(flag, False) | rows
    return raised


def possible_flags(card: CardData) -> list[Flag]:
    """Those that refer a row, which `clipped` does not, in the order that a row lists them."""
    causes: tuple[Cause, ...] = ("unseen", "out_of_range", "ambiguous")
    flags = [
        *(Flag(cause, name) for name in card.characteristics for cause in causes),
        *(Flag("ambiguous", name) for name in formula_inputs(card)),
        *(Flag("unreadable", name) for name in formula_inputs(card)),
        *(Flag("undecided", rule.reason_code) for rule in card.rules if not rule.blank_seen),
        Flag("all_blank"),
        *(exclusion_flag(card, rule) for rule in card.exclusions),
    ]
    return list(dict.fromkeys(flags))
