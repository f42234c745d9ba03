"""The card as customers meet it: groups, the age rule, and the reasons that they are given."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr

from scorecard_report.binning import grid
from scorecard_report.binning.bins import Bins
from scorecard_report.binning.profile import Profile, profile_columns
from scorecard_report.binning.quantile import quantile_cuts
from scorecard_report.card.card import CardData
from scorecard_report.data.book import Book
from scorecard_report.data.inference import infer_types
from scorecard_report.data.labels import readable
from scorecard_report.settings.base import number_text
from scorecard_report.validation.evidence import ratio

MAX_GROUPS = 10
SMALLEST_GROUP = 30  # rows: fewer say little, and might point to a person
ELDERLY = 62
AGE_BANDS = (25, 35, 45, 55, ELDERLY)

_PROTECTED = re.compile(
    r"\b(sex|gender|male|female|race|racial|ethnic\w*|religio\w*|marital|marriage|married"
    r"|nationality|foreign|citizen\w*|disab\w*|pregnan\w*|orientation|skin colou?r"
    r"|national origin|public assistance)\b|性别|民族|婚姻"
)
_AGE = re.compile(
    r"((applicant|customer|borrower|client|person)('?s)? )?age( \(?(in )?years\)?)?|年龄"
)


def suggests_protected(name: str) -> bool:
    return bool(_PROTECTED.search(readable(name).casefold()))


def suggests_age(name: str) -> bool:
    return bool(_AGE.fullmatch(readable(name).casefold()))


def groupings(book: Book, sample: int) -> list[Bins]:
    """Bins for each segment and protected column: its commonest levels, or bands of numbers."""
    data = book.settings.data
    names = list(dict.fromkeys((*data.segments, *data.protected)))
    readings = {name: kind.reading for name, kind in infer_types(book, names, sample).items()}
    profiles = profile_columns(book, readings, None)
    rows = sum(book.outcome_rows.values())
    return [
        _grouping(p, p.name == data.age or suggests_age(p.name), rows) for p in profiles.values()
    ]


def _grouping(profile: Profile, is_age: bool, rows: float) -> Bins:
    size = profile.counts.sum(axis=1)
    if profile.numeric and (is_age or len(size) > MAX_GROUPS or profile.inside.any()):
        edges, rank = grid.readable_edges(profile.values)
        cuts = AGE_BANDS if is_age else edges[quantile_cuts(size, 5, rank) - 1].tolist()
        return profile.bins(cuts=cuts)
    largest = np.argsort(-size, kind="stable")[:MAX_GROUPS]
    smallest = SMALLEST_GROUP * min(1, size.sum() / rows) if rows else SMALLEST_GROUP
    levels = profile.values[np.sort(largest[size[largest] >= smallest])].tolist()
    if profile.numeric:
        codes = profile.reading.model_copy(update={"type": "code"})
        return profile.bins(reading=codes, groups=[[number_text(value)] for value in levels])
    return profile.bins(groups=[[level] for level in levels])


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


def age_shortfall(card: CardData, stated: str | None) -> tuple[str, int] | None:
    """The age characteristic, and the most points by which someone of 62 or over trails someone
    younger (12 CFR 1002.6(b)(2)). None if no characteristic is age in years.
    """
    for term in card.terms:
        is_age = term.name.casefold() == stated.casefold() if stated else suggests_age(term.name)
        if is_age and term.cuts is not None:
            bands = list(zip(term.listed[: term.ordinary], term.points, strict=False))
            older = [points for one, points in bands if one.upper is None or one.upper > ELDERLY]
            younger = [points for one, points in bands if one.lower is None or one.lower < ELDERLY]
            return term.name, max(max(younger) - min(older), 0)
    return None


def reason_table(card: CardData, reasons: pd.DataFrame, not_approved: float) -> pd.DataFrame:
    def share(name: str, places: Sequence[int]) -> float:
        chosen = (reasons["characteristic"] == name) & reasons["place"].isin(places)
        return ratio(reasons["count"][chosen].sum(), not_approved)

    table = pd.DataFrame(
        {
            "characteristic": term.name,
            "code": term.reason_code,
            "text": term.reason_text,
            "reference": term.reference,
            "first": share(term.name, [0]),
            "given": share(term.name, range(4)),
        }
        for term in card.terms
    )
    return table.sort_values("given", ascending=False, kind="stable", ignore_index=True)
