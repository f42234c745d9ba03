"""The tables that record the modeller's choice of characteristics, and what each is worth."""

from scorecard_report.language import N_
from scorecard_report.results.declared.common import CHARACTERISTIC
from scorecard_report.results.declared.parts import (
    COLUMN,
    COUNT,
    EXACT,
    TEXT,
    Column,
    Table,
    fixed,
    term,
)
from scorecard_report.settings.selection import WAIVABLE

CHOICES = (
    Table(
        "excluded_columns",
        "column that the settings exclude or force out",
        (
            Column("column", COLUMN, "Its name"),
            Column("reason", TEXT, "The reason given"),
        ),
    ),
    Table(
        "waivers",
        "test of selection that a forced or listed characteristic fails",
        (
            CHARACTERISTIC,
            Column("test", term("verdict", WAIVABLE), "Why it would be dropped", N_("Test failed")),
            Column("value", fixed(4), "The figure that the test judges", N_("Value")),
            Column("limit", EXACT, "The limit in `[selection]`", N_("Limit")),
            Column("other", COLUMN, "The characteristic that it is correlated with"),
        ),
    ),
    Table(
        "contributions",
        "characteristic, in the order of forward selection",
        (
            Column("step", COUNT, "How many characteristics have entered", N_("Step")),
            CHARACTERISTIC,
            Column(
                "gini",
                fixed(3),
                "In development, [refitted](methods.md#what-each-characteristic-adds) on those",
                N_("Gini so far"),
            ),
            Column("gain", fixed(4), "Its rise over the step before", N_("Gain when added")),
            Column("gini_without", fixed(3), "Refitted on all the others", N_("Gini without it")),
            Column("loss", fixed(4), "The Gini with all, less that", N_("Loss if dropped")),
        ),
    ),
)
