"""AUC, Gini and KS from counts by score, with DeLong's errors (DeLong et al., 1988)."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from scorecard_report.binning.quantile import quantile_cuts, summed
from scorecard_report.card.precision import WHOLE, Precision
from scorecard_report.reading.tally import Array
from scorecard_report.statistics.counts import effective, ratio

Z95 = float(ndtri(0.975))
NO_MEASURES = dict.fromkeys(("auc", "auc_error", "gini", "gini_lower", "gini_upper", "ks"), np.nan)


def _placements(score: Array, goods: Array, bads: Array) -> tuple[Array, Array, float]:
    """For a good, the share of bads that it outscores; for a bad, the share of goods that
    outscore it; ties count half. Then KS, the widest gap between the two distributions.
    """
    level = np.unique(score, return_inverse=True)[1]
    good, bad = (np.bincount(level, side) / side.sum() for side in (goods, bads))
    ks = float(np.abs(np.cumsum(bad - good)).max())
    return (np.cumsum(bad) - bad / 2)[level], (1 - np.cumsum(good) + good / 2)[level], ks


def _mean_and_error(counts: pd.DataFrame, of_goods: Array, of_bads: Array) -> tuple[float, float]:
    variance = 0.0
    for side, placements in (("goods", of_goods), ("bads", of_bads)):
        weights = counts[side].to_numpy()
        mean = np.average(placements, weights=weights)
        spread = np.average((placements - mean) ** 2, weights=weights)
        variance += spread / (effective(counts, side) - 1)
    return float(mean), float(np.sqrt(variance))


def measurable(counts: pd.DataFrame) -> bool:
    return min(effective(counts, "goods"), effective(counts, "bads")) > 1.5


def discrimination(counts: pd.DataFrame, by: str = "score") -> dict[str, float]:
    """`AUC = P(a good outscores a bad) + ½ P(a tie)`, and `Gini = 2 AUC − 1`."""
    if not measurable(counts):
        return NO_MEASURES
    *placements, ks = _placements(*(counts[c].to_numpy() for c in (by, "goods", "bads")))
    auc, error = _mean_and_error(counts, *placements)
    gini, margin = 2 * auc - 1, 2 * Z95 * error
    values = (auc, error, gini, max(gini - margin, -1), min(gini + margin, 1), ks)
    return dict(zip(NO_MEASURES, values, strict=True))


def _gini(score: Array, goods: Array, bads: Array) -> float:
    of_goods = _placements(score, goods, bads)[0]
    return float(2 * np.average(of_goods, weights=goods) - 1)


def gini_of_bands(counts: Array) -> float:
    """From the goods and bads of each band, riskiest first."""
    goods, bads = counts.T
    return _gini(np.arange(len(counts)), goods, bads)


def paired_comparison(counts: pd.DataFrame) -> dict[str, float]:
    """Our Gini less the incumbent's, on the same rows, with DeLong's paired two-sided test."""
    goods, bads = counts["goods"].to_numpy(), counts["bads"].to_numpy()
    ours, theirs = (_placements(counts[c].to_numpy(), goods, bads) for c in ("score", "incumbent"))
    gap, error = _mean_and_error(counts, ours[0] - theirs[0], ours[1] - theirs[1])
    return {
        "gini": discrimination(counts)["gini"],
        "incumbent_gini": discrimination(counts, "incumbent")["gini"],
        "difference": 2 * gap,
        "lower": 2 * (gap - Z95 * error),
        "upper": 2 * (gap + Z95 * error),
        "p_value": float(2 * ndtr(-abs(gap) / error)) if error > 1e-12 else float(abs(gap) < 1e-12),
    }


def auc_fall_p(initial: float, now: float, error: float) -> float:
    """`p = 1 − Φ((AUC initial − AUC now) / s)`: the ECB's test (2019, section 2.5.4.1)."""
    return float(ndtr((now - initial) / max(error, 1e-12)))


def gains(counts: pd.DataFrame, bands: int = 10) -> pd.DataFrame:
    """Even bands of the sample, riskiest first, from counts by score. Ties stay together."""
    cuts = quantile_cuts(counts["count"].to_numpy(), bands)
    score = counts["score"].to_numpy()
    count, goods, bads = summed(counts[["count", "goods", "bads"]].to_numpy(), cuts).T
    rate = ratio(bads, goods + bads)
    return pd.DataFrame(
        {
            "from_score": score[np.append(0, cuts)],
            "to_score": score[np.append(cuts, len(score)) - 1],
            "count": count,
            "bads": bads,
            "bad_rate": rate,
            "lift": ratio(rate, ratio(bads.sum(), goods.sum() + bads.sum())),
            "cumulative_share": np.cumsum(count) / count.sum(),
            "cumulative_goods": ratio(np.cumsum(goods), goods.sum()),
            "cumulative_bads": ratio(np.cumsum(bads), bads.sum()),
        }
    )


def distribution(
    counts: pd.DataFrame, precision: Precision = WHOLE, bands: int = 20
) -> pd.DataFrame:
    """The shares of goods and of bads in score bands of equal width."""
    score = precision.units(counts["score"].to_numpy())
    width = int(np.ptp(score)) // bands + 1
    goods, bads = (
        np.bincount((score - score[0]) // width, counts[side]) for side in ("goods", "bads")
    )
    middle = score[0] + width * np.arange(len(goods)) + (width - 1) / 2
    return pd.DataFrame(
        {
            "middle": precision.scores(middle),
            "goods_share": ratio(goods, goods.sum()),
            "bads_share": ratio(bads, bads.sum()),
        }
    )


def expected_gini(counts: pd.DataFrame, risk: Array) -> float:
    """The Gini that these rows would have if their PDs were exactly right. It is lower in a group
    whose scores lie closer together, through no fault of the card.
    """
    known = (counts["goods"] + counts["bads"]).to_numpy()
    goods, bads = known * (1 - risk), known * risk
    if not (goods.any() and bads.any()):
        return np.nan
    return _gini(counts["score"].to_numpy(), goods, bads)
