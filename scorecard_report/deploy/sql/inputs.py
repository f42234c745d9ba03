"""`FormulaInput.read` in SQL: a raw column as a double or as text, and null where it is blank."""

from typing import NamedTuple

from scorecard_report.deploy.fields import FLAG_DIGITS, text_signs
from scorecard_report.deploy.sql.layers import Layers
from scorecard_report.deploy.sql.pieces import (
    NULL,
    ONE,
    ZERO,
    Binding,
    Sql,
    case,
    chain,
    filled,
    is_null,
    negated,
    numeral,
)
from scorecard_report.formulas.inputs import FormulaInput
from scorecard_report.formulas.tree import LARGEST


class SqlInput(NamedTuple):
    value: Sql
    unreadable: Sql | None = None


def cleaned_input(layers: Layers, one: FormulaInput) -> SqlInput:
    read = {"number": _number, "text": _text, "flag": _flag, "date": _date}[one.kind]
    value, unreadable = read(layers, one, layers.raw(one.name))
    return SqlInput(layers.named("inputs", f"input_{one.name}", value), unreadable)


def _number(layers: Layers, one: FormulaInput, raw: Sql) -> SqlInput:
    """NaN is within no limits. Nor, in SQLite, is text, which a cast would turn into 0."""
    low, high = (layers.double(numeral(limit)) for limit in (-LARGEST, LARGEST))
    within = chain("AND", chain(">", raw, low), chain("<", raw, high))
    value, signs = layers.double(raw), one.reading.missing_numbers
    no_sign = [negated(layers.among(value, signs))] if signs else []
    beyond = chain("OR", chain("<=", raw, low), chain(">=", raw, high))
    not_nan = chain("<>", raw, filled("-{}", value))
    return SqlInput(
        case([(chain("AND", within, *no_sign), value)]), chain("AND", beyond, not_nan, *no_sign)
    )


def _text(layers: Layers, one: FormulaInput, raw: Sql) -> SqlInput:
    text = layers.made(layers.writer.trimmed, raw)
    return SqlInput(case([(layers.among(text, text_signs(one.reading)), NULL)], text))


def _flag(layers: Layers, one: FormulaInput, raw: Sql) -> SqlInput:
    text = layers.named("inputs", f"text_{one.name}", layers.made(layers.writer.flag_text, raw))
    blank = layers.among(text, [*text_signs(one.reading), "nan"])

    def spells(word: str) -> Sql:
        return layers.made(lambda x: layers.writer.is_flag(x, [word, FLAG_DIGITS[word]]), text)

    whens = [(spells(word), layers.double(Sql(digit))) for word, digit in FLAG_DIGITS.items()]
    return _unless_blank(text, blank, whens)


def _date(layers: Layers, one: FormulaInput, raw: Sql) -> SqlInput:
    """By way of text, as SQLite has no dates. What Python would stop at is flagged."""
    iso = layers.made(layers.writer.trimmed, filled(layers.engine.iso_date, raw))
    text = layers.named("inputs", f"text_{one.name}", iso)
    day, signs = layers.substring(text, 1, 10), text_signs(one.reading)
    blank = [layers.among(day, [sign for sign in signs if len(sign) <= 10])]
    blank += [layers.among(text, long)] if (long := [x for x in signs if len(x) > 10]) else []
    is_iso = filled("{} LIKE '____-__-__%'", text, binding=Binding.TEST)
    digits = layers.double(filled("REPLACE({}, '-', '')", day))
    return _unless_blank(text, chain("OR", *blank), [(is_iso, digits)])


def _unless_blank(text: Sql, blank: Sql, forms: list[tuple[Sql, Sql]]) -> SqlInput:
    """Text in none of the known forms cannot be read."""
    known = chain("OR", is_null(text), blank, *(test for test, _ in forms))
    # In Oracle '' is null, so a text that is no sign makes `known` unknown rather than false.
    unreadable = chain("=", case([(known, ZERO)], ONE), ONE)
    return SqlInput(case([(blank, NULL), *forms]), unreadable)
