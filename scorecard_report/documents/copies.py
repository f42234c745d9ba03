"""A document as a copy outside its pack: the line that says so, and the three forms of file."""

import re
from dataclasses import dataclass

from scorecard_report.documents.printer import Printer
from scorecard_report.settings.document import Style

FORMS = ("docx", "pdf", "html")


@dataclass(frozen=True)
class Copy:
    """What templates/copy.html.j2 says."""

    form: str
    digest: str | None  # None if the results have not been written as a pack
    from_pdf: bool = False  # whose digest covers only its attachments, so is not the folder's
    is_older: bool = False
    as_stored: int = 0  # findings that keep their stored words
    other_templates: bool = False


def with_notice(page: str, notice: str) -> str:
    """Not left to the page's template, since a house one would not know to say it."""
    start = re.search(r"<main\b[^>]*>", page) or re.search(r"<body\b[^>]*>", page)
    at = start.end() if start else 0
    return page[:at] + notice.strip() + page[at:]


def copy_bytes(page: str, form: str, style: Style, built: str) -> bytes:
    if form == "docx":
        from scorecard_report.documents.word.file import word_file  # loads python-docx

        return word_file(page, style, built)
    if form == "pdf":
        with Printer() as printer:
            return printer.print(page, {}, built)  # with attachments, it would pass for a pack
    return page.encode()
