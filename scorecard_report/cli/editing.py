"""The command that opens the workbench."""

import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from scorecard_report.cli import terminal as t
from scorecard_report.cli.modelling import NoPdf, Out, folder_for
from scorecard_report.errors import ScorecardError


def edit(
    context: typer.Context,
    source: Annotated[
        str, typer.Argument(help="A settings file (.toml), or a table of past loans to start from.")
    ],
    target: t.Target = None,
    bad: t.Bad = None,
    good: t.Good = None,
    settings: Annotated[
        Path, typer.Option(metavar="FILE", help="With a table: the settings file to start.")
    ] = Path("scorecard.toml"),
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="By default, any free one.")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    out: Out = None,
    no_pdf: NoPdf = False,
    sheet: t.Sheet = None,
    decimal: t.Decimal = None,
    date_format: t.DateFormat = None,
) -> None:
    """Edit bins and choose characteristics on a local page, and watch the card change."""
    options = t.stated_settings(context)
    with t.working():
        from scorecard_report.pipeline.opening import is_settings
        from scorecard_report.pipeline.starting import write_starter
        from scorecard_report.settings import read_settings
        from scorecard_report.workbench.server import WorkbenchServer
        from scorecard_report.workbench.state import Workbench

        path = Path(source) if is_settings(source) else t.writable(settings)
        if is_settings(source) and options:
            raise ScorecardError(
                f"The workbench takes its settings from {source}. Set {', '.join(options)} there."
            )
        if not is_settings(source) and path.exists():
            raise ScorecardError(
                f"{path} already exists, and was left as it is. Edit that, or name a new file with "
                "--settings."
            )
        server = WorkbenchServer(Workbench(path, out or folder_for(str(path)), not no_pdf), port)
        summary = "" if is_settings(source) else write_starter(source, path, options, None)
        read_settings(path)
    t.say(f"{summary}\nEditing {path}. Press Ctrl+C to stop.\n{server.address}".lstrip())
    if not no_browser:
        Thread(target=webbrowser.open, args=[server.single_use_address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()
