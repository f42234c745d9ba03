"""Write PMML's expressions so that engines agree on them.

Engines differ on most functions of a missing value: one fails, and another skips it. So only
`+ - * /` ever meet one unguarded, and a test is always true or false.
"""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, tostring

from scorecard_report.deploy.fields import FOLDS, unused_name
from scorecard_report.settings.base import number_text

DataType = Literal["double", "integer", "string", "boolean", "date"]
Operand = Element | float | str
Choice = tuple[Element, Operand]
LONGEST = 40  # elements in an expression, beyond which it becomes a field
DEEPEST = 16  # choices inside each other
TRIM = (r"(?s)^ *(.*?) *\z", "$1")  # for `replace`; `trimBlanks` takes tabs and line ends too


def of_type(data_type: DataType) -> dict[str, str]:
    ordered = data_type not in ("string", "boolean")
    return {"dataType": data_type, "optype": "continuous" if ordered else "categorical"}


def field_ref(name: str) -> Element:
    return Element("FieldRef", field=name)


def typed_constant(text: str, data_type: DataType) -> Element:
    element = Element("Constant", dataType=data_type)
    element.text = text
    return element


def no_value(data_type: DataType = "double") -> Element:
    return Element("Constant", dataType=data_type, missing="true")


def as_expression(x: Operand) -> Element:
    if isinstance(x, Element):
        return deepcopy(x)
    return (
        typed_constant(x, "string")
        if isinstance(x, str)
        else typed_constant(number_text(x), "double")
    )


def call(function: str, *args: Operand, if_missing: str | None = None) -> Element:
    element = Element("Apply", function=function)
    if if_missing is not None:
        element.set("mapMissingTo", if_missing)
    element.extend([as_expression(arg) for arg in args])
    return element


def passes(function: str, *args: Operand) -> Element:
    """A test that is false of a missing value."""
    return call(function, *args, if_missing="false")


def any_of(tests: Iterable[Element]) -> Element:
    return _connected("or", list(tests), "false")


def all_of(tests: Iterable[Element]) -> Element:
    return _connected("and", list(tests), "true")


def _connected(word: str, tests: list[Element], if_none: str) -> Element:
    if not tests:
        return typed_constant(if_none, "boolean")
    return call(word, *tests) if len(tests) > 1 else tests[0]


def one_of(x: Element, values: Iterable[float | str]) -> Element:
    listed = list(dict.fromkeys(values))
    # Some engines take an empty constant for a missing one.
    empty = [passes("matches", x, r"^\z")] if "" in listed else []
    listed = [value for value in listed if value != ""]
    return any_of([*empty, passes("isIn", x, *listed)] if listed else empty)


def first_of(choices: Sequence[Choice], otherwise: Operand) -> Element:
    chosen = as_expression(otherwise)
    for test, value in reversed(choices):
        chosen = call("if", test, value, chosen)
    return chosen


def if_known(args: Iterable[Element], value: Operand, data_type: DataType = "double") -> Element:
    tests = [call("isNotMissing", x) for x in args if x.tag != "Constant" or x.get("missing")]
    return call("if", all_of(tests), value, no_value(data_type))


def unless(test: Element, value: Element, data_type: DataType = "double") -> Element:
    return call("if", test, no_value(data_type), value)


def without_spaces(text: Element) -> Element:
    return if_known([text], call("replace", text, *TRIM), "string")


def in_one_case(text: Element) -> Element:
    folded = call("lowercase", text)
    for old, new in FOLDS.items():
        folded = call("replace", folded, old, new)
    return if_known([text], folded, "string")


def case_keys(levels: Iterable[str]) -> list[str]:
    """What `in_one_case` makes of these levels. It folds fewer letters than Python does."""
    folds = str.maketrans(FOLDS)
    return [key for x in levels for key in (x.casefold(), x.lower().translate(folds))]


class DerivedFields:
    """A model's `LocalTransformations`, each field after those that it uses."""

    def __init__(self, inputs: Sequence[str]) -> None:
        self.element = Element("LocalTransformations")
        self._inputs = inputs
        self._steps: dict[tuple[bytes, DataType], Element] = {}

    def free(self, name: str) -> str:
        return unused_name(name, self._inputs)

    def add(self, name: str, value: Element, data_type: DataType, label: str = "") -> Element:
        name = self.free(name)
        about = of_type(data_type) | ({"displayName": label} if label else {})
        SubElement(self.element, "DerivedField", about, name=name).append(deepcopy(value))
        return field_ref(name)

    def step(self, value: Element, data_type: DataType = "double") -> Element:
        """A name for what is used twice, or must be made this type."""
        if value.tag != "Apply":
            return value
        key = tostring(value), data_type
        if key not in self._steps:
            self._steps[key] = self.add(f"step_{len(self._steps) + 1}", value, data_type)
        return self._steps[key]

    def short(self, value: Element, data_type: DataType) -> Element:
        return self.step(value, data_type) if len(list(value.iter())) > LONGEST else value

    def first_of(self, choices: Sequence[Choice], last: Operand, data_type: DataType) -> Element:
        """Many choices go in groups, since a long chain of them overflows an engine's stack."""

        def as_one(group: Sequence[Choice]) -> Choice:
            chosen = self.step(first_of(group[:-1], group[-1][1]), data_type)
            return self.step(any_of(test for test, _ in group), "boolean"), chosen

        while len(choices) > DEEPEST:
            choices = [as_one(choices[i : i + DEEPEST]) for i in range(0, len(choices), DEEPEST)]
        return first_of(choices, last)

    def floor(self, value: Element) -> Element:
        """PMML's own gives an integer, which in JPMML has only 32 bits."""
        x = self.step(value)
        nearest = call("rint", x)
        return self.step(if_known([x], call("-", nearest, call("threshold", nearest, x))))
