"""Predicted against observed default rates, and how the book spreads over the grades.

Section numbers are those of the ECB's "Instructions for reporting the validation results of
internal models" (February 2019).
"""

from math import log, sqrt

import numpy as np
import pandas as pd
from scipy.special import betainc, betaincinv, chdtrc, ndtr

from scorecard_report.card.card import CardData
from scorecard_report.card.scale import Scale
from scorecard_report.reading.tally import Array
from scorecard_report.statistics.counts import (
    Columns,
    Restating,
    arrays_of,
    effective,
    ratio,
    restated,
    unequal_weights,
)

NO_TESTS = dict.fromkeys(
    ("pd", "tested_pd", "bad_rate", "jeffreys_p", "binomial_p", "too_high_p"), np.nan
)


def jeffreys_p(n: float, defaults: float, pd: float) -> float:
    """`BetaCDF(PD; D + ½, N − D + ½)` (2.5.3.1). A small value says that the PD is too low."""
    return float(betainc(defaults + 0.5, n - defaults + 0.5, pd))


def binomial_p(n: float, defaults: float, pd: float) -> float:
    """`P(X ≥ D)`, by way of the beta function so that effective counts need not be whole."""
    return float(betainc(defaults, n - defaults + 1, pd)) if defaults > 0 else 1.0


def tested_score(counts: Columns, scale: Scale, restating: Restating) -> Array:
    """The scores with both stated rates undone: what the card expects of the sample as it is."""
    moved = restating.odds_factor * restating.long_run_factor
    return np.asarray(counts["score"]) + scale.factor * log(moved)


def evidence_rows(counts: Columns, risk: Array) -> float:
    """The number of rows that a test of the PDs can count on.

    With unequal weights it is the one at which a binomial test has the design-based variance,
    `Σ w² (y − PD)²`. One effective size over goods and bads together would lose most of the power
    where goods were undersampled.
    """
    known, n = counts["goods"] + counts["bads"], effective(counts, "goods", "bads")
    if not (unequal_weights(counts) and counts["bads"].any()):
        return n
    variance = counts["goods_square"] @ risk**2 + counts["bads_square"] @ (1 - risk) ** 2
    mean = np.average(risk, weights=known)
    return float(mean * (1 - mean) * known.sum() ** 2 / variance)


def rate_tests(counts: Columns, card: CardData, restating: Restating) -> dict[str, float]:
    """The mean PD against the bad rate, over rows with an outcome. Both are restated to any
    population rate, while the tests hold the counts as they are against `tested_score`.
    """
    goods, bads = np.asarray(counts["goods"]), np.asarray(counts["bads"])
    n, known = effective(counts, "goods", "bads"), goods + bads
    population = goods + restating.odds_factor * bads
    result = NO_TESTS | {
        "effective_rows": n,
        "bad_rate": ratio(restating.odds_factor * bads.sum(), population.sum()),
    }
    if not card.scale:
        return result
    score = np.asarray(counts["score"])
    weights = population if n else np.asarray(counts["count"])
    before_long_run = score + card.scale.factor * log(restating.long_run_factor)
    for name, scores in (("pd", score), ("tested_pd", before_long_run)):
        result[name] = ratio(weights @ card.scale.pd(scores), weights.sum())
    if not n:
        return result
    risk = card.scale.pd(tested_score(counts, card.scale, restating))
    expected, n = np.average(risk, weights=known), evidence_rows(counts, risk)
    defaults = n * bads.sum() / known.sum()
    return result | {
        "effective_rows": n,
        "jeffreys_p": jeffreys_p(n, defaults, expected),
        "binomial_p": binomial_p(n, defaults, expected),
        "too_high_p": 1 - jeffreys_p(n, defaults, expected),
        "chi_square": ratio((defaults - n * expected) ** 2, n * expected * (1 - expected)),
    }


def jeffreys_interval(n: float, defaults: float) -> Array:
    """The two ends, at 95%."""
    return betaincinv(defaults + 0.5, n - defaults + 0.5, [0.025, 0.975])


def rate_interval(counts: Columns, n: float, odds_factor: float) -> Array:
    """The 95% Jeffreys interval of the bad rate on `n` effective rows, restated as the rate is."""
    defaults = n * ratio(counts["bads"].sum(), counts["goods"].sum() + counts["bads"].sum())
    ends = jeffreys_interval(n, defaults)
    return ends * odds_factor / (1 - ends + ends * odds_factor)


def grade_table(counts: pd.DataFrame, card: CardData, restating: Restating) -> pd.DataFrame:
    """A row for each grade of one sample, safest first."""
    grade = card.grade_of(counts["score"].to_numpy())
    volume = restated(counts, restating.odds_factor)["count"].to_numpy()
    rows, ceiling, arrays = [], None, arrays_of(counts)
    for position, one in enumerate(card.grades):
        part = {name: column[grade == position] for name, column in arrays.items()}
        tests = rate_tests(part, card, restating)
        lower, upper = rate_interval(part, tests["effective_rows"], restating.odds_factor)
        goods, bads = part["goods"].sum(), part["bads"].sum()
        rows.append(
            {
                "grade": one.name,
                "from_score": one.min_score,
                "to_score": ceiling,
                "count": part["count"].sum(),
                "share": volume[grade == position].sum() / volume.sum(),
                "bads": bads,
                "chi_square": np.nan,
                **tests,
                "bad_rate_lower": lower,
                "bad_rate_upper": upper,
                "observed_bad_rate": ratio(bads, goods + bads),
            }
        )
        ceiling = None if one.min_score is None else card.precision.below(one.min_score)
    return pd.DataFrame(rows)


def hosmer_lemeshow(grades: pd.DataFrame) -> dict[str, float]:
    """`Σ (D − N·PD)² / (N·PD·(1 − PD))`, with a degree of freedom for each grade: unseen data."""
    terms = grades["chi_square"].dropna()
    statistic = terms.sum() if len(terms) else np.nan
    return {
        "hl_chi_square": statistic,
        "hl_degrees": len(terms),
        "hl_p": chdtrc(len(terms), statistic),
    }


def brier(counts: pd.DataFrame, card: CardData) -> dict[str, float]:
    """The mean of `(outcome − PD)²`, and what always predicting the sample's bad rate gives."""
    goods, bads = counts["goods"].to_numpy(), counts["bads"].to_numpy()
    risk = card.scale.pd(counts["score"].to_numpy()) if card.scale else np.full(len(goods), np.nan)
    total = goods.sum() + bads.sum()
    rate = ratio(bads.sum(), total)
    squares = goods @ risk**2 + bads @ (1 - risk) ** 2
    return {"brier": ratio(squares, total), "brier_no_model": rate * (1 - rate)}


def concentration(shares: Array, initial: Array | None = None) -> dict[str, float]:
    """The Herfindahl index of the grades, and the test of a rise in it (2.5.5.3)."""
    k = len(shares)

    def variation(values: Array) -> float:
        return sqrt(k * ((values - 1 / k) ** 2).sum())

    now, p = variation(shares), np.nan
    if initial is not None and now > 1e-12:
        p = ndtr(-sqrt(k - 1) * (now - variation(initial)) / sqrt(now**2 * (0.5 + now**2)))
    index = 1 + log((now**2 + 1) / k) / log(k) if k > 1 else 1.0
    return {"herfindahl": index, "herfindahl_p": p, "largest_grade_share": float(shares.max())}


def bandwidths(moves: Array) -> dict[str, float]:
    """Matrix-weighted bandwidths (2.5.5.1): how far the accounts that changed grade went."""
    start, end = np.indices(moves.shape)
    furthest = np.maximum(start, len(moves) - 1 - start)
    return {
        name: ratio((np.abs(start - end) * moves)[side].sum(), (furthest * moves)[side].sum())
        for name, side in (("upper_bandwidth", end > start), ("lower_bandwidth", end < start))
    }
