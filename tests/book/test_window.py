"""The outcome window, against pandas' calendar and loan-by-loan counts."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

import scorecard_report as sr
from scorecard_report.book.opening import open_book
from scorecard_report.book.window import Window, month_on_book, whole_months
from scorecard_report.findings.checks.window import window_length
from scorecard_report.reading.frames import FrameSource
from scorecard_report.settings import Settings, read_settings
from tests.helpers import book, run, statuses

pytestmark = pytest.mark.usefixtures("no_folds", "no_exports")

AS_OF = pd.Timestamp("2025-08-31")
PLAIN = {"target": "bad", "date": "opened", "outcome_months": 12, "as_of": "2025-08-31"}
WINDOW = PLAIN | {"default_date": "went"}


def after(days, months):
    return days + pd.DateOffset(months=months)


def dated(rows=2500, seed=0, mean_days=200):
    frame = book(rows, seed)[["opened", "usage", "home", "bad"]]
    wait = np.random.default_rng(seed).gamma(3, mean_days / 3, rows).round()
    went = frame["opened"] + pd.to_timedelta(wait, "D")
    went = went.where((frame["bad"] == 1) & (went <= AS_OF))
    return frame.assign(went=went, bad=went.notna().astype(int))


def old(frame):
    return after(frame["opened"], 12) <= AS_OF


def inside(frame, months=12):
    return frame["went"] <= after(frame["opened"], months)


def steps(pack):
    return dict(pack.tables["waterfall"][["step", "rows"]].to_numpy())


def finding(pack, code):
    return pack.findings.set_index("code").loc[code]


@pytest.fixture(scope="module")
def made():
    frame = dated()
    frame.loc[frame.index[~old(frame)][:9], "bad"] = np.nan  # young comes before blank
    return frame, sr.build(frame, **WINDOW, out_of_time_from="2024-05-01")


@given(st.integers(0, 50), st.integers(0, 14), st.integers(0, 4), st.integers(1, 40))
def test_months_are_those_of_the_calendar(start, apart, back, months):
    granted = after(pd.Timestamp("2023-01-01"), start) - pd.Timedelta(days=back)
    day = max(granted, after(granted, apart) + pd.Timedelta(days=months % 5 - 2))
    a, b = (np.array([x], "datetime64[D]") for x in (granted, day))
    assert whole_months(a, b) == max(m for m in range(17) if after(granted, m) <= day)
    assert month_on_book(a, b) == min(m for m in range(1, 17) if day <= after(granted, m))
    last = pd.Timestamp(Window(months, a[0]).last_granted)
    assert after(last, months) <= granted < after(last + pd.Timedelta(days=1), months)


def test_a_build_leaves_out_young_loans_and_takes_late_defaults_as_goods(made):
    frame, pack = made
    kept = frame[old(frame)]
    assert frame["bad"][~old(frame)].sum() > 0
    assert steps(pack)["too_young"] == len(frame) - len(kept)
    assert "blank_outcome" not in steps(pack)
    samples = pack.tables["samples"]
    assert (samples["rows"].sum(), samples["bads"].sum()) == (len(kept), inside(kept).sum())
    assert pack.results.facts.window.cases.late == kept["bad"].sum() - inside(kept).sum() > 0
    assert pack.results.row("columns", column="went")["role"] == "default_date"
    seen = frame[(after(frame["opened"], 18) <= AS_OF) & inside(frame, 18)]
    judged = finding(pack, "window_length")
    assert (judged["status"], judged["observed"]) == ("pass", pytest.approx(inside(seen).mean()))
    assert statuses(pack)["default_dates"] == "pass"


def test_weighted_vintages_and_counted_rows_match_a_count_by_hand():
    frame = dated(1500).assign(n=lambda x: 1 + x.index % 4)
    pack = sr.build(frame, **WINDOW, weight="n", weight_type="frequency")
    kept, expected = frame[old(frame)], []
    for quarter, loans in kept.groupby(kept["opened"].dt.to_period("Q")):
        for month in range(1, 37):
            if after(loans["opened"].max(), month) <= AS_OF:
                rate = np.average(inside(loans, month), weights=loans["n"])
                expected.append((quarter.strftime("%Y Q%q"), month, pytest.approx(rate)))
    found = pack.tables["vintages"][["cohort", "month", "default_rate"]]
    assert list(found.itertuples(index=False, name=None)) == expected
    assert pack.results.facts.split_by_loan
    assert pack.results.facts.window.cases.inside == inside(kept).sum()
    assert steps(pack)["too_young"] == len(frame) - len(kept)


def test_contradictions_are_counted_and_a_short_window_warns():
    frame = dated(mean_days=420)
    bads, goods = (frame.index[old(frame) & (frame["bad"] == side)] for side in (1, 0))
    frame.loc[bads[:2], "went"] = pd.NaT
    frame.loc[bads[2:5], "went"] = pd.Timestamp("2020-01-01")
    frame.loc[bads[5:9], "went"] = pd.Timestamp("2026-01-01")
    frame.loc[goods[:5], "went"] = pd.Timestamp("2025-01-01")
    frame.loc[goods[5:11], "opened"] = pd.NaT
    written = frame.assign(went=frame["went"].dt.strftime("%d/%m/%Y").fillna("NA"))
    pack = sr.build(written, **WINDOW)
    cases = pack.results.facts.window.cases
    assert (cases.undated, cases.before_loan, cases.after_as_of, cases.not_bad) == (2, 3, 4, 5)
    assert pack.tables["samples"]["bads"].sum() == 5 + inside(frame.loc[bads[9:]]).sum()
    assert steps(pack)["blank_date"] == 6
    assert "before the loan, kept as bad: 3." in finding(pack, "default_dates")["message"]
    assert [statuses(pack)[code] for code in ("default_dates", "window_length")] == ["warn"] * 2


@pytest.mark.parametrize("share", [0.66, 0.7, 0.74, 0.78, 0.8, 1])
def test_a_short_window_must_be_beyond_noise(made, share):
    assert length_status(made, effective_defaults=100, inside=share) == (
        "warn" if binom.cdf(round(100 * share), 100, 0.8) < level(made) else "pass"
    )


def test_a_window_that_cannot_be_judged_does_not_pass(made):
    assert length_status(made, effective_defaults=29, inside=1) == "warn"
    frame = made[0].assign(went=lambda x: x["went"].where(inside(x)), bad=lambda x: inside(x) * 1)
    assert "not to be recorded" in finding(sr.build(frame, **WINDOW), "window_length")["message"]


def level(made):
    return made[1].results.settings.policy.test_level


def length_status(made, **seen):
    results = made[1].results
    window = results.facts.window.model_dump() | {"follow_up": {"months": 18, **seen}}
    return window_length.finding(results.with_facts(window=window)).status


def test_a_validation_scores_young_loans_without_their_outcomes(made, tmp_path):
    frame = dated(1500, seed=1).query("opened >= '2024-05-01'")
    made[1].card.save(tmp_path / "model.json")
    pack = sr.validate(tmp_path / "model.json", frame, date="opened", as_of="2025-08-31")
    row, kept = pack.results.focus, frame[old(frame)]
    assert (row["rows"], row["goods"] + row["bads"]) == (len(frame), len(kept))
    assert row["bads"] == inside(kept).sum()
    assert row["mean_score"] == pytest.approx(made[1].card.score(frame).mean())
    young = len(frame) - len(kept)
    assert steps(pack) == {"source": len(frame), "current": len(kept), "no_outcome_yet": young}
    assert finding(pack, "unknown_outcomes")["observed"] == 0
    assert statuses(pack)["window_length"] == "not_assessed"


def test_a_validation_needs_its_own_as_of_and_misses_default_dates(made):
    frame, card = made[0][:400], made[1].card
    latest = str(max(frame["opened"].max(), frame["went"].max()).date())
    unstated, stated = (sr.validate(card, frame, as_of=day) for day in (None, latest))
    assert unstated.results.facts.window == stated.results.facts.window
    with pytest.raises(sr.ScorecardError, match="--as-of"):
        sr.validate(card, frame[frame["opened"] > "2024-06"].drop(columns="went"))
    with pytest.raises(sr.ScorecardError, match="as in the card's pack"):
        sr.validate(card, frame.assign(opened=after(frame["opened"], 12)), as_of="2025-08-31")
    with pytest.raises(sr.ScorecardError, match=r"data\.default_date"):
        sr.validate(card, frame, as_of="2026-01-01", default_date="absent")
    assert sr.validate(card, frame.drop(columns="bad")).results.facts.window is None
    lacking = sr.validate(card, frame.drop(columns="went"), as_of="2026-01-01")
    assert statuses(lacking)["default_dates"] == "warn"


def test_rejects_have_the_same_age_limit():
    declined = dated(600, seed=2).drop(columns=["bad", "went"])
    pack = sr.build(dated(1500), **WINDOW, holdout=0, rejects=declined)
    assert pack.results.facts.rejects.too_young == (~old(declined)).sum()
    used = pack.results.row("reject_populations", population="rejects")
    assert used["rows"] == old(declined).sum()
    with pytest.raises(sr.ScorecardError, match="same age limit"):
        sr.fit(dated(500), **WINDOW, rejects=declined.drop(columns="opened"))


def test_a_formula_over_the_default_date_is_no_candidate():
    leak = {"gone": {"formula": "CASE WHEN went IS NULL THEN 0 ELSE 1 END"}}
    settings = Settings().changed(**WINDOW, characteristics=leak)
    assert open_book(FrameSource(dated(300)), settings).reserved()["gone"] == "outcome_part"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"as_of": None}, "Set data.as_of"),
        ({"date": None}, "Set data.date"),
        ({"outcome_months": None}, "does nothing without"),
        ({"default_date": "opened"}, "are both 'opened'"),
        ({"default_date": "home"}, "is not a date"),
        ({"as_of": "2023-06-30"}, "granted by 2022-06-30"),
        ({"out_of_time_from": "2024-10-01"}, "Choose an earlier date"),
        ({"force_in": ["went"]}, "went"),
        ({"rules": [{"when": "went IS NULL", "reason_code": "X", "reason_text": "x"}]}, "no appl"),
    ],
)
def test_settings_that_cannot_apply_are_refused(options, message):
    with pytest.raises(sr.ScorecardError, match=message):
        sr.fit(dated(300), **WINDOW | options)


def test_init_tells_the_default_date_from_the_date_and_its_settings_work(tmp_path):
    frame, out = dated(800).rename(columns={"opened": "day"}), tmp_path / "a.toml"
    frame.to_csv(tmp_path / "a.csv", index=False)
    assert "Default dates: went" in run("init", tmp_path / "a.csv", "--target", "bad", "--out", out)
    text = out.read_text()
    assert f"# as_of = {frame['went'].max().date()}" in text
    for key in ("outcome_months", "as_of", "default_date"):
        text = text.replace(f"# {key} =", f"{key} =")
    out.write_text(text.replace("\nout_of_time_from", "\n# out_of_time_from"))
    opened = open_book(FrameSource(frame), read_settings(out))
    assert opened.roles.window.months == 12
    data = opened.settings.data
    assert (data.date, data.default_date, data.exclude) == ("day", "went", ("went",))
