"""Letter case, rare levels, and levels that look like our own bins."""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest

import scorecard_report as sr
from tests.helpers import ROLES, SPLIT, book, files_of, from_counts, slow


def test_mixed_case_gives_the_card_of_a_clean_file():
    frame = book()
    typed = frame["home"].mask(frame.index % 5 == 0, frame["home"].str.upper())
    typed[7] = typed[7].title()
    assert sr.fit(frame.assign(home=typed), **ROLES).digest == sr.fit(frame, **ROLES).digest


def test_an_exact_spelling_wins():
    frame = from_counts([(900, 100), (500, 400), (700, 200), (2, 2)], ["aß", "Aß", "b", "ASS"])
    pack = sr.build(frame, "bad", holdout=0)
    low, high, other, loud, folded = pack.card.score(
        pd.DataFrame({"x": ["aß", "Aß", "b", "B", "ass"]})
    )
    assert low > other == loud > high == folded
    assert pack.tables["bins"]["bads"].tolist() == pack.tables["bin_counts"]["bads"].tolist()


def test_the_settings_may_spell_a_level_in_any_case():
    edit = {"home": {"groups": [["RENT"]], "special": ["Family"]}}
    bins = (
        sr.fit(book(), **ROLES, characteristics=edit)
        .tables["bins"]
        .query("characteristic == 'home'")
    )
    assert bins["label"].tolist() == ["RENT", "own", "Special Family"]
    assert (bins["goods"] + bins["bads"]).tolist() == book()["home"].value_counts()[
        ["rent", "own", "family"]
    ].tolist()


def test_a_level_never_prints_as_one_of_our_bins_or_as_two():
    frame = from_counts(
        [(900, 100), (500, 400), (700, 200), (600, 50)], ["Missing", "a; b", None, "unseen"]
    )
    assert set(sr.bin_column(frame, "x", "bad").table["label"]) == {
        "“Missing”",
        "“a; b”",
        "Missing",
        "“unseen”",
    }


def names_in(folder):
    contents = files_of(folder)
    with zipfile.ZipFile(folder / "tables.xlsx") as workbook:
        contents |= {name: workbook.read(name) for name in workbook.namelist()}
    return set(re.findall(r"(?i)person\d+", b" ".join(contents.values()).decode(errors="ignore")))


@pytest.mark.parametrize("variant", [slow("plain"), slow("weighted"), "forced", "rejects"])
def test_no_text_that_few_rows_share_reaches_any_file(variant, tmp_path):
    frame, options = book(), dict(SPLIT)
    people = pd.Series([f"Person{i // 9}" for i in frame.index])
    frame["home"] = frame["home"].mask(frame.index % 400 < 9, people.shift(1))
    frame["guarantor"] = people.where((frame.index % (3 + 4 * frame["bad"]) == 0), "none")
    frame["note"] = people.where(frame.index < 300)
    frame["bad"] = frame["bad"].astype(object).mask(frame.index < 20, people)
    options |= {"segments": ["note"], "protected": [], "bad": [1], "good": [0]}
    if variant == "weighted":  # heavy rows are still few people
        frame["w"], options["weight"] = np.where(frame["home"].str.startswith("P"), 3, 1), "w"
        options |= {"holdout": 0}
    if variant == "forced":
        options["force_in"] = ["guarantor"]
    if variant == "rejects":  # each counts once, though it is part good and part bad
        options["rejects"] = book(3000, seed=1).assign(
            home=lambda f: f["home"].mask(f.index < 9, "Person99999")
        )
    pack = sr.build(frame, **options)
    assert "home" in pack.card.characteristics
    assert names_in(pack.write(tmp_path / "pack", pdf=False)) == set()
    assert names_in(sr.validate(pack.card, frame).write(tmp_path / "review", pdf=False)) == set()
    if variant == "plain":
        assert (
            pack.tables["candidates"].set_index("characteristic")["reason"]["guarantor"]
            == "rare_levels"
        )


@pytest.mark.parametrize("unseen", ["neutral", "worst"])
def test_rare_levels_are_counted_and_score_as_new_ones(unseen):
    frame = from_counts(
        [(900, 100), (500, 400), (9, 0), (10, 0), (3, 0)], ["a", "b", "nine", "ten", "named"]
    )
    pack = sr.build(
        frame,
        "bad",
        holdout=0,
        unseen=unseen,
        characteristics={"x": {"groups": [["a", "named"], ["b"]]}},
    )
    assert set(pack.card.points["value"].dropna()) == {"a", "b", "ten", "named"}
    rare = pack.tables["bins"].iloc[-1]
    assert (rare["kind"], rare["rule"], rare["goods"]) == ("unseen", "rare", 9)
    decided = pack.card.decide(pd.DataFrame({"x": ["nine", "new", "b"]}), points=True)
    assert (
        decided["points_x"].tolist()[:2] == [decided["points_x"][2] if unseen == "worst" else 0] * 2
    )
    assert decided["flags"].tolist()[:2] == ["unseen:x"] * 2


def test_a_minimum_that_nothing_can_meet_is_named():
    with pytest.raises(sr.ScorecardError, match=r"binning\.min_rows is 4,000"):
        sr.fit(book(), **ROLES, min_rows=4000)
    with pytest.raises(sr.ScorecardError, match=r"selection\.min_iv \(2\)"):
        sr.fit(book(), **ROLES, min_iv=2)
