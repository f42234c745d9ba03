"""Choose the bins of every column that could be a characteristic."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from scorecard_report import progress
from scorecard_report.binning import screening
from scorecard_report.binning.candidate import Candidate, make_candidate
from scorecard_report.binning.counting import (
    MIN_PER_CLASS,
    Counted,
    count_between_cuts,
    count_columns,
    development_totals,
)
from scorecard_report.binning.leaks import leaks_through, likely_leak
from scorecard_report.binning.profile import Profile
from scorecard_report.binning.protection import Protection, find_protected
from scorecard_report.binning.woe import Totals
from scorecard_report.book.book import Book
from scorecard_report.book.column_types import ColumnType
from scorecard_report.settings import Settings
from scorecard_report.settings.model import ColumnSettings

Entry = TypeVar("Entry")
MOST_RARE = 0.1  # of the rows: a card would send that many applicants to review


@dataclass(frozen=True)
class Binned:
    totals: Totals
    types: dict[str, ColumnType]
    profiles: dict[str, Profile]
    candidates: dict[str, Candidate]
    refused: dict[str, str]  # columns that can never enter, each with the reason
    leaks: dict[str, str]  # candidates that were probably recorded later, each with the sign
    protection: Protection = field(default_factory=Protection)

    def updated(self, redone: "Binned", names: Sequence[str]) -> "Binned":
        """These columns, with those of `redone` as it has them."""

        def merged(old: dict[str, Entry], new: dict[str, Entry]) -> dict[str, Entry]:
            entries = {name: old[name] for name in old if name not in redone.types} | new
            return {name: entries[name] for name in names if name in entries}

        return Binned(
            self.totals,
            merged(self.types, redone.types),
            merged(self.profiles, redone.profiles),
            merged(self.candidates, redone.candidates),
            merged(self.refused, redone.refused),
            merged(self.leaks, redone.leaks),
        )

    def with_protection(self, book: Book, earlier: Protection | None = None) -> "Binned":
        found = find_protected(book, self.profiles, self.candidates, self.refused, earlier)
        return replace(self, protection=found, leaks=leaks_through(book.formulas, self.leaks))


def bin_columns(book: Book, names: Sequence[str], min_per_class: int = MIN_PER_CLASS) -> Binned:
    counted = count_columns(book, names, development_totals(book, min_per_class), {})
    progress.stage("Binning")
    return choose_bins(counted, book.settings)


def regrouped_column(book: Book, binned: Binned, name: str) -> Binned:
    """One column under other cuts, groups or merges, from the profile that it has."""
    profile, cuts = binned.profiles[name], book.settings.of(name).cuts
    manual = count_between_cuts(book, [] if cuts is None else [(profile, cuts)])
    counted = Counted(binned.totals, {name: binned.types[name]}, {name: profile}, manual, {})
    return choose_bins(counted, book.settings)


def choose_bins(counted: Counted, settings: Settings, in_fold: bool = False) -> Binned:
    """A pure function of the counts and the rules."""
    totals, rules = counted.totals, settings.binning
    candidates, refused = {}, dict(counted.refused)
    for name, profile in counted.profiles.items():
        if name in counted.refused:
            continue
        own = settings.of(name)
        candidate = make_candidate(profile, totals, rules, own, counted.manual.get(name), in_fold)
        if own.overrides:
            automatic = make_candidate(profile, totals, rules, ColumnSettings(), None)
            candidate = replace(candidate, automatic=automatic)
        candidates[name] = candidate
        if screening.copies_outcome(screening.fine_counts(profile, totals)):
            refused[name] = "copies_outcome"
        elif not (own.overrides or name in settings.selection.forced):
            rare = candidate.counts[candidate.bins.unseen].sum() / totals.weighted.sum()
            if rare > MOST_RARE:
                refused[name] = "rare_levels"
    leaks = {name: why for name, c in candidates.items() if (why := likely_leak(name, c, totals))}
    return Binned(totals, counted.types, counted.profiles, candidates, refused, leaks)
