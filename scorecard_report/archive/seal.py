"""Let a PDF that travels alone show whether it was edited: its identifier is its own digest."""

import hashlib
import re

BLANK_SEAL = "0" * 64
_IDENTIFIER = re.compile(rb"/ID \[\(([0-9a-f]{64})\)")


def sealed(pdf: bytes) -> bytes:
    """Set the identifier to the SHA-256 of the file as it is with zeros in that place."""
    *_, found = _IDENTIFIER.finditer(pdf)
    before, after = pdf[: found.start(1)], pdf[found.end(1) :]
    return (
        before + hashlib.sha256(before + BLANK_SEAL.encode() + after).hexdigest().encode() + after
    )


def seal_holds(pdf: bytes) -> bool:
    return bool(_IDENTIFIER.search(pdf)) and sealed(pdf) == pdf
