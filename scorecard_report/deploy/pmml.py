"""The card as a PMML 4.4 Scorecard with reason codes."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from scorecard_report.binning.bins import Bin
from scorecard_report.card.card import CardData, Characteristic
from scorecard_report.card.scoring import MAX_REASONS
from scorecard_report.data.cells import as_number
from scorecard_report.errors import ScorecardError
from scorecard_report.settings.base import number_text

NAMESPACE = "http://www.dmg.org/PMML-4_4"
EXTENDER = "scorecard-report"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def unused_name(name: str, taken: list[str]) -> str:
    while name.casefold() in (other.casefold() for other in taken):
        name += "_"
    return name


def card_pmml(card: CardData) -> str:
    def free(name: str) -> str:
        return unused_name(name, card.characteristics)

    root = Element("PMML", xmlns=NAMESPACE, version="4.4")
    header = SubElement(root, "Header", description=f"Scorecard with model digest {card.digest}")
    SubElement(header, "Application", name=EXTENDER)
    fields = SubElement(root, "DataDictionary", numberOfFields=str(len(card.terms) + 1))
    reasons = all(term.reference is not None for term in card.terms)
    model = SubElement(
        root,
        "Scorecard",
        modelName="scorecard",
        functionName="regression",
        initialScore=str(card.base_points),
        useReasonCodes=str(reasons).lower(),
        reasonCodeAlgorithm="pointsBelow",
        baselineMethod="mean",
    )
    if card.scale:  # PMML has no place for the scale, and a PD cannot be read back without it
        for name, value in card.scale:
            SubElement(model, "Extension", extender=EXTENDER, name=name, value=number_text(value))
    schema, output = SubElement(model, "MiningSchema"), SubElement(model, "Output")
    number = {"dataType": "double", "optype": "continuous"}
    text = {"dataType": "string", "optype": "categorical"}
    SubElement(output, "OutputField", number, name=free("score"), feature="predictedValue")
    for rank in range(1, MAX_REASONS + 1) if reasons else ():
        SubElement(
            output,
            "OutputField",
            text,
            name=free(f"reason_{rank}"),
            feature="reasonCode",
            rank=str(rank),
        )
    target = free("points_total")
    if card.range:
        lowest, highest = map(str, card.range)
        SubElement(SubElement(model, "Targets"), "Target", field=target, min=lowest, max=highest)
    derived, characteristics = (
        SubElement(model, tag) for tag in ("LocalTransformations", "Characteristics")
    )
    for position, term in enumerate(card.terms, 1):
        values = [value for one in term.listed for value in one.values]
        numeric = term.reading.type in ("number", "code") and None not in map(as_number, values)
        flag = (
            {"dataType": "boolean", "optype": "categorical"}
            if term.reading.type == "flag"
            else None
        )
        field = SubElement(fields, "DataField", number if numeric else flag or text, name=term.name)
        field.set("displayName", term.label)
        SubElement(schema, "MiningField", name=term.name, invalidValueTreatment="asIs")
        subject = term.name
        if not numeric and not flag:
            subject = free(f"trimmed_{position}")
            trim = SubElement(
                SubElement(derived, "DerivedField", text, name=subject),
                "Apply",
                function="trimBlanks",
            )
            SubElement(trim, "FieldRef", field=term.name)
        signs = [
            x
            for x in ("", *term.reading.missing)
            if not flag and (not numeric or as_number(x) is not None)
        ]
        characteristics.append(_characteristic(card, term, subject, signs))
    SubElement(fields, "DataField", number, name=target)
    SubElement(schema, "MiningField", name=target, usageType="target")
    indent(root)
    written = tostring(root, encoding="unicode")
    if found := _NOT_XML.search(written):
        raise ScorecardError(
            f"No PMML was written: a name or level holds the control character {found[0]!r}, which "
            "XML cannot carry. Remove it from the data."
        )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{written}\n'


def _characteristic(card: CardData, term: Characteristic, field: str, signs: list[str]) -> Element:
    """The first attribute that holds gives the points, so their order is that of `Bins.assign`."""
    element = Element("Characteristic", name=term.name, reasonCode=term.reason_code)
    if term.reference is not None:
        element.set("baselineScore", number_text(term.reference))
    last = len(term.listed) - 1
    for position in (last - 1, *range(term.ordinary, last - 1), *range(term.ordinary), last):
        if card.unseen == "error" and position in term.unknown:
            if position == last:
                continue
            predicate, points = _predicate(term.listed[position], field, signs), "NaN"
        else:
            predicate, points = (
                _predicate(term.listed[position], field, signs),
                str(term.points[position]),
            )
        SubElement(element, "Attribute", partialScore=points).append(predicate)
    return element


def _predicate(one: Bin, field: str, signs: list[str]) -> Element:
    def simple(operator: str, **value: str) -> Element:
        return Element("SimplePredicate", {"field": field, "operator": operator, **value})

    if one.kind == "unseen":
        return Element("True")
    if one.kind == "interval":
        bounds = (("greaterOrEqual", one.lower), ("lessThan", one.upper))
        tests = [simple(op, value=number_text(x)) for op, x in bounds if x is not None]
    else:  # one test for each level: engines differ on how to quote text inside an Array
        tests = [simple("isMissing")] * (one.kind == "missing")
        tests += [
            simple("equal", value=x) for x in (signs if one.kind == "missing" else one.values)
        ]
    if len(tests) < 2:
        return tests[0] if tests else simple("isNotMissing")
    compound = Element(
        "CompoundPredicate", booleanOperator="and" if one.kind == "interval" else "or"
    )
    compound.extend(tests)
    return compound
