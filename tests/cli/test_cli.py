import subprocess
import sys
import tomllib

import numpy as np
import pytest

import scorecard_report as sr
from tests.helpers import book, files_of, naive_scores, run

DATA = '[data]\npath = "loans.csv"\ntarget = "bad"\n'


def test_help_imports_nothing_heavy():
    traced = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "scorecard_report", "--help"],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in traced.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"pandas", "numpy", "statsmodels", "matplotlib", "weasyprint"}


def test_the_demo(demo, tmp_path):
    import pandas as pd

    card, frame = sr.load(demo / "pack"), pd.read_csv(demo / "synthetic_loans.csv")[:3000]
    assert (card.data.zones.approve, card.data.zones.decline, card.data.scale.pdo) == (550, 530, 50)
    assert (
        card.score(frame).tolist()
        == naive_scores(demo / "pack/tables/scorecard.csv", frame).tolist()
    )
    assert set(card.decide(frame)["decision"]) == {"approve", "review", "decline"}
    edited = (demo / "scorecard.toml").read_text().replace("approve = 550", "approve = 640")
    (tmp_path / "scorecard.toml").write_text(edited)
    run("demo", "--out", tmp_path, "--no-pdf")
    assert (tmp_path / "scorecard.toml").read_text() == edited
    assert (tmp_path / "synthetic_loans.csv").read_bytes() == (
        demo / "synthetic_loans.csv"
    ).read_bytes()
    assert sr.load(tmp_path / "pack").data.zones.approve == 640


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (DATA + "exlude = []", "data.exlude is not a setting. Did you mean 'exclude'?"),
        (DATA + "holdout = 0.2", "Move holdout to the section [samples]"),
        (DATA + "[scalling]", "Did you mean 'scaling'?"),
        (DATA + 'exclude = ["incme"]', "no column 'incme' (data.exclude). Did you mean 'income'?"),
        (DATA + "[characteristics.hom]", "Did you mean 'home'?"),
        (DATA + "[characteristics.home]\ncuts = [1]", "'home' holds"),
        (DATA + "[characteristics.usage]\ncuts = [nan]", "characteristics.usage.cuts"),
        (DATA + '[characteristics.usage]\nmerge = { "-5" = "similar" }', "neither missing nor"),
        (DATA + 'bad = ["Yes"]', "has no bad loans"),
        (DATA + "[samples]\nholdout = 30", "samples.holdout"),
        (DATA + "[samples]\nout_of_time_from = 2024-01-01", "needs a date column"),
        (DATA + 'date = "opened"\n[samples]\nout_of_time_from = 2030-01-01', "run from 2023-01-01"),
        (DATA + 'date = "home"', "is not a date"),
        (DATA + '[samples]\ncolumn = "home"', "must say development"),
        (DATA + "[cutoffs]\napprove = 500\ndecline = 600", "swap them"),
        (DATA + "[economics]\nmargin = 0.1", "margin with loss_given_default"),
        (DATA + "[selection]\nmin_iv = 9", "No usable characteristic"),
        (
            DATA + '[[exclusions]]\ncolumn = "usage"\nabove = 0.1\nreason = "x"',
            "needs at least 20 of each",
        ),
        (DATA + '[document]\npurpose = { file = "none.md" }', "cannot read 'none.md'"),
        (DATA + '[style]\naccent = "red;}"', "style.accent"),
        (DATA + '[style]\nlogo = "none.png"', "style.logo"),
        (DATA.replace('"bad"', '"amount"'), "not an outcome flag"),
        (DATA.replace("loans", "none"), "There is no file"),
        ('[data]\npath = "loans.csv"', "Which column holds the outcome?"),
        ("", "data.path"),
        ("[data\n", "not valid TOML"),
        ("format_version = 3", "Upgrade"),
        pytest.param("#" * 5_000_001, "limit of 5 MB", id="huge"),
    ],
)
def test_bad_settings_give_a_clear_error_and_write_nothing(settings, message, loans, tmp_path):
    (tmp_path / "loans.csv").write_bytes(loans.read_bytes())
    (tmp_path / "scorecard.toml").write_text(settings)
    assert message in run(
        "build", tmp_path / "scorecard.toml", "--out", tmp_path / "pack", "--no-pdf", status=2
    )
    assert set(files_of(tmp_path)) == {"loans.csv", "scorecard.toml"}


def test_one_outcome_class(tmp_path):
    book().assign(bad=0).to_csv(tmp_path / "a.csv", index=False)
    assert "needs both outcomes" in run("build", tmp_path / "a.csv", "--target", "bad", status=2)


def test_an_unknown_keyword():
    with pytest.raises(sr.ScorecardError, match="Did you mean 'special'"):
        sr.fit(book(), "bad", specials=[1])


@pytest.mark.usefixtures("no_exports")
@pytest.mark.parametrize(
    ("gate", "status"), [((), 0), (("--fail-on", "fail"), 0), (("--fail-on", "warn"), 3)]
)
def test_fail_on(loans, tmp_path, gate, status):
    run(
        "build",
        loans,
        "--target",
        "bad",
        "--out",
        tmp_path / "pack",
        "--no-pdf",
        *gate,
        status=status,
    )
    assert sr.verify(tmp_path / "pack").ok


def test_the_stored_settings_build_the_same_card(written, loans):
    assert (
        sr.build(loans, settings=written / "settings.toml").card.digest == sr.load(written).digest
    )


def test_init_suggests_roles_codes_leaks_and_protected_columns(tmp_path):
    frame, rng = book(), np.random.default_rng(0)
    frame = frame.assign(
        weight=2 - frame["bad"], gender=rng.choice(["f", "m"], 6000), recoveries=0.0
    )
    frame["odd\nname"] = 50.0 * frame["bad"] * (rng.random(6000) < 0.3)
    frame["late"] = np.where(rng.random(6000) < 0.02, 98, rng.poisson(1, 6000))
    frame["opened"] = frame["opened"].dt.strftime("%Y%m")
    frame.to_csv(tmp_path / "a.csv", index=False)
    out = tmp_path / "work/scorecard.toml"
    run("init", tmp_path / "a.csv", "--target", "bad", "--out", out)
    found = tomllib.loads(out.read_text())
    assert found["data"] == {
        **{
            "path": "../a.csv",
            "target": "bad",
            "bad": ["1"],
            "good": ["0"],
            "id": "id",
            "date": "opened",
        },
        **{
            "weight": "weight",
            "protected": ["gender"],
            "exclude": ["recoveries", "odd\nname"],
            "special": [-999],
        },
    }
    assert found["characteristics"]["late"]["special"] == [98]
    assert "Out-of-time" in run("build", out, "--out", tmp_path / "pack", "--no-pdf")
    assert "already exists" in run(
        "init", tmp_path / "a.csv", "--target", "bad", "--out", out, status=2
    )


def test_bins_written_as_settings_give_the_same_card(awkward, tmp_path):
    from tests.helpers import awkward_book

    frame, pack = awkward
    run("bins", pack, "--out", tmp_path / "bins.toml")
    options = awkward_book()[1] | {"characteristics": {}, "range": [200, 560]}
    again = sr.build(frame, settings=tmp_path / "bins.toml", **options)
    assert {t.name: t.points for t in again.card.data.terms} == {
        t.name: t.points for t in sr.load(pack).data.terms
    }
    assert again.tables["overrides"]["iv_cost"].abs().max() < 1e-12
