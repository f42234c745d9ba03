"""The checks that run, the policy that is printed and the settings agree."""

import re
from dataclasses import replace

import pytest

import scorecard_report as sr
from scorecard_report.findings.checks import all_checks
from scorecard_report.findings.definition import Judgement, Rule
from scorecard_report.findings.policy import thresholds
from tests.helpers import ROLES, SPLIT, book, statuses

pytestmark = pytest.mark.usefixtures("no_folds")


def policy_line(pack, title):
    appendix = pack.render("report.html.j2", paper=True).split("When each check warns or fails")[1]
    line = next(row for row in appendix.split("<tr>") if title in row)
    return re.findall(r"<td[^>]*>(.*?)</td>", line)[1:]


def test_the_printed_policy_is_the_one_applied():
    frame = book(16_000)
    frame.loc[frame["opened"] >= "2024-07-01", "usage"] **= 0.3
    pack = sr.build(frame, **SPLIT, psi_warn=0.125, unseen_warn=0.125)
    finding = pack.findings.set_index("code").loc["characteristic_psi"]
    assert finding["observed"] > 0.25
    assert (finding["status"], finding["threshold"]) == ("warn", 0.125)
    warns, fails = policy_line(pack, "Stability of the characteristics")
    assert ("over 0.125" in warns, fails) == (True, "Never")
    assert "12.5%" in policy_line(pack, "New values")[0]


def test_a_check_cannot_apply_a_rule_that_is_not_printed(built):
    sly = replace(all_checks()["signs"], judge=lambda _: Judgement(Rule("warn", "Unlisted")))
    with pytest.raises(ValueError, match="does not list"):
        sly.finding(built.results)


def test_each_threshold_has_one_default_and_a_name_that_options_can_find():
    used = {rule.threshold for one in all_checks().values() for rule in one.rules} - {None}
    assert used <= set(thresholds().values())
    assert all(key.endswith(("_warn", "_fail")) for key in set(thresholds()) - {"test_level"})


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ({"psi_wrn": 0.2}, "policy.psi_wrn is not a setting. Did you mean 'psi_warn'"),
        ({"gini_warn": 35}, "policy.gini_warn: Input should be less than 1"),
        ({"psi_warn": "high"}, "policy.psi_warn: Input should be a valid number"),
    ],
)
def test_a_wrong_threshold_is_named(policy, message):
    with pytest.raises(sr.ScorecardError, match=message):
        sr.build(book(), **ROLES, policy=policy)


def test_a_validation_inherits_the_policy():
    card = sr.build(book(), **ROLES, gini_warn=0.9).card
    assert statuses(sr.validate(card, book(seed=1), psi_warn=0.2))["gini_level"] == "warn"
