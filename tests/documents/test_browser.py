import pandas as pd
import pytest

from tests.helpers import slow

pytestmark = pytest.mark.xdist_group("browser")


def opened(browser, pack, width, **options):
    page, trouble = browser.new_page(viewport={"width": width, "height": 800}, **options), []
    page.on(
        "request",
        lambda request: (
            trouble.append(request.url) if not request.url.endswith("report.html") else None
        ),
    )
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: trouble.append(dialog.message) or dialog.dismiss())
    page.goto((pack / "report.html").as_uri())
    return page, trouble


def shown(page, zone):
    return page.locator(f"[data-zone={zone}] td").all_inner_texts()[1:]


@pytest.mark.parametrize("width", [slow(1280), 375])
def test_moving_the_cut_offs(browser, demo, width):
    page, trouble = opened(browser, demo / "pack", width)
    for row in pd.read_csv(demo / "pack/tables/zones.csv").itertuples():
        assert shown(page, row.zone) == [
            f"{row.count:,}",
            f"{row.share:.1%}",
            f"{row.bad_rate:.2%}",
            f"{row.profit:,.0f}",
        ]
    page.locator("input[name=approve]").fill("500")
    row = pd.read_csv(demo / "pack/tables/cutoff_steps.csv").set_index("cutoff").loc[500]
    assert shown(page, "approve") == [
        f"{row['approved']:,.0f}",
        f"{row['approval_rate']:.1%}",
        f"{row['bad_rate']:.2%}",
        f"{row['profit']:,.0f}",
    ]
    assert (page.input_value("input[name=decline]"), shown(page, "review")) == (
        "500",
        ["0", "0.0%", "–", "0"],
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert trouble == []


def test_the_explorer_counts_policy_rules(browser, ruled, tmp_path):
    (tmp_path / "report.html").write_text(ruled.render("report.html.j2", paper=False), "utf-8")
    page, _ = opened(browser, tmp_path, 1280)
    for row in ruled.tables["zones"].itertuples():
        assert shown(page, row.zone)[:2] == [f"{row.count:,.0f}", f"{row.share:.1%}"]


def test_the_page_is_complete_without_javascript(browser, demo):
    page, _ = opened(browser, demo / "pack", 1280, java_script_enabled=False)
    assert not page.locator("#explorer").is_visible()
    assert page.get_by_text("What each cut-off would do").is_visible()
    assert page.locator("nav .contents > li").count() == page.locator("section h2").count() > 12


def test_awkward_names_run_nothing_and_fit_a_phone(browser, awkward):
    page, trouble = opened(browser, awkward[1], 375)
    assert page.get_by_role("heading", name="<script>alert(1)</script>").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert trouble == []


def test_charts_fit_a_phone_and_give_their_values(browser, demo):
    page, trouble = opened(browser, demo / "pack", 390, has_touch=True)
    drawn = page.evaluate("""[...document.querySelectorAll('figure .drawing svg')]
        .map((svg) => [svg.getBoundingClientRect(), svg.viewBox.baseVal.width])
        .filter(([box]) => box.width).map(([box, units]) => [box.right, 10 * box.width / units])""")
    assert len(drawn) == page.locator("figure").count()
    assert all(right <= 390 and type_size >= 10 for right, type_size in drawn)

    figure = page.locator("figure", has_text="Housing: share")
    chart, reading = figure.locator(".drawing"), figure.locator(".reading")
    counts = pd.read_csv(demo / "pack/tables/bin_counts.csv").query("characteristic == 'housing'")
    first, second, *_, last = counts.sort_values("bin", kind="stable").itertuples()

    def reads(row):
        text, box = " ".join(reading.text_content().split()), reading.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 390
        return f"Bad rate {row.bad_rate:.2%}" in text and f"WOE {row.woe:.3f}" in text

    chart.focus()
    assert reads(first)
    page.keyboard.press("ArrowDown")
    assert reads(second)
    page.keyboard.press("End")
    assert reads(last)
    page.keyboard.press("Tab")
    assert reading.text_content() == ""
    assert not chart.evaluate("chart => chart.contains(document.activeElement)")
    for point_at in (page.mouse.move, page.touchscreen.tap):
        chart.focus()
        page.keyboard.press("End")
        ring = figure.locator(".ring").bounding_box()
        page.keyboard.press("Home")
        point_at(ring["x"] + 5, ring["y"] + 5)
        assert reads(last)
    assert trouble == []
