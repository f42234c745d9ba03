"""The quality of the data: each column's spread, blanks and likely codes, and the dates used."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scorecard_report.binning.columns import Binned
from scorecard_report.binning.profile import Profile, profile_columns, refined_profiles
from scorecard_report.binning.spikes import hidden_nines, likely_codes
from scorecard_report.book.book import Book
from scorecard_report.book.roles import DEVELOPMENT, Rows
from scorecard_report.card.card import CardData, Characteristic
from scorecard_report.card.scoring import card_columns
from scorecard_report.formulas.inputs import FormulaInput
from scorecard_report.formulas.source import FormulaSource
from scorecard_report.reading.cells import levels, numbers
from scorecard_report.reading.coded_blanks import holds_code
from scorecard_report.reading.dates import NO_PERIOD, period_label
from scorecard_report.reading.numbers import flags
from scorecard_report.reading.parallel import each_column
from scorecard_report.reading.rules import Reading
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array, Counts, Tally, add_all
from scorecard_report.results.assessment import Assessment, Tables
from scorecard_report.results.duplicates import UsedRows, duplicate_facts
from scorecard_report.settings.base import number_text
from scorecard_report.settings.model import ColumnSettings
from scorecard_report.statistics.customers import has_elderly
from scorecard_report.statistics.quality import blank_jump, spread

MOST_BY_PERIOD = 100  # columns: a wide table would otherwise swell every file of its pack
_JUMP = ("jump_period", "blank_before", "blank_after", "jump", "jump_p")


def quality_tables(
    book: Book, assessed: Assessment, binned: Binned | None
) -> tuple[Tables, dict[str, Any]]:
    """Of the candidates that a fit has `binned`, or without one, of what the card reads."""
    card, sample = assessed.card, DEVELOPMENT if binned else None
    read, names = (book, {}) if binned else _as_the_card_reads(book, card)
    profiles = binned.profiles if binned else _input_profiles(read, card, names)
    profiles = refined_profiles(read, profiles, sample, hidden_nines)
    periods = _periods(assessed)
    counts = _count(read, profiles if len(periods) > 1 else {}, periods.index.to_numpy())
    used = _used_rows(counts)
    own = {column: name for name, column in names.items()}  # as the card spells them
    in_card = {*card.characteristics, *card.inputs}
    named = {own.get(column, column): profile for column, profile in profiles.items()}
    blanks = {own.get(c, c): counts["blanks", c] for c in profiles if ("blanks", c) in counts}
    blanks = {name: found for name, found in blanks.items() if found.any()}

    sampled = book.settings.data.weight and not book.roles.counted
    scores = assessed.evidence.periods
    row_weight = scores["count"].sum() / scores["rows"].sum() if sampled else 1.0
    person_weight = (used.heaviest if sampled else 1.0) * book.roles.rows_an_id(sample)
    level = book.settings.policy.test_level / max(len(blanks) * (len(periods) - 1), 1)
    rows = [
        {"column": name, "in_card": name in in_card}
        | _column_figures(profile, row_weight, person_weight)
        | _jump_figures(blanks.get(name), periods, level)
        for name, profile in named.items()
    ]
    rows.sort(key=lambda row: not row["in_card"])
    identifiers = [n for n, why in binned.refused.items() if why == "identifier"] if binned else []
    facts = {
        "duplicates": duplicate_facts(book, profiles, used, identifiers),
        "has_elderly": has_elderly(card, book.settings.data.age, named),
        "blank_comparisons": len(blanks) * (len(periods) - 1) if len(periods) > 1 else None,
    }
    if len(used.days):
        facts["dates_used"] = {"first": str(used.days.min()), "last": str(used.days.max())}
    by_period = _period_table(rows, blanks, periods)
    return {"column_quality": pd.DataFrame(rows), "blanks_by_period": by_period}, facts


def _as_the_card_reads(book: Book, card: CardData) -> tuple[Book, dict[str, str]]:
    """The book with the card's formulas and special codes, and its name for each column."""
    found = card_columns(card, book.source)
    derived = [term.name for term in card.terms if term.name in card.formulas.texts]
    names = {name: found[name] for name in card.inputs} | {name: name for name in derived}
    codes = {
        names[one.name]: ColumnSettings.model_construct(special=one.special)
        for one in _read_by(card)
    }
    data = book.settings.data.model_copy(update={"special_names": {}})
    read = book.under(book.settings.model_copy(update={"characteristics": codes, "data": data}))
    if derived:
        read = replace(read, source=FormulaSource(book.source, card.formulas.only(derived)))
    return read, names


def _read_by(card: CardData) -> list[FormulaInput | Characteristic]:
    """A date has no profile, here as in a build."""
    inputs = (one for one in card.formulas.inputs if one.name in card.inputs)
    return [*(one for one in inputs if one.kind != "date"), *card.terms]


def _input_profiles(book: Book, card: CardData, names: Mapping[str, str]) -> dict[str, Profile]:
    return profile_columns(book, {names[one.name]: one.reading for one in _read_by(card)}, None)


def _periods(assessed: Assessment) -> pd.DataFrame:
    counts = assessed.evidence.periods
    sums = counts[counts["period"] != NO_PERIOD].groupby("period")[["count", "square"]].sum()
    labels = [period_label(period, assessed.unit) for period in sums.index]
    return sums.assign(label=labels, size=sums["count"] ** 2 / sums["square"])


def _count(book: Book, profiles: Mapping[str, Profile], periods: Array) -> Counts:
    """Blanks by period, a few columns at a time. The first pass also takes dates and weights."""
    names, width = list(profiles), book.source.columns_per_pass
    parts = []
    for start in range(0, max(len(names), 1), width):
        group = [(n, profiles[n].reading, profiles[n].special) for n in names[start:][:width]]
        count = partial(_count_batch, group, periods, book.roles.dates if not start else None)
        parts.append(book.add_up(count, [name for name, *_ in group]))
    return add_all(parts)


def _count_batch(
    columns: list[tuple[str, Reading, tuple[str, ...]]],
    periods: Array,
    dates: Callable[[Batch], tuple[Array, Array]] | None,
    batch: Batch,
    rows: Rows,
) -> Counts:
    dated = rows.used & (rows.period != NO_PERIOD)
    position = np.searchsorted(periods, rows.period)

    def blanks(column: tuple[str, Reading, tuple[str, ...]]) -> Counts:
        chosen = np.flatnonzero(_blank(batch, *column) & dated)
        weight = None if rows.weight is None else rows.weight[chosen]
        found = np.bincount(position[chosen], weight, len(periods)).astype(float)
        return {("blanks", column[0]): found}

    counts = add_all(each_column(blanks, columns, batch.size))
    if dates:
        index, days = pd.factorize(dates(batch)[0][rows.used].view(np.int64))
        counts["days"] = Tally.of({"day": days}, {"rows": np.bincount(index).astype(np.int64)})
        heaviest = 1.0 if rows.weight is None else rows.weight[rows.used].max(initial=0.0)
        counts["weights"] = Tally.of({"weight": [float(heaviest)]}, {"batches": [1]})
    return counts


def _blank(batch: Batch, name: str, reading: Reading, special: tuple[str, ...]) -> Array:
    """As a profile counts them: a coded blank that is a special code is not one."""
    if reading.type != "number":
        index, text = levels(batch, name, reading, special)
        return flags(text.is_null())[index]
    values = numbers(batch, name, reading, special)[0]
    blank = np.isnan(values)
    for code in special if blank.any() else ():
        blank &= ~holds_code(values, code)
    return blank


def _used_rows(counts: Counts) -> UsedRows:
    by_day = counts["days"].frame()
    days, rows = by_day["day"].to_numpy().view("datetime64[D]"), by_day["rows"].to_numpy()
    alike = float(((rows / rows.sum()) ** 2).sum())
    heaviest = counts["weights"].frame()["weight"].max()
    return UsedRows(int(rows.sum()), days[~np.isnat(days)], alike, heaviest)


def _column_figures(profile: Profile, row_weight: float, person_weight: float) -> dict[str, Any]:
    total = profile.counts.sum() + profile.apart.sum()
    codes = likely_codes(profile, row_weight)
    coded = profile.counts[np.isin(profile.values, codes)].sum() / total if codes else None
    return spread(profile, person_weight) | {
        "whole": profile.whole,
        "blank": profile.apart[-1].sum() / total,
        "special": profile.apart[:-1].sum() / total,
        "likely_codes": ", ".join(map(number_text, sorted(codes))) or None,
        "likely_share": coded,
    }


def _jump_figures(blanks: Array | None, periods: pd.DataFrame, level: float) -> dict[str, Any]:
    if blanks is None:
        return dict.fromkeys(_JUMP)
    at, before, after, p_value = blank_jump(
        blanks, periods["count"].to_numpy(), periods["size"].to_numpy(), level
    )
    figures = (periods["label"].iloc[at], before, after, abs(after - before), p_value)
    return dict(zip(_JUMP, figures, strict=True))


def _period_table(
    rows: list[dict[str, Any]], blanks: Mapping[str, Array], periods: pd.DataFrame
) -> pd.DataFrame:
    """The columns whose jumps are least likely to be noise, and the card's own."""
    ranked = sorted(
        (row for row in rows if row["column"] in blanks),
        key=lambda row: (not row["in_card"], round(row["jump_p"], 9), -round(row["jump"], 9)),
    )
    listed = {row["column"] for row in ranked[:MOST_BY_PERIOD]}
    return pd.DataFrame(
        {"column": name, "period": period, "count": loans, "blanks": blank, "share": blank / loans}
        for name in blanks
        if name in listed
        for period, loans, blank in zip(
            periods["label"], periods["count"], blanks[name], strict=True
        )
    )
