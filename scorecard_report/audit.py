"""The Python functions for auditors: verify, sign and compare."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from scorecard_report.archive import lineage
from scorecard_report.archive.compare import Side, changes
from scorecard_report.archive.folder import locked
from scorecard_report.archive.formats import StoredResults, parse
from scorecard_report.archive.signing import add_signature, private_key
from scorecard_report.archive.stored import StoredPack
from scorecard_report.archive.verify import (
    ABSOLUTE_TOLERANCE,
    RELATIVE_TOLERANCE,
    Verification,
    figure_differences,
    verify_files,
)
from scorecard_report.data.files import open_source
from scorecard_report.data.source import Source
from scorecard_report.errors import ScorecardError
from scorecard_report.report.html import render, words
from scorecard_report.settings import Settings, parse_settings
from scorecard_report.validation.results import Results, plain

Where = str | PathLike[str]
SHOWN = 10


def verify(
    pack: Where, data: Any = None, *, keys: Sequence[Where] = (), rejects: Any = None
) -> Verification:
    """Check a pack's files and signatures. With `data`, rebuild it and compare every figure."""
    stored = StoredPack(Path(pack))
    found = verify_files(stored, [Path(key) for key in keys])
    if data is None or found.digest is None:
        return found
    recorded = stored.manifest.inputs
    if "rejects" in recorded and rejects is None:
        raise ScorecardError(
            "This pack was built with declined applications too. Give them with --rejects."
        )
    try:
        settings = parse_settings(stored.required("settings.toml"), "settings.toml")
        results = parse(StoredResults, stored.required("results.json"), "results.json")
    except ScorecardError as error:
        found.differences.append(f"cannot rebuild: {error}")
        return found
    causes = ["the settings"] * ("changed: settings.toml" in found.differences)
    sources = {}
    for role, given in (("data", data), ("rejects", rejects)):
        if role in recorded:
            wanted = (
                [*stored.card.characteristics] if stored.read("model.json") and found.ok else []
            )
            source = sources[role] = open_source(
                given, settings.data, [*wanted, settings.data.target or ""]
            )
            now = (
                lineage.identify_rows(source)
                if recorded[role].method == "rows"
                else lineage.identify(source)
            )
            if now["sha256"] == recorded[role].sha256:
                found.notes.append(f"The digest of the {role} matches.")
            else:
                causes.append("the data")
                found.differences.append(
                    f"changed: the {role} has SHA-256 {now['sha256']}, not {recorded[role].sha256}"
                )
    _compare_rebuild(found, stored, results, settings, sources, causes)
    return found


def _compare_rebuild(
    found: Verification,
    stored: StoredPack,
    results: StoredResults,
    settings: Settings,
    sources: dict[str, Source],
    causes: list[str],
) -> None:
    then, now = stored.manifest.versions, lineage.versions()
    moved = [
        f"{name} {then[name]}, now {now.get(name)}" for name in then if then[name] != now.get(name)
    ]
    try:
        rebuilt = _rebuilt(stored, settings, sources)
        old = results.model_dump()
        old["facts"].pop("history", None)  # these two come from the predecessor, not the data
        old["tables"].pop("changes", None)
        statuses = {finding.code: finding.status for finding in results.findings}
        differing = [
            *figure_differences(
                json.loads(stored.required("model.json")),
                json.loads(rebuilt.card.to_json()),
                "model",
            ),
            *figure_differences(statuses, {f.code: f.status for f in rebuilt.findings}, "findings"),
            *figure_differences(old["facts"], plain(rebuilt.facts), "facts"),
            *figure_differences(old["tables"], rebuilt.records, "tables"),
        ]
    except ValueError as error:
        differing = [f"the rebuild failed: {error}"]
    if not differing:
        found.notes.append(
            f"Rebuilt: every figure agrees within {RELATIVE_TOLERANCE:g} of its size, "
            f"or {ABSOLUTE_TOLERANCE:g}."
        )
        found.notes += [f"The versions differ ({'; '.join(moved)}), to no effect."] * bool(moved)
        return
    causes += ["edits to the stored results"] * any(
        f"changed: {n}.json" in found.differences for n in ("results", "model")
    )
    causes += [f"the versions ({'; '.join(moved)})"] * bool(moved)
    cause = " or ".join(dict.fromkeys(causes)) or (
        "neither the data, the settings nor the versions, which all match: the stored figures "
        "were not made from them"
    )
    found.differences += [f"figure: {line}" for line in differing[:SHOWN]]
    found.differences.append(
        f"{len(differing):,} figures differ in the rebuild. The cause is {cause}."
    )


def _rebuilt(stored: StoredPack, settings: Settings, sources: dict[str, Source]) -> Results:
    from scorecard_report import api, pipeline, revalidation
    from scorecard_report.data.book import open_book
    from scorecard_report.data.roles import CURRENT
    from scorecard_report.scorecard import load

    with api.one_blas_thread():
        if stored.manifest.kind == "model":
            return pipeline.build(open_book(sources["data"], settings), sources.get("rejects"))
        card, book = load(stored.path), open_book(sources["data"], settings, CURRENT)
        baseline = revalidation.stored_baseline(card)
        return pipeline.validate(book, card.data, baseline, card.origin.facts["odds_factor"])


def sign(pack: Where, key: Where, role: str, password: str | None = None) -> Path:
    """Add a detached Ed25519 signature of the pack's digest. The pack must verify first."""
    stored, signer = StoredPack(Path(pack)), private_key(Path(key), password)
    if stored.is_pdf:
        raise ScorecardError("Signatures are kept in the pack's folder. Give that, not the PDF.")
    with locked(stored.path.resolve()):
        found = verify_files(stored)
        if not (found.ok and found.digest):
            raise ScorecardError(
                f"{pack} does not verify ({found.differences[0]}), so it was not signed. Restore "
                "it, or build it again."
            )
        return add_signature(stored.path, found.digest, signer, role)


@dataclass(frozen=True, repr=False)
class Comparison:
    changes: pd.DataFrame
    packs: list[dict[str, Any]]

    def _render(self, template: str) -> str:
        rows = self.changes.to_dict("records")
        return render(
            template, changes=rows, packs=self.packs, w=words(), style=Settings().style, paper=False
        )

    def html(self) -> str:
        return self._render("compare.html.j2")

    def __repr__(self) -> str:
        return self._render("compare.txt.j2")

    def _repr_html_(self) -> str:
        return render("notebook/frame.html.j2", page=self.html())


def compare(before: Where, after: Where) -> Comparison:
    """What changed between two packs: data, settings, the card, performance and findings."""
    packs = [StoredPack(Path(where)) for where in (before, after)]
    about = [
        pack.manifest.model_dump() | pack.settings.document.model_dump(include={"name", "version"})
        for pack in packs
    ]
    return Comparison(changes(*map(Side.of, packs)), about)
