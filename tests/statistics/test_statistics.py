"""Reference values, and agreement with other libraries and with row-by-row versions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import brier_score_loss, roc_auc_score

import scorecard_report as sr
from scorecard_report.statistics import calibration
from scorecard_report.statistics.discrimination import auc_fall_p, discrimination, paired_comparison
from scorecard_report.statistics.stability import psi
from tests.helpers import ROLES, book, score_counts

pytestmark = pytest.mark.usefixtures("no_folds", "no_exports")

rows = st.lists(
    st.tuples(st.integers(0, 8), st.integers(0, 5), st.integers(0, 1)), max_size=40
).map(lambda found: np.array([*found, (1, 2, 0), (3, 1, 0), (2, 2, 1), (0, 4, 1)]).T)


def test_wfns_as_published_by_proc():
    counts = score_counts(
        [5, 4, 3, 2, 1] * 2, [1] * 5 + [0] * 5, [2, 12, 1, 8, 18, 37, 20, 3, 8, 4]
    )
    found = discrimination(counts)
    assert found["auc"] == pytest.approx(0.823678861788618, abs=1e-14)
    assert found["auc_error"] ** 2 == pytest.approx(0.00146991470882363, abs=1e-16)
    assert auc_fall_p(0.9, found["auc"], found["auc_error"]) == pytest.approx(
        0.0232587158, abs=1e-10
    )


@given(rows)
def test_auc_and_ks_with_ties(found):
    score, _, bad = found
    ours = discrimination(score_counts(score, bad))
    assert ours["auc"] == pytest.approx(roc_auc_score(bad, -score))
    assert ours["ks"] == pytest.approx(
        stats.ks_2samp(score[bad == 0], score[bad == 1], method="asymp").statistic
    )


@given(rows)
def test_the_paired_test_equals_delong_over_all_pairs(found):
    ours, theirs, bad = found
    wins = [(np.sign(s[bad == 0][:, None] - s[bad == 1]) + 1) / 2 for s in (ours, theirs)]
    gap = wins[0] - wins[1]
    variance = (
        gap.mean(axis=1).var(ddof=1) / gap.shape[0] + gap.mean(axis=0).var(ddof=1) / gap.shape[1]
    )
    result = paired_comparison(score_counts(ours, bad).assign(incumbent=theirs))
    assert result["difference"] == pytest.approx(2 * gap.mean(), abs=1e-12)
    assert result["upper"] - result["difference"] == pytest.approx(
        2 * 1.959963985 * variance**0.5, abs=1e-8
    )


def test_jeffreys_and_binomial():
    assert calibration.jeffreys_p(1000, 15, 0.01) == pytest.approx(0.0632284289, abs=1e-10)
    assert calibration.jeffreys_p(200, 0, 0.005) == pytest.approx(0.8434795784, abs=1e-10)
    for defaults in (0, 1, 15):
        expected = stats.binomtest(defaults, 1000, 0.01, alternative="greater").pvalue
        assert calibration.binomial_p(1000, defaults, 0.01) == pytest.approx(expected)


def test_concentration_and_migration():
    before, after = np.array([[15, 20, 30, 20, 15], [5, 15, 60, 15, 5]]) / 100
    assert calibration.concentration(before)["herfindahl"] == pytest.approx(0.0449353535, abs=1e-10)
    found = calibration.concentration(after, before)
    assert list(found.values()) == pytest.approx([0.4460189409, 0.1195778241, 0.6], abs=1e-10)
    moves = np.array([[80, 10, 5], [8, 70, 12], [2, 18, 60]])
    assert list(calibration.bandwidths(moves).values()) == pytest.approx([32 / 42, 30 / 48])


def test_psi_reference_values():
    before, after = np.array([[10, 20, 40, 20, 10], [5, 15, 35, 25, 20]])
    assert psi(before, after, 100, 100, 0.05)["psi"] == pytest.approx(0.136190, abs=5e-7)
    assert psi(np.ones(10), np.ones(10), 1000, 1000, 0.05) == pytest.approx(
        {"psi": 0, "psi_critical": 0.033838}, abs=5e-7
    )
    disjoint = psi(np.array([500, 0]), np.array([0, 500]), 500, 500, 0.05)["psi"]
    assert disjoint == pytest.approx(2 * 0.999 * np.log(1000))


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99)), max_size=9))
def test_psi_is_finite_symmetric_and_never_negative(bands):
    a, b = np.array([*bands, (1, 1)]).T
    forward, back = (
        psi(a, b, a.sum(), b.sum(), 0.05)["psi"],
        psi(b, a, b.sum(), a.sum(), 0.05)["psi"],
    )
    assert 0 <= forward < 30
    assert forward == pytest.approx(back)


@pytest.fixture(scope="module")
def example():
    """A pack, and its rows with their results, to work every table out again."""
    frame, rng = book(12_000), np.random.default_rng(1)
    frame["part"] = np.where(frame.index % 2, "holdout", "development")
    frame["old_pd"] = np.round(frame["usage"] * 0.3 + 0.1 * rng.random(len(frame)), 3)
    frame["sex"] = np.where(rng.random(len(frame)) < frame["usage"], "m", "f")
    money = {
        "margin": 0.15,
        "loss_given_default": 0.6,
        "max_bad_rate": 0.1,
        "target_approval_rate": 0.5,
    }
    pack = sr.build(
        frame,
        **ROLES,
        column="part",
        incumbent="old_pd",
        segments="home",
        protected="sex",
        approve=450,
        decline=400,
        **money,
    )
    scored = frame.join(pack.card.decide(frame, points=True).drop(columns="id"))
    scored["profit"] = scored["amount"] * np.where(scored["bad"], -0.6, 0.15)
    return pack.tables, scored[scored["part"] == "development"], scored[scored["part"] == "holdout"]


def test_sample_grade_and_group_tables(example):
    tables, _, held = example
    row = tables["samples"].iloc[1]
    assert row["gini"] == pytest.approx(2 * roc_auc_score(held["bad"], -held["score"]) - 1)
    assert row["brier"] == pytest.approx(brier_score_loss(held["bad"], held["pd"]))
    grades = held.groupby("grade", observed=True).agg(
        n=("bad", "size"), d=("bad", "sum"), pd=("pd", "mean")
    )
    chi = (
        (grades["d"] - grades["n"] * grades["pd"]) ** 2
        / (grades["n"] * grades["pd"] * (1 - grades["pd"]))
    ).sum()
    assert row["hl_p"] == pytest.approx(stats.chi2.sf(chi, len(grades)))
    expected = stats.beta.cdf(grades["pd"], grades["d"] + 0.5, grades["n"] - grades["d"] + 0.5)
    assert tables["grades"].query("sample == 'holdout'")["jeffreys_p"].tolist() == pytest.approx(
        expected
    )
    aucs = [roc_auc_score(part["bad"], -part["score"]) for _, part in held.groupby("home")]
    assert tables["segments"]["auc"].tolist() == pytest.approx(aucs)
    approved = (held["score"] >= 450).groupby(held["sex"]).mean()
    assert tables["protected_groups"]["approval_ratio"].tolist() == pytest.approx(
        (approved / approved.max()).tolist()
    )
    assert "sex" not in set(tables["candidates"]["characteristic"])
    first = held[held["score"] < 450]["reason_1"].value_counts(normalize=True, dropna=False)
    assert tables["reasons"].set_index("code")["first"].to_dict() == pytest.approx(
        {k: v for k, v in first.items() if pd.notna(k)}
    )


def test_stability_tables(example):
    tables, development, held = example
    edges = [-np.inf, *tables["score_bands"].query("sample == 'holdout'")["from_score"][1:], np.inf]
    before, now = (
        pd.cut(f["score"], edges, right=False).value_counts(normalize=True)
        for f in (development, held)
    )
    assert tables["samples"]["psi"][1] == pytest.approx(
        ((now - before) * np.log(now / before)).sum()
    )
    for row in tables["stability"].itertuples():
        assert row.shift == pytest.approx(
            held[f"points_{row.characteristic}"].mean()
            - development[f"points_{row.characteristic}"].mean()
        )
    everyone = pd.concat([development, held])
    assert (
        tables["periods"]["rows"].tolist()
        == everyone.groupby(everyone["opened"].dt.to_period("Q")).size().tolist()
    )


def test_cut_off_tables(example):
    tables, _, held = example
    previous = np.inf
    for row in tables["cutoff_steps"].itertuples():
        approved = held[held["score"] >= row.cutoff]
        bad_exposure = approved["amount"][approved["bad"] == 1].sum()
        assert [
            row.approval_rate,
            row.bad_rate,
            row.marginal_bad_rate,
            row.bads_caught,
            row.goods_lost,
            row.exposure,
            row.profit,
            row.downside_profit,
        ] == pytest.approx(
            [
                len(approved) / len(held),
                approved["bad"].mean(),
                approved["bad"][approved["score"] < previous].mean(),
                1 - approved["bad"].sum() / held["bad"].sum(),
                1 - (1 - approved["bad"]).sum() / (1 - held["bad"]).sum(),
                approved["amount"].sum(),
                approved["profit"].sum(),
                approved["profit"].sum() - 0.5 * bad_exposure * (0.6 + 0.15),
            ]
        )
        previous = row.cutoff
    above = pd.DataFrame(
        {
            c: held[held["score"] >= c][["profit", "bad"]].agg({"profit": "sum", "bad": "mean"})
            for c in sorted(set(held["score"]))
        }
    ).T
    options = tables["cutoff_options"].set_index("option")["cutoff"]
    assert options["best_profit"] == above["profit"].idxmax()
    assert options["bad_rate_limit"] == above.index[above["bad"] <= 0.1].min()
    assert (
        (held["score"] > options["target_approval"]).mean()
        < 0.5
        <= (held["score"] >= options["target_approval"]).mean()
    )
    assert options["break_even"] == np.ceil(304.655470 + 72.134752 * np.log(0.6 / 0.15))
    assert (
        tables["zones"].set_index("zone")["count"].to_dict()
        == held["decision"].value_counts().to_dict()
    )


def test_swap_sets_against_an_incumbent_pd(example):
    tables, _, held = example
    sets, ours = tables["swap_sets"].set_index("set"), held["score"] >= 450
    theirs = (
        held["old_pd"] <= held["old_pd"].sort_values().iloc[int(sets["count"]["incumbent"]) - 1]
    )
    assert theirs.mean() == pytest.approx(ours.mean(), abs=0.003)
    assert sets["bads"][["swap_in", "swap_out"]].tolist() == [
        held["bad"][ours & ~theirs].sum(),
        held["bad"][~ours & theirs].sum(),
    ]
    assert tables["incumbent"]["incumbent_gini"][1] == pytest.approx(
        2 * roc_auc_score(held["bad"], held["old_pd"]) - 1
    )


def test_profit_per_loan_and_ties():
    frame = book()[["home", "bad"]]
    pack = sr.build(frame, "bad", holdout=0, gain_per_good=100, loss_per_bad=400)
    scores = pack.card.score(frame)
    assert pack.tables["cutoffs"]["cutoff"].tolist() == sorted(set(scores), reverse=True)
    assert pack.tables["gains"]["count"].tolist() == scores.value_counts().sort_index().tolist()
    assert pack.tables["cutoffs"]["profit"].iloc[-1] == np.where(frame["bad"], -400, 100).sum()


def test_sampling_weights_do_not_add_evidence():
    light, heavy = (
        sr.build(book().assign(w=w), **ROLES, weight="w").tables["samples"] for w in (1, 500)
    )
    columns = ["gini_lower", "jeffreys_p", "hl_p", "psi_critical"]
    pd.testing.assert_frame_equal(light[columns], heavy[columns])
