"""The tables of a card in use: its validations so far, overruled decisions, and migration tests."""

from dataclasses import replace

from scorecard_report.book.decisions import TAKEN
from scorecard_report.card.card import DECISIONS
from scorecard_report.language import N_
from scorecard_report.results.declared.common import BAD_RATE, BADS, GOODS, LOANS, SHARE_OF_SAMPLE
from scorecard_report.results.declared.parts import (
    COUNT,
    FLAG,
    P_VALUE,
    RATE,
    SCORE,
    SHARE,
    TEXT,
    Column,
    Format,
    Range,
    Table,
    fixed,
    term,
)
from scorecard_report.results.declared.performance import SETS_OF_ROWS

_SAMPLES = SETS_OF_ROWS[0]
FROM_SAMPLES = tuple(
    replace(_SAMPLES.column(name), restated=False)
    for name in (
        *("sample", "rows", "goods", "bads", "effective_bads", "mean_score"),
        *("gini", "gini_lower", "gini_upper", "auc_error"),
        *("bad_rate", "pd", "psi", "psi_critical", "approval_rate"),
    )
)
SERIES = Table(
    "series",
    "validation so far, and each card's start, in the order of their data",
    (
        Column("card", COUNT, "The card's place in the series, from 1"),
        Column("number", COUNT, "The order in which they were made; blank at a start", N_("No.")),
        Column(
            "standing",
            Format("text", codes=("start", "counts", "overlaps", "replaced")),
            "`start`; `counts`; `overlaps` a later period, so it is charted but not tested; or "
            "`replaced` by another reading of the same loans",
        ),
        Column("out_of_order", FLAG, "Whether it was made after one of a later period"),
        Column("first_date", TEXT, "The first date in its data"),
        Column("last_date", TEXT, "The last"),
        *FROM_SAMPLES,
        Column("cutoff", SCORE, "The lowest score that it approved"),
        Column("baseline_rows", COUNT, "The rows that its PSI was measured against"),
        Column("overruled_share", SHARE, "Decisions taken against the card", N_("Overridden")),
        Column("responses", TEXT, "Digests of its responses, so that none is later taken for new"),
        Column("built", TEXT, "When an earlier validation was made"),
        Column("model_digest", TEXT, "The digest of its card"),
        Column("pack_digest", TEXT, "The digest of its pack"),
    ),
    (Range("interval", "gini_lower", "gini_upper", N_("95% interval")),),
)
IN_USE = (
    SERIES,
    Table(
        "decisions_taken",
        "pair of the card's decision and the lender's",
        (
            Column("advice", term("zone", DECISIONS), "The card's decision", N_("The card says")),
            Column("taken", term("taken", TAKEN), "The lender's", N_("Decision taken")),
            replace(LOANS, heading=N_("Cases")),
            SHARE_OF_SAMPLE,
            GOODS,
            BADS,
            BAD_RATE,
        ),
    ),
    Table(
        "overruled_by_grade",
        "grade, safest first",
        (
            Column("grade", TEXT, "The grade's name"),
            Column("decided", COUNT, "Cases that the lender approved or declined, weighted"),
            Column("approved_against", COUNT, "Those approved though the card declines"),
            Column("declined_against", COUNT, "Those declined though the card approves"),
        ),
    ),
    Table(
        "overruled_loans",
        "set of approved loans with outcomes",
        (
            Column(
                "loans",
                term("overruled", ("overruled", "like", "others")),
                "Those that the card declines; the others nearest in score; all the others",
                N_("Approved loans"),
            ),
            replace(LOANS, meaning="Loans with an outcome, weighted", heading=N_("With outcome")),
            Column("effective_count", COUNT, "Their effective number, after any matching"),
            Column("mean_score", fixed(1), "The mean score", N_("Mean score")),
            Column("pd", RATE, "The mean probability of default", N_("Mean PD")),
            BAD_RATE,
            Column("bad_rate_lower", RATE, "The lower end of its 95% Jeffreys interval"),
            Column("bad_rate_upper", RATE, "Its upper end"),
        ),
    ),
    Table(
        "migration_tests",
        "move between two grades, where it or the move one grade shorter occurs",
        (
            Column("from_grade", TEXT, "The grade on an id's first date", N_("From")),
            Column("to_grade", TEXT, "The grade on its last", N_("To")),
            Column("share", SHARE, "The share of the first grade that moved so", N_("Share")),
            Column("nearer_share", SHARE, "The same, one grade nearer", N_("One grade nearer")),
            Column("z", fixed(2), "The second less the first, over its standard error", N_("z")),
            Column("p_value", P_VALUE, "Φ(z); small if the longer move is the commoner", N_("p")),
            Column("exact_p", P_VALUE, "An exact test that allows for grade sizes", N_("Exact p")),
        ),
    ),
)
