"""A jurisdiction's rules are cited and checked only where the settings ask."""

import re
from dataclasses import replace

import numpy as np
import pytest

import scorecard_report as sr
from scorecard_report.findings.checks import all_checks, customers
from scorecard_report.settings import Settings
from tests.helpers import book, statuses

pytestmark = pytest.mark.usefixtures("no_folds", "no_exports")

CITED = r"Regulation|CFR|Age rule|62 or over"


def aged(oldest, rising=False):
    frame = book(2000)[["usage", "home", "bad"]]
    share = frame.pop("usage")
    return frame.assign(age=np.round(20 + (oldest - 20) * (share if rising else 1 - share)))


@pytest.fixture(scope="module")
def young():
    return sr.build(aged(56), "bad", jurisdictions=["US"])


def test_nothing_is_cited_unasked(built):
    assert "age_rule" not in statuses(built)
    for document in ("report.html.j2", "committee.html.j2"):
        assert not re.search(CITED, built.render(document, paper=True))
    assert "age_rule" not in statuses(sr.fit(aged(80, rising=True), "bad"))


def test_each_jurisdiction_brings_only_its_own(young):
    american = young.render("report.html.j2", paper=True)
    european = sr.build(aged(80), "bad", jurisdictions=["EU"]).render("report.html.j2", paper=True)
    assert ("Age rule" in american, "Capital Requirements" in american) == (True, False)
    assert ("Age rule" in european, "Capital Requirements" in european) == (False, True)


def test_the_age_rule_passes_only_with_someone_of_62(young):
    assert statuses(young)["age_rule"] == "not_assessed"
    assert statuses(sr.validate(young.card, aged(80)))["age_rule"] == "pass"
    coded = aged(56).assign(age=lambda rows: rows["age"].mask(rows.index < 3, 999))
    for frame, status in ((coded, "not_assessed"), (aged(80), "pass"), (aged(56, True), "warn")):
        assert statuses(sr.fit(frame, "bad", jurisdictions=["US"]))["age_rule"] == status


def test_an_age_that_is_a_formula():
    frame = aged(80).assign(months=lambda rows: 12 * rows.pop("age"))
    own = {"age": {"formula": "months / 12"}}
    card = sr.fit(frame, "bad", characteristics=own, only=["age"], jurisdictions=["US"])
    checked = sr.validate(card, frame[frame["months"] < 12 * 62])
    assert statuses(checked)["age_rule"] == "not_assessed"
    assert {row["column"] for row in checked.results.rows("column_quality")} == {"months", "age"}


def test_an_unknown_jurisdiction_is_refused():
    with pytest.raises(sr.ScorecardError, match=r"document.jurisdictions.0: .*'EU' or 'US'"):
        sr.fit(aged(56), "bad", jurisdictions=["UK"])


def test_a_pack_that_passed_the_rule_unasked_still_reproduces(tmp_path, monkeypatch):
    stored, judge = Settings.stored, customers.age_rule.judge

    def without_the_key(settings):
        raw = stored(settings)
        del raw["document"]["jurisdictions"]
        return raw

    def age_rule(results):
        return replace(judge(results), assessed=True)

    with monkeypatch.context() as earlier:
        earlier.setattr(Settings, "stored", without_the_key)
        always = replace(customers.age_rule, judge=age_rule, jurisdiction=None)
        earlier.setitem(all_checks(), "age_rule", always)
        old = sr.build(aged(56), "bad")
        pack = old.write(tmp_path / "pack", pdf=False)
    assert statuses(old)["age_rule"] == "pass"
    found = sr.verify(pack, aged(56))
    assert found.differences == []
    assert "nobody in its data is 62 or over" in " ".join(found.notes)
