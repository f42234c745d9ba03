"""Rebuild a stored pack from its data and settings, and say why any figure differs."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from scorecard_report.archive import lineage
from scorecard_report.archive.formats import Input, StoredResults, parse, versioned
from scorecard_report.archive.stored import StoredPack
from scorecard_report.archive.verify import (
    ABSOLUTE_TOLERANCE,
    RELATIVE_TOLERANCE,
    Verification,
    figure_differences,
)
from scorecard_report.book.book import Book
from scorecard_report.book.opening import open_book
from scorecard_report.book.roles import CURRENT
from scorecard_report.card.card import CardData
from scorecard_report.errors import ScorecardError
from scorecard_report.findings.answering import with_answers
from scorecard_report.fitting.boosting import check_boosting
from scorecard_report.pipeline import building, validating
from scorecard_report.pipeline.earlier_card import open_to_refit
from scorecard_report.pipeline.inheriting import stored_baseline
from scorecard_report.pipeline.opening import is_path, one_blas_thread, open_sources
from scorecard_report.pipeline.origin import Origin, stored_origin
from scorecard_report.pipeline.reason_codes import with_codes_of
from scorecard_report.pipeline.recalibrating import recalibration_results
from scorecard_report.reading.files import open_source
from scorecard_report.reading.paths import existing
from scorecard_report.results.facts import Recalibration
from scorecard_report.results.results import Results
from scorecard_report.results.series import Past
from scorecard_report.settings import Settings, parse_settings

SHOWN = 10


def check_rebuild(found: Verification, stored: StoredPack, data: Any, rejects: Any) -> None:
    """Add to `found` what a rebuild shows."""
    recorded = stored.manifest.inputs
    if "rejects" in recorded and rejects is None:
        raise ScorecardError("This pack was built with rejects too. Give them with --rejects.")
    try:  # as they are now, edited or not, to see what effect an edit has
        settings = parse_settings(stored.required("settings.toml"), "settings.toml")
        results = parse(StoredResults, stored.required("results.json"), "results.json")
    except ScorecardError as error:
        found.add(f"cannot rebuild: {error}")
        return
    check_boosting(settings)
    for role, given in (("data", data), ("rejects", rejects)):
        if role not in recorded:
            continue
        then, now = recorded[role].sha256, input_digest(given, recorded[role], settings)
        if now == then:
            found.notes.append(f"The digest of the {role} matches.")
        else:
            found.add(f"changed: the {role}, from SHA-256 {then} to {now}", changed_input=role)
    # A pack that lists no jurisdictions, not even none, was held to the age rule unasked.
    unasked = "jurisdictions" not in settings.document.model_fields_set
    settings = settings.changed(jurisdictions=["US"]) if unasked else settings
    try:
        if refit := results.facts.recalibration:
            rebuilt = _recalibrated(refit, settings, data)
        else:
            rebuilt = _rebuilt(stored, settings, data, rejects if "rejects" in recorded else None)
        rebuilt = with_answers(rebuilt, stored.manifest.built)
        rebuilt = _with_age_rule_as_stored(found, results, rebuilt) if unasked else rebuilt
        differing = _differences(
            versioned(stored.required("model.json"), "model.json"), results, rebuilt
        )
    except ValueError as error:
        differing = [f"the rebuild failed: {error}"]
    installed = lineage.versions(settings.selection.challenger)
    _conclude(found, differing, stored.manifest.versions, installed)


def _with_age_rule_as_stored(
    found: Verification, stored: StoredResults, rebuilt: Results
) -> Results:
    """Such a pack passed the rule on its points alone, whoever was in the data."""
    passed = any((f.code, f.status) == ("age_rule", "pass") for f in stored.findings)
    now = next(f for f in rebuilt.findings if f.code == "age_rule")
    if not (passed and now.status == "not_assessed" and now.subjects):
        return rebuilt
    found.notes.append("The pack passed the age rule, though nobody in its data is 62 or over.")
    findings = (replace(f, status="pass") if f is now else f for f in rebuilt.findings)
    return replace(rebuilt, findings=tuple(findings))


def input_digest(data: Any, recorded: Input, settings: Settings) -> str:
    if is_path(data) and recorded.method != "rows":
        return lineage.identify_path(existing(data))["sha256"]
    return lineage.identify_rows(open_source(data, settings.data))["sha256"]


def _rebuilt(stored: StoredPack, settings: Settings, data: Any, rejects: Any) -> Results:
    with one_blas_thread():
        if stored.manifest.kind == "model":
            code_page = None
            with suppress(ScorecardError):
                code_page = stored.card.encoding
            book, declined = open_sources(data, settings, rejects, code_page)
            with suppress(ScorecardError):  # an edited card is reported as such
                book = with_codes_of(stored.card, book)  # a version 1 card numbered its codes
            return building.build_results(book, declined)
        card, origin = stored.card, stored_origin(stored)
        book = book_of_validation(card, settings, data)
        series = stored.results.tables.get("series")
        past = Past.within(series) if series else None
        baseline = stored_baseline(origin)
        return validating.validation_results(book, card, baseline, origin.facts, past)


def _recalibrated(refit: Recalibration, settings: Settings, data: Any) -> Results:
    with one_blas_thread():
        book = book_of_refit(refit, settings, data)
        return recalibration_results(book, refit.earlier, refit.slope is not None)


def book_of_validation(card: CardData, settings: Settings, data: Any) -> Book:
    """Its stored settings already hold all that it inherited."""
    source = open_source(data, settings.data, card.inputs, code_page=card.encoding)
    return open_book(source, settings, CURRENT)


def book_of_refit(refit: Recalibration, settings: Settings, data: Any) -> Book:
    """From the earlier card as the pack stores it, so the earlier pack is not needed."""
    card = CardData.checked(refit.earlier.card, "The earlier card in results.json")
    # The stored settings leave out an id that was not used, and the card's must not come back.
    stated = settings.changed(id=settings.data.id)
    return open_to_refit(card, Origin(settings), data, stated)


def _differences(card: Any, results: StoredResults, rebuilt: Results) -> list[str]:
    old = results.model_dump(mode="json", exclude_unset=True)
    old["facts"].pop("history", None)  # these two come from the predecessor, not the data
    old["tables"].pop("changes", None)
    if results.kind == "validation":  # its stored card already has any cut-offs that it proposed
        old["facts"].pop("cutoff_basis", None)
    card = {key: value for key, value in card.items() if key != "format_version"}
    statuses = {finding.code: finding.status for finding in results.findings}
    answered = {finding.code: finding.answered for finding in results.findings}
    return [
        *figure_differences(card, rebuilt.card.model_dump(mode="json", by_alias=True), "model"),
        *figure_differences(statuses, {f.code: f.status for f in rebuilt.findings}, "findings"),
        *figure_differences(answered, {f.code: f.answered for f in rebuilt.findings}, "answered"),
        *figure_differences(old["facts"], rebuilt.facts.model_dump(mode="json"), "facts"),
        *figure_differences(old["tables"], rebuilt.records, "tables"),
    ]


def _conclude(
    found: Verification, differing: list[str], then: dict[str, str], now: dict[str, str]
) -> None:
    moved = "; ".join(f"{k} {v}, now {now.get(k)}" for k, v in then.items() if v != now.get(k))
    if not differing:
        tolerance = f"{RELATIVE_TOLERANCE:g} of its size, or {ABSOLUTE_TOLERANCE:g}"
        found.notes.append(f"Rebuilt: every figure agrees within {tolerance}.")
        found.notes += [f"The versions differ ({moved}), to no effect."] if moved else []
        return
    files = {fault.changed_file for fault in found.faults}
    suspects = {
        "the data": any(fault.changed_input for fault in found.faults),
        "the settings": "settings.toml" in files,
        "edits to the stored results": bool(files & {"results.json", "model.json"}),
    }
    causes = [cause for cause, changed in suspects.items() if changed]
    cause = " or ".join(causes + ([f"the versions ({moved})"] if moved else [])) or (
        "neither the data, the settings nor the versions, which all match: the stored figures "
        "were not made from them"
    )
    for line in differing[:SHOWN]:
        found.add(f"figure: {line}")
    found.add(f"Differences in the rebuild: {len(differing):,}. The cause is {cause}.")
