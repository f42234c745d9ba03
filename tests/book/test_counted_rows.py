"""A row with a count is split into development and hold-out loan by loan."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import scorecard_report as sr
from scorecard_report.book.counted_rows import loans_drawn
from scorecard_report.reading import source
from tests.helpers import book, statuses

pytestmark = pytest.mark.usefixtures("no_exports")

COUNTED = {"target": "bad", "weight": "n", "weight_type": "frequency"}


@pytest.fixture(scope="module")
def loans():
    frame = book(40_000)
    return frame[["home", "bad"]].assign(usage=(frame["usage"] * 4).round(), old=frame["noise"] > 1)


@pytest.fixture(scope="module")
def counted(loans):
    return loans.groupby(list(loans)).size().rename("n").reset_index()


@pytest.mark.parametrize("count", [0.4, 1, 2.5, 7, 100, 101, 10**7])
def test_the_draw_is_binomial(count):
    drawn = loans_drawn(np.arange(20_000), np.full(20_000, float(count)), 0.3, 1)
    variance = binom.var(int(count), 0.3) + (count % 1) ** 2 * 0.21
    assert 0 <= drawn.min() <= drawn.max() <= count
    assert drawn.mean() == pytest.approx(0.3 * count, abs=4 * (variance / 20_000) ** 0.5)
    assert drawn.var() == pytest.approx(variance, rel=0.05)


@pytest.mark.parametrize("numbered", [None, "row", "cell"])
def test_counted_rows_test_as_their_loans_do(loans, counted, numbered, monkeypatch):
    numbers = {"row": counted.index, "cell": counted.groupby(["home", "usage", "old"]).ngroup()}
    frame = counted.assign(no=numbers[numbered]) if numbered else counted
    options = COUNTED | {"id": numbered and "no"}
    pack = sr.build(frame, **options)
    ours, theirs = (p.tables["samples"] for p in (pack, sr.build(loans, "bad")))
    assert ours[["count", "bads"]].sum().tolist() == [len(loans), loans["bad"].sum()]
    assert ours["count"][1] == pytest.approx(12_000, abs=300)
    assert ours["gini"][1] == pytest.approx(theirs["gini"][1], abs=0.04)
    assert ours["auc_error"][1] == pytest.approx(theirs["auc_error"][1], rel=0.05)
    assert statuses(pack)["overlap"] == "not_assessed"
    monkeypatch.setattr(source, "BATCH_ROWS", 7)
    pd.testing.assert_frame_equal(sr.build(frame, **options).tables["samples"], ours)


def test_the_waterfall_reconciles_and_the_pack_verifies(counted, tmp_path):
    frame = pd.concat([counted, counted.assign(n=1), counted.head(2).assign(n=0)])
    rule = {"column": "usage", "above": 3, "reason": "Policy"}
    pack = sr.build(frame, **COUNTED, exclusions=[rule])
    steps = pack.tables["waterfall"].set_index("step")["rows"]
    assert steps["source"] == len(frame) == steps.drop("source").sum()
    assert steps["exclusion"] == (frame["usage"] > 3).sum()
    samples = pack.tables["samples"].set_index("sample")
    assert samples["rows"].tolist() == (steps[samples.index] + steps["shared"]).tolist()
    assert samples["count"].sum() == frame["n"][frame["usage"] <= 3].sum()
    folder = pack.write(tmp_path / "pack", pdf=False)
    assert "loan by loan" in (folder / "report.html").read_text(encoding="utf-8")
    assert sr.verify(folder, frame).differences == []


def test_counts_of_one_change_nothing():
    frame = book().drop(columns="id")
    ours, theirs = sr.build(frame.assign(n=1), **COUNTED), sr.build(frame, "bad")
    assert ours.card.digest == theirs.card.digest
    for name in ("waterfall", "samples"):
        pd.testing.assert_frame_equal(ours.tables[name], theirs.tables[name])


def test_counted_rejects_are_split_too(counted):
    rejects = counted[counted["usage"] >= 3].drop(columns="bad")
    pack = sr.build(counted, **COUNTED, rejects=rejects)
    in_development = pack.tables["reject_populations"]["count"][1]
    assert in_development / rejects["n"].sum() == pytest.approx(0.7, abs=0.02)
    assert pack.results.facts["rejects"]["rows"] == len(rejects)
