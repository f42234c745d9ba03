"""An edit to an open fit gives the card of a fresh fit, and reads only the edited column."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scorecard_report.errors import ScorecardError
from scorecard_report.fitting import selection
from scorecard_report.fitting.fit import NothingUsable, OpenFit, fit_card
from scorecard_report.pipeline.opening import open_sources
from scorecard_report.reading import source
from scorecard_report.settings import Settings
from scorecard_report.settings.model import ColumnSettings
from tests.helpers import ROLES, book
from tests.refitting import edit

LOANS = book(3000).assign(w=lambda frame: 0.5 + frame["amount"] / 9999)
ROLE_COLUMNS = {"bad", "id", "opened"}


def opened(data=LOANS, **options):
    return OpenFit(open_sources(data, Settings().changed(**ROLES | options), None)[0])


def edit_and_compare(held, data, name, **own):
    stated = ColumnSettings(**own)
    expected = held.book.settings.changed(characteristics={name: stated.model_dump()})
    fresh = fit_card(open_sources(data, expected, None)[0])
    edited = edit(held, name, stated)
    assert edited is held.fitted
    assert edited.scaled.card.to_json() == fresh.scaled.card.to_json()
    assert edited.binned.refused == fresh.binned.refused
    assert edited.binned.types == fresh.binned.types
    assert {n: v.reason for n, v in edited.verdicts.items()} == {
        n: v.reason for n, v in fresh.verdicts.items()
    }
    ours, theirs = edited.regression.table, fresh.regression.table
    np.testing.assert_allclose(ours["coefficient"], theirs["coefficient"], rtol=0, atol=1e-11)
    np.testing.assert_allclose(ours["std_error"], theirs["std_error"], rtol=1e-4)
    np.testing.assert_allclose(edited.correlation, fresh.correlation, rtol=0, atol=1e-11)
    likelihood = fresh.regression.statistics["log_likelihood"]
    assert edited.regression.statistics["log_likelihood"] == pytest.approx(likelihood, rel=1e-8)
    return edited


def cuts(values):
    return st.fixed_dictionaries({"cuts": st.lists(values, max_size=4, unique=True).map(sorted)})


def edits(name, *own):
    return st.tuples(st.just(name), st.one_of(st.just({}), *own))


EDITS = st.one_of(
    edits("usage", cuts(st.integers(1, 99).map(lambda x: x / 100))),  # on the grid
    edits("income", cuts(st.floats(15_000, 80_000))),
    edits("noise", cuts(st.floats(-2, 2))),
    edits("usage", st.sampled_from([{"trend": t} for t in ("descending", "peak", "none")])),
    edits("income", st.sampled_from([{"merge": {"missing": m}} for m in ("similar", "neutral")])),
    edits("home", st.sampled_from([{"groups": [["own", x]]} for x in ("rent", "family")])),
    edits("arrears", st.sampled_from([{"special": []}, {"special": [20]}, {"type": "category"}])),
)


@pytest.mark.slow
@settings(max_examples=25)
@given(
    st.lists(EDITS, min_size=1, max_size=4),
    st.sampled_from([{"exclude": ["w"]}, {"weight": "w", "reason_reference": "cutoff"}]),
)
def test_any_run_of_edits_gives_the_card_of_a_fresh_fit(changes, options):
    held = opened(**options)
    for name, own in changes:
        edit_and_compare(held, LOANS, name, **own)


@pytest.fixture
def reads(monkeypatch):
    """The columns that passes over the data ask for."""
    asked, each = set(), source.Source.each

    def recording(self, work, columns):
        asked.update(columns)
        return each(self, work, columns)

    monkeypatch.setattr(source.Source, "each", recording)
    return asked


@pytest.mark.parametrize(
    ("name", "own"),
    [
        ("income", {"cuts": [30_000.5, 45_000]}),
        ("home", {"groups": [["own", "family"]]}),
        ("arrears", {"special": [-999, 20]}),
        ("arrears", {"type": "category"}),
    ],
)
def test_only_the_edited_column_is_read(reads, name, own):
    held = opened()
    reads.clear()
    edit(held, name, ColumnSettings(**own))
    assert reads - ROLE_COLUMNS == {name}


def test_an_edit_that_moves_no_edge_reads_nothing(reads):
    held = opened()
    reads.clear()
    edited = edit(held, "income", ColumnSettings(merge={"missing": "neutral"}))
    income = edited.binned.candidates["income"]
    assert income.woe[income.bins.missing] == 0
    assert not reads


def test_a_column_leaves_the_shortlist_and_comes_back():
    held = opened()
    first = held.fitted.scaled.card
    gone = edit_and_compare(held, LOANS, "usage", cuts=[])
    assert gone.verdicts["usage"].reason == "low_iv"
    assert "usage" in first.characteristics
    assert edit_and_compare(held, LOANS, "usage").scaled.card == first


def test_a_column_that_was_refused_enters_once_it_is_vouched_for():
    frame = LOANS.rename(columns={"income": "branch_id"})
    held = opened(frame)
    assert held.fitted.binned.refused == {"branch_id": "identifier"}
    edited = edit_and_compare(held, frame, "branch_id", type="number")
    assert "branch_id" in edited.scaled.card.characteristics


def test_new_codes_meet_the_old_when_batches_differ(monkeypatch, tmp_path):
    monkeypatch.setattr(source, "BATCH_CELLS", 4000)  # a narrower pass takes longer batches
    monkeypatch.setattr(source, "PIECE_ROWS", 300)
    LOANS.to_parquet(path := tmp_path / "loans.parquet", row_group_size=170)
    edit_and_compare(opened(path, weight="w"), path, "usage", cuts=[0.3, 0.555])


def test_more_candidates_than_one_round_holds():
    rng = np.random.default_rng(1)
    x = rng.standard_normal((1500, selection.AT_ONCE + 15))
    bad = rng.logistic(size=len(x)) < x[:, :6].sum(axis=1) / 2 - 1
    frame = pd.DataFrame(x.round(1)).add_prefix("x").join(LOANS[["id", "opened", "amount"]])
    frame["bad"] = bad.astype(int)
    held = opened(frame, min_iv=0, false_discovery_rate=1, method="quantile", max_bins=3)
    passed, _ = selection.shortlist(held.fitted.binned, held.book.settings.selection)
    assert len(passed) > selection.AT_ONCE
    for candidate in (passed[0], passed[-1]):
        edit_and_compare(held, frame, candidate.name, cuts=[-0.55, 0.3])


@pytest.mark.parametrize(
    ("name", "own", "message"),
    [
        ("home", {"cuts": [1]}, "holds numbers"),
        ("home", {"merge": {"missing": "boat"}}, "no bin holds"),
        ("usage", {"cuts": []}, "cannot enter the model"),
        ("income", {"reason_code": "usage"}, "reason"),  # fails last of all, on the card
        ("incme", {}, "Did you mean 'income'"),
    ],
)
def test_an_edit_that_fails_leaves_the_last_fit_usable(name, own, message):
    held = opened(force_in=["usage"])
    before = held.book, held.fitted
    with pytest.raises(ScorecardError, match=message):
        edit(held, name, ColumnSettings(**own))
    assert held.book is before[0]
    assert held.fitted is before[1]
    edit_and_compare(held, LOANS, "arrears", cuts=[18, 22.5])


def test_an_edit_that_empties_the_card_can_be_corrected():
    frame = LOANS[["id", "opened", "amount", "usage", "bad"]]
    held = opened(frame)
    with pytest.raises(NothingUsable):
        edit(held, "usage", ColumnSettings(cuts=()))
    edit_and_compare(held, frame, "usage", cuts=[0.5])
