"""What a card's PMML gives: score, PD, grade, decision and reasons, as `Scored.table` does."""

from collections.abc import Sequence
from functools import cached_property, reduce
from xml.etree.ElementTree import Element, SubElement

from scorecard_report.card.card import CardData, Zones
from scorecard_report.card.reasons import MAX_REASONS
from scorecard_report.card.scale import LARGEST_EXPONENT, Scale
from scorecard_report.deploy.pmml_characteristics import TermFields
from scorecard_report.deploy.pmml_expressions import (
    DataType,
    all_of,
    call,
    field_ref,
    first_of,
    no_value,
    of_type,
    passes,
)
from scorecard_report.deploy.pmml_formulas import FormulaFields, is_true
from scorecard_report.deploy.pmml_referrals import referral

RULE_FIELD = "policy_rule_"  # how the names begin


def ranks_reasons(card: CardData) -> bool:
    return all(term.reference is not None for term in card.terms)


def pd_expression(scale: Scale, score: Element) -> Element:
    log_odds = call("/", call("-", score, scale.offset), scale.factor)
    return call("/", 1, call("+", 1, call("exp", call("min", log_odds, LARGEST_EXPONENT))))


class OutputFields:
    """What the card cannot say, for want of a scale, grades or cut-offs, has no field."""

    def __init__(
        self, card: CardData, formulas: FormulaFields, terms: Sequence[TermFields]
    ) -> None:
        self.element = Element("Output")
        self._card, self._formulas, self._terms = card, formulas, terms
        self._derived = derived = formulas.columns.derived
        self._rules = [
            derived.add(f"{RULE_FIELD}{i}", formulas.condition(x.when), "double", x.reason_code)
            for i, x in enumerate(card.rules, 1)
        ]
        self._score = self._add_score()
        # The fields of earlier releases keep their places.
        self._add_reasons()
        if card.scale:
            self._computed("pd", pd_expression(card.scale, self._unclipped), "double")
        if card.grades:
            floors = [
                (call("greaterOrEqual", self._unclipped, grade.min_score), grade.name)
                for grade in card.grades
                if grade.min_score is not None
            ]
            self._computed("grade", first_of(floors, card.grades[-1].name), "string")
        if card.zones:
            self._computed("decision", self._decision(card.zones), "string")

    def _add(self, name: str, data_type: DataType, **about: str) -> Element:
        name = self._derived.free(name)
        SubElement(self.element, "OutputField", of_type(data_type) | {"name": name} | about)
        return field_ref(name)

    def _computed(self, name: str, value: Element, data_type: DataType) -> Element:
        field = self._add(name, data_type, feature="transformedValue")
        self.element[-1].append(value)
        return field

    def _add_score(self) -> Element:
        places = self._card.precision.places
        total = self._add(
            "unrounded_score" if places else "score", "double", feature="predictedValue"
        )
        if not places:
            return total
        # Engines add in floats, which can leave a score just short of a cut-off that it meets.
        units = call("rint", call("*", total, 10**places))
        return self._computed("score", call("/", units, 10**places), "double")

    @cached_property
    def _unclipped(self) -> Element:
        """The model's own result is clipped, so the points are added again."""
        card, derived, units = self._card, self._derived, self._card.precision.units
        if not card.range:
            return self._score

        def points(one: TermFields) -> Element:
            *each, last = units(one.term.points).tolist()
            choices = [(passes("equal", one.bin, i), x) for i, x in enumerate(each)]
            return derived.step(derived.first_of(choices, last, "double"))

        first, *others = map(points, self._terms)
        total = call("+", int(units(card.base_points)), first)
        total = reduce(lambda a, b: derived.short(call("+", a, b), "double"), others, total)
        return derived.add("unclipped_score", call("/", total, 10**card.precision.places), "double")

    def _by_deciding_rule(self, field: str) -> Element:
        rules = self._card.rules
        choices = [
            (is_true(self._rules[i]), getattr(rules[i], field)) for i in self._card.deciding_order
        ]
        chosen = self._derived.first_of(choices, no_value("string"), "string")
        return self._derived.add(f"{RULE_FIELD}{field}", chosen, "string")

    def _add_reasons(self) -> None:
        """A rule's code comes first, and moves the others down."""
        prefix, about = ("points_", {"isFinalResult": "false"}) if self._rules else ("", {})
        ranked = [
            self._add(f"{prefix}reason_{n}", "string", feature="reasonCode", rank=str(n), **about)
            if ranks_reasons(self._card)
            else no_value("string")
            for n in range(1, MAX_REASONS + 1)
        ]
        if self._rules:
            code = self._by_deciding_rule("reason_code")
            for n, pair in enumerate(zip([code, *ranked], ranked, strict=False), 1):
                self._computed(
                    f"reason_{n}", call("if", call("isNotMissing", code), *pair), "string"
                )

    def _decision(self, zones: Zones) -> Element:
        referred = referral(self._card, self._formulas, self._terms, self._rules)
        approved = all_of(
            [call("greaterOrEqual", self._score, zones.approve), call("not", referred)]
        )
        by_score = first_of(
            [(call("lessThan", self._score, zones.decline), "decline"), (approved, "approve")],
            "review",
        )
        if not self._rules:
            return by_score
        ruling = self._by_deciding_rule("decision")
        return call("if", call("isNotMissing", ruling), ruling, by_score)
