"""Turn a stored pack back into the results that its documents were made from, without any data."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from scorecard_report.archive.formats import StoredFinding
from scorecard_report.archive.stored import StoredPack
from scorecard_report.archive.verify import figure_differences, verify_files
from scorecard_report.card.card import CardData
from scorecard_report.errors import NewerFormat, ScorecardError, listing
from scorecard_report.findings.answering import with_answers
from scorecard_report.findings.checks import all_checks
from scorecard_report.fitting.points import cutoff_basis
from scorecard_report.results.declared import TABLES
from scorecard_report.results.results import Finding, Record, Results, plain
from scorecard_report.settings import Settings


@dataclass(frozen=True)
class Reopened:
    results: Results
    lineage: dict[str, Any]
    digest: str
    has_gaps: bool  # whether its release recorded less than this one prints


def reopened(stored: StoredPack) -> Reopened:
    """Every status and figure is the stored one. The settings name no logo and no templates."""
    found = verify_files(stored)
    if not (found.ok and found.digest):
        raise ScorecardError(
            f"{stored.path} does not verify ({found.differences[0]}), so no copy was made. Use the "
            "pack as it was built; `scorecard-report verify` lists every difference."
        )
    _check_known(stored)
    record, card = stored.results, stored.card
    filled = {name: _completed(name, rows, card) for name, rows in record.tables.items()}
    tables = {name: pd.DataFrame(rows) for name, rows in filled.items()}
    results = Results(record.kind, card, _settings(stored), tables, record.facts)
    results = _with_implied_facts(results)
    return Reopened(
        _with_findings(results, record.findings, stored.manifest.built),
        stored.manifest.model_dump(exclude={"format_version", "pack_digest", "files"}),
        found.digest,
        has_gaps=filled != record.tables,
    )


def _check_known(stored: StoredPack) -> None:
    unknown = [one.code for one in stored.results.findings if one.code not in all_checks()]
    for name, rows in stored.results.tables.items():
        if name not in TABLES:
            unknown.append(name)
        elif rows:
            declared = {column.name for column in TABLES[name].columns}
            unknown += [f"{name}.{key}" for key in rows[0] if key not in declared]
    if unknown:
        raise NewerFormat(
            f"{stored.path} has checks or figures that this release does not know: "
            f"{listing(unknown, 4)}. Upgrade scorecard-report."
        )


def _settings(stored: StoredPack) -> Settings:
    """A pack holds only the bare names of its logo and templates, and those are never followed."""
    settings = stored.settings
    if "jurisdictions" not in settings.document.model_fields_set:  # the age rule ran everywhere
        settings = settings.changed(jurisdictions=["US"])
    return settings.changed(style={"logo": None, "templates": None})


def _completed(name: str, rows: list[Record], card: CardData) -> list[Record]:
    """Add the columns that an earlier release lacked: blank, unless the stored ones imply them."""
    always = [column.name for column in TABLES[name].columns if not column.only]
    if not rows or all(key in rows[0] for key in always):
        return rows
    return [dict.fromkeys(always) | _implied(name, row, card) | row for row in rows]


def _implied(table: str, row: Record, card: CardData) -> Record:
    def position(label: str | None) -> int | None:
        term = next((one for one in card.terms if one.name == row["characteristic"]), None)
        labels = [one.label for one in term.listed] if term else []
        return labels.index(label) if label in labels else None

    match table:
        case "samples" | "grades" | "periods":
            return {"tested_pd": row.get("pd")}
        case "score_counts":
            return {"ruled": 0}
        case "coefficients":
            return {"shrinkage": 1, "used": row["coefficient"]}
        case "overrides":
            return {"absent": "", "stated_trend": ""}
        case "drivers":
            return {"best_bin": position(row["best"]), "worst_bin": position(row["worst"])}
        case "bins":
            return {"breaks": "", "pooled_bin": position(row["pooled_with"])}
    return {}


def _with_implied_facts(results: Results) -> Results:
    """Two facts that an earlier release printed, but did not store under today's names."""
    facts, implied = results.facts, dict[str, Any]()
    if facts.dates and "dates_used" not in facts.model_fields_set:
        implied["dates_used"] = facts.dates
    if results.kind == "model" and "cutoff_basis" not in facts.model_fields_set:
        implied["cutoff_basis"] = cutoff_basis(results.settings, results.card.scale)
    return results.with_facts(**implied) if implied else results


def _with_findings(results: Results, stored: list[StoredFinding], built: str) -> Results:
    refit = results.facts.recalibration
    carried = {one.code: one.message for one in refit.earlier.findings} if refit else {}
    verdicts = tuple(
        Finding(
            *(one.code, one.status, one.observed, one.threshold, tuple(one.subjects)),
            carried=carried.get(one.code),
            stored_words=None if one.code in carried else one.message,
        )
        for one in stored
    )
    results = replace(results, findings=verdicts)
    answered = with_answers(results, built)
    answers = {one.code: one.answers for one in answered.findings}
    results = replace(results, answers=answered.answers)
    findings = tuple(
        replace(_detailed(one, results), answers=answers[one.code]) for one in verdicts
    )
    if [one.answered for one in findings] != [one.answered for one in stored]:
        raise ScorecardError(
            "This release would not count the pack's responses as the one that built it did. "
            "Export it with that release, which manifest.json names."
        )
    return replace(results, findings=findings)


def _detailed(stored: Finding, results: Results) -> Finding:
    """A pack keeps a finding's verdict and words, but not the details that word it. Today's check
    finds those in the stored tables, and is believed only if it reaches the very same verdict.
    """
    if stored.carried:
        return stored
    # A check cannot run on a pack that lacks the figures that it reads.
    with suppress(LookupError, TypeError, ValueError, AttributeError, AssertionError):
        today = all_checks()[stored.code].finding(results)
        if not any(figure_differences(_verdict(stored), _verdict(today), "")):
            return replace(today, observed=stored.observed, threshold=stored.threshold)
    return stored


def _verdict(finding: Finding) -> list[Any]:
    return plain([finding.status, finding.observed, finding.threshold, finding.subjects])
