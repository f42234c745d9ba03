"""The section `[policy]` of the settings, whose keys are the thresholds that the checks declare."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from scorecard_report.errors import ScorecardError, suggestion
from scorecard_report.findings.answering import check_responses
from scorecard_report.findings.checks import all_checks
from scorecard_report.findings.definition import TEST_LEVEL, Threshold
from scorecard_report.settings import Settings


def thresholds() -> dict[str, Threshold]:
    used = (rule.threshold for one in all_checks().values() for rule in one.rules)
    return {threshold.key: threshold for threshold in (TEST_LEVEL, *filter(None, used))}


@cache
def _checker(allowed: Any) -> TypeAdapter[float]:
    return TypeAdapter(allowed)


def with_policy(settings: Settings) -> Settings:
    """Check what is stated about the checks, and fill in the other thresholds for the record."""
    check_responses(settings)
    known = thresholds()
    for key, value in (settings.policy.model_extra or {}).items():
        if key not in known:
            raise ScorecardError(f"policy.{key} is not a setting. {suggestion(key, known)}")
        try:
            _checker(known[key].allowed).validate_python(value)
        except ValidationError as error:
            fault = error.errors()[0]["msg"]
            raise ScorecardError(f"policy.{key}: {fault} (found {value:g}).") from None
    return settings.changed(policy={key: one.of(settings) for key, one in known.items()})
