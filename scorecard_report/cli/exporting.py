"""The command that copies a pack's document: export."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from scorecard_report.cli import terminal as t


def export(
    pack: t.PackPath,
    out: Annotated[
        str, typer.Option(metavar="FILE", help="A .docx, .pdf or .html file, outside the pack.")
    ],
    document: Annotated[str, typer.Option(metavar="NAME", help="report or committee.")] = "report",
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="en, zh or a .po file, if not the pack's language."),
    ] = None,
    logo: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A logo, in place of the pack's.")
    ] = None,
    templates: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="House templates. They are code: use only your own."),
    ] = None,
) -> None:
    """Write a copy of a stored pack's document as Word, PDF or HTML."""
    with t.working(), warnings.catch_warnings(record=True) as notices:
        from scorecard_report import progress
        from scorecard_report.api import exporting

        progress.stage("Writing the copy")
        exporting.export(
            pack, out, document=document, language=language, logo=logo, templates=templates
        )
    for notice in notices:
        t.say(f"Note: {notice.message}", error=True)
    t.say(f"Wrote {out}. It is a copy; the pack is the record.")
