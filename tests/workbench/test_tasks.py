"""Whole tasks in Chromium, by pointer and by keyboard."""

import re
import tomllib

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import scorecard_report as sr
from tests.documents.conftest import browser  # noqa: F401
from tests.helpers import AWKWARD
from tests.workbench.bench import LOANS, unopened

pytestmark = pytest.mark.xdist_group("workbench")
NAME = '<img src=x onerror="alert(1)"> & 违约 ' + "long" * 15


@pytest.fixture
def page(browser):  # noqa: F811
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 900}), []
    expect.set_options(timeout=30_000)
    for event in ("pageerror", "dialog"):
        page.on(event, trouble.append)
    page.on("console", lambda said: "Content Security" in said.text and trouble.append(said.text))
    yield page
    page.close()
    assert trouble == []


def settled(page, words=None):
    if words:
        expect(page.locator("#deed")).to_contain_text(words)
    expect(page.locator(".refitting, [data-waiting]")).to_have_count(0)


def saved(bench, name):
    return tomllib.loads(bench.path.read_text("utf-8"))["characteristics"][name]


def assert_accessible(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    options = {"runOnly": ["wcag2a", "wcag2aa"], "resultTypes": ["violations"], "iframes": False}
    found = Axe().run(page, options=options).response["violations"]
    grave = [one for one in found if one["impact"] in ("serious", "critical")]
    assert [(one["id"], one["nodes"][0]["html"]) for one in grave] == []


def test_from_the_candidates_to_a_pack_that_verifies(page, serve, tmp_path):
    bench = unopened(tmp_path)
    with bench.working():  # holds the first fit back
        page.goto(serve(bench, ready=False).address)
        expect(page.locator("main")).to_contain_text("fitting the first card")
    expect(page.locator(".roster")).to_be_visible()
    settled(page)
    assert_accessible(page)
    page.get_by_role("button", name="Take out (Home)").click()
    settled(page, "Left the card: Home")
    page.locator(".why textarea").fill("Not asked of new customers")
    page.keyboard.press("Enter")
    expect(page.locator(".why")).to_have_count(0)

    page.fill("#new-name", "burden")
    page.fill("#new-formula", "amount / incme")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'income'")
    expect(page.locator("#new-name")).to_have_value("burden")
    page.fill("#new-formula", "amount / income")
    page.keyboard.press("Enter")
    expect(page.locator("main h2")).to_have_text("Burden")

    page.locator("#card").get_by_role("link", name="Card usage").click()
    handle = page.locator("#handle-1")
    was, box = float(handle.get_attribute("aria-valuenow")), handle.bounding_box()
    page.mouse.move(box["x"] + 6, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] - 14, box["y"] + 40, steps=2)
    page.mouse.up()
    settled(page, "a cut was moved")
    cuts = saved(bench, "USAGE")["cuts"]
    assert cuts[0] < cuts[1] < was
    expect(page.locator("#cut-1")).to_have_value(str(cuts[1]))
    expect(page.locator("#card")).to_contain_text("No reason is given for the manual edits")
    assert_accessible(page)

    expect(handle).to_be_focused()
    page.keyboard.press("Delete")
    settled(page, "two bins were merged")
    assert saved(bench, "USAGE")["cuts"] == [cuts[0], *cuts[2:]]
    page.keyboard.press("Control+z")
    settled(page, "Undo")
    page.locator("#handle-0").press("ArrowLeft")
    settled(page, "a cut was moved")
    assert saved(bench, "USAGE")["cuts"][0] < cuts[0]
    page.locator("#fine .drawing").dblclick(position={"x": 780, "y": 100})
    settled(page, "a cut was added")
    page.fill("#cut-0", "0.125")
    page.keyboard.press("Enter")
    settled(page, "a cut was moved")
    assert saved(bench, "USAGE")["cuts"][0] == 0.125
    assert len(saved(bench, "USAGE")["cuts"]) == len(cuts) + 1
    page.fill("#reason", "Follows the limit policy")
    page.keyboard.press("Enter")
    settled(page, "No longer raised: Manual edits")

    page.get_by_role("link", name="Cut-offs").click()
    page.locator("#approve-box").press("ArrowUp")
    approve = int(page.input_value("#approve-box"))
    with page.expect_navigation():
        page.click("#adopt")
    digest = page.inner_text("#digest")
    page.click("#build")
    report = page.frame_locator("iframe").locator("main")
    for words in (digest, "Follows the limit policy", "Not asked of new customers"):
        expect(report).to_contain_text(words)
    assert sr.verify(bench.out, tmp_path / "loans.csv").differences == []
    assert sr.fit(bench.path).digest == digest
    assert sr.load(bench.out).data.zones.approve == approve


def test_levels_and_names_stay_text_and_an_editor_is_followed(page, serve, tmp_path):
    levels = [*AWKWARD, "two\nlines"]
    loans = LOANS.assign(
        home=[levels[i % 11] for i in LOANS.index + LOANS["bad"] * (LOANS.index % 3)]
    )
    bench = unopened(tmp_path, loans.rename(columns={"home": NAME}))
    page.goto(serve(bench).address)
    page.fill("#find", "onerror")
    expect(page.locator(".roster tbody tr")).to_have_count(1)
    page.locator(".roster tbody a").click()
    expect(page.locator("main code").first).to_have_text(NAME)
    page.get_by_label(re.compile("Bin of .*two")).select_option(label="A new bin")
    settled(page, "a level was moved")
    assert saved(bench, NAME)["groups"][-1] == ["two\nlines"]
    assert_accessible(page)

    page.fill("#rationale", "Half typed")
    with bench.path.open("a", encoding="utf-8") as file:
        file.write("\n[scaling]\npdo = 20\n")
    settled(page, "A change outside this page")
    expect(page.locator("#rationale")).to_have_value("Half typed")
    expect(page.locator("#undo")).to_have_attribute("aria-disabled", "true")

    with bench.path.open("a", encoding="utf-8") as file:
        file.write('\n[document]\nlanguage = "zh"\n')
    expect(page.locator("#build")).to_have_text("生成文档")
    expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")


def test_quick_edits_are_neither_lost_nor_misplaced(page, serve, tmp_path):
    more = "[characteristics.income]\ncuts = [25000, 35000, 45000, 55000]"
    bench = unopened(tmp_path, LOANS[:1500], more)
    page.goto(serve(bench).address + "?view=column&name=income")
    settled(page)
    with bench.working():  # as in a slow refit
        page.fill("#cut-0", "26000")
        page.keyboard.press("Enter")
        page.fill("#cut-1", "3")
    settled(page, "a cut was moved")
    page.keyboard.type("6000")
    assert saved(bench, "income")["cuts"] == [26000, 35000, 45000, 55000]
    page.keyboard.press("Enter")
    settled(page)

    with bench.working():
        page.click("#join-0")
        page.click("#join-2")
        page.fill("#label", "Pay")
        page.keyboard.press("Enter")
        page.fill("#rationale", "Typed meanwhile")
    settled(page, "its words were changed")
    expect(page.get_by_role("alert")).to_contain_text("changed the bins")
    expect(page.locator("#rationale")).to_have_value("Typed meanwhile")

    with bench.working():
        page.locator("select[data-move=place]").first.select_option("neutral")
        page.locator("select[data-move=place]").last.select_option("similar")
        page.get_by_role("link", name="Points table").click()
    expect(page.locator("main h2").first).to_have_text("Points table")
    assert saved(bench, "income") == {
        "cuts": [36000, 45000, 55000],
        "label": "Pay",
        "merge": {"-999": "neutral", "missing": "similar"},
    }
