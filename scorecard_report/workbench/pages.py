"""Draw the workbench's pages, from the templates that a pack uses too."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import urlencode

from scorecard_report.documents import html
from scorecard_report.documents.catalogues import in_language_of
from scorecard_report.documents.context import tables_context
from scorecard_report.documents.printed_bins import with_printed_bins
from scorecard_report.errors import ScorecardError
from scorecard_report.results.results import plain
from scorecard_report.settings import Settings, read_settings
from scorecard_report.settings.document import Document, Style
from scorecard_report.workbench import candidates
from scorecard_report.workbench.column import ColumnView, column_view
from scorecard_report.workbench.figures import Figures
from scorecard_report.workbench.state import Workbench

VIEWS = ("candidates", "column", "points", "cutoffs", "report")
Query = Mapping[str, str]


def settings_shown(bench: Workbench) -> Settings:
    """Those that give the pages their language and colour, even before there is a card."""
    stated = bench.figures.settings if bench.figures else Settings()
    try:
        stated = stated if bench.figures else read_settings(bench.path)
        html.check_style(stated)
    except (ScorecardError, OSError):  # such as a translation that was broken meanwhile
        return stated.model_copy(update={"document": Document(), "style": Style()})
    return stated


def view_of(figures: Figures | None, query: Query) -> str:
    view = query.get("view", "")
    if not figures:
        return "waiting"
    if view == "column" and query.get("name") not in candidates.editable_columns(figures):
        return "candidates"
    return view if view in VIEWS else "candidates"


def draw(bench: Workbench, template: str, query: Query, waiting: bool = False, **more: Any) -> str:
    """`more` may hold a `refusal` to show, or a `column` that the card has yet to follow."""
    turn = bench.turn  # before the figures, so that a page never claims to be newer than it is
    figures, settings = None if waiting else bench.figures, settings_shown(bench)
    turn = -1 if waiting and bench.figures else turn
    view = view_of(figures, query)
    with in_language_of(settings):
        context: dict[str, Any] = {
            "bench": bench,
            "figures": figures,
            "showing": view,
            "query": query,
            "turn": turn,
        }
        context |= {"s": settings, "style": settings.style, "paper": False, "refusal": None}
        context |= {"w": html.words(settings.style.templates), "address": partial(_address, query)}
        if figures:
            context["label"] = lambda name: figures.fitted.labels.get(name, name)
            try:
                context |= _of_view(figures, view, query, more.get("column"))
            except (ScorecardError, OSError) as error:  # it reads rows, and their file may be gone
                context |= {"showing": "unreadable", "cause": str(error)}
        return html.render(f"workbench/{template}", settings.style.templates, **context | more)


def _of_view(figures: Figures, view: str, query: Query, ahead: ColumnView | None) -> dict[str, Any]:
    if view == "candidates":
        worst_period = partial(candidates.worst_period, figures)
        roster = candidates.roster(figures, query)
        return {"roster": roster, "worst_period": worst_period, "sparkline": candidates.sparkline}
    if view == "column":
        name = query["name"]
        found: dict[str, Any] = {"entry": candidates.entry_of(figures, name), "ahead": bool(ahead)}
        if not found["entry"].candidate:
            return found | {"column": None}
        column = ahead or column_view(*figures.live.counted(name), name, query.get("find", ""))
        periods = None if ahead else figures.periods(name)
        return found | {"column": column, "periods": plain(periods)}
    if view in ("points", "cutoffs"):
        return tables_context(with_printed_bins(figures.decisions), [])
    return {}


def measure(figures: Figures, query: Query) -> None:
    """Count some of what the page is waiting for."""
    view = view_of(figures, query)
    if view == "candidates":
        figures.measure_some([one.name for one in candidates.roster(figures, query).entries])
    elif view == "column" and query["name"] in figures.fitted.binned.candidates:
        figures.count_periods([query["name"]])


def _address(query: Query, **changes: Any) -> str:
    """This page with some of its query changed."""
    return "?" + urlencode({key: x for key, x in {**query, **changes}.items() if x})
