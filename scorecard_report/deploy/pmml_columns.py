"""The raw columns of a card's PMML: how each is declared, and how it is read."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from xml.etree.ElementTree import Element, SubElement

from scorecard_report.card.card import CardData
from scorecard_report.deploy.fields import FLAG_DIGITS, is_numeric
from scorecard_report.deploy.pmml_expressions import (
    DataType,
    DerivedFields,
    any_of,
    call,
    field_ref,
    first_of,
    if_known,
    no_value,
    of_type,
    one_of,
    passes,
    typed_constant,
    unless,
    without_spaces,
)
from scorecard_report.errors import ScorecardError
from scorecard_report.formulas.inputs import FormulaInput
from scorecard_report.formulas.names import spelt_among
from scorecard_report.formulas.tree import LARGEST, ValueKind
from scorecard_report.reading.numbers import NO_NUMBER
from scorecard_report.reading.rules import as_number

UNREADABLE = -1e300  # what the engine puts in place of text, in a field of numbers
USUAL_BLANKS = tuple(
    dict.fromkeys([*NO_NUMBER, *map(str.upper, NO_NUMBER), "NaN", "None", "Null"]),
)
_TYPES: dict[ValueKind, DataType] = {
    "number": "double",
    "date": "date",
    "text": "string",
    "flag": "string",  # some engines read a missing boolean as false
}
_NUMBER = r"^(\+|-)?(\d+\.?\d*|\.\d+)((e|E)(\+|-)?\d+)?\z"
_EPOCH = typed_constant("1970", "integer")


def inexpressible(cause: str, way_out: str) -> ScorecardError:
    return ScorecardError(f"No PMML was written: {cause}, which PMML cannot express. {way_out}")


class RawColumns:
    """A column has one type, though a characteristic, formulas and exclusions may all read it."""

    def __init__(self, card: CardData) -> None:
        self._card, texts = card, card.formulas.texts
        self.formulas = card.deciding_formulas
        self._terms = {term.name: term for term in card.terms if term.name not in texts}
        self.types: dict[str, DataType] = {
            name: "double" if is_numeric(term) else "string" for name, term in self._terms.items()
        }
        for one in self.formulas.inputs:
            held = self.types.setdefault(one.name, _TYPES[one.kind])
            if held != _TYPES[one.kind] and one.kind != "number":
                raise inexpressible(
                    f"{one.name!r} is a characteristic of one type and a formula's input of "
                    f"another ({one.kind})",
                    "Give the formula a copy of the column.",
                )
        for rule in sorted(card.exclusions, key=lambda rule: not rule.has_limits):
            if rule.column and not spelt_among(rule.column, [*self.types, *texts]):
                self.types[rule.column] = "double" if rule.has_limits else "string"
        self.derived = DerivedFields(list(self.types))

    def declare(self, dictionary: Element, schema: Element) -> None:
        for name, data_type in self.types.items():
            field = SubElement(dictionary, "DataField", of_type(data_type), name=name)
            if name in self._terms:
                field.set("displayName", self._terms[name].label)
            for sign in self._blank_words(name):
                SubElement(field, "Value", value=sign, property="missing")
            treatment = {"double": "asValue", "date": "returnInvalid"}.get(data_type, "asIs")
            mining = SubElement(schema, "MiningField", name=name, invalidValueTreatment=treatment)
            if data_type == "double":
                mining.set("invalidValueReplacement", repr(UNREADABLE))

    def _blank_words(self, name: str) -> list[str]:
        """The signs for a blank that the engine must know, since they are not of the type."""
        reader = self._terms.get(name) or self.formulas.input_of.get(name)
        scope = self._card.scope
        signs = reader.reading.missing if reader else scope.missing if scope else ()
        if self.types[name] == "double":
            return list(dict.fromkeys([*USUAL_BLANKS, *(x for x in signs if as_number(x) is None)]))
        return list(dict.fromkeys(["", *signs])) if self.types[name] == "date" else []

    def text(self, raw: Element, signs: Sequence[str]) -> Element:
        trimmed = self.derived.step(without_spaces(raw), "string")
        return self.derived.step(unless(one_of(trimmed, ["", *signs]), trimmed, "string"), "string")

    def parsed(self, text: Element) -> Element:
        """The plain number that a text spells, if any."""
        return self.derived.step(
            call("if", passes("matches", text, _NUMBER), text, no_value("string"))
        )

    def number(self, raw: Element, data_type: DataType, signs: Sequence[str]) -> Element:
        """Missing for a blank, and `UNREADABLE` for any other text that is not a plain number."""
        if data_type == "string":
            text = self.text(raw, [*USUAL_BLANKS, *signs])
            parsed = self.parsed(text)
            found = call("if", call("isMissing", parsed), UNREADABLE, parsed)
            raw = self.derived.step(if_known([text], found))
        blanks = [x for x in map(as_number, signs) if x is not None]
        return self.derived.step(unless(one_of(raw, blanks), raw)) if blanks else raw

    def flag(self, raw: Element, signs: Sequence[str]) -> Element:
        """1, 0, missing or `UNREADABLE`."""
        text = self.text(raw, signs)
        lower = self.derived.step(if_known([text], call("lowercase", text), "string"), "string")
        choices = [
            (one_of(lower, [word, digit, f"{digit}.0"]), float(digit))
            for word, digit in FLAG_DIGITS.items()
        ]
        return self.derived.step(if_known([text], first_of(choices, UNREADABLE)))

    def _date(self, raw: Element) -> Element:
        """YYYYMMDD, by arithmetic alone, since `formatDatetime` may bring in a time zone. Years
        are counted from March of the year 0, so that a leap day is a year's last.
        """
        step = self.derived.step

        def part(x: Element, times: float, plus: float, over: float) -> Element:
            return self.derived.floor(call("/", call("+", call("*", x, times), plus), over))

        days = step(if_known([raw], call("+", call("dateDaysSinceYear", raw, _EPOCH), 719_468)))
        century = part(days, 4, 3, 146_097)
        days = step(call("-", days, part(century, 146_097, 0, 4)))
        year = part(days, 4, 3, 1461)
        days = step(call("-", days, part(year, 1461, 0, 4)))
        month = part(days, 5, 2, 153)
        total = call("+", call("-", days, part(month, 153, 2, 5)), 301)
        next_year = part(month, 1, 0, 10)  # January and February
        for x, worth in ((month, 100), (next_year, 8800), (year, 10**4), (century, 10**6)):
            total = call("+", total, call("*", x, worth))
        return total

    def read(self, one: FormulaInput) -> tuple[Element, Element | None]:
        """As `FormulaInput.read`: the value, and a test of whether it cannot be read."""
        raw, signs = field_ref(one.name), one.reading.missing
        if one.kind == "date":
            return self._date(raw), None
        if one.kind == "text":
            return self.text(raw, signs), None
        flag = one.kind == "flag"
        x = self.flag(raw, signs) if flag else self.number(raw, self.types[one.name], signs)
        odd = any_of([passes("greaterOrEqual", x, LARGEST), passes("lessOrEqual", x, -LARGEST)])
        return unless(odd, x), odd

    @cached_property
    def _date_check(self) -> Element:
        day = typed_constant("1970-01-02", "date")
        known = call("isNotMissing", day)
        days = call("if", known, call("dateDaysSinceYear", day, _EPOCH), no_value("integer"))
        return self.derived.add("engine_reads_dates", days, "double")

    def date_check(self, names: Iterable[str]) -> Element | None:
        """If any of these is a date: a field that is missing in an engine, such as pypmml, that
        would take every date for a blank.
        """
        return self._date_check if any(self.types[name] == "date" for name in names) else None
