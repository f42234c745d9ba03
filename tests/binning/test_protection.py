from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.binning import association
from scorecard_report.fitting.fit import OpenFit, fit_card
from scorecard_report.pipeline.opening import open_sources
from scorecard_report.settings import Settings
from scorecard_report.settings.model import ColumnSettings
from tests.helpers import REAL_DATA, ROLES, book
from tests.refitting import edit

pytestmark = pytest.mark.usefixtures("no_exports")


def people(seed=0):
    frame, rng = book(seed=seed), np.random.default_rng(seed + 9)
    male = rng.random(len(frame)) < 0.4 + 0.25 * frame["bad"]
    return frame.assign(
        c1=np.where(male, "M", "F"),
        first=[
            f"n{2 * i + m}" for i, m in zip(rng.integers(0, 100, len(frame)), male, strict=True)
        ],
        height=np.round(160 + 30 * male + rng.normal(0, 4, len(frame))),
        estado_civil=rng.integers(1, 4, len(frame)),
        employer=[f"e{i}" for i in rng.integers(0, 400, len(frame))],
    )


def test_they_stay_out_and_get_outcomes_by_group_in_later_validations_too(tmp_path):
    pack = sr.build(people(), **ROLES)
    signs = pack.tables["protected_columns"].set_index("column")["sign"].to_dict()
    assert signs == {
        "c1": "levels",
        "estado_civil": "name",
        "first": "stand_in",
        "height": "stand_in",
    }
    assert not set(signs) & set(pack.card.characteristics)
    folder = pack.write(tmp_path / "pack", pdf=False)
    assert "It reveals another" in (folder / "report.html").read_text()
    for one in (pack, sr.validate(folder, people(1))):
        assert set(one.tables["protected_groups"]["column"]) == set(signs)


@pytest.mark.parametrize(("name", "declared"), [("c1", []), ("c1", ["c1"]), ("height", [])])
def test_one_that_is_forced_in_fails(name, declared):
    with pytest.warns(UserWarning, match="protected_attributes"):
        card = sr.fit(people(), **ROLES, force_in=[name], protected=declared)
    assert name in card.characteristics
    assert card.findings.query("status == 'fail'")["subjects"].tolist() == [name]


def test_an_excluded_one_does_not_come_back_under_another_name():
    card = sr.fit(people().rename(columns={"c1": "sex"}), **ROLES, exclude=["sex"])
    row = card.tables["candidates"].set_index("characteristic").loc["height"]
    assert (row["reason"], row["other"]) == ("stand_in", "sex")


def test_no_row_is_read_for_it_when_none_is_protected(monkeypatch):
    monkeypatch.delattr(association, "_joint_counts")
    assert "associations" not in sr.build(book(), **ROLES).tables


def test_edits_give_a_fresh_fit():
    frame = people()
    edits = [
        ("height", ColumnSettings(cuts=(175,))),
        ("home", ColumnSettings(label="Religion")),
        ("home", ColumnSettings()),
        ("c1", ColumnSettings(special=("M",))),
        ("c1", ColumnSettings()),
    ]
    with closing(OpenFit(open_sources(frame, Settings().changed(**ROLES), None)[0])) as held:
        for name, own in edits:
            edited, fresh = edit(held, name, own), fit_card(held.book)
            assert edited.scaled.card.digest == fresh.scaled.card.digest
            assert edited.binned.protection.columns == fresh.binned.protection.columns


@pytest.mark.parametrize(
    ("file", "target", "bad", "expected"),
    [
        (
            "german_credit.csv",
            "creditability",
            "bad",
            {"personal_status_and_sex", "foreign_worker"},
        ),
        ("taiwan_default.csv", "default_payment_next_month", 1, {"SEX", "MARRIAGE"}),
    ],
)
def test_public_data(file, target, bad, expected):
    if not (REAL_DATA / file).exists():
        pytest.skip("no public data")
    card = sr.fit(pd.read_csv(REAL_DATA / file), target, bad=[bad])
    assert set(card.tables["protected_columns"]["column"]) == expected


def test_cross_validation_leaves_out_what_the_fit_does():
    frame = people().assign(recoveries=lambda f: f["bad"] + f["noise"])
    kept_out = ["c1", "first", "height", "estado_civil", "recoveries"]
    found, absent = (sr.build(data, **ROLES) for data in (frame, frame.drop(columns=kept_out)))
    assert found.tables["folds"]["gini"].tolist() == absent.tables["folds"]["gini"].tolist()
