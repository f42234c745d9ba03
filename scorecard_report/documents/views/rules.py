"""What is shown of the lender's formulas and policy rules."""

from dataclasses import dataclass

from scorecard_report.card.card import CardRule
from scorecard_report.formulas.formula_set import Formula
from scorecard_report.results.results import Results, Row


@dataclass(frozen=True)
class RuleLine:
    rule: CardRule
    first: bool  # of the rule's lines, of which there is one for each sample
    all: Row
    alone: Row
    beyond: Row


def rule_lines(results: Results) -> list[RuleLine]:
    sets = (results.rows("policy_rules", caught=one) for one in ("all", "alone", "beyond"))
    first = results.rows("policy_rules")[0]["sample"]
    return [
        RuleLine(results.card.rules[rows[0]["rule"] - 1], rows[0]["sample"] == first, *rows)
        for rows in zip(*sets, strict=True)
    ]


def approved_bad_rate(results: Results) -> float | None:
    """As observed, like the rules' own."""
    row = results.rows("zones", zone="approve")[0]
    return row.get("observed_bad_rate", row["bad_rate"])


def rules_in_order(results: Results) -> list[CardRule]:
    return [results.card.rules[i] for i in results.card.deciding_order]


def parts_of_formulas(results: Results) -> list[Formula]:
    """The formulas that a decision needs, and that are not characteristics."""
    card = results.card
    return [f for f in card.deciding_formulas.derived if f.name not in card.characteristics]


def codes_of_inputs(results: Results) -> dict[tuple[str, ...], list[str]]:
    """The inputs of formulas, under their special codes."""
    found: dict[tuple[str, ...], list[str]] = {}
    for one in results.card.deciding_formulas.inputs:
        if one.special and one.kind == "number":
            found.setdefault(one.special, []).append(one.name)
    return found
