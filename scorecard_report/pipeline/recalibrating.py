"""Refit a card's level, and on request its slope, on part of the new rows; test it on the rest."""

from dataclasses import replace
from math import exp

import numpy as np
import pandas as pd

from scorecard_report import progress
from scorecard_report.binning.counting import MIN_PER_CLASS
from scorecard_report.binning.groupings import groupings
from scorecard_report.book.book import Book
from scorecard_report.book.roles import DEVELOPMENT
from scorecard_report.card.card import CardData, Outcome
from scorecard_report.errors import ScorecardError
from scorecard_report.findings.checks.customers import STRONG_ASSOCIATION
from scorecard_report.findings.policy import thresholds
from scorecard_report.fitting import refit
from scorecard_report.fitting.level import Level, with_stated_rates
from scorecard_report.fitting.logistic import Estimate, fit_line
from scorecard_report.fitting.points import cutoff_basis, spread_of, stated_grades, stated_zones
from scorecard_report.pipeline.building import check_out_of_time
from scorecard_report.pipeline.common import checked_results, shared_tables
from scorecard_report.pipeline.validating import completed
from scorecard_report.reading.tally import Array
from scorecard_report.results import linking, proxies
from scorecard_report.results.assessment import ENOUGH_BADS, Assessment
from scorecard_report.results.evidence import Evidence, gather
from scorecard_report.results.facts import EarlierCard
from scorecard_report.results.recalibration import comparison, paired_counts
from scorecard_report.results.results import Finding, Record, Results, worst_first
from scorecard_report.settings import Settings
from scorecard_report.statistics.counts import (
    Restating,
    effective,
    restated,
    totals_by,
    unequal_weights,
)
from scorecard_report.statistics.discrimination import discrimination


def recalibration_results(book: Book, earlier: EarlierCard, with_slope: bool) -> Results:
    """`earlier` is all that is taken from the card's past, and the pack stores it for a rebuild."""
    check_out_of_time(book)
    progress.stage("Refitting the card")
    settings, old = book.settings, CardData.checked(earlier.card, "The earlier card")
    before = Assessment(old, settings, gather(book, old), (), book.roles.unit, Restating())
    counts = _refit_counts(before)
    intercept = _fitted(old, counts, slope=False, robust=unequal_weights(counts))
    slope = _slope(old, counts) if with_slope else None
    times = slope.value if slope else 1.0
    scaled = refit.rescaled(old, times) if slope else old

    # As in a build, the level is fitted last, to the points as they are printed.
    pairs = paired_counts(book, old, scaled)
    level = _level(old, _in_development(pairs), settings)
    assert old.scale
    exact = -old.scale.factor * level.in_card
    shift = refit.to_precision(exact, old.precision).item()
    pairs["score"] = old.precision.rounded(pairs["score"].to_numpy() + shift)
    card = _finished(
        refit.moved(scaled, shift, old.precision), book, before.evidence, pairs, level.odds_factor
    )

    progress.stage("Testing the card")
    restating = Restating(level.odds_factor, level.long_run_factor)
    after, associated = _assessed(book, card, restating)
    before = replace(
        before,
        card=old.changed(zones=old.zones or card.zones, grades=old.grades or card.grades),
        restating=Restating(level.odds_factor),
    )
    tables, facts = shared_tables(book, after)
    compared, effects = comparison(before, after, tables["samples"], pairs)
    tables |= compared | {"associations": associated, "proxies": proxies.dropping_table(after)}
    facts |= linking.id_facts(book) | {
        "whole_numbers": earlier.whole_numbers,
        "cutoff_basis": _basis(old, card, settings),
        "rounding_error": refit.rounding_error(old.terms, scaled.terms, times, shift - exact),
        "effective_goods": effective(counts, "goods"),
        "effective_bads": effective(counts, "bads"),
    }
    facts["recalibration"] = effects | {
        "earlier": earlier.model_dump(),
        "intercept": intercept._asdict(),
        "odds_multiple": exp(intercept.value),
        "slope": slope and slope._asdict(),
        "shift": shift,
        **_cutoffs(old, card, times, shift),
    }
    results = checked_results("model", after, tables, facts)
    carried = (
        Finding(f.code, f.status, f.observed, f.threshold, f.subjects, carried=f.message)
        for f in earlier.findings
    )
    return replace(results, findings=worst_first((*results.findings, *carried)))


def _in_development(counts: pd.DataFrame) -> pd.DataFrame:
    return totals_by(counts[counts["sample"] == "development"], "score")


def _refit_counts(before: Assessment) -> pd.DataFrame:
    """The refit's goods and bads by score, if they and the other rows can bear it."""
    counts, settings = _in_development(before.evidence.scores), before.settings
    goods, bads = (round(effective(counts, side), 6) for side in ("goods", "bads"))
    if min(goods, bads) < MIN_PER_CLASS:
        raise ScorecardError(
            f"The rows for the refit have {bads:,.0f} bads and {goods:,.0f} goods in "
            f"{settings.data.target!r}, allowing for any weights and repeated ids, and it needs at "
            f"least {MIN_PER_CLASS} of each. Bring more loans, or hold fewer back "
            "(samples.holdout, samples.out_of_time_from)."
        )
    if before.focus == "development":
        raise ScorecardError(
            f"No sample that the refit does not see has goods and at least {ENOUGH_BADS} bads, so "
            "the new card could not be tested. Bring more loans, or hold more back "
            "(samples.holdout, samples.out_of_time_from)."
        )
    ranking, least = discrimination(counts), thresholds()["gini_fail"].of(settings)
    if not (ranking["gini"] >= least and ranking["gini_lower"] > 0):
        raise ScorecardError(
            f"The card no longer ranks: its Gini on the refit's rows is {ranking['gini']:.3f} "
            f"(95% interval {ranking['gini_lower']:.3f} to {ranking['gini_upper']:.3f}). It must "
            f"reach policy.gini_fail ({least:g}), with an interval above 0. No new level mends "
            "that: check data.bad and the card's columns, or build a new card."
        )
    return counts


def _log_odds(card: CardData, counts: pd.DataFrame) -> Array:
    assert card.scale
    return (card.scale.offset - counts["score"].to_numpy()) / card.scale.factor


def _fitted(card: CardData, counts: pd.DataFrame, slope: bool, robust: bool) -> Estimate:
    return fit_line(counts, _log_odds(card, counts), slope, robust)


def _slope(card: CardData, counts: pd.DataFrame) -> Estimate:
    good, bad = (counts["score"][counts[side] > 0] for side in ("goods", "bads"))
    if bad.max() <= good.min():
        raise ScorecardError(
            "No bad scores above any good, so the slope has no finite estimate. Check that no "
            "column of the card was recorded after the outcome, or refit the level alone."
        )
    slope = _fitted(card, counts, slope=True, robust=unequal_weights(counts))
    if slope.lower <= 0:
        raise ScorecardError(
            f"The card no longer ranks: the slope is {slope.value:.3f} (95% interval "
            f"{slope.lower:.3f} to {slope.upper:.3f}), which could be 0 or less. Build a new card."
        )
    return slope


def _level(card: CardData, counts: pd.DataFrame, settings: Settings) -> Level:
    intercept = _fitted(card, counts, slope=False, robust=False).value  # its error is not used
    outcomes = counts[["goods", "bads"]].to_numpy()
    return with_stated_rates(_log_odds(card, counts), outcomes, intercept, settings.calibration)


def _finished(
    card: CardData, book: Book, evidence: Evidence, pairs: pd.DataFrame, odds_factor: float
) -> CardData:
    """Apply any stated cut-offs and grades, propose what a card from elsewhere lacks, and make
    the refit's rows the baseline of later scores.
    """
    settings, data = book.settings, book.settings.data
    counts = _in_development(pairs)
    rows, scores = effective(counts, "goods") + effective(counts, "bads"), counts["score"]
    population = restated(counts, odds_factor).assign(sample="development")
    bins = totals_by(evidence.bins, "sample", "characteristic", "bin").query(
        "sample == 'development'"
    )
    grades = stated_grades(settings, card.scale, card.precision)
    card = card.changed(
        zones=stated_zones(settings) or card.zones,
        grades=grades or card.grades,
        grades_proposed=card.grades_proposed and not grades,
        spread=spread_of(scores.to_numpy(), population["count"].to_numpy(), card.range, rows),
        id=data.id or card.id,
        outcome=Outcome(target=data.target or "", bad=data.bad, good=data.good),
    )
    return completed(card, settings, (population, restated(bins, odds_factor)))


def _assessed(book: Book, card: CardData, restating: Restating) -> tuple[Assessment, pd.DataFrame]:
    """The new card's evidence, and its associations with protected columns."""
    settings, protected = book.settings, book.settings.data.protected
    groups = groupings(book, (*settings.data.segments, *protected), DEVELOPMENT)
    associated = proxies.association_table(book, card, [g for g in groups if g.name in protected])
    suspects = proxies.suspects(card, associated, STRONG_ASSOCIATION.of(settings))
    omissions = [(name, column) for name in suspects for column in protected or [None]]
    evidence = gather(book, card, groups, omissions)
    return Assessment(card, settings, evidence, groups, book.roles.unit, restating), associated


def _basis(old: CardData, card: CardData, settings: Settings) -> str:
    assert card.zones
    if not card.zones.proposed:
        return "stated"
    return "earlier_proposal" if old.zones else cutoff_basis(settings, card.scale)


def _cutoffs(old: CardData, card: CardData, slope: float, shift: float) -> Record:
    """The earlier cut-offs, and the new scores that the applicants who stood at them now get."""
    assert card.zones
    if not old.zones:
        return {}
    then = np.array([old.zones.approve, old.zones.decline])
    exact = old.base_points + slope * (then - old.base_points) + shift
    return {
        "same_cutoffs": then.tolist() == [card.zones.approve, card.zones.decline],
        "equivalent_cutoffs": old.precision.at_least(exact.round(9)).tolist(),
    }
