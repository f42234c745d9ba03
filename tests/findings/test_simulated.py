"""Each statistical finding catches its planted trouble, and stays quiet without it."""

import re

import numpy as np
import pytest

import scorecard_report as sr
from benchmarks.false_alarms import LATER, PLANTED, ROLES, is_caught, loans, raised
from tests.helpers import book, statuses

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_folds")]
PLAIN = {"target": "bad", "id": "id", "special": [-999], "exclude": ["opened"]}


@pytest.fixture(scope="module")
def pack():
    return sr.build(loans(40_000, 0), **ROLES, out_of_time_from=LATER)


def advice(card, frame):
    return sr.validate(card, frame).results.facts.recommendation.action


@pytest.mark.parametrize("code", PLANTED)
def test_planted_trouble_is_caught(pack, code):
    assert is_caught(code, pack.card, 16_000, seed=1)


def test_a_healthy_book_is_kept(pack):
    assert raised(pack) == set()
    assert advice(pack.card, loans(8000, 1)) == "keep"


@pytest.mark.slow
def test_healthy_books_are_nearly_always_kept(pack):
    assert [advice(pack.card, loans(8000, seed)) for seed in range(1, 9)].count("keep") >= 7


def test_a_level_that_is_off_for_all_is_not_blamed_on_a_group(pack):
    found = raised(
        sr.validate(pack.card, loans(16_000, 1, PLANTED["calibration"][1], all_late=True))
    )
    assert found == {"calibration"}


def test_a_segment_of_like_scores_is_not_said_to_be_ranked_badly():
    frame = loans(30_000, 0).assign(
        channel=lambda f: np.digitize(f["x0"] + f["x1"] + f["x2"], [-1, 0, 1])
    )
    built = sr.build(frame, **ROLES, exclude=["x3", "x4", "x5", "home"])
    assert built.tables["segments"]["gini"].min() < 0.5 * built.tables["samples"]["gini"].iloc[-1]
    assert statuses(built)["segment_ranking"] == "pass"


def test_too_few_bads_never_lower_the_pds(pack):
    young = loans(16_000, 1).assign(bad=lambda f: f["bad"] * (f.index % 5 < 2))
    assert advice(pack.card, young) == "watch"


@pytest.mark.parametrize(("known", "status"), [(19, "pass"), (14, "warn"), (3, "fail")])
def test_unknown_outcomes(pack, known, status):
    frame = loans(12_000, 1).assign(bad=lambda f: f["bad"].where(f.index % 20 < known))
    for made in (sr.validate(pack.card, frame), sr.build(frame, **ROLES)):
        finding = made.findings.set_index("code").loc["unknown_outcomes"]
        assert (finding["status"], finding["observed"]) == (status, pytest.approx(1 - known / 20))


def test_a_card_with_rejects_is_not_faulted_for_being_tested_on_accepts():
    def accepts(frame):
        return frame["usage"] + frame["noise"] < 0.8

    frame, new = book(30_000), book(20_000, seed=1)
    built = sr.build(
        frame[accepts(frame)].drop(columns="noise"),
        **PLAIN,
        rejects=frame[~accepts(frame)].drop(columns="bad"),
    )
    new = new[accepts(new)]
    review = sr.validate(built.card, new)
    current = review.tables["samples"].iloc[-1]
    assert current["pd"] > 1.15 * current["bad_rate"]
    assert statuses(built)["calibration"] == statuses(review)["calibration"] == "pass"
    assert (
        statuses(sr.validate(built.card, new.assign(bad=new["bad"] * (new.index % 2))))[
            "calibration"
        ]
        == "warn"
    )


@pytest.mark.parametrize(
    ("cutoffs", "words"),
    [
        ({"approve": 480}, "against .* on all that today's policy granted"),
        ({"approve": 400, "decline": 100}, "to review"),
        ({"approve": 330}, None),
    ],
)
def test_cut_offs_that_earn_less_or_overload_review(cutoffs, words):
    built = sr.build(book(12_000), **PLAIN, gain_per_good=100, loss_per_bad=150, **cutoffs)
    finding = built.findings.set_index("code").loc["cutoffs"]
    assert finding["status"] == ("warn" if words else "pass")
    assert re.search(words or "approves", finding["message"])
