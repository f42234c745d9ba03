"""How a check says where its evidence is printed, so that its finding can lead there."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from scorecard_report.results.declared import declared_table
from scorecard_report.results.results import Finding, Results, Row

CHART = "chart"  # in place of a column: the chart that is drawn from the table


@dataclass(frozen=True)
class Citation:
    """Some cells of a table, wherever a document prints them."""

    table: str
    columns: tuple[str, ...]
    where: Mapping[str, Any] = field(default_factory=dict)
    marks: bool = True  # whether a warning or failure has the cells marked, or only leads to them

    def covers(self, row: Mapping[str, Any]) -> bool:
        return all(row[key] == value for key, value in self.where.items())


Cites = Callable[[Results, Finding], Iterable[Citation]]


def cells(
    table: str, *columns: str, by: tuple[str, ...] = (), about: str = "", **where: Any
) -> Cites:
    """These columns, in the rows that have the values of `where`, that agree with the finding's
    details on the keys `by`, and that have one of its subjects in the column `about`.
    """
    for key in (*by, *filter(None, [about]), *where):
        declared_table(table).column(key)  # a misspelt name raises

    def cite(_: Results, finding: Finding) -> list[Citation]:
        if any(key not in finding.details for key in by):
            return []
        wanted = where | {key: finding.details[key] for key in by}
        if about and finding.subjects:
            return [Citation(table, columns, wanted | {about: name}) for name in finding.subjects]
        return [Citation(table, columns, wanted, marks=not about)]

    return cite


def unmarked(table: str, column: str) -> Cites:
    """The printed table that has this column, as a whole."""
    return lambda *_: [Citation(table, (column,), marks=False)]


def chart(table: str, about: str = "") -> Cites:
    """The chart that is drawn from a table, or that of each subject of a warning or failure."""
    each = cells(table, CHART, about=about)
    return lambda results, finding: each(results, finding) if finding.raised or not about else []


def in_rows(rows: Iterable[Row], *columns: str) -> list[Citation]:
    return [Citation(row.table.name, columns, dict(row)) for row in rows]


def workings(_: Results, finding: Finding) -> Iterator[Citation]:
    """For figures that no table holds: a warning or failure gets a small table of its own."""
    if finding.raised:
        yield Citation("workings", ("observed",), {"code": finding.code})


def its_section(*_: object) -> list[Citation]:
    """For a check whose evidence is the words of its section."""
    return []
