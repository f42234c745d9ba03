"""The evidence that a section prints only because a warning or failure rests on it."""

from dataclasses import dataclass

from scorecard_report.card.card import Characteristic
from scorecard_report.documents.citations import Citations
from scorecard_report.results.results import Finding, Results, Row


@dataclass(frozen=True)
class Unprinted:
    worked: list[Finding]  # each gets a small table
    grades: list[Row]  # of a sample that the table of grades does not show
    terms: list[Characteristic]  # whose WOE to chart, since a recalibration has no such charts


def unprinted(results: Results, citations: Citations, section: str) -> Unprinted:
    cited = [
        (finding, citation)
        for finding, citation in citations.cited
        if finding.raised and citations.section_of(finding.code) == section
    ]

    def named(table: str) -> list[Row]:
        own = [one for _, one in cited if one.table == table and one.marks]
        return [row for row in results.rows(table) if any(one.covers(row) for one in own)]

    charted = {row["characteristic"] for row in named("bin_counts") if section == "recalibration"}
    return Unprinted(
        [finding for finding, citation in cited if citation.table == "workings"],
        [row for row in named("grades") if row["sample"] != results.facts.focus],
        [term for term in results.card.terms if term.name in charted],
    )
