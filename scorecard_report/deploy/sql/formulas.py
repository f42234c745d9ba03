"""Formulas in SQL, from their trees. A number is always a double, and a blank is null."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from scorecard_report.card.card import CardData
from scorecard_report.deploy.sql.inputs import SqlInput, cleaned_input
from scorecard_report.deploy.sql.layers import Layers
from scorecard_report.deploy.sql.pieces import (
    NULL,
    ONE,
    ZERO,
    Sql,
    case,
    cast,
    chain,
    filled,
    invoked,
    is_null,
    negated,
    numeral,
)
from scorecard_report.deploy.sql.writer import Writer
from scorecard_report.formulas.tree import PLACES, ROUNDED_BELOW, SPELT_BELOW, Node

# Anything deeper becomes a column: SQL Server allows ten CASEs, and SQLite's parser little more.
DEEPEST = 6


class Columns:
    """The card's columns, raw or derived. Each is added to the layers when it is first used."""

    def __init__(self, card: CardData, writer: Writer) -> None:
        self.formulas = card.formulas
        raw = [*writer.columns, *card.formulas.input_of, card.id or ""]
        self.layers = Layers(writer, raw)
        self.inputs: dict[str, SqlInput] = {}
        self._derived: dict[str, Sql] = {}

    def is_derived(self, name: str) -> bool:
        return name in self.formulas.texts

    def held(self, name: str) -> Sql:
        """A formula's result, or a raw column as the table holds it."""
        return self._read(name) if self.is_derived(name) else self.layers.raw(name)

    def shown(self, name: str) -> Sql:
        """The same, with a formula's date as ISO text."""
        value, layers = self.held(name), self.layers
        if not self.is_derived(name) or self.formulas.trees[name].kind != "date":
            return value
        digits = self._digits(chain("+", value, numeral(10**8)))  # so that a year has four
        year, month, day = (layers.substring(digits, *at) for at in ((2, 4), (6, 2), (8, 2)))
        text = layers.joined(year, layers.text("-"), month, layers.text("-"), day)
        return case([(is_null(value), NULL)], text)

    def condition(self, text: str, name: str) -> Sql:
        """A column of 1, 0 or null."""
        test = self._worked(self.formulas.condition(text), name)
        return self.layers.named("formulas", name, _one_or_zero(test))

    def _read(self, name: str) -> Sql:
        if not self.is_derived(name):
            if name not in self.inputs:
                self.inputs[name] = cleaned_input(self.layers, self.formulas.input_of[name])
            return self.inputs[name].value
        if name not in self._derived:
            value = self._worked(self.formulas.stored(name), name)
            self._derived[name] = self.layers.named("formulas", f"formula_{name}", value)
        return self._derived[name]

    def _worked(self, tree: Node, owner: str) -> Sql:
        once = partial(self.layers.once, "formulas", f"part_{owner}")
        parts = list(tree.parts())
        uses = Counter(arg for node in parts for arg in node.args)
        values: dict[Node, Sql] = {}
        for node in parts:
            value = self._applied(node, [values[arg] for arg in node.args], once)
            deep = value.depth >= DEEPEST and node is not tree
            if deep and node.kind == "flag":
                value = chain("=", self._step(self._as_number(value), owner), ONE)
            elif deep:
                value = self._step(value, owner)
            elif uses[node] > 1 and node.kind != "flag":
                value = once(value)
            values[node] = value
        return values[tree]

    def _step(self, value: Sql, owner: str) -> Sql:
        return self.layers.named("formulas", f"part_{owner}", value)

    def _applied(self, node: Node, args: list[Sql], once: Callable[[Sql], Sql]) -> Sql:
        layers, op = self.layers, node.op
        # Beside a double, a constant needs no cast.
        bare = [
            numeral(arg.value) if arg.is_constant and isinstance(arg.value, float) else value
            for arg, value in zip(node.args, args, strict=True)
        ]
        match op:
            case "column":
                return self._read(node.value)
            case "constant" if node.kind == "text":
                return layers.text(node.value)
            case "constant":
                return layers.double(numeral(node.value))
            case "uncoded":
                coded = self._among(node, args[0])
                value = case([(coded, NULL)], args[0])
                return layers.once("formulas", f"uncoded_{node.args[0].value}", value)
            case "/" if not node.args[1].is_constant:
                return chain(op, bare[0], invoked("NULLIF", once(args[1]), ZERO))
            case "+" | "-" | "*" | "/":
                return chain(op, *bare)
            case "=" | "<" | "<=" | ">" | ">=":  # a condition is often written twice
                return chain(op, *(once(x) if x.depth > 1 else x for x in bare))
            case "abs" | "coalesce":
                return invoked(op.upper(), *args)
            case "floor":
                return self._floor(args[0])
            case "rounded":
                x, scale = once(args[0]), numeral(10**PLACES)
                units = self._floor(chain("+", chain("*", x, scale), numeral(0.5)))
                return case([(_under(x, ROUNDED_BELOW), chain("/", units, scale))], x)
            case "least" | "greatest":
                args = list(map(once, args))
                return _unless_null(node, args, layers.extreme(op, args, once))
            case "number":
                return self._as_number(args[0])
            case "spelt":
                x = once(args[0])
                whole = chain("AND", _under(x, SPELT_BELOW), chain("=", x, self._floor(x)))
                return case([(whole, self._digits(x))])
            case "join" if layers.writer.dialect == "oracle":  # which takes a null for ''
                args = list(map(once, args))
                return _unless_null(node, args, layers.joined(*args))
            case "join":
                return layers.joined(*args)
            case "case":
                return case(list(zip(args[:-1:2], args[1::2], strict=True)), args[-1])
            case "in":
                return self._among(node, once(args[0]))
            case "same":
                return chain("=", *map(layers.folded, args))
            case "true":
                return chain("=", bare[0], ONE)
            case "is_blank":
                return is_null(args[0])
            case "not":
                return negated(args[0])
            case "and" | "or":
                return chain(op.upper(), *args)
        raise ValueError(f"there is no operation {op!r}")

    def _among(self, node: Node, subject: Sql) -> Sql:
        if node.args[0].kind == "text":
            return self.layers.in_any_case(subject, node.value)
        return self.layers.among(subject, node.value)

    def _as_number(self, test: Sql) -> Sql:
        return self.layers.double(_one_or_zero(test))

    def _floor(self, value: Sql) -> Sql:
        return filled(self.layers.engine.floor, value)

    def _digits(self, value: Sql) -> Sql:
        engine = self.layers.engine
        return cast(cast(value, engine.whole), engine.text)


def _one_or_zero(test: Sql) -> Sql:
    """Null where the test is unknown."""
    return case([(test, ONE), (negated(test), ZERO)])


def _under(value: Sql, size: float) -> Sql:
    return chain("<", invoked("ABS", value), numeral(size))


def _unless_null(node: Node, args: list[Sql], value: Sql) -> Sql:
    pairs = zip(node.args, args, strict=True)
    tests = [is_null(x) for arg, x in pairs if arg.is_null or not arg.is_constant]
    return case([(chain("OR", *tests), NULL)], value) if tests else value
