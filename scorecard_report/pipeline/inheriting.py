"""Set a validation up: carry over what the card's pack knows, and find the baseline."""

from typing import Any

from scorecard_report.book.book import Book
from scorecard_report.book.exclusions import applicant_exclusions, tested_columns
from scorecard_report.book.opening import check_exposure, open_book
from scorecard_report.book.roles import CURRENT, DEVELOPMENT
from scorecard_report.card.card import CardData
from scorecard_report.card.scale import Scale
from scorecard_report.errors import ScorecardError
from scorecard_report.findings.policy import with_policy
from scorecard_report.fitting.points import stated_grades, stated_scale, stated_zones
from scorecard_report.pipeline import validating
from scorecard_report.pipeline.earlier_responses import with_earlier_responses
from scorecard_report.pipeline.earlier_validation import open_predecessor
from scorecard_report.pipeline.known_columns import KnownColumns
from scorecard_report.pipeline.origin import Origin
from scorecard_report.pipeline.validating import Baseline
from scorecard_report.reading.files import open_source
from scorecard_report.reading.source import Source
from scorecard_report.results.results import Results
from scorecard_report.settings import Settings

_COLUMN_ROLES = ("target", "id", "date", "weight", "exposure", "incumbent", "age", "decision")
_FOR_FITTING = ("samples", "characteristics", "selection", "rejects", "rules")
_CARRIED = ("bad", "good", "weight_type", "special", "special_names", "missing", "date_format")
_DECISION_LABELS = ("approved", "declined", "undecided")
_WINDOW = ("outcome_months", "default_date")  # never `as_of`, which belongs to one reading


def validate_on(
    card: CardData, origin: Origin, data: Any, reference: Any, stated: Settings
) -> tuple[Results, dict[str, Source]]:
    frozen = with_stated(card, stated)
    before = open_predecessor(frozen, origin, stated)
    if stated.document.predecessor and not before:
        stated = stated.changed(predecessor=None)
    book = open_for(card, origin, data, with_earlier_responses(stated, origin, before), CURRENT)
    _check_decision_labels(stated, book.settings)
    refuse_stale_as_of(book, origin)
    sources, baseline, built = {"data": book.source}, stored_baseline(origin), origin.facts
    if reference is not None:
        earlier = open_for(card, origin, reference, stated, DEVELOPMENT)
        sources["reference"], baseline = earlier.source, validating.counts_of(earlier, frozen)
        built = built and built.model_copy(update={"odds_factor": 1.0})  # taken as it is
    past = before.past if before else None
    return validating.validation_results(book, frozen, baseline, built, past), sources


def _check_decision_labels(stated: Settings, settings: Settings) -> None:
    for key in _DECISION_LABELS:
        if getattr(stated.data, key) and not settings.data.decision:
            raise ScorecardError(
                f"data.{key} lists labels, but no column holds the decision. Set data.decision "
                "(on the command line, --decision)."
            )


def refuse_stale_as_of(book: Book, origin: Origin) -> None:
    """The build's settings file, given again, brings its `as_of` to data that was read later."""
    as_of, latest = book.settings.data.as_of, book.roles.latest_day
    if not (
        book.roles.window and as_of and origin.settings and as_of == origin.settings.data.as_of
    ):
        return
    then = origin.facts and origin.facts.window and origin.facts.window.latest
    if latest is not None and str(latest) > max(str(as_of), then or ""):
        raise ScorecardError(
            f"data.as_of is {as_of}, as in the card's pack, but {book.source.name} has dates up to "
            f"{latest}. Give the day on which its own outcomes were read (--as-of YYYY-MM-DD)."
        )


def prepared(card: CardData, origin: Origin, reference: Any, stated: Settings) -> CardData:
    """The card to score with: what it lacks is taken from the settings and the reference data."""
    frozen = with_stated(card, stated)
    if reference is None:
        return frozen
    stated = stated.changed(outcome_months=0)  # scores need no outcomes
    book = open_for(card, origin, reference, stated, DEVELOPMENT)
    return validating.completed(frozen, book.settings, validating.counts_of(book, frozen))


def stored_baseline(origin: Origin) -> Baseline | None:
    tables = origin.tables
    if "score_counts" not in tables:
        return None
    scores, bins = (
        table[table["sample"] != "current"]
        for table in (tables["score_counts"], tables["bin_counts"])
    )
    return (scores, bins) if len(scores) else None


def with_stated(card: CardData, settings: Settings) -> CardData:
    """Apply any cut-offs and grades that the settings give, and a scale if the card has none."""
    given = settings.stated()
    changes: dict[str, Any] = {}
    if scaling := given.get("scaling"):
        scale = _agreed_scale(card, settings)
        changes |= {"scale": scale, "range": scaling.get("range", card.range)}
    own_rules = [rule.model_dump(exclude={"blank_seen"}) for rule in card.rules]
    if settings.rules and [rule.model_dump() for rule in settings.rules] != own_rules:
        raise ScorecardError(
            "[[rules]] differ from the card's own, and a frozen card keeps its rules. Remove "
            "them, or build a new card."
        )
    if zones := stated_zones(settings):
        changes["zones"] = zones
    if grades := stated_grades(settings, changes.get("scale", card.scale), card.precision):
        changes |= {"grades": grades, "grades_proposed": False}
    return card.changed(**changes) if changes else card


def _agreed_scale(card: CardData, settings: Settings) -> Scale | None:
    if ends := settings.scaling.ends:
        scale, differs = card.scale, card.ends != ends
    else:
        scale = stated_scale(settings)
        differs = card.scale not in (None, scale)
    if differs or (card.base_points and not settings.scaling.base_points):
        raise ScorecardError(
            "[scaling] differs from the card's own scale, and a frozen card keeps its scale. "
            "Remove the section, or build a new card."
        )
    return scale


def open_for(
    card: CardData, origin: Origin, data: Any, stated: Settings, sample: int | None
) -> Book:
    """Roles that are not stated come from the card's pack, wherever the data has such a column."""
    source = open_source(data, stated.data, card.inputs, code_page=card.encoding)
    given = {key: value for key, value in stated.stated().items() if key not in _FOR_FITTING}
    if sample is None:  # split as for a build
        given["samples"] = stated.samples.model_dump()
    columns = KnownColumns.of(card, origin, stated, source)
    own, inherited = given.setdefault("data", {}), _inherited(card, origin, columns)
    roles = inherited["data"]
    if own.get("bad") or (own.get("target") and not roles["target"]):  # other labels, or may be
        roles |= {"bad": (), "good": ()}
    if not (own.get("decision") or roles["decision"]) or own.keys() & set(_DECISION_LABELS):
        roles |= dict.fromkeys(_DECISION_LABELS, ())
    if "special" in own:  # other codes, or may be
        roles["special_names"] = {}
    if sample != DEVELOPMENT and (named := own.get("default_date")) and not columns.lookup(named):
        source.find(named, "data.default_date")  # only an inherited one may be lacking
    if sample == DEVELOPMENT:  # reference data need not have every column of the new data
        own |= {
            role: None for role in _COLUMN_ROLES if own.get(role) and not columns.lookup(own[role])
        }
        own |= {"segments": (), "protected": (), "incumbent": None, "production_score": None}
        own["decision"] = None
    stakes = inherited.get("economics", {})
    exposure = own.get("exposure") or roles["exposure"]
    if {"gain_per_good", "margin"} & set(given.get("economics", {})) or (
        stakes.get("margin") and not exposure
    ):
        stakes.clear()
    settings = with_policy(Settings().changed(holdout=0, **inherited).changed(**given))
    settings = settings.changed(characteristics=columns.needed_by(settings))
    if sample == CURRENT:
        check_exposure(settings)
    return open_book(source, settings, only_sample=sample, for_a_card=True)


def _inherited(card: CardData, origin: Origin, source: KnownColumns) -> dict[str, Any]:
    earlier, outcome = origin.settings, card.outcome
    roles: dict[str, Any] = {"id": card.id, **(outcome.model_dump() if outcome else {})}
    sections: dict[str, Any] = {}
    if earlier:
        roles |= earlier.data.model_dump(
            include={
                *_COLUMN_ROLES,
                *_CARRIED,
                *_WINDOW,
                *_DECISION_LABELS,
                "segments",
                "protected",
            }
        )
        if not earlier.data.outcome_months and outcome and outcome.outcome_months:
            roles["outcome_months"] = outcome.outcome_months  # switching it off is not inherited
        if "protected_columns" in origin.tables:  # those declared, and those that the fit found
            roles["protected"] = (
                origin.tables["protected_columns"].query("sign != 'derived'")["column"].tolist()
            )
        sections = earlier.model_dump(include={"policy", "economics", "binning", "cutoffs"})
        sections["document"] = earlier.document.model_dump(
            include={"name", "product", "version", "owner", "jurisdictions"}
        )
        if isinstance(earlier.document.language, str):  # a pack keeps only the name of a file
            sections["document"]["language"] = earlier.document.language
        sections["style"] = earlier.style.model_dump(include={"accent", "paper"})
        sections["exclusions"] = [
            rule.model_dump()
            for rule in applicant_exclusions(earlier)
            if all(map(source.lookup, tested_columns(rule)))
        ]
    roles |= {role: roles.get(role) and source.lookup(roles[role]) for role in _COLUMN_ROLES}
    roles |= {
        role: list(filter(source.lookup, roles.get(role, ()))) for role in ("segments", "protected")
    }
    return sections | {"data": roles}
