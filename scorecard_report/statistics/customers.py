"""The card as customers meet it: groups, the age rule, and the reasons that they are given."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr

from scorecard_report.binning.groupings import ELDERLY, SMALLEST_GROUP
from scorecard_report.binning.profile import Profile
from scorecard_report.binning.spikes import likely_codes
from scorecard_report.book.protected import suggests_age
from scorecard_report.card.card import CardData, Characteristic
from scorecard_report.card.reasons import MAX_REASONS
from scorecard_report.statistics.counts import approvable, ratio

OLDEST = 120  # a higher number is a code or a slip


def with_approval_ratios(groups: pd.DataFrame) -> pd.DataFrame:
    """Each group's approval rate over that of the most approved group that is not too small."""
    large = groups[groups["effective_count"] >= SMALLEST_GROUP]
    if large.empty:
        return groups.assign(approval_ratio=np.nan, approval_p=np.nan)
    best = large.loc[large["approval_rate"].idxmax()]
    rate, n = groups["approval_rate"], groups["effective_count"]
    pooled = (rate * n + best["approval_rate"] * best["effective_count"]) / (
        n + best["effective_count"]
    )
    error = np.sqrt(pooled * (1 - pooled) * (1 / n + 1 / best["effective_count"]))
    return groups.assign(
        approval_ratio=ratio(rate, best["approval_rate"]),
        approval_p=ndtr(ratio(rate - best["approval_rate"], error)),
    )


def lowest_ratios(counts: pd.DataFrame, approve: float) -> tuple[float, float]:
    """The lowest approval ratio among groups: by `score` at the cut-off, and by `rest` when just
    as many are approved. Rows that tie at that margin share its places evenly.
    """
    sizes = counts.groupby("group")[["count", "square"]].sum()
    free = approvable(counts)
    now = free["count"] * (free["score"] >= approve)
    by_rest = free.groupby("rest")["count"].sum().sort_index(ascending=False)
    taken = ((now.sum() - by_rest.cumsum() + by_rest) / by_rest).clip(0, 1)

    def lowest(approved: pd.Series) -> float:
        rates = approved.groupby(free["group"]).sum().reindex(sizes.index, fill_value=0)
        rates = (rates / sizes["count"])[sizes["count"] ** 2 / sizes["square"] >= SMALLEST_GROUP]
        return float(ratio(rates.min(), rates.max())) if len(rates) > 1 else np.nan

    return lowest(now), lowest(free["count"] * free["rest"].map(taken))


def _age_term(card: CardData, stated: str | None) -> Characteristic | None:
    for term in card.terms:
        is_age = term.name.casefold() == stated.casefold() if stated else suggests_age(term.name)
        if is_age and term.cuts is not None:
            return term
    return None


def age_shortfall(card: CardData, stated: str | None) -> tuple[str, float] | None:
    """The age characteristic, and the most points by which someone of 62 or over trails someone
    younger (12 CFR 1002.6(b)(2)). None if no characteristic is age in years.
    """
    term = _age_term(card, stated)
    if not term:
        return None
    bands = list(zip(term.listed[: term.ordinary], term.points, strict=False))
    older = [points for one, points in bands if one.upper is None or one.upper > ELDERLY]
    younger = [points for one, points in bands if one.lower is None or one.lower < ELDERLY]
    return term.name, max(card.precision.rounded(max(younger) - min(older)).item(), 0)


def has_elderly(card: CardData, stated: str | None, profiles: Mapping[str, Profile]) -> bool | None:
    """Whether anyone is 62 or over. None if no characteristic is age in years."""
    term = _age_term(card, stated)
    if not term:
        return None
    profile = profiles[term.name]
    ages = np.setdiff1d(
        profile.values[: len(profile.values) - profile.open_above], likely_codes(profile)
    )
    return bool(((ages >= ELDERLY) & (ages <= OLDEST)).any())


def reason_table(card: CardData, reasons: pd.DataFrame, not_approved: float) -> pd.DataFrame:
    def share(position: int, places: Sequence[int]) -> float:
        chosen = (reasons["reason"] == position) & reasons["place"].isin(places)
        return ratio(reasons["count"][chosen].sum(), not_approved)

    table = pd.DataFrame(
        {
            "characteristic": card.terms[terms[0]].name if terms else None,
            "code": code,
            "text": text,
            "reference": card.terms[terms[0]].reference if len(terms) == 1 else None,
            "first": share(position, [0]),
            "given": share(position, range(MAX_REASONS)),
        }
        for position, (code, text, terms) in enumerate(card.all_reasons)
    )
    return table.sort_values("given", ascending=False, kind="stable", ignore_index=True)
