"""A process that turns one page of HTML into PDF/A-3u. The only module that imports WeasyPrint.

It reads a JSON job on standard input, and writes the PDF, or a JSON account of why there is none.
"""

import contextlib
import gc
import io
import json
import logging
import os
import re
import sys
from datetime import datetime
from typing import Any

from scorecard_report.archive.seal import BLANK_SEAL, sealed
from scorecard_report.documents.location import FONT_FAMILY, FONTS, templates_folder
from scorecard_report.documents.page_numbers import with_page_numbers

LONG_WORD = 18
_BREAKS_ANYWHERE = re.compile(r'(<td class="[^"]*) any(">(.*?)</td>)', re.DOTALL)


def _quick_to_measure(html: str) -> str:
    """A cell that may break anywhere is measured letter by letter, which took a third of the
    layout. Only one with a long word needs that.
    """

    def cell(found: re.Match[str]) -> str:
        words = re.sub(r"<[^>]*>", "", found[3])
        return found[0] if re.search(rf"[^ \n]{{{LONG_WORD}}}", words) else found[1] + found[2]

    return _BREAKS_ANYWHERE.sub(cell, html)


class _MissingGlyphs(logging.Handler):
    """WeasyPrint only logs a character that no font has, and prints a box."""

    def __init__(self) -> None:
        super().__init__()
        self.characters: set[str] = set()
        self.errors: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if found := re.search(r"\.notdef.*U\+([0-9A-F]+)", message, re.DOTALL):
            self.characters.add(chr(int(found[1], 16)))
        elif message.startswith("Failed to load"):
            self.errors.append(re.sub(r'"data:[^"]*"', "the logo", message)[:300])


def print_job() -> bytes | dict[str, Any]:
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints advice of its own
            import weasyprint
            from weasyprint.text.fonts import FontConfiguration
            from weasyprint.urls import FatalURLFetchingError
    except OSError:
        sys.stdin.buffer.read()
        return {"fault": "pango"}
    log, fonts = _MissingGlyphs(), FontConfiguration()
    logging.getLogger("weasyprint").addHandler(log)
    faces = "".join(
        f'@font-face {{font-family: "{FONT_FAMILY}"; {face};'
        f' src: url("{(templates_folder() / name).as_uri()}")}}'
        for name, face in FONTS.items()
    )
    own_files = weasyprint.URLFetcher(allowed_protocols=["file"])
    sheet = weasyprint.CSS(string=faces, font_config=fonts, url_fetcher=own_files)
    # All of the above happens while the parent is still fitting the model.
    job = json.loads(sys.stdin.buffer.read())
    built = datetime.fromisoformat(job["built"])
    os.environ["SOURCE_DATE_EPOCH"] = str(int(built.timestamp()))  # fonts are stamped with it
    attachments = [
        weasyprint.Attachment(
            string=text.encode(), name=name, created=built, modified=built, relationship="Data"
        )
        for name, text in job["attachments"].items()
    ]
    embedded_only = weasyprint.URLFetcher(allowed_protocols=["data"], fail_on_errors=True)
    options = {
        "attachments": attachments,
        "pdf_variant": "pdf/a-3u",
        "pdf_identifier": BLANK_SEAL.encode(),
    }

    def lay_out(page: str) -> Any:
        parsed = weasyprint.HTML(string=page, url_fetcher=embedded_only)
        return parsed.render(stylesheets=[sheet], font_config=fonts, **options)

    try:
        pdf = with_page_numbers(lay_out, _quick_to_measure(job["html"])).write_pdf(**options)
    except FatalURLFetchingError as error:
        return {"fault": "resource", "detail": str(error)[:300]}
    if log.errors:
        return {"fault": "resource", "detail": log.errors[0]}
    if log.characters:
        return {"fault": "glyphs", "detail": "".join(sorted(log.characters))}
    return sealed(pdf)


if __name__ == "__main__":
    gc.disable()  # layout makes millions of objects that all live until the end
    outcome = print_job()
    sys.stdout.buffer.write(outcome if isinstance(outcome, bytes) else json.dumps(outcome).encode())
    sys.stdout.buffer.close()
    gc.freeze()  # or the parent would wait while they are searched on the way out
