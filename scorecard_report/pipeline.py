"""The two jobs from data to results: build a card, and validate one that exists."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard_report import progress
from scorecard_report.card.card import CardData
from scorecard_report.card.fitting import Fitted, fit_card
from scorecard_report.card.points import decision_zones, master_scale, mean_points
from scorecard_report.card.rejects import Inference, fit_with_rejects
from scorecard_report.card.table import points_table
from scorecard_report.data.book import Book
from scorecard_report.data.dates import NO_PERIOD
from scorecard_report.data.labels import column_labels
from scorecard_report.data.roles import CURRENT, DEVELOPMENT, SAMPLES
from scorecard_report.data.source import Source
from scorecard_report.errors import ScorecardError
from scorecard_report.settings import Settings
from scorecard_report.validation import build_checks, checks, documentation, linking
from scorecard_report.validation.assessment import Assessment, Tables
from scorecard_report.validation.calibration import bandwidths
from scorecard_report.validation.customers import groupings
from scorecard_report.validation.evidence import Evidence, gather, totals_by
from scorecard_report.validation.grading import recommendation
from scorecard_report.validation.inference import inference_tables
from scorecard_report.validation.results import Check, Results, worst_first
from scorecard_report.validation.stability import bin_arrays

Baseline = tuple[pd.DataFrame, pd.DataFrame]  # counts by score, and by bin, of earlier samples


def fit(book: Book, rejects: Source | None) -> tuple[Fitted, Inference | None]:
    if rejects is None:
        return fit_card(book), None
    inference = fit_with_rejects(book, rejects)
    return inference.fitted, inference


def build(book: Book, rejects: Source | None) -> Results:
    settings = book.settings
    start, days = settings.samples.out_of_time_from, book.roles.days
    if start and days is not None and not (len(days) and days.min() < start <= days.max()):
        span = f"run from {days.min()} to {days.max()}" if len(days) else "are all blank"
        raise ScorecardError(
            f"samples.out_of_time_from is {start}, but the dates in {settings.data.date!r} {span}. "
            "Choose a date with loans on both sides."
        )
    fitted, inference = fit(book, rejects)
    card, factor = fitted.scaled.card, fitted.scaled.odds_factor
    progress.stage("Testing the card")
    groups = groupings(book, DEVELOPMENT)
    evidence = gather(book, card, groups)
    assessed = Assessment(
        card, settings, evidence, groups, book.roles.unit, dict.fromkeys(SAMPLES, factor)
    )
    tables, facts = _assess(book, assessed)
    tables["columns"] = documentation.column_table(book, fitted.binned, fitted.labels)
    tables |= documentation.fit_tables(fitted, settings)
    totals = fitted.binned.totals
    facts |= {
        "regression": fitted.regression.statistics,
        "rounding_error": fitted.scaled.rounding_error,
        "odds_factor": factor,
        "effective_goods": totals.effective[0],
        "effective_bads": totals.effective[1],
    }
    if settings.data.id:
        facts["ids"] = linking.id_overlap(book)
    if inference:
        more, facts["rejects"] = inference_tables(
            book, inference, assessed, tables["cutoff_steps"]["cutoff"]
        )
        tables |= more
        for name, key in (("bins", "characteristic"), ("candidates", "characteristic")):
            tables[name]["inferred"] = tables[name][key].isin(
                inference.without.scaled.card.characteristics
            )
        tables["coefficients"]["inferred"] = True
    results = Results("model", card, settings, tables, facts)
    return _with_findings(results, (*build_checks.FIRST, *checks.PERFORMANCE, *build_checks.LAST))


def validate(book: Book, card: CardData, baseline: Baseline | None, odds_factor: float) -> Results:
    """Nothing is fitted. What a card from elsewhere lacks is proposed from the earliest counts."""
    progress.stage("Scoring the new data")
    settings, groups = book.settings, groupings(book, CURRENT)
    if baseline or not (card.zones and card.grades):
        card = completed(card, settings, baseline or counts_of(book, card))
    evidence = gather(book, card, groups)
    if evidence.scores.empty:
        raise ScorecardError(f"The exclusions leave no row of {book.source.name}. Check them.")
    if baseline:
        scores, bins = (
            pd.concat(
                [old.assign(period=NO_PERIOD).reindex(columns=new.columns, fill_value=0.0), new],
                ignore_index=True,
            )
            for old, new in zip(baseline, (evidence.scores, evidence.bins), strict=True)
        )
        evidence = replace(evidence, scores=scores, bins=bins)
    factors = dict.fromkeys(SAMPLES[:CURRENT], odds_factor)
    tables, facts = _assess(
        book, Assessment(card, settings, evidence, groups, book.roles.unit, factors)
    )
    facts["odds_factor"] = odds_factor
    if evidence.differences is not None:
        tables["reconciliation"] = evidence.differences
    if settings.data.id:
        facts["ids"] = linking.id_overlap(book)
        repeats = facts["ids"]["rows"] > facts["ids"]["ids"]
        if repeats and settings.data.date and (moves := linking.migration(book, card)).any():
            tables["migration"] = linking.migration_table(moves, card)
            facts["migration"] = bandwidths(moves) | {"ids": moves.sum(), "same": moves.trace()}
    results = Results("validation", card, settings, tables, facts)
    results = _with_findings(results, (checks.reconciliation, *checks.PERFORMANCE))
    return replace(results, facts=facts | {"recommendation": recommendation(results.findings)})


def counts_of(book: Book, card: CardData) -> Baseline:
    evidence: Evidence = gather(book, card)
    if evidence.scores.empty:
        raise ScorecardError(f"The exclusions leave no row of {book.source.name}. Check them.")
    return (
        totals_by(evidence.scores, "sample", "score"),
        totals_by(evidence.bins, "sample", "characteristic", "bin"),
    )


def completed(card: CardData, settings: Settings, counts: Baseline) -> CardData:
    """Fill in the reason references, cut-offs and grades that a card from elsewhere may lack."""
    scores, bins = (frame[frame["sample"] == frame["sample"].iloc[0]] for frame in counts)
    score, weights = scores["score"].to_numpy(), scores["count"].to_numpy()
    terms = [
        term
        if term.reference is not None
        else term.model_copy(update={"reference": mean_points(term.points, table[:, 0])})
        for term, table in bin_arrays(bins, card)
    ]
    return card.changed(
        terms=terms,
        zones=card.zones or decision_zones(settings, card.scale, score, weights),
        grades=card.grades or master_scale(settings, card.scale, score, weights),
        grades_proposed=card.grades_proposed or not card.grades,
    )


def _assess(book: Book, assessed: Assessment) -> tuple[Tables, dict[str, Any]]:
    card, days = assessed.card, book.roles.days
    tables, facts = assessed.everything()
    example, facts["example"] = documentation.worked_example(card, tables["bin_counts"])
    tables |= {
        "scorecard": points_table(card),
        "score_to_pd": documentation.score_to_pd(card, tables["score_counts"]["score"]),
        "worked_example": example,
        "drivers": documentation.driver_table(card),
        "waterfall": documentation.waterfall(assessed.evidence.fates, book.settings),
        "outcomes": documentation.outcome_table(book),
    }
    facts["labels"] = column_labels(book) | {term.name: term.label for term in card.terms}
    facts["file"] = book.source.read_as
    if days is not None and len(days):
        facts["dates"] = {"first": str(days.min()), "last": str(days.max())}
    return tables, facts


def _with_findings(results: Results, run: Iterable[Check]) -> Results:
    tables = {name: table for name, table in results.tables.items() if len(table)}
    results = replace(results, tables=tables)
    return replace(results, findings=worst_first(check(results) for check in run))
