"""Bin one column and look at it, without building a card."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from scorecard_report.binning.candidate import Candidate
from scorecard_report.binning.columns import Binned
from scorecard_report.binning.fine_classes import fine_classes
from scorecard_report.binning.intervals import ENDS
from scorecard_report.binning.woe import iv_band
from scorecard_report.book.book import Book
from scorecard_report.documents.html import render, words
from scorecard_report.errors import ScorecardError
from scorecard_report.pipeline.exploring import bin_one, overruled, spelling_among
from scorecard_report.pipeline.opening import (
    SettingsLike,
    gather_settings,
    is_settings,
    open_sources,
)
from scorecard_report.results.results import Record, plain
from scorecard_report.results.woe_intervals import with_intervals
from scorecard_report.settings.document import Style
from scorecard_report.settings.model import ColumnSettings


@dataclass(frozen=True, repr=False)
class BinnedColumn:
    candidate: Candidate
    _fine: list[Record]
    _table: pd.DataFrame

    @classmethod
    def of(cls, book: Book, binned: Binned, name: str) -> "BinnedColumn":
        found = binned.candidates[name]
        table = with_intervals(pd.DataFrame(found.records()), book, binned)
        return cls(found, fine_classes(book, binned, name), table)

    @property
    def table(self) -> pd.DataFrame:
        return self._table.copy()

    @property
    def fine_classes(self) -> pd.DataFrame:
        """Narrow intervals or single levels. Their `bin` is the one in `table` that holds them."""
        return pd.DataFrame(self._fine)

    @property
    def iv(self) -> float:
        return self.candidate.iv

    @property
    def cuts(self) -> tuple[float, ...] | None:
        return self.candidate.bins.cuts

    @property
    def groups(self) -> tuple[tuple[str, ...], ...]:
        return self.candidate.bins.groups

    def _render(self, template: str) -> str:
        found = self.candidate
        about = {
            "name": found.name,
            "iv": found.iv,
            "band": iv_band(found.iv),
            "trend": found.trend,
        }
        bins = plain(self._table.to_dict("records"))
        return render(
            template,
            bins=bins,
            listed=found.bins.listed,
            w=words(),
            style=Style(),
            **about,
        )

    def svg(self) -> str:
        """The chart of each bin's share, bad rate and WOE."""
        return self._render("notebook/chart.svg.j2").strip()

    def __repr__(self) -> str:
        shown = self.table[["label", "goods", "bads", "bad_rate", "woe", *ENDS, "iv"]]
        return f"{self.candidate.name}: IV {self.iv:.4f}\n{shown.to_string(index=False)}"

    def _repr_html_(self) -> str:
        return self._render("notebook/bins.html.j2")


def bin_column(
    data: Any = None,
    column: str | None = None,
    target: str | None = None,
    *,
    settings: SettingsLike = None,
    **options: Any,
) -> BinnedColumn:
    """Bin a column on every row or, given settings, on their development sample. Options overrule
    the settings. They are `fit`'s, and those of one characteristic, such as `cuts` and `trend`.
    """
    if column is None:
        raise ScorecardError("Which column? Give it as the second argument, or as column=.")
    own = {key: options.pop(key) for key in list(options) if key in ColumnSettings.model_fields}
    if settings is None and not is_settings(data):
        options = {"holdout": 0} | options
    options |= {} if target is None else {"target": target}
    data, checked, _, _ = gather_settings(data, settings, options)
    if "formula" in own:  # its column is made as the book opens
        key = spelling_among(checked.characteristics, column)
        checked = overruled(checked, key, {"formula": own.pop("formula")})
    book, _ = open_sources(data, checked, None)
    name = book.source.find(column, "the column to bin")
    book = book.under(overruled(book.settings, name, own))
    binned = bin_one(book, name, "type='number' or type='category'")
    return BinnedColumn.of(book, binned, name)
