"""The cut-off explorer prints what the tables would, whatever is typed."""

import json
import re

import pytest

import scorecard_report as sr
from scorecard_report.documents.formatting import count, pct
from tests.helpers import RULES, SPLIT, ruled_book

pytestmark = pytest.mark.xdist_group("browser")

# For each pair of cut-offs, the printed figures of the three zones.
SWEEP = """(pairs) => pairs.map((pair) => {
  document.querySelectorAll("#explorer [type=range]").forEach((slider, i) => {
    slider.value = pair[i];
    slider.dispatchEvent(new Event("input"));
  });
  return [...document.querySelectorAll("[data-zone]")]
    .map((row) => [...row.cells].slice(1).map((cell) => cell.textContent));
})"""


def alone(pack):
    """The explorer, with nothing of the report around it."""
    page = pack.render("report.html.j2", paper=False)
    partial = re.search(r'<div id="explorer".*?</script>.*?</script>', page, re.S)[0]
    return f'<!DOCTYPE html><html lang="en"><meta charset="utf-8">{partial}'


@pytest.fixture(scope="module")
def explorer(built):
    return alone(built)


def state(page):
    values = [one.input_value() for one in page.locator("#explorer input").all()]
    return values, page.locator("[data-zone] td").all_inner_texts()


def test_every_cut_off_reads_as_in_the_tables(visit):
    frame = ruled_book().assign(w=lambda f: 0.1 + f.index % 7 / 4)
    pack = sr.build(frame, **SPLIT, rules=RULES, weight="w", margin=0.1, loss_given_default=0.6)
    page, zones = visit(alone(pack)), pack.card.data.zones
    rows, stated = pack.results.rows("cutoffs"), pack.results.rows("zones")
    found = page.evaluate(SWEEP, [[row["cutoff"]] * 2 for row in rows])
    assert len(rows) > 100
    assert [approve for approve, *_ in found] == [
        [count(r["approved"]), pct(r["approval_rate"]), pct(r["bad_rate"], 2), count(r["profit"])]
        for r in rows
    ]
    pairs = [(zones.approve + a, zones.decline - d) for a, d in ((0, 0), (1, 0), (0, 1))]
    own, tighter, looser = page.evaluate(SWEEP, pairs)
    assert own == [
        [count(r["count"]), pct(r["share"]), pct(r["bad_rate"], 2), count(r["profit"])]
        for r in stated
    ]
    assert (tighter[2], looser[0]) == (own[2], own[0])
    for zones_shown in found:
        assert sum(float(zone[1][:-1]) for zone in zones_shown) == pytest.approx(100, abs=0.16)


def test_halves_and_zero_round_as_in_python(visit, explorer):
    profits = [0.125, 0.375, 2.675, -0.001, 10.5, 11.5, -12.5, 1234.5, 1e6 + 0.5, 9.995]
    low = int(re.search(r'min="(\d+)"', explorer)[1])
    sums = [1, 3, 5, 7, 9, 25, 75, 125, 1001, 2000]
    table = {"cutoff": list(range(low + 10, low, -1)), "approved": sums, "profit": profits}
    table |= {"bads": sums, "goods": [4000 - x for x in sums]}
    nothing = dict.fromkeys(("approved", "goods", "bads", "profit"), 0)
    stated = dict.fromkeys(("approve", "review", "decline"), nothing)
    data = json.dumps(table | {"ruled": {}, "stated": stated})
    html = re.sub(r'(id="cutoff-table">).*?(</script>)', rf"\g<1>{data}\2", explorer)
    pairs = [[cutoff, low] for cutoff in table["cutoff"]]
    assert [approve for approve, *_ in visit(html).evaluate(SWEEP, pairs)] == [
        [count(x), pct(x / 2000), pct(x / 4000, 2), count(profit)]
        for x, profit in zip(sums, profits, strict=True)
    ]
    german = visit(html.replace('lang="en"', 'lang="de"')).evaluate(SWEEP, pairs)
    assert german[7][0] == ["125", "6,2\xa0%", "3,12\xa0%", "1.234"]


def test_typing_resetting_and_coming_back(visit, explorer, built):
    page = visit(explorer)
    own, decline = state(page), built.card.data.zones.decline
    box, reset = page.get_by_role("spinbutton").first, page.get_by_role("button", name="Reset")
    low, high = box.get_attribute("min"), box.get_attribute("max")

    def enter(text):
        box.fill("")
        box.press_sequentially(text)
        box.press("Tab")
        return state(page)

    moved = enter(str(decline + 7))
    assert moved[0] == [str(decline + 7)] * 2 + own[0][2:] and moved[1] != own[1]
    assert enter("") == enter("e") == enter(f"{decline + 7}.2") == moved
    assert enter("99999")[0] == [high] * 2 + own[0][2:]
    assert enter("-5")[0] == [low] * 4
    reset.click()
    assert state(page) == own

    enter(high)
    page.goto("about:blank")
    page.go_back()
    assert state(page) == own
    enter(high)
    page.reload()
    assert state(page) == own
