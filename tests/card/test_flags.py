"""What the card cannot place, it does not approve: in scores, and in every table of decisions."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorecard_report as sr
from tests.helpers import ROLES, SPLIT, book, run

pytestmark = pytest.mark.usefixtures("no_folds")

RULES = [
    {"column": "arrears", "values": [-999], "reason": "No bureau record"},
    {"column": "amount", "above": 30_000, "reason": "Over the product's limit"},
    {"column": "noise", "below": -3, "reason": "Fraud", "unscorable": False},
    {"column": "opened", "above": pd.Timestamp("2024-12-01").date(), "reason": "Too young"},
]
BEST = {"income": 90_000, "usage": 0.1, "arrears": 12, "home": "own", "amount": 5000, "noise": 0}


@pytest.fixture(scope="module")
def scoped(tmp_path_factory):
    pack = sr.build(book(), **ROLES, exclusions=RULES, approve=300, decline=200)
    return pack.write(tmp_path_factory.mktemp("scoped") / "pack", pdf=False)


@pytest.mark.parametrize(
    ("change", "flags"),
    [
        ({}, None),
        ({"income": np.nan}, None),  # development had such blanks
        ({"home": "OWN"}, None),
        ({"noise": -4}, None),
        ({"home": "boat"}, "unseen:home"),
        ({"usage": np.nan}, "unseen:usage"),
        ({"usage": "lots"}, "unseen:usage"),
        ({"usage": 10}, "out_of_range:usage"),
        ({"income": 90}, "out_of_range:income"),
        ({"income": np.inf}, "out_of_range:income"),
        ({"arrears": -1}, "out_of_range:arrears"),
        ({"amount": 31_000}, "excluded:amount"),
        ({"arrears": -999}, "unseen:arrears; excluded:arrears"),
    ],
)
def test_a_flag_turns_approve_into_review(scoped, change, flags):
    (row,) = sr.load(scoped / "model.json").decide(pd.DataFrame([BEST | change])).to_dict("records")
    assert row["score"] >= 300
    assert (None if pd.isna(row["flags"]) else row["flags"]) == flags
    assert row["decision"] == ("review" if flags else "approve")


def test_a_flag_does_not_save_a_decline():
    card = sr.fit(book(), **ROLES, approve=900, decline=800)
    assert card.decide(pd.DataFrame([BEST | {"home": "boat"}]))["decision"].tolist() == ["decline"]


def test_a_blank_application_is_referred_though_each_blank_is_known():
    frame, rng = book(), np.random.default_rng(0)
    for name in ("usage", "arrears", "home"):
        frame[name] = frame[name].mask(rng.random(len(frame)) < 0.1)
    decided = sr.fit(frame, **ROLES, approve=0).decide(pd.DataFrame([dict.fromkeys(BEST)]))
    assert decided[["decision", "flags"]].iloc[0].tolist() == ["review", "all_blank"]


@given(st.integers(0, 10**6), st.integers(-6, 9), st.sampled_from([-3, -1, 0, 3]))
def test_development_is_always_within_the_usual_range(seed, power, shift):
    rng = np.random.default_rng(seed)
    values = (rng.lognormal(0, 0.5, 200) + shift) * 10.0**power
    frame = pd.DataFrame({"x": values, "bad": np.arange(200) % 2})
    low, high = sr.bin_column(frame, "x", "bad", bad=1).candidate.usual
    assert low <= values.min() and values.max() <= high
    assert high - low < 4 * np.ptp(values) + 0.3 * np.abs(values).max()


def test_infinities_get_no_far_edge_and_no_flag():
    frame = book()
    frame.loc[(frame["bad"] == 1) & (frame.index % 4 == 0), "usage"] = np.inf
    frame.loc[(frame["bad"] == 0) & (frame.index % 9 == 0), "usage"] = -np.inf
    pack = sr.build(frame, **ROLES, holdout=0)
    (term,) = (term for term in pack.card.data.terms if term.name == "usage")
    assert min(term.cuts) >= 0 and max(term.cuts) <= 2
    assert pack.card.decide(frame)["flags"].isna().all()
    fitted, scored = (
        pack.tables[n].query("characteristic == 'usage'") for n in ("bins", "bin_counts")
    )
    assert fitted["bads"].tolist() == scored["bads"].tolist()


def test_every_table_of_decisions_agrees_with_the_rows():
    frame = book(12_000).assign(old=lambda f: (f["noise"] - 3 * f["usage"]).round(2))
    late = frame["opened"] >= "2024-07-01"
    frame.loc[late & (frame.index % 7 == 0), "home"] = "boat"
    money = {"gain_per_good": 10, "loss_per_bad": 30}
    pack = sr.build(
        frame, **SPLIT, **money, incumbent="old", segments=["home"], approve=420, decline=380
    )
    rows, tables = frame[late].join(pack.card.decide(frame[late]).drop(columns="id")), pack.tables
    approved = rows[rows["decision"] == "approve"]
    assert ((rows["score"] >= 420) & (rows["decision"] == "review")).sum() > 50
    assert (
        tables["zones"].set_index("zone")["count"].to_dict()
        == rows["decision"].value_counts().to_dict()
    )
    for table in ("cutoffs", "cutoff_steps", "cutoff_options"):
        line = tables[table].query("cutoff >= 420").sort_values("cutoff").iloc[0]
        assert line["approved"] == len(approved)
        assert line["profit"] == 10 * len(approved) - 40 * approved["bad"].sum()
    assert tables["cutoff_options"].set_index("option")["approved"]["everyone"] == len(rows)
    assert tables["swap_sets"].set_index("set")["count"]["card"] == len(approved)
    assert tables["samples"]["approval_rate"].iloc[-1] == pytest.approx(len(approved) / len(rows))
    assert tables["segments"][tables["segments"]["group"] == "boat"]["approval_rate"].tolist() == [
        0
    ]
    assert pack.results.facts.not_approved == len(rows) - len(approved)
    assert "It never approves those" in pack.render("committee.html.j2", paper=True)


def test_score_ends_with_the_causes_and_any_shift(scoped, tmp_path):
    def printed(frame):
        frame.to_csv(tmp_path / "new.csv", index=False)
        return run(
            "score", scoped / "model.json", tmp_path / "new.csv", "--out", tmp_path / "s.csv"
        )

    new = book(3000, seed=1).query("arrears > 0 and amount < 30_000")
    assert "cannot place" not in printed(new) and "shifted" not in printed(new)
    assert "shifted" not in printed(new[:12])
    lines = printed(
        new.assign(home=new["home"].mask(new.index < 40, "boat"), usage=new["usage"] + 5)
    ).splitlines()
    first = next(i for i, line in enumerate(lines) if f"cannot place {len(new):,} of" in line)
    assert lines[first + 1].split()[:2] == [f"{len(new):,}", "out_of_range:usage"]
    assert lines[first + 2].split()[:2] == [str((new.index < 40).sum()), "unseen:home"]
    assert "have shifted" in lines[-1]
    assert "no column 'amount'" in printed(new.drop(columns="amount"))


def test_a_level_that_pandas_read_as_blank(tmp_path):
    frame, path = book(), tmp_path / "loans.csv"
    frame["home"] = frame["home"].map({"rent": "n/a", "own": "own"})
    frame.to_csv(path, index=False)
    card = sr.fit(path, **ROLES, approve=0)
    with warnings.catch_warnings(action="error"):
        right = card.decide(pd.read_csv(path, keep_default_na=False))
        assert card.decide(frame)["flags"].equals(right["flags"])
    with pytest.warns(UserWarning, match="'home' has blanks, and never the level 'n/a'"):
        mangled = card.decide(pd.read_csv(path))
    changed = mangled["score"] != right["score"]
    assert changed.sum() == (frame["home"] == "n/a").sum()
    assert set(mangled["flags"][changed]) == {"ambiguous:home"}
    assert set(mangled["decision"][changed]) == {"review"}
