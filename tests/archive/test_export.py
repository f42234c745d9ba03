import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import docx
import pypdf
import pytest
from PIL import Image

import scorecard_report as sr
from scorecard_report.archive.formats import MANIFEST, manifest_json
from scorecard_report.archive.stored import StoredPack
from scorecard_report.findings.checks import all_checks
from scorecard_report.findings.definition import NOT_ASSESSED
from scorecard_report.pipeline.reopening import reopened
from tests.helpers import ROLES, book, run, slow

pytestmark = pytest.mark.usefixtures("no_exports")

STORED = Path(__file__).parents[1] / "stored"
NOTICE = re.compile(r'<aside class="copy".*?</aside>', re.DOTALL)


def exported(pack, folder, **options):
    """The copy's notice, and the rest of it."""
    page = sr.export(pack, folder / "copy.html", **options).read_text("utf-8")
    return " ".join(NOTICE.search(page)[0].split()), NOTICE.sub("", page)


def own(pack):
    return (pack / "report.html").read_text("utf-8")


def digest(pack):
    return json.loads((pack / MANIFEST).read_bytes())["pack_digest"]


@pytest.fixture(scope="module")
def styled(tmp_path_factory):
    """With a logo, house templates and a response. The first two have since moved."""
    folder = tmp_path_factory.mktemp("styled")
    (folder / "house/sections").mkdir(parents=True)
    (folder / "house/sections/drivers.html.j2").write_text("<p>Our own words</p>")
    Image.new("RGB", (8, 4), "red").save(folder / "logo.png")
    fix = {"decision": "to_fix", "due": "2020-01-01", "by": "Validation", "text": "To be written."}
    sr.build(
        book(1200)[["id", "opened", "amount", "usage", "bad"]],
        **ROLES,
        style={"logo": folder / "logo.png", "templates": folder / "house"},
        responses=[{"finding": "statements", **fix}],
    ).write(folder / "pack", pdf=False)
    (folder / "logo.png").unlink()
    shutil.copytree(folder / "house", folder / "moved")
    return folder


def test_a_copy_is_the_pack_s_own_report_but_for_its_notice(written, tmp_path):
    notice, rest = exported(written, tmp_path)
    assert rest == own(written)
    assert "This is a copy." in notice and digest(written) in notice
    assert "release" not in notice and "own words" not in notice and "templates" not in notice


@pytest.mark.parametrize("job", ["validation", slow("monitoring"), "recalibration"])
def test_so_is_that_of_any_other_job(job, written, tmp_path):
    new = book(1500, seed=1, intercept=-1.2).drop(columns="bad" if job == "monitoring" else [])
    made = (sr.recalibrate if job == "recalibration" else sr.validate)(written, new)
    pack = made.write(tmp_path / "pack", pdf=False)
    assert exported(pack, tmp_path)[1] == own(pack)
    if job != "recalibration":
        with pytest.raises(sr.ScorecardError, match="no document 'committee'"):
            sr.export(pack, tmp_path / "paper.html", document="committee")


def test_the_logo_comes_from_the_pack_and_templates_only_from_the_user(styled, monkeypatch):
    notice, rest = exported(styled / "pack", styled, templates=styled / "moved")
    assert rest == own(styled / "pack") and "templates" not in notice
    monkeypatch.chdir(styled)  # where the pack's name for its templates leads to some
    said = run("export", "pack", "--out", "paper.html", "--document", "committee")
    page = Path("paper.html").read_text("utf-8")
    assert "--templates" in said and "not made with the pack" in page
    assert "Our own words" not in page and "data:image/png" in page


@pytest.mark.parametrize("name", ["v1/pack", "v2/pack/report.pdf"])
def test_an_earlier_release_s_pack_keeps_its_verdicts(name, tmp_path):
    stored = StoredPack(STORED / name)
    opened = reopened(stored)
    for then, now in zip(stored.results.findings, opened.results.findings, strict=True):
        for key in ("code", "status", "observed", "threshold"):
            assert getattr(then, key) == getattr(now, key)
    notice, rest = exported(stored.path, tmp_path)
    assert "An earlier release" in notice and stored.manifest.pack_digest in notice
    assert f"{stored.results.tables['samples'][0]['gini']:.3f}" in rest
    assert "Duplicate rows" not in rest  # a check that it never ran
    assert "Not supplied" not in rest.partition("Data period")[2][:50]
    assert "It came with the card" not in rest
    assert "committee" in exported(stored.path, tmp_path, document="committee")[1]


def test_a_check_that_has_changed_its_mind_is_not_believed(written, tmp_path, monkeypatch):
    check = replace(all_checks()["gini_level"], judge=lambda results: NOT_ASSESSED)
    check.judge.__name__ = "gini_level"
    monkeypatch.setitem(all_checks(), "gini_level", check)
    stored = StoredPack(written)
    then = next(one for one in stored.results.findings if one.code == "gini_level")
    now = next(one for one in reopened(stored).results.findings if one.code == "gini_level")
    assert (now.status, now.observed) == ("pass", then.observed)
    notice, rest = exported(written, tmp_path)
    assert "1 finding keeps" in notice and then.message in rest


def test_a_changed_pack_or_a_newer_one_is_refused(pack, tmp_path):
    results = pack / "results.json"
    results.write_bytes(results.read_bytes().replace(b'"gini_level"', b'"not_yet_known"'))
    said = run("export", pack, "--out", tmp_path / "copy.docx", status=2)
    assert "changed: results.json" in said
    old = json.loads((pack / MANIFEST).read_bytes())
    files = {name: (pack / name).read_bytes() for name in old.pop("files")}
    del old["pack_digest"]
    (pack / MANIFEST).write_bytes(manifest_json(old, files))
    assert "Upgrade" in run("export", pack, "--out", tmp_path / "copy.docx", status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["pack"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pack --out pack/copy.html", "lies in the pack"),
        ("pack --out pack/tables/../report.html", "lies in the pack"),
        ("alone.pdf --out alone.pdf", "is an input"),
        ("pack --out copy.doc", "ends in .docx, .pdf or .html"),
        ("pack --out s3://bucket/copy.pdf", "cannot be written"),
        ("pack --out alone.pdf/copy.html", "could not be written"),
        ("pack --out copy.html --language fr", "no language 'fr'"),
        ("pack --out copy.html --logo gone.png", "must be a PNG"),
        ("pack --out copy.html --document minutes", "report or committee"),
    ],
)
def test_a_bad_request_writes_nothing(arguments, message, pack, monkeypatch):
    monkeypatch.chdir(pack.parent)
    shutil.copy(STORED / "v2/pack/report.pdf", "alone.pdf")
    assert message in run("export", *arguments.split(), status=2)
    assert sorted(path.name for path in pack.parent.iterdir()) == ["alone.pdf", "pack"]
    assert sr.verify(pack).ok


def test_a_pack_in_memory_names_a_digest_only_once_it_is_written(built, tmp_path):
    unwritten = sr.Pack(built.results, built.lineage)
    page = unwritten.export(tmp_path / "a.html", document="committee").read_text("utf-8")
    assert "had not been sealed" in page
    pack = unwritten.write(tmp_path / "pack", pdf=False)
    paper = docx.Document(
        unwritten.export(tmp_path / "a.docx", document="committee", language="zh")
    )
    assert digest(pack) in paper.sections[0].footer.paragraphs[1].text
    assert paper.core_properties.language == "zh-CN"


@pytest.mark.slow
def test_a_pdf_copy_names_the_pack_on_every_page_and_is_no_pack(written, tmp_path):
    path = sr.export(written, tmp_path / "paper.pdf", document="committee")
    pages = [page.extract_text() for page in pypdf.PdfReader(path).pages]
    assert "This is a copy." in pages[0] and all(digest(written) in page for page in pages)
    with pytest.raises(sr.ScorecardError, match="not a whole pack"):
        sr.verify(path)
