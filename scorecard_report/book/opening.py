"""Open a book: match the settings to a table, and learn its labels, dates and ids."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_report.book.book import SINGLE_ROLES, Book
from scorecard_report.book.column_types import infer_types
from scorecard_report.book.derived import settled_formulas
from scorecard_report.book.effects import Linked
from scorecard_report.book.ids import count_ids, linked
from scorecard_report.book.outcome import BAD, GOOD, MAX_LABELS, outcome_label, resolve_outcomes
from scorecard_report.book.roles import DEVELOPMENT, Roles, Rows
from scorecard_report.book.window import (
    check_old_enough,
    check_rules_ignore_defaults,
    latest_of,
    window_of,
)
from scorecard_report.errors import ScorecardError, listing
from scorecard_report.formulas.formula_set import Formulas
from scorecard_report.formulas.source import FormulaSource
from scorecard_report.reading.cells import Reading, is_text, levels, rows_by_level
from scorecard_report.reading.dates import (
    MAX_DATES,
    date_text,
    distinct_dates,
    period_unit,
)
from scorecard_report.reading.source import Arrays, Batch, Source
from scorecard_report.reading.tally import Counts
from scorecard_report.settings import Settings

FEW_BLANK_IDS = 0.01


def open_book(
    source: Source,
    settings: Settings,
    only_sample: int | None = None,
    formulas: Formulas | None = None,
    for_a_card: bool = False,
) -> Book:
    """`formulas` are those of the settings, if another table has already settled them. Data
    `for_a_card` that exists has inherited its window, and need not say when it was read.
    """
    building, source = only_sample is None, source.raw
    if building:
        _check_formula_names(source, settings)
    if formulas is None:
        formulas = settled_formulas(source, settings, partial(_input_types, source))
    if formulas:
        source = FormulaSource(source, formulas)
    settings = _with_real_names(source, settings, building)
    data = settings.data
    if building:
        _check_roles(source, settings)
    bare, samples = Roles(settings), settings.samples
    # New data may lack the default dates that it inherits, and a finding then says so.
    defaults = (
        source.lookup(data.default_date) if data.default_date and data.outcome_months else None
    )
    drawn_by = data.id if building and samples.holdout and not samples.column else None

    def survey(batch: Batch) -> Counts:
        counts: Counts = {"rows": np.array(batch.size)}
        counts["blank_ids"] = np.array(_blank_ids(batch, drawn_by, bare) if drawn_by else 0)
        for role, name, read, reading, limit in (
            ("labels", data.target, levels, bare.text, 10 * MAX_LABELS),
            ("dates", data.date, date_text, bare.text, MAX_DATES),
            ("defaults", defaults, date_text, bare.id_reading, MAX_DATES),
        ):
            if name:
                counts[role] = rows_by_level(*read(batch, name, reading), limit)
        return counts

    columns = [name for name in (data.target, data.date, defaults, drawn_by) if name]
    counts = source.add_up(survey, columns or list(source.types)[:1])
    if not counts:
        raise ScorecardError(f"{source.name} has no rows. It needs a row for each loan.")
    outcomes, labelled = {}, pd.Series(dtype=float)
    if data.target:
        found = counts["labels"].frame().dropna()
        labelled = found.groupby(found["text"].map(outcome_label))["n"].sum()
        outcomes = resolve_outcomes(labelled.to_dict(), data, building)
    if outcomes and building:
        stated = {
            side: getattr(data, side) or sorted(x for x in outcomes if outcomes[x] == code)
            for side, code in (("bad", BAD), ("good", GOOD))
        }
        settings = settings.changed(**stated)
    texts, days, unit = None, None, period_unit(np.array([]), data.period)
    if data.date:
        texts, days = distinct_dates(counts["dates"], data.date, data.date_format)
        unit = period_unit(days, data.period, texts.to_pylist())
    written = defaulted = None
    if defaults and outcomes:
        written, defaulted = distinct_dates(counts["defaults"], defaults, data.date_format)
    latest = latest_of(days, defaulted) if for_a_card or not building else None
    if window := window_of(settings, source.name, bool(outcomes), latest):
        window = replace(window, column=defaults, texts=written, days=defaulted)
        if days is not None and (building or not data.as_of):
            check_old_enough(window, settings, days)
    many_blank_ids = bool(counts["blank_ids"] > FEW_BLANK_IDS * counts["rows"])
    if many_blank_ids and not source.has_row_order:
        raise ScorecardError(
            f"The id {data.id!r} is blank in {int(counts['blank_ids']):,} rows, and a Spark table "
            "has no row order to draw their hold-out from. Fill it in, or set samples.column."
        )
    roles = Roles(settings, outcomes, texts, days, unit, only_sample, many_blank_ids)
    roles = replace(roles, formulas=formulas, window=window)
    if data.id:
        roles = replace(roles, linked=_link_ids(source, roles))
    return Book(source, roles, labelled.to_dict())


def with_model_settings(book: Book, stated: Settings) -> Book:
    """The same rows, roles and formulas under other settings for the model, checked and spelt as
    `open_book` would have them. It reads no rows.
    """
    settings = _with_real_names(book.source, stated, building=True)
    _check_roles(book.source, settings)
    return book.under(settings.changed(bad=book.settings.data.bad, good=book.settings.data.good))


def _check_formula_names(source: Source, settings: Settings) -> None:
    for name in settings.formulas:
        if column := source.lookup(name):
            raise ScorecardError(
                f"characteristics.{name} has a formula, but {source.name} already has the column "
                f"{column!r}. Give the formula a name of its own."
            )


def _input_types(
    source: Source, settings: Settings, names: Sequence[str]
) -> dict[str, tuple[Reading, str]]:
    """From all the rows, since a formula may be what puts a row in its sample."""
    kept = {"data": {"missing", "special"}, "characteristics": True}
    plain = Settings.model_validate(settings.model_dump(include=kept))  # type: ignore[arg-type]
    types = infer_types(Book(source, Roles(plain, only_sample=DEVELOPMENT), {}), names, DEVELOPMENT)
    return {name: (kind.reading, kind.note) for name, kind in types.items()}


def _link_ids(source: Source, roles: Roles) -> Linked | None:
    """One pass that brings the rows of each id together."""
    fields: dict[str, type] = dict.fromkeys(("named", "sample", "period", "outcome"), int)
    fields |= {"weight": float} if roles.settings.data.weight else {}

    def make(batch: Batch, rows: Rows) -> Arrays:
        (keys, blank), used = roles.keys(batch), rows.where(rows.used)
        carried = vars(rows) | {"key": keys, "named": ~blank}
        return {name: carried[name][used] for name in ("key", *fields)}

    # Whether counted rows are split depends on what this pass finds, so it takes them whole.
    book = Book(source, roles, {}).under(roles.settings.changed(weight_type="sampling"))
    return linked(book.link(make, partial(count_ids, roles.counted), fields=fields))


def _blank_ids(batch: Batch, name: str, roles: Roles) -> int:
    cells = batch.column(name)
    if not is_text(cells.type):
        return int(roles.keys(batch)[1].sum())
    signs = pa.array(["", *roles.id_reading.missing], cells.type)  # this spares hashing the ids
    return cells.null_count + pc.is_in(pc.utf8_trim(cells, " "), signs).true_count


def check_exposure(settings: Settings) -> None:
    if settings.economics.margin and not settings.data.exposure:
        raise ScorecardError(
            "economics.margin is a share of exposure: set data.exposure, or give gain_per_good "
            "and loss_per_bad instead."
        )


def _check_roles(source: Source, settings: Settings) -> None:
    data, samples = settings.data, settings.samples
    if not data.target:
        raise ScorecardError(
            "Which column holds the outcome? Set data.target (on the command line, --target)."
        )
    if samples.out_of_time_from and not data.date:
        raise ScorecardError("samples.out_of_time_from needs a date column: set data.date.")
    check_exposure(settings)
    check_rules_ignore_defaults(settings)
    settings.selection.refuse_conflicts(settings.excluded_columns())
    for role in SINGLE_ROLES[1:]:
        if getattr(data, role) == data.target:
            raise ScorecardError(
                f"data.{role} and data.target are both {data.target!r}. Change one."
            )
    if samples.holdout and not (samples.column or data.id or source.has_row_order):
        raise ScorecardError(
            "A Spark table has no row order to draw a hold-out from. Set data.id, or "
            "samples.column, or samples.holdout = 0."
        )


def _with_real_names(source: Source, settings: Settings, building: bool) -> Settings:
    """The same settings, with each column spelt as the table spells it."""

    def real(section: str, *keys: str) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key in keys:
            value, where = getattr(getattr(settings, section), key), f"{section}.{key}"
            if isinstance(value, tuple):
                found[key] = list(dict.fromkeys(source.find(name, where) for name in value))
            elif value:
                found[key] = source.find(value, where)
        return found

    raw = settings.model_dump()
    lacking = not (building or source.lookup(settings.data.default_date or ""))
    roles = (role for role in SINGLE_ROLES if not (role == "default_date" and lacking))
    raw["data"] |= real("data", *roles, "age", "segments", "protected")
    for rule in (rule for rule in raw["exclusions"] if rule["column"]):
        rule["column"] = source.find(rule["column"], "exclusions")
        dated = {
            isinstance(rule[key], date) for key in ("below", "above") if rule.get(key) is not None
        }
        if dated - {rule["column"] == raw["data"]["date"]}:
            raise ScorecardError(
                f"exclusions: the limits for {rule['column']!r} must be dates, such as 2024-01-31, "
                "if it is the column data.date, and numbers if it is not."
            )
    if building:
        raw["data"] |= real("data", "exclude")
        raw["samples"] |= real("samples", "column")
        raw["selection"] |= real("selection", "force_in", "force_out", "only")
        raw["characteristics"] = {
            column: raw["characteristics"][key]
            for column, key in _sections_by_column(source, settings).items()
        }
    return Settings.checked(raw, "settings")


def _sections_by_column(source: Source, settings: Settings) -> dict[str, str]:
    """Each column's key in `characteristics`. A later spelling overrules an earlier one, as an
    option does the file, but may not make one of its settings vanish.
    """
    keys: dict[str, str] = {}
    for key, own in settings.characteristics.items():
        column = source.find(key, f"characteristics.{key}")
        if column in keys:
            earlier = settings.of(keys[column]).model_dump(exclude_defaults=True)
            if lost := [setting for setting in earlier if setting not in own.model_fields_set]:
                raise ScorecardError(
                    f"characteristics.{keys[column]} and characteristics.{key} are both for the "
                    f"column {column!r}, so {listing(lost)} would be lost. Put its settings under "
                    "one name."
                )
        keys[column] = key
    return keys
