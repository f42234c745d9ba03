import re
from copy import copy
from dataclasses import replace
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorecard_report as sr
from scorecard_report.api.pack import Pack
from scorecard_report.findings.checks import all_checks
from scorecard_report.findings.conclusion import STANCES, TOPICS, VERDICTS, bearing_of, conclude
from scorecard_report.results.results import Answer, Finding
from tests.helpers import ROLES, SPLIT, book

CODES = list(all_checks())


def planted(pack, answered=(), **statuses):
    """Every check passes, but for those named."""
    answer = Answer("", (), "accepted", "Risk", "Known.", None, "fail", False, "answers", ())
    findings = tuple(
        Finding(code, status, answers=(answer,) * (code in answered))
        for code, status in (dict.fromkeys(CODES, "pass") | statuses).items()
    )
    assert pack.results.records  # a copy shares them, where `replace` would work them out again
    results = copy(pack.results)
    vars(results)["findings"] = findings
    return conclude(results)


def verdicts(conclusion):
    return [claim.verdict for claim in conclusion.claims]


def text(pack, name):
    page = pack.render(f"{name}.html.j2", paper=True).split("</style>")[-1]
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", page.split('id="purpose"')[0])).split())


def test_a_leaking_card_opens_by_saying_that_its_figures_cannot_be_relied_on():
    frame = book(3000)
    frame["calls"] = 2.3 * frame["bad"] + frame["noise"]
    pack = sr.build(frame, **SPLIT, force_in=["calls"])
    opening = "This card's figures cannot be relied on. It fails a check"
    assert repr(pack).startswith(opening)
    report = text(pack, "report")
    assert f"Credit scorecard {opening}" in report and f"Summary {opening}" in report
    assert opening in text(pack, "committee").split("Decision sought")[0]
    assert not re.search("Supported|Qualified|The Gini is", report)


def test_later_loans_that_go_bad_twice_as_often_contradict_the_pds_alone(written):
    pack = sr.validate(written, book(3000, seed=1, intercept=-0.8))
    assert conclude(pack.results).topics("contradicted")[0] == "pds"
    assert verdicts(conclude(pack.results))[0] == "supported"
    assert re.search("recalibrate the card.*goes against the predicted", text(pack, "report"))


def test_without_outcomes_only_stability_is_tested(written):
    found = conclude(sr.validate(written, book(1500, seed=1).drop(columns="bad")).results)
    assert verdicts(found) == ["untested", "untested", "supported", "untested"]
    assert found.gaps == ("reconciliation", "approval_ratio")


def test_a_hold_out_cannot_show_stability_and_a_losing_rule_is_contradicted():
    money = {"gain_per_good": 1, "loss_per_bad": 100}
    found = conclude(sr.build(book(3000), **ROLES, **money, approve=300, decline=300).results)
    assert verdicts(found) == ["qualified", "qualified", "untested", "contradicted"]
    assert [claim.sample for claim in found.claims] == ["holdout", "holdout", None, "holdout"]


@pytest.mark.parametrize("code", ["leakage", "overlap", "bads", "maturity"])
def test_a_warning_that_undermines_the_evidence_qualifies_all_of_it(built, code):
    assert verdicts(planted(built)) == ["supported"] * 4
    assert verdicts(planted(built, **{code: "warn"})) == ["qualified"] * 4


def test_a_check_that_was_not_assessed_is_no_support(built):
    for topic, code in zip(
        TOPICS, ("gini_level", "calibration", "score_psi", "cutoffs"), strict=True
    ):
        assert topic in planted(built, **{code: "not_assessed"}).topics("untested")
    found = planted(built, challenger="not_assessed", overlap="not_assessed")
    assert (found.gaps, found.other_gaps) == (("overlap",), 1)


def test_every_check_bears_on_the_conclusion_even_one_that_is_unknown_here(built):
    for code in [*CODES, "of_another_release"]:
        failed, warned = (planted(built, **{code: status}) for status in ("fail", "warn"))
        assert failed.stance in ("failed", "contradicted", "unreliable")
        assert failed.conditions == warned.open == (code,)
        assert warned.stance == "qualified" or code == "statements"


def test_a_users_check_bears_on_its_section(monkeypatch):
    own = replace(all_checks()["signs"], sections=("calibration",))
    monkeypatch.setitem(all_checks(), "own", own)
    assert bearing_of("own") == "pds"


STATUSES = st.dictionaries(
    st.sampled_from(CODES), st.sampled_from(["warn", "fail", "not_assessed"]), max_size=5
)
WORSE = [("pass", "warn"), ("warn", "fail"), ("pass", "not_assessed"), ("not_assessed", "fail")]


@given(STATUSES, st.sampled_from(WORSE))
def test_a_worse_finding_never_gives_a_better_conclusion(built, statuses, step):
    for code in {*statuses, "gini_level", "leakage"}:
        before, after = (planted(built, **statuses | {code: status}) for status in step)
        assert STANCES.index(after.stance) >= STANCES.index(before.stance)
        for then, now in zip(verdicts(before), verdicts(after), strict=True):
            # A test that fails is a test, so what rests on it may go from untested to qualified.
            if step[0] != "not_assessed" or now == "supported":
                assert VERDICTS.index(now) >= VERDICTS.index(then)


@given(STATUSES)
def test_an_answer_makes_a_condition_and_changes_no_verdict(built, statuses):
    bare, answered = planted(built, **statuses), planted(built, CODES, **statuses)
    assert (answered.stance, answered.claims) == (bare.stance, bare.claims)
    assert (set(answered.conditions), answered.open) == ({*bare.conditions, *bare.open}, ())


def test_the_paper_names_the_product_and_explains_its_terms(built):
    assert "has not named the product" in text(built, "committee")
    stated = {"product": "Car <loans>", "scope": "**New** cars. " + "Long. " * 99}
    settings = built.results.settings.changed(document=stated)
    paper = text(Pack(replace(built.results, settings=settings), built.lineage), "committee")
    assert "Product: Car <loans>. Scope: New cars." in paper and paper.count("Long.") < 40
    for page in (paper, text(built, "report").split("1 Summary")[-1].split(" Summary ")[-1]):
        for term in ("Gini", "PD", "PSI"):
            assert re.search(rf"\b{term}\b.", page)[0] == f"{term}:"
