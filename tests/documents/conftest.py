import pytest
from playwright.sync_api import sync_playwright

from tests.helpers import need


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=need("chromium"), args=["--disable-background-networking"]
        )


@pytest.fixture
def visit(browser, tmp_path):
    """Open some HTML from a file. A script's error, or a breach of the page's policy, fails."""
    pages, trouble = [], []

    def opened(html, width=1280, **options):
        path = tmp_path / f"{len(pages)}.html"
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        pages.append(page)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda line: line.type == "error" and trouble.append(line.text))
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert trouble == []
