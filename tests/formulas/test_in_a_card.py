"""Formulas in every role, and in the card that starts from the raw columns."""

import numpy as np
import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.fitting.fit import OpenFit, fit_card
from scorecard_report.pipeline.opening import open_sources
from scorecard_report.settings import Settings
from scorecard_report.settings.model import ColumnSettings
from tests.helpers import SPLIT, book, statuses
from tests.refitting import edit

FORMULAS = {
    "burden": {"formula": "12 * amount / income"},
    "stress": {"formula": "Usage * arrears"},
    "kind": {"formula": "home || '/' || CASE WHEN usage > 0.5 THEN 'high' ELSE 'low' END"},
}
OPTIONS = SPLIT | {"characteristics": FORMULAS, "exclude": ["income", "arrears", "home"]}


def by_hand(frame):
    return frame.assign(
        burden=(12 * frame["amount"] / frame["income"].replace(0, np.nan)).round(9),
        stress=(frame["usage"] * frame["arrears"].replace(-999, np.nan)).round(9),
        kind=frame["home"] + np.where(frame["usage"] > 0.5, "/high", "/low"),
    )


@pytest.fixture(scope="module")
def frame():
    return book().assign(income=lambda f: f["income"].mask(f.index % 100 == 0, 0))


@pytest.fixture(scope="module")
def made(frame):
    return sr.build(frame, **OPTIONS, force_in=list(FORMULAS))


def test_the_card_is_that_of_columns_worked_out_beforehand(frame, made, tmp_path):
    plain = sr.build(by_hand(frame), **OPTIONS | {"characteristics": {}}, force_in=list(FORMULAS))
    new = book(2000, seed=1)
    expected = plain.card.decide(by_hand(new))
    folder = made.write(tmp_path / "pack", pdf=False)
    new.to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    assert {*made.card.inputs} == {"amount", "income", "usage", "arrears", "home"}
    for card in (made.card, sr.load(folder), sr.load(folder / "tables/scorecard.csv")):
        assert card.score(tmp_path / "new.csv").tolist() == expected["score"].tolist()
    # A column of the formula's name is not taken for it.
    pd.testing.assert_frame_equal(made.card.decide(new.assign(BURDEN=1)), expected)
    pd.testing.assert_frame_equal(made.tables["samples"], plain.tables["samples"])
    assert sr.verify(folder, data=frame).ok
    assert "burden = 12 * amount / income" in (folder / "report.html").read_text(encoding="utf-8")
    with pytest.raises(sr.ScorecardError, match="lacks 'income'"):
        made.card.score(by_hand(new).drop(columns="income"))


def test_the_pack_counts_why_a_formula_was_blank(frame, made):
    counts = made.tables["formulas"].set_index("name")
    causes = ["zero_divisor", "special_code", "blank_input", "blank"]
    zero, blank = (frame["income"] == 0).sum(), frame["income"].isna().sum()
    coded = (frame["arrears"] == -999).sum()
    assert counts.loc["burden", causes].tolist() == [zero, 0, blank, zero + blank]
    assert counts.loc["stress", causes].tolist() == [0, coded, 0, coded]


def test_an_input_that_cannot_be_read_is_never_approved(frame, made):
    best = frame.loc[[made.card.score(frame).idxmax()] * 3].assign(income=["9e4", "ask", "inf"])
    decided = made.card.decide(best)
    assert decided["flags"].tolist()[1:] == ["unreadable:income"] * 2
    assert (decided["decision"] == "approve").tolist() == [True, False, False]


def test_an_input_is_read_as_the_build_read_it(frame):
    written = frame.assign(
        usage=(100 * frame["usage"]).map("{:.0f}%".format),
        since=(frame["opened"] - pd.to_timedelta(frame["noise"].abs() * 900, "D")).dt.floor("D"),
        home=frame["home"].replace("family", "n/a"),
    )
    formulas = {
        "twice": {"formula": "2 * usage + (home = 'rent')"},
        "tenure": {"formula": "opened - since + 1000 * (bad_guess > 0)"},
    }
    written["bad_guess"] = frame["arrears"] - 20
    text = written.assign(since=written["since"].dt.strftime("%d/%m/%Y"))
    card = sr.fit(text, **SPLIT, characteristics=formulas, force_in=list(formulas))
    early = written["since"].dt.day <= 12  # alone, these could be read month first
    assert card.score(text[early]).equals(card.score(written[early]))
    with pytest.warns(UserWarning, match="pandas reads that level as a blank"):
        lost = card.decide(written.assign(home=written["home"].replace("n/a", None)))
    assert lost["flags"][written["home"] == "n/a"].str.contains("ambiguous:home").all()


def test_a_formula_can_take_any_role(frame, tmp_path):
    def raw(loans):
        late = np.where(loans["bad"], 90 + loans.index % 60, loans.index % 60)
        return loans.drop(columns="bad").assign(max_days_late=late, branch="b")

    formulas = {
        "bad": "max_days_late >= 90",
        "half": "max_days_late / 2",
        "key": "branch || '-' || id",
        "day": "COALESCE(opened, DATE '2023-01-01')",
        "lent": "amount / 1000",
        "w": "CASE WHEN bad THEN 1 ELSE 2 END",
        "size": "CASE WHEN amount > 8000 THEN 'large' ELSE 'small' END",
    }
    roles = {"id": "key", "date": "day", "exposure": "lent", "weight": "w", "segments": "size"}
    options = SPLIT | roles | {"exclude": ["id", "opened"]}
    described = {name: {"formula": text} for name, text in formulas.items()}
    built = sr.build(raw(frame), **options, characteristics=described)
    plain = frame.assign(
        key="b-" + frame["id"].astype(str),
        day=frame["opened"],
        lent=frame["amount"] / 1000,
        w=2 - frame["bad"],
        size=np.where(frame["amount"] > 8000, "large", "small"),
    )
    for name, table in sr.build(plain, **options).tables.items():
        if name in ("samples", "segments", "periods", "zones"):
            pd.testing.assert_frame_equal(built.tables[name], table)
    roles = built.tables["columns"].set_index("column")["role"]
    assert roles[["max_days_late", "half"]].tolist() == ["outcome_part"] * 2
    new = book(3000, seed=1)
    assert built.card.decide(raw(new))["key"][0] == f"b-{new['id'][0]}"
    review = sr.validate(built.card, raw(new))
    assert review.tables["samples"]["goods"].iloc[-1] == 2 * (new["bad"] == 0).sum()
    assert sr.verify(review.write(tmp_path / "review", pdf=False), data=raw(new)).ok
    # A bare card knows its outcome too, and new data may hold the outcome itself.
    built.card.save(tmp_path / "model.json")
    for data in (raw(new), new.assign(bad=new["bad"] == 1)):
        bare = sr.validate(tmp_path / "model.json", data)
        assert bare.tables["samples"]["bads"].iloc[-1] == new["bad"].sum()


def test_an_exclusion_by_formula_leaves_rows_out_and_later_refers_them(frame):
    exclusions = [
        {"when": "arrears = -999 AND noise > 0", "reason": "No record"},
        {"when": "opened < '2023-02-01'", "reason": "Old"},
    ]
    built = sr.build(frame, **SPLIT, exclusions=exclusions)
    gone = (frame["arrears"] == -999) & (frame["noise"] > 0)
    old = ~gone & (frame["opened"] < "2023-02-01")
    assert built.tables["waterfall"]["rows"][1:3].tolist() == [gone.sum(), old.sum()]
    decided = built.card.decide(frame)
    assert (decided["flags"] == "excluded:arrears+noise").tolist() == gone.tolist()
    assert not (decided["decision"][gone] == "approve").any()
    assert sr.validate(built.card, frame).tables["waterfall"]["rows"][1] == gone.sum()
    assert built.card.decide(frame.drop(columns="noise"))["flags"].isna().all()


def test_a_formula_over_a_protected_column_or_a_leak_is_one_too(frame):
    data = frame.assign(sex=["f", "m"] * 3000, recoveries=frame["noise"].abs())
    formulas = {
        "mixed": {"formula": "usage + (sex = 'f') / 100"},
        "again": {"formula": "mixed * 2"},
        "later": {"formula": "usage + recoveries / 100"},
    }
    options = SPLIT | {"characteristics": formulas, "exclude": ["usage", "recoveries"]}
    reasons = sr.fit(data, **options).tables["candidates"].set_index("characteristic")["reason"]
    assert reasons[list(formulas)].tolist() == ["derived", "derived", "leaking_input"]
    forced = sr.build(data, **options, force_in=["again"])
    assert statuses(forced)["protected_attributes"] == "fail"
    assert statuses(sr.validate(forced.card, data))["protected_attributes"] == "fail"
    assert forced.tables["protected_groups"]["column"].unique().tolist() == ["sex"]


def test_a_mistyped_level_is_a_finding(frame, made):
    slip = {"renter": {"formula": "home IN ('rnet', 'OWN')"}}
    found = sr.build(frame, **SPLIT, characteristics=slip).findings.set_index("code")
    assert "“rnet”" in found.loc["formulas", "message"]
    assert (found.loc["formulas", "status"], statuses(made)["formulas"]) == ("warn", "pass")


def test_rejects_get_the_formulas_too(frame):
    accepts, rejects = frame[frame["noise"] < 1], frame[frame["noise"] >= 1].drop(columns="bad")
    options = OPTIONS | {"force_in": list(FORMULAS)}
    card = sr.build(accepts, **options, rejects=rejects.rename(columns=str.upper)).card
    plain = sr.fit(
        by_hand(accepts),
        **options | {"characteristics": {}, "holdout": 0.3},
        rejects=by_hand(rejects),
    )
    assert card.score(frame).equals(plain.score(by_hand(frame)))


def test_an_open_fit_takes_a_new_formula(frame):
    fit = OpenFit(open_sources(frame, Settings().changed(**OPTIONS), None)[0])
    edited = edit(fit, "burden", ColumnSettings(formula="1000 / income")).scaled.card
    assert edited.formulas.texts["burden"] == "1000 / income"
    assert (
        edited.digest
        == fit_card(open_sources(frame, fit.book.settings, None)[0]).scaled.card.digest
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"characteristics": {"Usage": {"formula": "amount"}}}, "already has the column 'usage'"),
        ({"characteristics": {"x": {"formula": "home", "cuts": [1]}}}, "does not give numbers"),
        ({"exclusions": [{"when": "amount", "reason": "r"}]}, "number 1: when, at character 1"),
        ({"exclusions": [{"when": "x", "column": "a", "reason": "r"}]}, "either when"),
    ],
)
def test_settings_that_cannot_work(frame, options, words):
    with pytest.raises(sr.ScorecardError, match=words):
        sr.fit(frame, **SPLIT | options)
