"""Build, look at bins, merge them into the settings, and build again."""

import re
import tomllib

import numpy as np
import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.settings import read_settings
from tests.helpers import ROOT, book, files_of, run

pytestmark = pytest.mark.usefixtures("no_exports")

SETTINGS = """[data]
path = "loans.csv"
target = "bad"
id = "id"
weight = "w"
special = [-999]

[samples]
column = "part"

[[exclusions]]
column = "amount"
above = 15000
reason = "Large loans"

[characteristics.USAGE]  # as the bureau spells it
cuts = [0.30005, 0.6]
merge = { missing = "neutral" }
"""


@pytest.fixture(scope="module")
def frame():
    made = book(3000)
    made["usage"] = (made["usage"] + made["noise"].abs() / 1000).round(6)
    return made.assign(w=1 + made.index % 3, part=np.where(made.index % 4, "dev", "test"))


@pytest.fixture
def settings(frame, tmp_path):
    frame.to_csv(tmp_path / "loans.csv", index=False)
    (tmp_path / "a.toml").write_text(SETTINGS)
    return tmp_path / "a.toml"


def test_build_says_what_entered_and_left_and_the_pack_does_not(tmp_path, monkeypatch):
    def build(*options, out="pack"):
        data = (tmp_path / "a.csv", "--target", "bad", "--special", -999)
        return run("build", *data, "--no-pdf", "--out", tmp_path / out, *options)

    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    frame = book(2500)[["usage", "income", "arrears", "home", "bad"]]
    frame.assign(old=frame.pop("home")).to_csv(tmp_path / "a.csv", index=False)
    said = build()
    assert f"Characteristics: {', '.join(sr.load(tmp_path / 'pack').characteristics)}\n" in said
    assert "replaces" not in said

    frame.assign(a_copy=frame["usage"]).rename(columns={"income": "INCOME"}).to_csv(
        tmp_path / "a.csv", index=False
    )
    assert set(re.findall(r"(?m)^  ([+-] .*)", build("--exclude", "arrears"))) == {
        "+ a_copy entered.",
        "- usage left. Duplicate (a_copy).",
        "- arrears left. Not a candidate: left out by the modeller.",
        "- old left. No longer in the data.",
    }
    replacing = files_of(tmp_path / "pack")
    (tmp_path / "pack/model.json").write_text('{"format_version": 1}')
    assert "could not be read" in build("--exclude", "arrears")
    assert files_of(tmp_path / "pack") == replacing


@pytest.mark.parametrize("column", ["usage", "income", "arrears", "home"])
def test_fine_classes_against_pandas(frame, settings, column):
    found = sr.bin_column(column=column, settings=settings)
    rows = frame.query("part == 'dev' and amount <= 15000")
    values, total = rows[column], rows.groupby("bad")["w"].sum()
    for one in found.fine_classes.to_dict("records"):
        if one["kind"] == "interval":
            inside = ~(values < one["lower"]) & ~(values >= one["upper"]) & (values > -999)
        else:
            inside = {"missing": values.isna(), "special": values == -999}.get(
                one["kind"], values == one["label"]
            )
        goods, bads = (rows["w"][inside & (rows["bad"] == side)].sum() for side in (0, 1))
        assert (one["goods"], one["bads"]) == (goods, bads)
        if goods and bads:
            assert one["woe"] == pytest.approx(np.log(goods / total[0] / (bads / total[1])))
    summed = found.fine_classes.groupby("bin")[["goods", "bads"]].sum()
    coarse = found.table.set_index("bin")[["goods", "bads"]].query("goods + bads > 0")
    pd.testing.assert_frame_equal(summed, coarse)
    assert summed.sum().tolist() == total.tolist()
    assert len(found.fine_classes) > 15 or column == "home"


def test_bin_column_is_the_fit_s_and_options_overrule_key_by_key(frame, settings):
    fitted = sr.fit(settings).tables["bins"].query("characteristic == 'usage'")
    assert sr.bin_column(settings, "Usage").table["woe"].tolist() == fitted["woe"].tolist()
    moved = sr.bin_column(frame, "usage", settings=read_settings(settings), cuts=[0.5])
    assert moved.cuts == (0.5,) and moved.table["rule"].iloc[-1] == "neutral"
    assert len(sr.bin_column(settings, "usage", cuts=None, max_bins=2).cuts) == 1
    settings.write_text(SETTINGS + "[characteristics.arrears]\ncuts = [20]")
    assert sr.bin_column(settings, "arrears", type="category").groups
    with pytest.raises(sr.ScorecardError, match="Which column"):
        sr.bin_column(settings=settings)


def test_bins_from_settings_shows_development_alone(frame, settings):
    said, found = run("bins", settings, "income"), sr.bin_column(settings, "income")
    printed = re.findall(r"(?m)^# +(\S.*?) +[\d.]+% +([\d,]+) +([\d,]+) +\S+% +(\S+) +\S+$", said)
    for r in (*found.table.itertuples(), *found.fine_classes.itertuples()):
        assert (r.label, f"{r.goods:,.0f}", f"{r.bads:,.0f}", f"{r.woe:z.3f}") in printed
    flipped = frame["bad"].where(frame["part"] == "dev", 1 - frame["bad"])
    frame.assign(bad=flipped).to_csv(settings.with_name("loans.csv"), index=False)
    assert run("bins", settings, "income") == said
    everything = tomllib.loads(run("bins", settings))["characteristics"]
    assert set(everything) == {"amount", "income", "usage", "arrears", "home", "noise"}


def test_rare_levels_are_not_printed_and_very_many_are_cut_short(frame, settings):
    town = np.where(frame.index < 5, "Someone's name", [f"镇\n{i % 97}" for i in frame.index])
    frame.assign(town=town).to_csv(settings.with_name("loans.csv"), index=False)
    settings.write_text(SETTINGS + "[binning]\nmax_bins = 2")
    said = run("bins", settings, "town")
    assert "Someone" not in said and "more, none larger" in said
    assert sum(map(len, tomllib.loads(said)["characteristics"]["town"]["groups"])) == 97


def test_bins_from_a_pack_for_a_column_outside_the_card(written, built, loans):
    assert "noise" not in built.card.characteristics
    said = run("bins", written, "NOISE")
    wanted = sr.bin_column(loans, "noise", settings=built.results.settings)
    assert tomllib.loads(said) == {"characteristics": {"noise": {"cuts": list(wanted.cuts)}}}
    assert f"{wanted.iv:.4f}" in said and "Left out" in said and "For fine classes" in said


@pytest.mark.parametrize("card", ["v1/pack", "v2/pack", "v2/pack/tables/scorecard.csv"])
def test_bins_of_stored_cards(card):
    path = ROOT / "tests/stored" / card
    assert (
        list(tomllib.loads(run("bins", path))["characteristics"]) == sr.load(path).characteristics
    )


def test_merging_fixes_the_bins_and_keeps_the_file(settings):
    before = sr.fit(settings)
    assert "left as it is" in run("bins", settings, "usage", "--merge-into", settings)
    assert "Add a reason for: home" in run("bins", settings, "home", "--merge-into", settings)
    run("bins", settings, "income", "--merge-into", settings, "--reason", 'A "review"')
    assert settings.read_text().startswith(SETTINGS)
    stated = read_settings(settings)
    assert stated.of("home").groups and stated.of("income").reason == 'A "review"'
    pd.testing.assert_frame_equal(sr.fit(settings).points, before.points)


def test_merging_a_whole_card_under_the_file_s_spelling(written, built, settings):
    run("bins", written, "--merge-into", settings)
    stated = read_settings(settings).characteristics
    assert "usage" not in stated and stated["USAGE"].merge == {"missing": "neutral"}
    assert {name.lower(): own.cuts or own.groups for name, own in stated.items()} == {
        term.name: term.cuts or term.groups for term in built.card.data.terms
    }


def test_merging_a_likely_leak_warns(frame, settings):
    frame.rename(columns={"income": "recoveries"}).to_csv(
        settings.with_name("loans.csv"), index=False
    )
    assert "can now enter" in run("bins", settings, "recoveries", "--merge-into", settings)
    settings.write_text(SETTINGS + '[selection]\nforce_out = ["Recoveries"]')
    assert "can now enter" not in run("bins", settings, "recoveries", "--merge-into", settings)


def test_what_bins_refuses(written, settings):
    before = files_of(settings.parent), files_of(written)
    for *words, message in (
        (settings, "incme", "Did you mean 'income'?"),
        (written, "incme", "Did you mean 'income'?"),
        (written, "amount", "no bins for 'amount' (exposure)"),
        (settings, "opened", "cannot be binned (date)"),
        (settings, "--merge-into", settings, "Name the column"),
        (written, "--merge-into", written / "settings.toml", "lies in the pack"),
        (written, "--merge-into", settings.with_name("none.toml"), "no settings file"),
        (written, "--merge-into", settings.with_name("loans.csv"), "not valid TOML"),
        (written, "--merge-into", settings, "--out", settings.with_name("b.toml"), "not both"),
        (written, "--reason", "Why", "needs --merge-into"),
    ):
        assert message in run("bins", *words, status=2)
    assert (files_of(settings.parent), files_of(written)) == before
