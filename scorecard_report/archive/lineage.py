"""What a pack was built from, and with: the part of the manifest that is not its files."""

import hashlib
import os
import platform
import shutil
import subprocess
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from scorecard_report.archive.formats import sha256
from scorecard_report.errors import ScorecardError
from scorecard_report.reading.hashing import fingerprint
from scorecard_report.reading.paths import data_files
from scorecard_report.reading.source import Source

LIBRARIES = (
    *("scorecard-report", "numpy", "pandas", "pyarrow", "scipy", "statsmodels"),
    *("jinja2", "weasyprint", "xlsxwriter", "sqlglot"),
)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def identify_path(path: Path) -> dict[str, Any]:
    """A folder's digest is that of `sha256sum`'s lines for its files, in order of their paths."""
    if not path.is_dir():
        return {"name": path.name, "method": "file", "sha256": file_digest(path)}
    lines = [f"{file_digest(f)}  {f.relative_to(path).as_posix()}\n" for f in data_files(path)]
    return {"name": path.name, "method": "folder", "sha256": sha256("".join(lines).encode())}


def identify_rows(source: Source) -> dict[str, Any]:
    return {"name": None, "method": "rows", "sha256": fingerprint(source.raw)}


def identify(source: Source) -> dict[str, Any]:
    return identify_path(source.path) if source.path else identify_rows(source)


@cache
def _installed(library: str) -> str:
    return version(library)


def versions(challenger: bool = False) -> dict[str, str]:
    used = (*LIBRARIES, "scikit-learn") if challenger else LIBRARIES
    return {"python": platform.python_version()} | {name: _installed(name) for name in used}


def build_time() -> str:
    """Now, unless SOURCE_DATE_EPOCH fixes the time so that builds can be compared byte for byte."""
    fixed = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = datetime.fromtimestamp(int(fixed), UTC) if fixed else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise ScorecardError(
            f"SOURCE_DATE_EPOCH is {fixed!r}. Set it to whole seconds since 1970, or unset it."
        ) from None
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def git_commit(folder: Path) -> str | None:
    if not shutil.which("git"):
        return None
    command = ["git", "-C", str(folder), "rev-parse", "--verify", "--quiet", "HEAD"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
