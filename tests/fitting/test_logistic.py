import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import scorecard_report as sr
from tests.helpers import ROLES, SPLIT, book, from_counts

pytestmark = pytest.mark.usefixtures("no_folds")


def woe_columns(card, frame):
    """Each row's WOE, found from the printed bins."""
    columns = {}
    for name, bins in card.tables["bins"].groupby("characteristic"):
        x, woe = frame[name], np.zeros(len(frame))
        for row in bins.itertuples():
            if row.kind == "interval":
                woe[x >= (-np.inf if pd.isna(row.lower) else row.lower)] = row.woe
            else:
                masks = {"missing": x.isna(), "special": x == -999}
                woe[masks.get(row.kind, x.isin(row.label.split("; ")))] = row.woe
        columns[name] = woe
    return sm.add_constant(pd.DataFrame(columns)[card.characteristics])


@pytest.mark.parametrize("weights", [None, "frequency", "sampling"])
def test_the_table_is_that_of_one_statsmodels_fit(weights):
    frame = book(40_000)  # more than one piece
    frame["w"] = np.random.default_rng(0).integers(1, 5, len(frame))
    if weights == "frequency":  # or the loans of a row would be one borrower's
        frame["id"] = None
    card = sr.fit(
        frame, **ROLES, **({"weight": "w", "weight_type": weights} if weights else {"exclude": "w"})
    )
    exog, family = woe_columns(card, frame), sm.families.Binomial()
    expected = {
        None: lambda: sm.Logit(frame["bad"], exog).fit(disp=0),
        "frequency": lambda: sm.GLM(frame["bad"], exog, family, freq_weights=frame["w"]).fit(
            tol=1e-12
        ),
        "sampling": lambda: sm.GLM(frame["bad"], exog, family, var_weights=frame["w"]).fit(
            cov_type="HC0", tol=1e-12
        ),
    }[weights]()
    table = card.tables["coefficients"]
    np.testing.assert_allclose(table["coefficient"], expected.params, atol=1e-9)
    np.testing.assert_allclose(table["std_error"], expected.bse, rtol=1e-6)
    np.testing.assert_allclose(table[["lower", "upper"]], expected.conf_int(), atol=1e-6)
    assert (table["coefficient"][1:] < 0).all()


def test_fit_statistics_and_vif():
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    frame = book()
    pack = sr.build(frame, **ROLES, holdout=0)
    exog = woe_columns(pack.card, frame)
    expected, found = sm.Logit(frame["bad"], exog).fit(disp=0), pack.results.facts["regression"]
    pairs = {
        "log_likelihood": "llf",
        "null_log_likelihood": "llnull",
        "pseudo_r2": "prsquared",
        "chi_square": "llr",
        "aic": "aic",
        "bic": "bic",
    }
    assert {ours: found[ours] for ours in pairs} == pytest.approx(
        {ours: getattr(expected, theirs) for ours, theirs in pairs.items()}
    )
    vif = [variance_inflation_factor(exog.to_numpy(), i) for i in range(1, exog.shape[1])]
    assert pack.tables["coefficients"]["vif"][1:].tolist() == pytest.approx(vif)


@pytest.mark.parametrize("scale", [0.01, 1, 1000])
def test_reference_slope_and_error_under_sampling_weights(scale):
    frame = from_counts([(40, 10), (20, 30)])
    frame["w"] = scale * np.where(frame["bad"], 1, 10)
    card = sr.fit(frame, "bad", weight="w")
    gap, row = np.diff(card.tables["bins"]["woe"])[0], card.tables["coefficients"].iloc[1]
    assert row["coefficient"] * gap == pytest.approx(1.7918, abs=5e-5)
    assert row["std_error"] * -gap == pytest.approx(0.4564, abs=5e-5)


@pytest.mark.parametrize("weight", [0.01, 1, 1000])
def test_equal_weights_change_nothing(weight):
    assert (
        sr.fit(book().assign(w=weight), **ROLES, weight="w").digest
        == sr.fit(book(), **ROLES).digest
    )


@pytest.mark.parametrize("weights", [None, "sampling", "frequency"])
def test_with_rejects_the_table_is_that_of_one_fit_on_the_augmented_rows(weights):
    frame = book(12_000).drop(columns="id")
    frame["w"] = np.random.default_rng(0).integers(1, 5, len(frame)) if weights else 1
    declined = frame["usage"] + frame["noise"] / 4 > 0.8
    accepts, rejects = frame[~declined], frame[declined]
    options = ROLES | {"id": None, "holdout": 0}
    options |= {"weight": "w", "weight_type": weights} if weights else {"exclude": "w"}
    first = sr.fit(accepts, **options)
    card = sr.fit(accepts, **options, rejects={"data": rejects, "odds_multiplier": 2})
    risk = first.decide(rejects)["pd"].to_numpy(float)
    risk = 2 * risk / (1 + risk)
    sides = [rejects.assign(bad=bad, w=rejects["w"] * p) for bad, p in ((0, 1 - risk), (1, risk))]
    rows = pd.concat([accepts, *sides], ignore_index=True)
    model = sm.GLM(rows["bad"], woe_columns(card, rows), sm.families.Binomial(), var_weights=rows.w)
    expected, table = model.fit(cov_type="HC0", tol=1e-12), card.tables["coefficients"]
    assert table["coefficient"].tolist() == pytest.approx(expected.params.tolist(), abs=1e-7)
    if weights == "frequency":  # counts are evidence, so the errors are near the model's own
        assert table["std_error"].tolist() == pytest.approx(model.fit().bse.tolist(), rel=0.2)
    else:
        assert table["std_error"].tolist() == pytest.approx(expected.bse.tolist(), rel=1e-6)


def test_frequency_weights_equal_repeated_rows():
    frame = book()
    frame["w"] = np.where(frame["bad"], 1, 3)
    weighted = sr.build(frame, **SPLIT, weight="w", weight_type="frequency")
    repeated = sr.build(frame.loc[frame.index.repeat(frame["w"])].drop(columns="w"), **SPLIT)
    assert weighted.card.digest == repeated.card.digest
    for name in ("bins", "coefficients", "samples", "cutoffs", "stability", "grades"):
        ours, theirs = (
            p.tables[name].drop(columns="rows", errors="ignore") for p in (weighted, repeated)
        )
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-7)
