"""Planted faults raise the right finding, and a sound book raises no failure."""

import numpy as np
import pandas as pd
import pytest

import scorecard_report as sr
from tests.helpers import ROLES, SPLIT, book, from_counts, slow, statuses

ROWS = 16_000


def with_late(change):
    frame, rng = book(ROWS), np.random.default_rng(1)
    late = frame["opened"] >= "2024-07-01"
    return pd.concat([frame[~late], change(frame[late].copy(), rng)])


def raised(pack):
    return {
        code: s
        for code, s in statuses(pack).items()
        if s in ("fail", "warn") and code != "statements"
    }


@pytest.mark.parametrize("seed", [0, 1, *map(slow, range(2, 8))])
def test_a_sound_book_raises_no_failure_and_few_warnings(seed):
    found = raised(sr.build(book(ROWS, seed), **SPLIT))
    assert "fail" not in found.values()
    assert len(found) <= 1


FAULTS = {
    "drift": (
        lambda f, r: f.assign(usage=f["usage"] ** 0.2, arrears=f["arrears"].abs() + 6),
        {"score_psi": "fail", "characteristic_psi": "warn"},
    ),
    "collapse": (
        lambda f, r: f.assign(bad=r.permutation(f["bad"])),
        {"gini_fall": "fail", "gini_level": "fail"},
    ),
    "doubled defaults": (
        lambda f, r: f.assign(bad=f["bad"] | (r.random(len(f)) < 0.25)),
        {"calibration": "fail"},
    ),
    "reversed trend": (lambda f, r: f.assign(usage=1 - f["usage"]), {"trend_reversal": "warn"}),
    "young loans": (
        lambda f, r: f.assign(bad=f["bad"] * (r.random(len(f)) < 0.4)),
        {"maturity": "warn", "calibration": "warn"},
    ),
    "new blanks": (
        lambda f, r: f.assign(usage=f["usage"].mask(r.random(len(f)) < 0.3)),
        {"characteristic_psi": "warn", "unseen_values": "fail"},
    ),
    "no level in common": (
        lambda f, r: f.assign(home="boat"),
        {"characteristic_psi": "warn", "unseen_values": "fail"},
    ),
}


@pytest.mark.usefixtures("no_folds")
@pytest.mark.parametrize("fault", FAULTS)
def test_faults_out_of_time(fault):
    change, expected = FAULTS[fault]
    pack = sr.build(with_late(change), **SPLIT)
    assert expected.items() <= raised(pack).items()
    assert pack.tables["samples"]["rows"].sum() == ROWS
    assert np.isfinite(pack.tables["stability"]["psi"]).all()
    findings = pack.findings.set_index("code")
    assert (findings["action"][list(expected)] != "").all()
    if fault == "reversed trend":
        assert findings["subjects"]["trend_reversal"] == "usage"


@pytest.mark.parametrize(("strength", "status"), [(0.9, "warn"), (2.2, "fail")])
def test_a_leak(strength, status):
    frame = book(ROWS)
    frame["later"] = strength * frame["bad"] + np.random.default_rng(1).standard_normal(ROWS)
    finding = sr.build(frame, **SPLIT).findings.set_index("code").loc["leakage"]
    assert (finding["status"], finding["subjects"]) == (status, "later")


def test_too_few_bads_and_no_test_sample():
    assert raised(sr.build(book(600), **ROLES))["bads"] == "fail"
    assert [statuses(sr.build(book(), **ROLES, holdout=h))["out_of_time"] for h in (0.3, 0)] == [
        "warn",
        "fail",
    ]


def test_what_was_not_tested_never_passes():
    found = statuses(sr.build(book()[["usage", "bad"]], "bad", holdout=0, jurisdictions=["US"]))
    untested = [
        "gini_level",
        "gini_fall",
        "calibration",
        "score_psi",
        "maturity",
        "overlap",
        "trend_reversal",
        "incumbent",
        "approval_ratio",
        "age_rule",
    ]
    assert {found[code] for code in untested} == {"not_assessed"}


def test_the_policy_sets_the_thresholds():
    finding = (
        sr.build(book(), **SPLIT, policy={"gini_warn": 0.9})
        .findings.set_index("code")
        .loc["gini_level"]
    )
    assert (finding["status"], finding["threshold"]) == ("warn", 0.9)


def test_protected_attributes_and_the_age_rule():
    frame = book(ROWS).rename(columns={"home": "MaritalStatus"})
    frame["age"] = np.round(20 + 60 * frame.pop("usage"))  # risk rises with age
    found = raised(sr.build(frame, **SPLIT, force_in=["MaritalStatus"], jurisdictions=["US"]))
    assert (found["protected_attributes"], found["age_rule"]) == ("fail", "warn")
    found = statuses(
        sr.build(
            frame.assign(age=100 - frame["age"]),
            **SPLIT,
            protected=["maritalstatus"],
            jurisdictions=["US"],
        )
    )
    assert found["protected_attributes"] == found["age_rule"] == "pass"
    frame["sex"] = np.where(frame["age"] + 15 * frame["noise"] > 55, "f", "m")
    assert (
        raised(sr.build(frame, **SPLIT, protected=["sex"], approve=480))["approval_ratio"] == "warn"
    )


def test_one_large_group_has_nothing_to_be_compared_with():
    frame = book().assign(sex=lambda f: np.where(f.index < 40, "f", "m"))
    assert statuses(sr.build(frame, **SPLIT, protected=["sex"]))["approval_ratio"] == "not_assessed"


def test_collinearity_concentration_incumbent_and_cut_offs():
    frame = book(ROWS).assign(
        twin=lambda f: f["usage"] + f["noise"] / 100, oracle=lambda f: f["noise"] - 3 * f["bad"]
    )
    found = raised(
        sr.build(
            frame, **SPLIT, force_in=["usage", "twin"], incumbent="oracle", approve=650, decline=550
        )
    )
    assert {found[code] for code in ("collinearity", "incumbent", "cutoffs")} == {"warn"}
    assert (
        raised(sr.build(from_counts([(4000, 200), (500, 200)]), "bad"))["concentration"] == "warn"
    )


def test_statements_are_never_invented(tmp_path):
    (tmp_path / "why.md").write_text("# Why\n\nTo *rank* <b>loans</b>.", encoding="utf-8")
    words = dict.fromkeys(
        ("scope", "default_definition", "treatment_of_rejects", "data_source", "owner"), "Stated"
    )
    words["purpose"] = {"file": str(tmp_path / "why.md")}
    frame = book()[["usage", "bad"]]
    partly = sr.build(frame, "bad", document=words)
    assert (
        partly.findings.set_index("code")["message"]["statements"]
        == "Not yet supplied: rationale for each characteristic, sign-off."
    )
    assert "To <em>rank</em> &lt;b&gt;loans" in partly.render("report.html.j2", paper=True)
    words["sign_off"] = [{"role": "Validation", "name": "Head of validation"}]
    assert (
        statuses(
            sr.build(
                frame, "bad", document=words, characteristics={"usage": {"rationale": "Strain"}}
            )
        )["statements"]
        == "pass"
    )


def test_significance_names_the_term_that_statsmodels_finds_weak():
    frame = book(ROWS).assign(twin=lambda f: f["usage"] + f["noise"] / 100)
    assert statuses(sr.build(frame.drop(columns="twin"), **SPLIT))["significance"] == "pass"
    pack = sr.build(frame, **SPLIT, force_in=["usage", "twin"])
    p = pack.tables["coefficients"].set_index("characteristic")["p_value"].drop("")
    finding = pack.findings.set_index("code").loc["significance"]
    assert (finding["status"], finding["observed"]) == ("warn", p.max())
    assert set(finding["subjects"].split("; ")) == set(p.index[p > 0.05]) <= {"usage", "twin"}
    lenient = sr.build(frame, **SPLIT, force_in=["usage", "twin"], test_level=p.max() + 1e-6)
    assert statuses(lenient)["significance"] == "pass"
