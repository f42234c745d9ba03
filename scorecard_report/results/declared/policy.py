"""The tables of the lender's formulas and policy rules."""

from scorecard_report.card.card import DECISIONS
from scorecard_report.language import N_
from scorecard_report.results.declared.common import BAD_RATE, BADS, LOANS, SAMPLE, SHARE_OF_SAMPLE
from scorecard_report.results.declared.parts import COUNT, MONEY, TEXT, Column, Table, term

POLICY = (
    Table(
        "formulas",
        "formula, and condition of an exclusion or a policy rule",
        (
            Column("use", term("use", ("column", "exclusion", "rule")), "What it is", N_("Use")),
            Column(
                "name",
                TEXT,
                "The column, the exclusion's reason, or the rule's code",
                N_("Used for"),
            ),
            Column("formula", TEXT, "As the settings give it", N_("Formula")),
            Column("rows", COUNT, "The rows of the source"),
            Column("blank", COUNT, "Those for which it gave a blank", N_("Blank results")),
            Column(
                "zero_divisor", COUNT, "Of those, where it divided by zero", N_("Divided by zero")
            ),
            Column("special_code", COUNT, "Else, where it met a special code", N_("Special code")),
            Column("blank_input", COUNT, "Else, where an input was blank", N_("Blank input")),
            Column("other_cause", COUNT, "The rest, as where no WHEN holds", N_("Other cause")),
            Column("absent", TEXT, "Levels that it names and no row holds"),
        ),
    ),
    Table(
        "policy_rules",
        "policy rule, sample and set of the loans that it catches, as observed",
        (
            Column("rule", COUNT, "The rule's place in the settings, from 1"),
            Column("code", TEXT, "Its reason code", N_("Rule")),
            Column("decision", term("zone", DECISIONS), "What it decides", N_("Decision")),
            SAMPLE,
            Column(
                "caught",
                term("caught", ("all", "alone", "beyond")),
                "All that it catches; those that no other rule does; those that the score approves",
                N_("Loans caught"),
            ),
            LOANS,
            SHARE_OF_SAMPLE,
            BADS,
            BAD_RATE,
            Column(
                "profit", MONEY, "What they earned", N_("Profit"), "with economics and outcomes"
            ),
        ),
    ),
)
