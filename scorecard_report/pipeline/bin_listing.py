"""List bins as settings, from a card or from the data, and merge them into a settings file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from rich.cells import cell_len, set_cell_size

from scorecard_report.binning.columns import Binned, bin_columns
from scorecard_report.binning.fine_classes import fine_classes
from scorecard_report.book.book import Book
from scorecard_report.card.card import CardData, Characteristic
from scorecard_report.documents.html import render, words
from scorecard_report.errors import ScorecardError, suggestion
from scorecard_report.pipeline.editing import Keys, edit_settings
from scorecard_report.pipeline.exploring import bin_one, spelling_among
from scorecard_report.pipeline.origin import Origin
from scorecard_report.pipeline.toml_text import dotted, toml
from scorecard_report.reading.source import folded
from scorecard_report.results.results import Record, plain
from scorecard_report.settings import Settings, read_settings

LABEL_WIDTH = 40
LEVELS_SHOWN = 20  # beneath one bin


@dataclass(frozen=True)
class ColumnBins:
    name: str
    rows: list[Record]  # a bare card's have a label and points, and no counts
    cuts: Sequence[float] | None
    groups: Sequence[Sequence[str]] = ()
    special: Sequence[str] = ()
    fine: list[Record] = field(default_factory=list)
    verdict: str | None = None  # why it is not in the card, where that is known
    role: str | None = None  # what keeps it from being a candidate

    @property
    def iv(self) -> float | None:
        return sum(row["iv"] for row in self.rows) if "iv" in self.rows[0] else None

    @property
    def stated(self) -> dict[str, Any]:
        """The setting that fixes these bins, if they are known."""
        if self.cuts is not None:
            return {"cuts": self.cuts}
        return {"groups": self.groups} if self.groups else {}

    @property
    def is_screened(self) -> bool:
        """Whether it is left out on a suspicion that stating its bins would overrule."""
        return self.verdict in ("recorded_later", "only_bads", "rare_levels")

    def beneath(self, row: Record) -> tuple[list[Record], int]:
        """A bin's fine classes, or the largest of very many levels; and how many are not shown."""
        found = [one for one in self.fine if one["bin"] == row["bin"]]
        if len(found) < 2:
            return [], 0
        if self.cuts is not None or len(found) <= LEVELS_SHOWN:
            return found, 0
        largest = sorted(found, key=lambda one: -one["share"])[:LEVELS_SHOWN]
        return largest, len(found) - LEVELS_SHOWN

    @property
    def width(self) -> int:
        labels = (_one_line(row["label"]) for row in (*self.rows, *self.fine))
        return min(max(map(cell_len, labels)) + 4, LABEL_WIDTH)


@dataclass(frozen=True)
class BinListing:
    columns: list[ColumnBins]
    settings: Settings
    names: Sequence[str]  # of all the table's columns, as far as they are known
    card: CardData | None = None  # `None` if the bins come straight from the data

    def text(self) -> str:
        """Valid settings, with the figures in comments."""
        helpers = {"toml": toml, "dotted": dotted, "padded": _padded, "w": words()}
        return render("settings/bins.toml.j2", **vars(self), **helpers)


def _one_line(label: str) -> str:
    return "".join(c if c.isprintable() else " " for c in label)


def _padded(label: str, width: int) -> str:
    """By the cells of a terminal, of which a Chinese character fills two."""
    label = _one_line(label)
    if cell_len(label) > width:
        label = set_cell_size(label, width - 1) + "…"
    return set_cell_size(label, width)


def bins_of_data(book: Book, column: str | None) -> BinListing:
    """One column with its fine classes, or every candidate, strongest first."""
    reserved = book.reserved()
    if column is None:
        binned = bin_columns(book, book.candidates())
        names = sorted(binned.candidates, key=lambda name: -binned.candidates[name].iv)
        columns = list(map(partial(_from_candidate, book, binned), names))
    else:
        name = book.source.find(column, "the column to bin")
        vouch = f'type = "number" or "category" under [{dotted(("characteristics", name))}]'
        binned = bin_one(book, name, vouch)
        fine = fine_classes(book, binned, name)
        columns = [replace(_from_candidate(book, binned, name), fine=fine, role=reserved.get(name))]
    return BinListing(columns, book.settings, list(book.source.types))


def _from_candidate(book: Book, binned: Binned, name: str) -> ColumnBins:
    candidate, bins = binned.candidates[name], binned.candidates[name].bins
    vouched = candidate.automatic or name in book.settings.selection.forced
    verdict = binned.refused.get(name, None if vouched else binned.leaks.get(name))
    return ColumnBins(name, candidate.records(), bins.cuts, bins.groups, verdict=verdict)


def bins_of_card(card: CardData, origin: Origin, column: str | None) -> BinListing:
    """The card's characteristics, or any one column whose bins its pack holds."""

    def table(name: str) -> list[Record]:
        return plain(origin.tables[name].to_dict("records")) if name in origin.tables else []

    held = {
        name: list(rows) for name, rows in groupby(table("bins"), lambda r: r["characteristic"])
    }
    verdicts = {row["characteristic"]: row["reason"] for row in table("candidates")}
    roles = {row["column"]: row["role"] for row in table("columns")}
    known = {term.name: _from_term(term, held.get(term.name)) for term in card.terms}
    names = list(dict.fromkeys([*known, *verdicts, *roles]))
    listing = partial(BinListing, settings=origin.settings or Settings(), names=names, card=card)
    if column is None:
        return listing(list(known.values()))
    name = column if column in names else spelling_among(names, column)
    if name not in names:
        raise ScorecardError(
            f"The {'pack' if roles else 'card'} has no column {column!r}. "
            + suggestion(column, names)
        )
    if name in known:
        return listing([known[name]])
    if name not in held:
        w = words()
        why = w.verdict.get(verdicts.get(name)) or w.role.get(roles.get(name), "not in the card")
        raise ScorecardError(
            f"The pack holds no bins for {name!r} ({why[0].lower()}{why[1:]}). To bin it from the "
            "data, give the settings file in place of the pack."
        )
    # Outside the card, a pack holds the edges of intervals, but of groups only their labels.
    lower = [row["lower"] for row in held[name] if row["kind"] == "interval"]
    cuts = lower[1:] if lower else None
    return listing([ColumnBins(name, held[name], cuts, verdict=verdicts[name])])


def _from_term(term: Characteristic, rows: list[Record] | None) -> ColumnBins:
    bare = [
        {"bin": i, "label": one.label, "points": term.points[i]}
        for i, one in enumerate(term.listed)
        if i not in term.unknown
    ]
    return ColumnBins(term.name, rows or bare, term.cuts, term.groups, term.special)


def merge_bins(listing: BinListing, path: Path, reason: str | None) -> str:
    """Write the listed cuts and groups into a settings file, and say what was done."""
    stated = read_settings(path)
    changes: dict[Keys, Any] = {}
    reasons = {}
    for column in listing.columns:
        if not column.stated:
            continue
        key = spelling_among(stated.characteristics, column.name, listing.names)
        own = {"cuts": None, "groups": None} | column.stated
        own |= {"reason": reason} if reason else {}
        changes |= {("characteristics", key, setting): value for setting, value in own.items()}
        reasons[column.name] = stated.of(key).reason
    if not changes:
        raise _nothing_to_merge(listing.columns[0])
    barred = set(map(folded, (*stated.data.exclude, *stated.selection.force_out)))
    return render(
        "settings/merged.txt.j2",
        changed=edit_settings(path, changes),
        columns=[column for column in listing.columns if column.stated],
        let_in=[c for c in listing.columns if c.is_screened and folded(c.name) not in barred],
        old_reasons={} if reason else reasons,
        path=path,
        w=words(),
    )


def _nothing_to_merge(column: ColumnBins) -> ScorecardError:
    if any(row.get("kind") == "category" for row in column.rows):
        return ScorecardError(
            f"{column.name!r} is not in the card, so the pack holds only the labels of its groups. "
            "Give the settings file in place of the pack."
        )
    return ScorecardError(
        f"{column.name!r} has only special codes and blanks, so it has no cuts or groups to write."
    )
