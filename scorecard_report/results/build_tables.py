"""The tables that record a build: rows, columns, candidates, overrides and the regression."""

from collections import Counter
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from scorecard_report.binning.candidate import Candidate
from scorecard_report.binning.columns import Binned
from scorecard_report.binning.edits import stray_numbers
from scorecard_report.binning.levels import FEWEST_ROWS
from scorecard_report.binning.profile import Profile
from scorecard_report.binning.woe import iv_band
from scorecard_report.book.book import Book
from scorecard_report.book.outcome import BAD, GOOD, outcome_label
from scorecard_report.book.roles import CURRENT, FIRST_EXCLUSION, LEFT_OUT, SAMPLES, SHARED
from scorecard_report.card.card import DECISIONS, CardData
from scorecard_report.card.scale import whole_points
from scorecard_report.fitting.fit import Fitted
from scorecard_report.fitting.selection import IN_MODEL, variance_inflation
from scorecard_report.reading.tally import Array
from scorecard_report.settings import Settings
from scorecard_report.settings.base import number_text
from scorecard_report.settings.model import ColumnSettings
from scorecard_report.statistics.counts import ratio

MOST_SCALE_STEPS = 14


def waterfall(fates: Array, settings: Settings, young: int) -> pd.DataFrame:
    """From the source's rows to the samples. A row counts under the first step that takes it.

    `young` rows of new data are scored, but give no outcome.
    """
    steps: list[tuple[str, Any, int]] = [("source", None, fates.sum())]
    steps += [
        ("exclusion", rule.reason, fates[FIRST_EXCLUSION + i])
        for i, rule in enumerate(settings.exclusions)
    ]
    steps += [(why, None, n) for why, n in zip(LEFT_OUT, fates[len(SAMPLES) :], strict=False) if n]
    whole = [*fates[:CURRENT], fates[CURRENT] - young, young]
    steps += [(x, None, n) for x, n in zip((*SAMPLES, "no_outcome_yet"), whole, strict=True) if n]
    steps += [("shared", None, fates[SHARED])] if fates[SHARED] else []
    table = pd.DataFrame(steps, columns=["step", "reason", "rows"])
    return table.assign(share=table["rows"] / fates.sum())


def outcome_table(book: Book) -> pd.DataFrame:
    """Labels that few rows share, and that the settings do not name, are counted together."""
    words, data = {GOOD: "good", BAD: "bad", None: "indeterminate"}, book.settings.data
    named = set(map(outcome_label, (*data.bad, *data.good)))
    lines: Counter[tuple[str | None, str]] = Counter()
    for label, rows in book.outcome_rows.items():
        printed = label if rows >= FEWEST_ROWS or label in named else None
        lines[printed, words[book.roles.outcomes.get(label)]] += int(rows)
    return pd.DataFrame(
        [(*key, rows) for key, rows in lines.items()], columns=["label", "outcome", "rows"]
    )


def column_table(book: Book, binned: Binned, labels: dict[str, str]) -> pd.DataFrame:
    """How each column was read, and its quality in the development sample."""
    reserved, rows = book.reserved(), []
    for name in book.source.types:
        kind, profile = binned.types.get(name), binned.profiles.get(name)
        row: dict[str, Any] = {"column": name, "label": labels[name]}
        row |= {"role": reserved.get(name, "candidate"), "read_as": kind and kind.reading.type}
        row |= {"note": kind and kind.note, "decimal": kind and kind.reading.decimal}
        row |= dict.fromkeys(("missing", "special", "levels"), np.nan)
        if profile:
            total = binned.totals.weighted.sum()
            row["missing"] = profile.apart[-1].sum() / total
            row["special"] = profile.apart[:-1].sum() / total
            row["levels"] = np.nan if profile.numeric else len(profile.values)
        rows.append(row)
    return pd.DataFrame(rows)


def candidate_table(fitted: Fitted) -> pd.DataFrame:
    rows = []
    for name, verdict in fitted.verdicts.items():
        row: dict[str, Any] = {"characteristic": name, "label": fitted.labels[name]}
        row |= {"in_model": verdict.reason in IN_MODEL, **verdict._asdict()}
        row["leak"] = fitted.binned.leaks.get(name)
        row |= dict.fromkeys(("iv", "band", "bins", "trend", "chi_square", "degrees", "optimism"))
        if found := fitted.binned.candidates.get(name):
            row |= {"iv": found.iv, "band": iv_band(found.iv), "bins": int(found.known.sum())}
            row |= {"trend": found.trend, "chi_square": found.chi_square, "degrees": found.degrees}
            row["optimism"] = found.optimism
        rows.append(row)
    rows.sort(
        key=lambda row: (not row["in_model"], -round(row["iv"] or 0, 9), row["characteristic"])
    )
    return pd.DataFrame(rows)


def bin_table(fitted: Fitted, order: list[str]) -> pd.DataFrame:
    points = {term.name: term.points for term in fitted.scaled.card.terms}
    found = fitted.binned.candidates
    return pd.DataFrame(
        row
        | {"points": points[name][row["bin"]] if name in points else None}
        | {"pooled_bin": found[name].pool[row["bin"]] if row["pooled_with"] else None}
        for name in order
        if name in found
        for row in found[name].records()
    )


def _outline(candidate: Candidate) -> str:
    bins = candidate.bins
    if bins.cuts is not None:
        return ", ".join(map(number_text, bins.cuts))
    return " | ".join(one.label for one in bins.listed[: bins.ordinary])


def _absent(profile: Profile, found: Candidate, own: ColumnSettings) -> list[str]:
    """Levels in `groups` and codes in `special` that no row of development holds, unless they are
    there to be given a WOE.
    """
    held = {
        code for code, counts in zip(profile.special, profile.apart, strict=False) if counts.any()
    }
    held |= set() if profile.numeric else set(profile.values)
    spelt, names = profile.reading.level, profile.special_names
    held |= set(map(spelt, own.woe))
    named = (*(level for group in own.groups or () for level in group), *(own.special or ()))
    return [
        f"{level} ({names[spelt(level)]})" if spelt(level) in names else level
        for level in named
        if spelt(level) not in held
    ] + stray_numbers(found.bins, found.counts, found.usual, own)


def override_table(fitted: Fitted, settings: Settings) -> pd.DataFrame:
    profiles = fitted.binned.profiles
    return pd.DataFrame(
        {
            "characteristic": name,
            "settings": ", ".join(settings.of(name).overrides),
            "reason": settings.of(name).reason,
            "automatic_bins": _outline(found.automatic),
            "automatic_iv": found.automatic.iv,
            "bins": _outline(found),
            "iv": found.iv,
            "iv_cost": found.automatic.iv - found.iv,
            "absent": "; ".join(_absent(profiles[name], found, settings.of(name))) or None,
            "stated_trend": found.stated_trend,
        }
        for name, found in sorted(fitted.binned.candidates.items())
        if found.automatic
    )


def selection_tables(fitted: Fitted) -> dict[str, pd.DataFrame]:
    names, vif = fitted.scaled.card.characteristics, variance_inflation(fitted.correlation)
    used = fitted.scaled.used
    return {
        "candidates": candidate_table(fitted),
        "protected_columns": pd.DataFrame(
            {"column": name, **found._asdict(), "in_model": name in names}
            for name, found in fitted.binned.protection.columns.items()
        ),
        "coefficients": fitted.regression.table.assign(
            vif=np.append(np.nan, vif),
            shrinkage=ratio(used, fitted.regression.table["coefficient"]),
            used=used,
        ),
    }


def fit_tables(
    fitted: Fitted, settings: Settings, all_bins: bool = True
) -> dict[str, pd.DataFrame]:
    """Without `all_bins`, only those of the card and of edited columns, which the checks read."""
    tables, names = selection_tables(fitted), fitted.scaled.card.characteristics
    tables["waivers"] = pd.DataFrame(fitted.waivers)
    tables["excluded_columns"] = pd.DataFrame(
        {"column": name, "reason": (settings.of(name).reason or "").strip() or None}
        for name in dict.fromkeys((*settings.excluded_columns(), *settings.selection.force_out))
    )
    tables = {name: table for name, table in tables.items() if not table.empty}
    binned = tables["candidates"]["characteristic"].tolist()
    judged = {*names, *settings.characteristics}
    return tables | {
        "bins": bin_table(fitted, [name for name in binned if all_bins or name in judged]),
        "overrides": override_table(fitted, settings),
        "correlations": pd.DataFrame(
            {"characteristic": names[i], "other": names[j], "correlation": value}
            for (i, j), value in np.ndenumerate(fitted.correlation)
        ),
    }


def whole_numbers(fitted: Fitted) -> list[str]:
    """The characteristics in which development held no fraction."""
    return [n for n in fitted.scaled.card.characteristics if fitted.binned.profiles[n].whole]


def driver_table(card: CardData) -> pd.DataFrame:
    """Each characteristic's best and worst bin, widest span of points first."""
    rows = []
    for term in card.terms:
        known = [i for i in range(len(term.points)) if i not in term.unknown]
        best, worst = (pick(known, key=term.points.__getitem__) for pick in (max, min))
        span = card.precision.rounded(term.points[best] - term.points[worst])
        rows.append(
            (term.name, term.listed[best].label, term.listed[worst].label, span, best, worst)
        )
    rows.sort(key=lambda row: -row[3])
    names = ["characteristic", "best", "worst", "span", "best_bin", "worst_bin"]
    return pd.DataFrame(rows, columns=names)


def score_to_pd(card: CardData, scores: pd.Series) -> pd.DataFrame:
    """Steps of whole PDOs from the scale's anchor, across the scores that occur."""
    if not card.scale:
        return pd.DataFrame()
    scale = card.scale
    ends = (np.array([scores.min(), scores.max()]) - scale.points) / scale.pdo
    steps = np.arange(np.ceil(ends[1]), np.floor(ends[0]) - 1, -1)
    exact = scale.points + scale.pdo * steps[:: ceil(len(steps) / MOST_SCALE_STEPS)]
    score = card.precision.rounded(exact) if card.precision.places else whole_points(exact)
    odds = np.exp((score - scale.offset) / scale.factor)
    table = pd.DataFrame({"score": score, "good_to_bad_odds": odds, "pd": scale.pd(score)})
    return table[table["pd"] < 0.99]


def worked_example(card: CardData, bin_counts: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A made-up applicant who falls in the commonest bin of each characteristic."""
    first = bin_counts[bin_counts["sample"] == bin_counts["sample"].iloc[0]]
    commonest = first.loc[
        first["count"].round(6).groupby(first["characteristic"], sort=False).idxmax()
    ]
    total = card.precision.rounded(card.base_points + commonest["points"].sum())
    placed = list(zip(card.terms, commonest["bin"], strict=True))
    referred = any(i in term.unknown for term, i in placed) or (
        len(placed) > 1 and all(i == term.missing for term, i in placed)
    )
    score = card.clipped(np.array([total]))
    assert card.zones
    facts = {
        "total": total,
        "score": score[0],
        "pd": card.scale.pd(total) if card.scale else None,
        "grade": card.grades[card.grade_of(np.array([total]))[0]].name,
        "decision": DECISIONS[card.zones.decide(score, np.array([referred]), np.zeros(1))[0]],
    }
    return commonest[["characteristic", "bin", "label", "points"]].reset_index(drop=True), facts
