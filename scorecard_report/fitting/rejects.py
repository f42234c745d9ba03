"""Reject inference: assume outcomes for declined applications, and fit again with them."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from scorecard_report import progress
from scorecard_report.binning.columns import Binned
from scorecard_report.binning.quantile import quantile_cuts, summed
from scorecard_report.book.book import Book, Part
from scorecard_report.book.column_types import infer_types
from scorecard_report.book.exclusions import tested_columns
from scorecard_report.book.opening import open_book
from scorecard_report.book.outcome import BAD, GOOD
from scorecard_report.book.roles import DEVELOPMENT, Roles, Rows
from scorecard_report.card.card import CardData
from scorecard_report.card.scoring import Scored
from scorecard_report.errors import ScorecardError, listing
from scorecard_report.fitting.fit import Fitted, fit_card
from scorecard_report.fitting.selection import Verdict
from scorecard_report.formulas.source import FormulaSource
from scorecard_report.reading.cells import Reading, is_blank, numbers
from scorecard_report.reading.hashing import uniform
from scorecard_report.reading.source import Batch, Source
from scorecard_report.reading.tally import Array, Counts

# A column this much blanker among rejects records the decision, not the applicant.
MORE_BLANKS = 0.2
PARCELS = 10


@dataclass(frozen=True)
class DeclinedRoles(Roles):
    """Rejects are split into samples as accepts are, but have no outcome."""

    factor: float = 1.0  # puts their own weights on the scale of the accepts'

    def rows(self, batch: Batch) -> Rows:
        rows = super().rows(batch)
        weight = self.factor * (np.ones(batch.size) if rows.weight is None else rows.weight)
        sampled = self.settings.data.weight_type == "sampling"
        square = (weight**2 if sampled else weight) * (1 if rows.effect is None else rows.effect)
        return replace(rows, weight=weight, square=square)


@dataclass(frozen=True)
class Assumption:
    """A reject's chance of being bad: an accept's of the same score, with the odds multiplied."""

    card: CardData  # fitted on accepts alone
    multiplier: float
    odds_factor: float  # by which the stated rates have moved the card's odds
    parcels: tuple[Array, Array] | None  # the floors of score bands, and the accepts' bad rates

    def risk(self, total: Array) -> Array:
        assert self.card.scale
        if self.parcels:
            rate = self.parcels[1][np.searchsorted(self.parcels[0], total, side="right")]
            multiplier = self.multiplier
        else:
            rate, multiplier = self.card.scale.pd(total), self.multiplier / self.odds_factor
        return rate * multiplier / (1 - rate + rate * multiplier)


@dataclass(frozen=True)
class Inferred:
    """Rejects with outcomes. Fuzzy augmentation uses two of these, one for each `side`;
    parcelling uses one, and draws each outcome from the id and the seed.
    """

    roles: Roles
    assumption: Assumption
    side: int | None

    @property
    def columns(self) -> list[str]:
        return [*self.roles.columns, *self.assumption.card.score_inputs]

    def rows(self, batch: Batch) -> Rows:
        rows, card = self.roles.rows(batch), self.assumption.card
        assert rows.weight is not None and rows.square is not None
        risk = self.assumption.risk(Scored.of(card, batch, {}, strict=False, flagged=False).total)
        if self.side is None:
            draw = uniform(self.roles.keys(batch)[0], self.roles.settings.samples.seed + 2**32)
            return replace(rows, outcome=(draw < risk).astype(np.uint8))
        part = risk if self.side == BAD else 1 - risk
        outcome = np.full(batch.size, self.side, np.uint8)
        return replace(rows, outcome=outcome, weight=rows.weight * part, square=rows.square * part)


@dataclass(frozen=True)
class Inference:
    without: Fitted
    fitted: Fitted
    declined: Book
    assumption: Assumption
    blanks: dict[str, tuple[float, float]]  # by column, its blank share in accepts and in rejects
    unavailable: list[str]
    weight: float  # of each reject: stated, or from their share, or else 1
    augmented: Book  # the accepts and the rejects, as the regression read them
    rebinned: Binned  # the card's columns in that book


def open_declined(book: Book, source: Source) -> Book:
    settings, formulas = book.settings, book.formulas.possible_in(source)
    source = FormulaSource(source, formulas) if formulas else source
    data = settings.data.model_dump()
    for role in ("id", "date", "weight"):
        data[role] = data[role] and source.lookup(data[role])
    if settings.samples.out_of_time_from and not data["date"]:
        raise ScorecardError(
            f"{source.name} needs the date column {settings.data.date!r}, so that late rejects "
            "stay out of development."
        )
    window = book.roles.window and replace(book.roles.window, column=None, texts=None, days=None)
    if window and not data["date"]:
        raise ScorecardError(
            f"{source.name} needs the date column {settings.data.date!r}, so that rejects get the "
            "same age limit as the loans that were granted."
        )
    data |= dict.fromkeys(
        ("target", "default_date", "decision", "exposure", "incumbent", "production_score", "age")
    )
    data |= dict.fromkeys(("segments", "protected", "exclude"), ())
    rules = [
        rule.model_dump()
        for rule in settings.exclusions
        if all(map(source.lookup, tested_columns(rule)))
    ]
    column = settings.samples.column and source.find(settings.samples.column, "samples.column")
    plain = settings.changed(data=data, exclusions=rules, column=column)
    declined = open_book(source, plain, DEVELOPMENT, formulas)
    roles = DeclinedRoles(**vars(declined.roles))
    return replace(declined, roles=replace(roles, only_sample=None, window=window))


def _blanks_and_size(book: Book, readings: dict[str, Reading]) -> tuple[dict[str, float], float]:
    """In development: each column's share of blanks, and the sum of the weights."""
    names = {name: found for name in readings if (found := book.source.lookup(name))}
    counts = book.add_up(partial(_count_blanks, names, readings), list(names.values()))
    if not counts["rows"]:
        raise ScorecardError(f"No row of {book.source.name} falls in development. Check [samples].")
    shares = {name: float(counts["blanks", name] / counts["rows"]) for name in names}
    return dict.fromkeys(readings, 1.0) | shares, float(counts["weight"])


def _count_blanks(
    names: dict[str, str], readings: dict[str, Reading], batch: Batch, rows: Rows
) -> Counts:
    chosen = rows.sample == DEVELOPMENT
    weight = chosen if rows.weight is None else rows.weight[chosen]
    counts: Counts = {"rows": chosen.sum(), "weight": weight.sum()}
    for name, column in names.items():
        if readings[name].type == "number":
            blank = np.isnan(numbers(batch, column, readings[name])[0])
        else:
            blank = is_blank(batch, column, readings[name])
        counts["blanks", name] = (blank & chosen).sum()
    return counts


def fit_with_rejects(book: Book, source: Source, contributions: bool = False) -> Inference:
    """Observed outcomes alone choose the characteristics; inferred ones join in for the bins and
    the coefficients.
    """
    settings, declined = book.settings, open_declined(book, source)
    source = declined.source
    types = infer_types(book, book.candidates(), DEVELOPMENT)
    readings = {
        name: kind.reading for name, kind in types.items() if kind.note not in ("date", "nested")
    }
    accepts, accepted = _blanks_and_size(book, readings)
    rejects, refused = _blanks_and_size(declined, readings)
    weight = settings.rejects.reject_weight or 1.0
    if share := settings.rejects.share:
        weight = share / (1 - share) * accepted / refused
    assert isinstance(declined.roles, DeclinedRoles)
    declined = replace(declined, roles=replace(declined.roles, factor=weight))
    unavailable = [
        name
        for name in readings
        if rejects[name] - accepts[name] > MORE_BLANKS or not source.lookup(name)
    ]
    if lacking := [name for name in settings.selection.forced if name in unavailable]:
        raise ScorecardError(
            f"{settings.selection.forced_by} lists {listing(lacking)}, which {source.name} lacks "
            "or has far more often blank. Take it off that list, or fill it in for the rejects."
        )
    available = [name for name in types if name not in unavailable]
    without = fit_card(book, available, contributions=contributions)
    card, scaled = without.scaled.card, without.scaled
    parcels = None
    if settings.rejects.method == "parcelling":
        counts = scaled.spread[["goods", "bads"]].to_numpy()
        cuts = quantile_cuts(counts.sum(axis=1), PARCELS)
        bands = summed(counts, cuts)
        parcels = scaled.spread["score"].to_numpy()[cuts], bands[:, 1] / bands.sum(axis=1)
    moved = scaled.level.odds_factor * scaled.level.long_run_factor
    assumption = Assumption(card, settings.rejects.odds_multiplier, moved, parcels)

    progress.stage("Inferring outcomes for rejects")
    own: dict[str, Any] = {}
    for name in card.characteristics:
        candidate = without.binned.candidates[name]
        blank_rows = without.binned.totals.as_rows(candidate.counts)[candidate.bins.missing].sum()
        unpriced = blank_rows < max(settings.binning.min_rows, 1) and not any(
            key.lower() == "missing" for key in settings.of(name).woe
        )
        if rejects[name] > accepts[name] and unpriced:
            stated = settings.of(name).model_dump()  # only the assumption could price such blanks
            own[name] = stated | {"merge": {"missing": "neutral"} | stated["merge"]}
    keep_all = {"false_discovery_rate": 1, "significance": 1, "min_added_iv": 0}
    again = settings.changed(characteristics=own, selection=keep_all)
    names = {
        name: source.find(name, "rejects") for name in (*card.characteristics, *card.score_inputs)
    }
    sides = [None] if parcels else [GOOD, BAD]
    parts = tuple(Part(source, Inferred(declined.roles, assumption, side), names) for side in sides)
    augmented = replace(book.under(again), inferred=parts)
    fitted = fit_card(augmented, card.characteristics)

    verdicts = (
        without.verdicts
        | dict.fromkeys(unavailable, Verdict("blank_for_rejects"))
        | fitted.verdicts
    )
    redone = {
        name: replace(found, automatic=without.binned.candidates[name].automatic)
        for name, found in fitted.binned.candidates.items()
    }
    binned = replace(without.binned, types=types, candidates=without.binned.candidates | redone)
    blanks = {name: (accepts[name], rejects[name]) for name in readings}
    whole = replace(fitted, verdicts=verdicts, binned=binned, waivers=without.waivers)
    return Inference(
        without, whole, declined, assumption, blanks, unavailable, weight, augmented, fitted.binned
    )
