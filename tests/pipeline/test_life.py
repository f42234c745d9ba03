"""One card through its life: each command takes what the others wrote."""

import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.demo import demo_book
from tests.helpers import run


@pytest.mark.slow
def test_validate_recalibrate_trace_and_compare(demo, tmp_path):
    pack, data, second = demo / "pack", tmp_path / "new.csv", tmp_path / "second"
    demo_book(6000, seed=8).to_csv(data, index=False)
    run("recalibrate", pack, data, "--out", second, "--no-pdf")
    assert sr.verify(second, data).ok
    rows = sr.trace(second, data)
    counted = pd.read_csv(second / "tables/samples.csv").set_index("sample")["bads"]
    assert rows.groupby("sample")["bad"].sum()[counted.index].tolist() == counted.tolist()
    assert "learnt from are left out" in sr.compare(pack, second, data).conclusion
    review = sr.validate(second, data)
    assert "was not stated" in review.render("report.html.j2", paper=True)
