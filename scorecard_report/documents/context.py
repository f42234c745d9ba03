"""What the templates of a pack are given: its results, its words, and the views of them."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from importlib import import_module
from inspect import getmembers, isfunction
from pkgutil import iter_modules
from types import SimpleNamespace
from typing import Any

from scorecard_report.documents import html, views
from scorecard_report.documents.catalogues import in_language_of
from scorecard_report.documents.citations import Citations
from scorecard_report.documents.grid import Grid
from scorecard_report.documents.printed_bins import with_printed_bins
from scorecard_report.documents.views.outline import outline_of
from scorecard_report.findings.checks import all_checks
from scorecard_report.findings.checks.stability import has_drifted
from scorecard_report.findings.conclusion import conclude
from scorecard_report.language import closed_up
from scorecard_report.results.declared import TABLES
from scorecard_report.results.results import Finding, Record, Results, plain

# A view takes the results first. A template calls it as `view.NAME(the other arguments)`.
_VIEWS: dict[str, Callable[..., Any]] = {
    name: function
    for module in (
        import_module(f"{views.__name__}.{m.name}") for m in iter_modules(views.__path__)
    )
    for name, function in getmembers(module, isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_")
} | {"has_drifted": has_drifted}


def _base(results: Results) -> dict[str, Any]:
    labels = results.facts.labels
    return {
        "kind": results.kind,
        "model": results.kind == "model",
        "card": results.card,
        "s": results.settings,
        "style": results.settings.style,
        "facts": results.facts,
        "rows": results.rows,
        "row": results.row,
        "label": lambda name: labels.get(name, name),
        "w": html.words(results.settings.style.templates),
    }


def _titles_and_advice(texts: Any, words: Any) -> dict[str, Any]:
    return dict(texts.checks | getattr(words, "checks", {}))  # a house style may use either


def _one_line(text: str) -> str:
    return closed_up(" ".join(text.split()))


def _response(finding: Finding, texts: Any) -> str:
    """A line for each response, and one for what they leave open."""
    lines = [texts.response_line(answer) for answer in finding.answers]
    if lines and finding.open_subjects:
        lines.append(texts.still_open_line(finding.open_subjects))
    return "\n".join(map(_one_line, lines))


def worded_findings(results: Results) -> list[Record]:
    """Each finding as `results.json` holds it, with the words of templates/findings/."""
    with in_language_of(results.settings):
        return _worded_findings(with_printed_bins(results))


def _worded_findings(results: Results) -> list[Record]:
    own, context = results.settings.style.templates, _base(results)
    texts = html.finding_words(own, context)
    titles = _titles_and_advice(texts, context["w"])
    stored = [column.name for column in TABLES["findings"].columns]
    worded = []
    with html.blaming(own):
        for finding in results.findings:
            fields = plain(asdict(finding))
            title, *_, advice = titles[finding.code]
            words = texts.carried if finding.carried else getattr(texts, finding.code)
            message = finding.stored_words or _one_line(words(fields, fields["details"]))
            fields |= {"title": title, "message": message, "action": advice * finding.raised}
            fields |= {
                "answered": finding.answered,
                "open_subjects": list(finding.open_subjects),
                "response": _response(finding, texts),
            }
            worded.append({name: fields[name] for name in stored})
    return worded


def tables_context(results: Results, sections: list[str]) -> dict[str, Any]:
    """What any part of a document needs to print tables. `results` has its printed bins."""
    context = _base(results)
    # Of a validation's tables, only that of the samples has rows from the build.
    restated = (
        [] if results.facts.odds_factor == 1 else list(TABLES) if context["model"] else ["samples"]
    )
    citations, currency = Citations(results, sections), results.settings.economics.currency
    return context | {
        "restated": results.facts.odds_factor != 1 and context["model"],
        "grid": Grid(context["w"], context["label"], currency, restated, citations),
        "citations": citations,
        "view": SimpleNamespace(**{name: partial(f, results) for name, f in _VIEWS.items()}),
    }


def document_context(results: Results, findings: list[Record]) -> dict[str, Any]:
    results = with_printed_bins(results)
    outline = outline_of(results, findings)
    context = tables_context(results, outline.sections)
    titles = {finding["code"]: finding["title"] for finding in findings}
    if any(answer.finding not in titles for answer in results.answers):  # a check that did not run
        texts = html.finding_words(results.settings.style.templates, context)
        titles = {code: one[0] for code, one in _titles_and_advice(texts, context["w"]).items()}
    return context | {
        "findings": findings,
        "answers": results.answers,
        "answers_to": {finding.code: finding.answers for finding in results.findings},
        "open_subjects": {finding.code: finding.open_subjects for finding in results.findings},
        "check_titles": titles,
        "measure": lambda code: all_checks()[code].measure,
        "outline": outline,
        "conclusion": conclude(results),
        "has_outcomes": outline.document != "monitoring",
        "priced": outline.priced,
        "raised": outline.raised,
        "chart_on_summary": outline.chart_on_summary,
        "unseen_samples": results.unseen_samples,
    }
