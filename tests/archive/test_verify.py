import hashlib
import json
import shutil
import subprocess

import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.archive import lineage
from scorecard_report.archive.formats import manifest_json
from tests.helpers import ROLES, SPLIT, book, files_of, need, run, slow


def rewrite_manifest(pack, **fields):
    """What a forger would do: make the manifest match the files."""
    files = {
        name: content
        for name, content in files_of(pack).items()
        if not name.startswith("signatures/")
    }
    old = json.loads(files.pop("manifest.json"))
    kept = {
        key: value
        for key, value in old.items()
        if key not in ("format_version", "pack_digest", "files")
    }
    (pack / "manifest.json").write_bytes(manifest_json(kept | fields, files))


def test_the_manifest_names_the_data_and_every_file(written, loans):
    files = files_of(written)
    manifest = json.loads(files.pop("manifest.json"))
    assert manifest["files"] == {
        name: hashlib.sha256(content).hexdigest() for name, content in files.items()
    }
    assert manifest["inputs"]["data"]["sha256"] == hashlib.sha256(loans.read_bytes()).hexdigest()
    assert manifest["model_digest"] == manifest["files"]["model.json"]
    assert sum(manifest["rows"].values()) == 2 * 6000


def test_a_pack_holds_no_path_and_no_applicant(tmp_path):
    frame = book().assign(
        id=lambda f: "ID-" + f["id"].astype(str), name=lambda f: "NAME-" + f.index.astype(str)
    )
    frame.to_csv(tmp_path / "loans.csv", index=False)
    for content in files_of(
        sr.build(tmp_path / "loans.csv", **SPLIT).write(tmp_path / "pack", pdf=False)
    ).values():
        assert not any(
            secret.encode() in content for secret in (str(tmp_path.parent), "ID-1", "NAME-")
        )


def test_an_edit_to_any_one_file_is_caught(pack):
    assert "Verified" in run("verify", pack)
    for name, content in files_of(pack).items():
        middle = len(content) // 2
        for edited in (
            content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :],
            content + b"\n",
        ):
            (pack / name).write_bytes(edited)
            assert any(
                line.startswith("changed: ") and name in line
                for line in sr.verify(pack).differences
            ), name
        (pack / name).unlink()
        assert f"missing: {name}" in run("verify", pack, status=1)
        (pack / name).write_bytes(content)
    (pack / "tables/extra.csv").write_text("")
    assert sr.verify(pack).differences == ["added: tables/extra.csv"]


def test_a_rebuild_agrees(written, loans):
    assert "every figure agrees" in run("verify", written, "--data", loans)


@pytest.fixture(scope="module")
def from_a_frame(tmp_path_factory):
    folder = sr.build(book(), **SPLIT).write(tmp_path_factory.mktemp("frame") / "pack", pdf=False)
    assert sr.verify(folder, book()).ok
    return folder


@pytest.mark.parametrize("column", ["bad", slow("usage"), "noise", slow("amount")])
def test_an_edit_to_one_cell_is_caught(written, from_a_frame, tmp_path, column):
    frame = book()
    frame.loc[17, column] = (
        1 - frame.loc[17, column] if column == "bad" else frame.loc[17, column] + 1
    )
    frame.to_csv(tmp_path / "edited.csv", index=False)
    assert sr.verify(from_a_frame, frame).differences[0].startswith("changed: the data")
    printed = run("verify", written, "--data", tmp_path / "edited.csv", status=1)
    assert "changed: the data" in printed
    assert column != "bad" or "The cause is the data." in printed


def test_the_cause_may_be_the_settings_the_versions_or_none_of_them(pack, loans):
    settings = (pack / "settings.toml").read_text()
    (pack / "settings.toml").write_text(settings.replace("pdo = 50", "pdo = 40"))
    assert sr.verify(pack, loans).differences[-1].endswith("The cause is the settings.")
    rewrite_manifest(pack)
    assert sr.verify(pack).ok
    assert "were not made from them" in sr.verify(pack, loans).differences[-1]
    rewrite_manifest(pack, versions=lineage.versions() | {"numpy": "1.0"})
    assert "The cause is the versions (numpy 1.0, now" in sr.verify(pack, loans).differences[-1]


def test_the_pdf_alone_scores_and_verifies(demo, tmp_path):
    pdf, data = (
        shutil.copy(demo / "pack/report.pdf", tmp_path / "model.pdf"),
        demo / "synthetic_loans.csv",
    )
    assert sr.load(pdf).digest == sr.load(demo / "pack").digest
    assert "every figure agrees" in run("verify", pdf, "--data", data)
    content = pdf.read_bytes()
    for edited in (
        content[:5000] + b"x" + content[5001:],
        content + b"% a later revision\n",
        content[:9999],
    ):
        pdf.write_bytes(edited)
        assert "changed: model.pdf" in run("verify", pdf, status=1)
        assert "has been changed" in run("score", pdf, data, "--out", tmp_path / "s.csv", status=2)
    assert "report.pdf" in run("verify", demo / "pack/committee.pdf", status=2)


def test_a_manifest_cannot_point_outside_its_pack(pack):
    (pack / "manifest.json").write_text(
        (pack / "manifest.json").read_text().replace('"report.html"', '"../secret"')
    )
    assert "plain path inside the pack" in sr.verify(pack).differences[0]


def test_custom_templates_and_the_commit_are_recorded(tmp_path, monkeypatch):
    (tmp_path / "own/sections").mkdir(parents=True)
    (tmp_path / "own/sections/purpose.html.j2").write_text("Ours")
    monkeypatch.chdir(tmp_path)
    first = sr.build(book(), **ROLES, templates="own").lineage
    (tmp_path / "own/sections/purpose.html.j2").write_text("Ours, edited")
    git = [need("git"), "-c", "user.name=tester", "-c", "user.email=tester@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    second = sr.build(book(), **ROLES, templates="own").lineage
    assert first["inputs"]["templates"] != second["inputs"]["templates"]
    assert first["git_commit"] is None
    assert (
        second["git_commit"]
        == subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    )


def test_compare_and_the_change_history(written, tmp_path):
    own = {"usage": {"cuts": [0.3, 0.6]}}
    after = sr.build(
        book(seed=1), **SPLIT, exclude=["home"], characteristics=own, predecessor=written
    )
    folder = after.write(tmp_path / "after", pdf=False)
    changes = sr.compare(written, folder).changes
    assert set(changes["area"]) == {
        "data",
        "settings",
        "characteristics",
        "edges",
        "points",
        "scale",
        "rules",
        "grades",
        "performance",
        "findings",
    }
    found = changes.query("area == 'edges'").set_index("subject")
    assert found.loc["usage", "after"] == "0.3, 0.6"
    pd.testing.assert_frame_equal(after.tables["changes"], changes)
    assert "overrides: pass -> warn (opened)" in run(
        "compare", written, folder, "--out", tmp_path / "c.html"
    )
    assert "overrides: warn -> pass (closed)" in run("compare", folder, written)
    assert "0.3, 0.6" in (tmp_path / "c.html").read_text(encoding="utf-8")
    assert sr.compare(written, written).changes.empty
    digest = sr.verify(written).digest
    assert after.lineage["predecessor"] == digest
    assert digest in (folder / "report.html").read_text(encoding="utf-8")
    assert sr.verify(folder, book(seed=1)).differences == []
    assert len(sr.build(book(), **SPLIT, predecessor=folder).results.facts["history"]) == 2
