"""The scale that ties a score to the odds of being good."""

from collections.abc import Sequence
from math import log
from typing import Any

import numpy as np

from scorecard_report.card.precision import WHOLE, Precision
from scorecard_report.reading.tally import Array
from scorecard_report.settings.base import Frozen, Positive

LARGEST_EXPONENT = 700  # a little more would overflow


class Scale(Frozen):
    """`score = offset + factor × ln(goods / bads)`."""

    points: float
    good_to_bad_odds: Positive
    pdo: Positive

    @property
    def factor(self) -> float:
        return self.pdo / log(2)

    @property
    def offset(self) -> float:
        return self.points - self.factor * log(self.good_to_bad_odds)

    def pd(self, score: Any) -> Any:
        return 1 / (1 + np.exp(np.minimum((score - self.offset) / self.factor, LARGEST_EXPONENT)))

    def score_at(self, pd: float) -> float:
        return self.offset + self.factor * log((1 - pd) / pd)

    def break_even(self, gain: float, loss: float, precision: Precision = WHOLE) -> float:
        """The lowest score at which a loan's expected gain covers its expected loss."""
        return precision.at_least(self.score_at(gain / (gain + loss))).item()


def whole_points(exact: Any) -> Any:
    """Round to the nearest point, halves away from zero, as a spreadsheet does."""
    return np.trunc(exact + np.copysign(0.5, exact)).astype(np.int64)


def largest_error(of_base: float, of_bins: Sequence[Array]) -> float:
    """The most that a score can be out by, given the errors in each characteristic's bins."""
    return float(max(abs(of_base + sum(map(side, of_bins))) for side in (np.min, np.max)))
