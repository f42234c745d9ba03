"""The tables of data quality."""

from scorecard_report.language import N_
from scorecard_report.results.declared.common import LOANS
from scorecard_report.results.declared.parts import (
    COLUMN,
    COUNT,
    EXACT,
    FLAG,
    P_VALUE,
    RATE,
    SHARE,
    TEXT,
    Column,
    Table,
)

_NAME = Column("column", COLUMN, "Its name", N_("Column"))

QUALITY = (
    Table(
        "column_quality",
        "candidate, in development; in a validation, each column that the card reads",
        (
            _NAME,
            Column("in_card", FLAG, "Whether the card reads it"),
            Column(
                "lowest",
                EXACT,
                "No number is lower. These seven are [rounded](quality.md#range-and-percentiles)",
                N_("Lowest"),
            ),
            Column("p1", EXACT, "The 1st percentile", N_("1st")),
            Column("p25", EXACT, "The 25th percentile", N_("25th")),
            Column("median", EXACT, "The median", N_("Median")),
            Column("p75", EXACT, "The 75th percentile", N_("75th")),
            Column("p99", EXACT, "The 99th percentile", N_("99th")),
            Column("highest", EXACT, "No number is higher", N_("Highest")),
            Column("whole", FLAG, "Whether it holds whole numbers alone"),
            Column("blank", SHARE, "The share that is blank", N_("Blank")),
            Column("special", SHARE, "The share that holds a declared code", N_("Coded")),
            Column("likely_codes", TEXT, "Numbers that look like codes", N_("Likely codes")),
            Column("likely_share", RATE, "The share that holds one of those"),
            Column("jump_period", TEXT, "The period in which its blank share changed most"),
            Column("blank_before", SHARE, "The blank share of all the periods before that"),
            Column("blank_after", SHARE, "The blank share of that period"),
            Column("jump", SHARE, "The size of the difference"),
            Column("jump_p", P_VALUE, "Its two-sided p-value, by a conditional binomial test"),
        ),
    ),
    Table(
        "blanks_by_period",
        "period, for up to 100 columns that have blanks",
        (
            _NAME,
            Column("period", TEXT, "The month, quarter or year"),
            LOANS,
            Column("blanks", COUNT, "Those in which the column is blank"),
            Column("share", SHARE, "Their share of the period"),
        ),
    ),
)
