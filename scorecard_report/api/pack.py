"""A finished build or validation, ready to look at or to write."""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any
from warnings import warn

import pandas as pd
import tomli_w

from scorecard_report import progress
from scorecard_report.api.scorecard import Card, finding_rows, findings_frame
from scorecard_report.archive.folder import (
    check_outside_packs,
    check_replaceable,
    write_file,
    write_folder,
)
from scorecard_report.archive.formats import MANIFEST, manifest_json, pack_digest, results_json
from scorecard_report.archive.stored import ATTACHED
from scorecard_report.card.card import CardData
from scorecard_report.documents import html
from scorecard_report.documents.catalogues import in_language_of
from scorecard_report.documents.context import document_context, worded_findings
from scorecard_report.documents.copies import FORMS, Copy, copy_bytes, with_notice
from scorecard_report.documents.csv_files import csv_bytes, table_csv
from scorecard_report.documents.printer import NoPdf, Printer
from scorecard_report.errors import ScorecardError
from scorecard_report.pipeline.origin import Origin
from scorecard_report.results.results import Record, Results, plain
from scorecard_report.settings.data import is_url

DOCUMENTS = {"model": ("report", "committee"), "validation": ("report",)}


def _worded(parts: Record) -> list[Record]:
    """From the parts of the results, which unlike the whole can be sent to another process."""
    return worded_findings(Results(**parts))


def form_of_copy(out: str | PathLike[str], inputs: Iterable[str | PathLike[str] | None]) -> str:
    """What the name asks for, if a copy may be written there."""
    path = Path(out)
    if is_url(out) or path.suffix.lower()[1:] not in FORMS or path.is_dir():
        raise ScorecardError(
            f"A copy cannot be written as {out}. Give --out the path of a file whose name ends in "
            ".docx, .pdf or .html."
        )
    for place in (path, path.parent.resolve() / "copy"):  # the first follows a link out of a pack
        check_outside_packs(place)
    if any(path.resolve().is_relative_to(Path(one).resolve()) for one in inputs if one):
        raise ScorecardError(f"{out} is an input, or lies in one. Choose another --out.")
    return path.suffix.lower()[1:]


@dataclass(frozen=True, repr=False)
class Pack:
    results: Results
    lineage: dict[str, Any]
    notices: list[str] = field(default_factory=list)  # what the last write had to leave out
    _digests: list[str] = field(default_factory=list, init=False, compare=False)  # of each write

    @cached_property
    def card(self) -> Card:
        results = self.results
        origin = partial(Origin, results.settings, dict(results.tables), results.facts)
        parts = {one.name: getattr(results, one.name) for one in fields(results)}
        return Card(
            results.card, origin, partial(_worded, parts | {"tables": dict(results.tables)})
        )

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table of the pack, by the name of its CSV file."""
        return {name: table.copy() for name, table in self.results.tables.items()} | {
            "findings": self.findings
        }

    @property
    def findings(self) -> pd.DataFrame:
        return findings_frame(self._findings)

    @cached_property
    def _findings(self) -> list[Record]:
        return worded_findings(self.results)

    def render(self, template: str, **context: Any) -> str:
        with in_language_of(self.results.settings):
            context |= document_context(self.results, self._findings) | {"lineage": self.lineage}
            return html.render(template, self.results.settings.style.templates, **context)

    def __repr__(self) -> str:
        return self.render("summary.txt.j2")

    def _repr_html_(self) -> str:
        """The whole report, in a frame so that its styles and the notebook's stay apart."""
        page = self.render("report.html.j2", paper=False)
        return html.render("notebook/frame.html.j2", page=page)

    def write(
        self, folder: str | PathLike[str], pdf: bool = True, *, printer: Printer | None = None
    ) -> Path:
        """Write the pack, replacing an earlier one only once this one is whole.

        Where this machine cannot make PDFs, the rest is written, with a warning. `printer` is a
        renderer that was started early.
        """
        check_replaceable(Path(folder), self.results.kind)
        self.notices.clear()
        progress.stage("Writing the documents")
        files = self._record()
        with ThreadPoolExecutor() as pool, ExitStack() as printers:
            printing: dict[str, Future[bytes]] = {}
            for name in DOCUMENTS[self.results.kind] if pdf else ():
                printer = printer or printers.enter_context(Printer())
                attached = {key: files[key] for key in ATTACHED if name == "report"}
                attached |= {MANIFEST: manifest_json(self.lineage, attached)} if attached else {}
                page = self.render(f"{name}.html.j2", paper=True)
                printing[name] = pool.submit(printer.print, page, attached, self.lineage["built"])
                printer = None
            files |= self._readable()
            if self.results.kind == "model":
                files |= self._deployable(self.results.card)
            try:
                files |= {f"{name}.pdf": job.result() for name, job in printing.items()}
            except NoPdf as fault:
                self.notices.append(str(fault))
        files[MANIFEST] = manifest_json(self.lineage, files)
        write_folder(Path(folder), files, self.results.kind)
        self._digests.append(pack_digest(files[MANIFEST]))
        for notice in self.notices:
            warn(notice, stacklevel=2)
        return Path(folder)

    def export(
        self,
        out: str | PathLike[str],
        *,
        document: str = "report",
        language: str | PathLike[str] | None = None,
    ) -> Path:
        """Write a copy of the `report` or the `committee` paper, as .docx, .pdf or .html.

        It bears the digest of the pack as last written, or says that there is none.
        """
        settings = self.results.settings
        form = form_of_copy(
            out, [settings.data.path, settings.style.logo, settings.style.templates]
        )
        settings = settings if language is None else settings.changed(language=language)
        html.check_style(settings)
        copy = Copy(form, self._digests[-1] if self._digests else None)
        worded = Pack(replace(self.results, settings=settings), self.lineage)
        return worded.write_copy(Path(out), document, copy)

    def write_copy(self, out: Path, document: str, copy: Copy) -> Path:
        names = DOCUMENTS[self.results.kind]
        if document not in names:
            raise ScorecardError(
                f"This pack has no document {document!r}. Give --document {' or '.join(names)}."
            )
        page = self.render(f"{document}.html.j2", paper=copy.form != "html")
        page = with_notice(page, self.render("copy.html.j2", copy=copy))
        style, built = self.results.settings.style, self.lineage["built"]
        write_file(out, copy_bytes(page, copy.form, style, built))
        return out

    def _record(self) -> dict[str, bytes]:
        results = self.results
        return {
            "model.json": results.card.to_json(),
            "settings.toml": tomli_w.dumps(
                results.settings.stored(), multiline_strings=True
            ).encode(),
            "results.json": results_json(
                results.records,
                kind=results.kind,
                model_digest=results.card.digest,
                findings=self._findings,
                facts=plain(results.facts.model_dump(exclude_unset=True)),
            ),
        }

    def _readable(self) -> dict[str, bytes]:
        from scorecard_report.documents.workbook import workbook

        results = self.results
        tables: dict[str, Any] = dict(results.records)
        tables["findings"] = finding_rows(self._findings)
        with in_language_of(results.settings):
            words = html.words(results.settings.style.templates)
            sheets = workbook(results, tables, words, self.lineage["built"], self.notices)
        return {
            "report.html": self.render("report.html.j2", paper=False).encode(),
            "tables.xlsx": sheets,
            **{f"tables/{name}.csv": table_csv(rows) for name, rows in tables.items()},
        }

    def _deployable(self, card: CardData) -> dict[str, bytes]:
        from scorecard_report.deploy.cases import case_table
        from scorecard_report.deploy.pmml import card_pmml
        from scorecard_report.deploy.sql import DIALECTS, card_sql, sql_path
        from scorecard_report.reading.guarding import guarded

        cases = case_table(card)
        header = [guarded(name, " ") for name in cases.columns]
        files = {"deploy/test_cases.csv": csv_bytes(header, cases.itertuples(index=False))}
        exports = {
            sql_path(dialect, decisions): partial(card_sql, card, dialect, decisions)
            for dialect in DIALECTS
            for decisions in (False, True)
        }
        for path, export in (exports | {"deploy/scorecard.pmml": partial(card_pmml, card)}).items():
            try:
                files[path] = export().encode()
            except ScorecardError as fault:
                self.notices.append(str(fault))
        return files
