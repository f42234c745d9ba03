"""What the findings of one pack cite. Templates leave a marker wherever they print any of it."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from scorecard_report.findings.checks import all_checks
from scorecard_report.findings.citing import CHART, Citation
from scorecard_report.results.results import Finding, Results, Row


class Citations:
    def __init__(self, results: Results, sections: list[str]) -> None:
        self.findings = {one.code: one for one in results.findings if one.status != "not_assessed"}
        self.cited: list[tuple[Finding, Citation]] = [
            (finding, citation)
            for finding in self.findings.values()
            if not (finding.carried or finding.stored_words)  # its figures are not in this pack
            for cites in all_checks()[finding.code].cites
            for citation in cites(results, finding)
        ]
        self._sections = sections
        self._of_column: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number, (_, citation) in enumerate(self.cited):
            for column in citation.columns:
                self._of_column[citation.table, column].append(number)

    def section_of(self, code: str) -> str:
        """A recalibration has no sections on the fit, and speaks of those findings in its own."""
        own = all_checks()[code].sections if code in all_checks() else ()
        return next(one for one in (*own, "recalibration", "findings") if one in self._sections)

    def cell(self, row: Row, column: str) -> Markup:
        """The marker for the start of a cell, which is empty unless a finding cites it."""
        return self._marker(row.table.name, column, row)

    def at(self, table: str, column: str, **values: Any) -> Markup:
        """The same, for a cell that is not printed from a row of the results."""
        return self._marker(table, column, values)

    def chart(self, table: str, **values: Any) -> Markup:
        """The marker for just before a chart that is drawn from this table."""
        return self._marker(table, CHART, values)

    def _marker(self, table: str, column: str, values: Mapping[str, Any]) -> Markup:
        numbers = self._of_column.get((table, column), ())
        covering = " ".join(str(n) for n in numbers if self.cited[n][1].covers(values))
        kind = "chart" if column == CHART else "cell"
        return Markup(f"<!--{kind} {covering}-->" if covering else "")
