"""The one settings object that the command line and the Python API share."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError

from scorecard_report.errors import ScorecardError, suggestion
from scorecard_report.settings.base import Frozen, Text
from scorecard_report.settings.data import Data, Exclusion, Rejects, Samples
from scorecard_report.settings.document import Document, Policy, SignOff, Style
from scorecard_report.settings.model import (
    Binning,
    Calibration,
    ColumnSettings,
    Cutoffs,
    Economics,
    MasterGrade,
    PolicyRule,
)
from scorecard_report.settings.responses import Response
from scorecard_report.settings.selection import Scaling, Selection

FORMAT_VERSION = 2
MAX_SETTINGS_BYTES = 5_000_000
PATHS = (
    ("data", "path"),
    ("rejects", "path"),
    ("document", "predecessor"),
    ("document", "language"),
    ("style", "logo"),
    ("style", "templates"),
)


class Settings(Frozen):
    format_version: Annotated[int, Field(ge=1)] = FORMAT_VERSION
    data: Data = Field(default_factory=Data)
    exclusions: Annotated[tuple[Exclusion, ...], Field(max_length=100)] = ()
    samples: Samples = Field(default_factory=Samples)
    binning: Binning = Field(default_factory=Binning)
    characteristics: dict[Text, ColumnSettings] = Field(default_factory=dict)
    selection: Selection = Field(default_factory=Selection)
    scaling: Scaling = Field(default_factory=Scaling)
    calibration: Calibration = Field(default_factory=Calibration)
    cutoffs: Cutoffs = Field(default_factory=Cutoffs)
    rules: Annotated[tuple[PolicyRule, ...], Field(max_length=100)] = ()
    economics: Economics = Field(default_factory=Economics)
    rejects: Rejects = Field(default_factory=Rejects)
    policy: Policy = Field(default_factory=Policy)
    responses: Annotated[tuple[Response, ...], Field(max_length=500)] = ()
    document: Document = Field(default_factory=Document)
    style: Style = Field(default_factory=Style)

    def of(self, name: str) -> ColumnSettings:
        return self.characteristics.get(name) or ColumnSettings()

    @property
    def formulas(self) -> dict[str, str]:
        """By name, as a pack stores them, so that their order in the file changes nothing."""
        texts = {name: own.formula for name, own in self.characteristics.items()}
        return {name: text for name, text in sorted(texts.items()) if text is not None}

    def excluded_columns(self) -> dict[str, str]:
        """Each with the setting that excludes it."""
        own = [name for name, column in self.characteristics.items() if column.exclude]
        listed = dict.fromkeys(self.data.exclude, "data.exclude")
        return listed | {name: f"characteristics.{name}.exclude" for name in own}

    def stated(self) -> dict[str, Any]:
        """Only what was given, without the defaults."""
        return self.model_dump(exclude_unset=True)

    def changed(self, **options: Any) -> Self:
        """A checked copy. An option is a section, or any key that only one section has."""
        raw = self.stated()
        for key, value in _plain(options).items():
            if key in Settings.model_fields:
                old = raw.get(key)
                both_tables = isinstance(old, dict) and isinstance(value, dict)
                raw[key] = raw[key] | value if both_tables else value
            elif section := _owner(key):
                raw.setdefault(section, {})[key] = value
            else:
                raise ScorecardError(
                    f"Unknown option {key!r}. {suggestion(key, [*Settings.model_fields, *_OWNERS])}"
                )
        return self.checked(raw, "settings")

    @classmethod
    def checked(cls, raw: dict[str, Any], origin: str, folder: Path | None = None) -> Self:
        if isinstance(version := raw.get("format_version"), int) and version > FORMAT_VERSION:
            raise ScorecardError(
                f"{origin} has format version {version}, and this release reads version "
                f"{FORMAT_VERSION}. Upgrade scorecard-report."
            )
        if version == 1:
            raw = _from_version_1(raw)
        try:
            return cls.model_validate(raw, context=folder)
        except ValidationError as error:
            faults = [f"{origin}: {_explain(fault)}" for fault in error.errors()[:10]]
            raise ScorecardError("\n".join(faults)) from None

    def stored(self) -> dict[str, Any]:
        """With all defaults filled in, and paths cut to bare names: a pack reveals no folder."""
        raw = self.model_dump(exclude_none=True)
        for section, key in PATHS:
            if key in raw[section]:
                raw[section][key] = Path(raw[section][key]).name
        raw["characteristics"] = dict(sorted(raw["characteristics"].items()))
        return raw


_SECTIONS: dict[str, Any] = {
    name: field.default_factory
    for name, field in Settings.model_fields.items()
    if field.default_factory not in (None, dict)
}
# The model of each entry, in the settings that hold several.
_ENTRIES: dict[tuple[str, ...], type[Frozen]] = {
    ("characteristics",): ColumnSettings,
    ("exclusions",): Exclusion,
    ("rules",): PolicyRule,
    ("responses",): Response,
    ("calibration", "grades"): MasterGrade,
    ("document", "sign_off"): SignOff,
}
# In reverse, so that `path` and `method` mean the data's and the binning's, not the rejects'.
_OWNERS = {key: name for name in reversed(_SECTIONS) for key in _SECTIONS[name].model_fields}


def _from_version_1(raw: dict[str, Any]) -> dict[str, Any]:
    """Keep their meaning: points were not shrunk, and `long_run_rate` reweighted the rows."""
    old = raw.get("calibration", {})
    if isinstance(old, dict):
        renamed = {"long_run_rate": "population_bad_rate"}
        old = {"shrinkage": "none"} | {renamed.get(key, key): value for key, value in old.items()}
    return raw | {"format_version": 2, "calibration": old}


def _owner(key: str) -> str | None:
    return "policy" if key.endswith(("_warn", "_fail")) else _OWNERS.get(key)


def _plain(value: Any) -> Any:
    """Turn NumPy and pandas values, which notebooks are full of, into Python's."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _explain(fault: Any) -> str:
    *parents, last = (str(part) for part in fault["loc"] or ["settings"])
    where = ".".join([*parents, last])
    if fault["type"] == "extra_forbidden":
        entry = _ENTRIES.get(tuple(parents[:-1]))
        known = (entry or (_SECTIONS[parents[0]] if parents else Settings)).model_fields
        if _owner(last) and last not in known:
            return f"{where} is not a setting. Move {last} to the section [{_owner(last)}]."
        return f"{where} is not a setting. {suggestion(last, known)}"
    if fault["type"] == "value_error":
        return f"{where}: {fault['ctx']['error']}."
    found = "" if fault["type"] == "missing" else f" (found {str(fault['input'])[:60]!r})"
    return f"{where}: {fault['msg']}{found}."


def parse_settings(content: bytes, origin: str, folder: Path | None = None) -> Settings:
    try:
        raw = tomllib.loads(content.decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise ScorecardError(
            f"{origin} is not valid TOML: {error}. Save it as UTF-8, put text in quotes, and "
            "write paths with / or in single quotes."
        ) from None
    return Settings.checked(raw, origin, folder)


def settings_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise ScorecardError(f"There is no settings file {path}. Check the path.")
    if path.stat().st_size > MAX_SETTINGS_BYTES:
        raise ScorecardError(f"{path} is over the limit of 5 MB for settings. Is it the data?")
    return path.read_bytes()


def read_settings(path: Path, content: bytes | None = None) -> Settings:
    """Read a settings file, or the `content` that it is to have. Its paths are relative to its
    own folder.
    """
    content = settings_bytes(path) if content is None else content
    settings = parse_settings(content, path.name, path.parent)
    moved: dict[str, dict[str, Path]] = {}
    for section, key in PATHS:
        if isinstance(found := getattr(getattr(settings, section), key), Path):
            # Unlike Path's own method, this leaves a name such as `~loans.csv` as it is.
            expanded = os.path.expanduser(found)  # noqa: PTH111
            moved.setdefault(section, {})[key] = path.parent / expanded
    return settings.changed(**moved)
