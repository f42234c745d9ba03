"""What the outcome window did, and the vintage curves. The evidence pass takes the counts."""

from math import ceil

import numpy as np
import pandas as pd

from scorecard_report.book.outcome import BAD
from scorecard_report.book.roles import SAMPLES, SHARED, Roles, Rows
from scorecard_report.book.window import CASES, INSIDE, LATE, month_on_book, whole_months
from scorecard_report.reading.dates import period_label
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array, Counts, Tally
from scorecard_report.results.results import Record

HORIZON = 1.5  # in windows: how long loans are followed, to judge the window's length
LONGEST_CURVE = 3  # in windows


def has_whole_window(roles: Roles, batch: Batch) -> Array:
    """False for the rows whose outcomes a window withholds: the young, and those with no date."""
    if not roles.window:
        return np.ones(batch.size, bool)
    return np.asarray(roles.dates(batch)[0] <= roles.window.last_granted)


def window_counts(roles: Roles, batch: Batch, rows: Rows) -> Counts:
    if not (window := roles.window):
        return {}
    granted = roles.dates(batch)[0]
    weight = np.ones(batch.size) if rows.weight is None else rows.weight
    young, undated = (rows.used & x for x in (granted > window.last_granted, np.isnat(granted)))
    counts: Counts = {
        "young": young.sum(),
        "no_date": undated.sum(),
        "withheld": weight[young | undated].sum(),
    }
    if not window.column:
        return counts
    old, defaulted = granted <= window.last_granted, roles.default_days(batch)
    cases = window.cases(granted, defaulted, roles.labelled(batch)[0] == BAD)
    # A counted row that is split is met twice, and only one of the two has its fate.
    fates = rows.sample if rows.fates is None else rows.fates
    kept = ((fates < len(SAMPLES)) | (fates == SHARED)) & old if len(fates) else []
    counts["cases"] = np.bincount(cases[kept], minlength=len(CASES))

    followed, longest = rows.used & rows.has_outcome & old, LONGEST_CURVE * window.months
    timed = followed & np.isin(cases, (INSIDE, LATE))
    month = np.zeros(batch.size, np.int64)  # 0 for a loan with no default to place
    month[timed] = month_on_book(granted[timed], defaulted[timed])
    days, day = np.unique(granted[followed], return_inverse=True)
    keys = {
        "period": rows.period[followed],
        "age": np.minimum(whole_months(days, np.asarray(window.as_of)), longest)[day],
        "month": np.minimum(month[followed], longest + 1),
    }
    square = weight if rows.square is None else rows.square
    counts["vintages"] = Tally.of(keys, {"count": weight[followed], "square": square[followed]})
    return counts


def window_results(roles: Roles, counts: Counts) -> tuple[dict[str, pd.DataFrame], Record]:
    """The tables, and the figures of `facts.window`."""
    if not (window := roles.window):
        return {}, {}
    facts = {key: counts[key] for key in ("young", "no_date", "withheld")}
    latest = None if roles.latest_day is None else str(roles.latest_day)
    facts |= {"last_granted": str(window.last_granted), "latest": latest}
    if not window.column:
        return {}, {"window": facts}
    loans = counts["vintages"].frame()
    facts["cases"] = dict(zip(CASES[INSIDE:], counts["cases"][INSIDE:], strict=True))
    facts["follow_up"] = _follow_up(loans, window.months)
    return {"vintages": _curves(loans, roles.unit)}, {"window": facts}


def _curves(loans: pd.DataFrame, unit: str) -> pd.DataFrame:
    """A curve ends at the age of its cohort's youngest loan, so all its points share one base."""
    rows = []
    for period, cohort in loans.groupby("period"):
        size, age = cohort["count"].sum(), cohort["age"].min()
        in_month = np.bincount(cohort["month"], cohort["count"], age + 1)[1 : age + 1]
        rows += [
            (period_label(period, unit), month, size, defaults, defaults / size)
            for month, defaults in enumerate(in_month.cumsum(), 1)
        ]
    return pd.DataFrame(rows, columns=["cohort", "month", "count", "defaults", "default_rate"])


def _follow_up(loans: pd.DataFrame, months: int) -> Record:
    """The defaults of the loans that have been on book to the horizon, and when they came."""
    horizon = ceil(HORIZON * months)
    seen = loans[(loans["age"] >= horizon) & loans["month"].between(1, horizon)]
    if not (total := seen["count"].sum()):
        return {"months": horizon, "effective_defaults": 0}
    inside = seen["month"] <= months
    closing = inside & (seen["month"] > 2 * months - horizon)
    return {
        "months": horizon,
        "effective_defaults": total**2 / seen["square"].sum(),
        "inside": seen["count"][inside].sum() / total,
        "closing": seen["count"][closing].sum() / total,
        "cut_off": not (loans["month"] > months).any(),
    }
