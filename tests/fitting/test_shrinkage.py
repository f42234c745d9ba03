"""PDs that hold on new loans, and the two stated rates."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import logit

import scorecard_report as sr
from scorecard_report.settings import parse_settings
from tests.helpers import ROLES, SPLIT, book, statuses

pytestmark = pytest.mark.usefixtures("no_folds", "no_exports")

MONEY = {"gain_per_good": 100, "loss_per_bad": 600}


def slope(card, frame):
    log_odds = sm.add_constant(logit(card.decide(frame)["pd"].to_numpy(float)))
    return sm.Logit(frame["bad"].to_numpy(), log_odds).fit(disp=0).params[1]


def test_the_slope_on_new_loans_is_near_one_where_the_textbook_card_is_too_sure():
    new = book(40_000, seed=99)
    shrunk, textbook = (
        np.mean(
            [slope(sr.fit(book(1500, seed), **ROLES, shrinkage=how), new) for seed in range(12)]
        )
        for how in ("auto", "none")
    )
    assert 0.93 < shrunk < 1.1
    assert textbook < 0.88


@pytest.mark.parametrize("how", ["auto", "none"])
def test_the_factors_follow_from_the_printed_figures(how):
    card = sr.fit(book(), **ROLES, shrinkage=how)
    terms, scale = card.tables["coefficients"].set_index("characteristic"), card.data.scale
    intercept = terms["coefficient"][""] * terms["shrinkage"][""]
    assert card.data.base_points == round(scale.offset - scale.factor * intercept)
    assert card.decide(book())["pd"].mean() == pytest.approx(book()["bad"].mean(), rel=0.01)
    about = card.tables["candidates"].set_index("characteristic").loc[card.characteristics]
    factors = 1 - about["optimism"] / about["chi_square"] if how == "auto" else about["iv"] ** 0
    assert terms["shrinkage"].drop("").tolist() == pytest.approx(factors.tolist())
    unshrunk = sr.fit(book(), **ROLES, shrinkage="none").tables["coefficients"]
    assert terms["coefficient"].tolist() == unshrunk["coefficient"].tolist()


def test_a_long_run_rate_moves_the_pds_and_nothing_else():
    plain, moved = (
        sr.build(book(12_000), **SPLIT, **MONEY, **more) for more in ({}, {"long_run_rate": 0.05})
    )
    samples = moved.tables["samples"]
    assert samples["pd"][0] == pytest.approx(0.05, rel=0.01)
    same = ["bad_rate", "bads", "gini", "psi"]
    pd.testing.assert_frame_equal(samples[same], plain.tables["samples"][same])
    same = ["approved", "bad_rate", "profit"]
    pd.testing.assert_frame_equal(moved.tables["cutoffs"][same], plain.tables["cutoffs"][same])
    assert samples["tested_pd"].tolist() == pytest.approx(
        plain.tables["samples"]["pd"].tolist(), rel=0.02
    )
    assert statuses(moved)["calibration"] == "pass"
    assert "estated" not in moved.render("committee.html.j2", paper=True)


@pytest.fixture(scope="module")
def oversampled():
    whole = book(60_000, intercept=-4.5, effect=2)
    half = pd.concat([whole[whole["bad"] == 1], whole[whole["bad"] == 0][: whole["bad"].sum()]])
    rate = whole["bad"].mean()
    return whole, sr.build(half, **ROLES, bad=1, **MONEY, population_bad_rate=rate, approve=500)


def test_a_population_rate_restates_as_weights_do_and_shows_what_happened(oversampled):
    whole, pack = oversampled
    everyone = pack.tables["cutoff_options"].set_index("option").loc["everyone"]
    holdout = pack.tables["samples"].set_index("sample").loc["holdout"]
    assert everyone["observed_profit"] == 100 * holdout["goods"] - 600 * holdout["bads"]
    assert (
        everyone["observed_bad_rate"]
        == holdout["observed_bad_rate"]
        == pytest.approx(0.5, abs=0.03)
    )
    assert everyone["bad_rate"] == pytest.approx(whole["bad"].mean(), rel=0.1)
    scores = pack.card.score(whole)
    assert holdout["approval_rate"] == pytest.approx((scores >= 500).mean(), abs=0.05)
    assert holdout["mean_score"] == pytest.approx(scores.mean(), abs=15)
    for name in ("report", "committee"):
        page = pack.render(f"{name}.html.j2", paper=True)
        assert "As observed" not in page
        assert page.count("Profit, restated") == page.count("Profit, observed") > 0


def test_the_real_book_is_no_shift_from_an_oversampled_one(oversampled):
    review = sr.validate(oversampled[1].card, book(20_000, seed=1, intercept=-4.5, effect=2))
    assert review.tables["samples"]["psi"].iloc[-1] < 0.02
    assert review.tables["stability"].query("sample == 'current'")["psi"].max() < 0.02


def test_settings_of_version_1_keep_their_meaning():
    old = parse_settings(
        b"format_version = 1\n[calibration]\nlong_run_rate = 0.04", "a.toml"
    ).calibration
    assert (old.shrinkage, old.population_bad_rate, old.long_run_rate) == ("none", 0.04, None)
