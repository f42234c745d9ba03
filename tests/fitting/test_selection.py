import numpy as np
import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.binning.columns import bin_columns
from scorecard_report.book.opening import open_book
from scorecard_report.fitting.fit import NothingUsable
from scorecard_report.reading.frames import FrameSource
from scorecard_report.settings import Settings
from tests.helpers import ROLES, book, statuses


def reasons(card):
    return card.tables["candidates"].set_index("characteristic")["reason"].to_dict()


def noise(seed, rows, columns):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((rows, columns))).add_prefix("x")
    return frame.assign(bad=rng.random(rows) < 0.2)


def test_every_candidate_has_a_reason():
    found = reasons(sr.fit(book(), **ROLES))
    assert found == dict.fromkeys(("income", "usage", "arrears", "home"), "kept") | {
        "noise": "low_iv"
    }


def test_what_must_not_enter_is_left_out_and_named():
    frame, rng = book(600), np.random.default_rng(0)
    frame = frame.sort_values(
        "bad", ignore_index=True
    )  # so that a row number gives the outcome away
    frame = frame.assign(
        levels=[f"level {i}" for i in rng.integers(0, 200, 600)],
        n=np.arange(600),
        account_id=rng.permutation(10**6)[:600],
        remark=[f"customer said {i}" for i in range(600)],
        copy=np.where(np.arange(600) % 150 == 0, 1 - frame["bad"], frame["bad"]),
        words=frame["bad"].map({0: "paid", 1: "lost"}),
        usage_again=frame["usage"],
        nothing=np.nan,
        same="x",
        closed=frame["opened"].astype(str),
        listed=[[1]] * 600,
    )
    found = reasons(sr.fit(frame, **ROLES))
    assert {name: found[name] for name in frame.columns[9:]} == {
        **{
            "levels": "free_text",
            "n": "identifier",
            "account_id": "identifier",
            "remark": "free_text",
        },
        **{"copy": "copies_outcome", "words": "copies_outcome", "usage_again": "duplicate"},
        **{"nothing": "empty", "same": "constant", "closed": "date", "listed": "constant"},
    }


def test_a_copy_of_a_rare_outcome_is_seen_though_it_is_below_the_minimum_bin():
    frame = book(20_000, intercept=-5.5)
    assert frame["bad"].mean() < 0.015
    assert (
        reasons(sr.fit(frame.assign(loss=frame["bad"] * frame["amount"]), **ROLES))["loss"]
        == "copies_outcome"
    )


def test_columns_that_only_together_give_the_outcome_away():
    rng = np.random.default_rng(0)
    a, b, c = rng.random((3, 3000)) < 0.12
    card = sr.fit(
        pd.DataFrame({"a": a, "b": b, "c": c, "d": a ^ (rng.random(3000) < 0.3), "bad": a | b | c}),
        "bad",
        characteristics={name: {"max_bins": 2} for name in "abc"},  # or they stay out as leaks
    )
    assert "separates" in reasons(card).values()


def test_whole_numbers_that_repeat_are_not_a_row_number():
    rng = np.random.default_rng(0)
    x = rng.integers(20_000, 25_000, 5000)
    assert sr.fit(
        pd.DataFrame({"x": x, "bad": rng.random(5000) < (x - 20_000) / 10_000}), "bad"
    ).characteristics == ["x"]


@pytest.mark.slow
def test_pure_noise_lets_in_under_one_column_in_fifty():
    def admitted(seed):
        try:
            return len(sr.fit(noise(seed, 1000, 50), "bad").characteristics)
        except NothingUsable:
            return 0

    assert np.mean([admitted(seed) for seed in range(20)]) < 1


@pytest.mark.slow
def test_the_p_value_against_noise_allows_for_the_search():
    frame = noise(0, 1500, 800)
    opened = open_book(FrameSource(frame), Settings().changed(target="bad", holdout=0))
    chances = np.array(
        [c.noise_p for c in bin_columns(opened, list(frame)[:-1]).candidates.values()]
    )
    assert 0.005 < (chances < 0.05).mean() < 0.075


def test_a_flag_that_is_protective_given_another_never_gets_reversed_points():
    rng = np.random.default_rng(0)
    first = rng.random(20_000) < 0.4
    second = np.where(rng.random(20_000) < 0.2, ~first, first)
    frame = pd.DataFrame({"first": first, "second": second})
    frame["bad"] = rng.random(20_000) < 1 / (1 + np.exp(2.5 - 2.5 * first + 0.7 * second))
    assert reasons(sr.fit(frame, "bad"))["second"] == "wrong_sign"
    forced = sr.build(frame, "bad", force_in=["second"])
    assert "second" in forced.card.characteristics
    assert statuses(forced)["signs"] == "fail"


def test_correlation_vif_trend_and_forcing():
    frame, rng = book(20_000), np.random.default_rng(0)
    frame["near"] = frame["usage"] + 0.05 * rng.standard_normal(len(frame))
    assert reasons(sr.fit(frame, **ROLES))["near"] == "correlation"
    assert reasons(sr.fit(frame, **ROLES, max_correlation=1))["near"] == "vif"
    found = reasons(
        sr.fit(
            frame,
            **ROLES,
            force_in=["noise", "amount"],
            force_out=["home", "near"],
            characteristics={"usage": {"trend": "descending"}},
        )
    )
    assert [found[name] for name in ("noise", "amount", "home", "usage")] == [
        "forced_in",
        "forced_in",
        "forced_out",
        "trend",
    ]


def test_what_cannot_be_forced_in_is_refused():
    frame = book().assign(twin=lambda f: f["usage"], copy=lambda f: f["bad"])
    for names, message in (
        (["usage", "twin"], "repeats"),
        (["copy"], "copies outcome"),
        (["id"], "has a role"),
    ):
        with pytest.raises(sr.ScorecardError, match=message):
            sr.fit(frame, **ROLES, force_in=names)


def test_a_crowd_of_stronger_look_alikes_does_not_hide_a_weak_characteristic():
    frame, rng = book(8000), np.random.default_rng(0)
    crowd = frame["usage"].to_numpy()[:, None] + 0.03 * rng.standard_normal((len(frame), 210))
    found = reasons(sr.fit(frame.join(pd.DataFrame(crowd).add_prefix("like_")), **ROLES))
    assert found["home"] == "kept"
    assert (len(found), list(found.values()).count("kept")) == (215, 4)
