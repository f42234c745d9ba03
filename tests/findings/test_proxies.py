import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import scorecard_report as sr
from tests.helpers import ROLES, book, slow

pytestmark = pytest.mark.usefixtures("no_folds", "no_exports")


def with_proxy(rows, seed, agreement):
    """`home` matches the group in this share of rows; a half is chance."""
    frame, rng = book(rows, seed), np.random.default_rng(seed + 77)
    frame["home"] = np.where(frame["home"] == "rent", "rent", "own")
    same = rng.random(rows) < agreement
    return frame.assign(sex=np.where((frame["home"] == "rent") == same, "F", "M"))


def finding(pack):
    return pack.findings.set_index("code").loc["proxies"]


@pytest.mark.parametrize("seed", [0, slow(1), slow(2)])
@pytest.mark.parametrize(("agreement", "status"), [(0.5, "pass"), (0.8, "warn")])
def test_a_strong_proxy_is_caught_and_chance_is_not(seed, agreement, status):
    pack = sr.build(with_proxy(2000, seed, agreement), **ROLES, force_in=["home"])
    assert finding(pack)["status"] == status


def test_the_effect_of_dropping_it_against_the_rows():
    frame = with_proxy(6000, 0, 0.8)
    pack = sr.build(frame, **ROLES, holdout=0, approve=480, decline=480)
    card, (row,) = pack.card, pack.tables["proxies"].itertuples()
    points = card.data.terms[card.characteristics.index("home")].points
    rest = card.score(frame) - np.where(frame["home"] == "rent", min(points[:2]), max(points[:2]))
    assert row.gini_without == pytest.approx(2 * roc_auc_score(frame["bad"], -rest) - 1)
    approved = card.decide(frame)["decision"] == "approve"
    instead = rest.rank(ascending=False, method="first") <= approved.sum()
    for printed, chosen in ((row.approval_ratio, approved), (row.approval_ratio_without, instead)):
        rates = chosen.groupby(frame["sex"]).mean()
        assert printed == pytest.approx(rates.min() / rates.max(), abs=0.005)
    assert row.approval_ratio_without > row.approval_ratio + 0.05
    assert f"{row.gini_without:.3f}" in finding(pack)["message"]


@pytest.mark.parametrize("more", [{}, {"sex": ["F", "M"] * 3000}])
def test_a_postcode_is_a_finding_with_or_without_protected_columns(more):
    pack = sr.build(book().rename(columns={"home": "zip_code"}).assign(**more), **ROLES)
    found = finding(pack)
    assert (found["status"], found["subjects"]) == ("warn", "zip_code")
    assert "would take the Gini" in found["message"]
    assert ("approve just as many" in found["message"]) == bool(more)
    assert "The card without each possible proxy" in pack.render("report.html.j2", paper=False)
