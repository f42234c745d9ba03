"""The columns that a challenger may use, and its rows, in an order that is not the table's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from scorecard_report.binning.bins import Bins
from scorecard_report.binning.columns import Binned
from scorecard_report.book.book import Book
from scorecard_report.book.counted_rows import loans_drawn
from scorecard_report.book.outcome import BAD
from scorecard_report.book.roles import SAMPLES, Roles, Rows
from scorecard_report.card.card import CardData
from scorecard_report.card.scoring import Scored, card_columns
from scorecard_report.fitting.folds import shares_within
from scorecard_report.reading.hashing import uniform
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array, Counts, Tally

MOST_COLUMNS = 200
MOST_CATEGORIES = 255  # that scikit-learn takes in one feature
SET_ASIDE = 0.2
_FOR_SAMPLE, _FOR_ASIDE = 2**35, 2**36  # added to the seed, apart from every other draw
_LARGEST = float(np.finfo(np.float32).max)


def permitted_columns(book: Book, card: CardData, binned: Binned) -> list[str]:
    """The card's own first, and then the strongest. Columns with a role are no candidates."""
    barred = {*binned.refused, *binned.leaks, *binned.protection.columns}
    barred |= set(book.settings.selection.force_out)
    return sorted(
        (name for name in binned.candidates if name not in barred),
        key=lambda n: (n not in card.characteristics, -round(binned.candidates[n].iv, 9), n),
    )


@dataclass(frozen=True)
class Encoding:
    """A column as features. Levels are one feature of categories. Numbers are one feature, blank
    for a special code, and if there are codes, a second that says which.
    """

    bins: Bins

    @classmethod
    def of(cls, name: str, binned: Binned) -> "Encoding":
        if binned.profiles[name].numeric:
            return cls(binned.candidates[name].bins)
        profile = binned.profiles[name].without_rare(())[0]
        room = max(MOST_CATEGORIES - len(profile.special) - 2, 0)
        commonest = np.argsort(-profile.counts.sum(axis=1).round(6), kind="stable")[:room]
        return cls(profile.bins(groups=[[x] for x in sorted(profile.values[commonest].tolist())]))

    @property
    def is_level(self) -> list[bool]:
        if self.bins.reading.type != "number":
            return [True]
        return [False, True] if self.bins.special else [False]

    def features(self, batch: Batch) -> list[Array]:
        position, values = self.bins.read_and_assign(batch)
        if values is None:
            return [np.minimum(position.astype(int), MOST_CATEGORIES - 1)]
        apart = np.clip(position.astype(int) - self.bins.ordinary + 1, 0, MOST_CATEGORIES - 1)
        number = np.where(apart > 0, np.nan, np.clip(values, -_LARGEST, _LARGEST) + 0.0)
        return [number, apart][: len(self.is_level)]


@dataclass(frozen=True)
class Drawn:
    """The rows of one sample. The weights undo any sampling."""

    key: Array  # of the id, or 0 without one
    bad: Array
    features: Array
    bins: Array  # a column for each characteristic of the card
    weight: Array
    square: Array

    def aside(self, roles: Roles) -> Array:
        """The part of each weight to set aside. The rows of an id stay together."""
        seed = roles.settings.samples.seed + _FOR_ASIDE
        places = np.arange(len(self.key))
        if roles.counted and not roles.linked:
            return loans_drawn(places, self.weight, SET_ASIDE, seed)
        return self.weight * (uniform(np.where(self.key, self.key, places), seed) < SET_ASIDE)


def shares_to_draw(book: Book) -> Array:
    """By sample and outcome."""
    return shares_within(book.settings.selection.challenger_rows, book.add_up(_sizes, [])["rows"])


def _sizes(batch: Batch, rows: Rows) -> Counts:
    cell = 2 * rows.sample[rows.used] + (rows.outcome[rows.used] == BAD)
    return {"rows": np.bincount(cell, minlength=2 * len(SAMPLES)).reshape(-1, 2)}


def draw_rows(
    book: Book, card: CardData, encodings: Sequence[Encoding], shares: Array
) -> dict[str, Drawn]:
    """A tally keyed by all that a row holds comes back sorted, from one machine or from many."""
    columns = card_columns(card, book.source, deciding=False)
    count = partial(_drawn, book.roles, card, columns, encodings, shares)
    needed = [*columns.values(), *(one.bins.name for one in encodings)]
    table = book.add_up(count, needed)["drawn"].sorted()
    found = {}
    for position, sample in enumerate(SAMPLES):
        chosen = np.flatnonzero(table["sample"].to_numpy() == position)
        if len(chosen):
            own = table.take(np.repeat(chosen, table["rows"].to_numpy()[chosen]))
            cells = {name: own[name].to_numpy() for name in own.column_names}
            features, bins = (
                np.column_stack([x for name, x in cells.items() if name.startswith(kind)])
                for kind in ("feature", "bin")
            )
            found[sample] = Drawn(
                cells["key"], cells["bad"], features, bins, cells["weight"], cells["square"]
            )
    return found


def _drawn(
    roles: Roles,
    card: CardData,
    columns: dict[str, str],
    encodings: Sequence[Encoding],
    shares: Array,
    batch: Batch,
    rows: Rows,
) -> Counts:
    (keys, blank), bad = roles.keys(batch), rows.outcome == BAD
    share = shares[np.where(rows.used, rows.sample, 0), bad.view(np.uint8)]
    drawn = uniform(keys, roles.settings.samples.seed + _FOR_SAMPLE) < share
    drawn &= (share == 1) | roles.many_blank_ids | ~blank  # as for the hold-out
    where = np.flatnonzero(rows.used & drawn)
    if not len(where):
        return {}
    chosen, share = batch.taken(where), share[where]
    named = ~blank[where] & bool(roles.settings.data.id)
    cells = {"sample": rows.sample[where], "key": keys[where] * named, "bad": bad[where]}
    features = (x for one in encodings for x in one.features(chosen))
    cells |= {f"feature{i}": x.astype(np.float32) for i, x in enumerate(features)}
    scored = Scored.of(card, chosen, columns, strict=False, flagged=False)
    cells |= {f"bin{i}": codes for i, codes in enumerate(scored.codes)}
    weight, square = (1.0 if w is None else w[where] for w in (rows.weight, rows.square))
    cells |= {"weight": weight / share, "square": square / share**2}
    return {"drawn": Tally.of(cells, {"rows": np.ones(len(where), np.int64)})}
