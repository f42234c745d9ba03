"""The logo, templates and language of a copy. A pack records their digests, not where they are."""

import base64
import mimetypes
import re
from pathlib import Path
from warnings import warn

from scorecard_report.archive.formats import sha256
from scorecard_report.archive.lineage import identify_path
from scorecard_report.archive.stored import StoredPack
from scorecard_report.errors import ScorecardError

_PICTURE = re.compile(rb'src="data:(image/(?:png|jpeg|svg\+xml));base64,([A-Za-z0-9+/]+=*)"')


def logo_of(stored: StoredPack, scratch: Path) -> Path | None:
    """The pack's report.html holds its logo, which is put into the folder `scratch`."""
    recorded = stored.manifest.inputs.get("logo")
    if not recorded:
        return None
    for kind, data in _PICTURE.findall(stored.read("report.html") or b""):
        if sha256(content := base64.b64decode(data)) == recorded.sha256:
            path = scratch / f"logo{mimetypes.guess_extension(kind.decode())}"
            path.write_bytes(content)
            return path
    warn(
        f"The copy has no logo, since {stored.path.name} does not hold {recorded.name!r}. Give it "
        "with --logo.",
        stacklevel=3,
    )
    return None


def templates_differ(stored: StoredPack, given: Path | None) -> bool:
    """Templates are code, so only those that the user names are run."""
    recorded = stored.manifest.inputs.get("templates")
    if recorded and not given:
        warn(
            f"The pack was built with the house templates {recorded.name!r}, and the copy with "
            "ours. If you have them and trust them, give their folder with --templates.",
            stacklevel=3,
        )
    return (recorded and recorded.sha256) != (given and identify_path(given)["sha256"])


def language_of(stored: StoredPack) -> str:
    language = stored.settings.document.language
    if isinstance(language, Path):
        raise ScorecardError(
            f"The pack's language is the file {language.name!r}, which a pack does not hold. Give "
            "--language that file's path, or en or zh."
        )
    return language
