"""What the points table needs to stand alone: its lines, its blanks, and who is never approved."""

from dataclasses import dataclass

from scorecard_report.binning.bins import Bin
from scorecard_report.card.card import Characteristic
from scorecard_report.card.flags import formula_inputs
from scorecard_report.documents.printed_bins import are_whole, in_manner, manner_in, span_words
from scorecard_report.reading.numbers import NO_NUMBER
from scorecard_report.results.results import Results, Row


@dataclass(frozen=True)
class PointsLine:
    bin: Bin
    points: float | None  # None where scoring stops with an error
    covers: list[Bin]  # on the last line: the blanks and codes that have no line of their own
    referred: bool


@dataclass(frozen=True)
class HowToRead:
    """What someone must know to find a value's line."""

    has_whole_numbers: bool
    has_levels: bool
    any_case: bool
    blank_numbers: list[str]  # text that is a blank where a number is due, if one ever is
    blank_signs: dict[tuple[str, ...], list[str]]  # further signs, and their columns unless all
    unreadable_inputs: list[str]  # those of formulas and rules that can hold something unreadable


def points_lines(results: Results, term: Characteristic) -> list[PointsLine]:
    """Blanks and codes that development never saw share the last line, if they score as it does."""
    unlisted = [
        i
        for i in term.unknown
        if term.ordinary <= i < term.unseen
        and term.unseen in term.unknown
        and term.points[i] == term.points[term.unseen]
    ]
    refused = results.card.refused_bins(term)
    return [
        PointsLine(
            one,
            None if i in refused else term.points[i],
            [term.listed[k] for k in unlisted] if i == term.unseen else [],
            i in term.unknown and i not in refused,
        )
        for i, one in enumerate(term.listed)
        if i not in unlisted
    ]


def usual_words(results: Results, term: Characteristic) -> str:
    if not term.usual or term.usual == (None, None):
        return ""
    return span_words(*term.usual, manner_in(results, term).separated)


def how_to_read(results: Results) -> HowToRead:
    card = results.card
    inputs = [card.formulas.input_of[name] for name in formula_inputs(card)]
    readings = {one.name: one.reading for one in inputs} | {
        term.name: term.reading for term in card.terms if term.name not in card.formulas.texts
    }
    signs: dict[tuple[str, ...], list[str]] = {}
    for name, reading in readings.items():
        if reading.missing:
            signs.setdefault(reading.missing, []).append(name)
    texts = [term for term in card.terms if term.reading.type == "text"]
    has_numbers = any(reading.type in ("number", "code") for reading in readings.values())
    letter_codes = [".A–.Z"] if any(reading.settled for reading in readings.values()) else []
    return HowToRead(
        has_whole_numbers=any(manner_in(results, term).whole for term in card.terms),
        has_levels=any(term.groups for term in card.terms),
        any_case=all(term.any_case for term in texts),
        blank_numbers=[*map(str.upper, filter(None, NO_NUMBER)), *letter_codes]
        if has_numbers
        else [],
        blank_signs={k: names if len(names) < len(readings) else [] for k, names in signs.items()},
        unreadable_inputs=[one.name for one in inputs if one.kind != "text"],
    )


def bin_of(results: Results, row: Row, code: str | None) -> Bin | Row:
    """A table's row for a bin, as near as may be to the card's own way of wording that column."""
    term = next((t for t in results.card.terms if t.name == row["characteristic"]), None)
    if row["kind"] == "category":
        own = (one for one in (term.listed if term else ()) if one.label == row["label"])
        return next(own, row)
    one = Bin(row["kind"], row["lower"], row["upper"], (code or "",), row["special_name"])
    if not term:
        return one
    manner = manner_in(results, term)
    return in_manner(one, manner._replace(whole=manner.whole and are_whole((one.lower, one.upper))))
