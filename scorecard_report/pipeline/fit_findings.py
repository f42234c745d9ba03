"""The findings that a fit can raise on its own, with no further pass over the rows."""

from dataclasses import replace

from scorecard_report.findings.checks import all_checks
from scorecard_report.findings.definition import Check
from scorecard_report.findings.policy import with_policy
from scorecard_report.fitting.fit import Fitted
from scorecard_report.pipeline.origin import Tables
from scorecard_report.results.build_tables import fit_tables, selection_tables
from scorecard_report.results.facts import Facts
from scorecard_report.results.results import Results, worst_first
from scorecard_report.settings import Settings
from scorecard_report.statistics.customers import has_elderly


def fit_checks() -> list[Check]:
    return [one for one in all_checks().values() if one.at_fit]


def fit_results(fitted: Fitted, settings: Settings) -> Results:
    tables = fit_tables(fitted, settings, all_bins=False)
    return _judged(fitted, with_policy(settings), tables, fit_checks())


def fails_a_check(fitted: Fitted, settings: Settings) -> bool:
    """Quick, since the checks that can fail need no table of bins."""
    grave = [one for one in fit_checks() if any(rule.status == "fail" for rule in one.rules)]
    findings = _judged(fitted, settings, selection_tables(fitted), grave).findings
    return any(finding.status == "fail" for finding in findings)


def _judged(fitted: Fitted, settings: Settings, tables: Tables, checks: list[Check]) -> Results:
    # No row has been scored, so most facts do not exist.
    known = {"labels": fitted.labels, "effective_bads": float(fitted.binned.totals.effective[1])}
    known["has_elderly"] = has_elderly(
        fitted.scaled.card, settings.data.age, fitted.binned.profiles
    )
    checks = [one for one in checks if one.applies(settings)]
    results = Results(
        "model", fitted.scaled.card, settings, tables, Facts.model_construct(None, **known)
    )
    return replace(results, findings=worst_first(one.finding(results) for one in checks))
