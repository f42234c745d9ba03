"""Tables of counts, which every statistic takes, and what is done to all of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isclose
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from scorecard_report.book.effects import Effects
from scorecard_report.card.card import Zones
from scorecard_report.reading.tally import Array

# `count` takes in rows with no outcome; a `square` is a sum of squared weights, for variances.
MEASURES = [
    *("rows", "count", "square", "exposure"),
    *("goods", "goods_square", "goods_exposure"),
    *("bads", "bads_square", "bads_exposure"),
]


DECIDING = ("score", "referred", "ruled")  # the keys that a decision depends on


# Counts as a frame, or as `arrays_of` one, whose columns are much quicker to reach.
Columns: TypeAlias = pd.DataFrame | Mapping[str, Array]


def arrays_of(counts: pd.DataFrame) -> dict[str, Array]:
    return {name: counts[name].to_numpy() for name in ("score", *measures_in(counts))}


def measures_in(counts: pd.DataFrame) -> list[str]:
    return [name for name in MEASURES if name in counts]


def totals_by(counts: pd.DataFrame, *keys: str) -> pd.DataFrame:
    return counts.groupby(list(keys), as_index=False)[measures_in(counts)].sum()


def approvable(counts: pd.DataFrame) -> pd.DataFrame:
    """The rows that a high enough score would approve: those that no flag or rule stops."""
    return counts[is_approvable(counts)]


def is_approvable(counts: pd.DataFrame) -> pd.Series:
    return ~counts["referred"] & (counts["ruled"] == 0)


def decisions_of(counts: pd.DataFrame, zones: Zones) -> Array:
    """Positions in `DECISIONS`, for counts by clipped score."""
    return zones.decide(*(counts[key].to_numpy() for key in DECIDING))


def effective(counts: Columns, *sides: str) -> float:
    """Kish's effective number of rows, `(Σw)² / Σw²`, of "goods", of "bads", or of both."""
    weight = sum(np.asarray(counts[side]).sum() for side in sides)
    square = sum(
        np.asarray(counts[f"{side}_square".removeprefix("count_")]).sum() for side in sides
    )
    return float(weight**2 / square) if square else 0.0


def with_effects(counts: pd.DataFrame, by: str, effects: Mapping[Any, Effects]) -> pd.DataFrame:
    """Multiply the squares by the design effects of repeated ids, in each sample or period."""
    if not effects or counts.empty:
        return counts
    effect = pd.DataFrame(effects.values(), list(effects)).reindex(counts[by])
    effect = effect.fillna(Effects()._asdict()).set_axis(counts.index)
    counts = counts.assign(square=counts["square"] * (1 + effect["rest"]))
    for side in ("goods", "bads"):
        counts["square"] += counts[f"{side}_square"] * (effect[side] - 1)
        counts[f"{side}_square"] *= effect[side]
    return counts


def unequal_weights(counts: Columns) -> bool:
    """False for plain rows, for true counts, and for sampling weights that are all alike.

    Repeated ids act as unequal weights do.
    """
    size = effective(counts, "count")
    return not any(isclose(size, counts[name].sum()) for name in ("rows", "count"))


@dataclass(frozen=True)
class Restating:
    """The two ways in which a card's PDs may differ, on purpose, from its sample's bad rate."""

    odds_factor: float = 1.0  # oversampling: it weights each bad, so every rate is restated
    long_run_factor: float = 1.0  # a long-run rate: it moves the PDs, and nothing else


def restated(counts: pd.DataFrame, odds_factor: float) -> pd.DataFrame:
    """Reweight the bads, to undo their oversampling."""
    if odds_factor == 1:
        return counts
    counts = counts.copy()
    for total, bads, factor in (
        ("count", "bads", odds_factor),
        ("square", "bads_square", odds_factor**2),
        ("exposure", "bads_exposure", odds_factor),
    ):
        if bads in counts:
            counts[total] += counts[bads] * (factor - 1)
            counts[bads] *= factor
    return counts


def ratio(top: Any, bottom: Any) -> Any:
    """A quotient that is NaN, and so printed as a dash, where there is nothing to divide by."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.asarray(bottom) != 0, np.divide(top, bottom), np.nan)[()]
