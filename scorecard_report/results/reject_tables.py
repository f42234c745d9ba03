"""What reject inference assumed and changed. Performance is measured on observed outcomes only."""

from typing import Any

import numpy as np
import pandas as pd

from scorecard_report.book.book import Book
from scorecard_report.book.roles import TOO_YOUNG
from scorecard_report.card.card import CardData
from scorecard_report.fitting.rejects import Inference
from scorecard_report.results.applicants import applicant_tables, scored_by_both
from scorecard_report.results.assessment import Assessment, Tables
from scorecard_report.results.evidence import Evidence, gather
from scorecard_report.statistics import stability
from scorecard_report.statistics.counts import DECIDING, approvable, effective, ratio, totals_by
from scorecard_report.statistics.discrimination import discrimination


def inference_tables(
    book: Book, inference: Inference, assessed: Assessment, cutoffs: pd.Series
) -> tuple[Tables, dict[str, Any]]:
    """`before` is the card that was fitted on the accepts alone."""
    card, before = assessed.card, inference.without.scaled.card
    declined = gather(inference.declined, card)
    accepts, rejects = assessed.evidence.scores, declined.scores
    accepts_before = gather(book, before).scores
    by_both = scored_by_both(inference, book.settings.data.exposure)

    observed = _of(accepts_before, "development")
    assumed = _of(by_both.assign(score=by_both["before"]), "development")
    inferred_bads = assumed["count"] @ inference.assumption.risk(assumed["score"].to_numpy())
    if inference.assumption.parcels:  # what was drawn, not what was expected
        drawn = inference.fitted.binned.candidates[card.characteristics[0]].counts[:, 1].sum()
        inferred_bads = drawn - observed["bads"].sum()

    sample = assessed.focus if len(_of(rejects, assessed.focus)) else "development"
    sides = {"accepts": _of(accepts, sample), "rejects": _of(rejects, sample)}
    share = book.settings.rejects.share
    if book.settings.rejects.reject_weight:
        sizes = {name: counts["count"].sum() for name, counts in sides.items()}
        share = sizes["rejects"] / sum(sizes.values())

    tables, facts = applicant_tables(
        assessed,
        inference.assumption,
        by_both[by_both["sample"] == sample],
        sample,
        share,
        cutoffs.to_numpy(),
    )
    tables |= {
        "reject_populations": _populations(observed, assumed, inferred_bads),
        "reject_contrast": _contrast(assessed, declined, effective(observed, "count")),
        "reject_ginis": _ginis(assessed, accepts_before),
        "reject_points": _points(before, card),
        "reject_approvals": _approvals(card, sides, cutoffs, share),
    }
    facts |= {
        "rows": declined.fates.sum(),
        "too_young": declined.fates[TOO_YOUNG],
        "sample": sample,
        "weight": inference.weight,
        "accept_rate": 1 - share if share else None,
        "inferred_share_of_bads": inferred_bads / (inferred_bads + observed["bads"].sum()),
        "base_points_without": before.base_points,
        "unavailable": {name: inference.blanks[name] for name in inference.unavailable},
    }
    return tables, facts


def _of(counts: pd.DataFrame, sample: str) -> pd.DataFrame:
    return totals_by(counts[counts["sample"] == sample], *DECIDING)


def _populations(
    observed: pd.DataFrame, assumed: pd.DataFrame, inferred_bads: float
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "population": name,
            "rows": counts["rows"].sum(),
            "count": counts["count"].sum(),
            "mean_score": counts["score"] @ counts["count"] / counts["count"].sum(),
            "bad_rate": bads / counts["count"].sum(),
            "inferred": name == "rejects",
        }
        for name, counts, bads in (
            ("accepts", observed, observed["bads"].sum()),
            ("rejects", assumed, inferred_bads),
        )
    )


def _contrast(assessed: Assessment, declined: Evidence, effective_accepts: float) -> pd.DataFrame:
    """How far the rejects' characteristics are from the accepts', in development."""
    rejects, accepts = (
        bins[bins["sample"] == "development"] for bins in (declined.bins, assessed.evidence.bins)
    )
    effective_rejects = effective(_of(declined.scores, "development"), "count")
    level = assessed.settings.policy.test_level
    return pd.DataFrame(
        stability.characteristic_stability(
            assessed.card, rejects, effective_rejects, accepts, effective_accepts, level
        )
    )


def _ginis(assessed: Assessment, accepts_before: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "sample": name,
            "gini_without": discrimination(_of(accepts_before, name))["gini"],
            "gini_with": discrimination(_of(assessed.evidence.scores, name))["gini"],
        }
        for name in assessed.scores
    )


def _points(before: CardData, card: CardData) -> pd.DataFrame:
    return pd.DataFrame(
        {"card": side, "characteristic": term.name, "label": one.label, "points": term.points[i]}
        | {"inferred": side == "with", **one.in_columns()}
        for side, each in (("without", before), ("with", card))
        for term in each.terms
        for i, one in enumerate(term.listed)
        if i not in term.unknown
    )


def _approvals(
    card: CardData, sides: dict[str, pd.DataFrame], cutoffs: pd.Series, share: float | None
) -> pd.DataFrame:
    """Of past accepts and of past rejects. `share` is the rejects' share of all applicants."""
    table = pd.DataFrame({"cutoff": cutoffs})
    for name, counts in sides.items():
        free = approvable(counts)
        score = card.clipped(free["score"].to_numpy())
        approved = np.array([free["count"][score >= cutoff].sum() for cutoff in cutoffs])
        table[name] = ratio(approved, counts["count"].sum())
    if share:
        table["all_applicants"] = table[["accepts", "rejects"]] @ [1 - share, share]
    return table
