"""Choose the bins of one column from its profile, by the method that the settings name."""

from dataclasses import dataclass, replace

import numpy as np

from scorecard_report.binning import grid
from scorecard_report.binning.bins import Bins
from scorecard_report.binning.chimerge import FINE_BINS, chimerge_cuts
from scorecard_report.binning.grouping import (
    by_risk,
    counts_of_groups,
    counts_of_levels,
    manual_groups,
)
from scorecard_report.binning.minimums import bad_rates, gap_to_exceed, meets_minimums, too_few_bads
from scorecard_report.binning.optimal import optimal_cuts, spans, turns_in
from scorecard_report.binning.profile import Profile
from scorecard_report.binning.quantile import quantile_cuts, summed
from scorecard_report.binning.woe import Totals, deviance_gain
from scorecard_report.errors import ScorecardError
from scorecard_report.reading.tally import Array
from scorecard_report.settings.model import Binning, ColumnSettings

ONE_CLASS_EXPECTED = 15
MIN_BIN_IV = 0.0002
MIN_TURN_SHARE = 0.05
# Times ln(places / cuts). Set by simulation, so that the calibration slope on new loans is 1.
OVERFIT_PER_CUT = 0.6


@dataclass(frozen=True)
class Found:
    bins: Bins
    counts: Array  # goods and bads of the intervals or groups
    searched: float = 0  # degrees of freedom that the search adds to a test against noise
    overfit: float = 0  # and those that it adds to the optimism of a real effect
    in_order: int = 0  # how many of the first bins follow the order of the values


def find_bins(
    profile: Profile, totals: Totals, rules: Binning, own: ColumnSettings, steps: list[str]
) -> Found:
    """`steps` are the levels in their own order, if they have one."""
    if own.groups is not None:
        groups = manual_groups(profile, own.groups)
        counts = counts_of_groups(profile, groups)
        in_order = len(own.groups) if own.trend else 0
        return Found(profile.bins(groups=groups), counts, in_order=in_order)
    if not len(profile.values):
        return Found(profile.bins(), np.zeros((0, 2)))
    if profile.numeric:
        edges, rank = grid.readable_edges(profile.values)
        cuts, options = _cuts(profile.counts, totals, rules, rank)
        bins = profile.bins(cuts=edges[cuts - 1].tolist())
        return _searched(bins, summed(profile.counts, cuts), len(cuts) + 1, options, rules)
    if set(steps) & set(profile.values):
        return _along_steps(profile, totals, rules, steps)
    if own.trend not in (None, "auto", "none"):
        raise ScorecardError(
            f"characteristics.{profile.name}.trend: its levels have no order for a trend to "
            "follow. List them in `order`, or remove the trend."
        )
    unit, counts = by_risk(profile, totals)
    # Any two groups are neighbours here. Only if their rates rise are all pairs a gap apart.
    trend = "ascending" if rules.min_gap else "none"
    cuts, _ = _cuts(counts, totals, rules.model_copy(update={"trend": trend}), None)
    group = np.searchsorted(cuts, unit, side="right")
    groups = tuple(tuple(profile.values[group == i]) for i in range(len(cuts) + 1))
    # The outcome chose the order of the levels, so every level counts, however they are grouped.
    merged = len(counts) - len(groups)
    return Found(profile.bins(groups=groups), summed(counts, cuts), merged, merged)


def with_borrowed_luck(stated: Found, searched: Found, totals: Totals) -> Found:
    """Stated bins were probably chosen on these same rows. As far as they fit better than the
    search would without its luck, they share that luck. So freezing bins changes no points.
    """
    own, best = (
        float(deviance_gain(rows[:, 0], rows[:, 1], totals).sum())
        for rows in (totals.as_rows(stated.counts), totals.as_rows(searched.counts))
    )
    return replace(stated, overfit=max(searched.overfit - max(best - own, 0), 0))


def _along_steps(profile: Profile, totals: Totals, rules: Binning, steps: list[str]) -> Found:
    """Cut the steps as numbers are cut. Other levels, such as `n/a`, share a last bin."""
    counts = counts_of_levels(profile, steps)
    filled = np.flatnonzero(counts.any(axis=1))
    cuts, options = _cuts(counts[filled], totals, rules, None)
    groups = [tuple(part.tolist()) for part in np.split(np.array(steps, object), filled[cuts])]
    if strays := tuple(sorted(set(profile.values) - set(steps))):
        groups.append(strays)
    counts = counts_of_groups(profile, groups)
    return _searched(profile.bins(groups=groups), counts, len(cuts) + 1, options, rules)


def _searched(bins: Bins, counts: Array, in_order: int, options: int, rules: Binning) -> Found:
    cuts = in_order - 1
    if rules.method == "quantile" or not cuts:
        return Found(bins, counts, in_order=in_order)
    overfit = OVERFIT_PER_CUT * cuts * float(np.log(options / cuts))
    return Found(bins, counts, _search_cost(options, counts[:in_order]), overfit, in_order)


def _search_cost(options: int, counts: Array) -> float:
    """Picking the best of many cuts inflates chi-square about as more degrees of freedom do, and
    each turn in the trend inflates it again. The tests check this on simulated noise.
    """
    turns = turns_in(counts[:, 1] / counts.sum(axis=1))
    return float(np.log(options / (len(counts) - 1)) * (1 + 2 * turns))


def _cuts(counts: Array, totals: Totals, rules: Binning, rank: Array | None) -> tuple[Array, int]:
    """Cuts among ordered cells, and the number of places where one could have gone."""
    fine = {"optimal": rules.prebins, "chimerge": FINE_BINS, "quantile": rules.max_bins}
    cuts = quantile_cuts(counts.sum(axis=1), fine[rules.method], rank)
    options = len(cuts)
    if rules.method == "chimerge":
        rows = totals.as_rows(summed(counts, cuts))
        kept = chimerge_cuts(
            rows,
            rules.max_bins,
            rules.chimerge_significance,
            lambda goods, bads: bool(_too_small(goods, bads, totals, rules)),
        )
        cuts = cuts[kept - 1]
    if rules.method != "optimal":
        if rules.trend in ("auto", "none"):
            if meets_minimums(summed(counts, cuts), totals, rules):
                return cuts, options
            rules = rules.model_copy(update={"trend": "none"})
        # Merge no more than the required trend, bads and gap need.
        rules = rules.model_copy(update={"bin_penalty": 0, "min_share": 0, "min_rows": 0})
    return cuts[best_cuts(summed(counts, cuts), totals, rules) - 1], options


def _too_small(goods: Array | float, bads: Array | float, totals: Totals, rules: Binning) -> Array:
    per_good, per_bad = totals.weighted / totals.effective / totals.weighted.sum()
    share = goods * per_good + bads * per_bad
    small = (share < rules.min_share - 1e-9) | (goods + bads < max(rules.min_rows, 1e-3) - 1e-4)
    return small | too_few_bads(bads, rules) if rules.min_bads else small


def best_cuts(counts: Array, totals: Totals, rules: Binning) -> Array:
    """The optimal method on given pre-bins. Gains are on the scale of a chi-square statistic."""
    if len(counts) < 2:
        return np.zeros(0, np.intp)
    goods, bads = map(spans, totals.as_rows(counts).T)
    allowed = ~_too_small(goods, bads, totals, rules)
    one_class = (goods == 0) | (bads == 0)
    if rules.objective == "iv":
        allowed &= ~one_class
    elif rules.trend != "none":
        # A search finds short runs of one outcome by luck. A long run is real, and may be a leak.
        lacking = np.where(bads == 0, *totals.effective[::-1]) / totals.effective.sum()
        allowed &= ~one_class | ((goods + bads) * lacking >= ONE_CLASS_EXPECTED)
    gain, rate = np.full(goods.shape, -np.inf), np.zeros(goods.shape)
    goods, bads = goods[allowed], bads[allowed]
    # Effective numbers put the rates in the right order, but a gap is one of weighted rates.
    per_good, per_bad = totals.weighted / totals.effective if rules.min_gap else (1, 1)
    rate[allowed] = bad_rates(goods * per_good, bads * per_bad)
    if rules.objective == "iv":
        goods, bads = goods / totals.effective[0], bads / totals.effective[1]
        gain[allowed] = (goods - bads) * np.log(goods / bads) * totals.information
    else:
        gain[allowed] = deviance_gain(goods, bads, totals)
    # On a large book every ripple is significant, so a bin or a turn must also be material.
    if rules.bin_penalty:
        gain -= max(rules.bin_penalty, MIN_BIN_IV * totals.information)
    turn = rules.turn_penalty
    if turn and rules.trend == "auto":
        rows = totals.as_rows(counts)
        finest = deviance_gain(rows[:, 0], rows[:, 1], totals).sum()
        turn = max(turn, MIN_TURN_SHARE * finest)
    one_way = {"ascending": 0.0, "descending": 0.0}
    costs = {
        "auto": one_way | {"peak": turn, "valley": turn},
        "peak": one_way | {"peak": 0.0},
        "valley": one_way | {"valley": 0.0},
    }.get(rules.trend, {rules.trend: 0.0})
    return optimal_cuts(
        gain / totals.information,
        rate,
        rules.max_bins,
        {trend: cost / totals.information for trend, cost in costs.items()},
        gap_to_exceed(rules),
    )
