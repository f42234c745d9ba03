"""`card.reasons.ranked_reasons` in SQL.

Each candidate is one whole number, its key: the shortfall in millionths of a point, followed by the
digits of the reason's number. The numbers count down in the card's order, so the larger key wins a
tie as well. A key of 0 is no reason.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from scorecard_report.card.card import CardData, CardReason, Characteristic
from scorecard_report.card.reasons import MAX_REASONS, SHORTFALL_PLACES
from scorecard_report.deploy.sql.layers import Layers
from scorecard_report.deploy.sql.pieces import (
    ZERO,
    Binding,
    Sql,
    case,
    cast,
    chain,
    filled,
    numeral,
)

_UNITS = 10**SHORTFALL_PLACES


def reason_number(card: CardData, position: int) -> int:
    """Of a position in `card.all_reasons`."""
    return len(card.all_reasons) - position


def _room(card: CardData) -> int:
    """The power of ten that leaves room for every reason's number."""
    return 10 ** len(str(len(card.all_reasons)))


def key_note(card: CardData) -> str:
    return (
        f"A reason's key is its shortfall in millionths of a point, times {_room(card)}, plus its "
        "number. The largest ranks first."
    )


def ranked_numbers(card: CardData, layers: Layers, bins: Sequence[Sql]) -> list[Sql]:
    """The number of the reason in each place that one can reach, or 0."""
    keys = list(_keys(card, layers, bins))
    ranked: list[Sql] = []
    for place in range(1, min(MAX_REASONS, len(keys)) + 1):
        left = [case([(chain("<", key, ranked[-1]), key)], ZERO) if ranked else key for key in keys]
        best = layers.extreme("greatest", left, partial(layers.once, "ranking", f"rival_{place}"))
        ranked.append(layers.named("ranking", f"ranked_key_{place}", best))
    template, room = layers.engine.remainder, numeral(_room(card))
    return [filled(template, key, room, binding=Binding.PRODUCT) for key in ranked]


def _keys(card: CardData, layers: Layers, bins: Sequence[Sql]) -> Iterator[Sql]:
    """One for each characteristic's own reasons, and one for each reason that several share."""
    numbers = {reason.code: reason_number(card, i) for i, reason in enumerate(card.reasons)}
    shared = {reason.code: reason for reason in card.reasons if len(reason.terms) > 1}
    for term, own in zip(card.terms, bins, strict=True):
        whens = []
        for position, code, shortfall in _shortfalls(term):
            # As in Python, which rounds in another way once any reason is shared.
            units = round((shortfall if shared else round(shortfall, SHORTFALL_PLACES)) * _UNITS)
            if code not in shared and (units if shared else shortfall) > 0:
                whens.append((numeral(position + 1), Sql(str(units * _room(card) + numbers[code]))))
        if whens:
            yield layers.named("points", f"key_{term.name}", case(whens, ZERO, of=own))
    for reason in shared.values():
        if parts := list(_shares(card, layers, bins, reason)):
            exact = chain("+", chain("*", chain("+", *parts), numeral(_UNITS)), numeral(0.5))
            whole = cast(filled(layers.engine.floor, exact), layers.engine.whole)
            total = layers.named("points", f"shortfall_{reason.code}", whole)
            key = chain("+", chain("*", total, numeral(_room(card))), numeral(numbers[reason.code]))
            given = case([(chain(">", total, ZERO), key)], ZERO)
            yield layers.named("points", f"key_{reason.code}", given)


def _shares(
    card: CardData, layers: Layers, bins: Sequence[Sql], reason: CardReason
) -> Iterator[Sql]:
    for i in reason.terms:
        found = _shortfalls(card.terms[i])
        if whens := [(numeral(n + 1), numeral(x)) for n, code, x in found if code == reason.code]:
            # Exponents make doubles of them all, where decimals of mixed lengths would be cut.
            doubles = [(n, x if "e" in x.text else Sql(f"{x.text}e0")) for n, x in whens]
            share = layers.double(case(doubles, ZERO, of=bins[i]))
            yield layers.named("points", f"short_{card.terms[i].name}", share)


def _shortfalls(term: Characteristic) -> list[tuple[int, str, float]]:
    if (reference := term.reference) is None:
        return []
    return [(i, term.reason_of(i).code, reference - x) for i, x in enumerate(term.points)]
