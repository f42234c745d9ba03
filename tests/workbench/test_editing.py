"""Every move is saved to the file, and a fresh fit of that file gives the card on the screen."""

import os
import re
import tomllib

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

import scorecard_report as sr
from scorecard_report.workbench.column import column_view
from scorecard_report.workbench.moves import MOVES, Asked
from scorecard_report.workbench.state import Outdated
from tests.helpers import book
from tests.workbench.bench import LOANS, SETTINGS, drawn, move, opened, unopened

TASK = [
    ("move_cut", "usage", {"index": 0, "value": 0.205}),
    ("add_cut", "income", {"value": 31234.5}),
    ("place", "arrears", {"index": -3, "to": 1}),
    ("join", "arrears", {"index": 0}),
    ("move_level", "home", {"level": "own", "to": -1}),
    ("join", "home", {"index": 0}),
    ("put_in", "noise", {}),
    ("add_formula", "burden", {"formula": "amount / income + 2 * usage"}),
    ("put_in", "burden", {}),
    ("codes", "income", {"codes": "-999; 30000"}),
    ("formula", "burden", {"formula": "amount / income"}),
    ("take_out", "income", {}),
    ("words", "home", {"label": "Gender", "reason_code": "HOME"}),  # which makes it protected
    ("trend", "usage", {"trend": "ascending"}),
    ("let_compete", "income", {}),
    ("drop_formula", "burden", {}),
    ("automatic", "arrears", {}),
    ("cutoffs", "", {"approve": 480, "decline": 450}),
]


def own(bench, name):
    return tomllib.loads(bench.path.read_text())["characteristics"].get(name, {})


def bins_of(bench, name):
    return bench.figures.fitted.binned.candidates[name].bins


def test_after_each_move_the_file_gives_the_card_and_undo_restores_every_byte(tmp_path):
    assert {kind for kind, *_ in TASK} == MOVES.keys() - {"explain"}
    bench = opened(tmp_path)
    states = [(bench.path.read_bytes(), bench.figures.summary.card)]
    for kind, name, fields in TASK:
        if kind == "place":
            fields = fields | {"index": bins_of(bench, name).ordinary}
        elif kind == "move_level":
            fields = fields | {"to": bins_of(bench, name).ordinary}
        card = move(bench, kind, name, **fields)
        assert card.digest == sr.fit(bench.path).digest, kind
        assert bench.path.read_bytes() != states[-1][0]
        states.append((bench.path.read_bytes(), card))
    text = bench.path.read_text()
    assert re.findall("#.*", text) == re.findall("#.*", SETTINGS)
    assert "characteristics.usage" not in text and own(bench, "USAGE")["trend"] == "ascending"
    for state in reversed(states[:-1]):
        bench.undo()
        assert (bench.path.read_bytes(), bench.figures.summary.card) == state
    bench.redo()
    assert (bench.path.read_bytes(), bench.figures.summary.card) == states[1]


@pytest.mark.parametrize(
    "more",
    [
        '[rejects]\npath = "rejects.csv"',
        '[[exclusions]]\nwhen = "big"\nreason = "Large"\n[characteristics.big]\n'
        'formula = "amount > 20000"\nexclude = true',
        '[selection]\nonly = ["income", "usage"]\n[document]\npredecessor = "earlier"',
    ],
    ids=["rejects", "rows from a formula", "a list and a predecessor"],
)
def test_build_writes_the_card_on_the_screen(tmp_path, more):
    book(1500, seed=2).drop(columns="bad").to_csv(tmp_path / "rejects.csv", index=False)
    if "predecessor" in more:
        coded = {"income": {"reason_code": "INC"}}
        earlier = sr.build(LOANS[:1500], "bad", id="id", characteristics=coded)
        earlier.write(tmp_path / "earlier", pdf=False)
    bench = opened(tmp_path, more=more)
    move(bench, "put_in", "arrears")
    move(bench, "words", "arrears", reason="The bureau's best column")
    if "big" in more:
        move(bench, "formula", "big", formula="amount > 15000")
    card = move(bench, "move_cut", "usage", index=0, value=0.215)
    term = card.terms[card.characteristics.index("usage")]
    shown = column_view(*bench.figures.live.counted("usage"), "usage")
    assert shown.candidate.bins.cuts == term.cuts and term.cuts[0] == 0.215
    for query in ({}, {"view": "column", "name": "noise"}, {"view": "cutoffs"}):
        assert card.digest in drawn(bench, **query)
    bench.build()
    assert sr.load(bench.out).digest == card.digest == sr.build(bench.path).card.digest
    assert "Chosen by the modeller: The bureau" in (bench.out / "report.html").read_text()


def test_a_preview_has_the_bins_of_the_edit_and_they_are_those_of_the_rows(tmp_path):
    bench = opened(tmp_path, LOANS.assign(part="development"), more="")
    bench.path.write_text(SETTINGS.replace("out_of_time_from = 2024-07-01", 'column = "part"'))
    bench.catch_up()
    live = bench.figures.live
    gap = column_view(*live.counted("income"), "income").gaps[3]
    for value in (gap, 31_234.5, 31_230, 0.5, 1e9):  # between cells, inside one, and beyond all
        changes = MOVES["add_cut"].changes(Asked(live, {"name": "income", "value": str(value)}))
        ahead = column_view(*live.preview("income", changes), "income")
        move(bench, "add_cut", "income", value=value)
        assert ahead.rows == column_view(*live.counted("income"), "income").rows
        edges = [-np.inf, *bins_of(bench, "income").cuts, np.inf]
        bads = LOANS.groupby(pd.cut(LOANS["income"], edges, right=False), observed=False)["bad"]
        assert [row["bads"] for row in ahead.rows[: len(edges) - 1]] == bads.sum().tolist()
        assert sum(one["bads"] for one in ahead.fine) == bads.sum().sum()


def test_a_merge_and_a_stated_woe_stay_with_their_bin_when_its_edge_moves(tmp_path):
    more = '[characteristics.income]\ncuts = [25000, 35000]\nwoe = { "36000" = 0.5 }'
    bench = opened(tmp_path, more=more)
    move(bench, "place", "income", index=bins_of(bench, "income").missing, to=1)
    move(bench, "move_cut", "income", index=0, value=30_000)
    move(bench, "move_cut", "income", index=1, value=45_000)
    found = bench.figures.fitted.binned.candidates["income"]
    assert found.pool[found.bins.missing] == 1
    assert found.woe[2] == 0.5 != found.woe[1]


@pytest.mark.parametrize(
    ("kind", "name", "fields", "message"),
    [
        ("move_cut", "usage", {"index": 0, "value": "a lot"}, "is not a number"),
        ("move_cut", "usage", {"index": 99, "value": 1}, "no such bin"),
        ("add_cut", "home", {"value": 1}, "has levels"),
        ("add_cut", "bad", {"value": 1}, "has no bins"),
        ("move_level", "home", {"level": "boat", "to": 0}, "no level 'boat'"),
        ("add_formula", "Income", {"formula": "1"}, "already a column 'income'"),
        ("add_formula", "x", {"formula": "incme * 2"}, "Did you mean 'income'"),
        ("words", "income", {"reason_code": "usage"}, "same reason_code"),
        ("trend", "usage", {"trend": "sideways"}, "trend"),
    ],
)
def test_an_edit_that_cannot_be_fitted_says_why_and_changes_nothing(
    tmp_path, kind, name, fields, message
):
    bench = opened(tmp_path, LOANS[:1500])
    before = bench.path.read_bytes(), bench.figures, bench.revision
    with pytest.raises(sr.ScorecardError, match=message):
        move(bench, kind, name, **fields)
    assert (bench.path.read_bytes(), bench.figures, bench.revision) == before
    assert bench.figures.live.fitted is bench.figures.fitted and not bench.undoable


def test_a_change_from_elsewhere_is_followed_and_never_overwritten(tmp_path):
    bench = opened(tmp_path)
    first, seen = move(bench, "take_out", "home"), bench.revision
    theirs = bench.path.read_text() + "\n[scaling]\npdo = 20\n"
    bench.path.write_text(theirs)
    with pytest.raises(sr.ScorecardError, match="Another program"):  # it came during the refit
        move(bench, "take_out", "income")
    assert bench.figures.summary.card == first
    with pytest.raises(Outdated):
        bench.require(seen)
    bench.undo()
    assert bench.path.read_text() == theirs and bench.figures.summary.card.scale.pdo == 20

    good = bench.figures
    for broken in ("[scaling", theirs + "pdo_typo = 1", theirs.replace('"bad"', '"gone"')):
        bench.path.write_text(broken)
        with pytest.raises(sr.ScorecardError, match=r"Mend card\.toml"):
            bench.catch_up(), bench.require(bench.revision)
        assert bench.figures is good and "cannot be fitted as it now is" in drawn(bench)
    bench.path.write_text(theirs)
    bench.catch_up()
    assert not bench.fault

    LOANS[:3000].to_csv(tmp_path / "loans.csv", index=False)
    bench.catch_up()
    assert (
        bench.figures.summary.card.digest == sr.fit(bench.path).digest != good.summary.card.digest
    )


def test_a_book_with_no_usable_column_says_so_and_recovers(tmp_path):
    bench = unopened(tmp_path, LOANS.assign(income=1, usage=1, arrears=1, home=1, noise=1))
    bench.catch_up()
    assert "No usable characteristic" in drawn(bench)
    LOANS.to_csv(tmp_path / "loans.csv", index=False)
    os.utime(tmp_path / "loans.csv", (1, 1))
    bench.catch_up()
    assert bench.figures and not bench.fault


def test_no_page_depends_on_an_outcome_outside_development_or_shows_a_row(tmp_path):
    loans = LOANS.assign(id="CUST" + LOANS["id"].astype(str), town="Bigtown")
    loans.loc[:1500, "town"], loans.loc[:5, "town"] = "Othertown", "Hamlet"
    bench = opened(tmp_path, loans, "[economics]\nmargin = 0.1\nloss_given_default = 0.5")
    bench.build()
    sr.trace(bench.out, tmp_path / "loans.csv", out=tmp_path / "rows.csv")
    unseen = (pd.read_csv(tmp_path / "rows.csv")["sample"] != "development").to_numpy()
    views = [{"view": view} for view in ("candidates", "points", "cutoffs")]
    views += [{"view": "column", "name": name} for name in ("income", "home", "town", "id")]

    def all_pages(flipped):
        loans.assign(bad=abs(loans["bad"] - flipped)).to_csv(tmp_path / "loans.csv", index=False)
        again = type(bench)(bench.path, bench.out)
        again.catch_up()
        return "".join(drawn(again, **query) for query in views)

    text = all_pages(0 * unseen)
    assert 0.3 < unseen.mean() < 0.6
    assert text == all_pages(unseen) != all_pages(~unseen & (loans.index < 20))
    assert "Othertown" in text and "Hamlet" not in text and "CUST" not in text


def test_gains_and_periods_are_those_of_plain_regressions_and_sums(tmp_path):
    bench = opened(tmp_path, LOANS.assign(part="development"))
    bench.path.write_text(SETTINGS.replace("out_of_time_from = 2024-07-01", 'column = "part"'))
    bench.catch_up()
    move(bench, "take_out", "home")
    drawn(bench)
    figures, found = bench.figures, bench.figures.fitted.binned.candidates

    def positions(name):
        bins, cells = found[name].bins, LOANS[name]
        if bins.cuts is None:
            return cells.map({level: i for i, group in enumerate(bins.groups) for level in group})
        plain = np.searchsorted(bins.cuts, cells, side="right")
        return np.select([cells.isna(), cells == -999], [bins.missing, bins.ordinary], plain)

    def gini(names):
        woe = sm.add_constant(np.column_stack([found[n].woe[positions(n)] for n in names]))
        return (
            2 * roc_auc_score(LOANS["bad"], sm.Logit(LOANS["bad"], woe).fit(disp=0).predict()) - 1
        )

    card = figures.summary.card.characteristics
    assert figures.summary.gini == pytest.approx(gini(card), abs=2e-3)
    assert figures.gains["home"] == pytest.approx(gini([*card, "home"]) - gini(card), abs=2e-4)
    assert figures.gains[card[0]] == pytest.approx(gini(card) - gini(card[1:]), abs=2e-4)

    period = figures.periods("home")[2]
    rows = LOANS.assign(bin=positions("home"))
    form = {"month": "M", "quarter": "Q"}[figures.live.book.roles.unit]
    then = rows[rows["opened"].dt.to_period(form) == pd.Period(period["period"].replace(" ", ""))]
    rates = then.groupby("bin")["bad"].mean()
    assert period["bad_rate"][: len(rates)] == pytest.approx(rates.tolist())
    now, whole = (x["bin"].value_counts(normalize=True) for x in (then, rows))
    assert period["psi"] == pytest.approx(((now - whole) * np.log(now / whole)).sum())
