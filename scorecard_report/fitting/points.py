"""Turn the regression into a card: points, reason references, grades and cut-offs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import log
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from scorecard_report.binning.candidate import Candidate
from scorecard_report.binning.quantile import quantile_cuts, summed
from scorecard_report.book.book import KeptParts
from scorecard_report.card.card import (
    CardData,
    Characteristic,
    Grade,
    Outcome,
    Spread,
    Zones,
)
from scorecard_report.card.precision import WHOLE, Precision
from scorecard_report.card.scale import Scale, largest_error, whole_points
from scorecard_report.errors import ScorecardError
from scorecard_report.fitting.design import Design, Lookups
from scorecard_report.fitting.ends import pdo_to_span, scale_through, stretched, without_base
from scorecard_report.fitting.level import Level, level_of
from scorecard_report.reading.source import Arrays, Source
from scorecard_report.reading.tally import Array, Counts, Tally
from scorecard_report.settings import Settings
from scorecard_report.settings.selection import ANCHOR

PROPOSED_APPROVAL = 0.8
SMALLEST_GRADE = 0.03
SPREAD_BANDS = 10
MOST_GRADES = 10
GRADE_WIDTHS = (1, 2, 2.5, 4, 5, 7.5)  # times a power of ten; many, to stay near ten grades


@dataclass(frozen=True)
class Scaled:
    card: CardData
    rounding_error: float  # the most that rounding can move a score
    used: Array  # the intercept and the coefficients, as the points use them
    level: Level
    spread: pd.DataFrame  # the development sample's goods and bads by score


class Points(NamedTuple):
    by_bin: Lookups
    base: int
    rounding_error: float
    used: Array
    level: Level
    spread: pd.DataFrame
    scale: Scale


def points_of(
    design: Design, names: Sequence[str], coefficients: Array, settings: Settings
) -> Points:
    """Shrink the coefficients, set the level, and round. `Scaled` explains the fields."""
    candidates = [design.candidates[name] for name in names]
    shrinks = settings.calibration.shrinkage != "none"
    slopes = coefficients[1:] * [c.shrinkage if shrinks else 1.0 for c in candidates]
    pdo, exact, whole = _rounded(candidates, slopes, settings)
    points, factor = dict(zip(names, whole, strict=True)), pdo / log(2)

    spread = counts_by_score(design.kept, points, 0)
    counts, log_odds = spread[["goods", "bads"]].to_numpy(), -spread["score"].to_numpy() / factor
    level = level_of(log_odds, counts, coefficients[0], settings.calibration)
    if ends := settings.scaling.ends:
        best = sum(one.max() for one in whole)
        scale = scale_through(ends[1], best / factor - level.in_card, pdo)
    else:
        scale = stated_scale(settings)
    exact_base = scale.offset - factor * level.in_card
    base = int(whole_points(exact_base))
    spread["score"] += base
    errors = [p - e for p, e in zip(points.values(), exact, strict=True)]
    rounding = largest_error(base - exact_base, errors)
    return Points(points, base, rounding, np.append(level.intercept, slopes), level, spread, scale)


def _rounded(
    candidates: Sequence[Candidate], slopes: Array, settings: Settings
) -> tuple[float, list[Array], list[Array]]:
    """The PDO, and each characteristic's points before and after rounding."""
    pairs = list(zip(slopes, candidates, strict=True))
    if not (ends := settings.scaling.ends):
        scale = stated_scale(settings)
        exact = [-scale.factor * b * c.woe for b, c in pairs]
        return scale.pdo, exact, list(map(whole_points, exact))
    log_odds = [with_unseen_rule(c, -b * c.woe, settings) for b, c in pairs]
    width = ends[1] - ends[0]
    pdo = pdo_to_span(log_odds, width)
    exact = [pdo / log(2) * one for one in log_odds]
    return pdo, exact, stretched(list(map(whole_points, exact)), width)


def scale_card(
    design: Design,
    names: Sequence[str],
    coefficients: Array,
    settings: Settings,
    labels: dict[str, str],
    source: Source,
) -> Scaled:
    candidates = [design.candidates[name] for name in names]
    points, base, rounding, used, level, spread, scale = points_of(
        design, names, coefficients, settings
    )
    counts = spread[["goods", "bads"]].to_numpy()
    in_population = np.array([1, level.odds_factor])  # the weights of a good and of a bad
    scores, weights = spread["score"].to_numpy(), counts @ in_population
    zones = decision_zones(settings, scale, scores, weights)
    seen = [candidate.counts @ in_population for candidate in candidates]
    if settings.cutoffs.reason_reference == "cutoff":
        lowest = scores[min(np.searchsorted(scores, zones.approve), len(scores) - 1)]
        near = design.kept.add_up(
            partial(_near_cutoff, points, base, lowest, scale.pdo / 2, level.odds_factor)
        )
        seen = [near[name] for name in names]
    terms = [
        _term(candidate, points[candidate.name], rows, settings, labels)
        for candidate, rows in zip(candidates, seen, strict=True)
    ]
    if len({term.reason_code for term in terms}) < len(terms):
        raise ScorecardError("Two characteristics have the same reason_code. Give each its own.")
    data, encoding = settings.data, source.read_as.get("encoding", "utf-8")
    card = {
        "base_points": base,
        "characteristics": terms,
        "scale": scale,
        "range": settings.scaling.range,
        "unseen": settings.binning.unseen,
        "zones": zones,
        "grades": master_scale(settings, scale, scores, weights),
        "grades_proposed": not settings.calibration.grades,
        "spread": spread_of(scores, weights, settings.scaling.range, design.totals.effective.sum()),
        "id": data.id,
        "encoding": None if encoding.startswith(("utf", "ascii")) else encoding,
        "outcome": Outcome(
            target=data.target or "",
            bad=data.bad,
            good=data.good,
            outcome_months=data.outcome_months,
            default_date=data.default_date if data.outcome_months else None,
        ),
    }
    checked = CardData.checked(card, "The result of these settings")
    if not settings.scaling.base_points:
        checked = without_base(checked)
    return Scaled(checked, rounding, used, level, spread)


def spread_of(
    scores: Array, weights: Array, limits: tuple[float, float] | None, rows: float
) -> Spread:
    if limits:
        scores, position = np.unique(np.clip(scores, *limits), return_inverse=True)
        weights = np.bincount(position, weights)
    cuts = quantile_cuts(weights, SPREAD_BANDS)
    shares = (summed(weights, cuts) / weights.sum()).round(12).round(5)
    return Spread(
        edges=scores[cuts].tolist(),
        shares=shares.tolist(),
        rows=max(round(rows), 1),
    )


def _totals(lookups: Lookups, base: int, piece: Arrays) -> Array:
    total = np.full(len(piece["bad"]), base)
    for name, points in lookups.items():
        total += points.take(piece["codes", name], mode="clip")
    return total


def counts_by_score(kept: KeptParts, points: Lookups, base: int) -> pd.DataFrame:
    return kept.add_up(partial(_score_counts, points, base))["scores"].frame()


def _score_counts(lookups: Lookups, base: int, piece: Arrays) -> Counts:
    total = _totals(lookups, base, piece)
    lowest = total.min()
    index = 2 * (total - lowest) + piece["bad"]
    table = np.bincount(index, piece.get("weight"), index.max() // 2 * 2 + 2).reshape(-1, 2)
    found = np.flatnonzero(table.any(axis=1))
    goods, bads = table[found].T.astype(float, order="C")
    return {"scores": Tally.of({"score": found + lowest}, {"goods": goods, "bads": bads})}


def _near_cutoff(
    lookups: Lookups, base: int, lowest: int, width: float, odds_factor: float, piece: Arrays
) -> Counts:
    total = _totals(lookups, base, piece)
    weight = ((total >= lowest) & (total < lowest + width)) * piece.get("weight", 1.0)
    weight *= np.where(piece["bad"], odds_factor, 1)
    return {name: np.bincount(piece["codes", name], weight, len(p)) for name, p in lookups.items()}


def with_unseen_rule(candidate: Candidate, points: Array, settings: Settings) -> Array:
    if settings.binning.unseen != "worst":
        return points
    return np.where(candidate.known, points, points[candidate.known].min())


def _term(
    candidate: Candidate,
    points: Array,
    rows: Array,
    settings: Settings,
    labels: dict[str, str],
) -> Characteristic:
    bins, own, known = candidate.bins, settings.of(candidate.name), candidate.known
    points = with_unseen_rule(candidate, points, settings)
    label = labels[candidate.name]
    return Characteristic(
        **{field: getattr(bins, field) for field in type(bins).model_fields},
        label=label,
        points=points.tolist(),
        unknown=tuple(np.flatnonzero(~known).tolist()),
        usual=candidate.usual,
        reference=mean_points(points, rows),
        reason_code=own.reason_code or candidate.name,
        reason_text=own.reason_text or label,
    )


def mean_points(points: Array | Sequence[float], rows: Array) -> float:
    # Rounded twice, so that the noise of summing weights cannot decide a half.
    return round(round(float(np.average(points, weights=rows)), 9), 3) + 0.0


def _score_with_share_below(scores: Array, weights: Array, share: float) -> float:
    below = np.round((np.cumsum(weights) - weights) / weights.sum(), 9)
    return scores[np.abs(below - share).argmin()].item()


def stated_scale(settings: Settings) -> Scale:
    return Scale(**settings.scaling.model_dump(include=set(ANCHOR)))


def stated_zones(settings: Settings) -> Zones | None:
    """With only one cut-off given, there is no review zone."""
    stated = [x for x in (settings.cutoffs.approve, settings.cutoffs.decline) if x is not None]
    return Zones(approve=stated[0], decline=stated[-1]) if stated else None


def stated_grades(
    settings: Settings, scale: Scale | None, precision: Precision = WHOLE
) -> tuple[Grade, ...]:
    """The lender's master scale: each grade starts at the lowest score within its PD."""
    if not scale:
        return ()
    return tuple(
        Grade(
            name=grade.name,
            min_score=precision.at_least(scale.score_at(grade.max_pd) - 1e-9)
            if grade.max_pd < 1
            else None,
        )
        for grade in settings.calibration.grades
    )


def cutoff_basis(
    settings: Settings, scale: Scale | None
) -> Literal["stated", "break_even", "approval_rate"]:
    if stated_zones(settings):
        return "stated"
    return "break_even" if settings.economics.stakes and scale else "approval_rate"


def proposed_approval(settings: Settings) -> float:
    return settings.cutoffs.target_approval_rate or PROPOSED_APPROVAL


def decision_zones(
    settings: Settings,
    scale: Scale | None,
    scores: Array,
    weights: Array,
    precision: Precision = WHOLE,
) -> Zones:
    """The lender's cut-offs, or else a proposal from the development scores."""
    if stated := stated_zones(settings):
        return stated
    if settings.scaling.range:
        scores = np.clip(scores, *settings.scaling.range)
    if cutoff_basis(settings, scale) == "break_even":
        assert scale and settings.economics.stakes
        approve = scale.break_even(*settings.economics.stakes, precision)
        return Zones(approve=approve, decline=approve - round(scale.pdo / 2), proposed=True)
    approval = proposed_approval(settings)
    approve = _score_with_share_below(scores, weights, 1 - approval)
    decline = _score_with_share_below(scores, weights, (1 - approval) / 2)
    return Zones(approve=approve, decline=decline, proposed=True)


def master_scale(
    settings: Settings,
    scale: Scale | None,
    scores: Array,
    weights: Array,
    precision: Precision = WHOLE,
) -> tuple[Grade, ...]:
    """The lender's grades as score bands, or else even bands with the thin ends merged."""
    if stated := stated_grades(settings, scale, precision):
        return stated
    low, high = (
        _score_with_share_below(scores, weights, share)
        for share in (SMALLEST_GRADE, 1 - SMALLEST_GRADE)
    )
    width = precision.round_step(high - low, MOST_GRADES, GRADE_WIDTHS)
    floors = precision.multiples(width, max(low, precision.above(scores[0])), high)[::-1].tolist()
    occupied = np.unique(np.searchsorted(scores, floors), return_index=True)[1]
    kept = [*(floors[i] for i in sorted(occupied)), None]
    return tuple(Grade(name=chr(ord("A") + i), min_score=floor) for i, floor in enumerate(kept))
