"""Which rows an exclusion takes, as `book.exclusions.excluded` finds them.

A card does not know the type of a column that only an exclusion reads. Limits need numbers; blanks
and values are looked for in the column's text, whatever its type.
"""

import re
from collections.abc import Sequence
from decimal import Decimal

from scorecard_report.book.exclusions import is_padded_code
from scorecard_report.book.outcome import outcome_label
from scorecard_report.card.card import Scope
from scorecard_report.deploy.fields import FLAG_DIGITS
from scorecard_report.deploy.sql.formulas import Columns
from scorecard_report.deploy.sql.layers import Layers, expression_of
from scorecard_report.deploy.sql.pieces import (
    ONE,
    ZERO,
    Binding,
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
from scorecard_report.deploy.sql.writer import BeyondDialect
from scorecard_report.reading.coded_blanks import STAND_INS
from scorecard_report.reading.numbers import NO_NUMBER
from scorecard_report.reading.rules import Reading, as_number
from scorecard_report.settings.base import number_text
from scorecard_report.settings.data import Exclusion


def exclusion_test(columns: Columns, rule: Exclusion, scope: Scope, name: str) -> Sql:
    """Whether it takes the row. The answer is kept in a column of this name."""
    missing = scope.missing
    if rule.column is None:
        return chain("=", columns.condition(rule.when or "", name), ONE)
    if rule.is_dated:
        raise BeyondDialect(f"the exclusion on {rule.column!r} has a date for a limit")
    layers, value = columns.layers, columns.shown(rule.column)
    signs = Reading(type="number", missing=missing).missing_numbers
    tests = [_beyond(layers, rule, value, signs)] if rule.has_limits else []
    if rule.blank or rule.values:
        as_text = layers.made(layers.writer.trimmed, cast(value, layers.engine.text))
        text = layers.once("formulas", f"text_{rule.column}", as_text)
        signed = layers.among(text, ["", *missing])
        if rule.blank:
            words = ["nan"] if rule.column in scope.of_levels else list(filter(None, NO_NUMBER))
            tests += [is_null(text), signed, layers.in_any_case(text, words)]
            tests += [_is_number(layers, value, text, signs)] if signs else []
        if listed := [x for x in rule.values if x and x not in missing]:
            found = _is_listed(layers, value, text, listed)
            spelt = {*map(outcome_label, listed)} & {*map(outcome_label, missing)}
            tests.append(chain("=", case([(signed, ZERO), (found, ONE)]), ONE) if spelt else found)
    taken = case([(chain("OR", *tests), ONE)], ZERO) if tests else ZERO
    return chain("=", layers.named("formulas", name, taken), ONE)


def _beyond(layers: Layers, rule: Exclusion, value: Sql, signs: Sequence[float]) -> Sql:
    limits = (("<", rule.below), (">", rule.above))
    beyond = [
        chain(op, value, layers.double(numeral(x))) for op, x in limits if isinstance(x, float)
    ]
    blank = [layers.piece(test, value) for test in layers.writer.nan_tests(expression_of(value))]
    blank += [layers.among(value, signs)] if signs else []
    return chain("AND", chain("OR", *beyond), *map(negated, blank))


def _is_listed(layers: Layers, value: Sql, text: Sql, listed: Sequence[str]) -> Sql:
    # An engine reads '007' as its column's type, so it is 7 among numbers and itself in text.
    codes = list(filter(is_padded_code, listed))
    others = [x for x in listed if x not in codes]
    held = [FLAG_DIGITS.get(x.lower()) or STAND_INS.get(x) or outcome_label(x) for x in others]
    numbers = [x for x in map(as_number, held) if x is not None]
    words = [x for x in others if as_number(outcome_label(x)) is None]
    tests = [layers.among(value, codes), layers.among(text, codes)] if codes else []
    tests += [_is_number(layers, value, text, numbers)] if numbers else []
    if words:
        tests.append(layers.in_any_case(_spaced(layers, text), [*map(_plain_spaces, words)]))
    return chain("OR", *tests)


def _plain_spaces(level: str) -> str:
    return re.sub("[ _]+", " ", level).strip(" ") or level


def _spaced(layers: Layers, text: Sql) -> Sql:
    """`_plain_spaces`, for runs of up to four."""
    for old in ("_", "  ", "  "):
        text = invoked("REPLACE", text, layers.text(old), layers.text(" "))
    return layers.once("formulas", "spaced_text", layers.made(layers.writer.trimmed, text))


def _is_number(layers: Layers, value: Sql, text: Sql, numbers: Sequence[float]) -> Sql:
    """7, 7.0 and 7.00 are one number, and the code 007 is none."""
    if template := layers.engine.number_or_null:
        unpadded = filled("{0} NOT LIKE '0_%' OR {0} LIKE '0.%'", text, binding=Binding.OR)
        return chain("AND", layers.among(filled(template, value), numbers), unpadded)
    # PostgreSQL has no cast that cannot fail, so the digits are compared.
    has_point = filled("{} LIKE '%.%'", text, binding=Binding.TEST)
    bare = case([(has_point, filled("RTRIM(RTRIM({}, '0'), '.')", text))], text)
    spellings = (x for n in map(number_text, numbers) for x in (n, f"{Decimal(n):f}"))
    return layers.among(bare, list(dict.fromkeys(spellings)))
