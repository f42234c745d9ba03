"""Detached Ed25519 signatures. Each signs a short statement of the pack's digest and a role."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from scorecard_report.archive.folder import SIGNATURES, contents, write_durably
from scorecard_report.archive.formats import parse, sha256
from scorecard_report.archive.lineage import build_time
from scorecard_report.errors import ScorecardError
from scorecard_report.settings import FORMAT_VERSION
from scorecard_report.settings.base import Frozen

_MAKE_KEY = "Make one with: openssl genpkey -algorithm ed25519 -out key.pem"
_OTHER_HALF = {".json": ".sig", ".sig": ".json"}


class Statement(Frozen):
    """What a signer signs. The time is the signer's own claim."""

    format_version: int
    pack_digest: str
    role: str
    signed: str
    public_key: str


@dataclass(frozen=True)
class Signature:
    file: str
    statement: Statement | None
    fault: str | None


def private_key(path: Path, password: str | None) -> Ed25519PrivateKey:
    try:
        secret = password.encode() if password else None
        key = serialization.load_pem_private_key(path.read_bytes(), secret)
    except (OSError, ValueError, TypeError, UnsupportedAlgorithm):
        raise ScorecardError(
            f"{path} is not a PEM private key, or its password is missing or wrong. {_MAKE_KEY}"
        ) from None
    if not isinstance(key, Ed25519PrivateKey):
        raise ScorecardError(f"{path.name} is not an Ed25519 key. {_MAKE_KEY}")
    return key


def public_key(path: Path) -> str:
    try:
        key = serialization.load_pem_public_key(path.read_bytes())
    except (OSError, ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise ScorecardError(
            f"{path} is not an Ed25519 public key in PEM form. The signer makes it with: "
            "openssl pkey -in key.pem -pubout -out key.pub"
        )
    return key.public_bytes_raw().hex()


def add_signature(folder: Path, digest: str, key: Ed25519PrivateKey, role: str) -> Path:
    if not (role.strip() and role.isprintable() and len(role) <= 200):
        raise ScorecardError("Give --role as one short line, such as 'Model validation'.")
    public = key.public_key().public_bytes_raw().hex()
    statement = Statement(
        format_version=FORMAT_VERSION,
        pack_digest=digest,
        role=role,
        signed=build_time(),
        public_key=public,
    )
    # The role is the signer's own text, so it stays out of the file's name.
    path = folder / SIGNATURES / f"{sha256(f'{public} {role}'.encode())[:16]}.json"
    if path.exists():
        raise ScorecardError(f"This key has already signed {folder} as {role!r}.")
    content = (json.dumps(statement.model_dump(), indent=1) + "\n").encode()
    try:
        write_durably(path.with_suffix(".sig"), key.sign(content))
        write_durably(path, content)
    except BaseException:
        for part in (path, path.with_suffix(".sig")):
            part.unlink(missing_ok=True)
        raise
    return path


def signatures(folder: Path, digest: str) -> Iterator[Signature]:
    present = contents(folder / SIGNATURES)
    for name in present:
        path, file = folder / SIGNATURES / name, f"{SIGNATURES}/{name}"
        other = _OTHER_HALF.get(path.suffix)
        if not other or name.removesuffix(path.suffix) + other not in present:
            yield Signature(file, None, "is not half of a whole signature")
        elif path.suffix == ".json":
            yield _checked(path, file, digest)


def _checked(path: Path, file: str, digest: str) -> Signature:
    try:
        statement = parse(Statement, path.read_bytes(), file)
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(statement.public_key))
        key.verify(path.with_suffix(".sig").read_bytes(), path.read_bytes())
    except (ValueError, InvalidSignature):
        return Signature(file, None, "does not match its signature")
    fault = None if statement.pack_digest == digest else "was made for a different pack digest"
    return Signature(file, statement, fault)
