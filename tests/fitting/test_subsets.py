"""The best card of a size, and what each characteristic adds, against fits of every subset."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

import scorecard_report as sr
from scorecard_report.book.book import KeptParts
from scorecard_report.fitting import fit, selection
from scorecard_report.pipeline.opening import open_sources
from scorecard_report.reading import source
from scorecard_report.results.contributions import contribution_table
from scorecard_report.settings import Settings
from tests.fitting.test_open_fit import edit_and_compare
from tests.fitting.test_selection import reasons
from tests.helpers import SPLIT, book


def overlapping(seed, rows=3000, strength=1.0):
    """Columns that share three causes, so that the strongest alone are not the best together."""
    rng = np.random.default_rng(seed)
    causes = rng.standard_normal((rows, 3))
    seen = causes[:, [0, 0, 0, 1, 1, 2, 2]] + rng.uniform(0.5, 1, 7) * rng.standard_normal(
        (rows, 7)
    )
    risk = 1 / (1 + np.exp(1.5 - strength * causes @ [1.1, 0.8, 0.7]))
    return pd.DataFrame(seen).add_prefix("x").assign(bad=(rng.random(rows) < risk).astype(int))


def opened(frame, **options):
    settings = Settings().changed(target="bad", holdout=0, **options)
    return fit.OpenFit(open_sources(frame, settings, None)[0])


def regression(fitted, frame, names):
    woe = {
        c.name: c.woe[np.searchsorted(c.bins.cuts, frame[c.name], side="right")]
        for c in map(fitted.binned.candidates.get, names)
    }
    exog = pd.DataFrame(woe, frame.index).assign(one=1.0)
    return sm.GLM(frame["bad"], exog, sm.families.Binomial(), freq_weights=frame.get("w")).fit()


@pytest.mark.parametrize(("seed", "size", "forced"), [(0, 1, []), (1, 2, ["x6"]), (2, 3, [])])
def test_the_card_is_the_best_of_its_size(seed, size, forced):
    frame = overlapping(seed)
    fitted = opened(frame, max_characteristics=size, force_in=forced).fitted
    names = list(fitted.binned.candidates)
    every = [set(one) for one in combinations(names, size) if set(forced) <= set(one)]
    best = max(every, key=lambda one: regression(fitted, frame, one).llf)
    assert set(fitted.scaled.card.characteristics) == best
    assert "no_room" in {verdict.reason for verdict in fitted.verdicts.values()}
    if size == 3:
        assert best != set(sorted(names, key=lambda n: fitted.binned.candidates[n].iv)[-size:])


def test_a_candidate_that_lost_to_a_correlation_may_come_back():
    rng = np.random.default_rng(0)
    a, b, c, d = rng.standard_normal((4, 8000))
    bad = rng.random(8000) < 1 / (1 + np.exp(1.5 - a - b - 0.25 * c))
    frame = pd.DataFrame({"mixed": a + 0.4 * b + 0.3 * d, "a": a, "b": b, "c": c, "bad": bad})
    assert reasons(sr.fit(frame, "bad"))["a"] == "correlation"
    assert set(sr.fit(frame, "bad", max_characteristics=2).characteristics) == {"a", "b"}


def test_a_limit_that_is_not_reached_or_is_filled_by_force():
    frame = overlapping(0)
    assert sr.fit(frame, "bad", max_characteristics=8).digest == sr.fit(frame, "bad").digest
    assert sr.fit(frame, "bad", max_characteristics=1, force_in="x6").characteristics == ["x6"]


def test_the_same_card_in_batches_in_rounds_and_after_an_edit(monkeypatch):
    frame = overlapping(3).assign(twin=lambda f: f["x0"])
    held = opened(frame, max_characteristics=3)
    whole = held.fitted.scaled.card
    edit_and_compare(held, frame, whole.characteristics[0], cuts=[2.0])
    assert held.fitted.scaled.card.characteristics != whole.characteristics
    monkeypatch.setattr(source, "BATCH_ROWS", 700)
    monkeypatch.setattr(source, "PIECE_ROWS", 300)
    monkeypatch.setattr(selection, "AT_ONCE", 3)
    assert opened(frame, max_characteristics=3).fitted.scaled.card.digest == whole.digest


def test_folds_and_rejects_keep_to_the_size():
    rejects = overlapping(1, 500).drop(columns="bad")
    pack = sr.build(overlapping(0), "bad", max_characteristics=2, rejects=rejects)
    assert len(pack.card.characteristics) == 2
    assert set(pack.tables["folds"]["characteristics"]) == {2}
    assert "fitted development best" in pack.render("report.html.j2", paper=True)


@pytest.mark.parametrize(("strength", "weighted"), [(1, True), (4, False)])
def test_each_gini_is_that_of_a_refit(strength, weighted, monkeypatch):
    frame, passes, add_up = overlapping(0, strength=strength), [], KeptParts.add_up
    if weighted:
        frame["w"] = np.random.default_rng(0).integers(1, 5, len(frame))
    held = opened(frame, weight="w" if weighted else None)
    monkeypatch.setattr(KeptParts, "add_up", lambda *given: passes.append(1) or add_up(*given))
    fitted = held.with_contributions()
    table = contribution_table(fitted.contributions)
    names = table["characteristic"].tolist()
    assert sorted(names) == sorted(fitted.scaled.card.characteristics)
    assert len(passes) <= 12

    def gini(subset):
        risk = regression(fitted, frame, subset).fittedvalues
        return 2 * roc_auc_score(frame["bad"], risk, sample_weight=frame.get("w")) - 1

    so_far = [gini(names[: i + 1]) for i in range(len(names))]
    without = np.array([gini(set(names) - {name}) for name in names])
    np.testing.assert_allclose(table["gini"], so_far, atol=1e-4)
    np.testing.assert_allclose(table["loss"], so_far[-1] - without, atol=1e-4)
    assert names[0] == max(names, key=lambda name: regression(fitted, frame, [name]).llf)


def test_a_build_prints_them_and_a_fit_does_not_work_them_out(built, monkeypatch):
    table, development = built.tables["contributions"], built.tables["samples"].iloc[0]
    assert table["gini"].iloc[-1] == pytest.approx(development["gini"], abs=0.002)
    page = " ".join(built.render("report.html.j2", paper=True).split())
    assert f"would lose the most ({table['loss'].max():.4f})" in page
    assert "measured on the development sample" in page
    monkeypatch.delattr(fit, "contributions_of")
    assert "contributions" not in sr.fit(book(2000), **SPLIT).tables
