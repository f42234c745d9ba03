"""The table of all candidates: searched, sorted, and a page at a time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from scorecard_report.binning.candidate import Candidate
from scorecard_report.findings.checks.stability import has_drifted
from scorecard_report.fitting.selection import IN_MODEL, Verdict
from scorecard_report.reading.source import folded
from scorecard_report.results.results import Record
from scorecard_report.workbench.figures import Figures

A_PAGE = 50
SPARK_WIDTH, SPARK_HEIGHT = 72, 20


@dataclass(frozen=True)
class Entry:
    name: str
    label: str
    verdict: Verdict | None  # `None` for a column that the settings exclude
    candidate: Candidate | None
    gain: float | None

    @property
    def in_card(self) -> bool:
        return self.verdict is not None and self.verdict.reason in IN_MODEL

    @property
    def iv(self) -> float | None:
        return self.candidate.iv if self.candidate else None


@dataclass(frozen=True)
class Roster:
    entries: list[Entry]  # of this page
    matching: int
    page: int
    pages: int
    sort: str
    descending: bool


def entry_of(figures: Figures, name: str) -> Entry:
    fitted = figures.fitted
    candidate, verdict = fitted.binned.candidates.get(name), fitted.verdicts.get(name)
    return Entry(name, fitted.labels[name], verdict, candidate, figures.gains.get(name))


def editable_columns(figures: Figures) -> list[str]:
    """The candidates, and the columns that only an exclusion keeps from being ones."""
    roles = figures.live.book.reserved()
    return [*figures.fitted.verdicts, *(name for name in roles if roles[name] == "excluded")]


def worst_period(figures: Figures, name: str) -> Record | None:
    """The period in which its mix was furthest from that of the whole of development."""
    binned = name in figures.fitted.binned.candidates
    if not (periods := figures.periods(name) if binned else None):
        return None
    worst = max(periods, key=lambda row: row["psi"])
    return worst | {"drifted": has_drifted(figures.results, worst)}


def roster(figures: Figures, query: Mapping[str, str]) -> Roster:
    keys: dict[str, Callable[[Entry], Any]] = {
        "card": lambda one: (one.in_card, one.iv or 0),
        "name": lambda one: one.label.casefold(),
        "iv": lambda one: one.iv,
        "gain": lambda one: one.gain,
        "psi": lambda one: (worst_period(figures, one.name) or {}).get("psi"),
    }
    sort = query.get("sort", "") if query.get("sort") in keys else "card"
    descending = (sort != "name") != (query.get("reverse") == "1")
    sought = folded(query.get("find", ""))
    entries = (entry_of(figures, name) for name in sorted(editable_columns(figures)))
    found = [one for one in entries if sought in folded(f"{one.name} {one.label}")]
    keyed = [(keys[sort](one), one) for one in found]
    known = sorted((x for x in keyed if x[0] is not None), key=lambda x: x[0], reverse=descending)
    ordered = [one for _, one in known] + [one for key, one in keyed if key is None]
    pages = max(ceil(len(found) / A_PAGE), 1)
    page = int(query["page"]) if query.get("page", "") in map(str, range(1, pages + 1)) else 1
    return Roster(
        ordered[(page - 1) * A_PAGE :][:A_PAGE], len(found), page, pages, sort, descending
    )


def sparkline(candidate: Candidate) -> dict[str, str]:
    """The bad rate of each bin, as bars from zero. Blanks and codes stand apart."""
    filled = np.flatnonzero(candidate.counts.any(axis=1))
    rates = candidate.counts[filled, 1] / candidate.counts[filled].sum(axis=1)
    heights = np.maximum(rates / max(rates.max(), 1e-9) * SPARK_HEIGHT, 0.5)
    slot = min(SPARK_WIDTH / len(filled), 8)
    paths = {"ordinary": "", "apart": ""}
    for place, (position, height) in enumerate(zip(filled, heights, strict=True)):
        bar = f"M{place * slot:.1f} {SPARK_HEIGHT}v{-height:.1f}h{slot * 0.8:.1f}v{height:.1f}z"
        paths["ordinary" if position < candidate.bins.ordinary else "apart"] += bar
    return paths
