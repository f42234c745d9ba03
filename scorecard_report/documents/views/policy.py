"""The policy and the monitoring plan in words, from the definitions of the checks."""

from collections.abc import Callable
from dataclasses import dataclass

from scorecard_report.findings.checks import checks_for, checks_of
from scorecard_report.findings.definition import Check, Rule, Threshold
from scorecard_report.language import translated
from scorecard_report.results.facts import Remedy
from scorecard_report.results.results import Results


@dataclass(frozen=True)
class PolicyLine:
    code: str
    warns: list[str]
    fails: list[str]
    allows_for_noise: bool


@dataclass(frozen=True)
class Trigger:
    look: list[str]
    act: str
    remedy: Remedy


def rule_in_words(rule: Rule, limit: Callable[[Threshold], str]) -> str:
    return translated(rule.when) % {"limit": rule.threshold and limit(rule.threshold)}


def _worded(results: Results, rule: Rule) -> str:
    return rule_in_words(rule, lambda threshold: threshold.spelt(threshold.of(results.settings)))


def policy_lines(results: Results) -> list[PolicyLine]:
    def worded(one: Check, status: str) -> list[str]:
        rules = one.rules_for(results.kind)
        return [_worded(results, rule) for rule in rules if rule.status == status]

    judged = {finding.code for finding in results.findings}  # an older pack ran fewer checks
    return [
        PolicyLine(one.code, worded(one, "warn"), worded(one, "fail"), one.allows_for_noise)
        for one in checks_of(results)
        if one.code in judged
    ]


def triggers(results: Results) -> list[Trigger]:
    """The figures whose limits a later validation would act on."""
    found = []
    for one in checks_for("validation"):
        rules = one.rules_for("validation")
        if acting := [rule for rule in rules if rule.remedy != "watch" and rule.threshold]:
            look = [_worded(results, rule) for rule in rules if rule.remedy == "watch"]
            found.append(Trigger(look, _worded(results, acting[0]), acting[0].remedy))
    return found
