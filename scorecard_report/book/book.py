"""A loan book: a table whose columns have roles and whose rows have samples."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol, cast

from scorecard_report.book.roles import HOLDOUT, Roles, Rows
from scorecard_report.formulas.formula_set import Formulas
from scorecard_report.reading.parallel import each_column
from scorecard_report.reading.source import TWO_INTEGERS, Arrays, Batch, Kept, KeptInMemory, Source
from scorecard_report.reading.tally import Counts, add_all
from scorecard_report.settings import Settings

SINGLE_ROLES = (
    "target",
    "id",
    "date",
    "default_date",
    "weight",
    "exposure",
    "incumbent",
    "production_score",
    "decision",
)


class RowMaker(Protocol):
    @property
    def columns(self) -> list[str]: ...

    def rows(self, batch: Batch) -> Rows: ...


@dataclass(frozen=True)
class Part:
    """One table of a book. `names` gives its spelling of the book's columns, where that differs."""

    source: Source
    maker: RowMaker
    names: dict[str, str] = field(default_factory=dict)

    def task(
        self, work: Callable[[Batch, Rows], Any], columns: Sequence[str]
    ) -> tuple[Callable[[Batch], Any], list[str]]:
        needed = [self.names.get(name, name) for name in (*self.maker.columns, *columns)]
        return partial(_with_rows, work, self.maker, self.names), needed


@dataclass(frozen=True)
class Book:
    source: Source
    roles: Roles
    outcome_rows: dict[str, float]  # rows by outcome label
    inferred: tuple[Part, ...] = ()  # rejects, with outcomes assumed for them

    @property
    def settings(self) -> Settings:
        return self.roles.settings

    @property
    def formulas(self) -> Formulas:
        return self.roles.formulas

    def under(self, settings: Settings) -> "Book":
        """The same rows and roles, with other settings for the model."""
        return replace(self, roles=replace(self.roles, settings=settings))

    @property
    def parts(self) -> tuple[Part, ...]:
        """A table whose counted rows are split is read twice: once for the hold-out's loans."""
        held = [replace(self.roles, side=HOLDOUT)] if self.roles.splits_rows else []
        return (*(Part(self.source, roles) for roles in (self.roles, *held)), *self.inferred)

    def add_up(self, count: Callable[[Batch, Rows], Counts], columns: Sequence[str]) -> Counts:
        return add_all(part.source.add_up(*part.task(count, columns)) for part in self.parts)

    def add_up_columns(
        self, prepare: Callable[[Rows], Any], counters: Mapping[str, Callable[[Batch, Any], Counts]]
    ) -> Counts:
        """Run a counter for each column, on no more columns at a time than memory allows."""
        names, width = list(counters), self.source.columns_per_pass
        groups = (names[start : start + width] for start in range(0, len(names), width))
        return add_all(
            self.add_up(partial(_count_each, prepare, [counters[name] for name in group]), group)
            for group in groups
        )

    def keep(self, make: Callable[[Batch, Rows], Arrays], columns: Sequence[str]) -> "KeptParts":
        return KeptParts([part.source.keep(*part.task(make, columns)) for part in self.parts])

    def link(
        self,
        make: Callable[[Batch, Rows], Arrays],
        count: Callable[[Arrays], Counts],
        columns: Sequence[str] = (),
        fields: Mapping[str, type] = TWO_INTEGERS,
    ) -> Counts:
        work, needed = self.parts[0].task(make, columns)
        return self.source.link(work, count, needed, fields)

    def reserved(self) -> dict[str, str]:
        """The columns that cannot be characteristics, each with its role."""
        data = self.settings.data
        kept_out = [name for name in data.protected if name not in self.settings.selection.forced]
        roles = dict.fromkeys(self.settings.excluded_columns(), "excluded")
        roles |= dict.fromkeys(kept_out, "protected")
        named = {role: getattr(data, role) for role in SINGLE_ROLES}
        named["sample"] = self.settings.samples.column
        for role in ("exposure", "incumbent"):  # known at application, so they may be forced in
            if named[role] in self.settings.selection.forced:
                named[role] = None
        tied = (n for n in self._tied_to_outcome() if n not in self.settings.selection.forced)
        roles |= dict.fromkeys(tied, "outcome_part")
        return roles | {name: role for role, name in reversed(named.items()) if name}

    def candidates(self) -> list[str]:
        reserved = self.reserved()
        return [name for name in self.source.types if name not in reserved]

    def _tied_to_outcome(self) -> list[str]:
        """The columns that the outcome is worked out from, and every formula over any of them."""
        formulas, data = self.formulas, self.settings.data
        outcome = [name for name in (data.target, data.default_date) if name]
        parts = formulas.resting_on(outcome) if formulas else []
        return parts + [n for n in formulas.texts if {*parts} & {*formulas.resting_on([n])}]


@dataclass(frozen=True)
class KeptParts:
    """What `Book.keep` kept, for each table of the book."""

    parts: Sequence[Kept]

    @property
    def aligned(self) -> bool:
        """Whether another pass meets the rows in this order, as `only` and `beside` need."""
        return all(isinstance(part, KeptInMemory) for part in self.parts)

    @property
    def _in_memory(self) -> Sequence[KeptInMemory]:
        return cast("Sequence[KeptInMemory]", self.parts)

    def only(self, keys: Collection[Any]) -> "KeptParts":
        return KeptParts([part.only(keys) for part in self._in_memory])

    def beside(self, other: "KeptParts") -> "KeptParts":
        pairs = zip(self._in_memory, other._in_memory, strict=True)
        return KeptParts([ours.beside(theirs) for ours, theirs in pairs])

    def add_up(self, count: Callable[[Arrays], Counts]) -> Counts:
        return add_all(part.add_up(count) for part in self.parts)

    def release(self) -> None:
        for part in self.parts:
            part.release()


def _count_each(
    prepare: Callable[[Rows], Any], counters: list[Any], batch: Batch, rows: Rows
) -> Counts:
    shared = prepare(rows)
    return add_all(each_column(lambda count: count(batch, shared), counters, batch.size))


def _with_rows(
    work: Callable[[Batch, Rows], Any], maker: RowMaker, names: dict[str, str], batch: Batch
) -> Any:
    batch = batch.known_as(names)
    return work(batch, maker.rows(batch))
