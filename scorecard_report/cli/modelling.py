"""The commands that make packs and settings: demo, init, build, bins and validate."""

import shlex
from collections.abc import Callable
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scorecard_report.cli import terminal as t
from scorecard_report.documents.printer import Printer
from scorecard_report.errors import ScorecardError

if TYPE_CHECKING:
    from scorecard_report.api.pack import Pack
    from scorecard_report.pipeline.bin_listing import BinListing

FINDINGS_STATUS = 3


class Gate(StrEnum):
    fail = "fail"
    warn = "warn"


Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The pack's folder. By default, one under output/."),
]
NoPdf = Annotated[bool, typer.Option("--no-pdf", help="Leave out the PDFs.")]
FailOn = Annotated[Gate | None, typer.Option(help="Exit with status 3 on a finding this grave.")]
Columns = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="A column to leave out. Can be repeated.")
]
NewFile = Annotated[
    Path, typer.Option(metavar="FILE", help="The file to write; it must not exist.")
]


def publish(
    make: Callable[[], "Pack"], out: Path, no_pdf: bool, fail_on: Gate | None, kind: str = "model"
) -> None:
    with t.working(), nullcontext() if no_pdf else Printer() as printer:
        from scorecard_report.archive.folder import check_replaceable
        from scorecard_report.cli.card_changes import characteristics_at, describe_card

        check_replaceable(out, kind)
        pack = make()
        earlier = characteristics_at(out)
        pack.write(out, pdf=not no_pdf, printer=printer)
    t.say(repr(pack))
    if kind == "model":
        t.say(describe_card(pack.results, earlier))
    t.say(f"Read {out / ('report.pdf' if (out / 'report.pdf').exists() else 'report.html')}")
    for notice in pack.notices:
        t.say(notice, error=True)
    stops = {None: (), Gate.fail: ("fail",), Gate.warn: ("fail", "warn")}[fail_on]
    if any(one.status in stops and not one.answered for one in pack.results.findings):
        raise typer.Exit(FINDINGS_STATUS)


def folder_for(source: str) -> Path:
    return Path("output", Path(source).name.split(".")[0] or "pack")


def demo(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="For the data, the settings and the pack.")
    ] = Path("output/demo"),
    no_pdf: NoPdf = False,
) -> None:
    """Build a pack from a synthetic loan book, and leave its data and settings to edit."""

    def make() -> "Pack":
        from scorecard_report.api.jobs import build
        from scorecard_report.demo import write_demo

        return build(write_demo(out))

    publish(make, out / "pack", no_pdf, None)
    settings, pack = (shlex.quote(str(out / name)) for name in ("scorecard.toml", "pack"))
    t.say(f"Edit {settings}, then run: scorecard-report build {settings} --out {pack}")


def init(
    context: typer.Context,
    data: Annotated[str, typer.Argument(help="The table of past loans.")],
    target: t.Target = None,
    bad: t.Bad = None,
    good: t.Good = None,
    dictionary: Annotated[
        str | None, typer.Option(metavar="FILE", help="A table of the columns and their labels.")
    ] = None,
    out: NewFile = Path("scorecard.toml"),
    sheet: t.Sheet = None,
    decimal: t.Decimal = None,
    date_format: t.DateFormat = None,
) -> None:
    """Profile a file, and write commented settings with suggestions for its columns."""
    with t.working():
        from scorecard_report.pipeline.starting import write_starter

        summary = write_starter(data, new_file(out), t.stated_settings(context), dictionary)
    t.say(f"{summary}\nCheck {out}, then run: scorecard-report build {shlex.quote(str(out))}")


def new_file(path: Path) -> Path:
    if t.writable(path).exists():
        raise ScorecardError(f"{path} already exists, and was left as it is. Choose another --out.")
    return path


def build(
    context: typer.Context,
    source: Annotated[
        str, typer.Argument(help="A settings file (.toml), or the table of past loans.")
    ],
    target: t.Target = None,
    bad: t.Bad = None,
    good: t.Good = None,
    id_: t.Id = None,
    date: t.Date = None,
    outcome_months: t.OutcomeMonths = None,
    as_of: t.AsOf = None,
    default_date: t.DefaultDate = None,
    out_of_time_from: t.OutOfTimeFrom = None,
    weight: t.Weight = None,
    exclude: Columns = None,
    special: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="A special code. Can be repeated.")
    ] = None,
    predecessor: Annotated[
        Path | None, typer.Option(metavar="PACK", help="The pack that this one follows.")
    ] = None,
    challenger: Annotated[
        bool | None, typer.Option(help="Compare the card with gradient boosting.")
    ] = None,
    out: Out = None,
    no_pdf: NoPdf = False,
    fail_on: FailOn = None,
    sheet: t.Sheet = None,
    decimal: t.Decimal = None,
    date_format: t.DateFormat = None,
    spark: t.Spark = None,
) -> None:
    """Build a scorecard and its model document."""
    options = t.stated_settings(context)

    def make() -> "Pack":
        from scorecard_report.api import jobs
        from scorecard_report.settings import read_settings
        from scorecard_report.settings.data import is_url

        if not source.lower().endswith(".toml"):
            return jobs.build(t.on_spark(spark, source), **options)
        stated = read_settings(Path(source))
        data = t.on_spark(spark, stated.data.path) if spark else None
        if spark and is_url(stated.rejects.path):
            options["rejects"] = t.on_spark(spark, stated.rejects.path)
        return jobs.build(data, settings=source, **options)

    publish(make, out or folder_for(source), no_pdf, fail_on)


def bins(
    source: Annotated[
        Path,
        typer.Argument(help="A settings file (.toml), to read its data; or a pack or other card."),
    ],
    column: Annotated[
        str | None,
        typer.Argument(help="Any candidate. By default, all of the settings' or of the card's."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file; by default, the screen.")
    ] = None,
    merge_into: Annotated[
        Path | None,
        typer.Option(metavar="SETTINGS", help="Write the cuts or groups into this settings file."),
    ] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="With --merge-into: why the bins are fixed.")
    ] = None,
    spark: t.Spark = None,
) -> None:
    """Show bins with their counts and WOE, as settings to edit by judgement and build again."""
    with t.working():
        from scorecard_report.pipeline.bin_listing import merge_bins
        from scorecard_report.pipeline.opening import is_settings

        if merge_into and out:
            raise ScorecardError("Give either --out or --merge-into, not both.")
        if reason and not merge_into:
            raise ScorecardError("--reason is written with the bins, so it needs --merge-into.")
        if merge_into and column is None and is_settings(source):
            raise ScorecardError(
                "Name the column to merge. Stated bins vouch for a column, so merging every "
                "candidate would let likely leaks in. To fix a whole card's bins, give its pack."
            )
        new = out and new_file(out)
        listing = _listing(source, column, spark)
        text = listing.text()
        if new:
            new.write_text(text, encoding="utf-8")
            text = f"Wrote {out}. Copy the sections that you change into your settings."
        elif merge_into:
            done = merge_bins(listing, merge_into, reason)
            text = f"{text}\n{done}" if column else done
    t.say(text)


def _listing(source: Path, column: str | None, spark: str | None) -> "BinListing":
    from scorecard_report.api.scorecard import load
    from scorecard_report.pipeline.bin_listing import bins_of_card, bins_of_data
    from scorecard_report.pipeline.opening import gather_settings, is_settings, open_sources

    if is_settings(source):
        data, settings, _, _ = gather_settings(source, None, {})
        return bins_of_data(open_sources(t.on_spark(spark, data), settings, None)[0], column)
    if spark:
        raise ScorecardError("--spark is for a settings file: a card's bins need no data.")
    held = load(source)
    return bins_of_card(held.data, held.origin, column)


def validate(
    context: typer.Context,
    card: t.CardPath,
    data: Annotated[str, typer.Argument(help="The new data, with or without outcomes.")],
    reference: Annotated[
        str | None, typer.Option(metavar="DATA", help="Earlier data, as the baseline.")
    ] = None,
    settings: t.SettingsFile = None,
    target: t.Target = None,
    bad: t.Bad = None,
    good: t.Good = None,
    id_: t.Id = None,
    date: t.Date = None,
    outcome_months: t.OutcomeMonths = None,
    as_of: t.AsOf = None,
    default_date: t.DefaultDate = None,
    production_score: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Scores to reconcile with ours.")
    ] = None,
    decision: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The decision that was actually taken.")
    ] = None,
    predecessor: Annotated[
        Path | None, typer.Option(metavar="PACK", help="The validation before this one.")
    ] = None,
    out: Out = None,
    no_pdf: NoPdf = False,
    fail_on: FailOn = None,
    sheet: t.Sheet = None,
    decimal: t.Decimal = None,
    date_format: t.DateFormat = None,
    spark: t.Spark = None,
) -> None:
    """Test a frozen card on new data, and write a validation or monitoring report."""
    options = t.stated_settings(context)

    def make() -> "Pack":
        from scorecard_report.api import jobs

        new, old = t.on_spark(spark, data), t.on_spark(spark, reference)
        return jobs.validate(card, new, reference=old, settings=settings, **options)

    publish(make, out or Path(f"{folder_for(data)}-validation"), no_pdf, fail_on, "validation")
