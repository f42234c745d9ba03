"""The HTML in a browser: finding one's way, narrow screens, saving data, and accessibility."""

import csv
import io
from html import escape

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import scorecard_report as sr
from scorecard_report.documents import html
from scorecard_report.reading.guarding import guarded
from scorecard_report.settings import Settings
from tests.helpers import ROLES, book

pytestmark = [pytest.mark.heavy, pytest.mark.xdist_group("browser")]

SETTLE = """async () => {
  await document.fonts.ready;
  for (const frame of [1, 2, 3]) await new Promise(requestAnimationFrame);
}"""
# Axe takes its time over each element, so it is spared those that repeat another's markup.
THIN_OUT = """() => {
  const seen = new Set();
  for (const one of document.querySelectorAll("main :is(.table, tr, figure, .finding, li)")) {
    const tags = [one, ...one.querySelectorAll("*")].map((x) => x.tagName + x.classList);
    const markup = String([...new Set(tags)].sort());
    if (seen.has(markup) && !one.closest("thead")) one.dataset.repeat = "";
    seen.add(markup);
  }
  document.querySelectorAll("[data-repeat]").forEach((one) => one.remove());
}"""
CUT_OFF = """[...document.querySelectorAll(".table")]
  .filter((box) => box.scrollWidth > box.clientWidth && box.checkVisibility())
  .filter((box) => !box.matches("[tabindex='0']:is(.more-left, .more-right)"))
  .map((box) => box.ariaLabel)"""


@pytest.fixture(scope="module")
def report(built):
    return built.render("report.html.j2", paper=False)


def page_of(body):
    page = html.render("page.html.j2", w=html.words(), style=Settings().style, paper=False)
    return page.replace("<body>", f"<body><main>{body}</main>")


def resize(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate(SETTLE)


def saved(page, box):
    with page.expect_download() as download:
        box.get_by_role("button", name="Save as CSV").click()
    content = download.value.path().read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))
    return download.value.suggested_filename, rows


@pytest.mark.parametrize("scripts", [True, False])
def test_the_bar_reaches_each_characteristic(visit, report, built, scripts):
    page = visit(report, 390, scripts)
    labels = [term.label for term in built.card.data.terms]
    assert page.locator("nav .parts a").all_text_contents() == labels
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the document")).to_be_in_viewport()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.locator("nav .parts a").last.click()
    bar = page.locator("nav .bar").bounding_box()
    heading = page.get_by_role("heading", name=labels[-1], exact=True).bounding_box()
    assert bar["y"] == 0 and bar["height"] <= heading["y"] < 120
    if scripts:
        expect(page.locator("#contents")).to_be_hidden()
        expect(page.locator("nav .here")).to_have_text(labels[-1])
        resize(page, 1280)
        page.locator("#stability").evaluate("(section) => section.scrollIntoView()")
        expect(page.locator("nav [aria-current]")).to_have_attribute("href", "#stability")
        assert (
            page.locator("main").bounding_box()["x"] >= page.locator("nav").bounding_box()["width"]
        )


def test_the_cover_lists_the_characteristics_and_paper_has_no_controls(built):
    paper = built.render("report.html.j2", paper=True)
    for number in range(1, len(built.card.data.terms) + 1):
        assert f'href="#characteristic-{number}"' in paper.split("</header>")[0]
        assert f'id="characteristic-{number}"' in paper
    assert not any(part in paper for part in ("<script", "<button", "<nav", "data-value"))


@pytest.mark.parametrize(
    "document", ["report", pytest.param("validation", marks=pytest.mark.slow), "comparison"]
)
def test_a_page_fits_and_is_accessible(visit, report, built, ruled, document):
    if document == "validation":
        report = sr.validate(built.card, book(1000, seed=1)).render("report.html.j2", paper=False)
    elif document == "comparison":
        report = sr.compare(built, ruled, book(1000, seed=1).assign(bankruptcies=0)).html()
    page = visit(report.replace("<details>", "<details open>"), 390)
    for width in (390, 768, 1280):
        resize(page, width)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(CUT_OFF) == []
    page.evaluate(THIN_OUT)
    for width in (1280, 390):
        resize(page, width)
        # The other rules are advice on good practice, and slow.
        options = {"resultTypes": ["violations"], "runOnly": ["wcag2a", "wcag2aa", "wcag21aa"]}
        found = Axe().run(page, options=options).response["violations"]
        grave = [one for one in found if one["impact"] in ("serious", "critical")]
        assert [(one["id"], one["nodes"][0]["html"]) for one in grave] == []


def test_a_wide_table_keeps_its_names_and_shows_the_cited_cell(visit):
    def table(last):
        head = "<tr><th>No.</th><th class='t'>Bin</th>" + "<th>Figure</th>" * 15 + "</tr>"
        row = "<tr><td>1</td><td class='t'>Renting</td>" + "<td>1,000</td>" * 14 + last + "</tr>"
        return f"<div class='table'><table><thead>{head}</thead>{row}</table></div>"

    prose = "<tr><th class='t'>Rule</th>" + "<th class='t'>Why</th>" * 2 + "</tr><tr>"
    prose += "<td class='t long'>Words</td>" * 3
    body = table("<td class='cited'>0.3</td>") + table("<td>0.1</td>")
    page = visit(page_of(f"{body}<div class='table'><table>{prose}</table></div>"), 390)
    cited, plain, stacked = page.locator(".table").all()
    expect(cited.locator(".cited")).to_be_in_viewport(ratio=1)
    expect(cited.get_by_text("Renting")).to_be_in_viewport(ratio=0.99)
    expect(plain.get_by_text("0.1")).not_to_be_in_viewport()
    expect(stacked.locator("td").last).to_be_in_viewport(ratio=1)
    plain.press("ArrowRight")
    expect(plain).to_contain_class("more-left more-right")


def test_saved_tables_hold_the_unrounded_figures(visit, report, built):
    page = visit(report)
    name, (head, *rows) = saved(page, page.locator(".table", has_text="What each cut-off would do"))
    assert name.endswith("what-each-cut-off-would-do.csv")
    for heading, column in (("Cut-off", "cutoff"), ("Bad rate", "bad_rate"), ("Profit", "profit")):
        figures = [float(row[head.index(heading)]) for row in rows]
        assert figures == built.tables["cutoff_steps"][column].tolist()
    page.emulate_media(media="print")
    assert page.locator("nav:visible, button:visible, input:visible").count() == 0


def test_saved_text_stays_text(visit):
    formulas = ["=x", "'=x", "@a", "+1+1", "-2+3|cmd"]
    converted = ["1-2", "-999", "007", "1e5", "3/4", "10%", "Mar-1", "1:30 PM", "TRUE", "1月2日"]
    plain = ['a, "b"', "2 to 3", "< 7", "2024 Q1", "May", "房贷"]
    labels = "".join(
        f"<tr><td class='t'>{escape(x)}</td></tr>" for x in formulas + converted + plain
    )
    page = visit(
        page_of(f"""
        <h2>../风险: a\\b?</h2>
        <div class="table"><table><tr><th>Label</th></tr>{labels}</table></div>
        <div class="table"><table><tr><th>A</th><th>B</th><th>C</th></tr>
          <tr><td class="t" colspan="2">Base</td><td>+1,250</td></tr>
          <tr><td class="t" rowspan="2">Age<p>Usual</p></td><td>-4.1%</td><td>–</td></tr>
          <tr><td>&lt; 0.001</td><td data-value="0.123456">12%</td></tr></table></div>
        <figure><figcaption>Chart</figcaption><table class="data" hidden>
          <tr><th>Bin</th><th>WOE</th></tr><tr><td>-999</td><td data-value="-0.5">-0.5</td></tr>
        </table></figure>""")
    )
    text, spans, chart = (saved(page, box) for box in page.locator(".table, figure").all())
    expected = ["Label", *map(guarded, formulas), *(f"'{x}" for x in converted), *plain]
    assert text == ("风险-a-b.csv", [[label] for label in expected])
    assert spans[1][1:] == [
        ["Base", "", "1250"],
        ["Age Usual", "-0.041", ""],
        ["Age Usual", "< 0.001", "0.123456"],
    ]
    assert chart == ("chart.csv", [["Bin", "WOE"], ["'-999", "-0.5"]])


def test_links_stay_inside_a_notebooks_frame(visit):
    inner = page_of("<a href='#end'>Go</a><p id='end' style='margin-top: 200vh'>End</p>")
    frame = visit(html.render("notebook/frame.html.j2", page=inner)).frame_locator("iframe")
    frame.get_by_text("Go").click()
    expect(frame.locator("#end:target")).to_be_in_viewport()


def test_a_comparison_opens_with_what_changed(built):
    after = sr.build(book(2000), **ROLES, pdo=40)
    old, new = built.card.data, after.card.data
    opening = sr.compare(built, after).html().split("<main>")[1].split("<table")[0]
    assert f"Base points go from {old.base_points} to {new.base_points}." in opening
    assert f"approval goes from {old.zones.approve} to {new.zones.approve}." in opening
    assert "Bins or points differ for: " in opening and "The scales differ" in opening
    assert "go from" not in sr.compare(built, built).html()
