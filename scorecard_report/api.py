"""The Python functions that fit, build and validate. The command line calls the same ones."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

from threadpoolctl import ThreadpoolController

from scorecard_report import revalidation
from scorecard_report.archive import lineage
from scorecard_report.archive.compare import Side, changes
from scorecard_report.archive.stored import StoredPack
from scorecard_report.card.fitting import Fitted
from scorecard_report.data.book import Book, open_book
from scorecard_report.data.files import open_source
from scorecard_report.data.source import Source
from scorecard_report.errors import ScorecardError
from scorecard_report.pack import Pack
from scorecard_report.pipeline import building
from scorecard_report.report.html import check_style
from scorecard_report.scorecard import Card, Origin, load
from scorecard_report.settings import Settings, read_settings
from scorecard_report.validation import documentation
from scorecard_report.validation.results import Results

SettingsLike = Settings | str | PathLike[str] | None


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """We share out the rows ourselves; BLAS threads would compete, and vary the last digits."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


def is_path(data: Any) -> bool:
    return isinstance(data, str | PathLike)


def _is_settings(data: Any) -> bool:
    return is_path(data) and Path(data).suffix.lower() == ".toml"


def gather_settings(
    data: Any, stated: SettingsLike, options: dict[str, Any]
) -> tuple[Any, Settings, Any, Path]:
    """The data, the settings, any table of rejects, and the folder that the work is kept in."""
    if _is_settings(data):
        data, stated = None, data
    folder = Path()
    if isinstance(stated, str | PathLike):
        folder, stated = Path(stated).parent, read_settings(Path(stated))
    options, rejects = dict(options), None
    declined = options.get("rejects")
    if declined is not None:
        declined = dict(declined) if isinstance(declined, dict) else {"data": declined}
        rejects = declined.pop("data", None)
        options["rejects"] = declined | ({"path": rejects} if is_path(rejects) else {})
    if data is not None:
        options["path"] = data if is_path(data) else None
    settings = (stated or Settings()).changed(**options)
    data = settings.data.path if data is None else data
    if data is None:
        raise ScorecardError("There is no data. Set data.path, or pass a table or a path.")
    return data, settings, settings.rejects.path if rejects is None else rejects, folder


def open_sources(data: Any, settings: Settings, rejects: Any) -> tuple[Book, Source | None]:
    source = open_source(data, settings.data, list(filter(None, [settings.data.target])))
    book = open_book(source, settings)
    if rejects is None:
        return book, None
    return book, open_source(rejects, settings.data, list(source.types))


def fit(
    data: Any, target: str | None = None, *, settings: SettingsLike = None, **options: Any
) -> Card:
    """Fit a card on every row. Options are the settings' sections or their keys, as keywords."""
    if settings is None and not _is_settings(data):
        options = {"holdout": 0} | options
    data, checked, rejects, _ = gather_settings(data, settings, options | _target(target))
    with one_blas_thread():
        book, declined = open_sources(data, checked, rejects)
        fitted, _ = building.fit(book, declined)
    return card_of(fitted, book.settings)


def card_of(fitted: Fitted, settings: Settings) -> Card:
    return Card(fitted.scaled.card, partial(_fit_origin, fitted, settings))


def _fit_origin(fitted: Fitted, settings: Settings) -> Origin:
    return Origin(settings, documentation.fit_tables(fitted, settings))


def _target(target: str | None) -> dict[str, str]:
    return {} if target is None else {"target": target}


def build(
    data: Any = None, target: str | None = None, *, settings: SettingsLike = None, **options: Any
) -> Pack:
    """Fit a card on a development sample, test it on the others, and gather its document."""
    data, checked, rejects, folder = gather_settings(data, settings, options | _target(target))
    check_style(checked.style)
    earlier = checked.document.predecessor and StoredPack(checked.document.predecessor)
    before, built = earlier and Side.of(earlier), lineage.build_time()
    with one_blas_thread(), ThreadPoolExecutor(1) as pool:
        book, declined = open_sources(data, checked, rejects)
        hashing = pool.submit(_inputs, checked, data=book.source, rejects=declined)
        results = building.build(book, declined)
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
    """Test a frozen card on new data. `reference` is earlier data, to compare the new data with."""
    held = card if isinstance(card, Card) else load(card)
    built = lineage.build_time()
    data, stated, _, folder = gather_settings(data, settings, options)
    check_style(stated.style)
    with one_blas_thread():
        results, sources = revalidation.run(held, data, reference, stated)
        inputs = _inputs(stated, **sources)
    return Pack(results, _lineage(results, inputs, built, folder, held.origin.pack_digest))


def _inputs(settings: Settings, **sources: Source | None) -> dict[str, Any]:
    style = {"logo": settings.style.logo, "templates": settings.style.templates}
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
        "versions": lineage.versions(),
        "git_commit": lineage.git_commit(folder),
        "predecessor": predecessor,
    }


def _with_history(
    results: Results, inputs: dict[str, Any], earlier: StoredPack, before: Side
) -> Results:
    statuses = {finding.code: str(finding.status) for finding in results.findings}
    found = changes(before, Side(results.card, results.settings, inputs, results.records, statuses))
    entry = earlier.manifest.model_dump(include={"pack_digest", "model_digest", "built"})
    entry["version"] = earlier.settings.document.version
    history = [entry, *earlier.results.facts.get("history", [])]
    tables = results.tables | ({"changes": found} if len(found) else {})
    return replace(results, tables=tables, facts=results.facts | {"history": history})
