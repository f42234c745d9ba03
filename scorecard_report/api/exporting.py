"""The Python function that writes a stored pack's document as Word, PDF or HTML."""

from dataclasses import replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from scorecard_report.api.pack import Pack, form_of_copy
from scorecard_report.archive.stored import StoredPack
from scorecard_report.documents.copies import Copy
from scorecard_report.documents.html import check_style
from scorecard_report.errors import ScorecardError
from scorecard_report.pipeline import house_style
from scorecard_report.pipeline.reopening import reopened

Where = str | PathLike[str]


def export(
    pack: Where,
    out: Where,
    *,
    document: str = "report",
    language: Where | None = None,
    logo: Where | None = None,
    templates: Where | None = None,
) -> Path:
    """Write a copy of the `report` or the `committee` paper, as .docx, .pdf or .html.

    The pack, a folder or its report.pdf, must verify. Nothing is judged again.
    """
    if not isinstance(pack, str | PathLike):
        raise ScorecardError("Give the path of a pack's folder or report.pdf, or use Pack.export.")
    stored = StoredPack(Path(pack))
    form = form_of_copy(out, [pack, logo, templates])
    opened = reopened(stored)
    with TemporaryDirectory() as scratch:
        settings = opened.results.settings.changed(
            language=house_style.language_of(stored) if language is None else language,
            style={
                "logo": logo or house_style.logo_of(stored, Path(scratch)),
                "templates": templates,
            },
        )
        check_style(settings)
        as_stored = sum(bool(one.stored_words) for one in opened.results.findings)
        release = stored.manifest.versions.get("scorecard-report")
        copy = Copy(
            form,
            opened.digest,
            from_pdf=stored.is_pdf,
            is_older=opened.has_gaps or release != version("scorecard-report"),
            as_stored=as_stored,
            other_templates=house_style.templates_differ(stored, settings.style.templates),
        )
        rebuilt = Pack(replace(opened.results, settings=settings), opened.lineage)
        try:
            return rebuilt.write_copy(Path(out), document, copy)
        except ScorecardError:
            raise
        except Exception as error:
            if not copy.is_older:
                raise
            raise ScorecardError(
                f"{pack} was built by release {release}, and lacks something that this release "
                f"prints ({error}). Use the pack's own report, or build it again."
            ) from error
