"""What each control of the page means, as changes to keys of the settings file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import isfinite
from typing import Any

from scorecard_report.binning.bins import Bins
from scorecard_report.binning.edits import bin_named
from scorecard_report.errors import ScorecardError
from scorecard_report.language import N_
from scorecard_report.pipeline.editing import Changes, Keys
from scorecard_report.pipeline.exploring import spelling_among
from scorecard_report.pipeline.refitting import LiveFit
from scorecard_report.reading.cells import as_number
from scorecard_report.settings.base import number_text
from scorecard_report.settings.model import ColumnSettings

_SEARCH = ("cuts", "groups", "trend", "method", "max_bins", "min_bads", "min_gap", "merge", "woe")
_TEXTS = ("label", "rationale", "reason_code", "reason_text", "reason")
_LISTS = (("data", "exclude"), *(("selection", k) for k in ("force_in", "force_out", "only")))


@dataclass(frozen=True)
class Asked:
    """The fields of a form, and the fit that it was drawn from."""

    live: LiveFit
    fields: Mapping[str, str]

    def text(self, key: str) -> str:
        return self.fields.get(key, "").strip()

    def number(self, key: str) -> float:
        value = as_number(self.text(key))
        if value is None or not isfinite(value):
            raise ScorecardError(f"{self.text(key)!r} is not a number. Type one such as 12.5.")
        return value

    def position(self, key: str, among: int) -> int:
        """`bins` is how many the page showed. An edit just before may have renumbered them."""
        if self.text("bins") not in ("", str(len(self.bins.listed))):
            raise ScorecardError("The edit before this one changed the bins. Choose again.")
        if self.text(key) not in map(str, range(among)):
            raise ScorecardError("There is no such bin now. Choose again.")
        return int(self.text(key))

    @property
    def name(self) -> str:
        return self.live.book.source.find(self.fields.get("name", ""), "the column to edit")

    @property
    def own(self) -> ColumnSettings:
        return self.live.opened.settings.of(self.name)

    @property
    def bins(self) -> Bins:
        candidates = self.live.counted(self.name)[1].candidates
        if self.name not in candidates:
            raise ScorecardError(f"The column {self.name!r} has no bins to edit.")
        return candidates[self.name].bins

    @property
    def table(self) -> Keys:
        """The column's section, as the file spells it."""
        spelt = self.live.stated.characteristics
        return "characteristics", spelling_among(spelt, self.name, self.live.book.source.types)

    def setting(self, **own: Any) -> dict[Keys, Any]:
        return {(*self.table, key): value for key, value in own.items()}


@dataclass(frozen=True)
class Move:
    changes: Callable[[Asked], Changes]
    words: str  # for the record of the last edit, and for Undo
    previewed: bool = False  # whether it changes only how one column's profile is divided
    asks_why: bool = False


def _with_cuts(asked: Asked, cuts: list[float], same_places: bool = False) -> Changes:
    if len(set(cuts)) < len(cuts):
        raise ScorecardError("There is already a cut at that value.")
    bins = asked.live.counted(asked.name)[1].profiles[asked.name].bins(cuts=sorted(cuts))
    follow = _anchored(asked, bins) if same_places and cuts == sorted(cuts) else {}
    return asked.setting(cuts=sorted(cuts), **follow)


def _with_groups(asked: Asked, groups: list[list[str]], same_places: bool = False) -> Changes:
    filled = [group for group in groups if group]
    follow: dict[str, Any] = {}
    if same_places and len(filled) >= len(asked.bins.groups):
        profile = asked.live.counted(asked.name)[1].profiles[asked.name]
        follow = _anchored(asked, profile.bins(groups=filled))
    return asked.setting(groups=filled, **follow)


def _anchored(asked: Asked, bins: Bins) -> dict[str, Any]:
    """`merge` and `woe` name a bin by a value in it, which must not slip into its neighbour."""

    def kept(value: str) -> str:
        was = bin_named(asked.bins, value)
        slipped = was is not None and was < asked.bins.ordinary and bin_named(bins, value) != was
        return _value_in(bins, was) if slipped and was is not None else value

    own = asked.own
    merge = {key: to if to in ("similar", "neutral") else kept(to) for key, to in own.merge.items()}
    found = {"merge": merge, "woe": {kept(key): woe for key, woe in own.woe.items()}}
    return {key: value for key, value in found.items() if value != getattr(own, key)}


def _value_in(bins: Bins, position: int) -> str:
    one = bins.listed[position]
    if one.kind == "interval":
        top = one.upper if one.upper is not None else (one.lower or 0) + 1
        bottom = one.lower if one.lower is not None else top - 1
        spelt = [number_text(x) for x in (bottom, (bottom + top) / 2, (bottom + 3 * top) / 4)]
    else:
        spelt = [level for level in one.values if level not in ("similar", "neutral")]
    if found := [value for value in spelt if bin_named(bins, value) == position]:
        return found[0]
    raise ScorecardError(f"No value can name the bin {one.label}. Choose another.")


def _cuts(asked: Asked) -> list[float]:
    if asked.bins.cuts is None:
        raise ScorecardError(f"The column {asked.name!r} has levels, and so no cuts.")
    return list(asked.bins.cuts)


def _move_cut(asked: Asked) -> Changes:
    cuts = _cuts(asked)
    cuts[asked.position("index", len(cuts))] = asked.number("value")
    return _with_cuts(asked, cuts, same_places=True)


def _add_cut(asked: Asked) -> Changes:
    return _with_cuts(asked, [*_cuts(asked), asked.number("value")])


def _join(asked: Asked) -> Changes:
    """A bin and the next, which for numbers removes the cut between them."""
    at = asked.position("index", asked.bins.ordinary - 1)
    if asked.bins.cuts is not None:
        return _with_cuts(asked, [cut for i, cut in enumerate(asked.bins.cuts) if i != at])
    groups = list(map(list, asked.bins.groups))
    groups[at] += groups.pop(at + 1)
    return _with_groups(asked, groups)


def _move_level(asked: Asked) -> Changes:
    level, before = asked.fields.get("level"), asked.bins.groups
    if not any(level in group for group in before):
        raise ScorecardError(f"The bins of {asked.name!r} list no level {level!r}.")
    groups = [[one for one in group if one != level] for group in (*before, ())]
    groups[asked.position("to", len(groups))].append(level or "")
    return _with_groups(asked, groups, same_places=True)


def _place(asked: Asked) -> Changes:
    bins, to = asked.bins, asked.text("to")
    position = asked.position("index", bins.unseen)
    merge = {key: x for key, x in asked.own.merge.items() if bin_named(bins, key) != position}
    key = "missing" if position == bins.missing else _value_in(bins, position)
    if to in ("similar", "neutral"):
        merge[key] = to
    elif to != "own":
        merge[key] = _value_in(bins, asked.position("to", bins.ordinary))
    return asked.setting(merge=merge or None)


def _trend(asked: Asked) -> Changes:
    return asked.setting(trend=asked.text("trend") or None, cuts=None, groups=None)


def _automatic(asked: Asked) -> Changes:
    """Its type, order and codes describe the data, and so they stay."""
    selection = asked.live.opened.settings.selection
    chosen = asked.name in (*selection.forced, *selection.force_out)
    needs_reason = chosen or set(asked.own.overrides) - set(_SEARCH)
    return asked.setting(**dict.fromkeys(_SEARCH if needs_reason else (*_SEARCH, "reason")))


def _codes(asked: Asked) -> Changes:
    codes = [code.strip() for code in asked.text("codes").split(";") if code.strip()]
    usual = list(asked.live.stated.data.special)
    return asked.setting(special=None if codes == usual else codes)


def _words(asked: Asked) -> Changes:
    typed = {key: asked.text(key) or None for key in _TEXTS if key in asked.fields}
    shown = asked.live.book.settings.of(asked.name)  # with any code of the predecessor's
    now = {key: (getattr(shown, key) or "").strip() or None for key in typed}
    return asked.setting(**{key: text for key, text in typed.items() if text != now[key]})


def _listed_in(asked: Asked, key: str | None) -> dict[Keys, Any]:
    """Take the column off every list of the selection, and put it on this one."""
    changes: dict[Keys, Any] = {}
    for keys in _LISTS:
        before = list(getattr(getattr(asked.live.stated, keys[0]), keys[1]))
        after = [one for one in before if asked.live.book.source.lookup(one) != asked.name]
        after += [asked.name] if keys[1] == key else []
        if after != before:
            changes[keys] = after or None
    if changes.get(("selection", "only"), True) is None:
        raise ScorecardError(
            "That is the last of the chosen characteristics. Put another in first."
        )
    return changes | asked.setting(exclude=None)


def _put_in(asked: Asked) -> Changes:
    return _listed_in(asked, "only" if asked.live.stated.selection.only else "force_in")


def _take_out(asked: Asked) -> Changes:
    return _listed_in(asked, None if asked.live.stated.selection.only else "force_out")


def _add_formula(asked: Asked) -> Changes:
    name, formula = asked.text("name"), asked.text("formula")
    if not (name and formula):
        raise ScorecardError("Give the new column both a name and a formula.")
    if taken := asked.live.book.source.lookup(name):
        raise ScorecardError(f"There is already a column {taken!r}. Choose another name.")
    return {("characteristics", name, "formula"): formula}


def _drop_formula(asked: Asked) -> Changes:
    if asked.own.formula is None:
        raise ScorecardError(f"The column {asked.name!r} has no formula.")
    return _listed_in(asked, None) | {asked.table: None}


def _cutoffs(asked: Asked) -> Changes:
    return {("cutoffs", key): asked.number(key) for key in ("approve", "decline")}


def _let_compete(asked: Asked) -> Changes:
    return _listed_in(asked, None)


def _formula(asked: Asked) -> Changes:
    return asked.setting(formula=asked.text("formula"))


_REBIN = {"previewed": True, "asks_why": True}
MOVES = {
    "move_cut": Move(_move_cut, N_("%(name)s: a cut was moved"), **_REBIN),
    "add_cut": Move(_add_cut, N_("%(name)s: a cut was added"), **_REBIN),
    "join": Move(_join, N_("%(name)s: two bins were merged"), **_REBIN),
    "move_level": Move(_move_level, N_("%(name)s: a level was moved"), **_REBIN),
    "place": Move(_place, N_("%(name)s: a code or Missing was placed"), **_REBIN),
    "trend": Move(_trend, N_("%(name)s: the trend was set"), **_REBIN),
    "automatic": Move(_automatic, N_("%(name)s: back to the automatic bins"), previewed=True),
    "codes": Move(_codes, N_("%(name)s: the special codes were changed"), asks_why=True),
    "words": Move(_words, N_("%(name)s: its words were changed")),
    "explain": Move(_words, ""),  # it takes the words of the edit that it explains
    "put_in": Move(_put_in, N_("%(name)s was put in"), asks_why=True),
    "take_out": Move(_take_out, N_("%(name)s was taken out"), asks_why=True),
    "let_compete": Move(_let_compete, N_("%(name)s was left to the tests")),
    "add_formula": Move(_add_formula, N_("%(name)s was added")),
    "formula": Move(_formula, N_("%(name)s: the formula was changed")),
    "drop_formula": Move(_drop_formula, N_("%(name)s was deleted")),
    "cutoffs": Move(_cutoffs, N_("The cut-offs were set")),
}
