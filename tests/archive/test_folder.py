"""Whatever happens to a build, a folder holds the old pack or the new one, whole."""

import errno
import os
import signal
import subprocess
import sys
from itertools import count

import pytest

import scorecard_report as sr
from scorecard_report.archive import folder
from tests.helpers import command, files_of, run, run_apart, slow

# Forks a writer for each step on the file system, and kills it there, with no chance to tidy up.
KILLER = """
import os, signal, sys
from pathlib import Path
from scorecard_report.archive.folder import contents, write_folder

new, target = map(Path, sys.argv[1:])
files = {name: (new / name).read_bytes() for name in contents(new)}
for line in sys.stdin:
    if not (child := os.fork()):
        left = int(line)
        def die(event, arguments):
            global left
            if event in ("open", "os.rename", "os.remove", "os.rmdir", "os.mkdir"):
                left -= 1
                if left < 0:
                    os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(die)
        write_folder(target, files)
        os._exit(0)
    print(os.waitpid(child, 0)[1], flush=True)
"""


def small(source, target, note):
    """A pack of few files, so that every step of replacing it can be tried."""
    from tests.archive.test_verify import rewrite_manifest

    target.mkdir()
    for name in ("manifest.json", "model.json"):
        (target / name).write_bytes((source / name).read_bytes())
    (target / "tables").mkdir()
    (target / "tables/note.csv").write_text(note)
    rewrite_manifest(target)
    return target, files_of(target)


@pytest.mark.slow
def test_a_kill_at_any_step_of_writing(written, tmp_path):
    (out, old), (source, new) = (small(written, tmp_path / name, name) for name in ("out", "new"))
    seen = []
    with subprocess.Popen(
        [sys.executable, "-c", KILLER, source, out],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as killer:
        for step in count():
            folder.write_folder(out, old)
            print(step, file=killer.stdin, flush=True)
            status = int(killer.stdout.readline())
            assert sr.verify(out).ok
            seen.append([old, new].index(files_of(out)))
            for leftover in tmp_path.glob(".out.p*"):
                if (leftover / "model.json").exists() and sr.verify(leftover).ok:
                    assert files_of(leftover) in (old, new)
            if status != signal.SIGKILL:
                break
    assert (status, seen[0], seen[-1]) == (0, 0, 1)
    assert len(seen) > 12


@pytest.mark.parametrize("stage", ["Binning", "Testing the card", "Writing the documents"])
def test_an_interruption_at_any_stage(pack, loans, stage, monkeypatch):
    def interrupt(name):
        if name == stage:
            raise KeyboardInterrupt

    before = files_of(pack)
    monkeypatch.setattr("scorecard_report.progress.stage", interrupt)
    run("build", loans, "--target", "bad", "--out", pack, status=130)
    assert files_of(pack) == before


@pytest.mark.parametrize("room", [0, 5, 40])
def test_a_full_disk(pack, built, room, monkeypatch):
    calls = count()

    def full(descriptor):
        if next(calls) >= room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = files_of(pack)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(sr.ScorecardError, match="No space left"):
        built.write(pack, pdf=False)
    assert files_of(pack) == before
    assert [path.name for path in pack.parent.iterdir() if path.is_dir()] == ["pack"]


@pytest.mark.slow
def test_two_builds_into_one_folder(pack, loans):
    builds = [
        subprocess.Popen(
            command(
                "build", loans, "--target", "bad", "--exclude", name, "--no-pdf", "--out", pack
            ),
            stdout=subprocess.DEVNULL,
        )
        for name in ("home", "usage", "income")
    ]
    assert [build.wait() for build in builds] == [0, 0, 0]
    assert sr.verify(pack, loans).ok


def test_files_that_are_not_a_packs_are_never_deleted(pack, loans, tmp_path):
    (pack / "tables/my notes.txt").write_text("mine")
    before = files_of(tmp_path)
    for out in (pack, tmp_path):
        assert "not a pack's" in run("build", loans, "--target", "bad", "--out", out, status=2)
    assert files_of(tmp_path) == before


def test_a_rebuild_drops_the_files_that_it_no_longer_makes(pack, loans):
    run("build", loans, "--target", "bad", "--no-pdf", "--out", pack)
    assert not (pack / "tables/periods.csv").exists()
    assert sr.verify(pack).ok


@pytest.mark.parametrize("pdf", [False, slow(True)])
def test_the_same_bytes_whatever_the_threads_locale_or_time_zone(pdf, demo, tmp_path):
    """The demo was built in a worker, which has one thread."""
    pools = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONHASHSEED"), "4")
    elsewhere = {"LC_ALL": "C", "TZ": "Asia/Tokyo", "SOURCE_DATE_EPOCH": "1750000000"}
    build = ["build", demo / "scorecard.toml", "--out", tmp_path / "pack"]
    run_apart(*build, *([] if pdf else ["--no-pdf"]), **pools, **elsewhere)
    first, second = files_of(demo / "pack"), files_of(tmp_path / "pack")
    assert {"report.pdf", "committee.pdf", "tables.xlsx"} <= set(first)
    differing = {name for name in first | second if first.get(name) != second.get(name)}
    assert differing == (set() if pdf else {"report.pdf", "committee.pdf", "manifest.json"})
