import re

import numpy as np
import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.findings.checks.applicants import reject_multiplier
from scorecard_report.results.results import Results
from tests.helpers import ROLES, RULES, book, real, ruled_book, statuses

pytestmark = pytest.mark.usefixtures("no_folds", "no_exports")

MONEY = {"margin": 0.12, "loss_given_default": 0.6}
FEW = {"only": ["income", "usage", "home"], "column": "part"}


def with_odds(risk, times):
    return risk * times / (1 - risk + risk * times)


def pages(pack):
    names = ("report", "committee")
    return [re.sub(r"\s+", " ", pack.render(f"{name}.html.j2", paper=True)) for name in names]


@pytest.fixture(scope="module")
def sides():
    frame = ruled_book()
    frame["part"] = np.where(frame.index % 5 < 2, "holdout", "development")
    frame["w"] = 1.0 + frame.index % 4
    declined = frame["usage"] + 0.3 * frame["noise"] > 0.65
    rejects = frame[declined].drop(columns="bad")
    rejects.loc[rejects.index % 11 == 0, "amount"] = 0
    rejects.loc[rejects.index % 35 == 0, "home"] = "boat"  # only in the hold-out, so flagged
    return frame[~declined], rejects


@pytest.fixture(scope="module")
def unshared(sides):
    return sr.build(sides[0], **ROLES, **FEW, **MONEY, rejects=sides[1].drop(columns="amount"))


@pytest.mark.parametrize("level", [{}, {"population_bad_rate": 0.08, "long_run_rate": 0.1}])
def test_every_figure_is_that_of_a_sum_over_rows(sides, level):
    options = ROLES | FEW | MONEY | {"weight": "w", "rules": RULES}
    pack = sr.build(sides[0], **options, **level, rejects=sides[1], share=0.4, odds_multiplier=3)
    first, factor = sr.fit(sides[0], **options), pack.results.facts.odds_factor
    accepts, rejects = (side[side["part"] == "holdout"] for side in sides)
    a = accepts["w"] * np.where(accepts["bad"], factor, 1)
    r = rejects["w"] * a.sum() / rejects["w"].sum() * 0.4 / 0.6
    asked = rejects["amount"].replace(0, np.average(accepts["amount"], weights=a))
    weight, amount = np.append(a, r), np.append(accepts["amount"], asked)
    past = np.arange(len(weight)) < len(a)
    decided = pd.concat([pack.card.decide(side) for side in (accepts, rejects)])
    score, everyone = decided["score"].to_numpy(), pd.concat([accepts, rejects])
    free = ~((everyone["amount"] > 15000) | (everyone["bankruptcies"] > 0)).to_numpy()
    free &= (everyone["home"] != "boat").to_numpy()
    risk = with_odds(first.decide(rejects)["pd"].to_numpy(float), factor)
    close = {"rel": 0.02 if level else 1e-9, "nan_ok": True}  # a stated level moves the rounding

    def naive(chosen, times):
        bad = np.append(accepts["bad"], with_odds(risk, times))[chosen]
        w = weight[chosen]
        profit = (w * amount[chosen] * (0.12 * (1 - bad) - 0.6 * bad)).sum()
        return w.sum() / weight.sum(), w @ bad / w.sum() if w.sum() else np.nan, profit

    approved = (decided["decision"] == "approve").to_numpy()
    sets = {"past": past, "kept": past & approved, "swap_out": past & ~approved}
    sets |= {"swap_in": ~past & approved, "card": approved}
    swaps = pack.tables["applicant_swaps"]
    assert swaps["multiplier"].dropna().unique().tolist() == [1, 2, 3, 4]
    assert swaps["inferred"].tolist() == swaps["set"].isin(["swap_in", "card"]).tolist()
    for row in swaps.fillna({"multiplier": 1}).itertuples():
        share, rate, profit = naive(sets[row.set], row.multiplier)
        assert (row.share, row.bad_rate) == pytest.approx((share, rate), **close)
        assert row.profit == pytest.approx(profit, abs=close["rel"] * 0.06 * weight @ amount)
    assert swaps["share"][0] == pytest.approx(0.6)
    if level:
        return
    for row in pack.tables["applicant_cutoffs"].itertuples():
        chosen = free & (score >= row.cutoff)
        both, gained, lost = (
            naive(x, row.multiplier) for x in (chosen, chosen & ~past, past & ~chosen)
        )
        assert (row.approval_rate, row.bad_rate, row.profit) == pytest.approx(both, **close)
        assert (row.swap_in_share * 0.4, row.swap_in_bad_rate) == pytest.approx(gained[:2], **close)
        assert (row.swap_out_share * 0.6, row.swap_out_bad_rate) == pytest.approx(lost[:2], **close)
        assert row.profit_change == pytest.approx(both[2] - naive(past, 1)[2])
    facts = pack.results.facts.rejects
    assert naive(sets["swap_in"], facts.break_even_multiplier)[2] == pytest.approx(0, abs=0.1)
    assert facts.unsized_share == pytest.approx(np.average(rejects["amount"] == 0, weights=r))
    stopped = ~past & ~free & (score >= pack.results.zones.approve)
    assert facts.stopped_share == pytest.approx(weight[stopped].sum() / r.sum())
    counts = pack.tables["reject_populations"]["count"]
    assert counts[1] / counts.sum() == pytest.approx(0.4)
    for page in pages(pack):
        assert "of all applicants, against 60.0% in the past" in page
        assert "held fixed, as fitted at a multiplier of 3" in page
    stored = pack.results.settings.stored()["rejects"]
    assert (stored["share"], "reject_weight" in stored) == (0.4, False)


def test_the_true_multiplier_finds_the_rejects_true_outcomes():
    """Rejects have four times the odds of a like accept, and only half of them are on file."""
    accepts, rejects = book(30_000), book(20_000, seed=1, intercept=-1.8 + np.log(4))
    stakes = {"gain_per_good": 100, "loss_per_bad": 500}
    on_file = rejects[::2].drop(columns="bad")
    pack = sr.build(
        accepts, **ROLES, **stakes, holdout=0, rejects=on_file, share=0.4, odds_multiplier=1
    )
    everyone = pd.concat([accepts, rejects])
    approved = (pack.card.decide(everyone)["decision"] == "approve").to_numpy()
    bad = everyone["bad"][approved]
    rows = {r["multiplier"]: r for r in pack.results.rows("applicant_swaps", set="card")}
    assert rows[4]["share"] == pytest.approx(approved.mean(), abs=0.005)
    assert rows[4]["bad_rate"] == pytest.approx(bad.mean(), abs=0.006)
    assert rows[4]["profit"] / len(bad) == pytest.approx(100 - 600 * bad.mean(), abs=4)
    assert rows[2]["bad_rate"] < bad.mean() - 0.03
    assert statuses(pack)["reject_multiplier"] == "warn"
    assert "of 2 or more: the past rejects that the card approves lose money" in pages(pack)[1]


def test_a_default_weight_gives_no_figure_for_all_applicants(unshared):
    tables, facts = unshared.tables, unshared.results.facts.rejects
    assert (facts.accept_rate, facts.unsized_share) == (None, 1)
    assert "all_applicants" not in tables["reject_approvals"]
    assert not {"count", "share", "profit"} & set(tables["applicant_swaps"])
    assert "card" not in set(tables["applicant_swaps"]["set"])
    assert not {"approval_rate", "bad_rate", "profit"} & set(tables["applicant_cutoffs"])
    assert "reject_weight" not in unshared.results.settings.stored()["rejects"]
    for page in pages(unshared):
        assert "of all applicants, against" not in page
        assert "The share of applicants who were declined was not stated" in page


@pytest.mark.parametrize(
    ("share", "profits", "rates", "status", "turning", "always"),
    [
        (0.3, [9, 5, 1], [0.1, 0.2, 0.3], "pass", {}, []),
        (0.3, [9, 5, -1], [0.1, 0.2, 0.3], "warn", {"loss": 4}, []),
        (0.3, [9, 5, 1], [0.3, 0.5, 0.7], "warn", {"worse_swap": 2}, []),
        (0.3, [-1, -2, -3], [0.1, 0.2, 0.3], "warn", {}, ["loss"]),
        (0.0, [np.nan] * 3, [np.nan] * 3, "pass", {}, []),
    ],
)
def test_the_finding_says_where_a_conclusion_turns(
    unshared, share, profits, rates, status, turning, always
):
    built, swaps = unshared.results, unshared.tables["applicant_swaps"].copy()
    swaps.loc[swaps["set"] == "swap_out", "bad_rate"] = 0.4
    gained = {"share_of_side": share, "profit_per_loan": profits, "bad_rate": rates}
    for name, values in gained.items():
        swaps.loc[swaps["inferred"], name] = values
    edited = Results("model", built.card, built.settings, {"applicant_swaps": swaps}, built.facts)
    found = reject_multiplier.finding(edited)
    details = found.details
    assert (found.status, details["turning"], details["always"]) == (status, turning, always)


@pytest.mark.parametrize(
    ("stated", "words"),
    [
        ({"share": 0.3, "reject_weight": 1}, "either share or reject_weight"),
        ({"share": 30}, "rejects.share: .* less than 1"),
    ],
)
def test_a_share_that_cannot_be_used_is_refused(sides, stated, words):
    with pytest.raises(sr.ScorecardError, match=words):
        sr.fit(sides[0], **ROLES, rejects={"data": sides[1], **stated})


def test_the_auto_loans_rejects_are_weighted_to_their_share():
    accepts, rejects = (pd.read_csv(real(f"auto_{x}.csv")) for x in ("accepts", "rejects"))
    roles = {"id": "app_id", "weight": "weight", "exposure": "loan_amt", "holdout": 0}
    pack = sr.build(accepts, "bad", **roles, **MONEY, rejects=rejects, share=0.3)
    facts = pack.results.facts.rejects
    assert facts.weight == pytest.approx(3 / 7 * accepts["weight"].sum() / len(rejects))
    usual = np.average(accepts["loan_amt"], weights=accepts["weight"])
    assert facts.assumed_exposure == pytest.approx(usual)
    then, now = ((pack.card.decide(x)["decision"] == "approve") for x in (accepts, rejects))
    expected = 0.7 * np.average(then, weights=accepts["weight"]) + 0.3 * now.mean()
    assert pack.results.row("applicant_swaps", set="card")["share"] == pytest.approx(expected)
