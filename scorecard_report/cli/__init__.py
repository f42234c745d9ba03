"""The command line. Each command imports what it needs, so that `--help` is instant."""

import atexit
import gc
from typing import Annotated

import typer

import scorecard_report
from scorecard_report.cli import editing, exporting, modelling, operating, recalibrating, tracing

app = typer.Typer(
    help="From a table of past loans to a credit scorecard and its model document.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    modelling.demo,
    modelling.init,
    modelling.build,
    modelling.bins,
    editing.edit,
    operating.score,
    operating.check_deployment,
    modelling.validate,
    recalibrating.recalibrate,
    operating.verify,
    operating.sign,
    operating.compare,
    tracing.trace,
    exporting.export,
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(scorecard_report.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(50_000)  # or it searches the libraries over and over as they load
    atexit.register(gc.freeze)  # and once more on the way out
    app(prog_name="scorecard-report")
