"""One pass that scores every row and keeps only counts. All that follows is made from these."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scorecard_report.binning.bins import Bins
from scorecard_report.book.book import Book
from scorecard_report.book.decisions import DECLINED, UNDECIDED, decisions_taken
from scorecard_report.book.outcome import UNKNOWN
from scorecard_report.book.roles import FIRST_EXCLUSION, SAMPLES, SHARED, Roles, Rows, left_out_code
from scorecard_report.card.card import CardData
from scorecard_report.card.scoring import Scored, card_columns
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array, Counts, Tally
from scorecard_report.results.tallies import (
    no_row_left,
    split_by_outcome,
    tally_rows,
    with_sample_names,
)
from scorecard_report.results.window import has_whole_window, window_counts
from scorecard_report.statistics.counts import with_effects

INCUMBENT_DIGITS = 4
MAX_DIFFERENCES = 200
_NO_OUTCOME = [left_out_code(why) for why in ("blank_outcome", "indeterminate")]
Omission = tuple[str, str | None]  # a characteristic to score without, and a grouping to count by


@dataclass(frozen=True)
class Evidence:
    """Tables of counts, with the columns of `statistics.counts.MEASURES`."""

    fates: Array  # rows in each sample, then left out for each reason
    scores: pd.DataFrame  # by sample, period, unclipped score, flags and rules
    periods: pd.DataFrame  # the same, for one period at a time: an id repeats less within one
    bins: pd.DataFrame  # by sample, period, characteristic and bin
    reasons: pd.DataFrame  # of those not approved: by sample, place, position in `all_reasons`
    groups: dict[str, pd.DataFrame]  # by sample, group and score
    incumbent: pd.DataFrame | None  # by sample, score and incumbent score
    differences: pd.DataFrame | None  # rows by production score less ours
    notes: dict[str, float]
    caught: pd.DataFrame | None  # by sample, policy rule, whether it is alone, and whether beyond
    without: dict[Omission, pd.DataFrame]  # by sample, group, score, and the `rest` of that score
    taken: pd.DataFrame | None  # in a validation: by score and the decision that was taken
    window: Counts  # for `results.window`


def gather(
    book: Book, card: CardData, groupings: Sequence[Bins] = (), omissions: Sequence[Omission] = ()
) -> Evidence:
    data, columns = book.settings.data, card_columns(card, book.source)
    extra = [data.exposure, data.incumbent, data.production_score, *(g.name for g in groupings)]
    extra.append(data.decision)
    count = partial(_count, card, columns, book.roles, groupings, omissions)
    counts = book.add_up(count, [*columns.values(), *filter(None, extra)])
    if not counts["fates"][[*range(len(SAMPLES)), SHARED]].any():
        raise no_row_left(book)
    bins, reasons = _wide(counts["bins"]), with_sample_names(counts["reasons"].frame())
    bins["characteristic"] = np.array(card.characteristics, object)[bins["characteristic"]]
    scores, linked = _wide(counts["scores"]), book.roles.linked
    by_sample = {SAMPLES[i]: found for i, found in linked.by_sample.items()} if linked else {}
    in_samples = partial(with_effects, by="sample", effects=by_sample)
    return Evidence(
        fates=counts["fates"],
        scores=in_samples(scores),
        periods=with_effects(scores, "period", linked.by_period if linked else {}),
        bins=bins,
        reasons=reasons,
        groups={g.name: in_samples(_wide(counts["group", g.name])) for g in groupings},
        incumbent=in_samples(_wide(counts["incumbent"])) if data.incumbent else None,
        differences=counts["differences"].frame() if data.production_score else None,
        notes={
            key: counts[key].item()
            for key in ("no_exposure", "no_production", "equal", "never_lent")
            if key in counts
        },
        caught=_wide(counts["caught"]) if card.rules else None,
        without={omission: _wide(counts["without", *omission]) for omission in omissions},
        taken=in_samples(_wide(counts["taken"])) if "taken" in counts else None,
        window={key[1]: found for key, found in counts.items() if key[0] == "window"},
    )


def _count(
    card: CardData,
    columns: dict[str, str],
    roles: Roles,
    groupings: Sequence[Bins],
    omissions: Sequence[Omission],
    batch: Batch,
    rows: Rows,
) -> Counts:
    data, used = roles.settings.data, rows.where(rows.used)
    scored = Scored.of(card, batch, columns, strict=False)
    ones = np.ones(batch.size)
    weight = ones if rows.weight is None else rows.weight
    measures = {
        "rows": ones,
        "count": weight,
        "square": ones if (square := rows.own_square) is None else square,
    }
    fates = rows.sample if rows.fates is None else rows.fates
    steps = FIRST_EXCLUSION + len(roles.settings.exclusions)
    counts: Counts = {"fates": np.bincount(fates, minlength=steps)}
    if data.exposure:
        exposure = roles.amounts(batch, data.exposure, "exposure")
        counts["no_exposure"] = np.isnan(exposure[used]).sum()
        measures["exposure"] = np.nan_to_num(exposure) * weight

    def tally(where: Any, **keys: Array) -> Tally:
        keys = {
            "sample": rows.sample,
            **keys,
            "score": scored.total,
            "referred": scored.referred,
            "ruled": scored.ruled,
            "outcome": rows.outcome,
        }
        return tally_rows(where, keys, measures)

    counts["scores"] = tally(used, period=rows.period)
    counts |= {("window", key): x for key, x in window_counts(roles, batch, rows).items()}
    counts["bins"] = _bin_tally(scored, rows, used)
    counts["reasons"] = _reason_tally(scored, rows, weight)
    if card.rules:
        counts["caught"] = _rule_tally(scored, rows, measures)
    groups = {grouping.name: grouping.assign(batch) for grouping in groupings}
    for name, group in groups.items():
        counts["group", name] = tally(used, group=group)
    for name, column in omissions:
        at = card.characteristics.index(name)
        rest = scored.total - np.take(card.terms[at].points, scored.codes[at])
        by_group = {"group": groups[column]} if column else {}
        counts["without", name, column] = tally(used, rest=rest, **by_group)
    if data.incumbent:
        theirs = roles.figures(batch, data.incumbent, "incumbent score")
        scored_before = np.isfinite(theirs) & ~np.isin(theirs, roles.special_numbers)
        counts["incumbent"] = tally(rows.used & scored_before, incumbent=_few_digits(theirs))
    if data.decision:
        taken = decisions_taken(batch, roles, rows.used | np.isin(rows.sample, _NO_OUTCOME))
        no_loan = np.isin(taken, (DECLINED, UNDECIDED))
        if roles.only_sample is not None:
            counts["taken"] = tally(used, taken=taken)
            # The window counts those that it withholds, and no row may be set aside twice.
            unknown = rows.used & (rows.outcome == UNKNOWN) & has_whole_window(roles, batch)
            counts["never_lent"] = weight[no_loan & unknown].sum()
        elif len(fates):  # the second reading of split rows has none
            counts["never_lent"] = (no_loan & np.isin(fates, _NO_OUTCOME)).sum()
    if data.production_score:
        theirs = roles.figures(batch, data.production_score, "production score")
        counts |= _reconciled((theirs - scored.score)[used])
    return counts


def _reconciled(gap: Array) -> Counts:
    """`gap` is each production score less ours, and blank where production gave none."""
    differing = np.round(gap[np.abs(gap) > 1e-6], 6)
    sizes = Tally.of({"difference": differing}, {"rows": np.ones(len(differing))}, MAX_DIFFERENCES)
    equal = np.abs(gap) <= 1e-6
    return {"no_production": np.isnan(gap).sum(), "equal": equal.sum(), "differences": sizes}


def _few_digits(values: Array) -> Array:
    """Keep the joint table of the two scores small. Usual credit scores are left as they are."""
    with np.errstate(all="ignore"):
        power = 10.0 ** (INCUMBENT_DIGITS - 1 - np.floor(np.log10(np.abs(values))))
        return np.where(values == 0, 0.0, np.rint(values * power) / power)


def _bin_tally(scored: Scored, rows: Rows, used: Any) -> Tally:
    period, periods = pd.factorize(rows.period[used])
    shape = (len(SAMPLES), max(len(periods), 1), 3)
    cell = np.ravel_multi_index((rows.sample[used], period, rows.outcome[used]), shape)
    weight, square = (None if w is None else w[used] for w in (rows.weight, rows.own_square))
    parts = []
    for i, (term, codes) in enumerate(zip(scored.card.terms, scored.codes, strict=True)):
        index = cell * len(term.points) + codes[used]
        table = np.bincount(index, weight)
        squares = table if square is None else np.bincount(index, square)
        found = np.flatnonzero(table)
        sample, period, outcome, position = np.unravel_index(found, (*shape, len(term.points)))
        place = (sample, periods[period], np.full(len(found), i), position, outcome)
        parts.append((*place, table[found], squares[found]))
    *keys, count, squared = map(np.concatenate, zip(*parts, strict=True))
    names = ("sample", "period", "characteristic", "bin", "outcome")
    sums = {"count": count.astype(float), "square": squared.astype(float)}
    return Tally.of(dict(zip(names, keys, strict=True)), sums)


def _would_approve(scored: Scored) -> Array:
    """Were it not for the policy rules."""
    zones = scored.card.zones
    return ~scored.referred & (scored.score >= (zones.approve if zones else np.inf))


def _rule_tally(scored: Scored, rows: Rows, measures: dict[str, Array]) -> Tally:
    held = np.stack(scored.held) & rows.used
    rule, row = np.nonzero(held)
    keys = {"sample": rows.sample, "alone": held.sum(axis=0) == 1, "beyond": _would_approve(scored)}
    keys["outcome"] = rows.outcome
    chosen = [{name: x[row] for name, x in side.items()} for side in (keys, measures)]
    return Tally.of(chosen[0] | {"rule": rule}, chosen[1])


def _reason_tally(scored: Scored, rows: Rows, weight: Array) -> Tally:
    chosen = rows.used & ~(_would_approve(scored) & (scored.ruled == 0))
    reasons = np.stack(scored.reasons())[:, chosen]
    place, row = np.nonzero(reasons >= 0)
    keys = {
        "sample": rows.sample[chosen][row],
        "place": place,
        "reason": reasons[place, row],
    }
    return Tally.of(keys, {"count": weight[chosen][row]})


def _wide(tally: Tally) -> pd.DataFrame:
    """A row for each set of keys but the outcome, which moves into the measures."""
    keys = [key for key in tally.keys if key != "outcome"]
    return with_sample_names(split_by_outcome(tally).groupby(keys, as_index=False).sum())
