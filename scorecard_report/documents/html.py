"""Render the Jinja templates, where all of the prose and markup lives."""

import base64
import mimetypes
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from traceback import extract_tb
from types import SimpleNamespace
from typing import Any

import jinja2
from markupsafe import Markup

from scorecard_report.documents.catalogues import open_language
from scorecard_report.documents.charts.for_templates import CHARTING
from scorecard_report.documents.compiled import CompiledTemplates
from scorecard_report.documents.formatting import FILTERS, left, printable
from scorecard_report.documents.headers import with_scopes
from scorecard_report.documents.links import with_links
from scorecard_report.documents.location import CHINESE_FONTS, FONT_FAMILY, FONTS, templates_folder
from scorecard_report.documents.numbering import numbered
from scorecard_report.errors import ScorecardError, listing
from scorecard_report.language import (
    Language,
    closed_up,
    current_language,
    translated,
    translated_in,
    translated_plural,
)
from scorecard_report.settings import Settings

MAX_LOGO_BYTES = 2_000_000
_MACRO_FILES = ("macros.j2", "tables.j2", "chart.j2", "links.j2", "shading.j2")
_OURS = "ours:"


class _Context(jinja2.runtime.Context):
    def resolve_or_missing(self, key: str) -> Any:
        """A template that uses `_` as a throwaway must not hide it from those that it includes."""
        return self.environment.globals[key] if key == "_" else super().resolve_or_missing(key)


class _Loader(jinja2.FileSystemLoader):
    """A house file of macros need hold only those that it changes: ours fill the gaps."""

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Any]:
        ours = jinja2.FileSystemLoader(templates_folder())
        if template.startswith(_OURS):
            return ours.get_source(environment, template.removeprefix(_OURS))
        source, path, is_current = super().get_source(environment, template)
        if template in _MACRO_FILES and Path(path).parent != templates_folder():
            lacking = _macros_in(ours.get_source(environment, template)[0]) - _macros_in(source)
            source += f'{{% import "{_OURS}{template}" as ours_ with context %}}'
            source += "".join(f"{{% set {name} = ours_.{name} %}}" for name in sorted(lacking))
        return source, path, is_current


def _macros_in(source: str) -> set[str]:
    return set(re.findall(r"\{%-?\s*macro\s+(\w+)", source))


def _environment(own: Path | None, markup: bool) -> jinja2.Environment:
    return _environment_in(current_language(), own, markup)


@cache
def _environment_in(language: Language, own: Path | None, markup: bool) -> jinja2.Environment:
    """One for each language, since Jinja keeps what an imported template worked out."""
    environment = jinja2.Environment(
        loader=_Loader([*filter(None, [own]), templates_folder()]),
        autoescape=markup,
        undefined=jinja2.StrictUndefined,
        trim_blocks=not markup,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,  # it saves less than it costs, and would freeze a filter's result
        bytecode_cache=CompiledTemplates(f"{language.tag}.{'markup' if markup else 'text'}"),
        extensions=["jinja2.ext.do", "jinja2.ext.i18n"],
    )
    environment.context_class = _Context
    environment.policies["ext.i18n.trimmed"] = True
    environment.install_gettext_callables(  # type: ignore[attr-defined]
        translated, translated_plural, newstyle=True, pgettext=translated_in
    )
    environment.filters.update(FILTERS)
    environment.globals.update(CHARTING, left=left, data_url=data_url, font_files=_font_files)
    environment.globals.update(language_tag=language.tag, font_family=_font_family(language))
    return environment


def data_url(path: Path, kind: str | None = None) -> str:
    kind = kind or mimetypes.guess_type(path)[0]
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _font_family(language: Language) -> Markup:
    """Left to choose, a system may draw Chinese with the Japanese forms of its characters."""
    names = [FONT_FAMILY, *(CHINESE_FONTS if language.tag.startswith("zh-Hans") else ())]
    return Markup("".join(f"'{name}', " for name in names) + "sans-serif")


def _font_files() -> dict[str, Path]:
    return {face: templates_folder() / name for name, face in FONTS.items()}


def check_style(settings: Settings) -> None:
    style = settings.style
    open_language(settings.document.language)
    if style.templates and not style.templates.is_dir():
        raise ScorecardError(
            f"style.templates: there is no folder {style.templates}. Check the path."
        )
    if (logo := style.logo) and not (
        logo.is_file()
        and logo.suffix.lower() in (".png", ".jpg", ".jpeg", ".svg")
        and logo.stat().st_size <= MAX_LOGO_BYTES
    ):
        raise ScorecardError(f"style.logo: {logo} must be a PNG, JPEG or SVG file of at most 2 MB.")


@contextmanager
def blaming(own: Path | None) -> Iterator[None]:
    """A fault under the user's templates is theirs to mend; one under ours is a bug."""
    try:
        yield
    except Exception as error:
        if not own:
            raise
        frames = [f for f in extract_tb(error.__traceback__) if f.filename.endswith(".j2")]
        theirs = [f for f in frames if Path(f.filename).resolve().is_relative_to(own.resolve())]
        if theirs:
            name = Path(theirs[-1].filename).resolve().relative_to(own.resolve()).as_posix()
            where = f"{name}, line {theirs[-1].lineno}"
        else:  # one of ours failed on what one of theirs gave it, or left out
            names = sorted(path.relative_to(own).as_posix() for path in own.rglob("*.j2"))
            where = f"one of {listing(names)}"
        raise ScorecardError(
            f"style.templates: {where}: {error}. Correct the template. If it is a copy from an "
            "earlier release, CHANGELOG.md says what has changed."
        ) from None


def render(name: str, own: Path | None = None, /, **context: Any) -> str:
    with blaming(own):
        markup = not name.endswith((".txt.j2", ".toml.j2"))
        environment = _environment(own, markup)
        page = printable(environment.get_template(name).render(context))
        if not markup:
            return page
        page = numbered(with_scopes(page))
        if "citations" in context:
            links = environment.get_template("links.j2").make_module(context)
            page = with_links(page, context["citations"], links, is_report=name == "report.html.j2")
        return closed_up(page)


def exports(name: str, own: Path | None = None, /, **context: Any) -> SimpleNamespace:
    """What a template of words defines. A house copy need hold only the entries that it changes."""
    found: dict[str, Any] = {}
    with blaming(own):
        for folder in (None, own) if own else (None,):
            if not ((folder or templates_folder()) / name).is_file():
                continue
            module = _environment(folder, False).get_template(name).make_module(context)
            for key, value in vars(module).items():
                merges = isinstance(value, dict) and isinstance(found.get(key), dict)
                found[key] = found[key] | value if merges else _as_text(value)
    return SimpleNamespace(**found)


def _as_text(value: Any) -> Any:
    """Called straight from an HTML template, a macro of plain text would pass for safe markup."""
    return partial(value) if isinstance(value, jinja2.runtime.Macro) else value


def finding_words(own: Path | None, context: dict[str, Any]) -> Any:
    """`checks`, and a macro for each: ours by topic, then any in a house `findings.txt.j2`."""
    checks: dict[str, tuple[str, str]] = {}

    def check(code: str, title: str, advice: str) -> None:
        checks[code] = title, advice

    shared = vars(exports("findings/shared.j2", own, **context))
    shared |= {"checks": checks, "check": check}
    topics = [f"findings/{path.name}" for path in templates_folder().glob("findings/*.txt.j2")]
    found: dict[str, Any] = {}
    for name in (*sorted(topics), "findings.txt.j2"):
        found |= vars(exports(name, own, **context, **shared))
        checks |= found.get("checks", {})
    return SimpleNamespace(**found | {"checks": checks})


def words(own: Path | None = None) -> Any:
    """The short terms that documents, workbooks and notebooks share."""
    return exports("words.txt.j2", own) if own else _our_words(current_language())


@cache
def _our_words(language: Language) -> Any:
    return exports("words.txt.j2")
