from functools import partial

import pytest
from playwright.sync_api import sync_playwright

from tests.documents.office import recalculated
from tests.helpers import need


@pytest.fixture(scope="session")
def worked(tmp_path_factory):
    """One profile for every workbook, since LibreOffice is slow to make one."""
    return partial(recalculated, folder=tmp_path_factory.mktemp("office"))


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=need("chromium"), args=["--disable-background-networking"]
        )


@pytest.fixture(scope="module")
def tab(browser):
    """One for all tests, since each takes a process."""
    return browser.new_page()


@pytest.fixture
def visit(browser, tab, tmp_path):
    """Open some HTML from a file. A script's error, or a breach of the page's policy, fails."""

    def opened(html, width=1280, scripts=True):
        path = tmp_path / f"{hash(html)}.html"
        path.write_text(html, encoding="utf-8")
        page = tab if scripts else browser.new_page(java_script_enabled=False)
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media="screen")
        page.goto(path.as_uri())
        return page

    trouble = []

    def note(event):
        if getattr(event, "type", "error") == "error":
            trouble.append(str(event))

    for event in ("pageerror", "console"):
        tab.on(event, note)
    yield opened
    for event in ("pageerror", "console"):
        tab.remove_listener(event, note)
    assert trouble == []
