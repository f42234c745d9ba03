"""Test a frozen card on new data, against the counts of earlier samples."""

from dataclasses import replace

import numpy as np
import pandas as pd

from scorecard_report import progress
from scorecard_report.binning.groupings import groupings
from scorecard_report.book.book import Book
from scorecard_report.book.roles import CURRENT
from scorecard_report.card.card import CardData
from scorecard_report.findings.recommendation import recommend
from scorecard_report.fitting.points import cutoff_basis, decision_zones, master_scale, mean_points
from scorecard_report.pipeline.common import checked_results, shared_tables
from scorecard_report.reading.dates import NO_PERIOD
from scorecard_report.results import linking
from scorecard_report.results.assessment import Assessment
from scorecard_report.results.evidence import gather
from scorecard_report.results.facts import Facts
from scorecard_report.results.overruling import overruling_tables
from scorecard_report.results.results import Results, facts_from, plain
from scorecard_report.results.series import Past, extended, series_table
from scorecard_report.settings import Settings
from scorecard_report.statistics.calibration import bandwidths
from scorecard_report.statistics.counts import DECIDING, Restating, totals_by
from scorecard_report.statistics.stability import bin_arrays

Baseline = tuple[pd.DataFrame, pd.DataFrame]  # counts by score, and by bin, of earlier samples


def validation_results(
    book: Book, card: CardData, baseline: Baseline | None, built: Facts | None, past: Past | None
) -> Results:
    """Nothing is fitted. What a card from elsewhere lacks is proposed from the earliest counts.

    `built` are the facts of the pack that the baseline came from, and `past` the validations
    that this one follows.
    """
    progress.stage("Scoring the new data")
    settings = book.settings
    groups = groupings(book, (*settings.data.segments, *settings.data.protected), CURRENT)
    basis: str = cutoff_basis(settings, card.scale)
    if card.zones:  # today's economics say nothing of how an earlier proposal was reached
        basis = "earlier_proposal" if card.zones.proposed else "stated"
    if baseline or not (card.zones and card.grades):
        card = completed(card, settings, baseline or counts_of(book, card))
    evidence = gather(book, card, groups)
    if baseline:
        scores, bins = (
            pd.concat(
                [old.assign(period=NO_PERIOD).reindex(columns=new.columns, fill_value=0.0), new],
                ignore_index=True,
            )
            for old, new in zip(baseline, (evidence.scores, evidence.bins), strict=True)
        )
        evidence = replace(evidence, scores=scores.astype({"ruled": np.int8}), bins=bins)
    restating = Restating(built.odds_factor, built.long_run_factor) if built else Restating()
    assessed = Assessment(card, settings, evidence, groups, book.roles.unit, restating)
    tables, facts = shared_tables(book, assessed)
    facts |= {
        "cutoff_basis": basis,
        "whole_numbers": built.whole_numbers if built else (),
        "inferred_rejects": bool(built and (built.rejects or built.inferred_rejects)),
    }
    if evidence.differences is not None:
        tables["reconciliation"] = evidence.differences
    facts |= linking.id_facts(book)
    if "ids" in facts:
        repeats = facts["ids"]["rows"] > facts["ids"]["ids"]
        if repeats and settings.data.date and (moves := linking.migration(book, card)).any():
            tables["migration"] = linking.migration_table(moves, card)
            tables["migration_tests"] = linking.migration_test_table(moves, card)
            facts["migration"] = bandwidths(moves) | {"ids": moves.sum(), "same": moves.trace()}
    overruled, figures = overruling_tables(assessed)
    tables, facts = tables | overruled, facts | figures
    if past:
        assert card.zones
        samples = plain(tables["samples"].to_dict("records"))
        rows = extended(past, samples, facts_from(facts), settings, card.zones.approve)
        tables["series"] = series_table(rows)
    results = checked_results("validation", assessed, tables, facts)
    return results.with_facts(recommendation=recommend(results.findings))


def counts_of(book: Book, card: CardData) -> Baseline:
    evidence = gather(book, card)
    return (
        totals_by(evidence.scores, "sample", *DECIDING),
        totals_by(evidence.bins, "sample", "characteristic", "bin"),
    )


def completed(card: CardData, settings: Settings, counts: Baseline) -> CardData:
    """Fill in the reason references, cut-offs and grades that a card from elsewhere may lack."""
    scores, bins = (frame[frame["sample"] == frame["sample"].iloc[0]] for frame in counts)
    scores = totals_by(scores, "score")
    score, weights = scores["score"].to_numpy(), scores["count"].to_numpy()
    terms = [
        term
        if term.reference is not None
        else term.model_copy(update={"reference": mean_points(term.points, table[:, 0])})
        for term, table in bin_arrays(bins, card)
    ]
    return card.changed(
        terms=terms,
        zones=card.zones or decision_zones(settings, card.scale, score, weights, card.precision),
        grades=card.grades or master_scale(settings, card.scale, score, weights, card.precision),
        grades_proposed=card.grades_proposed or not card.grades,
    )
