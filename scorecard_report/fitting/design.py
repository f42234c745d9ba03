"""The development rows as bin codes, from which WOE columns are made a piece at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from scorecard_report.binning.bins import Bins
from scorecard_report.binning.candidate import Candidate
from scorecard_report.binning.woe import Totals
from scorecard_report.book.book import Book, KeptParts
from scorecard_report.book.outcome import BAD
from scorecard_report.book.roles import DEVELOPMENT, Rows
from scorecard_report.reading.parallel import each_column
from scorecard_report.reading.source import Arrays, Batch
from scorecard_report.reading.tally import Array, Counts

Lookups = dict[str, Array]  # by characteristic, the value of each of its bins
MOST_ROW_BY_ROW = 10  # with more new columns, one product of matrices is quicker


class Moments(NamedTuple):
    """The weighted mean of the product of each two columns: the ones, then each candidate's WOE."""

    candidates: list[Candidate]
    means: Array


@dataclass(frozen=True)
class Design:
    """Each piece holds `"bad"`, any `"weight"`, and `("codes", name)` for each candidate."""

    kept: KeptParts
    candidates: dict[str, Candidate]
    totals: Totals
    earlier: Moments | None  # of the design that this one follows
    _known: list[Moments] = field(default_factory=list)

    @classmethod
    def of(
        cls, book: Book, candidates: Sequence[Candidate], totals: Totals, last: "Design | None"
    ) -> "Design":
        """Read the columns whose codes the `last` design cannot supply. That one stays as it is.

        Spark keeps no order of rows by which to match old codes to new, so there all are read.
        """
        by_name = {candidate.name: candidate for candidate in candidates}
        earlier = last.moments if last else None
        if last is None or not last.kept.aligned:
            return cls(_encoded(book, [c.bins for c in candidates]), by_name, totals, earlier)
        same = {n for n, c in last.candidates.items() if n in by_name and c.bins == by_name[n].bins}
        kept = last.kept.only({"bad", "weight", *(("codes", name) for name in same)})
        if changed := [c.bins for c in candidates if c.name not in same]:
            kept = kept.beside(_encoded(book, changed))
        return cls(kept, by_name, totals, earlier)

    @property
    def null(self) -> Array:
        """The coefficients of a model that gives every row the same risk."""
        goods, bads = self.totals.weighted
        return np.append(np.log(bads / goods), np.zeros(len(self.candidates)))

    @property
    def moments(self) -> Moments:
        # In Python 3.11 a `cached_property` has one lock for all objects, and folds would deadlock.
        if not self._known:
            self._known.append(self._moments())
        return self._known[0]

    def _moments(self) -> Moments:
        """Between two candidates that have not changed, the earlier figure stands."""
        names, candidates = list(self.candidates), list(self.candidates.values())
        # An edit makes a new `Candidate` for its column, and leaves the others the same objects.
        before = {
            id(c): i for i, c in enumerate(self.earlier.candidates if self.earlier else (), 1)
        }
        was_at = [0, *(before.get(id(c), 0) for c in candidates)]
        if self.earlier is None or was_at.count(0) > MOST_ROW_BY_ROW:
            # At one risk for all, the information is a multiple of them.
            sums = self.newton_sums(names, self.null)["information"]
            return Moments(candidates, sums / sums[0, 0])
        means = self.earlier.means[np.ix_(was_at, was_at)]
        new = [i for i, at in enumerate(was_at) if not at]  # with the ones, for the total weight
        sums = self.kept.add_up(partial(_products, self.woe(names), new))["products"]
        means[new] = sums / sums[0, 0]
        means[:, new] = means[new].T
        return Moments(candidates, means)

    def woe(self, names: Sequence[str]) -> Lookups:
        return {name: self.candidates[name].woe for name in names}

    def newton_sums(
        self, names: Sequence[str], coefficients: Array, single: bool = False
    ) -> Counts:
        """In `single` precision they hold to six digits, and take half the time."""
        kind = np.float32 if single else np.float64
        lookups = {name: woe.astype(kind) for name, woe in self.woe(names).items()}
        return self.kept.add_up(partial(_newton_sums, lookups, coefficients.astype(kind)))


def _encoded(book: Book, all_bins: Sequence[Bins]) -> KeptParts:
    def encode(batch: Batch, rows: Rows) -> Arrays:
        where = rows.where(rows.sample == DEVELOPMENT)
        codes = each_column(lambda bins: bins.assign(batch)[where], all_bins, batch.size)
        arrays: Arrays = {("codes", b.name): c for b, c in zip(all_bins, codes, strict=True)}
        arrays["bad"] = rows.outcome[where] == BAD
        return arrays if rows.weight is None else arrays | {"weight": rows.weight[where]}

    return book.keep(encode, [bins.name for bins in all_bins])


def columns(lookups: Lookups, piece: Arrays) -> Array:
    """The transposed design matrix: a row of ones, then a row for each characteristic."""
    matrix = np.empty((len(lookups) + 1, len(piece["bad"])), np.result_type(*lookups.values()))
    matrix[0] = 1
    for out, (name, by_bin) in zip(matrix[1:], lookups.items(), strict=True):
        by_bin.take(piece["codes", name], out=out, mode="clip")
    return matrix


def _products(lookups: Lookups, rows: list[int], piece: Arrays) -> Counts:
    matrix = columns(lookups, piece)
    chosen = matrix[rows] * piece.get("weight", 1.0)
    return {"products": np.array([matrix.dot(row) for row in chosen])}


def _newton_sums(lookups: Lookups, coefficients: Array, piece: Arrays) -> Counts:
    """The gradient and information that steer the search. statsmodels fits what it ends on."""
    matrix = columns(lookups, piece)
    weight = piece["weight"].astype(matrix.dtype, copy=False) if "weight" in piece else 1
    risk = 1 / (1 + np.exp(-np.clip(coefficients @ matrix, -35, 35)))
    # `dot` lets other threads run. `@` does not, when its result is small.
    gradient = matrix.dot(weight * (piece["bad"] - risk))
    matrix *= np.sqrt(weight * risk * (1 - risk))
    return {"gradient": gradient.astype(float), "information": matrix.dot(matrix.T).astype(float)}
