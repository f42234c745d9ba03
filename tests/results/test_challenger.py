"""The challenger finds what a card cannot hold, uses nothing that it may not, and repeats."""

import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import scorecard_report as sr
from scorecard_report.fitting import boosting
from scorecard_report.results import challenger
from tests.helpers import ROLES, book, run, statuses

pytestmark = pytest.mark.usefixtures("no_folds", "no_exports")


def crossed(rows=2400):
    """Two columns that say nothing alone, and much together."""
    frame, rng = book(rows), np.random.default_rng(9)
    a, b = rng.random((2, rows)) < 0.5
    frame["bad"] |= (a & b | ~a & ~b) & (rng.random(rows) < 0.45)
    return frame.assign(channel=np.where(a, "web", "shop"), term=np.where(b, -999, 12))


@pytest.fixture(scope="module", autouse=True)
def fewer_trees():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(boosting, "MOST_TREES", 50)
        patch.setattr(challenger, "SHUFFLED_ROWS", 4000)
        yield


def finding(pack):
    return pack.findings.set_index("code").loc["challenger"]


def assert_names_the_pair(pack):
    found = finding(pack)
    assert (found["status"], set(found["subjects"].split("; ")[:2])) == (
        "warn",
        {"channel", "term"},
    )


@pytest.fixture(scope="module")
def outdone():
    """A weighted pack, with what its challenger was compared on."""
    frame, seen = crossed().assign(w=lambda f: f["amount"] / 9000), {}
    compare = challenger._comparison

    def watched(card, model, rows):
        seen.update(model=model, rows=rows)
        return compare(card, model, rows)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(challenger, "_comparison", watched)
        return frame, sr.build(frame, **ROLES, weight="w", challenger=True), seen


def test_an_interaction_is_found_and_named(outdone):
    pack = outdone[1]
    assert_names_the_pair(pack)
    assert "(not in the card)" in pack.render("report.html.j2", paper=True)


def test_the_figures_against_scikit_learn(outdone):
    frame, pack, seen = outdone
    rows, row = seen["rows"], pack.results.row("challenger", sample="holdout")
    held = frame.set_index("id").loc[rows.key].reset_index()

    def gini(score):
        return 2 * roc_auc_score(1 - held["bad"], score, sample_weight=held["w"]) - 1

    assert row["gini"] == pytest.approx(pack.results.row("samples", sample="holdout")["gini"])
    assert row["challenger_gini"] == pytest.approx(gini(seen["model"].safety(rows.features)))
    assert row["lower"] < row["gap"] == pytest.approx(row["challenger_gini"] - row["gini"])
    rng = np.random.default_rng(0)
    shuffled = (held.assign(usage=rng.permutation(held["usage"])) for _ in range(10))
    loss = row["gini"] - np.mean([gini(pack.card.score(one)) for one in shuffled])
    found = pack.results.row("challenger_columns", column="usage")["card_loss"]
    assert found == pytest.approx(loss, abs=0.02)
    assert np.nanmin(rows.features) > -999  # a code is never a number


def test_a_sample_is_stated_and_the_order_of_rows_changes_nothing():
    frame = crossed(2000).assign(id=lambda f: f["id"] // 2)
    first, second = (
        sr.build(rows, **ROLES, challenger=True, challenger_rows=1000)
        for rows in (frame, frame.sample(frac=1, random_state=1))
    )
    for name in ("challenger", "challenger_columns"):
        pd.testing.assert_frame_equal(
            first.results.tables[name], second.results.tables[name], rtol=1e-12
        )
    fitted = first.results.facts.challenger
    assert (fitted.sampled, fitted.rows) == (("development",), pytest.approx(1000, rel=0.12))
    assert "Its rows are a random sample" in first.render("report.html.j2", paper=True)


def test_counted_rows_count_as_their_loans():
    frame = crossed(12_000).round({"usage": 0})
    cells = frame.groupby(["channel", "term", "usage", "bad"], as_index=False).size()
    pack = sr.build(cells, "bad", bad=1, weight="size", weight_type="frequency", challenger=True)
    assert_names_the_pair(pack)


def test_barred_columns_never_reach_it_and_a_handicap_is_no_pass():
    frame, rng = book(2500), np.random.default_rng(1)
    sex = rng.random(2500) < 0.4 + 0.3 * frame["bad"]
    frame = frame.assign(
        gender=np.where(sex, "F", "M"),
        club=np.where(sex, "x", "y"),
        recoveries=frame["bad"] * (rng.random(2500) < 0.5) * 100,
        secret=rng.random(2500),
    )
    options = {"exclude": ["secret"], "force_out": ["noise"], "force_in": ["gender"]}
    pack = sr.build(frame, **ROLES, **options, challenger=True)
    given = {row["column"] for row in pack.results.rows("challenger_columns")}
    assert given == {"income", "usage", "arrears", "home"}
    assert finding(pack)["status"] == "not_assessed"
    assert "may not use Gender" in finding(pack)["message"]


def test_a_sound_card_passes_and_is_rebuilt(tmp_path):
    data, out = tmp_path / "loans.csv", tmp_path / "pack"
    book(1000).to_csv(data, index=False)
    run("build", data, "--target", "bad", "--id", "id", "--challenger", "--no-pdf", "--out", out)
    findings = pd.read_csv(out / "tables/findings.csv").set_index("code")
    assert findings.loc["challenger", "status"] == "pass"
    assert '"scikit-learn"' in (out / "manifest.json").read_text()
    assert sr.verify(out, data).differences == []
    assert not sr.validate(out, data).results.settings.selection.challenger


def test_it_is_not_assessed_unless_it_ran(built):
    assert statuses(built)["challenger"] == "not_assessed"
    pack = sr.build(book(1000), **ROLES, holdout=0, challenger=True)
    assert "kept back for testing" in finding(pack)["message"]


def test_without_scikit_learn_it_stops_before_reading_and_other_builds_work(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.ensemble", None)
    said = run("build", "absent.csv", "--target", "bad", "--challenger", "--no-pdf", status=2)
    assert 'pip install ".[sklearn]"' in said
    assert sr.build(book(1000), **ROLES).results.facts.challenger is None
