import numpy as np
import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.card.scale import Scale
from tests.helpers import ROLES, SPLIT, book, naive_points, naive_scores, run_apart

pytestmark = pytest.mark.usefixtures("no_folds")


def test_reference_scales():
    default = Scale(points=600, good_to_bad_odds=60, pdo=50)
    assert (default.factor, default.offset) == pytest.approx((72.134752, 304.655470), abs=5e-7)
    assert default.pd(np.array([550, 600, 650])) == pytest.approx([1 / 31, 1 / 61, 1 / 121])
    siddiqi = Scale(points=600, good_to_bad_odds=50, pdo=20)
    assert (siddiqi.factor, siddiqi.offset) == pytest.approx((28.853901, 487.122876), abs=5e-7)


def test_points_follow_from_the_printed_figures(built):
    terms = built.tables["coefficients"].set_index("characteristic")
    slopes = terms["coefficient"] * terms["shrinkage"]
    bins = built.tables["bins"].dropna(subset="points")
    exact = -72.134752 * bins["characteristic"].map(slopes) * bins["woe"]
    assert bins["points"].tolist() == exact.round().tolist()
    base = 304.655470 - 72.134752 * slopes[""]
    assert built.card.data.base_points == round(base)
    errors = (bins["points"] - exact).groupby(bins["characteristic"])
    worst = max(abs(round(base) - base + side.sum()) for side in (errors.min(), errors.max()))
    assert built.results.facts["rounding_error"] == pytest.approx(worst, abs=1e-5)


def test_a_naive_scorer_reproduces_every_score(written, awkward):
    for frame, pack in ((book(seed=9), written), awkward):
        assert (
            sr.load(pack).score(frame).tolist()
            == naive_scores(pack / "tables/scorecard.csv", frame).tolist()
        )


def test_clipping_is_counted_and_leaves_the_pd_alone():
    frame = book()
    free, clipped = (
        sr.build(frame, **ROLES, holdout=0, **more) for more in ({}, {"range": [350, 500]})
    )
    before, after = free.card.decide(frame), clipped.card.decide(frame)
    assert after["score"].equals(before["score"].clip(350, 500))
    assert after["pd"].equals(before["pd"])
    moved = (after["score"] != before["score"]).sum()
    assert (
        moved
        == clipped.tables["samples"]["clipped_rows"].sum()
        == (after["flags"] == "clipped").sum()
        > 0
    )


def test_reasons_against_a_plain_ranking(awkward):
    frame, pack = awkward
    card = sr.load(pack)
    _, points = naive_points(pack / "tables/scorecard.csv", frame)
    terms = {term.name: term for term in card.data.terms}
    found = card.decide(frame, points=True)
    for i in range(300):
        short = {name: round(terms[name].reference - points[name][i], 6) for name in terms}
        ranked = [
            terms[n].reason_code for n in sorted(short, key=lambda n: -short[n]) if short[n] > 0
        ][:4]
        assert found.loc[i, [f"reason_{k}" for k in range(1, 5)]].dropna().tolist() == ranked
    assert found["points_flag"].tolist() == points["flag"].tolist()


@pytest.mark.parametrize("reference", ["all", "cutoff"])
def test_reason_references_are_mean_points(reference):
    frame = book()
    own = {"usage": {"reason_code": 7, "reason_text": "Cards near their limits"}}
    card = sr.fit(frame, **ROLES, approve=450, reason_reference=reference, characteristics=own)
    scored = card.decide(frame, points=True)
    pool = scored if reference == "all" else scored[scored["score"].between(450, 474)]
    for term in card.data.terms:
        assert term.reference == pytest.approx(pool[f"points_{term.name}"].mean(), abs=1e-3)
    assert set(scored["reason_1_text"][scored["reason_1"] == "7"]) == {"Cards near their limits"}


def test_zones_and_the_lenders_grades():
    frame = book()
    grades = [
        {"name": "low", "max_pd": 0.05},
        {"name": "mid", "max_pd": 0.2},
        {"name": "high", "max_pd": 1},
    ]
    scored = sr.fit(frame, **ROLES, approve=470, decline=400, grades=grades).decide(frame)
    assert {400, 470} <= set(scored["score"])
    decisions = pd.cut(
        scored["score"], [0, 399, 469, 2000], labels=["decline", "review", "approve"]
    )
    assert scored["decision"].tolist() == decisions.tolist()
    assert (
        scored["grade"].tolist()
        == pd.cut(scored["pd"], [0, 0.05, 0.2, 1], labels=["low", "mid", "high"]).tolist()
    )


def test_without_settings_the_cut_offs_are_proposals_that_fit_the_book():
    frame = book()
    card = sr.fit(frame, **ROLES)
    assert card.data.zones.proposed
    shares = card.decide(frame)["decision"].value_counts(normalize=True).to_dict()
    assert shares == pytest.approx({"approve": 0.8, "review": 0.1, "decline": 0.1}, abs=0.01)


def test_a_population_rate_undoes_oversampling():
    whole = book(120_000, intercept=-4)
    sampled = whole[(whole["bad"] == 1) | (whole["id"] % 8 == 0)]
    rate = whole["bad"].mean()
    pack = sr.build(sampled, **SPLIT, population_bad_rate=rate)
    assert sampled["bad"].mean() > 5 * rate
    assert pack.card.decide(whole)["pd"].mean() == pytest.approx(rate, rel=0.05)
    assert pack.tables["cutoffs"]["bad_rate"].iloc[-1] == pytest.approx(rate, rel=0.1)
    assert pack.findings.set_index("code")["status"]["calibration"] == "pass"


def test_a_saved_card_scores_the_same_in_a_new_process(tmp_path, loans):
    card = sr.fit(loans, **ROLES, scaling={"points": 200, "good_to_bad_odds": 19, "pdo": 20})
    card.save(tmp_path / "model.json")
    run_apart("score", tmp_path / "model.json", loans, "--out", tmp_path / "scores.csv")
    found, expected = (
        pd.read_csv(tmp_path / "scores.csv"),
        card.decide(loans),
    )
    assert list(found)[:5] == ["id", "score", "pd", "grade", "decision"]
    pd.testing.assert_frame_equal(found[["score", "pd"]], expected[["score", "pd"]], rtol=1e-12)


def test_cards_and_packs_display_in_a_notebook(built):
    assert "rent" in built.card._repr_html_()
    assert built._repr_html_().startswith("<iframe")
    assert "Hold-out" in repr(built)
    assert all(isinstance(table, pd.DataFrame) for table in built.tables.values())
