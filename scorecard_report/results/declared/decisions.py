"""The tables that show what cut-offs do to applicants and to money, and what rejects add."""

from dataclasses import replace

from scorecard_report.card.card import DECISIONS
from scorecard_report.language import N_
from scorecard_report.results.declared.common import (
    BAD_RATE,
    BADS,
    BIN_IN_COLUMNS,
    BIN_LABEL,
    BIN_POINTS,
    CHARACTERISTIC,
    DRIFT,
    GOODS,
    INFERRED,
    LOANS,
    OBSERVED_BAD_RATE,
    ROWS,
    SAMPLE,
    SHARE_OF_SAMPLE,
)
from scorecard_report.results.declared.parts import (
    COUNT,
    EXACT,
    MONEY,
    RATE,
    SCORE,
    SHARE,
    TEXT,
    Column,
    Format,
    Table,
    fixed,
    term,
)

_OPTIONS = (
    "chosen",
    "best_profit",
    "bad_rate_limit",
    "target_approval",
    "break_even",
    "tighter",
    "looser",
    "everyone",
)
_SWAPS = ("both", "swap_in", "swap_out", "neither", "card", "incumbent")
_PRICED = "with economics and outcomes"
_CUTOFF = Column("cutoff", SCORE, "Every score at or above this is approved", N_("Cut-off"))
_OVERSAMPLED = "with a population bad rate"
_OBSERVED = (
    replace(OBSERVED_BAD_RATE, only=_OVERSAMPLED),
    Column("observed_profit", MONEY, "The profit, not restated", N_("Profit"), _OVERSAMPLED),
)


def _restated(*columns: Column) -> tuple[Column, ...]:
    """These tables describe the population. Only the cut-off and the goods stay as they were."""
    return tuple(one if one in (_CUTOFF, GOODS) else one.as_restated() for one in columns)


_MONEY = _restated(
    Column("downside_bad_rate", RATE, "The bad rate in the downside", N_("Downside bad rate")),
    Column("exposure", MONEY, "The amount lent", N_("Exposure"), only="with an exposure"),
    Column("loss", MONEY, "Lost on the bads", N_("Loss"), only=_PRICED),
    Column("profit", MONEY, "Earned on the goods, less the loss", N_("Profit"), only=_PRICED),
    Column("downside_profit", MONEY, "The same in the downside", N_("Downside profit"), _PRICED),
)
_APPROVED = _restated(
    _CUTOFF,
    Column("approved", COUNT, "Loans approved, weighted", N_("Loans approved")),
    Column("approval_rate", SHARE, "Their share of the sample", N_("Approved")),
    GOODS,
    BADS,
    BAD_RATE,
)
_REFUSED = (
    Column("bads_caught", SHARE, "The share of bads not approved", N_("Bads caught")),
    Column("goods_lost", SHARE, "The share of goods not approved", N_("Goods lost")),
)
_MARGINAL = Column(
    "marginal_bad_rate", RATE, "Of the loans that this row adds", N_("Marginal bad rate")
)
_TRADE_OFF = (*_APPROVED, *_restated(_MARGINAL), *_REFUSED, *_MONEY, *_OBSERVED)
_SET = (*_restated(LOANS, SHARE_OF_SAMPLE, GOODS, BADS, BAD_RATE), *_MONEY, *_OBSERVED)

CUTOFFS = (
    Table(
        "cutoffs", "score, highest first; in round steps if decimals make over 1,000", _TRADE_OFF
    ),
    Table(
        "referred_by_cutoff",
        "score: the loans that it would approve but for their flags",
        _TRADE_OFF,
    ),
    Table("cutoff_steps", "round cut-off, and the card's own two", _TRADE_OFF),
    Table(
        "cutoff_options",
        "named cut-off",
        (
            Column("option", term("option", _OPTIONS), "What the cut-off meets", N_("Option")),
            *_APPROVED,
            *_REFUSED,
            *_MONEY,
            *_OBSERVED,
        ),
    ),
    Table(
        "zones",
        "decision",
        (Column("zone", term("zone", DECISIONS), "The decision", N_("Decision")), *_SET),
    ),
    Table(
        "ruled",
        "decision that policy rules make: the part of `zones` that no cut-off can move",
        (Column("zone", term("zone", DECISIONS), "The decision", N_("Decision")), *_SET),
    ),
    Table(
        "swap_sets",
        "set of loans, by which score approves them",
        (Column("set", term("swap", _SWAPS), "Who approves", N_("Loans")), *_SET),
    ),
    Table(
        "reasons",
        "decline reason, commonest first",
        (
            CHARACTERISTIC.meaning_here(
                "The characteristic that gives it; the first, if several do; blank for a rule"
            ),
            Column("code", TEXT, "The reason's code", N_("Reason code")),
            Column("text", TEXT, "Its wording", N_("Wording")),
            Column(
                "reference", fixed(1), "The points that it is measured from", N_("Reference points")
            ),
            Column(
                "first",
                SHARE,
                "The share of those not approved who get it first",
                N_("Given first"),
            ),
            Column("given", SHARE, "The share who get it at all", N_("Given at all")),
        ),
    ),
)
_SHARED = "with the rejects' share or weight"
_BOTH = "with economics, and the rejects' share or weight"
_APPLICANT_SETS = ("past", "kept", "swap_out", "swap_in", "card")
_MULTIPLIER = Column(
    "multiplier", EXACT, "The odds multiplier assumed, with the card held fixed", N_("Multiplier")
)
_APPLICANT_SWAPS = (
    Column("set", term("applicant_set", _APPLICANT_SETS), "Who approves", N_("Applicants")),
    _MULTIPLIER,
    INFERRED,
    *_restated(
        Column("count", COUNT, "Applications, weighted", only=_SHARED),
        Column("share", SHARE, "Their share of all applicants", N_("Of all applicants"), _SHARED),
        BAD_RATE.meaning_here("Observed, or where `inferred`, expected"),
        Column("profit", MONEY, "Earned on the goods, less the loss", N_("Profit"), _BOTH),
        Column("profit_per_loan", MONEY, "The mean profit", N_("Profit a loan"), _PRICED),
        Column("share_of_side", SHARE, "Their share of past accepts, or of past rejects"),
    ),
)
_APPLICANT_CUTOFFS = (
    _CUTOFF,
    _MULTIPLIER,
    INFERRED,
    *_restated(
        Column(
            "swap_out_share",
            SHARE,
            "The share of past accepts that are declined or referred",
            N_("Accepts swapped out"),
        ),
        Column("swap_out_bad_rate", RATE, "Their bad rate, not inferred", N_("Their bad rate")),
    ),
    Column("swap_in_share", SHARE, "The share of past rejects approved", N_("Rejects swapped in")),
    *_restated(
        Column("swap_in_bad_rate", RATE, "Their inferred bad rate", N_("Their inferred bad rate")),
        Column(
            "swap_in_profit_per_loan",
            MONEY,
            "Their inferred mean profit",
            N_("Inferred profit a loan"),
            _PRICED,
        ),
        Column("approval_rate", SHARE, "Of all applicants", N_("All: approved"), _SHARED),
        Column(
            "bad_rate", RATE, "Of all approved, inferred", N_("All: inferred bad rate"), _SHARED
        ),
        Column("profit", MONEY, "On all approved, inferred", N_("All: inferred profit"), _BOTH),
        Column("profit_change", MONEY, "That profit, less past policy's", only=_BOTH),
    ),
)
REJECTS = (
    Table(
        "reject_populations",
        "of accepts and rejects, in development",
        (
            Column(
                "population", term("population", ("accepts", "rejects")), "Which", N_("Population")
            ),
            ROWS,
            Column("count", COUNT, "Applications, weighted", N_("Weighted")),
            Column(
                "mean_score", fixed(1), "By the card on accepts", N_("Mean score without inference")
            ),
            BAD_RATE.meaning_here("Observed for accepts, and inferred for rejects"),
            INFERRED,
        ),
    ),
    Table("reject_contrast", "characteristic, in rejects against accepts", DRIFT),
    Table(
        "reject_ginis",
        "sample, on observed outcomes",
        (
            SAMPLE,
            Column("gini_without", fixed(3), "Of the card on accepts", N_("Without inference")),
            Column("gini_with", fixed(3), "Of the card on both", N_("With inference")),
        ),
    ),
    Table(
        "reject_points",
        "bin of the cards without and with inference",
        (
            Column("card", Format("text", codes=("without", "with")), "Which card"),
            CHARACTERISTIC,
            BIN_LABEL,
            BIN_POINTS,
            INFERRED,
            *BIN_IN_COLUMNS,
        ),
    ),
    Table(
        "reject_approvals",
        "round cut-off",
        (
            _CUTOFF,
            Column("accepts", SHARE, "The share of past accepts approved", N_("Of past accepts")),
            Column("rejects", SHARE, "The share of past rejects approved", N_("Of past rejects")),
            Column("all_applicants", SHARE, "The share of both, not restated", only=_SHARED),
        ),
    ),
    Table(
        "applicant_swaps",
        "set of applicants at the card's cut-off, and for an inferred set, each multiplier",
        _APPLICANT_SWAPS,
    ),
    Table("applicant_cutoffs", "multiplier and round cut-off", _APPLICANT_CUTOFFS),
)
