"""Time the workbench in Chromium, from the release of a cut to the painted page."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from statistics import median
from threading import Event, Thread

import psutil
from playwright.sync_api import sync_playwright

MOVES = 7
# The page says "redrawn" once for the bins, and again for the card.
TIMED = """(act) => new Promise((done) => {
  const times = [], start = performance.now();
  document.addEventListener("redrawn", function note() {
    requestAnimationFrame(() => setTimeout(() => {
      times.push((performance.now() - start) / 1000);
      if (times.length === 2) done(times);
    }));
    if (note.seen) document.removeEventListener("redrawn", note);
    note.seen = true;
  });
  const control = document.querySelector(act.selector);
  if (act.key) {
    control.dispatchEvent(new KeyboardEvent("keydown", { key: act.key, bubbles: true }));
    document.dispatchEvent(new Event("lostpointercapture"));
  } else control.click();
})"""


class Sitting:
    def __init__(self, page, address, process):
        self.page, self.address, self.peak = page, address, 0
        self.over = Event()
        Thread(target=self._weigh, args=[process], daemon=True).start()

    def _weigh(self, process):
        while not self.over.wait(0.05):
            self.peak = max(self.peak, process.memory_info().rss / 1e9)

    def open(self, query="", until="#card h2"):
        start = time.perf_counter()
        self.page.goto(self.address + query)
        self.page.wait_for_selector(until)
        return time.perf_counter() - start

    def rest(self):
        start = time.perf_counter()
        self.page.wait_for_selector(".refitting, [data-waiting]", state="detached")
        return time.perf_counter() - start

    def times(self, acts):
        """The medians of the seconds until the bins are drawn, and until the card is."""
        found = []
        for act in acts:
            self.rest()
            found.append(self.page.evaluate(TIMED, act))
            assert not self.page.inner_text("#notice")
        return [median(column) for column in zip(*found, strict=True)]

    def move_a_cut(self):
        """Of the first number in the card that has two."""
        self.open()
        for link in self.page.eval_on_selector_all("#card a", "all => all.map(a => a.search)"):
            self.open(link)
            if self.page.locator("#handle-1").count():
                break
        keys = ["ArrowLeft", "ArrowRight"] * MOVES
        if self.page.get_attribute("#handle-0", "aria-valuenow") == self.page.get_attribute(
            "#handle-0", "aria-valuemin"
        ):
            keys.reverse()
        return self.times({"selector": "#handle-0", "key": key} for key in keys[:MOVES])


@contextmanager
def sitting(settings, data, roles):
    """A workbench in a process of its own, once it has its first card."""
    lines = (f"{key} = {json.dumps(x)}\n" for key, x in ({"path": str(data)} | roles).items())
    settings.write_text("[data]\n" + "".join(lines))
    command = [sys.executable, "-m", "scorecard_report", "edit", settings, "--no-browser"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stdout if line.startswith("http")).strip()
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1280, "height": 900})
                page.set_default_timeout(600_000)
                held = Sitting(page, address, process)
                held.open()
                yield held
                held.over.set()
        finally:
            process.terminate()
