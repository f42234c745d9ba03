"""The decisions that the lender took, held against the card's."""

from math import sqrt

import numpy as np
import pandas as pd

from scorecard_report.book.decisions import APPROVED, DECLINED, TAKEN
from scorecard_report.card.card import DECISIONS, CardData
from scorecard_report.results.assessment import Assessment, Tables
from scorecard_report.results.results import Record
from scorecard_report.statistics.counts import decisions_of, effective, ratio
from scorecard_report.statistics.like_loans import bad_rate, like_loans, with_outcomes, worse_p


def overruling_tables(assessed: Assessment) -> tuple[Tables, Record]:
    """A case that the card sends for review, or that has no final decision, overrules nothing."""
    counts, card = assessed.evidence.taken, assessed.card
    if counts is None:
        return {}, {}
    assert card.zones
    counts = counts.assign(advice=decisions_of(assessed.clipped(counts), card.zones))
    decided = counts[counts["taken"].isin((APPROVED, DECLINED))]
    granted, advice = decided["taken"] == APPROVED, np.array(DECISIONS)[decided["advice"]]
    lent, refused = granted & (advice == "decline"), ~granted & (advice == "approve")
    decided = decided.assign(lent=decided["count"] * lent, refused=decided["count"] * refused)
    total = decided["count"].sum()
    share = ratio(decided["count"][lent | refused].sum(), total)
    squares = decided["square"] @ ((lent | refused) - share) ** 2
    performance, p = _performance(decided[lent], decided[granted & ~lent], card)
    tables = {
        "decisions_taken": _crossed(counts),
        "overruled_by_grade": _by_grade(decided, card),
        "overruled_loans": performance,
    }
    figures = {
        "decided": total,
        "approved_against": decided["lent"].sum(),
        "against_rules": decided["lent"][decided["ruled"] > 0].sum(),
        "declined_against": None if granted.all() else decided["refused"].sum(),
        "share": share,
        "share_error": ratio(sqrt(squares), total),
        "worse_p": p,
        "declined_with_outcome": with_outcomes(decided[~granted])["count"].sum(),
    }
    return tables, {"overruled": figures}


def _crossed(counts: pd.DataFrame) -> pd.DataFrame:
    sums = counts.groupby(["advice", "taken"], as_index=False)[["count", "goods", "bads"]].sum()
    sums = sums.sort_values(["advice", "taken"], ascending=[False, True], ignore_index=True)
    return sums.assign(
        advice=np.array(DECISIONS)[sums["advice"]],
        taken=np.array(TAKEN)[sums["taken"]],
        share=sums["count"] / sums["count"].sum(),
        bad_rate=ratio(sums["bads"], sums["goods"] + sums["bads"]),
    )


def _by_grade(decided: pd.DataFrame, card: CardData) -> pd.DataFrame:
    grade = card.grade_of(decided["score"].to_numpy())
    names = {"decided": "count", "approved_against": "lent", "declined_against": "refused"}
    sums = {name: np.bincount(grade, decided[x], len(card.grades)) for name, x in names.items()}
    return pd.DataFrame({"grade": [one.name for one in card.grades], **sums})


def _performance(
    overruled: pd.DataFrame, others: pd.DataFrame, card: CardData
) -> tuple[pd.DataFrame, float | None]:
    own, others = with_outcomes(overruled), with_outcomes(others)
    if own.empty or others.empty:
        return pd.DataFrame(), None
    groups = {"overruled": own, "like": like_loans(own, others), "others": others}
    rates, rows = {name: bad_rate(part) for name, part in groups.items()}, []
    for name, part in groups.items():
        score, (lower, upper) = part["score"].to_numpy(), rates[name].interval
        risk = np.average(card.scale.pd(score), weights=part["count"]) if card.scale else np.nan
        # The like loans are counted as they were before they were reweighted.
        loans = others["count"][part.index] if name == "like" else part["count"]
        rows.append(
            {
                "loans": name,
                "count": loans.sum(),
                "effective_count": effective(part, "goods", "bads"),
                "mean_score": np.average(card.clipped(score), weights=part["count"]),
                "pd": risk,
                "bad_rate": rates[name].rate,
                "bad_rate_lower": lower,
                "bad_rate_upper": upper,
            }
        )
    return pd.DataFrame(rows), worse_p(rates["overruled"], rates["like"])
