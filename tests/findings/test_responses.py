"""Responses answer what they name and no more, print beside it, and change no status."""

import json
import re
import warnings
from dataclasses import replace
from datetime import UTC, datetime
from html import unescape

import pandas as pd
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

import scorecard_report as sr
from scorecard_report.findings.answering import with_answers
from scorecard_report.results.results import Finding
from scorecard_report.settings import Settings
from tests.helpers import ROLES, ROOT, book, run, statuses

pytestmark = pytest.mark.usefixtures("no_exports")

WHY = "Known at <b>application</b>."
# On this book: leakage warns of usage and income, `sex` fails as protected, and the Gini warns.
OPTIONS = ROLES | {"leakage_iv_warn": 0.2, "gini_warn": 0.9, "force_in": ["sex"]}


def loans_with_sex(seed=0):
    return book(4000, seed).rename(columns={"home": "sex"})


def accept(finding, *subjects, **more):
    said = {"decision": "accepted", "by": "Model validation", "text": WHY}
    return {"finding": finding, "subjects": list(subjects)} | said | more


def fix(finding, *subjects, due="2030-06-30", **more):
    return accept(finding, *subjects, decision="to_fix", due=due, **more)


def on(day, patch):
    moment = datetime.fromisoformat(day).replace(tzinfo=UTC)
    patch.setenv("SOURCE_DATE_EPOCH", str(int(moment.timestamp())))


def found(pack, code):
    return pack.findings.set_index("code").loc[code]


def effects(pack):
    return pack.tables["responses"]["effect"].tolist()


def plain_text(page):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", page)).split())


RESPONSES = [
    accept("leakage", "USAGE"),
    fix("leakage", "income", "gone"),
    accept("protected_attributes", "sex"),
    accept("gini_level"),
    fix("signs", "usage", due="2020-01-01", text="Stale words."),
]


@pytest.fixture(scope="module")
def bare():
    return sr.build(loans_with_sex(), **OPTIONS)


@pytest.fixture(scope="module")
def answered(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        on("2030-06-30T23:59:59", patch)
        pack = sr.build(loans_with_sex(), **OPTIONS, responses=RESPONSES)
    return pack, pack.write(tmp_path_factory.mktemp("answered") / "pack", pdf=False)


def responding(pack, *responses, day="2030-01-01"):
    """The same pack under other responses, without the cost of a build."""
    settings = pack.results.settings.changed(responses=responses)
    results = with_answers(replace(pack.results, settings=settings), day)
    return replace(pack, results=results)


def test_no_status_and_no_card_changes(bare, answered):
    pack, _ = answered
    assert (statuses(pack), pack.card.digest) == (statuses(bare), bare.card.digest)
    assert effects(pack) == ["answers"] * 4 + ["unused"]
    done = pack.findings.query("answered")
    assert dict(zip(done["code"], done["status"], strict=True)) == {
        "protected_attributes": "fail",
        "leakage": "warn",
        "gini_level": "warn",
    }
    assert not bare.findings["answered"].any()


def test_every_stored_form_holds_the_response(answered):
    pack, folder = answered
    stored = pd.DataFrame(json.loads((folder / "results.json").read_bytes())["findings"])
    table = pd.read_csv(folder / "tables/findings.csv")
    for frame in (stored, table, pack.card.findings, sr.load(folder).findings):
        leakage = frame.set_index("code").loc["leakage"]
        assert leakage["answered"]
        assert leakage["response"].splitlines() == [
            f"Accepted by Model validation, for Usage. “{WHY}”",
            f"Fix promised for 2030-06-30 by Model validation, for Income. “{WHY}”",
        ]


def test_page_one_makes_answers_conditions_and_keeps_the_failure(answered):
    pack, _ = answered
    page = pack.render("report.html.j2", paper=True)
    cover = plain_text(page.split("</header>")[0].split("<header")[1])
    conditions, still = cover.split("Conditions.")[1].split("Still open.")
    warned = list(statuses(pack).values()).count("warn")
    assert "1 check failed: Protected" in cover
    assert f"{warned - 2} warning" in still
    assert "Leakage" not in still
    assert "Leakage (Accepted by Model validation; Fix promised for 2030-06-30" in conditions
    assert " Fail Answered Protected" in conditions and WHY in conditions
    assert WHY not in page  # it is escaped
    for section in ("summary", "selection", "findings"):
        assert WHY in plain_text(page.split(f'<section id="{section}">')[1].split("</section>")[0])
    paper = plain_text(pack.render("committee.html.j2", paper=True))
    assert "has been answered is still a failure" in paper
    assert "The evidence supports" not in paper and WHY in paper
    lines = [line for line in repr(pack).splitlines() if line.startswith(("FAIL", "WARN"))]
    assert ["(answered)" in line for line in lines] == [False] * (warned - 2) + [True] * 3


def test_an_unused_response_is_said_to_be_so_and_is_not_owed(answered):
    pack, _ = answered
    assert (found(pack, "signs")["response"], statuses(pack)["overdue_fixes"]) == ("", "pass")
    report = plain_text(pack.render("report.html.j2", paper=True))
    assert report.count("Stale words.") == 1
    assert "“Stale words.” Unused" in report and "Unused for gone." in report
    assert "Unused response: signs (usage)" in repr(pack)
    assert "Unused response: leakage (gone)" in repr(pack)


def test_a_subject_that_is_not_named_stays_open(bare):
    pack = responding(bare, accept("leakage", "usage"))
    leakage = found(pack, "leakage")
    assert (leakage["answered"], leakage["open_subjects"]) == (False, "income")
    assert leakage["response"].endswith("Still open: Income.")
    assert "Leakage (still open for Income)" in plain_text(
        pack.render("report.html.j2", paper=True)
    )
    blanket = responding(bare, accept("leakage"), accept("gini_level", "usage"))
    assert effects(blanket) == ["unused", "unused"]
    assert "open subjects are: income, usage" in repr(blanket)


NAMES = st.lists(st.sampled_from(["usage", "income", "noise"]), unique=True)


@given(NAMES, st.lists(st.tuples(NAMES, st.booleans()), max_size=3))
def test_answered_means_that_timely_responses_cover_it(bare, subjects, said):
    results = replace(bare.results, findings=(Finding("signs", "fail", subjects=tuple(subjects)),))
    responses = [
        fix("signs", *map(str.upper, names), due="2029-12-31" if late else "2030-01-01")
        for names, late in said
    ]
    (finding,) = responding(replace(bare, results=results), *responses).results.findings
    timely = [names for names, late in said if not late]
    left = [name for name in subjects if not any(name in names for names in timely)]
    assert (finding.status, list(finding.open_subjects)) == ("fail", left)
    assert finding.answered == (not left if subjects else [] in timely)


def test_of_two_like_columns_a_response_covers_the_one_that_it_spells(bare):
    both = replace(bare.results, findings=(Finding("signs", "fail", subjects=("Usage",)),))
    for name, covered in (("Usage", True), ("usage", False), ("USAGE", False)):
        pack = responding(replace(bare, results=both), accept("signs", name))
        assert pack.results.findings[0].answered == covered


def test_a_response_to_a_warning_does_not_answer_a_failure(bare):
    pack = responding(
        bare,
        accept("protected_attributes", "sex", up_to="warn"),
        accept("gini_level", up_to="warn"),
    )
    assert effects(pack) == ["outgrown", "answers"]
    assert not found(pack, "protected_attributes")["answered"]
    assert "does not answer a failure" in found(pack, "protected_attributes")["response"]


def test_an_overdue_fix_is_a_finding_and_no_answer(bare):
    pack = responding(bare, fix("gini_level"), day="2030-07-01T00:00:00Z")
    assert not found(pack, "gini_level")["answered"]
    assert statuses(pack)["overdue_fixes"] == "warn"
    assert "was due on 2030-06-30" in found(pack, "overdue_fixes")["message"]
    order = ["fail", "warn", "not_assessed", "pass"]
    assert pack.findings["status"].map(order.index).is_monotonic_increasing


def test_a_rebuild_judges_by_the_stored_time(answered, monkeypatch):
    on("2040-01-01", monkeypatch)
    assert sr.verify(answered[1], loans_with_sex()).differences == []


def test_a_validation_keeps_answers_on_the_card_and_not_those_on_old_data(answered, monkeypatch):
    on("2030-01-01", monkeypatch)
    # The build's responses, given again, are no new decision.
    for again in ([], RESPONSES):
        pack = sr.validate(answered[1], loans_with_sex(1), responses=again)
        assert effects(pack) == ["on_record", "on_record", "answers", "on_record"]
        assert pack.findings.query("answered")["code"].tolist() == ["protected_attributes"]
    assert "written for earlier data" in found(pack, "gini_level")["response"]
    assert pack.results.facts.recommendation.action == "rebuild"
    report = plain_text(pack.render("report.html.j2", paper=True))
    assert "Leakage: Income, gone Model validation 2030-06-30 Not yet overdue" in report


def test_a_validation_finds_an_overdue_fix_and_reproduces_it(answered, monkeypatch, tmp_path):
    on("2030-07-01", monkeypatch)
    pack = sr.validate(
        answered[0].card, loans_with_sex(1), responses=[accept("gini_level", by="B")]
    )
    assert effects(pack) == ["answers", "on_record", "overdue", "answers", "replaced"]
    assert statuses(pack)["overdue_fixes"] == "warn"
    assert "Fix overdue since 2030-06-30: leakage" in repr(pack)
    because = pack.results.facts.recommendation.because
    assert because == ("protected_attributes",)
    on("2029-01-01", monkeypatch)
    assert sr.verify(pack.write(tmp_path / "v", pdf=False), loans_with_sex(1)).differences == []


def test_a_validation_can_move_a_date_and_the_next_inherits_that(answered, monkeypatch):
    on("2030-07-01", monkeypatch)
    later = fix("leakage", "income", "gone", due="2030-12-31")
    first = sr.validate(answered[1], loans_with_sex(1), responses=[later])
    assert statuses(first)["overdue_fixes"] == "pass"
    on("2031-01-01", monkeypatch)
    late = found(sr.validate(first.card, loans_with_sex(1)), "overdue_fixes")
    assert (late["observed"], "2030-12-31" in late["message"]) == (1, True)


def test_fail_on_stops_on_open_findings_only(tmp_path):
    loans_with_sex().to_csv(tmp_path / "loans.csv", index=False)
    settings = Settings().changed(**OPTIONS, path="loans.csv", responses=RESPONSES[2:3]).stored()
    (tmp_path / "a.toml").write_text(tomli_w.dumps(settings))
    for gate, status in (("fail", 0), ("warn", 3)):
        arguments = ("--out", tmp_path / "pack", "--no-pdf", "--fail-on", gate)
        assert "FAIL (answered)" in run("build", tmp_path / "a.toml", *arguments, status=status)


def test_fit_warns_of_open_failures_only():
    with warnings.catch_warnings(action="error", category=UserWarning):
        card = sr.fit(loans_with_sex(), **OPTIONS, responses=RESPONSES[2:3])
    assert found(card, "protected_attributes")[["status", "answered"]].tolist() == ["fail", True]
    late = fix("protected_attributes", "sex", due="2020-01-01")
    with pytest.warns(UserWarning, match="(?s)protected_attributes.*overdue"):
        sr.fit(loans_with_sex(), **OPTIONS, responses=[late])


def test_compare_shows_changed_responses_whatever_their_order(bare, answered, tmp_path):
    edited = [accept("gini_level", text="Thin files."), *RESPONSES[2::-1], RESPONSES[4]]
    after = responding(bare, *edited, day="2030-07-01").write(tmp_path / "after", pdf=False)
    comparison = sr.compare(answered[1], after)
    assert comparison.changes.iloc[:, :5].to_numpy().tolist() == [
        ["findings", "overdue_fixes", "", "pass", "warn"],
        ["responses", "leakage (income; gone)", "effect", "answers", "overdue"],
        ["responses", "gini_level", "text", WHY, "Thin files."],
    ]
    for text in (repr(comparison), comparison.html()):
        assert "Thin files." in text and "Overdue, so it is no answer" in text


def test_a_copy_of_the_outcome_and_an_idle_edit_are_subjects():
    frame = book(3000).assign(mirror=lambda f: f["bad"])
    edit = {"home": {"groups": [["rent"], ["own", "family", "houseboat"]], "reason": "Policy"}}
    card = sr.fit(frame, **ROLES, characteristics=edit)
    assert found(card, "leakage")["open_subjects"] == "mirror"
    assert found(card, "overrides")["open_subjects"] == "home"
    assert "No reason" not in found(card, "overrides")["message"]


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_all_that_an_older_pack_raised_is_open(version):
    findings = sr.load(ROOT / "tests/stored" / version / "pack").findings
    raised = findings.query("status in ('warn', 'fail')")
    assert not findings["answered"].any() and raised["subjects"].any()
    assert raised["open_subjects"].tolist() == raised["subjects"].tolist()


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (accept("leakge"), "responses.0.finding: .*Did you mean 'leakage'"),
        (accept("overdue_fixes"), "takes no response"),
        (accept("bads", decision="to_fix"), "needs a date, such as due ="),
        (accept("bads", due="2030-01-01"), "only a fix can be due"),
        (accept("bads", decision="ignored"), "'accepted' or 'to_fix'"),
        (accept("bads", by=" "), "responses.0.by: it must not be blank"),
        (accept("bads", text="\n"), "responses.0.text: it must not be blank"),
        (accept("bads", subject="x"), "Did you mean 'subjects'"),
    ],
)
def test_a_wrong_response_is_named(bare, response, message):
    with pytest.raises(sr.ScorecardError, match=message):
        sr.build(book(500), **ROLES, responses=[response])
    with pytest.raises(sr.ScorecardError, match=message):
        sr.validate(bare.card, loans_with_sex(), responses=[response])
