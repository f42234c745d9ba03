"""Show whether a pack is still what was built."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import isclose
from pathlib import Path
from typing import Any

from scorecard_report.archive.folder import SIGNATURES, contents, litter
from scorecard_report.archive.formats import MANIFEST, pack_digest, sha256
from scorecard_report.archive.seal import seal_holds
from scorecard_report.archive.signing import public_key, signatures
from scorecard_report.archive.stored import ATTACHED, StoredPack
from scorecard_report.errors import NewerFormat, ScorecardError, listing

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Difference:
    text: str
    changed_file: str | None = None  # a file of the pack whose content is not what was built
    changed_input: str | None = None  # "data" or "rejects"


@dataclass
class Verification:
    """`differences` is empty if all is well; `notes` says what was checked."""

    digest: str | None = None
    faults: list[Difference] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(
        self, text: str, *, changed_file: str | None = None, changed_input: str | None = None
    ) -> None:
        self.faults.append(Difference(text, changed_file, changed_input))

    @property
    def differences(self) -> list[str]:
        return [fault.text for fault in self.faults]

    @property
    def ok(self) -> bool:
        return not self.faults

    def __bool__(self) -> bool:
        return self.ok


def verify_files(pack: StoredPack, keys: Sequence[Path] = ()) -> Verification:
    found = Verification()
    if pack.is_pdf and keys:
        raise ScorecardError("Signatures are kept in the pack's folder. Give that, not the PDF.")
    if pack.is_pdf and not seal_holds(pack.path.read_bytes()):
        found.add(f"changed: {pack.path.name} (or it is not from a pack)")
        return found
    content = pack.read(MANIFEST)
    if content is None and not pack.is_pdf and any(pack.read(name) for name in ATTACHED):
        found.add(f"missing: {MANIFEST}")
        return found
    try:
        manifest = pack.manifest
    except ScorecardError as error:
        if content is None or isinstance(error, NewerFormat):
            raise
        found.add(f"changed: {error}")
        return found
    found.digest = pack_digest(content or b"")
    if found.digest != manifest.pack_digest:
        found.add(f"changed: {MANIFEST}", changed_file=MANIFEST)
    for name, digest in manifest.files.items():
        stored = pack.read(name)
        if stored is None:
            found.add(f"missing: {name}")
        elif sha256(stored) != digest:
            found.add(f"changed: {name}", changed_file=name)
    if pack.is_pdf:
        found.notes.append(
            f"Checked the PDF's own digest and its {len(manifest.files)} attachments."
        )
        return found
    found.notes.append(f"Checked {len(manifest.files)} files against the manifest.")
    for name in contents(pack.path):
        if name not in (MANIFEST, *manifest.files) and not name.startswith(f"{SIGNATURES}/"):
            found.add(f"added: {name}")
    if ignored := litter(pack.path):
        found.notes.append(f"Ignored what other programs leave in a folder: {listing(ignored, 4)}.")
    _check_signatures(found, pack.path, keys)
    return found


def _check_signatures(found: Verification, folder: Path, keys: Sequence[Path]) -> None:
    supplied = {path: public_key(path) for path in keys}
    signers = set()
    for signature in signatures(folder, found.digest or ""):
        if signature.fault or not signature.statement:
            found.add(f"signature fails: {signature.file} {signature.fault}")
            continue
        signer = signature.statement.public_key
        signers.add(signer)
        key_file = next((path for path, key in supplied.items() if key == signer), None)
        whose = (
            f"with the key {key_file}"
            if key_file
            else "with a key that you did not supply, so this proves nothing about who signed"
        )
        found.notes.append(
            f"Signed as {signature.statement.role!r} on {signature.statement.signed}, {whose}."
        )
    for path, key in supplied.items():
        if key not in signers:
            found.add(f"no valid signature by the key {path}")


def figure_differences(stored: Any, rebuilt: Any, where: str) -> Iterator[str]:
    """Walk what was stored. A later release may add figures, but must reproduce the old ones."""
    if isinstance(stored, dict) and isinstance(rebuilt, dict):
        for key, value in stored.items():
            if key not in rebuilt:
                yield f"{where}.{key}: not in the rebuild"
            else:
                yield from figure_differences(value, rebuilt[key], f"{where}.{key}")
    elif isinstance(stored, list) and isinstance(rebuilt, list):
        if len(stored) != len(rebuilt):
            yield f"{where}: {len(stored):,} entries stored, {len(rebuilt):,} rebuilt"
        else:
            for i, pair in enumerate(zip(stored, rebuilt, strict=True)):
                yield from figure_differences(*pair, f"{where}[{i}]")
    elif stored != rebuilt:
        numbers = all(type(value) in (int, float) for value in (stored, rebuilt))
        if not (
            numbers
            and isclose(stored, rebuilt, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)
        ):
            yield f"{where}: stored {stored!r}, rebuilt {rebuilt!r}"
