"""Which rows an exclusion takes: out of a build, and later away from approval."""

import re
from collections.abc import Collection, Iterator
from datetime import date

import numpy as np

from scorecard_report.book.outcome import outcome_label
from scorecard_report.formulas.evaluation import TRUE
from scorecard_report.formulas.formula_set import Worked
from scorecard_report.formulas.names import names_in, raw_behind
from scorecard_report.reading.cells import Reading, is_blank, is_text, levels, numbers, value_type
from scorecard_report.reading.source import folded
from scorecard_report.reading.tally import Array
from scorecard_report.settings import Settings
from scorecard_report.settings.data import Exclusion


def conditions_of(settings: Settings) -> Iterator[tuple[str, str]]:
    """Each `when` of the exclusions and the policy rules, after the name of its setting."""
    for section in ("exclusions", "rules"):
        for number, rule in enumerate(getattr(settings, section), 1):
            if rule.when is not None:
                yield f"{section}, number {number}: when", rule.when


def tested_columns(rule: Exclusion) -> list[str]:
    return [rule.column] if rule.column else list(names_in(rule.when or ""))


def applicant_exclusions(settings: Settings) -> list[Exclusion]:
    """Those that describe applicants. One on the outcome, or on the date alone, only chose the
    development data.
    """
    data, texts = settings.data, settings.formulas

    def raw(names: list[str]) -> set[str]:
        return set(map(folded, raw_behind(filter(None, names), texts)))

    outcome, dates = raw([data.target or "", data.default_date or ""]), raw([data.date or ""])
    tested = ((rule, raw(tested_columns(rule))) for rule in settings.exclusions)
    return [rule for rule, names in tested if not (names & outcome or names <= dates)]


def excluded(
    worked: Worked,
    rule: Exclusion,
    missing: tuple[str, ...],
    days: Array | None = None,
    of_levels: Collection[str] | None = None,
) -> Array:
    """`days` are the rows' dates, for a rule whose limits are dates. A card knows which columns
    are `of_levels`; a build tells by their cells.
    """
    if rule.column is None:
        return worked.condition(rule.when or "") == TRUE
    batch = worked.batch
    text, number = Reading(type="text", missing=missing), Reading(type="number", missing=missing)
    hit = np.zeros(batch.size, bool)
    for limit, beyond in ((rule.below, np.less), (rule.above, np.greater)):
        if isinstance(limit, date):
            assert days is not None
            hit |= beyond(days, np.datetime64(limit))
        elif limit is not None:
            values, words = numbers(batch, rule.column, number)
            hit |= beyond(values, limit) | (False if words is None else words)
    if rule.blank:  # among numbers, NA and its like are blanks too
        values, words = numbers(batch, rule.column, number)
        has_levels = words is not None if of_levels is None else rule.column in of_levels
        if has_levels:
            hit |= is_blank(batch, rule.column, text)
        else:
            hit |= np.isnan(values) if words is None else np.isnan(values) & ~words
    if rule.values:
        index, found = levels(batch, rule.column, text, rule.values)
        typed = is_text(value_type(batch.column(rule.column).type))
        # A column of numbers has lost any zeros in front, so there 007 can only mean 7.
        wanted = set(map(_spelling if typed else outcome_label, rule.values))
        listed = [x is not None and _spelling(x) in wanted for x in found.to_pylist()]
        hit |= np.array(listed)[index]
    return hit


def is_padded_code(text: str) -> bool:
    return re.fullmatch(r"0\d+", text) is not None


def _spelling(text: str) -> str:
    """One spelling for any letter case, and for `7` and `7.0`; but the code `007` is not `7`."""
    return text if is_padded_code(text) else outcome_label(text)
