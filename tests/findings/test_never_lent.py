"""Findings about applicants who were given no loan."""

import numpy as np
import pytest

import scorecard_report as sr
from tests.helpers import ROLES, book, statuses


def test_a_young_declined_application_is_set_aside_once(built):
    frame = book(1200, seed=3)
    declined, lost = frame.index % 2 == 0, frame.index % 6 == 1
    frame["status"] = np.where(declined, "declined", "approved")
    frame["bad"] = frame["bad"].mask(declined | lost)
    pack = sr.validate(built.card, frame, decision="status", outcome_months=12, as_of="2024-12-31")
    mature_loans = frame[~declined & (frame["opened"] <= "2023-12-31")]
    observed = pack.findings.set_index("code")["observed"]["unknown_outcomes"]
    assert observed == pytest.approx(mature_loans["bad"].isna().mean())
    assert statuses(pack)["unknown_outcomes"] == "warn"


def test_a_card_that_approves_no_past_reject_is_printed():
    frame = book(2000)
    rejects = book(300, seed=1).drop(columns="bad").assign(usage=0.99, home="rent")
    pack = sr.build(frame, **ROLES, only=["usage", "home"], rejects=rejects)
    assert pack.results.row("applicant_swaps", set="swap_in")["share_of_side"] == 0
    assert "approves no past reject" in pack.render("report.html.j2", paper=True)
