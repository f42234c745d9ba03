"""Draw from the loans that one row counts, as if each had a row of its own."""

import numpy as np

from scorecard_report.reading.hashing import mixed, uniform
from scorecard_report.reading.tally import Array

TABULATED = 100  # up to this count, looking a quantile up is far quicker than solving for it


def loans_drawn(keys: Array, counts: Array, share: float, seed: int) -> Array:
    """How many of each row's loans a draw takes, if it takes each with the chance `share`.

    It is the binomial quantile of the row's hash, so a count of 1 goes where a plain row would.
    Any fraction of a loan is drawn as one more.
    """
    from scipy.stats import binom  # slow to load, and scoring never needs it

    whole, chance = np.floor(counts), uniform(keys, seed)
    left = np.zeros(len(counts))
    for count in np.unique(whole[whole <= TABULATED]):
        rows = whole == count
        below = binom.cdf(np.arange(count), count, 1 - share)
        left[rows] = np.searchsorted(below, chance[rows], side="right")
    many = whole > TABULATED
    left[many] = np.maximum(binom.ppf(chance[many], whole[many], 1 - share), 0)
    return whole - left + (counts - whole) * (uniform(mixed(keys), seed) < share)
