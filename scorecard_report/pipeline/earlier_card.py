"""Set a recalibration up: what it takes from the card that it follows, and from its pack."""

from collections.abc import Sequence
from typing import Any

from scorecard_report.book.book import Book
from scorecard_report.card.card import CardData
from scorecard_report.errors import ScorecardError
from scorecard_report.findings.checks import all_checks, is_retested
from scorecard_report.pipeline.earlier_responses import with_earlier_responses
from scorecard_report.pipeline.inheriting import open_for, refuse_stale_as_of, with_stated
from scorecard_report.pipeline.origin import Origin
from scorecard_report.results.facts import CarriedFinding, EarlierCard
from scorecard_report.results.results import Record, plain
from scorecard_report.settings import Settings

# The version, the status, the source of the data and the sign-off were the earlier pack's alone.
_STATEMENTS = {"product", "purpose", "scope", "default_definition"}
_KEPT_SECTIONS = ("binning", "selection")
_DESCRIBING = {"label", "rationale", "formula", "special", "names"}


def follow(
    card: CardData, origin: Origin, findings: Sequence[Record], data: Any, stated: Settings
) -> tuple[Book, EarlierCard]:
    if origin.facts and origin.facts.recommendation:
        raise ScorecardError(
            "That is a validation, which does not record how the card was built. Give the card's "
            "own pack or, if it has none, the validation's model.json."
        )
    frozen = with_stated(card, stated)
    if not frozen.scale:
        raise ScorecardError(
            "The card has no scale, so it gives no PD to recalibrate. State points, "
            "good_to_bad_odds and pdo under [scaling], in --settings."
        )
    _refuse_refitting(stated, origin.settings)
    old = card.changed(scale=frozen.scale, range=frozen.range)
    settings = with_earlier_responses(_with_statements(stated, origin), origin, None)
    book = open_to_refit(old, origin, data, settings)
    refuse_stale_as_of(book, origin)
    return book, _earlier(old, card.digest, origin, findings)


def open_to_refit(card: CardData, origin: Origin, data: Any, stated: Settings) -> Book:
    """The book is split as for a build. Its settings also record how the card came about, which
    must not bear on the opening: the new data need not have the columns that they name.
    """
    book = open_for(card, origin, data, stated.changed(exclude=(), production_score=None), None)
    return book.under(_recorded(card, origin.settings, stated, book.settings))


def _refuse_refitting(stated: Settings, earlier: Settings | None) -> None:
    """The build's own settings may be given again, since they ask for nothing new."""
    if stated.rejects.path:
        raise ScorecardError(
            "A recalibration uses only outcomes that were observed. Remove [rejects], or build a "
            "new card."
        )
    if not earlier:
        return
    sections = {name: (getattr(stated, name), getattr(earlier, name)) for name in _KEPT_SECTIONS}
    sections |= {
        f"characteristics.{name}": (own, earlier.of(name))
        for name, own in stated.characteristics.items()
    }
    for where, (now, then) in sections.items():
        for key in sorted(now.model_fields_set - _DESCRIBING):
            if getattr(now, key) != getattr(then, key):
                raise ScorecardError(
                    f"{where}.{key} differs from the earlier pack's, and a recalibration keeps the "
                    "card's characteristics, bins and reasons. Remove it, or build a new card."
                )


def _with_statements(stated: Settings, origin: Origin) -> Settings:
    document: dict[str, Any] = {"version": None}
    if origin.settings:
        inferred = origin.facts and origin.facts.inferred_rejects  # and this refit infers none
        kept = _STATEMENTS | (set() if inferred else {"treatment_of_rejects"})
        document |= origin.settings.document.model_dump(include=kept)
    document |= stated.stated().get("document", {})
    return stated.changed(document=document | {"predecessor": None})


def _recorded(
    card: CardData, earlier: Settings | None, stated: Settings, opened: Settings
) -> Settings:
    assert card.scale
    columns: dict[str, Record] = {}
    for settings, keys in ((earlier, None), (stated, _DESCRIBING), (opened, None)):
        for name, own in settings.characteristics.items() if settings else ():
            columns.setdefault(name, {}).update(own.model_dump(include=keys, exclude_defaults=True))
    raw: Record = opened.model_dump() | {"characteristics": columns}
    raw["rules"] = [rule.model_dump(exclude={"blank_seen"}) for rule in card.rules]
    raw["binning"]["unseen"] = card.unseen
    raw["scaling"] = card.scale.model_dump() | {"base_points": bool(card.base_points)}
    if card.range and all(end == int(end) for end in card.range):
        raw["scaling"]["range"] = card.range
    if earlier:
        raw["selection"] = earlier.selection.model_dump()
        raw["data"]["exclude"] = earlier.data.exclude
        raw["calibration"]["shrinkage"] = earlier.calibration.shrinkage
        raw["calibration"]["grades"] = opened.calibration.grades or earlier.calibration.grades
    return Settings.checked(raw, "settings")


def _earlier(
    card: CardData, digest: str, origin: Origin, findings: Sequence[Record]
) -> EarlierCard:
    known: Record = {"card": card.model_dump(mode="json", by_alias=True), "digest": digest}
    if origin.settings:
        rates = {"long_run_rate", "population_bad_rate"}
        known |= origin.settings.calibration.model_dump(include=rates)
    if facts := origin.facts:
        known["whole_numbers"] = facts.whole_numbers
        known["inferred_rejects"] = bool(facts.rejects or facts.inferred_rejects)
        samples = origin.tables["samples"].set_index("sample")
        if facts.focus != "development":  # whose Gini flatters
            known |= samples.loc[facts.focus, ["auc", "auc_error"]].to_dict()
    checks, fields = all_checks(), CarriedFinding.model_fields
    known["findings"] = [
        {key: finding[key] for key in fields}
        for finding in findings
        if finding["status"] in ("fail", "warn")
        and finding["code"] in checks
        and not is_retested(checks[finding["code"]])
    ]
    if facts and facts.recalibration:  # in their first words, not as that pack quoted them
        known["findings"] = facts.recalibration.earlier.findings
    return EarlierCard.model_validate(plain(known))
