"""Special codes have names, which print everywhere."""

import json
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from markupsafe import escape

import scorecard_report as sr
from scorecard_report.binning.bins import Bin
from tests.helpers import ROLES, SPLIT, book

pytestmark = pytest.mark.usefixtures("no_folds")

NAME = "=Never <b>Late</b> 100%"
LABEL = f"Special -999 ({NAME})"
BARE = re.compile(r"(?i)(special|code) -999(?! \()")
LOANS = book(3000)


@pytest.fixture(scope="module")
def named(loans, tmp_path_factory):
    own = {"arrears": {"names": {-999: NAME}}}
    options = {"margin": 0.1, "loss_given_default": 0.6, "segments": ["arrears"]}
    shared = {"special_names": {-999: "No Record"}, "characteristics": own}
    pack = sr.build(loans, **SPLIT, **options, **shared)
    return pack, pack.write(tmp_path_factory.mktemp("named") / "pack", pdf=False)


def test_a_name_changes_no_points_and_is_no_manual_edit(named, built):
    pack, _ = named
    assert pack.card.points["points"].tolist() == built.card.points["points"].tolist()
    assert "overrides" not in pack.results.tables
    assert b"special_names" not in built.card.data.to_json()


def test_no_document_prints_the_code_without_its_name(named):
    pack, folder = named
    later = sr.validate(folder, book(2000, seed=1))
    pages = [one.render("report.html.j2", paper=True) for one in (pack, later)]
    for page in (*pages, pack.card._repr_html_()):
        assert str(escape(f"Code -999 ({NAME})")) in page
        assert NAME not in page
        assert not BARE.search(page)
    assert "Code -999 (No Record)" in pages[0]
    assert not BARE.search(pack.render("committee.html.j2", paper=True))
    assert LABEL in later.results.tables["segments"]["group"].tolist()


def test_the_files_hold_it(named):
    _, folder = named
    assert not any(BARE.search(path.read_text("utf-8")) for path in folder.glob("tables/*.csv"))
    assert LABEL in pd.read_csv(folder / "tables/bin_counts.csv")["label"].tolist()
    terms = json.loads((folder / "model.json").read_bytes())["characteristics"]
    assert {"-999": NAME} in [term["special_names"] for term in terms if "special_names" in term]
    sheet = openpyxl.load_workbook(folder / "tables.xlsx", read_only=True)["scorecard"]
    assert [c.data_type for row in sheet.rows for c in row if c.value == NAME] == ["s"]


def test_a_points_table_reads_back(named, tmp_path):
    pack, folder = named
    loaded = sr.load(folder / "tables/scorecard.csv")
    assert [t.special_names for t in loaded.data.terms] == [
        t.special_names for t in pack.card.data.terms
    ]
    table = pack.card.points
    table.assign(special_name=table["kind"]).to_csv(tmp_path / "card.csv", index=False)
    with pytest.raises(sr.ScorecardError, match="Only a special row"):
        sr.load(tmp_path / "card.csv")


def test_compare_shows_a_new_name_as_a_setting_and_not_as_another_bin(named, written):
    changes = sr.compare(written, named[1]).changes
    assert NAME in changes.query("area == 'settings'")["after"].tolist()
    assert changes.query("area == 'points'").empty


def test_a_code_among_levels_and_in_a_finding():
    frame = LOANS.assign(home=np.where(LOANS.index % 9, LOANS["home"], "XX"))
    own = {"special": ["XX", "YY"], "names": {"XX": "Declined to say", "YY": "Abroad"}}
    assert "Special XX (Declined to say)" in repr(sr.bin_column(frame, "home", "bad", **own))
    own = {"usage": {"special": [-7], "names": {"-7.0": "No card"}, "reason": "Bureau"}}
    findings = sr.fit(LOANS, **ROLES, characteristics=own).findings.set_index("code")
    assert "-7 (No card)" in findings.loc["overrides", "message"]


@pytest.mark.parametrize("name", ["Missing", "rent", "≥ 5", "Special -7", "a; b"])
def test_a_name_cannot_pass_for_another_bin(name):
    label = Bin("special", values=("-8",), name=name).label
    assert label.startswith("Special -8 (")
    assert Bin("category", values=(label,)).label != label


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": {-8: "Never"}}, "arrears.names: '-8' is not a special code.*'-999'"),
        ({"special_names": {-8: "Never"}}, "data.special_names: '-8' is not a special code"),
        ({"names": {"-999": "A", "-999.0": "B"}}, "named twice"),
        *(({"names": {-999: name}}, "one line") for name in (" ", "a\nb", "\u202eabc", "x" * 101)),
    ],
)
def test_a_wrong_name_is_refused(options, message):
    with pytest.raises(sr.ScorecardError, match=message):
        sr.bin_column(LOANS, "arrears", "bad", special=[-999], **options)
