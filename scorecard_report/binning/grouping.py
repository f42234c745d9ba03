"""Group the levels of a column: by hand, along their own order, or by their bad rates."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from scorecard_report.binning.ladders import contradicts, ladder_of
from scorecard_report.binning.profile import Profile
from scorecard_report.binning.woe import Totals
from scorecard_report.errors import ScorecardError, listing, suggestion
from scorecard_report.reading.tally import Array
from scorecard_report.settings.model import ColumnSettings

RARE_LEVEL_ROWS = 20
LEVEL_PRIOR_ROWS = 100
Groups = tuple[tuple[str, ...], ...]


def steps_of(profile: Profile, totals: Totals, own: ColumnSettings) -> list[str]:
    """The levels in their own order: the settings', the table's, or that of a plain ladder."""
    if profile.numeric:
        return []
    if declared := own.order or profile.order:
        spelt = dict.fromkeys(map(profile.reading.level, declared))
        steps = [step for step in spelt if step and step not in profile.special]
        if own.order:
            _question_absent(profile, steps, "order")
        if own.order and len(profile.values) and not set(steps) & set(profile.values):
            raise ScorecardError(
                f"characteristics.{profile.name}.order: the development sample has none of these "
                f"levels. It has {listing(profile.values)}."
            )
        return steps
    ladder = ladder_of(profile.values.tolist()) or []
    ladder = [step for step in ladder if step not in profile.special]
    trusted = own.trend not in (None, "none")
    if ladder and not trusted and contradicts(totals.as_rows(counts_of_levels(profile, ladder))):
        return []
    return ladder


def counts_of_levels(profile: Profile, levels: Sequence[str]) -> Array:
    counts = dict(zip(profile.values.tolist(), profile.counts, strict=True))
    return np.array([counts.get(level, np.zeros(2)) for level in levels]).reshape(-1, 2)


def counts_of_groups(profile: Profile, groups: Sequence[tuple[str, ...]]) -> Array:
    sums = [counts_of_levels(profile, group).sum(axis=0) for group in groups]
    return np.array(sums).reshape(-1, 2)


def by_risk(profile: Profile, totals: Totals) -> tuple[Array, Array]:
    """Pool the rare levels, and order by bad rate. Gives each level's place, and their counts.

    A small level that looks safe is pulled towards the average. One that looks risky is not, since
    that would reward it for being small.
    """
    rare = totals.as_rows(profile.counts).sum(axis=1) < RARE_LEVEL_ROWS
    unit = np.where(rare, (~rare).sum(), np.cumsum(~rare) - 1)
    counts = np.column_stack([np.bincount(unit, side) for side in profile.counts.T])
    goods, bads = totals.as_rows(counts).T
    mean = totals.effective[1] / totals.effective.sum()
    shrunk = (bads + LEVEL_PRIOR_ROWS * mean) / (goods + bads + LEVEL_PRIOR_ROWS)
    rate = np.maximum(shrunk, bads / np.maximum(goods + bads, 1e-9))
    order = np.argsort(np.round(rate, 9), kind="stable")
    return np.argsort(order)[unit], counts[order]


def manual_groups(profile: Profile, stated: Groups) -> Groups:
    """The stated groups, and one more for any level of the development sample that they omit."""
    groups = [tuple(dict.fromkeys(map(profile.reading.level, group))) for group in stated]
    listed = [level for group in groups for level in group]
    where, present = f"characteristics.{profile.name}.groups", set(profile.values.tolist())
    if len({*listed, *profile.special}) < len(listed) + len(profile.special):
        raise ScorecardError(f"{where}: a level is in two groups, or is also a special code.")
    _question_absent(profile, listed, "groups")
    rest = tuple(sorted(present - set(listed)))
    for group in groups:
        if rest and not present & set(group):
            raise ScorecardError(
                f"{where}: the development sample has no level {group[0]!r}. "
                + suggestion(group[0], rest)
            )
    return (*groups, rest) if rest else tuple(groups)


def _question_absent(profile: Profile, listed: list[str], key: str) -> None:
    """A level may be listed before it occurs, but not beside a near twin that is left unlisted."""
    present = set(profile.values.tolist())
    unlisted = sorted(present - set(listed))
    for level in (level for level in listed if level not in present):
        if close := get_close_matches(level, unlisted, n=1, cutoff=0.75):
            raise ScorecardError(
                f"characteristics.{profile.name}.{key}: the development sample has no level "
                f"{level!r}. Did you mean {close[0]!r}? If not, list that one too."
            )
