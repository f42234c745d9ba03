"""Templates hold words and markup: all of it can be translated or restyled, and none decides."""

import re
from gettext import NullTranslations
from html import unescape

import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.language import Language
from scripts.write_catalogues import messages
from tests.helpers import ROLES, SPLIT, book

pytestmark = pytest.mark.usefixtures("no_exports")

# Users' words, and the codes, symbols and units that no language changes.
NOT_PROSE = r"""(?x) <(style|script|code)\b.*?</\1> | <td\ class="t\ digest">.*?</td> | <[^>]+>"""
DATA = re.compile(
    r"(?i)\b(id|opened|amount|income|usage|arrears|home|noise|bad|rent|own|family|sex"
    r"|R\d\d|Q\d|\d+(k|m)|[A-Z]|[\da-f]{64})\b"
)


class Bracketed(NullTranslations):
    def __init__(self):
        super().__init__()
        self.asked = set()

    def gettext(self, message):
        self.asked.add(message)
        return f"⟦{message}⟧"

    def pgettext(self, context, message):
        return self.gettext(message)

    def ngettext(self, one, many, count):
        self.asked.add(one)
        return f"⟦{one if count == 1 else many}⟧"


@pytest.fixture
def language(monkeypatch):
    words = Bracketed()
    monkeypatch.setattr("scorecard_report.language.ENGLISH", Language(catalogue=words))
    return words


def unmarked(page):
    text = unescape(re.sub(NOT_PROSE, " ", page, flags=re.S))
    text = re.sub(r"⟦[^⟦⟧]*…", " ", text)  # cut short
    while (shorter := re.sub(r"⟦[^⟦⟧]*⟧", " ", text)) != text:
        text = shorter
    return set(re.findall(r"[A-Za-z]+", DATA.sub(" ", text)))


def test_all_prose_is_marked_and_can_be_extracted(language, written):
    frame = book(12_000).assign(sex=lambda f: pd.Series(["f", "m", None] * 4000))
    edit = {"income": {"cuts": [30_000, 40_000], "merge": {"missing": "similar"}}}
    pack = sr.build(
        frame,
        **SPLIT,
        margin=0.1,
        loss_given_default=0.6,
        incumbent="noise",
        protected=["sex"],
        segments=["arrears"],
        characteristics=edit,
        rejects=book(2000, seed=2).drop(columns="bad"),
    )
    again = pd.concat(
        [book(2000, seed=1), book(2000, seed=1).assign(opened=pd.Timestamp("2025-06"))]
    )
    pages = [pack.render(f"{name}.html.j2", paper=False) for name in ("report", "committee")]
    pages += [
        repr(pack).replace(pack.card.digest[:12], ""),
        pack.card._repr_html_().replace(pack.card.digest[:12], ""),
    ]
    for new in (again, again.drop(columns="bad")):
        pages.append(sr.validate(written, new).render("report.html.j2", paper=True))
    assert set().union(*map(unmarked, pages)) == set()
    assert "⟦Missing⟧" in pages[0]
    assert '⟦Page " counter(page) " of " counter(pages) "⟧' in pages[-1]

    known = {one.id[0] if one.pluralizable else one.id for one in messages()}
    assert language.asked - known == set()


def test_the_words_of_compare_are_marked(language, written, tmp_path):
    after = sr.build(book(), **SPLIT, margin=0.1, loss_given_default=0.6, exclude=["home"], pdo=40)
    comparison = sr.compare(written, after.write(tmp_path / "after", pdf=False))
    for text, base in ((repr(comparison), "base points"), (comparison.html(), "Base points")):
        for words in ("in the model", base, "Code -999", "Characteristics"):
            assert f"⟦{words}⟧" in text


def cutoffs_section(pack):
    page = pack.render("report.html.j2", paper=True)
    return page.split('<section id="cutoffs">')[1].split("<table")[0]


def test_a_proposal_says_truly_where_it_came_from(tmp_path):
    money = {"gain_per_good": 100, "loss_per_bad": 500}
    pack = sr.build(book(), **ROLES)
    assert "about 80% of the earliest sample" in cutoffs_section(pack)
    assert "breaks even" in cutoffs_section(sr.build(book(), **ROLES, **money))
    later = cutoffs_section(sr.validate(pack.card, book(seed=1), **money))
    assert "came with the card" in later
    assert "breaks even" not in later
    table = pack.write(tmp_path / "pack", pdf=False) / "tables/scorecard.csv"
    bare = sr.validate(table, book(seed=1), target="bad", **money)
    assert "breaks even" in cutoffs_section(bare)
    assert sr.verify(bare.write(tmp_path / "v", pdf=False), book(seed=1)).differences == []


def house(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    return sr.build(book(), **ROLES, templates=tmp_path)


def test_house_words_need_hold_only_what_they_change(tmp_path):
    pack = house(
        tmp_path,
        {
            "words.txt.j2": '{% set sample = {"holdout": "Test"} %}'
            '{% set checks = {"signs": ("Vorzeichen", "")} %}',
            "findings.txt.j2": "{% macro leakage(f, d) %}Kein Leck.{% endmacro %}",
        },
    )
    page = pack.render("report.html.j2", paper=True)
    assert all(words in page for words in (">Test<", ">Development<", "Vorzeichen", "Kein Leck."))


def test_a_house_page_can_choose_the_sections(tmp_path):
    page = (
        '{% import "macros.j2" as m with context %}{% import "chart.j2" as chart with context %}'
        '{% for id, _ in [("cutoffs", 1)] %}{% include "sections/%s.html.j2" % id %}{% endfor %}'
    )
    assert "The three zones" in house(tmp_path, {"report.html.j2": page}).render(
        "report.html.j2", paper=True
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "sections/data.html.j2",
            '\n{{ rows("waterfal") }}',
            "sections/data.html.j2, line 2: there is no table",
        ),
        ("sections/data.html.j2", "{{ facts.date.first }}", "sections/data.html.j2, line 1"),
        ("sections/data.html.j2", "{% if %}", "sections/data.html.j2, line 1"),
        ("macros.j2", "{% macro verdicts() %}{% endmacro %}", "one of 'macros.j2'.*CHANGELOG"),
    ],
)
def test_a_house_template_that_fails_is_named(tmp_path, name, text, message):
    with pytest.raises(sr.ScorecardError, match=message):
        house(tmp_path, {name: text}).render("report.html.j2", paper=True)


def test_a_house_file_of_macros_holds_only_what_it_changes(tmp_path):
    own = {"macros.j2": "{% macro supply(text) %}<p>Noch offen</p>{% endmacro %}"}
    page = house(tmp_path, own).render("report.html.j2", paper=True)
    assert "Noch offen" in page and "The three zones" in page


def test_users_text_stays_text_through_a_macro_of_words():
    answer = {"finding": "out_of_time", "decision": "accepted", "by": "<i>Risk", "text": "<i>"}
    page = sr.build(book(2000), **ROLES, responses=[answer]).render("report.html.j2", paper=True)
    assert "by &lt;i&gt;Risk" in page and "<i>Risk" not in page
