"""A workbench on a small book, and its moves without a browser."""

from scorecard_report.workbench import pages
from scorecard_report.workbench.moves import MOVES, Asked
from scorecard_report.workbench.state import Deed, Workbench
from tests.helpers import book

SETTINGS = """\
# Agreed with the validators.
[data]
path = "loans.csv"
target = "bad"   # 90 days late
id = "id"
date = "opened"
exposure = "amount"
special = [-999]

[samples]
out_of_time_from = 2024-07-01

[characteristics.USAGE]  # spelt as the modeller likes
label = "Card usage"
"""
LOANS = book(4000)


def settings_in(folder, loans=LOANS, more=""):
    loans.to_csv(folder / "loans.csv", index=False)
    (folder / "card.toml").write_text(SETTINGS + more, encoding="utf-8")
    return folder / "card.toml"


def unopened(folder, loans=LOANS, more=""):
    return Workbench(settings_in(folder, loans, more), folder / "pack", pdf=False)


def opened(folder, loans=LOANS, more=""):
    bench = unopened(folder, loans, more)
    bench.catch_up()
    assert not bench.fault
    return bench


def move(bench, kind, name="", **fields):
    asked = Asked(bench.figures.live, {"name": name} | {k: str(x) for k, x in fields.items()})
    bench.edit(MOVES[kind].changes(asked), Deed(MOVES[kind].words, name))
    return bench.figures.summary.card


def drawn(bench, **query):
    """A page, once all that it waits for has been counted."""
    while "data-waiting" in (page := pages.draw(bench, "parts.html.j2", query)):
        pages.measure(bench.figures, query)
    return page
