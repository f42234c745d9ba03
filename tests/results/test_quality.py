"""Data quality, against pandas and SciPy on the rows themselves."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

import scorecard_report as sr
from scorecard_report.binning.profile import profile_columns
from scorecard_report.binning.spikes import likely_codes
from scorecard_report.book.opening import open_book
from scorecard_report.reading import source
from scorecard_report.reading.cells import Reading
from scorecard_report.reading.files import open_source
from scorecard_report.results import duplicates
from scorecard_report.settings import Settings
from scorecard_report.statistics.quality import PERCENTILES, SPREAD, blank_jump, spread
from tests.helpers import ROLES, book, statuses

pytestmark = pytest.mark.usefixtures("no_folds", "no_exports")

CHECKS = ("undeclared_codes", "blank_jumps", "duplicate_rows", "duplicate_ids")


def profile_of(values):
    frame = pd.DataFrame({"x": np.asarray(values, float)})
    opened = open_book(open_source(frame, Settings().data), Settings(), 0)
    return profile_columns(opened, {"x": Reading(type="number")}, None)["x"]


def message(pack, code):
    return pack.findings.set_index("code").loc[code, "message"]


@pytest.fixture(scope="module")
def dirty():
    frame = book(3000)
    frame.loc[(frame["opened"] >= "2024-07-01") & (frame.index % 2 == 0), "income"] = np.nan
    frame.loc[frame.index % 150 == 0, "noise"] = 99_999  # too rare to have a cell of its own
    copies = [frame[:60], frame[60:150].assign(id=lambda rows: rows["id"] + 10**5)]
    near = frame[150:200].assign(id=lambda rows: rows["id"] + 10**5, extra=1)
    frame = pd.concat([frame, *copies, near], ignore_index=True).fillna({"extra": 0})
    early = {"column": "opened", "below": pd.Timestamp("2023-04-01").date(), "reason": "Old"}
    pack = sr.build(frame, **ROLES, holdout=0, exclusions=[early])
    return frame[frame["opened"] >= "2023-04-01"], pack


def test_a_sound_book_passes_and_has_no_chart(built):
    assert {statuses(built)[code] for code in CHECKS} == {"pass"}
    assert "the column is blank, by" not in built.render("report.html.j2", paper=True)


def test_each_fault_is_found_and_shown(dirty):
    used, pack = dirty
    assert {statuses(pack)[code] for code in CHECKS} == {"warn"}
    assert "99999 in Noise" in message(pack, "undeclared_codes")
    assert "Arrears" not in message(pack, "undeclared_codes")
    assert "of the loans of 2024 Q3" in message(pack, "blank_jumps")
    page = pack.render("report.html.j2", paper=True)
    assert "the column is blank, by quarter" in page
    assert f"{used['opened'].min():%F} to {used['opened'].max():%F}" in page


def test_the_figures_are_those_of_the_rows_used(dirty):
    used, pack = dirty
    found = pack.results.facts.duplicates
    assert found.repeated_rows == used.drop(columns="id").duplicated().sum()
    assert found.repeated_ids == used.duplicated(["id", "opened"]).sum()
    shares = used["income"].isna().groupby(used["opened"].dt.to_period("Q")).mean()
    rows = pack.results.rows("blanks_by_period", column="income")
    assert [row["share"] for row in rows] == pytest.approx(shares.tolist())
    row = pack.results.row("column_quality", column="arrears")
    real = used["arrears"][used["arrears"] != -999]
    assert row["special"] == pytest.approx(1 - len(real) / len(used))
    assert row["median"] == real.median()
    assert 0 <= real.min() - row["lowest"] < 5


def test_a_validation_in_small_batches_with_too_many_suspects(dirty, monkeypatch, tmp_path):
    used, pack = dirty
    monkeypatch.setattr(source, "BATCH_ROWS", 1000)
    monkeypatch.setattr(duplicates, "MOST_SUSPECTS", 10)
    used.rename(columns={"income": "INCOME"}).to_parquet(tmp_path / "new.parquet")
    results = sr.validate(pack.card, tmp_path / "new.parquet").results
    assert {row["column"] for row in results.rows("column_quality")} == {*pack.card.characteristics}
    assert results.facts.duplicates.repeated_rows == pack.results.facts.duplicates.repeated_rows
    for table in ("column_quality", "blanks_by_period"):
        assert results.rows(table, column="income") == pack.results.rows(table, column="income")
    assert results.row("column_quality", column="arrears")["likely_codes"] is None


def test_natural_repeats_are_no_fault():
    frame = book(3000)[["home", "arrears", "bad"]]
    assert statuses(sr.build(frame, "bad"))["duplicate_rows"] == "not_assessed"
    counted = frame.value_counts().reset_index()
    pack = sr.build(counted, "bad", weight="count", weight_type="frequency")
    assert pack.results.facts.duplicates is None
    assert statuses(pack)["duplicate_ids"] == statuses(pack)["blank_jumps"] == "not_assessed"


def test_weights_count_in_shares_and_not_as_people():
    frame = book(2000).assign(w=lambda rows: np.where(rows["bad"], 1, 20))
    frame["id"] = frame.groupby("opened").cumcount() + 100 * (frame["opened"].dt.day_of_year % 300)
    frame["id"] += 10**6 * (frame["opened"].dt.day_of_year >= 300)  # an id returns a year later
    frame.loc[frame.index[frame["bad"] == 0][0], "income"] = 987_000
    pack = sr.build(frame, **ROLES, weight="w", holdout=0)
    row = pack.results.row("column_quality", column="income")
    assert row["highest"] == 990_000
    assert row["blank"] == pytest.approx(np.average(frame["income"].isna(), weights=frame["w"]))
    assert pack.results.facts.ids.repeat
    assert pack.results.facts.duplicates.repeated_ids == 0


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(1, 400), st.integers(-1, 3), st.sampled_from([-30, 0, 50]))
def test_the_spread_is_close_and_nobody_s_own(seed, rows, places, shift):
    values = np.round(np.random.default_rng(seed).lognormal(3, 1, rows) + shift, places)
    found = spread(profile_of(values), 1)
    figures = [found[name] for name in SPREAD]
    assert figures == sorted(figures)
    assert found["lowest"] <= values.min() <= values.max() <= found["highest"]
    assert not any(x and 0 < (values == x).sum() < 10 for x in figures)
    for name, share in PERCENTILES.items():
        exact = np.quantile(values, share, method="inverted_cdf")
        assert found[name] == pytest.approx(exact, rel=0.06)


def test_infinities_are_outside_the_range():
    found = spread(profile_of([-np.inf, *[3] * 10, *[7] * 10, np.inf]), 1)
    assert (found["lowest"], found["highest"]) == (3, 7)


RATIOS = np.random.default_rng(0).lognormal(2.8, 0.5, 3000).round(2).tolist()


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*RATIOS, 654.77, 771.31, 999, 999], [999]),
        ([*RATIOS, 771.31, 999], []),
        ([*RATIOS, *[-7, -8, -9] * 5], [-9, -8, -7]),
        ([*RATIOS, *[0] * 2000], []),
        ([*range(1000, 35_000, 25), *[10_000, 35_000] * 500], []),
        ([199, 299, 499, 999] * 100, []),
        ([*range(100, 900), *[999] * 200], []),
    ],
)
def test_what_looks_like_a_code(values, codes):
    assert likely_codes(profile_of(values)) == codes


def test_the_test_of_a_jump_against_scipy():
    loans = np.array([400.0, 600, 250])
    tail = binomtest(60, 160, 0.2, alternative="greater").pvalue
    for blanks in (np.array([40.0, 60, 60]), loans - [40, 60, 60]):
        jump = blank_jump(blanks, loans, loans, 0.01)
        assert (jump.at, jump.p_value) == (2, pytest.approx(2 * tail))
    assert blank_jump(10 * blanks, 10 * loans, loans, 0.01).p_value == pytest.approx(2 * tail)


def test_false_alarms_and_misses_of_a_jump():
    rng, loans, level = np.random.default_rng(0), np.array([3, *[500] * 6, 8.0]), 0.05 / 7

    def alarms(shares):
        drawn = rng.binomial(loans.astype(int), shares, (300, len(loans)))
        jumps = (blank_jump(blanks, loans, loans, level) for blanks in drawn)
        return np.mean([j.p_value < level and abs(j.after - j.before) > 0.1 for j in jumps])

    assert max(alarms(share) for share in (0.01, 0.1, 0.5, 0.95)) <= 0.01
    assert alarms([0.1] * 5 + [0.25] * 3) > 0.98
