"""Mark words for translation, and put words and numbers into the language of the document."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from gettext import NullTranslations
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

_NUMBER = re.compile(r"(\d+(?:,\d{3})*)(?:\.(\d+))?(%)?")
_BESIDE_A_WIDE_MARK = re.compile(r"([。：；？！](?:</(?:b|a|span)>)?)\s+|\s+(?=（)")


@dataclass(frozen=True, eq=False)
class Language:
    tag: str = "en"  # as HTML names it
    catalogue: NullTranslations = field(default_factory=NullTranslations)
    locale: "Locale | None" = None  # English does without, and so never loads Babel

    @cached_property
    def has_other_numbers(self) -> bool:
        sample = "1,234,567.5%"
        return self.locale is not None and _NUMBER.sub(self.respelt, sample) != sample

    def respelt(self, number: re.Match[str]) -> str:
        """With the same digits, so that no language rounds otherwise."""
        from babel.numbers import format_decimal, format_percent

        whole, decimals, percent = number.groups("")
        value = Decimal(f"{whole.replace(',', '')}.{decimals}").scaleb(-2 if percent else 0)
        assert self.locale
        usual = (self.locale.percent_formats if percent else self.locale.decimal_formats)[None]
        pattern = re.sub(r"0(\.#+)?", f"0.{'0' * len(decimals)}".rstrip("."), usual.pattern)
        spell = format_percent if percent else format_decimal
        return spell(value, pattern, self.locale, group_separator="," in whole or bool(percent))


ENGLISH = Language()
_current: ContextVar[Language] = ContextVar("language")


def current_language() -> Language:
    return _current.get(ENGLISH)


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


def N_(message: str) -> str:
    """Mark a message that is declared now and translated when it is printed."""
    return message


def translated(message: str) -> str:
    return current_language().catalogue.gettext(message)


def translated_plural(one: str, many: str, count: int) -> str:
    return current_language().catalogue.ngettext(one, many, count)


def translated_in(context: str, message: str) -> str:
    """For a word that means different things in different places."""
    return current_language().catalogue.pgettext(context, message)


def localised(numbers: str) -> str:
    """Respell numbers such as "1,234.5%" with the marks of the language."""
    language = current_language()
    return _NUMBER.sub(language.respelt, numbers) if language.has_other_numbers else numbers


def closed_up(text: str) -> str:
    """Templates put a space between sentences, and a full-width mark has its own."""
    return text if current_language().locale is None else _BESIDE_A_WIDE_MARK.sub(r"\1", text)
