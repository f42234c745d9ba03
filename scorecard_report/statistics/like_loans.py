"""The bad rate of some loans, beside that of the other loans that score most like them."""

from math import sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from scorecard_report.statistics.calibration import jeffreys_interval
from scorecard_report.statistics.counts import effective
from scorecard_report.statistics.stability import in_bands, score_edges


class Rate(NamedTuple):
    rate: float
    size: float  # the number of plain loans that would give it the same variance

    @property
    def interval(self) -> tuple[float, float]:
        """Jeffreys', at 95%."""
        lower, upper = jeffreys_interval(self.size, self.rate * self.size)
        return min(lower, self.rate), max(upper, self.rate)


def with_outcomes(counts: pd.DataFrame) -> pd.DataFrame:
    known = counts.assign(count=counts["goods"] + counts["bads"])
    return known[known["count"] > 0]


def bad_rate(counts: pd.DataFrame) -> Rate:
    total = counts["count"].sum()
    rate = counts["bads"].sum() / total
    if not (counts["goods"].any() and counts["bads"].any()):
        return Rate(rate, effective(counts, "goods", "bads"))
    squares = counts["goods_square"].sum() * rate**2 + counts["bads_square"].sum() * (1 - rate) ** 2
    return Rate(rate, rate * (1 - rate) * total**2 / squares)


def like_loans(own: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """The others, with each tenth by score reweighted to hold as many loans as `own` has there.

    Loans that score under all the others are matched with their lowest tenth.
    """
    edges = score_edges(others)
    band = np.searchsorted(edges, others["score"].to_numpy(), side="right")
    factor = in_bands(own, edges)[band] / in_bands(others, edges)[band]
    powers = {"count": 1, "goods": 1, "bads": 1, "goods_square": 2, "bads_square": 2}
    scaled = others.assign(**{name: others[name] * factor**n for name, n in powers.items()})
    return scaled[factor > 0]


def worse_p(own: Rate, like: Rate) -> float:
    """The one-sided test of two proportions, pooled, with a continuity correction."""
    pooled = (own.rate * own.size + like.rate * like.size) / (own.size + like.size)
    step = 1 / own.size + 1 / like.size
    if not 0 < pooled < 1:
        return 1.0
    return float(ndtr((like.rate - own.rate + step / 2) / sqrt(pooled * (1 - pooled) * step)))
