"""Gather every message into templates/languages/messages.pot, and bring each .po file in line."""

import io
from datetime import UTC, datetime
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.pofile import read_po, write_po

from scorecard_report.documents.catalogues import COLUMN, SHEET
from scorecard_report.results.declared import TABLES

ROOT = Path(__file__).resolve().parents[1]
LANGUAGES = ROOT / "templates" / "languages"
JINJA = {
    "extensions": "jinja2.ext.do",
    "trimmed": "true",
    "newstyle_gettext": "true",
    "silent": "false",
}
KEYWORDS = {"stage": None, "translated": None, "translated_plural": (1, 2)}
UNDATED = datetime(2027, 1, 1, tzinfo=UTC)  # so that the same messages give the same file


def empty(locale=None, header="# The words of scorecard-report's documents."):
    blank = dict.fromkeys(
        ("version", "msgid_bugs_address", "last_translator", "language_team"), "-"
    )
    dates = {"creation_date": UNDATED, "revision_date": UNDATED}
    return Catalog(locale, None, header, "scorecard-report", fuzzy=False, **blank, **dates)


def messages():
    found = empty()
    marked = [
        *extract_from_dir(ROOT / "templates", [("**.j2", "jinja2")], {"**.j2": JINJA}),
        *extract_from_dir(ROOT / "scorecard_report", keywords=DEFAULT_KEYWORDS | KEYWORDS),
    ]
    for file, _, text, _, context in marked:
        found.add(text, locations=[(Path(file).as_posix(), None)], context=context)
    for table in TABLES.values():
        found.add(table.name, auto_comments=[f"A row for each {table.row}"], context=SHEET)
        for column in table.columns:
            if found.get(column.name, COLUMN) is None:
                found.add(column.name, auto_comments=[column.meaning], context=COLUMN)
    return found


def as_text(catalogue, notes):
    for message in catalogue:
        message.flags.discard("python-brace-format")
        message.flags.discard("python-format")  # Babel takes "95% interval" for one
    text = io.BytesIO()
    write_po(text, catalogue, width=0, no_location=not notes, include_lineno=False)
    return text.getvalue().decode().rstrip() + "\n"


def in_line(path, template):
    """A changed message loses its translation: a near miss could say something else."""
    with path.open("rb") as file:
        old = read_po(file)
    new = empty(old.locale, old.header_comment)
    for message in template:
        if message.id:
            known = old.get(message.id, message.context)
            same = known is not None and known.pluralizable == message.pluralizable
            new.add(message.id, known.string if same else None, context=message.context)
    return new


def catalogues():
    """The text of each file, by its path."""
    template = messages()
    own = {path: as_text(in_line(path, template), False) for path in LANGUAGES.glob("*.po")}
    return {LANGUAGES / "messages.pot": as_text(template, True), **own}


if __name__ == "__main__":
    for path, text in catalogues().items():
        path.write_text(text, encoding="utf-8")
