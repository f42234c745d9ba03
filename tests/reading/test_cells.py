"""One applicant gets one score, whatever the file and whoever else is in it."""

import shutil
import sqlite3
import subprocess
from io import StringIO

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt

import scorecard_report as sr
from scorecard_report.deploy.cases import case_table
from scorecard_report.reading.cells import Reading, levels, numbers
from scorecard_report.reading.files import open_source
from scorecard_report.settings.data import FileFormat
from tests.helpers import slow


def loans(seed=0, rows=700):
    """Each number is short, so that every way of writing it is exact. `rate` is in percent."""
    r = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "income": r.integers(12_000, 90_000, rows).astype(float),
            "ratio": r.integers(500, 4000, rows) / 1000,
            "rate": r.integers(50, 250, rows) / 10,
            "branch": r.choice(["00123", "00456", "10789"], rows),
        }
    )
    risk = (50_000 - frame.income) / 20_000 + frame.ratio + frame.rate / 6 - 6
    risk += frame.branch.map({"00123": 1.2, "00456": 0, "10789": -1.2})
    frame.loc[r.random(rows) < 0.08, "income"] = -999
    return frame.assign(bad=(r.random(rows) < 1 / (1 + np.exp(-risk))) * 1)


def in_fractions(frame):
    return frame.assign(rate=(frame.rate / 100).round(3))


def swapped(text):
    return text.translate(str.maketrans(".,", ",."))


def as_typed(frame, seed, commas=False):
    """Each number in one of the ways that a person might write it."""
    r, local = np.random.default_rng(seed), swapped if commas else str
    ways = {
        "income": ["{:.0f}", "{:.1f}", "{:,.0f}", "${:,.2f}", "{:,.0f} €"],
        "ratio": ["{}", "{:.3f}", " {:.4f} "],
        "rate": ["{}%", "{} %", "{:.3f}%"],
    }
    return frame.assign(
        **{name: [local(r.choice(ways[name]).format(x)) for x in frame[name]] for name in ways}
    )


def sheet(frame, path, **formats):
    """From the cell B3, so that the formats must be matched to the right cells."""
    if path.suffix == ".xls":
        book = xlwt.Workbook()
        cells = book.add_sheet("Loans")
        for column, name in enumerate(frame, 1):
            style = xlwt.easyxf(num_format_str=formats.get(name, "General"))
            for row, value in enumerate([name, *frame[name].tolist()], 2):
                cells.write(row, column, value, style)
    else:
        book = openpyxl.Workbook()
        for column, name in enumerate(frame, 2):
            for row, value in enumerate([name, *frame[name].tolist()], 3):
                book.active.cell(row, column, value).number_format = formats.get(name, "General")
    book.save(path)
    return path


def formatted(frame, path):
    return sheet(in_fractions(frame).astype({"branch": int}), path, rate="0.0%", branch="00000")


def text_file(separator, commas):
    return lambda frame, path, seed: as_typed(frame, seed, commas).to_csv(
        path, sep=separator, index=False
    )


# These spell out the percent sign, and so suit a card in either unit.
MARKED = {
    "points.csv": text_file(",", False),
    "commas.csv": text_file(";", True),
    "quoted commas.csv": text_file(",", True),
    "points and semicolons.csv": text_file(";", False),
    "commas.tsv": text_file("\t", True),
    "text.parquet": lambda frame, path, seed: as_typed(frame, seed).to_parquet(path),
    "text.xlsx": lambda frame, path, seed: sheet(as_typed(frame, seed, True), path),
    "formatted.xlsx": lambda frame, path, seed: formatted(frame, path),
    "formatted.xls": lambda frame, path, seed: formatted(frame, path),
}
BARE = {
    "bare.csv": lambda frame, path: frame.to_csv(path, index=False),
    "bare commas.csv": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", index=False),
    "bare.parquet": pd.DataFrame.to_parquet,
    "bare.xlsx": sheet,
    "bare.xpt": pyreadstat.write_xport,
    "bare.dta": pyreadstat.write_dta,
    "bare.sav": lambda f, path: pyreadstat.write_sav(f, path, missing_ranges={"income": [-999]}),
}
# Built from the first, a card meets the other decimal mark in the same kind of file.
TWO_CONVENTIONS = {
    ("commas.csv", "points and semicolons.csv"),
    ("bare commas.csv", "points and semicolons.csv"),
    ("text.parquet", "text.xlsx"),
    ("text.xlsx", "text.parquet"),
}


def saved(frame, folder, name, seed, fractions):
    if name in MARKED:
        MARKED[name](frame, folder / name, seed)
    else:
        BARE[name](in_fractions(frame) if fractions else frame, folder / name)
    return folder / name


def points(card):
    return card.points.drop(columns="reading")


def by_hand(card, frame):
    """The printed points, looked up with no reader at all."""
    total = np.full(len(frame), card.data.base_points)
    for term in card.data.terms:
        for row, value in enumerate(frame[term.name]):
            if value == -999:
                position = term.missing
            elif term.cuts is None:
                position = next(i for i, group in enumerate(term.groups) if value in group)
            else:
                position = sum(value >= cut for cut in term.cuts)
            total[row] += term.points[position]
    return total.tolist()


# Each card scores every format, whichever it was built from.
QUICK = ("commas.csv", "text.parquet", "formatted.xlsx", "bare.sav")


@pytest.mark.parametrize("built_from", [x if x in QUICK else slow(x) for x in (*MARKED, *BARE)])
def test_any_format_and_spelling_alone_or_in_a_batch(built_from, tmp_path):
    seed = [*MARKED, *BARE].index(built_from)
    frame = loans(seed)
    fractions = built_from.startswith("formatted") or (built_from in BARE and seed % 2 == 0)
    true = in_fractions(frame) if fractions else frame
    card = sr.fit(saved(frame, tmp_path, built_from, seed, fractions), "bad", missing=["-999"])
    assert len(card.characteristics) == 4
    assert points(card).equals(points(sr.fit(true, "bad", missing=["-999"])))
    expected = by_hand(card, true[:60])
    assert card.score(true[:60]).tolist() == expected
    for i, name in enumerate([*MARKED, *BARE]):
        for rows in (slice(60), slice(i, i + 1), slice(i + 20, i + 21)):
            path = saved(frame[rows], tmp_path, name, seed + rows.stop, fractions)
            try:
                assert card.score(path).tolist() == expected[rows], name
            except sr.ScorecardError as error:
                assert "data.decimal" in str(error)
                assert name == "quoted commas.csv" or (built_from, name) in TWO_CONVENTIONS
                mark = "," if "commas" in name or name == "text.xlsx" else "."
                assert card.score(path, decimal=mark).tolist() == expected[rows], name


def read(path, name, reading):
    batch = next(open_source(path, FileFormat(), [name]).batches([name]))
    if reading.type == "number":
        return numbers(batch, name, reading)[0].tolist()
    index, text = levels(batch, name, reading)
    return text.take(index).to_pylist()


WIDE = Reading(type="number", settled=True, sizes=(1, 500, 90_000))


@pytest.mark.parametrize("neighbour", ["7", '"1,5"'])
@pytest.mark.parametrize("cell", ['"2,500"', "2.500 €"])
def test_a_cell_that_stays_in_doubt_is_refused_by_name(cell, neighbour, tmp_path):
    (tmp_path / "a.csv").write_text(f"x,y\n{cell},a\n{neighbour},b\n", encoding="utf-8")
    with pytest.raises(sr.ScorecardError, match=r"'x', '2.500.*data\.decimal"):
        read(tmp_path / "a.csv", "x", WIDE)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [('x,y\n"2,500",a\n1.5,b\n', [2500, 1.5]), ("x;y\n2,500;a\n1,5;b\n", [2.5, 1.5])],
)
def test_a_file_can_bear_out_its_separators_usual_mark(rows, expected, tmp_path):
    (tmp_path / "a.csv").write_text(rows)
    assert read(tmp_path / "a.csv", "x", WIDE) == expected


def test_a_stated_mark_outranks_the_other_rows(tmp_path):
    (tmp_path / "a.csv").write_text('x,y\n"2,500",a\n"1,5",b\n')
    batch = next(open_source(tmp_path / "a.csv", FileFormat(decimal=".")).batches(["x"]))
    assert numbers(batch, "x", WIDE)[0].tolist() == [2500, 1.5]


def test_a_reading_that_was_never_settled_reads_as_it_always_did(tmp_path):
    old = Reading(type="number")
    (tmp_path / "a.csv").write_text("x;y\n2,500;a\n1,5;b\n13,5%;c\n")
    assert read(tmp_path / "a.csv", "x", old) == [2.5, 1.5, 13.5]
    path = sheet(pd.DataFrame({"x": [0.135]}), tmp_path / "a.xlsx", x="0%")
    assert read(path, "x", old) == [0.135]


@pytest.mark.parametrize("fractions", [False, True])
def test_bare_numbers_among_percentages_show_the_unit(fractions):
    frame = loans()
    true = in_fractions(frame) if fractions else frame
    mixed = true.assign(
        rate=true.rate.astype(str).where(frame.index % 3 > 0, frame.rate.map("{}%".format))
    )
    assert points(sr.fit(mixed, "bad")).equals(points(sr.fit(true, "bad")))


def test_a_percentage_that_fits_neither_unit_plainly_is_refused():
    fees = Reading(type="number", settled=True, sizes=(0.2, 0.7, 1))
    with pytest.raises(sr.ScorecardError, match=r"'x', 0.8% could mean 0.8 or 0.008"):
        read(pd.DataFrame({"x": ["0.8%"]}), "x", fees)


def test_a_float_among_text_has_no_decimal_mark():
    commas = Reading(type="number", settled=True, decimal=",")
    assert read(pd.DataFrame({"x": [1.171, "1.171"]}), "x", commas) == [1.171, 1171]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_what_a_workbook_shows_is_kept(suffix, tmp_path):
    frame = pd.DataFrame(
        {"rate": [0.137, 0.07], "sign": [13.7, 7], "zip": [123, 45678], "sort": [1203, 991203]}
    )
    formats = {"rate": "0.0%;[Red]-0.0%", "sign": r"0.0\%", "zip": "00000", "sort": r"00\-00\-00"}
    path = sheet(frame, tmp_path / f"a.{suffix.replace('ods', 'xlsx')}", **formats)
    if suffix == "ods":
        if not shutil.which("soffice"):
            pytest.skip("LibreOffice is not installed")
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "ods", path.name]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        path = path.with_suffix(".ods")
    percent = Reading(type="number", settled=True, unit="percent")
    assert read(path, "rate", percent) == read(path, "sign", percent) == [13.7, 7]
    assert read(path, "zip", Reading(type="text")) == ["00123", "45678"]
    assert read(path, "zip", Reading(type="code")) == ["123", "45678"]
    assert read(path, "sort", Reading(type="text")) == ["00-12-03", "99-12-03"]


def test_an_error_cell_is_not_a_blank(tmp_path):
    frame = loans().astype({"ratio": object})
    card = sr.fit(frame, "bad")
    frame.loc[:99:10, "ratio"] = "#DIV/0!"
    path = sheet(frame, tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(path).active["C4"].data_type == "e"
    with pytest.raises(sr.ScorecardError, match=r"'ratio' holds numbers.*#DIV/0!"):
        sr.fit(path, "bad")
    assert "unseen:ratio" in card.decide(path)["flags"][0]


def lettered():
    frame = loans().astype({"income": object})
    frame.loc[frame.income == -999, "income"] = np.nan
    frame.loc[(frame.index % 4 == 0) & (frame.bad == 1) | (frame.index % 40 == 1), "income"] = ".A"
    frame.loc[frame.index % 10 == 3, "income"] = ".B"
    return frame


def with_letters(frame, path):
    coded = frame.income.isin([".A", ".B"])
    if path.suffix == ".csv":
        frame.to_csv(path, index=False)
    elif path.suffix == ".dta":
        stata = frame.assign(income=frame.income.replace({".A": "a", ".B": "b"}))
        pyreadstat.write_dta(stata, path, missing_user_values={"income": ["a", "b"]})
    else:  # pyreadstat writes no letters here, so put them in place of two marker numbers
        markers = frame.income.where(~coded, frame.income.map({".A": 2.0**40, ".B": 2.0**44}))
        pyreadstat.write_xport(frame.assign(income=markers.astype(float)), path)
        content = path.read_bytes()
        for marker, letter in ((b"\x4b\x10", b"A\0"), (b"\x4c\x10", b"B\0")):
            content = content.replace(marker + bytes(6), letter + bytes(6))
        path.write_bytes(content)
    return path


@pytest.mark.parametrize("name", ["a.csv", "a.dta", "a.xpt"])
@pytest.mark.parametrize("kind", ["number", "category"])
def test_a_letter_code_has_its_bin_or_else_is_a_blank(name, kind, tmp_path):
    frame = lettered()
    if kind == "category":
        frame["income"] = frame.income.map(lambda x: x if isinstance(x, str) else x // 30_000)
    path, own = with_letters(frame, tmp_path / name), {"income": {"type": kind}}
    card = sr.fit(path, "bad", special=[".a"], characteristics=own)
    numbered = frame.assign(income=frame.income.replace({".A": -1, ".B": np.nan}).astype(float))
    expected = sr.fit(numbered, "bad", special=[-1], characteristics=own).score(numbered).tolist()
    assert ".A" in card.points.query("characteristic == 'income'")["value"].tolist()
    assert card.score(path).tolist() == card.score(frame).tolist() == expected


def test_a_letter_code_in_the_exports(tmp_path):
    frame = lettered()
    pack = sr.build(frame, "bad", special=[".A"])
    card, folder = pack.card, pack.write(tmp_path / "pack", pdf=False)
    cases = pd.read_csv(StringIO(case_table(card.data).to_csv(index=False)), dtype={"branch": str})
    assert -999_999_901 in cases.income.tolist()
    database = sqlite3.connect(":memory:")
    cases.to_sql("applications", database, index=False)
    expected = cases.expected_score.tolist()
    assert pd.read_sql(card.sql(), database).score.tolist() == expected
    assert card.score(cases).tolist() == expected
    path = with_letters(frame, tmp_path / "a.dta")
    for form in ("tables/scorecard.csv", "deploy/scorecard.pmml"):
        assert sr.load(folder / form).score(path).tolist() == card.score(frame).tolist()


def test_an_exclusion_can_name_a_letter_code(tmp_path):
    frame, rule = lettered(), {"column": "income", "values": [".B"], "reason": "No record"}
    pack = sr.build(with_letters(frame, tmp_path / "a.dta"), "bad", exclusions=[rule])
    assert pack.tables["samples"].rows.sum() == (frame.income != ".B").sum()


@pytest.mark.parametrize("special", [[], [-999, "10789"]])
def test_what_spss_calls_missing_is_a_blank_unless_it_is_special(special, tmp_path):
    frame, path = loans(), tmp_path / "a.sav"
    declared = {"income": [{"lo": -1000, "hi": -1}], "branch": ["10789"]}
    pyreadstat.write_sav(frame, path, missing_ranges=declared)
    same = frame if special else frame.replace({-999: np.nan, "10789": None})
    card, plain = (sr.fit(data, "bad", special=special) for data in (path, same))
    expected = plain.score(same).tolist()
    for one, data in ((card, path), (card, frame), (plain, path)):
        assert one.score(data).tolist() == expected


@pytest.mark.parametrize(
    ("write", "suffix", "form", "count"),
    [
        *((pyreadstat.write_xport, "xpt", f, 22_006) for f in ("MONYY7.", "YYMMN6.", "YYQ6.")),
        (pyreadstat.write_xport, "xpt", "DTMONYY7.", 22_006 * 86_400),
        (pyreadstat.write_dta, "dta", "%tm", 723),
        (pyreadstat.write_dta, "dta", "%tq", 241),
    ],
)
def test_month_formats_are_dates(write, suffix, form, count, tmp_path):
    path = tmp_path / f"a.{suffix}"
    write(pd.DataFrame({"x": [count, np.nan], "y": 1}), path, variable_format={"x": form})
    day, blank = read(path, "x", Reading(type="text"))
    assert (day[:10], blank) == ("2020-04-01", None)
    assert read(path, "x", Reading(type="number"))[0] == count  # for a card that took it as one


def test_durations_are_days(tmp_path):
    frame = loans().assign(rate=lambda f: f.rate.round() + 0.5)
    frame.loc[:40, "rate"] = np.nan
    timed = frame.assign(rate=pd.to_timedelta(frame.rate, unit="D"))
    timed.to_parquet(tmp_path / "a.parquet")
    card = sr.fit(frame, "bad")
    assert (
        sr.fit(timed, "bad").digest == sr.fit(tmp_path / "a.parquet", "bad").digest == card.digest
    )
    path = sheet(frame[41:], tmp_path / "a.xlsx", rate="[h]:mm")
    assert card.score(path).tolist() == card.score(frame[41:]).tolist()


@pytest.mark.parametrize("kind", [int, float, str])
def test_a_categorical_of_whole_numbers_holds_levels(kind):
    frame = loans().assign(branch=lambda f: f.branch.astype(int).astype(kind).astype("category"))
    flags = sr.fit(frame, "bad").decide(frame[:1].assign(branch=200))["flags"]
    assert "unseen:branch" in flags[0]


def test_a_numeric_sign_for_blank_among_levels():
    frame = loans().replace({"10789": "-1"})
    card = sr.fit(frame, "bad", missing=[-1])
    assert card.score(frame.replace({"-1": "-1.0"})).equals(card.score(frame))
