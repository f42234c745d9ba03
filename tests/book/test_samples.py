"""Outcomes, samples, and independence from order and batching."""

import numpy as np
import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.reading import source
from tests.helpers import ROLES, SPLIT, book, slow, statuses


def waterfall(pack):
    return dict(pack.tables["waterfall"][["step", "rows"]].to_numpy())


def test_either_coding_gives_the_same_card_but_a_majority_of_ones_is_a_question():
    frame = book()
    flipped = frame.assign(bad=1 - frame["bad"])
    assert sr.fit(flipped, **ROLES, bad=0).points.equals(sr.fit(frame, **ROLES).points)
    for doubtful, target in (
        (flipped, "bad"),
        (frame.rename(columns={"bad": "repaid"}), "repaid"),
        (frame.assign(bad=frame["bad"] + 1), "bad"),
    ):
        with pytest.raises(sr.ScorecardError, match=r"Which value of the target .* means bad"):
            sr.fit(doubtful, target)


def test_blank_and_other_outcomes_are_left_out_and_counted():
    frame = book()
    frame["bad"] = frame["bad"].map({0: "Fully Paid", 1: "Charged Off"})
    frame.loc[:9, "bad"], frame.loc[10:39, "bad"] = None, "Current"
    pack = sr.build(frame, **ROLES, bad="charged off")
    assert (waterfall(pack)["blank_outcome"], waterfall(pack)["indeterminate"]) == (10, 30)
    assert pack.card.digest == sr.build(frame[40:], **ROLES, bad="charged off").card.digest
    frame["bad"] = frame["bad"].replace({"Fully Paid": "A", "Charged Off": "B"})
    with pytest.raises(sr.ScorecardError, match="mean good"):
        sr.fit(frame, **ROLES, bad="B")


def test_exclusions_are_in_the_waterfall():
    frame = book()
    rules = [
        {"column": "amount", "below": 4000, "reason": "Too small"},
        {"column": "home", "values": ["Family"], "reason": "Out of scope"},
        {"column": "income", "blank": True, "reason": "No income"},
    ]
    table = sr.build(frame, **ROLES, exclusions=rules).tables["waterfall"]
    small, family = frame["amount"] < 4000, frame["home"] == "family"
    assert table["rows"][1:4].tolist() == [
        small.sum(),
        (family & ~small).sum(),
        (frame["income"].isna() & ~family & ~small).sum(),
    ]
    assert table["rows"][1:].sum() == table["rows"][0] == len(frame)


def test_an_id_stays_in_one_random_sample_and_overlap_in_time_is_counted():
    frame = book().assign(id=lambda f: [f"c{i % 1500}" for i in f.index])
    pack = sr.build(frame, **SPLIT)
    ids = pack.results.facts["ids"]
    assert (ids["ids"], ids["holdout_overlap"]) == (1500, 0)
    assert ids["holdout_ids"] == pytest.approx(450, rel=0.15)
    late = frame["opened"] >= "2024-07-01"
    everything = sr.build(frame, **SPLIT, holdout=0).results.facts["ids"]
    assert everything["out_of_time_overlap"] == len(
        set(frame["id"][late]) & set(frame["id"][~late])
    )
    assert waterfall(pack)["out_of_time"] == late.sum()
    assert statuses(pack)["overlap"] == "warn"
    assert waterfall(sr.build(frame, **SPLIT, seed=2)) != waterfall(pack)


def test_nothing_outside_development_shapes_the_model():
    frame = book().assign(part=["development", "Hold-out", "development", "OOT"] * 1500)
    changed, others = frame.astype({"usage": object}), frame["part"] != "development"
    changed.loc[others, "bad"] = 1 - frame["bad"]
    changed.loc[others, ["income", "home", "usage"]] = [1e9, "boat", "text"]
    first, second = (sr.build(f, **ROLES, bad=1, column="part") for f in (frame, changed))
    assert first.card.data.to_json() == second.card.data.to_json()
    assert first.card.digest == sr.fit(frame[~others].drop(columns="part"), **ROLES).digest


@pytest.mark.parametrize("method", ["optimal", slow("chimerge"), slow("quantile")])
@pytest.mark.parametrize("weighted", [slow(False), True])
def test_order_and_batches_do_not_matter(method, weighted, monkeypatch, tmp_path):
    frame = book().assign(
        w=lambda f: 0.1 + f["amount"] / 7777, year=lambda f: 2000 + f["arrears"] % 7
    )
    options = SPLIT | {"method": method, **({"weight": "w"} if weighted else {})}
    whole = sr.build(frame, **options)
    shuffled = frame.sample(frac=1, random_state=1).iloc[:, ::-1]
    shuffled.to_parquet(tmp_path / "a.parquet")
    monkeypatch.setattr(source, "BATCH_ROWS", 700)
    monkeypatch.setattr(source, "PIECE_ROWS", 300)
    monkeypatch.setattr(source.Source, "columns_per_pass", 2)
    for data in (shuffled, tmp_path / "a.parquet"):
        parts = sr.build(data, **options)
        assert parts.card.digest == whole.card.digest
        for name in ("coefficients", "samples", "cutoffs", "stability_by_period"):
            pd.testing.assert_frame_equal(
                parts.tables[name], whole.tables[name], rtol=1e-8, atol=1e-8
            )
    assert sr.build(shuffled, **options).lineage["inputs"] == whole.lineage["inputs"]


def test_equally_good_cuts_break_the_same_way():
    frame = pd.DataFrame(
        {
            "x": np.repeat([1, 2, 3], 400),
            "bad": np.arange(1200) % 400 < np.repeat([100, 200, 300], 400),
        }
    )
    cuts = {
        sr.bin_column(frame.sample(frac=1, random_state=s), "x", "bad", bad=True, max_bins=2).cuts
        for s in range(5)
    }
    assert cuts == {(2,)}


@pytest.mark.parametrize(
    ("value", "message"), [(-1, "not negative"), (np.nan, "has blanks"), (np.inf, "finite")]
)
def test_bad_weights_are_refused(value, message):
    with pytest.raises(sr.ScorecardError, match=f"'w'.*{message}"):
        sr.fit(book().assign(w=[value] + [1] * 5999), **ROLES, weight="w")


def test_an_exclusion_on_the_date_stays_out_of_later_validations():
    frame, rule = book(), {"column": "opened", "above": "2024-09-30", "reason": "Too young"}
    pack = sr.build(frame, **ROLES, exclusions=[rule])
    assert waterfall(pack)["exclusion"] == (frame["opened"] > "2024-09-30").sum()
    assert waterfall(sr.validate(pack.card, frame))["current"] == len(frame)
    with pytest.raises(sr.ScorecardError, match="limits for 'usage'"):
        sr.build(frame, **ROLES, exclusions=[rule | {"column": "usage"}])


@pytest.mark.parametrize(("branches", "left"), [(["007", "7", "7.0"], 4000), ([7, 8, 9], 4000)])
def test_an_excluded_code_keeps_its_zeros_where_the_column_does(branches, left):
    rule = {"column": "branch", "values": ["007"], "reason": "Closed"}
    pack = sr.build(book().assign(branch=branches * 2000), **ROLES, exclusions=[rule])
    assert pack.tables["samples"]["rows"].sum() == left
