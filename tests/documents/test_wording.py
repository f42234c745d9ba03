"""A signed document speaks to its reader: it names no setting, command, file or code of ours."""

import re
from dataclasses import replace
from html import unescape

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from scipy.stats import binom

import scorecard_report as sr
from scorecard_report.cli import app
from scorecard_report.documents.views.quality import spread_figure
from scorecard_report.findings.checks import all_checks, run_checks
from scorecard_report.settings import Settings
from tests.helpers import ROOT, book

SECTIONS = "|".join(Settings.model_fields)
COMMANDS = "|".join(one.name or one.callback.__name__ for one in app.registered_commands)
JARGON = re.compile(
    rf"""(?x) \b({SECTIONS})\.[a-z%] | \[+({SECTIONS})\b | \b[a-z]+(_[a-z]+)+\b | (?<!\w)--[a-z]
    | \b({COMMANDS})\ command | scorecard-report\ ({COMMANDS}) | \w\.(csv|json|toml|xlsx|sql)\b"""
)
FOR_MODELLERS = ("terminal/", "settings/", "summary.txt", "compare.")


def jargon_in(text):
    return [found[0] for found in JARGON.finditer(text)]


@pytest.mark.parametrize(
    "text",
    ["in data.id", "under [cutoffs]", "out_of_time", "The verify command", "tables/bins.csv"],
)
def test_the_scan_knows_jargon(text):
    assert jargon_in(text)


def test_no_message_names_a_setting():
    jinja = {"extensions": "jinja2.ext.do", "trimmed": "true", "silent": "false"}
    found = list(extract_from_dir(ROOT / "templates", [("**.j2", "jinja2")], {"**.j2": jinja}))
    for folder in ("findings", "results/declared", "documents"):
        keywords = DEFAULT_KEYWORDS | {"translated": None}
        found += extract_from_dir(ROOT / "scorecard_report" / folder, keywords=keywords)
    messages = [
        (name, re.sub(r"%\(\w+\)", "%", str(text)))
        for name, _, text, *_ in found
        if not name.startswith(FOR_MODELLERS)
    ]
    assert len(messages) > 1000
    assert [message for message in messages if jargon_in(message[1])] == []


def test_the_sentences_of_a_finding_do_not_run_together():
    for path in (ROOT / "templates/findings").iterdir():
        assert "{% endtrans %}\n" not in path.read_text(encoding="utf-8"), path.name


@pytest.fixture(scope="module")
def bare():
    """With nothing stated, so that every gap is remarked on."""
    frame = book(2000).drop(columns=["id", "opened"])
    return sr.build(frame, "bad")


def test_no_document_names_a_setting(bare, ruled):
    validation = sr.validate(bare.card, book(1000, seed=1))
    pages = [validation.render("report.html.j2", paper=True)]
    for pack in (bare, ruled):
        pages += [pack.render(f"{name}.html.j2", paper=True) for name in ("report", "committee")]
    for page in pages:
        page = re.sub(r'(?s)<(style|script)\b.*?</\1>|<td class="t digest">.*?</td>', "", page)
        assert jargon_in(unescape(re.sub(r"<[^>]+>", " ", page))) == []


def test_the_terminal_and_the_manual_name_the_settings(bare):
    assert "To act on it, see: data.date, samples.out_of_time_from" in repr(bare)
    (gaps,) = re.findall("For a fuller report, set: (.*)", repr(bare))
    hints = (ROOT / "templates/terminal/settings_hints.txt.j2").read_text(encoding="utf-8")
    by_check = dict(re.findall(r'"(\w+)": "(.*?)"', hints))
    assert set(by_check) <= set(all_checks())
    manual = (ROOT / "docs/findings.md").read_text(encoding="utf-8")
    named = ", ".join([gaps, *by_check.values()]).split(", ")
    assert "data.incumbent" in gaps
    assert [key for key in named if f"`{key}`" not in manual] == []


def test_a_pass_explains_the_grade_that_looks_wrong(built):
    results = built.results
    grades = results.tables["grades"].copy()
    names = grades.loc[grades["sample"] == "holdout", "grade"]
    grades["bad_rate"], grades["binomial_p"] = grades["tested_pd"], 0.5
    odd = grades["grade"] == names.iloc[1]
    figures = {"count": 114, "bad_rate": 13 / 114, "tested_pd": 0.071}
    grades.loc[odd, [*figures, "binomial_p"]] = [*figures.values(), binom.sf(12, 114, 0.071)]
    results = replace(results, tables=results.tables | {"grades": grades})
    changed = replace(built, results=replace(results, findings=run_checks(results)))
    finding = changed.findings.set_index("code").loc["calibration"]
    assert finding["status"] == "pass"
    assert f"is {names.iloc[1]}: 11.4% went bad, against a PD of 7.1%" in finding["message"]
    p = binom.sf(12, 114, 0.071)
    assert f"%. With 114 loans, chance could explain that: p is {p:.2g}," in finding["message"]


@pytest.mark.parametrize(
    ("whole", "value", "printed"),
    [(True, 8.99, "≈ 9"), (True, 0.999, "≈ 1"), (True, 12_000, "12,000"), (False, 8.99, "8.99")],
)
def test_a_percentile_of_counts_is_a_count(whole, value, printed):
    row = {"column": "x", "whole": whole, "p25": 0, "median": 0, "p75": 1, "p99": value}
    assert spread_figure(None, row, "p99") == printed
