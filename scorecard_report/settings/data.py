"""Settings that say what the data is: its file, the roles of its columns, its samples."""

import re
from datetime import date as Date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from scorecard_report.settings.base import CodeName, Frozen, Positive, Several, Share, Text


def is_url(where: Any) -> bool:
    """Whether this is a location such as `dbfs:/x`. A Windows drive has only one letter."""
    return isinstance(where, str) and bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]+:/", where))


def _located(where: Any) -> Any:
    """A URL stays text: as a path, `hdfs:///x` would lose two of its slashes."""
    return Path(where) if isinstance(where, str) and not is_url(where) else where


def _one_byte(separator: str) -> str:
    if not separator.isascii():
        raise ValueError(
            f"{separator!r} cannot separate cells. Save the file with an ASCII separator, such as "
            "a comma, a semicolon or a tab"
        )
    return separator


Separator = Annotated[str, Field(min_length=1, max_length=1), AfterValidator(_one_byte)]
Location = Annotated[
    Path | str, BeforeValidator(_located), WithJsonSchema({"format": "path", "type": "string"})
]


class FileFormat(Frozen):
    """How to read a file. Each is worked out from the file unless it is given."""

    sheet: str | None = None
    encoding: str | None = None
    separator: Separator | None = None
    decimal: Literal[".", ","] | None = None
    date_format: str | None = None
    missing: Several[Text] = ()


class Data(FileFormat):
    path: Location | None = None
    target: Text | None = None
    bad: Several[Text] = ()
    good: Several[Text] = ()
    id: Text | None = None
    date: Text | None = None
    outcome_months: Annotated[int, Field(ge=0, le=360)] | None = None  # 0 switches it off
    as_of: Date | None = None
    default_date: Text | None = None
    weight: Text | None = None
    weight_type: Literal["sampling", "frequency"] = "sampling"
    exposure: Text | None = None
    incumbent: Text | None = None
    production_score: Text | None = None
    decision: Text | None = None
    approved: Several[Text] = ()
    declined: Several[Text] = ()
    undecided: Several[Text] = ()
    age: Text | None = None
    segments: Several[Text] = ()
    protected: Several[Text] = ()
    exclude: Several[Text] = ()
    special: Annotated[Several[Text], Field(max_length=50)] = ()
    special_names: dict[Text, CodeName] = Field(default_factory=dict)
    period: Literal["auto", "month", "quarter", "year"] = "auto"

    @model_validator(mode="after")
    def _labels_differ(self) -> Self:
        if both := {x.casefold() for x in self.bad} & {x.casefold() for x in self.good}:
            raise ValueError(f"{min(both)!r} is listed as both bad and good; keep it in one")
        lists = (self.approved, self.declined, self.undecided)
        listed = [x for labels in lists for x in {x.strip().casefold() for x in labels}]
        if twice := [x for x in listed if listed.count(x) > 1]:
            raise ValueError(f"{min(twice)!r} is listed as two different decisions; keep it in one")
        return self


class Exclusion(Frozen):
    """Rows to leave out: those that meet any of the conditions."""

    when: str | None = None
    column: Text | None = None
    values: Several[Text] = ()
    below: float | Date | None = None
    above: float | Date | None = None
    blank: bool = False
    reason: str
    unscorable: bool = True  # whether the card then refers such applicants

    @property
    def has_limits(self) -> bool:
        return self.below is not None or self.above is not None

    @property
    def is_dated(self) -> bool:
        return isinstance(self.below, Date) or isinstance(self.above, Date)

    @model_validator(mode="after")
    def _has_condition(self) -> Self:
        simple = bool(self.values or self.blank or self.has_limits)
        if self.when is not None and (self.column or simple):
            raise ValueError("give either when, or a column with its conditions")
        if self.when is None and not (self.column and simple):
            raise ValueError(
                "give when, or a column and a condition: values, below, above or blank"
            )
        return self


class Samples(Frozen):
    holdout: Annotated[float, Field(ge=0, le=0.9)] = 0.3
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1
    out_of_time_from: Date | None = None
    column: Text | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.column and self.out_of_time_from:
            raise ValueError("give either column or out_of_time_from, not both")
        return self


class Rejects(Frozen):
    path: Location | None = None
    method: Literal["fuzzy", "parcelling"] = "fuzzy"
    odds_multiplier: Positive = 2.0
    # Neither has a default, so that a pack's stored settings still show which was stated.
    share: Share | None = None
    reject_weight: Positive | None = None

    @model_validator(mode="after")
    def _one_scale(self) -> Self:
        if self.share and self.reject_weight:
            raise ValueError(
                "give either share or reject_weight, not both: the weight follows from the share, "
                "so remove reject_weight"
            )
        return self
