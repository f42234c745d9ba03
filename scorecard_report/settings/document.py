"""Settings for the document: the lender's words, its thresholds and its house style."""

from datetime import date as Date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationInfo

from scorecard_report.settings.base import Frozen, Positive, Share, Text


def _from_file(value: Any, info: ValidationInfo) -> Any:
    if not (isinstance(value, dict) and list(value) == ["file"]):
        return value
    try:
        return Path(info.context or "", str(value["file"])).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ValueError(f"cannot read {value['file']!r} as UTF-8 text ({error})") from None


Prose = Annotated[str | None, BeforeValidator(_from_file)]
Line = Annotated[Text, Field(max_length=200)]


class SignOff(Frozen):
    role: Line
    name: Line = ""
    date: Date | None = None
    decision: Line = ""


class Document(Frozen):
    name: Line | None = None
    version: Line | None = None
    status: Line | None = None
    owner: Line | None = None
    purpose: Prose = None
    scope: Prose = None
    default_definition: Prose = None
    treatment_of_rejects: Prose = None
    data_source: Prose = None
    sign_off: Annotated[tuple[SignOff, ...], Field(max_length=12)] = ()
    predecessor: Path | None = None


class Style(Frozen):
    logo: Path | None = None
    accent: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")] = "#14507a"
    paper: Literal["A4", "Letter"] = "A4"
    templates: Path | None = None


class Policy(Frozen):
    """The thresholds of the findings. docs/findings.md says which check uses each."""

    test_level: Share = 0.05
    leakage_iv_warn: Positive = 0.5
    leakage_iv_fail: Positive = 3.0
    bads_warn: Positive = 300
    bads_fail: Positive = 100
    gini_warn: Share = 0.35
    gini_fail: Share = 0.2
    gini_fall_warn: Share = 0.1
    gini_fall_fail: Share = 0.25
    late_cohort_warn: Share = 0.8
    overlap_warn: Share = 0.01
    vif_warn: Positive = 5.0
    calibration_warn: Annotated[float, Field(ge=1)] = 1.1
    calibration_fail: Annotated[float, Field(ge=1)] = 1.5
    grade_share_warn: Share = 0.35
    psi_warn: Positive = 0.1
    psi_fail: Positive = 0.25
    unseen_warn: Share = 0.01
    unseen_fail: Share = 0.1
    approval_ratio_warn: Share = 0.8
