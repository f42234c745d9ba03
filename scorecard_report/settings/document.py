"""Settings for the document: the lender's words, its thresholds and its house style."""

import re
from datetime import date as Date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, ValidationInfo

from scorecard_report.settings.base import Frozen, Share, Text

LANGUAGES = {"en": r"en-[a-z]{2}", "zh": r"zh-(cn|sg|hans|hans-cn)"}


def _from_file(value: Any, info: ValidationInfo) -> Any:
    if not (isinstance(value, dict) and list(value) == ["file"]):
        return value
    try:
        return Path(info.context or "", str(value["file"])).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ValueError(f"cannot read {value['file']!r} as UTF-8 text ({error})") from None


def _language(value: Any) -> Any:
    if str(value).lower().endswith(".po"):
        return Path(value)
    code = str(value).strip().lower().replace("_", "-")
    for ours, spellings in LANGUAGES.items():
        if code == ours or re.fullmatch(spellings, code):
            return ours
    raise ValueError(
        f'there is no language {value!r}. Give "en", "zh" (Simplified Chinese), or the path of '
        "a .po file of your own"
    )


Prose = Annotated[str | None, BeforeValidator(_from_file)]
Line = Annotated[Text, Field(max_length=200)]
Jurisdiction = Literal["EU", "US"]


class SignOff(Frozen):
    role: Line
    name: Line = ""
    date: Date | None = None
    decision: Line = ""


class Document(Frozen):
    name: Line | None = None
    product: Line | None = None
    version: Line | None = None
    status: Line | None = None
    owner: Line | None = None
    purpose: Prose = None
    scope: Prose = None
    default_definition: Prose = None
    treatment_of_rejects: Prose = None
    data_source: Prose = None
    sign_off: Annotated[tuple[SignOff, ...], Field(max_length=12)] = ()
    jurisdictions: tuple[Jurisdiction, ...] = ()
    predecessor: Path | None = None
    language: Annotated[str | Path, BeforeValidator(_language)] = "en"


class Style(Frozen):
    logo: Path | None = None
    accent: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")] = "#14507a"
    paper: Literal["A4", "Letter"] = "A4"
    templates: Path | None = None


class Policy(Frozen):
    """The thresholds of the findings. Each check declares its own, with their defaults."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, float] = Field(init=False)

    test_level: Share = 0.05
