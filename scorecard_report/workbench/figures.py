"""The figures of one fit. Those that need more passes are counted when a page first asks."""

from dataclasses import dataclass, replace
from functools import cached_property

from scorecard_report.archive import lineage
from scorecard_report.binning.bins import Bins
from scorecard_report.card.card import CardData
from scorecard_report.documents.context import worded_findings
from scorecard_report.findings.answering import with_answers
from scorecard_report.pipeline.development import (
    development_decisions,
    development_gini,
    gini_gains,
)
from scorecard_report.pipeline.fit_findings import fit_results
from scorecard_report.pipeline.refitting import LiveFit
from scorecard_report.results.by_period import ByPeriod, count_by_period, period_rows
from scorecard_report.results.results import Record, Results

MEASURED_AT_ONCE = 30  # an edit never waits for more than this many columns


@dataclass(frozen=True)
class Summary:
    card: CardData
    gini: float
    coefficients: dict[str, Record]  # by characteristic
    raised: dict[str, Record]  # the warnings and failures, by check


class Figures:
    def __init__(self, live: LiveFit, last: "Figures | None") -> None:
        self.live, self.fitted, self.settings = live, live.fitted, live.book.settings
        results = with_answers(fit_results(live.fitted, self.settings), lineage.build_time())
        self.results = results
        terms = {
            r["characteristic"]: r for r in live.fitted.regression.table.to_dict("records")[1:]
        }
        raised = replace(results, findings=tuple(one for one in results.findings if one.raised))
        worded = {one["code"]: one for one in worded_findings(raised)}
        self.summary = Summary(results.card, development_gini(live), terms, worded)
        self.gains: dict[str, float] = {}
        self._periods: dict[str, tuple[Bins, ByPeriod]] = {}
        self._profiles = live.observed.binned.profiles
        if last and not live.inference:  # a profile is counted again whenever its rows may differ
            same = (n for n in last._periods if self._profiles.get(n) is last._profiles[n])
            self._periods = {name: last._periods[name] for name in same}

    @property
    def is_dated(self) -> bool:
        return bool(self.settings.data.date)

    @cached_property
    def decisions(self) -> Results:
        return development_decisions(self.live)

    def periods(self, name: str) -> list[Record] | None:
        """`None` until they have been counted."""
        binned = self.live.counted(name)[1]
        candidate = binned.candidates[name]
        bins, counts = self._periods.get(name, (None, {}))
        if bins != candidate.bins:
            return None
        return period_rows(candidate, counts, binned.totals, self.settings)

    def count_periods(self, names: list[str]) -> None:
        wanted = [name for name in names if self.is_dated and self.periods(name) is None]
        books = {id(self.live.counted(name)[0]): self.live.counted(name) for name in wanted}
        for book, binned in books.values():
            own = [binned.candidates[n].bins for n in wanted if self.live.counted(n)[0] is book]
            counts = count_by_period(book, own)
            self._periods |= {bins.name: (bins, counts[bins.name]) for bins in own}

    def unmeasured(self, first: list[str]) -> list[str]:
        """The candidates whose gain is not yet known, starting with any of `first`."""
        known = self.live.observed.binned.candidates
        return [n for n in dict.fromkeys((*first, *known)) if n in known and n not in self.gains]

    def measure_some(self, first: list[str]) -> None:
        if names := self.unmeasured(first)[:MEASURED_AT_ONCE]:
            self.count_periods(names)
            self.gains |= gini_gains(self.live, names)
