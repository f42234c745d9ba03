"""Each formula and condition, and how often it gave a blank, and why."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from scorecard_report.book.book import Book
from scorecard_report.card.card import CardData
from scorecard_report.formulas.evaluation import UNKNOWN, blanks_in, evaluated, is_listed
from scorecard_report.formulas.formula_set import Formulas
from scorecard_report.formulas.tree import Node
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array, Counts

CAUSES = ("zero_divisor", "special_code", "blank_input", "other_cause")
_ZERO_DIVISOR, _SPECIAL_CODE, _BLANK_INPUT = range(3)


class _Listed(NamedTuple):
    use: str
    name: str
    text: str
    formulas: Formulas

    @property
    def tree(self) -> Node:
        if self.use == "column":
            return self.formulas.trees[self.name]
        return self.formulas.condition(self.text)


def _listed(book: Book, card: CardData) -> Iterator[_Listed]:
    """A card's formula is read as the card reads it, in whatever table."""
    own = card.formulas.possible_in(book.source)
    for name, text in (book.formulas.texts | own.texts).items():
        yield _Listed("column", name, text, own if name in own.texts else book.formulas)
    for rule in book.settings.exclusions:
        if rule.when:
            yield _Listed("exclusion", rule.reason, rule.when, book.formulas)
    yield from (_Listed("rule", rule.reason_code, rule.when, own) for rule in card.rules)


def formula_table(book: Book, card: CardData) -> pd.DataFrame:
    """Over all the rows of the source, since formulas come before any row is left out."""
    if not (listed := list(_listed(book, card))):
        return pd.DataFrame()
    source = book.source.raw
    inputs = (name for one in listed for name in one.formulas.raw(one.tree.columns))
    names = {name: source.find(name, "a formula") for name in inputs}
    counts = source.add_up(partial(_count, listed, names), list(names.values()))
    return pd.DataFrame(
        {"use": one.use, "name": one.name, "formula": one.text, "rows": int(counts["rows"])}
        | {"blank": counts[i].sum(), **dict(zip(CAUSES, counts[i], strict=True))}
        | {"absent": "; ".join(_absent(one.tree, counts["levels", i])) or None}
        for i, one in enumerate(listed)
    )


def _tests_levels(node: Node) -> bool:
    return node.op == "in" and node.args[0].kind == "text"


def _levels_named(tree: Node) -> list[str]:
    """Each level that it compares text with, in the order in which it is worked out."""
    return [level for node in tree.parts() if _tests_levels(node) for level in node.value]


def _absent(tree: Node, level_rows: Array) -> list[str]:
    levels = zip(_levels_named(tree), level_rows, strict=True)
    return list(dict.fromkeys(level for level, rows in levels if not rows))


def _count(listed: Sequence[_Listed], names: dict[str, str], batch: Batch) -> Counts:
    counts: Counts = {"rows": np.array(batch.size)}
    tracers: dict[int, _Tracer] = {}  # one for the card's formulas, and one for the book's
    for i, one in enumerate(listed):
        tracer = tracers.setdefault(id(one.formulas), _Tracer(one.formulas, batch.known_as(names)))
        if one.use == "column":
            trace = tracer.column(one.name)
            blank = blanks_in(trace.value)
        else:
            trace = tracer.of(one.tree)
            blank = trace.value == UNKNOWN
        counts[i], counts["levels", i] = _by_first_cause(blank, trace.met), trace.level_rows
    return counts


def _by_first_cause(blank: Array, met: Array) -> Array:
    """How many blanks each of `CAUSES` explains, of those that no earlier one does."""
    counts = []
    for cause in met:
        counts.append((blank & cause).sum())
        blank = blank & ~cause
    return np.array([*counts, blank.sum()])


class _Trace(NamedTuple):
    value: Any
    met: Array  # for each of `CAUSES` but the last, the rows where it arose, here or further back
    level_rows: Array  # for each of `_levels_named`, how many rows hold it


class _Tracer:
    """Works each formula of a batch out once, and notes on the way what could make it blank."""

    def __init__(self, formulas: Formulas, batch: Batch) -> None:
        self._formulas, self._batch = formulas, batch
        self._columns: dict[str, _Trace] = {}

    def column(self, name: str) -> _Trace:
        if name not in self._columns:
            if name in self._formulas.texts:
                self._columns[name] = self.of(self._formulas.stored(name))
            else:
                value, met = self._formulas.input_of[name].read(self._batch)[0], self._none_met()
                met[_BLANK_INPUT] = blanks_in(value)
                self._columns[name] = _Trace(value, met, np.zeros(0, int))
        return self._columns[name]

    def of(self, tree: Node) -> _Trace:
        met = self._none_met()
        level_rows: list[int] = []
        for name in tree.columns:
            met |= self.column(name).met

        def note(node: Node, args: list[Any]) -> None:
            if node.op == "/":
                met[_ZERO_DIVISOR] |= args[1] == 0
            elif node.op == "uncoded":
                met[_SPECIAL_CODE] |= is_listed(args[0], node.value)
            elif _tests_levels(node):
                level_rows.extend(is_listed(args[0], [level]).sum() for level in node.value)

        value = evaluated(tree, lambda name: self.column(name).value, note)
        return _Trace(value, met, np.array(level_rows, int))

    def _none_met(self) -> Array:
        return np.zeros((len(CAUSES) - 1, self._batch.size), bool)
