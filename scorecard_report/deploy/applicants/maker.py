"""Put the trials of a card's parts together into whole applicants.

Columns that no formula or rule ties together form separate groups. A change in one group leaves the
points and flags of the others alone, so each is searched by itself and their points add up.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from random import Random

import numpy as np

from scorecard_report.card.card import CardData
from scorecard_report.card.scoring import Scored
from scorecard_report.deploy.applicants import trials
from scorecard_report.deploy.applicants.bench import Bench, oddness
from scorecard_report.deploy.applicants.trials import Changes
from scorecard_report.reading.tally import Array

Loss = Callable[[Scored], Sequence[Array]]  # what to make least, the gravest first
_MIXES = 600  # random applicants, for each group that has several parts
_STEPS = 8
_TOTALS = 20_000  # points with many decimals have more sums than can be listed


def trouble(scored: Scored) -> Array:
    """How many rules and flags stand in each applicant's way."""
    raised = [rows for flag, rows in scored.raised.items() if flag.cause != "all_blank"]
    return sum([*raised, *scored.held], np.zeros(len(scored.total), int))


class Maker:
    def __init__(self, card: CardData) -> None:
        self.card, self.bench = card, Bench(card)
        self.of_characteristics = trials.of_characteristics(self.bench)
        self.of_policy = list(trials.of_policy(self.bench))
        parts = [*self.of_characteristics, *self.of_policy]
        self._guess = np.array([column.typical for column in self.bench.columns], float)
        self._groups = _groups([part.mask[0] for part in parts])
        mixes = (mix for group in self._groups for mix in self._mixed(group, parts))
        self.changes = Changes.together([*parts, *mixes])
        self._members = [np.flatnonzero(self.changes.mask[:, g].any(axis=1)) for g in self._groups]
        self._steps = _STEPS if len(self._groups) < len(parts) else 1

    def _mixed(self, group: Array, parts: list[Changes]) -> Iterator[Changes]:
        """Where parts share columns: a change of each column alone, and of all at random."""
        own = [part for part in parts if part.mask[0, group].any()]
        if len(own) == 1:
            return
        rng, tried = Random(0), Changes.together(own)
        mixes = np.tile(self._guess, (_MIXES, 1))
        for i in np.flatnonzero(group):
            column = self.bench.columns[i]
            ladder = np.array(column.ladder(), float)
            values = np.unique(
                [*tried.values[tried.mask[:, i], i], *ladder[column.oddness(ladder) < 1]]
            )
            yield Changes.of(self.bench, [column], values[:, None])
            weights = 1 / (1 + column.oddness(values)) ** 2
            mixes[:, i] = rng.choices(values.tolist(), weights.tolist(), k=_MIXES)
        yield Changes(mixes, np.tile(group, (_MIXES, 1)))

    def improved(self, applicant: Array, loss: Loss) -> Array:
        """Make the best change in each group, again and again while any helps."""
        for _ in range(self._steps):
            rows = np.vstack([self.changes.on(applicant), applicant])
            keys = [oddness(self.bench.columns, rows), *reversed(loss(self.bench.scored(rows)))]
            rank = np.argsort(np.lexsort(keys))
            better = applicant.copy()
            for group, members in zip(self._groups, self._members, strict=True):
                best = members[rank[members].argmin()]
                if rank[best] < rank[-1]:
                    better[group] = rows[best, group]
            if np.array_equal(better, applicant, equal_nan=True):
                break
            applicant = better
        return applicant

    @cached_property
    def ordinary(self) -> Array:
        """Of plausible values, and caught by no rule or flag if that can be avoided."""
        return self.improved(self._guess, lambda scored: [trouble(scored)])

    @cached_property
    def best(self) -> Array:
        return self.improved(self.ordinary, lambda scored: [trouble(scored), -scored.total])

    @cached_property
    def worst(self) -> Array:
        return self.improved(self.ordinary, lambda scored: [trouble(scored), scored.total])

    def in_bins(self, bins: Sequence[int]) -> Array:
        """An applicant like the ordinary one, in as many of these bins as can go together."""

        def loss(scored: Scored) -> list[Array]:
            missed = [found != wanted for found, wanted in zip(scored.codes, bins, strict=True)]
            return [trouble(scored), np.sum(missed, axis=0)]

        return self.improved(self.ordinary, loss)

    def around(self, limits: Sequence[float]) -> Iterator[Array]:
        """For each limit, those who score nearest to it from below, and at it or above."""
        options = list(self._options())
        units = self.card.precision.units
        totals = units(self.bench.scored(self.ordinary[None]).total)
        steps = []
        for gains, _ in options:
            totals, first = np.unique(np.add.outer(totals, gains), return_index=True)
            kept = np.linspace(0, len(totals) - 1, min(len(totals), _TOTALS)).round().astype(int)
            totals = totals[kept]
            steps.append(np.divmod(first[kept], len(gains)))
        reached = np.searchsorted(self.card.precision.scores(totals), limits)
        for nearest in np.unique(np.clip([reached - 1, reached], 0, len(totals) - 1)):
            applicant, at = self.ordinary.copy(), nearest
            for group, (_, rows), (before, option) in reversed(
                list(zip(self._groups, options, steps, strict=True))
            ):
                applicant[group], at = rows[option[at], group], before[at]
            yield applicant

    def _options(self) -> Iterator[tuple[Array, Array]]:
        """For each group, the points that it can gain with no more trouble, and an applicant who
        gains each.
        """
        ordinary, groups = self.ordinary, np.array(self._groups)
        extremes = [np.where(groups, end, ordinary) for end in (self.best, self.worst)]
        rows = np.vstack([self.changes.on(ordinary), *extremes, ordinary])
        scored, odd = self.bench.scored(rows), oddness(self.bench.columns, rows)
        gains = self.card.precision.units(scored.total - scored.total[-1])
        troubles = trouble(scored)
        for i, members in enumerate(self._members):
            ends = len(self.changes.values) + i + np.array([0, len(groups)])
            own = np.array([len(rows) - 1, *members, *ends])
            own = own[troubles[own] <= troubles[-1]]
            own = own[np.argsort(odd[own], kind="stable")]
            own = own[np.sort(np.unique(gains[own], return_index=True)[1])]
            yield gains[own], rows[own]


def _groups(masks: list[Array]) -> list[Array]:
    groups: list[Array] = []
    for mask in masks:
        tied = [group for group in groups if (group & mask).any()]
        groups = [group for group in groups if not (group & mask).any()]
        groups.append(np.any([mask, *tied], axis=0))
    return groups


_latest: list[Maker] = []


def maker_for(card: CardData) -> Maker:
    """A pack's workbook and its test cases share one search."""
    maker = next((one for one in _latest if one.card is card), None) or Maker(card)
    _latest[:] = [maker]
    return maker
