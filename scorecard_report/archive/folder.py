"""Put a pack into a folder, all or nothing, and never at the cost of anything else in it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from scorecard_report.archive.formats import MANIFEST, Manifest, parse
from scorecard_report.errors import ScorecardError, listing
from scorecard_report.reading.paths import is_litter

SIGNATURES = "signatures"
LOCK_SECONDS = 60


def _files(folder: Path) -> list[str]:
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in found)


def contents(folder: Path) -> list[str]:
    return [name for name in _files(folder) if not is_litter(name)]


def litter(folder: Path) -> list[str]:
    return list(filter(is_litter, _files(folder)))


def check_outside_packs(out: Path) -> None:
    """Whatever is added to a pack or replaced in it makes it fail `verify`."""
    for folder in out.resolve().parents:
        with suppress(OSError):  # most folders have no manifest, and some have another program's
            if b'"pack_digest"' in (folder / MANIFEST).read_bytes():
                raise ScorecardError(
                    f"{out} lies in the pack {folder}, which must stay as it was built. "
                    "Choose another --out."
                )


def _beside(folder: Path, purpose: str) -> Path:
    return folder.with_name(f".{folder.name}.{purpose}")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold off other builds and signers. The system frees the lock if its holder is killed."""
    try:
        with FileLock(_beside(folder, "lock"), timeout=LOCK_SECONDS):
            previous = _beside(folder, "previous")
            if previous.exists() and not folder.exists():  # killed between the two renames
                previous.rename(folder)
            yield
    except Timeout:
        raise ScorecardError(
            f"Another build is writing to {folder}. Wait, or choose another --out."
        ) from None


def restore(folder: Path) -> None:
    """Put back a pack that a killed build had moved aside."""
    if not folder.exists() and _beside(folder.resolve(), "previous").exists():
        with locked(folder.resolve()):
            pass


def check_replaceable(folder: Path, kind: str) -> None:
    check_outside_packs(folder)
    if not folder.exists():
        return
    if not folder.is_dir():
        raise ScorecardError(f"{folder} is a file. Give --out a folder.")
    present = contents(folder)
    if MANIFEST in present and any(name.startswith(f"{SIGNATURES}/") for name in present):
        raise ScorecardError(
            f"{folder} holds a signed pack, which is never replaced. Choose another --out."
        )
    own: set[str] = set()
    if MANIFEST in present:
        manifest = parse(Manifest, (folder / MANIFEST).read_bytes(), str(folder / MANIFEST))
        own = {MANIFEST, *manifest.files}
        if manifest.kind != kind:
            held = "the card's own pack" if kind == "validation" else "a validation"
            raise ScorecardError(f"{folder} holds {held}, which is kept. Choose another --out.")
    if foreign := [name for name in present if name not in own]:
        raise ScorecardError(
            f"{folder} holds files that are not a pack's: {listing(foreign, 4)}. Nothing was "
            "changed. Move them, or give --out a folder of its own."
        )
    if Path.cwd().is_relative_to(folder.resolve()):
        raise ScorecardError(
            f"{folder} is the current folder, and a build replaces its folder. Give --out another."
        )


def write_folder(folder: Path, files: dict[str, bytes], kind: str = "model") -> None:
    """Write beside the folder, the manifest last, and only then swap the two."""
    folder = folder.resolve()
    staging, previous = _beside(folder, "partial"), _beside(folder, "previous")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            check_replaceable(folder, kind)
            for leftover in (staging, previous):
                shutil.rmtree(leftover, ignore_errors=True)
            try:
                for name in sorted(files, key=lambda name: name == MANIFEST):
                    write_durably(staging / name, files[name])
                if folder.exists():
                    shutil.copymode(folder, staging)
                    folder.rename(previous)
                staging.rename(folder)
            finally:
                if previous.exists() and not folder.exists():
                    previous.rename(folder)
                for leftover in (staging, previous):
                    shutil.rmtree(leftover, ignore_errors=True)
    except OSError as error:
        raise ScorecardError(
            f"The pack could not be written to {folder}: {error.strerror}. Any earlier pack is "
            "unchanged. Free some space, or choose another --out."
        ) from None


def write_file(path: Path, content: bytes) -> None:
    """A file outside a pack, which likewise takes the place of an earlier one only when whole."""
    draft = _beside(path, f"{os.getpid()}.partial")
    try:
        write_durably(draft, content)
        draft.replace(path)
    except OSError as error:
        raise ScorecardError(
            f"{path} could not be written: {error.strerror}. Close it if it is open, or choose "
            "another --out."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_durably(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
