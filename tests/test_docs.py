"""The manual's examples run, and it names every setting and finding."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import scorecard_report as sr
from scorecard_report.settings import Settings, read_settings
from scripts.write_reference import reference
from tests.helpers import ROOT, SPLIT, book, command, need, run, slow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks(page, language):
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text(page))
    assert found
    return found


def shell(script):
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        ["bash", "-c", f"set -euo pipefail\n{script}"],
        env=os.environ | path,
        capture_output=True,
        text=True,
    )


def in_bash(script):
    done = shell(script)
    assert done.returncode == 0, done.stderr
    return done.stdout


def in_process_without_pdfs(script):
    """The product's own lines, which then need not load the libraries again. Bash runs the rest."""
    printed = ""
    for part in filter(str.strip, re.split(r"(?m)^(scorecard-report .*)$", script)):
        if part.startswith("scorecard-report "):
            arguments = shlex.split(part)[1:]
            printed += run(*arguments, *["--no-pdf"] * (arguments[0] == "build"))
        else:
            printed += in_bash(part)
    return printed


@pytest.mark.heavy
@pytest.mark.parametrize("follow", [in_process_without_pdfs, slow(in_bash)])
def test_the_tutorial_and_then_the_check_without_the_product(follow, tmp_path, monkeypatch):
    need("openssl")
    monkeypatch.chdir(tmp_path)
    tutorial, audit = ("\n".join(blocks(page, "sh")) for page in ("tutorial.md", "audit.md"))
    assert "every figure agrees" in follow(tutorial)
    assert "Signature Verified Successfully" in in_bash(audit)
    (tmp_path / "second/tables/bins.csv").write_text("edited")
    assert shell(audit).returncode != 0


@pytest.mark.heavy
def test_the_python_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks("python.md", "python")), names)
    assert names["binned"].cuts == (15, 25, 35, 45)


def test_the_example_settings_and_points_table(tmp_path):
    (tmp_path / "a.toml").write_text(
        "\n".join([*blocks("settings.md", "toml"), *blocks("pack.md", "toml")])
    )
    assert read_settings(tmp_path / "a.toml").characteristics["duration"].merge == {
        "missing": "similar",
        "-999": "12",
    }
    assert read_settings(ROOT / "examples/german_credit/scorecard.toml").data.target
    (tmp_path / "card.csv").write_text(blocks("deploy.md", "csv")[0])
    assert sr.load(tmp_path / "card.csv").characteristics == ["usage", "home"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", reference())
def test_the_generated_pages_and_schemas_are_current(name):
    assert text(name) == reference()[name], "run: make reference"


def test_every_setting_is_documented_under_its_section():
    """As code under the heading that names the section, so that ordinary prose does not count."""
    parts = dict(re.findall(r"(?ms)^## ([^\n]*)\n(.*?)(?=^## |\Z)", text("settings.md")))
    schema, absent = Settings.model_json_schema(), []
    for section, about in schema["properties"].items():
        if section in ("format_version", "policy"):  # in pack.md, and in findings.md
            continue
        (body,) = (body for heading, body in parts.items() if f"[{section}" in heading)
        examples = "\n".join(re.findall(r"(?ms)^```toml\n(.*?)^```$", body))
        named = {*re.findall(r"`(\w+)(?:`| = )", body), *re.findall(r"(?m)^(\w+) = ", examples)}
        keys = schema["$defs"][re.search(r"\$defs/(\w+)", str(about))[1]]["properties"]
        absent += [f"{section}.{key}" for key in keys if key not in named]
    assert absent == []


def test_the_example_of_a_house_template(tmp_path):
    (tmp_path / "sections").mkdir()
    (tmp_path / "sections/drivers.html.j2").write_text(blocks("pack.md", "jinja")[0])
    page = sr.build(book(), **SPLIT, templates=tmp_path).render("committee.html.j2", paper=True)
    assert ">Weight</th>" in page


@pytest.mark.slow
def test_the_recipe_for_a_finding(tmp_path):
    """In a copy of the product, one new file and its words are all that a check needs."""
    for folder in ("scorecard_report", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "scorecard_report/findings/checks/size.py").write_text(
        blocks("architecture.md", "python")[0]
    )
    (tmp_path / "templates/findings/size.txt.j2").write_text(blocks("architecture.md", "jinja")[0])
    book().to_csv(tmp_path / "loans.csv", index=False)
    (tmp_path / "a.toml").write_text(
        '[data]\npath = "loans.csv"\ntarget = "bad"\n[policy]\nsize_warn = 2'
    )
    build = command("build", "a.toml", "--out", "pack", "--no-pdf")
    done = subprocess.run(build, cwd=tmp_path, capture_output=True, text=True)
    assert "WARN  Size of the card. The card has 4 characteristics." in done.stdout, done.stderr
    page = (tmp_path / "pack/report.html").read_text(encoding="utf-8")
    assert "Size of the card" in page.split('<section id="scorecard">')[1].split("</section>")[0]
    assert "There are over 2 characteristics" in page.split('<section id="appendix">')[1]
