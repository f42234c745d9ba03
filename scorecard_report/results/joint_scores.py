"""One pass that scores every row with two cards, and keeps only counts by both scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from scorecard_report.book.book import Book
from scorecard_report.book.outcome import BAD, GOOD
from scorecard_report.book.roles import DEVELOPMENT, Roles, Rows
from scorecard_report.card.card import CardData
from scorecard_report.card.scoring import Scored, card_columns
from scorecard_report.errors import ScorecardError
from scorecard_report.formulas.formula_set import Worked
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array, Counts, Tally, add_all
from scorecard_report.results.tallies import no_row_left, split_by_outcome

SIDES = ("champion", "challenger")


@dataclass(frozen=True)
class Entrant:
    """A card, and how its build would have split this table, if that is known."""

    card: CardData
    split: Roles | None = None
    period: tuple[np.datetime64, np.datetime64] | None = None  # of the rows that it learnt from
    doubted: Sequence[str] = ()  # columns whose blanks may have been a level


@dataclass(frozen=True)
class JointScores:
    counts: pd.DataFrame  # by each side's `score`, `referred`, `ruled` and `learnt`
    left_out: int  # rows that an exclusion or a weight of zero removes
    no_exposure: int
    development: dict[str, Array]  # by each side's split: the count, and the sum of its scores
    in_period: dict[str, int]  # rows with an outcome, dated within each side's period


def joint_scores(book: Book, entrants: Sequence[Entrant]) -> JointScores:
    columns = [card_columns(one.card, book.source) for one in entrants]
    needed = [name for found in columns for name in found.values()]
    for split in (one.split for one in entrants if one.split):
        needed += split.formulas.raw(split.columns)
    needed += filter(None, [book.settings.data.exposure])
    counts = book.add_up(partial(_count, entrants, columns, book.roles), needed)
    frame = split_by_outcome(counts["joint"])
    if frame.empty:
        raise no_row_left(book)
    return JointScores(
        frame,
        int(counts["left_out"]),
        int(counts.get("no_exposure", 0)),
        {side: counts["development", side] for side in SIDES if ("development", side) in counts},
        {side: int(counts["in_period", side]) for side in SIDES},
    )


def _count(
    entrants: Sequence[Entrant],
    columns: Sequence[dict[str, str]],
    roles: Roles,
    batch: Batch,
    rows: Rows,
) -> Counts:
    keys, learnt, days = {"outcome": rows.outcome}, [], roles.dates(batch)[0]
    counts: Counts = {"left_out": (~rows.used).sum()}
    judged = rows.used & np.isin(rows.outcome, (GOOD, BAD))
    for side, one, found in zip(SIDES, entrants, columns, strict=True):
        scored = Scored.of(one.card, batch, found, strict=False, doubted=one.doubted)
        keys |= {
            f"{side}_score": scored.total,
            f"{side}_referred": scored.referred,
            f"{side}_ruled": scored.ruled,
        }
        weight, share = _development(one, batch)
        learnt.append(share)
        if one.split:
            counts["development", side] = np.array([weight.sum(), weight @ scored.total])
        inside = (days >= one.period[0]) & (days <= one.period[1]) if one.period else False
        counts["in_period", side] = (judged & inside).sum()
    ones = np.ones(batch.size)
    weight = ones if rows.weight is None else rows.weight
    square = ones if rows.square is None else rows.square
    # `stake` is the row's part in the variance of profit, before the gain or loss multiplies it.
    measures = {"rows": ones, "count": weight, "square": square, "stake": square}
    if name := roles.settings.data.exposure:
        exposure = roles.amounts(batch, name, "exposure")
        counts["no_exposure"] = np.isnan(exposure[rows.used]).sum()
        measures["exposure"] = np.nan_to_num(exposure) * weight
        if roles.settings.economics.margin:
            measures["stake"] = square * np.nan_to_num(exposure) ** 2
    return counts | add_all(_by_learning(keys, measures, rows.used, *learnt))


def _by_learning(
    keys: dict[str, Array], measures: dict[str, Array], used: Array, first: Array, second: Array
) -> list[Counts]:
    """Divide each row by which cards learnt from it. Only a counted row is ever shared."""
    both = np.minimum(first, second)
    shares = {
        (False, False): 1 - np.maximum(first, second),
        (True, False): first - both,
        (False, True): second - both,
        (True, True): both,
    }
    parts = []
    for flags, share in shares.items():
        at = np.flatnonzero(used & (share > 0))
        learnt = {f"{s}_learnt": np.full(len(at), x) for s, x in zip(SIDES, flags, strict=True)}
        sums = {name: x[at] * share[at] for name, x in measures.items()}
        parts.append({"joint": Tally.of({k: x[at] for k, x in keys.items()} | learnt, sums)})
    return parts


def _development(one: Entrant, batch: Batch) -> tuple[Array, Array]:
    """The weight that the build's split puts in development, and its share of the row's."""
    nothing = np.zeros(batch.size)
    if not (split := one.split):
        return nothing, nothing
    try:
        batch = Worked(split.formulas, batch).batch
        rows = split.rows(batch)
    except ScorecardError:  # the build would have refused these rows, so they are not its own
        return nothing, nothing
    chosen = rows.sample == DEVELOPMENT
    if one.period:  # the table may have grown since
        chosen &= ~(split.dates(batch)[0] > one.period[1])
    weight = chosen * (1.0 if rows.weight is None else rows.weight)
    if split.splits_rows and (name := split.settings.data.weight):
        return weight, weight / np.where(chosen, split.amounts(batch, name, "weight"), 1)
    return weight, chosen.astype(float)
