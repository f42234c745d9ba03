"""The rows of one id are counted together as evidence."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import scorecard_report as sr
from scorecard_report.book import ids
from tests.helpers import ROLES, SPLIT, book

pytestmark = pytest.mark.usefixtures("no_exports")

KINDS = ("copies", "few_repeat", "unequal", "some_differ", "independent", "weighted")


def panel(kind, accounts, seed, noise=0):
    """Accounts whose rows share their columns, and more or less of their outcomes."""
    rng = np.random.default_rng(seed)
    names = ["x0", "x1", *(f"n{i}" for i in range(noise))]
    frame = pd.DataFrame(rng.standard_normal((accounts, len(names))).round(2), columns=names)
    frame = frame.assign(id=frame.index, luck=rng.random(accounts), w=rng.uniform(1, 5, accounts))
    sizes = {"few_repeat": 1 + (rng.random(accounts) < 0.02), "copies": 6, "independent": 6}
    frame = frame.loc[frame.index.repeat(sizes.get(kind, rng.geometric(0.2, accounts)))]
    own = rng.random(len(frame)) < {"some_differ": 0.4, "weighted": 0.4, "independent": 1}.get(
        kind, 0
    )
    luck = np.where(own, rng.random(len(frame)), frame.pop("luck"))
    frame["bad"] = (luck < expit(-1.8 + 0.8 * frame["x0"] + 0.5 * frame["x1"])).astype(int)
    return frame.assign(w=frame["w"] if kind == "weighted" else 1.0).reset_index(drop=True)


PANEL = {"target": "bad", "id": "id", "weight": "w"}


def test_copies_of_a_row_add_no_evidence(tmp_path):
    frame = book()
    copies = frame.loc[frame.index.repeat(12)]
    once, often = sr.build(frame, **SPLIT), sr.build(copies, **SPLIT)
    assert once.results.facts["design_effects"] is None
    assert often.card.digest == once.card.digest
    figures = {
        "coefficients": ["coefficient", "std_error", "shrinkage"],
        "samples": ["effective_bads", "gini_lower", "psi_critical"],
        "stability": ["psi_critical"],
    }
    for name, columns in figures.items():
        pd.testing.assert_frame_equal(often.tables[name][columns], once.tables[name][columns])
    later = [sr.validate(once.card, f).tables["samples"].iloc[-1] for f in (frame, copies)]
    assert later[1]["gini_lower"] == pytest.approx(later[0]["gini_lower"])
    assert later[1]["effective_rows"] == pytest.approx(later[0]["effective_rows"], rel=0.2)
    folder = often.write(tmp_path / "pack", pdf=False)
    assert "12.00 for bads" in (folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("kind", KINDS)
def test_errors_are_near_statsmodels_clustered_ones(kind):
    frame = panel(kind, 6000, 1)
    frame[["x0", "x1"]] = (frame[["x0", "x1"]] > 0).astype(int)
    card = sr.fit(frame, **PANEL)
    exog = sm.add_constant(frame[card.characteristics])
    model = sm.GLM(frame["bad"], exog, sm.families.Binomial(), var_weights=frame["w"])
    z = model.fit(cov_type="cluster", cov_kwds={"groups": frame["id"]}).tvalues[1:]
    assert (-card.tables["coefficients"]["z"][1:]).tolist() == pytest.approx(z.tolist(), rel=0.2)


@pytest.mark.parametrize("kind", KINDS)
def test_noise_stays_out(kind):
    cards = [sr.fit(panel(kind, 2000, seed, noise=10), **PANEL) for seed in range(5)]
    assert all("x0" in card.characteristics for card in cards)
    assert sum(name[0] == "n" for card in cards for name in card.characteristics) <= 4


@pytest.mark.slow
def test_the_gini_interval_covers():
    kind = "weighted"  # with unequal rows, and outcomes that partly differ
    everyone = panel(kind, 40_000, 0)
    card = sr.fit(everyone, **PANEL)
    truth = roc_auc_score(everyone["bad"], -card.score(everyone), sample_weight=everyone["w"])
    tables = [sr.validate(card, panel(kind, 800, s)).tables["samples"] for s in range(1, 21)]
    z = np.array([(t["auc"].iloc[-1] - truth) / t["auc_error"].iloc[-1] for t in tables])
    assert (abs(z) < 1.96).sum() >= 17
    assert z.std() > 0.6


def test_the_effective_numbers_give_the_clustered_variance(monkeypatch):
    monkeypatch.setattr(ids, "ROWS_AT_ONCE", 2000)
    frame = panel("weighted", 2000, 2)
    blank = frame.index % 5 == 0
    pack = sr.build(frame.assign(id=frame["id"].mask(blank)), **PANEL, holdout=0)
    owner = frame["id"].mask(blank, -1 - frame.index.to_series())
    sides = frame.pivot_table("w", owner, "bad", "sum", fill_value=0)
    shares, facts = sides / sides.sum(), pack.results.facts
    assert 1 / facts["effective_goods"] + 1 / facts["effective_bads"] == pytest.approx(
        ((shares[0] - shares[1]) ** 2).sum()
    )
    by_id = sides.sum(axis=1)
    assert pack.tables["samples"]["effective_count"][0] == pytest.approx(
        by_id.sum() ** 2 / (by_id**2).sum()
    )
    assert facts["ids"]["ids"] == frame["id"][~blank].nunique()


def test_a_month_with_one_row_an_id_loses_nothing():
    frame = book(2000)
    months = pd.concat(frame.assign(opened=f"2025-0{month}-01") for month in range(1, 7))
    tables = sr.validate(sr.fit(book(), **ROLES), months).tables
    assert tables["periods"]["effective_count"].tolist() == pytest.approx([2000] * 6)
    assert tables["samples"]["effective_count"].iloc[-1] == pytest.approx(2000)


def test_repeated_rejects_add_no_evidence():
    frame = book(9000)
    declined = frame["usage"] + frame["noise"] / 4 > 0.8
    once, often = (
        sr.fit(rows[~declined[rows.index]], **ROLES, rejects=rows[declined[rows.index]])
        for rows in (frame, frame.loc[frame.index.repeat(4)])
    )
    assert often.digest == once.digest
    pd.testing.assert_frame_equal(often.tables["coefficients"], once.tables["coefficients"])


def test_twelve_rows_are_one_person():
    frame = book(3000)
    frame.loc[:4, "home"] = "care of a named person"
    pack = sr.build(frame.loc[frame.index.repeat(12)], **ROLES, holdout=0, segments=["home"])
    assert "home" in pack.card.characteristics
    assert not any("named person" in table.to_csv() for table in pack.tables.values())


def test_a_few_bad_accounts_are_too_few():
    frame = book(60)
    with pytest.raises(sr.ScorecardError, match=f"{frame['bad'].sum()} bads.*rows of each 'id'"):
        sr.fit(frame.loc[frame.index.repeat(12)], **ROLES)
