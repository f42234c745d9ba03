import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import scorecard_report as sr
from scorecard_report.estimators import ScorecardClassifier, WoeTransformer
from tests.helpers import book

pytestmark = pytest.mark.heavy

FRAME = book()
X, Y = FRAME[["income", "usage", "arrears", "home", "noise"]], FRAME["bad"]


@parametrize_with_checks([ScorecardClassifier()])
def test_scikit_learns_own_checks_of_the_classifier(estimator, check):
    check(estimator)


@pytest.mark.slow
@parametrize_with_checks([WoeTransformer()])
def test_scikit_learns_own_checks_of_the_transformer(estimator, check):
    check(estimator)


def test_the_wrappers_give_what_the_product_gives():
    card = sr.fit(X.assign(bad=Y), "bad", special=[-999])
    found = ScorecardClassifier(special=(-999,)).fit(X, Y).predict_proba(X)[:, 1]
    assert found.tolist() == card.decide(X)["pd"].tolist()
    woe = WoeTransformer().set_output(transform="pandas").fit_transform(X, Y)
    shares = FRAME.groupby("home")["bad"].agg(goods=lambda b: (1 - b).sum(), bads="sum")
    assert woe["home"][X["home"] == "rent"].unique() == pytest.approx(
        np.log(np.divide(*(shares / shares.sum()).loc["rent"]))
    )


@pytest.mark.parametrize(
    "model", [ScorecardClassifier(), make_pipeline(WoeTransformer(), LogisticRegression())]
)
def test_cross_validation(model):
    assert cross_val_score(model, X, Y, scoring="roc_auc").min() > 0.68
