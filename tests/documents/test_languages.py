"""A language is one file. Ours is whole and current; a user's is checked before any work."""

import re
from dataclasses import replace

import openpyxl
import pytest
from babel import Locale
from babel.messages.pofile import read_po
from babel.numbers import parse_decimal
from hypothesis import given
from hypothesis import strategies as st

import scorecard_report as sr
from scorecard_report.documents import formatting
from scorecard_report.language import Language, speaking
from scorecard_report.settings import Settings, read_settings
from scripts.write_catalogues import LANGUAGES, catalogues
from tests.helpers import ROLES, book

HAN = re.compile("[\u4e00-\u9fff]")


def po(folder, entries="", language="de", name="own.po"):
    header = f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n\n'
    (folder / name).write_text(header + entries, encoding="utf-8")
    return folder / name


def spoken(pack, language):
    settings = pack.results.settings.changed(language=language)
    return sr.Pack(replace(pack.results, settings=settings), pack.lineage)


def test_the_catalogues_are_current():
    stale = [path.name for path, text in catalogues().items() if path.read_text("utf-8") != text]
    assert not stale, "run `make reference`, and translate what is new"


def test_every_message_is_in_chinese():
    with (LANGUAGES / "zh.po").open("rb") as file:
        messages = [one for one in read_po(file) if one.id]
    blank = [one.id for one in messages if one.fuzzy or not "".join(one.string)]
    assert blank == []
    # Left in Latin letters are only abbreviations, symbols and formulas.
    prose = [x for x in messages if re.search(r"[a-z]{4} [a-z]{3,} [a-z]{3}", "".join(x.string))]
    assert [one.id for one in prose] == []


def test_a_chinese_pack_has_the_same_card_and_figures(built, written, tmp_path):
    folder = spoken(built, "zh").write(tmp_path / "pack", pdf=False)
    for path in written.rglob("*"):
        name = path.relative_to(written)
        if name.suffix in (".csv", ".sql", ".pmml") and name.stem != "findings":
            assert (folder / name).read_bytes() == path.read_bytes(), name
    assert (folder / "model.json").read_bytes() == (written / "model.json").read_bytes()
    page = (folder / "report.html").read_text("utf-8")
    assert '<html lang="zh-Hans">' in page and "开发样本" in page and "Development" not in page

    ours, theirs = (openpyxl.load_workbook(one / "tables.xlsx") for one in (written, folder))
    for english, chinese in zip(ours.worksheets[1:-1], theirs.worksheets[1:-1], strict=True):
        assert HAN.search(chinese.title)
        numbers = [
            [cell for row in sheet.values for cell in row if not isinstance(cell, str)]
            for sheet in (english, chinese)
        ]
        assert numbers[0] == numbers[1]
    assert "缺失" in {cell for row in theirs["分箱"].values for cell in row}

    later = sr.validate(folder, book(2000, seed=1))
    assert all(HAN.search(message) for message in later.findings["message"])
    assert not HAN.search(built.render("report.html.j2", paper=True))


def test_one_file_beside_the_settings_adds_a_language(tmp_path):
    po(tmp_path, 'msgid "Summary"\nmsgstr "Überblick"\n')
    (tmp_path / "card.toml").write_text('[document]\nlanguage = "own.po"\n')
    pack = sr.build(book(3000), **ROLES, settings=tmp_path / "card.toml")
    page = pack.render("report.html.j2", paper=False)
    assert all(words in page for words in ('lang="de"', "Überblick", "Appendix", ">3.000<"))
    assert f">{pack.tables['samples']['gini'][0]:.3f}<".replace(".", ",") in page
    assert not re.search(r'(step|min|max|value|width|x|y|d)="[^"]*\d,\d', page)
    assert pack.results.settings.stored()["document"]["language"] == "own.po"
    assert "language" in pack.lineage["inputs"]


def test_a_house_file_changes_some_chinese_terms(built, tmp_path):
    own = po(tmp_path, 'msgid "Hold-out"\nmsgstr "测试集"\n', "zh_CN")
    page = spoken(built, own).render("report.html.j2", paper=True)
    assert ">测试集<" in page and "开发样本" in page


@pytest.mark.parametrize(
    ("entries", "language", "message"),
    [
        ('msgid "Of %(all)s"\nmsgstr "Von"', "de", r"line 5: the translation lacks %\(all\)s"),
        ('msgid "Of %(all)s"\nmsgstr "%(alle)s"', "de", r"the English has no %\(alle\)s"),
        ('msgid "All"\nmsgstr "100 %"', "de", "per cent sign"),
        ('msgid "All"\nmsgstr "<script>"', "de", "Add no markup"),
        ('msgctxt "sheet"\nmsgid "bins"\nmsgstr "a/b"', "de", "31 characters"),
        ("not a catalogue", "de", "is not a .po file"),
        ("", "xx", "names no known language"),
    ],
)
def test_a_faulty_file_is_refused_before_the_data_is_read(tmp_path, entries, language, message):
    with pytest.raises(sr.ScorecardError, match=f"document.language: own.po.*{message}"):
        sr.build("absent.csv", "bad", language=po(tmp_path, entries, language))


def test_a_language_is_named_as_people_type_it(tmp_path):
    for typed in ("zh", "ZH", "zh_CN", "zh-Hans"):
        assert Settings().changed(language=typed).document.language == "zh"
    for typed in ("zh-TW", "de", "../zh", 3):
        with pytest.raises(sr.ScorecardError, match=r"document\.language: there is no language"):
            Settings().changed(language=typed)
    (tmp_path / "card.toml").write_text('[document]\nlanguage = "gone.po"\n')
    with pytest.raises(sr.ScorecardError, match=r"there is no file .*gone\.po"):
        sr.build("absent.csv", "bad", settings=read_settings(tmp_path / "card.toml"))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("de", ["-1.234.567,89", "12,50\xa0%", "1200"]),
        ("hi", ["-12,34,567.89", "12.50%", "1200"]),
        ("tr", ["-1.234.567,89", "%12,50", "1200"]),
        ("zh", ["-1,234,567.89", "12.50%", "1200"]),
    ],
)
def test_numbers_take_the_marks_of_the_language(code, expected):
    with speaking(Language(code, locale=Locale(code))):
        spelt = [formatting.num(-1234567.891, 2), formatting.pct(0.125, 2), formatting.score(1200)]
    assert spelt == expected


@given(st.floats(-1e12, 1e12), st.integers(0, 6), st.sampled_from(["de", "fr", "hi"]))
def test_no_language_changes_a_digit(value, places, code):
    with speaking(Language(code, locale=Locale(code))):
        spelt = formatting.num(value, places)
    assert str(abs(parse_decimal(spelt, code))) == f"{abs(value):.{places}f}"
