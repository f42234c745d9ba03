"""Open a language: one of ours in templates/languages/, or the user's own .po file."""

import io
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import lru_cache
from gettext import GNUTranslations
from pathlib import Path
from typing import TYPE_CHECKING

from scorecard_report import language
from scorecard_report.documents.location import templates_folder
from scorecard_report.errors import ScorecardError
from scorecard_report.settings import Settings

if TYPE_CHECKING:
    from babel.messages import Catalog, Message

MAX_CATALOGUE_BYTES = 5_000_000
SHEET, COLUMN = "sheet", "column"  # the contexts of the workbook's names
_PLACEHOLDER = re.compile(r"%\(\w+\)")
_MARKUP = re.compile(r'</?[A-Za-z!][^>]*>?|["\\]')
_SHEET_NAME = re.compile(r"[^][:*?/\\']{1,31}")


def in_language_of(settings: Settings) -> AbstractContextManager[None]:
    return language.speaking(open_language(settings.document.language))


def open_language(name: str | Path) -> language.Language:
    if name == "en":
        return language.ENGLISH
    path = name if isinstance(name, Path) else _ours(name)
    if not path.is_file():
        raise ScorecardError(f"document.language: there is no file {path}. Check the path.")
    if path.stat().st_size > MAX_CATALOGUE_BYTES:
        raise ScorecardError(f"document.language: {path} is over the limit of 5 MB.")
    return _opened(path, path.stat().st_mtime_ns)


def _ours(code: str) -> Path:
    return templates_folder() / "languages" / f"{code}.po"


@lru_cache(maxsize=8)
def _opened(path: Path, _changed: int) -> language.Language:
    from babel.messages.mofile import write_mo

    catalogue, compiled = _read(path), io.BytesIO()
    write_mo(compiled, catalogue)
    words = GNUTranslations(io.BytesIO(compiled.getvalue()))
    locale = catalogue.locale
    assert locale
    ours = _ours(locale.language)
    if ours != path and ours.is_file():  # so a house file need hold only the terms that it changes
        words.add_fallback(open_language(locale.language).catalogue)
    return language.Language(str(locale).replace("_", "-"), words, locale)


def _read(path: Path) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    try:
        text = path.read_text(encoding="utf-8-sig")
        catalogue = read_po(io.StringIO(text), abort_invalid=True)
    except (PoFileError, ValueError) as error:
        raise ScorecardError(
            f"document.language: {path.name} is not a .po file in UTF-8: {error}"
        ) from None
    if catalogue.locale is None:
        raise ScorecardError(
            f"document.language: {path.name} names no known language. Give its header a line "
            'such as "Language: de\\n".'
        )
    catalogue.charset = "utf-8"
    sheets: set[str] = set()
    for message in catalogue:
        if message.id and (fault := next(_faults(message, sheets), None)):
            raise ScorecardError(f"document.language: {path.name}, line {message.lineno}: {fault}")
    return catalogue


def _faults(message: "Message", sheets: set[str]) -> Iterator[str]:
    """A translation goes into the page as it is, and must lose none of the sentence's figures."""
    english, own = _forms(message.id), _forms(message.string)
    needed = set(_PLACEHOLDER.findall(english[0]))
    allowed = set(_PLACEHOLDER.findall(" ".join(english)))
    for text in filter(None, own):
        used = set(_PLACEHOLDER.findall(text))
        if unknown := used - allowed:
            yield f"the English has no {min(unknown)}s. Keep its placeholders as they are."
        if lost := needed - used - ({"%(count)", "%(num)"} if message.pluralizable else set()):
            yield f"the translation lacks {min(lost)}s. Keep every placeholder."
        if _has_stray_percent(text) and not _has_stray_percent(english[0]):
            yield "a % starts no placeholder. Write a per cent sign as %%."
        if added := set(_MARKUP.findall(text)) - set(_MARKUP.findall(" ".join(english))):
            yield f"the English has no {min(added)}. Add no markup, and use typographic quotes."
        if message.context == SHEET:
            if text.lower() in sheets or not _SHEET_NAME.fullmatch(text):
                yield "give each sheet its own name of up to 31 characters, without []:*?/\\'."
            sheets.add(text.lower())


def _forms(text: object) -> list[str]:
    return [str(one) for one in text] if isinstance(text, list | tuple) else [str(text or "")]


def _has_stray_percent(text: str) -> bool:
    return "%" in re.sub(r"%%|%\(\w+\)-?\d*[sd]", "", text)
