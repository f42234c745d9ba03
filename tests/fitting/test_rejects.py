import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import scorecard_report as sr
from tests.helpers import ROLES, book, real, slow, statuses


@pytest.fixture(scope="module")
def applicants():
    """Past policy used the data and a private signal, so rejects are worse than they look."""
    frame, rng = book(60_000), np.random.default_rng(3)
    private = rng.random(len(frame)) < np.where(frame["bad"], 0.6, 0.4)
    declined = private & (frame["usage"] + 0.25 * rng.standard_normal(len(frame)) > 0.45)
    frame["term"] = np.where(declined, np.nan, 12 + 12 * rng.binomial(3, 0.4 + 0.15 * frame["bad"]))
    return frame[~declined], frame[declined]


@pytest.fixture(scope="module")
def without(applicants):
    return sr.build(applicants[0], **ROLES, exclude=["term"])


@pytest.mark.usefixtures("no_folds", "no_exports")
@pytest.mark.parametrize("method", ["fuzzy", slow("parcelling")])
def test_inference_comes_closer_to_the_rejects_true_outcomes(applicants, without, method, tmp_path):
    accepts, rejects = applicants
    unknown = rejects.drop(columns="bad").rename(columns=str.upper)
    share = len(rejects) / (len(rejects) + len(accepts))
    stated = {"data": unknown, "method": method, "odds_multiplier": 2, "share": share}
    pack = sr.build(accepts, **ROLES, rejects=stated)
    truth = rejects["bad"].mean()
    before, after = (abs(p.card.decide(rejects)["pd"].mean() - truth) for p in (without, pack))
    assert after < 0.7 * before
    assert pack.tables["reject_populations"]["bad_rate"][1] == pytest.approx(truth, abs=0.025)
    assert (
        pack.tables["candidates"].set_index("characteristic")["reason"]["term"]
        == "blank_for_rejects"
    )
    assert pack.tables["samples"]["rows"].tolist() == without.tables["samples"]["rows"].tolist()
    assert (
        pack.tables["reject_ginis"]["gini_without"].tolist()
        == without.tables["samples"]["gini"].tolist()
    )
    approved = rejects[(pack.card.decide(rejects)["decision"] == "approve").to_numpy()]
    gained = pack.results.row("applicant_swaps", set="swap_in", multiplier=2)
    assert gained["bad_rate"] == pytest.approx(approved["bad"].mean(), abs=0.025)
    assert statuses(pack)["reject_inference"] == "warn"
    folder = pack.write(tmp_path / "pack", pdf=False)
    assert "(inferred)" in (folder / "report.html").read_text(encoding="utf-8")
    assert sr.verify(folder, accepts, rejects=unknown).differences == []


def test_performance_is_on_observed_outcomes_and_approval_on_everyone(applicants):
    accepts, rejects = applicants
    pack = sr.build(accepts, **ROLES, holdout=0, approve=430, rejects=rejects, reject_weight=1)
    scores = [pack.card.score(frame) for frame in applicants]
    assert pack.tables["samples"]["auc"][0] == pytest.approx(
        roc_auc_score(accepts["bad"], -scores[0])
    )
    row = pack.tables["reject_approvals"].set_index("cutoff").loc[430]
    assert row["all_applicants"] == pytest.approx((np.concatenate(scores) >= 430).mean())


def test_auto_loans(tmp_path):
    pack = sr.build(
        real("auto_accepts.csv"),
        "bad",
        id="app_id",
        weight="weight",
        rejects=real("auto_rejects.csv"),
    )
    assert set(pack.results.facts["rejects"]["unavailable"]) == {"loan_term", "loan_amt"}
    assert not {"loan_term", "loan_amt"} & set(pack.card.characteristics)
    assert pack.card.points.query("characteristic == 'ltv' and kind == 'missing'")[
        "points"
    ].tolist() == [0]
