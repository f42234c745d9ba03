import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorecard_report as sr
from scorecard_report.binning.woe import Totals, information_value, iv_band, weight_of_evidence
from tests.helpers import from_counts, real

REFERENCE = {
    "mathworks": ([(365, 177), (307, 167), (131, 53)], [0.019329, -0.095564, 0.20049], 0.0097738),
    "duration": (
        [(153, 27), (190, 63), (101, 52), (168, 76), (88, 82)],
        [0.887303, 0.256591, -0.183421, -0.054067, -0.776680],
        0.250546,
    ),
    "chimerge": (
        [(78, 9), (264, 80), (328, 171), (30, 40)],
        [1.312186, 0.346625, -0.195948, -1.134980],
        0.267707,
    ),
    "checking": (
        [(139, 135), (164, 105), (49, 14), (348, 46)],
        [-0.818099, -0.401392, 0.405465, 1.176263],
        0.666012,
    ),
}


@pytest.mark.parametrize(("counts", "woe", "iv"), REFERENCE.values(), ids=REFERENCE)
def test_reference_values(counts, woe, iv):
    found = sr.bin_column(from_counts(counts), "x", "bad", cuts=range(1, len(counts)))
    assert found.table["woe"].tolist() == pytest.approx(woe, abs=5e-6)
    assert found.iv == pytest.approx(iv, abs=5e-7)


@pytest.mark.parametrize(
    ("case", "column", "options"),
    [
        ("duration", "duration_in_month", {"cuts": [12, 18, 24, 36]}),
        (
            "chimerge",
            "duration_in_month",
            {"method": "chimerge", "max_bins": 5, "min_share": 0, "min_rows": 0},
        ),
        ("checking", "status_of_existing_checking_account", {}),
    ],
)
def test_reference_counts_on_german_credit(case, column, options):
    found = sr.bin_column(real("german_credit.csv"), column, "creditability", **options)
    assert sorted(zip(found.table["goods"], found.table["bads"], strict=True)) == sorted(
        REFERENCE[case][0]
    )
    if case == "chimerge":
        assert found.cuts == (8, 16, 45)


def test_bands():
    bands = [iv_band(iv) for iv in (0.0199, 0.02, 0.1, 0.3, 0.5, 0.5001)]
    assert bands == ["none", "weak", "medium", "strong", "strong", "suspicious"]


def test_one_class_levels_show_true_rates_and_a_marked_finite_woe():
    frame = from_counts([(0, 60), (800, 140), (200, 0)], ["all bad", "mixed", "all good"])
    table = sr.bin_column(frame, "x", "bad").table.set_index("label")
    assert table.loc[["all bad", "all good"], "bad_rate"].tolist() == [1, 0]
    assert table.loc[["all bad", "mixed", "all good"], "rule"].tolist() == [
        "one_class",
        "",
        "one_class",
    ]
    half = 0.5 / 200
    assert table.loc["all bad", "woe"] == pytest.approx(np.log(half / (60 / 200 + half)))
    assert table.loc["all good", "woe"] == pytest.approx(np.log((200 / 1000 + half) / half))


@pytest.mark.parametrize("outcomes", [[1, 1, 1], [0, 0, 0], [1, 1, 0]])
def test_three_blanks_cannot_swing_a_score(outcomes):
    frame = pd.concat(
        [from_counts([(3000, 20), (3000, 90)]), pd.DataFrame({"x": np.nan, "bad": outcomes})]
    )
    points = sr.fit(frame, "bad").points.set_index("kind")["points"]
    assert abs(points["missing"]) < 40
    assert (points["missing"] < 0) == any(outcomes)


@given(st.lists(st.tuples(st.integers(0, 500), st.integers(0, 500)), min_size=1, max_size=8))
def test_woe_is_finite_and_iv_is_never_negative(counts):
    counts = np.array([*counts, (5, 5)], float)
    totals = Totals(counts.sum(axis=0), counts.sum(axis=0), int(counts.sum()))
    woe, _ = weight_of_evidence(counts, totals, 30)
    assert np.abs(woe).max() < 12
    assert (information_value(counts, woe, totals) >= -1e-15).all()
