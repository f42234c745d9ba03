"""A characteristic in PMML: its attributes, and the same tests as a field that gives its bin."""

from functools import cached_property
from xml.etree.ElementTree import Element, SubElement

from scorecard_report.binning.bins import Bin
from scorecard_report.card.card import CardData, Characteristic
from scorecard_report.deploy.fields import (
    blank_signs,
    folded_levels,
    folds,
    is_numeric,
    order_of_tests,
    spellings,
)
from scorecard_report.deploy.pmml_columns import UNREADABLE, inexpressible
from scorecard_report.deploy.pmml_expressions import (
    TRIM,
    all_of,
    any_of,
    call,
    field_ref,
    one_of,
    passes,
)
from scorecard_report.deploy.pmml_formulas import FormulaFields
from scorecard_report.settings.base import number_text

EXTENDER = "scorecard-report"
# Some engines give a reason at a shortfall of zero, and rank equal shortfalls by rounding error.
# Each baseline is lower by this much more than the one before, which settles both as the card does.
TIE_BREAK = 1e-9


class TermFields:
    def __init__(self, card: CardData, place: int, formulas: FormulaFields) -> None:
        self.term = term = card.terms[place - 1]
        self._place, self._derived = place, formulas.columns.derived
        # With no attribute for a value, PMML gives no score: that is the card's rule "error".
        self._refused = card.refused_bins(term)
        self._date_check = formulas.columns.date_check(card.formulas.raw([term.name]))
        self.value = field_ref(term.name)
        if term.name in card.formulas.texts:
            self.value, data_type = formulas.cells(term.name)
            if is_numeric(term) != (data_type == "double"):
                raise inexpressible(
                    f"the formula {term.name!r} gives numbers, and has a bin for text",
                    "Remove the text from its groups and special codes.",
                )
        if not is_numeric(term):
            self.value = self._derived.add(f"trimmed_{place}", _trimmed(term, self.value), "string")
        self._tests = self._in_order()

    def _in_order(self) -> list[tuple[int, Element]]:
        """The first test that holds gives the bin, so exact spellings come before folded."""
        term = self.term
        codes = spellings(term, [code for i in self._refused for code in term.listed[i].values])
        *tests, otherwise = (
            (i, _predicate(term, term.listed[i], self.value, codes)) for i in order_of_tests(term)
        )
        if term.by_folded_level:
            folded = self._derived.add(f"folded_{self._place}", _folded(term, self.value), "string")
            tests += [
                (i, _predicate(term, Bin("category", values=tuple(levels)), folded, codes))
                for i, levels in folded_levels(term).items()
            ]
        return [*tests, otherwise]

    def characteristic(self) -> Element:
        term = self.term
        element = Element("Characteristic", name=term.name, reasonCode=term.reason_code)
        if term.reference is not None:
            baseline = round(term.reference - self._place * TIE_BREAK, 12)
            element.set("baselineScore", number_text(baseline))
            exact = number_text(term.reference)
            SubElement(element, "Extension", extender=EXTENDER, name="reference", value=exact)
        for position, predicate in self._tests:
            if position in self._refused:
                continue
            attribute = SubElement(element, "Attribute", partialScore=str(term.points[position]))
            if term.bin_reasons:
                attribute.set("reasonCode", term.reason_of(position).code)
            gates = [] if self._date_check is None else [_simple(self._date_check, "isNotMissing")]
            attribute.append(_compound("and", [*gates, predicate]))
        return element

    @cached_property
    def bin(self) -> Element:
        """Its position, as in `Bins.assign`. A Scorecard does not say which attribute held."""
        choices = [(self._as_test(predicate), i) for i, predicate in self._tests[:-1]]
        position = self._derived.first_of(choices, self.term.unseen, "double")
        return self._derived.add(f"bin_{self._place}", position, "double", self.term.name)

    def _as_test(self, predicate: Element) -> Element:
        """PMML's functions have the names of its predicates' operators."""
        parts = list(predicate) or [predicate]
        x, typed = field_ref(parts[0].attrib["field"]), float if is_numeric(self.term) else str
        tests, levels = [], []
        for part in parts:
            operator, value = part.attrib["operator"], part.get("value")
            if value is not None and operator == "equal":
                levels.append(typed(value))
            else:
                tests.append(
                    call(operator, x) if value is None else passes(operator, x, typed(value))
                )
        if predicate.get("booleanOperator") == "and":
            return all_of(tests)
        return any_of([*tests, one_of(x, levels)] if levels else tests)


def _trimmed(term: Characteristic, value: Element) -> Element:
    # Without mapMissingTo, JPMML gives no score when the argument is missing.
    trimmed = call("replace", value, *TRIM, if_missing="")
    return call("lowercase", trimmed, if_missing="") if term.reading.type == "flag" else trimmed


def _folded(term: Characteristic, trimmed: Element) -> Element:
    value = call("lowercase", trimmed, if_missing="")
    for old, new in folds(term):
        value = call("replace", value, old, new, if_missing="")
    return value


def _simple(field: Element, operator: str, **value: str) -> Element:
    return Element("SimplePredicate", {**field.attrib, "operator": operator, **value})


def _compound(joint: str, tests: list[Element]) -> Element:
    if len(tests) == 1:
        return tests[0]
    compound = Element("CompoundPredicate", booleanOperator=joint)
    compound.extend(tests)
    return compound


def _predicate(term: Characteristic, one: Bin, field: Element, refused: list[str]) -> Element:
    if one.kind == "unseen":
        return Element("True")
    if one.kind == "interval":
        bounds = (("greaterOrEqual", one.lower), ("lessThan", one.upper))
        tests = [_simple(field, op, value=number_text(x)) for op, x in bounds if x is not None]
        others = [*refused, repr(UNREADABLE)] if one.lower is None else refused
        return _compound("and", [*tests, *(_simple(field, "notEqual", value=x) for x in others)])
    # One test for each level: engines differ on how to quote text inside an Array.
    blank = one.kind == "missing"
    levels = blank_signs(term) if blank else spellings(term, one.values)
    tests = [_simple(field, "equal", value=x) for x in levels]
    return _compound("or", [_simple(field, "isMissing"), *tests] if blank else tests)
