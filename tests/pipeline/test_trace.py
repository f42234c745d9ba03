"""The manual's script gets a pack's coefficients and Gini from its trace."""

import numpy as np
import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.fitting.rejects import Assumption
from tests.helpers import ROLES, ROOT, SPLIT, book, naive_scores, run
from tests.test_docs import blocks

pytestmark = pytest.mark.usefixtures("no_folds", "no_exports")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(pack, name):
    return pd.read_csv(pack / "tables" / f"{name}.csv")


def assert_replicates(pack):
    names = {}
    exec(blocks("replication.md", "python")[0], names)
    printed = table(pack, "samples").set_index("sample")["gini"]
    if "coefficients" in names:
        terms = table(pack, "coefficients")
        assert list(names["coefficients"].index[1:]) == list("woe_" + terms["characteristic"][1:])
        assert list(names["coefficients"]) == pytest.approx(list(terms["coefficient"]), abs=1e-7)
    else:
        printed = printed[["current"]]
    assert names["ginis"] == pytest.approx(printed.to_dict(), abs=1e-10)
    return pd.read_csv("rows.csv")


def test_a_plain_pack(written, loans):
    assert "Wrote rows.csv" in run("trace", written, loans)
    rows, data = assert_replicates(written), pd.read_csv(loans)
    assert [*rows.columns[:4], rows.columns[-1]] == ["id", "sample", "weight", "bad", "score"]
    assert rows[["id", "bad"]].equals(data[["id", "bad"]])
    assert list(rows["score"]) == list(naive_scores(written / "tables/scorecard.csv", data))
    sr.trace(written, loans, "rows.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("rows.parquet"), sr.trace(written, loans))


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_stored_pack_from_its_pdf(version):
    stored = ROOT / "tests/stored" / version
    sr.trace(stored / "pack/report.pdf", stored / "synthetic_loans.csv", "rows.csv")
    assert_replicates(stored / "pack")


def test_weights_formulas_and_rows_that_were_left_out(tmp_path):
    frame = book(2500).assign(w=lambda f: f["amount"] / 9000, id=lambda f: "=" + f["id"].map(str))
    frame.loc[:9, "bad"], frame.loc[10:14, "w"], frame.loc[15:17, "amount"] = np.nan, 0, 1
    options = {
        "exclusions": [{"column": "amount", "below": 2, "reason": "Tiny"}],
        "characteristics": {"load": {"formula": "usage / income"}},
        "force_in": ["load"],
        "population_bad_rate": 0.05,
    }
    pack = sr.build(frame, **SPLIT, weight="w", **options).write(tmp_path / "p", pdf=False)
    sr.trace(pack, frame, "rows.csv")
    rows = assert_replicates(pack)
    reasons = ["blank_outcome"] * 10 + ["zero_weight"] * 5 + ["excluded: Tiny"] * 3
    assert (list(rows["sample"][:18]), "woe_load" in rows) == (reasons, True)
    assert list(rows["id"]) == list("'" + frame["id"])


def test_counted_rows_have_a_line_for_each_side_and_their_order_matters(tmp_path):
    frame = book(1200)[["usage", "home", "bad"]].assign(n=np.arange(1200) % 5)
    made = sr.build(frame, "bad", weight="n", weight_type="frequency")
    pack = made.write(tmp_path / "p", pdf=False)
    sr.trace(pack, frame, "rows.csv")
    rows = assert_replicates(pack)
    assert list(rows.groupby("id")["weight"].sum()) == list(frame["n"])
    assert rows["id"].duplicated().sum() == made.results.row("waterfall", step="shared")["rows"]
    assert set(rows.loc[rows["weight"] == 0, "sample"]) == {"zero_weight"}
    with pytest.raises(sr.ScorecardError, match="in the order that it had"):
        sr.trace(pack, frame[::-1])


@pytest.mark.parametrize(("method", "lines"), [("fuzzy", 2), ("parcelling", 1)])
def test_rejects(tmp_path, monkeypatch, method, lines):
    frame, declined = book(2000), book(600, seed=3).drop(columns="bad").rename(columns=str.upper)
    declined["ID"] = "R" + declined["ID"].map(str)
    made = sr.build(frame, **ROLES, rejects={"data": declined, "method": method})
    pack = made.write(tmp_path / "p", pdf=False)
    sr.trace(pack, frame, "rows.csv", rejects=declined)
    rejects = assert_replicates(pack).query("reject")
    assert rejects.groupby("id")["weight"].sum().to_dict() == pytest.approx(
        dict.fromkeys(declined["ID"], 1)
    )
    inferred = rejects["sample"] == "development"
    assert set(rejects[inferred].groupby("id").size()) == {lines}
    assert rejects["bad"].notna().equals(inferred)
    with pytest.raises(sr.ScorecardError, match="Give them with --rejects"):
        sr.trace(pack, frame)
    with pytest.raises(sr.ScorecardError, match="The digest of the rejects"):
        sr.trace(pack, frame, rejects=declined[1:])
    monkeypatch.setattr(Assumption, "risk", lambda _, total: np.full(len(total), 0.3))
    with pytest.raises(sr.ScorecardError, match="do not give the pack's coefficients"):
        sr.trace(pack, frame, rejects=declined)


def test_a_validation(written, tmp_path):
    frame = book(800, seed=2)
    frame.loc[:49, "bad"] = np.nan
    pack = sr.validate(written, frame).write(tmp_path / "v", pdf=False)
    sr.trace(pack, frame, "rows.csv")
    rows = assert_replicates(pack)
    assert list(rows.columns) == ["id", "sample", "weight", "bad", "score"]
    assert (set(rows["sample"]), rows["bad"].isna().sum()) == ({"current"}, 50)


def test_what_is_refused_writes_nothing(written, loans, tmp_path):
    other = tmp_path / "other.csv"
    other.write_text(loans.read_text().replace("rent", "own", 1))
    for arguments, message in (
        ([other], "The digest of the data"),
        ([loans, "--out", written / "rows.csv"], "pack"),
        ([loans, "--out", loans], "is an input"),
        ([loans, "--out", "rows.xlsx"], "End the name in .csv or .parquet"),
        ([loans, "--rejects", other], "built without rejects"),
    ):
        assert message in run("trace", written, *arguments, status=2)
    with pytest.raises(sr.ScorecardError, match="Give that path, not a table"):
        sr.trace(written, pd.read_csv(loans), "rows.csv")
    assert list(tmp_path.iterdir()) == [other]
    assert sr.verify(written).ok
