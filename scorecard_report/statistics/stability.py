"""Population stability: PSI over bands frozen on development, and the shift in points."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtri

from scorecard_report.binning.intervals import ENDS, woe_interval
from scorecard_report.binning.quantile import quantile_cuts
from scorecard_report.binning.woe import Totals, information_value, weight_of_evidence
from scorecard_report.card.card import CardData, Characteristic
from scorecard_report.reading.tally import Array
from scorecard_report.statistics.counts import effective, ratio, restated, totals_by

SCORE_BANDS = 10


def psi(expected: Array, actual: Array, n: float, m: float, level: float) -> dict[str, float]:
    """`PSI = Σ (actual − expected) × ln(actual / expected)` on shares, and its critical value
    `(1/n + 1/m) × χ²(1 − level, bands − 1)` (Yurdakul, 2018).

    A band that is empty in just one sample is given half a row of that sample, or the other
    sample's share if that is less. `n` and `m` are the effective numbers of rows.
    """
    bands = ((expected > 0) | (actual > 0)).sum()
    return {
        "psi": float(psi_parts(expected, actual, n, m).sum()),
        "psi_critical": float((1 / n + 1 / m) * chdtri(max(bands - 1, 1), level)),
    }


def psi_parts(expected: Array, actual: Array, n: float, m: float) -> Array:
    """Each band's term of the PSI."""
    used, parts = (expected > 0) | (actual > 0), np.zeros(len(expected))
    before, now = expected[used] / expected.sum(), actual[used] / actual.sum()
    before, now = (
        np.where(before > 0, before, np.minimum(0.5 / n, now)),
        np.where(now > 0, now, np.minimum(0.5 / m, before)),
    )
    parts[used] = (now - before) * np.log(now / before)
    return parts


def moved_most(expected: Array, actual: Array, n: float, m: float) -> dict[str, float]:
    """The bin that adds most to the PSI, and its two shares. Of two that tie, the one that grew."""
    before, now = expected / expected.sum(), actual / actual.sum()
    parts = psi_parts(expected, actual, n, m).round(10)  # so that the order of sums breaks no tie
    grew = (now - before).round(10) > 0
    moved = max(np.flatnonzero(before + now), key=lambda i: (parts[i], grew[i]))
    return {"moved_bin": int(moved), "moved_from": before[moved], "moved_to": now[moved]}


def score_edges(development: pd.DataFrame) -> Array:
    by_score = totals_by(development, "score")
    return by_score["score"].to_numpy()[quantile_cuts(by_score["count"].to_numpy(), SCORE_BANDS)]


def in_bands(counts: pd.DataFrame, edges: Array) -> Array:
    band = np.searchsorted(edges, counts["score"].to_numpy(), side="right")
    return np.bincount(band, counts["count"].to_numpy(), len(edges) + 1)


def bin_arrays(
    bins: pd.DataFrame, card: CardData, measures: Sequence[str] = ("count", "goods", "bads")
) -> Iterator[tuple[Characteristic, Array]]:
    """For each characteristic, a row of these measures for each bin."""
    names, position = bins["characteristic"].to_numpy(), bins["bin"].to_numpy()
    values = np.column_stack([bins[name].to_numpy() for name in measures])
    for term in card.terms:
        table, own = np.zeros((len(term.points), len(measures))), names == term.name
        np.add.at(table, position[own], values[own])
        yield term, table


def characteristic_stability(
    card: CardData, bins: pd.DataFrame, m: float, baseline: pd.DataFrame, n: float, level: float
) -> list[dict[str, object]]:
    """`shift = Σ (actual share − expected share) × points`: the shifts add up to the change in
    the mean score. With no baseline, only the rates of missing and unseen values are known.
    """
    rows = []
    tables = zip(bin_arrays(bins, card), bin_arrays(baseline, card), strict=True)
    for (term, actual), (_, expected) in tables:
        now, before = actual[:, 0], expected[:, 0]
        row = {
            "characteristic": term.name,
            "psi": np.nan,
            "psi_critical": np.nan,
            "shift": (now / now.sum() - ratio(before, before.sum())) @ np.array(term.points),
            "missing_rate": now[term.missing] / now.sum(),
            "baseline_missing_rate": ratio(before[term.missing], before.sum()),
            "unseen_rate": now[list(term.unknown)].sum() / now.sum(),
        }
        row |= dict.fromkeys(("moved_bin", "moved_from", "moved_to"), np.nan)
        if n:
            row |= psi(before, now, n, m, level) | moved_most(before, now, n, m)
        rows.append(row)
    return rows


def bin_shares(
    card: CardData,
    bins: pd.DataFrame,
    odds_factor: float,
    baseline: pd.DataFrame,
    everywhere: pd.DataFrame,
) -> list[dict[str, object]]:
    """One period's share in each bin that has loans `everywhere`, so that a bin which empties
    shows as 0. `baseline` is already restated.
    """
    rows: list[dict[str, object]] = []
    sources = (bins, restated(bins, odds_factor), baseline, everywhere)
    tables = zip(*(bin_arrays(counts, card, ["count"]) for counts in sources), strict=True)
    for (term, count), (_, now), (_, before), (_, anywhere) in tables:
        share, baseline_share = (ratio(x[:, 0], x.sum()) for x in (now, before))
        rows += [
            {
                "characteristic": term.name,
                "bin": i,
                "label": term.listed[i].label,
                "count": count[i, 0],
                "share": share[i],
                "baseline_share": baseline_share[i],
            }
            for i in np.flatnonzero(anywhere).tolist()
        ]
    return rows


def bins_by_sample(
    card: CardData,
    bins: pd.DataFrame,
    scores: pd.DataFrame,
    min_rows: int,
    odds_factor: float,
    with_intervals: bool,
) -> pd.DataFrame:
    """One sample's counts in each bin of the card, and the WOE that they give on their own."""
    weighted = scores[["goods", "bads"]].to_numpy().sum(axis=0)
    totals = Totals(weighted, np.array([effective(scores, x) for x in ("goods", "bads")]), 0)
    rows = []
    all_squares = bin_arrays(bins, card, ("goods_square", "bads_square"))
    for (term, table), (_, squares) in zip(bin_arrays(bins, card), all_squares, strict=True):
        volume = table[:, 0] + (odds_factor - 1) * table[:, 2]
        woe = iv = error = np.full(len(table), np.nan)
        ends = np.full((len(table), 2), np.nan)
        if weighted.all() and with_intervals:
            ends = woe_interval(table[:, 1:], squares, totals)
        if weighted.all():
            woe = weight_of_evidence(table[:, 1:], totals, min_rows)[0]
            iv = information_value(table[:, 1:], woe, totals)
            error = np.sqrt((1 / (totals.as_rows(table[:, 1:]) + 0.5)).sum(axis=1))
        rows += [
            {
                "characteristic": term.name,
                "bin": i,
                "label": term.listed[i].label,
                "points": term.points[i],
                "count": count,
                "share": volume[i] / volume.sum(),
                "goods": goods,
                "bads": bads,
                "bad_rate": bads / (goods + bads) if goods + bads else np.nan,
                "woe": woe[i] if goods + bads else np.nan,
                "woe_error": error[i] if goods + bads else np.nan,
                **dict(zip(ENDS, ends[i], strict=True)),
                "iv": iv[i],
            }
            for i, (count, goods, bads) in enumerate(table.tolist())
            if count
        ]
    return pd.DataFrame(rows)


def effect_kept(
    then: Array, then_error: Array, now: Array, now_error: Array
) -> tuple[float, float] | None:
    """The slope of a characteristic's WOE now on its WOE then, and the slope's standard error.

    Noise in the earlier WOE would flatten the slope, so its variance is taken out. None where that
    noise is most of what there was.
    """
    weight = 1 / now_error**2
    x = then - np.average(then, weights=weight)
    spread = weight @ x**2
    signal = spread - (weight * (1 - weight / weight.sum())) @ then_error**2
    if signal <= spread / 2:
        return None
    variance = (weight * x) ** 2 @ (now_error**2 + then_error**2)
    return float(weight @ (x * now) / signal), float(np.sqrt(variance) / signal)
