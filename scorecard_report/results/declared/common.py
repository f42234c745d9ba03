"""Columns that mean the same in many tables."""

from scorecard_report.book.roles import SAMPLES
from scorecard_report.card.table import KINDS
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import (
    COLUMN,
    COUNT,
    EXACT,
    FLAG,
    POINTS,
    RATE,
    SCORE,
    SHARE,
    TEXT,
    Column,
    Format,
    Range,
    fixed,
    term,
)

SAMPLE = Column("sample", term("sample", SAMPLES), "The sample", N_("Sample"))
CHARACTERISTIC = Column("characteristic", COLUMN, "The column's name", N_("Characteristic"))
ROWS = Column("rows", COUNT, "Rows, whatever their weights", N_("Rows"))
LOANS = Column("count", COUNT, "Loans, weighted, with or without an outcome", N_("Loans"))
SHARE_OF_SAMPLE = Column("share", SHARE, "Their share of the sample", N_("Share"))
GOODS = Column("goods", COUNT, "Goods, weighted", N_("Goods"))
BADS = Column("bads", COUNT, "Bads, weighted", N_("Bads"))
BAD_RATE = Column("bad_rate", RATE, "Bads over goods and bads", N_("Bad rate"))
OBSERVED_BAD_RATE = Column(
    "observed_bad_rate", RATE, "Bads over goods and bads, never restated", N_("Bad rate")
)
FROM_SCORE = Column("from_score", SCORE, "The lowest score; blank if there is no limit")
TO_SCORE = Column("to_score", SCORE, "The highest score; blank if there is no limit")
SCORES = Range("scores", "from_score", "to_score", N_("Scores"))
INFERRED = Column("inferred", FLAG, "Whether it rests on inferred outcomes", only="with rejects")

BIN = Column("bin", SCORE, "The bin's position in its characteristic, from 0")
BIN_LABEL = Column("label", TEXT, "The bin in words, for reading only", N_("Bin"))
KIND = Column("kind", Format("text", codes=KINDS), "The kind of bin")
LOWER = Column("lower", EXACT, "An interval's lower edge, which it includes")
UPPER = Column("upper", EXACT, "An interval's upper edge, which it does not include")
SPECIAL_NAME = Column("special_name", TEXT, "The name of a special code")
BIN_IN_COLUMNS = (KIND, LOWER, UPPER, Column("value", TEXT, "A special code"), SPECIAL_NAME)
BIN_POINTS = Column("points", POINTS, "The bin's points in the card", N_("Points"))
WOE = Column("woe", fixed(3), "ln(share of goods / share of bads)", N_("WOE"))
_NEWER = "in newer packs"
WOE_ENDS = (
    Column(
        "woe_lower",
        fixed(3),
        "The lower end of the [95% interval](methods.md#the-interval-of-a-woe) of the observed WOE",
        only=_NEWER,
    ),
    Column("woe_upper", fixed(3), "Its upper end; an open end is blank", only=_NEWER),
)
BIN_IV = Column("iv", fixed(4), "The bin's part of the information value", N_("IV"))

PSI = Column("psi", fixed(3), "Population stability index, against development", N_("PSI"))
PSI_CRITICAL = Column(
    "psi_critical", fixed(3), "The PSI that noise exceeds at the test level", N_("Critical value")
)
DRIFT = (
    CHARACTERISTIC,
    PSI,
    PSI_CRITICAL,
    Column("shift", Format("signed", 1), "Its effect on the mean score", N_("Shift in points")),
    Column("missing_rate", SHARE, "The share that is blank", N_("Missing now")),
    Column("baseline_missing_rate", SHARE, "The same in development", N_("Missing before")),
    Column("unseen_rate", RATE, "The share in bins that development never saw", N_("New values")),
    Column("moved_bin", SCORE, "The position of the bin that adds most to the PSI", only=_NEWER),
    Column("moved_from", SHARE, "That bin's share in development", only=_NEWER),
    Column("moved_to", SHARE, "Its share here", only=_NEWER),
)
