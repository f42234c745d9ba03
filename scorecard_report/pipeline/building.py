"""Fit a card on the development sample, and test it on the others."""

from itertools import product

from scorecard_report import progress
from scorecard_report.binning.groupings import groupings
from scorecard_report.book.book import Book
from scorecard_report.book.roles import DEVELOPMENT
from scorecard_report.errors import ScorecardError
from scorecard_report.findings.checks.customers import STRONG_ASSOCIATION
from scorecard_report.fitting.cross_validation import cross_validate
from scorecard_report.fitting.fit import Fitted, fit_card
from scorecard_report.fitting.points import cutoff_basis
from scorecard_report.fitting.rejects import Inference, fit_with_rejects
from scorecard_report.pipeline.common import checked_results, shared_tables
from scorecard_report.reading.source import Source
from scorecard_report.results import build_tables, linking, proxies
from scorecard_report.results.assessment import Assessment
from scorecard_report.results.challenger import challenger_tables
from scorecard_report.results.contributions import contribution_table
from scorecard_report.results.evidence import gather
from scorecard_report.results.folds import choice_table, fold_table
from scorecard_report.results.reject_tables import inference_tables
from scorecard_report.results.results import Results
from scorecard_report.results.woe_intervals import with_intervals
from scorecard_report.statistics.counts import Restating


def fit_book(
    book: Book, rejects: Source | None, contributions: bool = False
) -> tuple[Fitted, Inference | None]:
    if rejects is None:
        return fit_card(book, contributions=contributions), None
    inference = fit_with_rejects(book, rejects, contributions)
    return inference.fitted, inference


def check_out_of_time(book: Book) -> None:
    settings = book.settings
    start, days = settings.samples.out_of_time_from, book.roles.days
    if start and days is not None and not (len(days) and days.min() < start <= days.max()):
        span = f"run from {days.min()} to {days.max()}" if len(days) else "are all blank"
        raise ScorecardError(
            f"samples.out_of_time_from is {start}, but the dates in {settings.data.date!r} {span}. "
            "Choose a date with loans on both sides."
        )


def build_results(book: Book, rejects: Source | None) -> Results:
    settings = book.settings
    check_out_of_time(book)
    fitted, inference = fit_book(book, rejects, contributions=True)
    card, level = fitted.scaled.card, fitted.scaled.level
    progress.stage("Testing the card")
    protected = fitted.binned.protection.with_groups
    groups = groupings(book, (*settings.data.segments, *protected), DEVELOPMENT)
    associated = proxies.association_table(book, card, [g for g in groups if g.name in protected])
    suspects = proxies.suspects(card, associated, STRONG_ASSOCIATION.of(settings))
    omissions = product(suspects, protected) if protected else product(suspects, [None])
    evidence = gather(book, card, groups, list(omissions))
    assessed = Assessment(
        card,
        settings,
        evidence,
        groups,
        book.roles.unit,
        Restating(level.odds_factor, level.long_run_factor),
        protected,
    )
    observed = inference.without if inference else fitted
    tables, facts = shared_tables(book, assessed, observed.binned)
    tables["columns"] = build_tables.column_table(book, fitted.binned, fitted.labels)
    tables |= build_tables.fit_tables(fitted, settings)
    tables |= {"associations": associated, "proxies": proxies.dropping_table(assessed)}
    totals = fitted.binned.totals
    facts |= {
        "regression": fitted.regression.statistics,
        "rounding_error": fitted.scaled.rounding_error,
        "inferred_rejects": bool(inference),
        "cutoff_basis": cutoff_basis(settings, card.scale),
        "whole_numbers": build_tables.whole_numbers(fitted),
        "effective_goods": totals.effective[0],
        "effective_bads": totals.effective[1],
    }
    tables["contributions"] = contribution_table(observed.contributions)
    folds = cross_validate(book, observed.binned)
    tables["folds"], facts["cross_validation"] = fold_table(folds)
    tables["fold_choices"] = choice_table(folds, tables["candidates"], settings.selection)
    refitted = inference.without.scaled.card.characteristics if inference else ()
    tables["bins"] = with_intervals(tables["bins"], book, fitted.binned, refitted)
    if settings.selection.challenger:
        more, facts["challenger"] = challenger_tables(book, card, observed.binned)
        tables |= more
    facts |= linking.id_facts(book)
    if inference:
        more, facts["rejects"] = inference_tables(
            book, inference, assessed, tables["cutoff_steps"]["cutoff"]
        )
        tables |= more
        for name in ("bins", "candidates"):
            tables[name]["inferred"] = tables[name]["characteristic"].isin(refitted)
        tables["coefficients"]["inferred"] = True
    return checked_results("model", assessed, tables, facts)
