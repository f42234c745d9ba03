"""The one frozen result. Every file of a pack only formats it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite
from types import MappingProxyType
from typing import Any, Literal

import numpy as np
import pandas as pd

from scorecard_report.card.card import CardData, Zones
from scorecard_report.results.declared import declared_table
from scorecard_report.results.declared.parts import Table, UnknownName
from scorecard_report.results.declared.record import STATUSES
from scorecard_report.results.declared.responses import SPENT, Effect
from scorecard_report.results.facts import Facts, Remedy
from scorecard_report.settings import Settings

Kind = Literal["model", "validation"]
Status = Literal["fail", "warn", "not_assessed", "pass"]
Record = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    """A response of the settings, and what it does in this pack."""

    finding: str
    subjects: tuple[str, ...]
    decision: Literal["accepted", "to_fix"]
    by: str
    text: str
    due: str | None
    up_to: Literal["warn", "fail"]
    inherited: bool
    effect: Effect
    meets: (
        tuple[str, ...] | None
    )  # the subjects that it shares with a raised finding, if it has one

    @property
    def is_owed(self) -> bool:
        return self.decision == "to_fix" and self.effect not in SPENT

    @property
    def unused_subjects(self) -> tuple[str, ...]:
        if self.meets is None:
            return self.subjects if self.effect == "unused" else ()
        return tuple(name for name in self.subjects if name not in self.meets)


@dataclass(frozen=True)
class Finding:
    """A check's verdict. Its words are in templates/findings/, under the same code."""

    code: str
    status: Status
    observed: float | None = None
    threshold: float | None = None
    subjects: tuple[str, ...] = ()  # the characteristics or columns that it is about
    details: Record = field(default_factory=dict)
    excused: bool = False  # past the threshold, but within sampling noise
    remedy: Remedy | None = None
    answers: tuple[Answer, ...] = ()  # those that print beside it, whether or not they count
    carried: str | None = None  # its words in an earlier pack, if a recalibration only repeats it
    stored_words: str | None = None  # its words in a stored pack, if it cannot be worded again

    @property
    def raised(self) -> bool:
        return self.status in ("fail", "warn")

    @property
    def open_subjects(self) -> tuple[str, ...]:
        covered = {name for one in self._counting for name in one.subjects}
        return tuple(name for name in self.subjects if self.raised and name not in covered)

    @property
    def answered(self) -> bool:
        return bool(self._counting) and not self.open_subjects

    @property
    def _counting(self) -> list[Answer]:
        return [one for one in self.answers if one.effect == "answers"]


class Row(dict[str, Any]):
    """A row of a declared table, with None where there is no figure."""

    __slots__ = ("table",)

    def __init__(self, table: Table, cells: Iterable[tuple[str, Any]]) -> None:
        super().__init__(cells)
        self.table = table

    def __contains__(self, name: Any) -> bool:
        return super().__contains__(self.table.column(name).name)

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(self.table.column(name).name, default)


@dataclass(frozen=True)
class Results:
    kind: Kind
    card: CardData
    settings: Settings
    tables: Mapping[str, pd.DataFrame]  # one with no rows is left out
    facts: Facts
    findings: tuple[Finding, ...] = ()
    answers: tuple[Answer, ...] = ()

    def __post_init__(self) -> None:
        filled = {}
        for name, frame in self.tables.items():
            table = declared_table(name)
            if len(frame):
                table.check(frame.columns)
                filled[name] = frame
        object.__setattr__(self, "tables", MappingProxyType(filled))

    @property
    def records(self) -> dict[str, list[Row]]:
        return {name: self.rows(name) for name in self.tables}

    @cached_property
    def _made(self) -> dict[str, list[Row]]:
        """The rows of the tables that have been asked for. The checks never read the longest."""
        return {}

    def rows(self, table: str, **where: Any) -> list[Row]:
        """The rows with these values. A table, column or code that is not declared raises."""
        declared = declared_table(table)
        if table in self.tables and table not in self._made:
            self._made[table] = _rows(declared, self.tables[table])
        rows = self._made.get(table, [])
        for key, value in where.items():
            codes = declared.column(key).format.codes
            if codes and value not in codes:
                raise UnknownName(f"{table}.{key} is never {value!r}")
            rows = [row for row in rows if row[key] == value]
        return rows

    def row(self, table: str, **where: Any) -> Row | None:
        return next(iter(self.rows(table, **where)), None)

    @property
    def zones(self) -> Zones:
        """A card from elsewhere may lack cut-offs, but has been given some by now."""
        assert self.card.zones
        return self.card.zones

    @property
    def focus(self) -> Row:
        """The figures of the sample that decisions are judged on."""
        return self.rows("samples", sample=self.facts.focus)[0]

    @property
    def unseen_samples(self) -> list[Row]:
        """The samples under examination: never development, and in a validation only the new."""
        names = ("current",) if self.kind == "validation" else ("holdout", "out_of_time")
        return [row for row in self.rows("samples") if row["sample"] in names]

    def in_card(self, table: str) -> list[Row]:
        """The rows that are about the card's own characteristics."""
        names = set(self.card.characteristics)
        return [row for row in self.rows(table) if row["characteristic"] in names]

    def with_card(self, card: CardData) -> "Results":
        """For a card that scores alike: the tables, and the rows made from them, are shared."""
        twin = replace(self, card=card)
        vars(twin)["_made"] = self._made
        return twin

    def with_facts(self, **more: Any) -> "Results":
        return replace(self, facts=facts_from(self.facts.model_dump(exclude_unset=True) | more))


def facts_from(figures: Record) -> Facts:
    return Facts.model_validate(plain(figures))


def _rows(table: Table, frame: pd.DataFrame) -> list[Row]:
    names = frame.columns.tolist()
    columns = (map(plain, frame[name].tolist()) for name in names)
    return [Row(table, zip(names, cells, strict=True)) for cells in zip(*columns, strict=True)]


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: STATUSES.index(finding.status)))


def plain(value: Any) -> Any:
    """A value as JSON can hold it. Whole numbers lose their `.0`."""
    if isinstance(value, float):
        if not isfinite(value):
            return None
        return int(value) if value.is_integer() and abs(value) < 2**53 else float(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return plain(value.item()) if isinstance(value, np.generic) else value
