"""The Python functions that fit, build, validate and recalibrate, as the command line does."""

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from scorecard_report.api.pack import Pack
from scorecard_report.api.recalibrated import RecalibratedPack
from scorecard_report.api.scorecard import Card, load
from scorecard_report.archive import lineage
from scorecard_report.archive.compare import Side, changes
from scorecard_report.archive.stored import StoredPack
from scorecard_report.book.book import Book
from scorecard_report.card.lost_levels import doubted_blanks
from scorecard_report.documents.context import worded_findings
from scorecard_report.documents.html import check_style
from scorecard_report.findings.answering import with_answers
from scorecard_report.fitting.boosting import check_boosting
from scorecard_report.fitting.fit import Fitted
from scorecard_report.pipeline import building, inheriting
from scorecard_report.pipeline.earlier_card import follow
from scorecard_report.pipeline.fit_findings import fails_a_check, fit_results
from scorecard_report.pipeline.opening import (
    SettingsLike,
    gather_settings,
    is_settings,
    one_blas_thread,
    open_sources,
)
from scorecard_report.pipeline.origin import Origin
from scorecard_report.pipeline.reason_codes import with_codes_of
from scorecard_report.pipeline.recalibrating import recalibration_results
from scorecard_report.reading.source import Source
from scorecard_report.results import build_tables
from scorecard_report.results.results import Record, Results
from scorecard_report.settings import Settings


def fit(
    data: Any, target: str | None = None, *, settings: SettingsLike = None, **options: Any
) -> Card:
    """Fit a card on every row. Options are the settings' sections or their keys, as keywords."""
    if settings is None and not is_settings(data):
        options = {"holdout": 0} | options
    data, checked, rejects, _ = gather_settings(data, settings, options | _target(target))
    with one_blas_thread():
        book, declined = open_sources(data, checked, rejects)
        fitted, _ = building.fit_book(book, declined)
    card = card_of(fitted, book.settings)
    if fails_a_check(fitted, book.settings):
        for one in card.findings.query("status == 'fail' and not answered").itertuples():
            message = f"The card fails the check {one.code}. {one.message} {one.action}"
            warnings.warn(f"{message}\n{one.response}".strip(), stacklevel=2)
    return card


def card_of(fitted: Fitted, settings: Settings) -> Card:
    origin = partial(_fit_origin, fitted, settings)
    findings = partial(_fit_findings, fitted, settings, lineage.build_time())
    return Card(fitted.scaled.card, origin, findings)


def _fit_findings(fitted: Fitted, settings: Settings, built: str) -> list[Record]:
    return worded_findings(with_answers(fit_results(fitted, settings), built))


def _fit_origin(fitted: Fitted, settings: Settings) -> Origin:
    return Origin(settings, build_tables.fit_tables(fitted, settings))


def _target(target: str | None) -> dict[str, str]:
    return {} if target is None else {"target": target}


def build(
    data: Any = None, target: str | None = None, *, settings: SettingsLike = None, **options: Any
) -> Pack:
    """Fit a card on a development sample, test it on the others, and gather its document."""
    data, checked, rejects, folder = gather_settings(data, settings, options | _target(target))
    return pack_of(checked, folder, partial(open_sources, data, checked, rejects))


def pack_of(
    checked: Settings, folder: Path, opened: Callable[[], tuple[Book, Source | None]]
) -> Pack:
    """`opened` gives the book and any rejects, once the settings have passed their checks."""
    check_style(checked)
    check_boosting(checked)
    earlier = checked.document.predecessor and StoredPack(checked.document.predecessor)
    before, built = earlier and Side.of(earlier), lineage.build_time()
    with one_blas_thread(), ThreadPoolExecutor(1) as pool:
        book, declined = opened()
        book = with_codes_of(before.card, book) if before else book
        hashing = pool.submit(_inputs, checked, data=book.source, rejects=declined)
        results = with_answers(building.build_results(book, declined), built)
        inputs = hashing.result()
    if earlier and before:
        results = _with_history(results, inputs, earlier, before)
    return Pack(
        results,
        _lineage(results, inputs, built, folder, earlier.manifest.pack_digest if earlier else None),
    )


def validate(
    card: Card | str | PathLike[str],
    data: Any,
    *,
    reference: Any = None,
    settings: SettingsLike = None,
    **options: Any,
) -> Pack:
    """Test a frozen card on new data. `reference` is earlier data, to compare the new data with.

    The option `predecessor` names the validation before this one, and `decision` the column of
    decisions that were actually taken.
    """
    held = card if isinstance(card, Card) else load(card)
    doubted_blanks(held.data, data)
    built = lineage.build_time()
    data, stated, _, folder = gather_settings(data, settings, options)
    check_style(stated)
    with one_blas_thread():
        results, sources = inheriting.validate_on(held.data, held.origin, data, reference, stated)
        inputs = _inputs(stated, **sources)
    results = with_answers(results, built)
    return Pack(results, _lineage(results, inputs, built, folder, held.origin.pack_digest))


def recalibrate(
    card: Card | str | PathLike[str],
    data: Any,
    *,
    slope: bool = False,
    settings: SettingsLike = None,
    **options: Any,
) -> Pack:
    """Keep a card's bins, and refit its level, or its `slope` too, on part of the new loans."""
    held, path = (card, None) if isinstance(card, Card) else (load(card), Path(card))
    doubted_blanks(held.data, data)
    built, origin = lineage.build_time(), held.origin
    data, stated, _, folder = gather_settings(data, settings, options)
    check_style(stated)
    with one_blas_thread():
        book, earlier = follow(held.data, origin, held.finding_records, data, stated)
        results = with_answers(recalibration_results(book, earlier, slope), built)
        inputs = _inputs(stated, data=book.source)
    if origin.pack:
        results = _with_history(results, inputs, origin.pack, Side.of(origin.pack))
    else:  # only the two cards can be compared
        found = changes(Side(held.data), Side(results.card))
        results = replace(results, tables={**results.tables, "changes": found})
    record = _lineage(results, inputs, built, folder, origin.pack_digest)
    return RecalibratedPack(results, record, read_from=path)


def _inputs(settings: Settings, **sources: Source | None) -> dict[str, Any]:
    style = {"logo": settings.style.logo, "templates": settings.style.templates}
    if isinstance(settings.document.language, Path):
        style["language"] = settings.document.language
    found = {role: lineage.identify(source) for role, source in sources.items() if source}
    return found | {role: lineage.identify_path(path) for role, path in style.items() if path}


def _lineage(
    results: Results, inputs: dict[str, Any], built: str, folder: Path, predecessor: str | None
) -> dict[str, Any]:
    rows: dict[str, int] = {}
    for step in results.rows("waterfall"):
        rows[step["step"]] = rows.get(step["step"], 0) + step["rows"]
    return {
        "kind": results.kind,
        "model_digest": results.card.digest,
        "built": built,
        "inputs": inputs,
        "rows": rows,
        "seed": results.settings.samples.seed,
        "versions": lineage.versions(results.settings.selection.challenger),
        "git_commit": lineage.git_commit(folder),
        "predecessor": predecessor,
    }


def _with_history(
    results: Results, inputs: dict[str, Any], earlier: StoredPack, before: Side
) -> Results:
    found = changes(before, Side.of_results(results, inputs))
    entry = earlier.manifest.model_dump(include={"pack_digest", "model_digest", "built"})
    entry["version"] = earlier.settings.document.version
    history = [entry, *(earlier.results.facts.history or ())]
    return replace(results, tables={**results.tables, "changes": found}).with_facts(history=history)
