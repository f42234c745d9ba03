"""Checks of the characteristics: leaks, thin bins, and trends in and out of sample."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from math import hypot

import numpy as np
from scipy.special import ndtr

from scorecard_report.binning.candidate import BY_HAND
from scorecard_report.binning.leaks import LEAKS
from scorecard_report.findings.citing import Citation, chart, in_rows, unmarked
from scorecard_report.findings.definition import (
    BUILDS,
    TEST_LEVEL,
    Judgement,
    Measure,
    Rule,
    Threshold,
    check,
    graded,
    gravest,
    naming,
    share_threshold,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import COUNT, SHARE, fixed
from scorecard_report.results.results import Finding, Results, Row
from scorecard_report.statistics.stability import effect_kept

MATERIAL_POINTS_SHARE = 0.1  # of a PDO: bins closer than this have no order worth keeping

_STRONG = Rule(
    "warn", N_("An IV in the model is over %(limit)s"), above=Threshold("leakage_iv_warn", 0.5)
)
_LEFT_OUT = Rule("warn", N_("A column was left out as a likely leak"))
_LET_IN = Rule("fail", N_("A likely leak is in the model"))
_TOO_STRONG = Rule(
    "fail", N_("An IV in the model is over %(limit)s"), above=Threshold("leakage_iv_fail", 3)
)


def _suspects(results: Results, finding: Finding) -> Iterator[Citation]:
    for name in finding.subjects:
        column = "iv" if name in results.card.characteristics else "reason"
        yield Citation("candidates", (column,), {"characteristic": name})


@check(
    "selection",
    rank=10,
    measure=Measure(N_("Highest IV"), fixed(2)),
    rules=(_STRONG, _LEFT_OUT, _TOO_STRONG, _LET_IN),
    kinds=BUILDS,
    at_fit=True,
    cites=(
        _suspects,
        unmarked("candidates", "iv"),
    ),
)
def leakage(results: Results) -> Judgement:
    rows = sorted(results.in_card("candidates"), key=lambda row: -row["iv"])
    strong = [row["characteristic"] for row in rows if _STRONG.is_past(row["iv"], results.settings)]

    def left_out(*reasons: str) -> list[str]:
        found = results.rows("candidates")
        return [row["characteristic"] for row in found if row["reason"] in reasons]

    let_in = [row["characteristic"] for row in rows if row["leak"]]
    suspected = left_out(*LEAKS)
    copies = left_out("copies_outcome", "separates")
    found = graded(results, rows[0]["iv"], _STRONG, _TOO_STRONG).about(
        *dict.fromkeys((*let_in, *strong, *suspected, *copies)),
        strong=strong,
        let_in=let_in,
        copies=copies,
        **{why: left_out(why) for why in LEAKS},
    )
    if let_in:
        return replace(found, broken=_LET_IN)
    return replace(found, broken=_LEFT_OUT) if (copies or suspected) and not found.broken else found


_THIN = Rule("warn", N_("A bin is small, empty or has one outcome"))
_SHORT = Rule("warn", N_("A bin falls short of a stated number of bads or gap in bad rate"))


def _thin_cells(results: Results, _: Finding) -> Iterator[Citation]:
    for row in results.in_card("bins"):
        faults = {
            "share": _is_small(results, row),
            "bads": "min_bads" in row["breaks"],
            "bad_rate": "min_gap" in row["breaks"],
        }
        if any(faults.values()):
            yield from in_rows([row], *(column for column in faults if faults[column]))


@check(
    "characteristics",
    rank=240,
    measure=Measure(N_("Characteristics"), COUNT),
    rules=(_THIN, _SHORT),
    kinds=BUILDS,
    at_fit=True,
    cites=(_thin_cells,),
)
def thin_bins(results: Results) -> Judgement:
    rows = results.in_card("bins")
    small = _names(row for row in rows if _is_small(results, row))
    few_bads = _names(row for row in rows if "min_bads" in row["breaks"])
    close = _names(row for row in rows if "min_gap" in row["breaks"])
    names = (*small, *few_bads, *close)
    return naming(_THIN if small else _SHORT, names, small=small, few_bads=few_bads, close=close)


def _is_small(results: Results, row: Row) -> bool:
    return row["rule"] not in ("", "rare", *BY_HAND) or (
        row["kind"] in ("interval", "category")
        and row["share"] < results.settings.binning.min_share - 1e-9
        and not _only_stated(row)
    )


def _only_stated(row: Row) -> bool:
    """Whether the bin is there only to give a WOE to values that development lacks."""
    return row["rule"] == "stated" and not row["share"]


def _names(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(row["characteristic"] for row in rows))


_MISSHAPEN = Rule(
    "warn", N_("A bad rate turns twice, turns under manual cuts, or breaks a required trend")
)
_MISORDERED = Rule("warn", N_("A WOE that was set by hand goes against the trend"))
_WITHIN = {
    "peak": ("peak", "ascending", "descending"),
    "valley": ("valley", "ascending", "descending"),
}


def _trends(_: Results, finding: Finding) -> Iterator[Citation]:
    for key, column in (("observed", "bad_rate"), ("stated", "woe")):
        for name in finding.details[key]:
            for kind in ("interval", "category"):
                yield Citation("bins", (column,), {"characteristic": name, "kind": kind})


@check(
    "characteristics",
    rank=250,
    measure=Measure(N_("Characteristics"), COUNT),
    rules=(_MISSHAPEN, _MISORDERED),
    kinds=BUILDS,
    at_fit=True,
    cites=(_trends,),
)
def trend_shape(results: Results) -> Judgement:
    observed, stated = [], []
    for row in results.in_card("candidates"):
        name = row["characteristic"]
        own = results.settings.of(name)
        required = own.trend or results.settings.binning.trend
        if _breaks_trend(row["trend"], required, by_hand=own.cuts is not None):
            observed.append(name)
        edit = results.row("overrides", characteristic=name)
        if edit and (shape := edit["stated_trend"]) and shape != row["trend"]:
            opposite = {shape, row["trend"]} == {"ascending", "descending"} and required == "auto"
            if opposite or _breaks_trend(shape, required, by_hand=True):
                stated.append(name)
    rule = _MISSHAPEN if observed else _MISORDERED
    return naming(rule, (*observed, *stated), observed=observed, stated=stated)


def _breaks_trend(shape: str, required: str, by_hand: bool) -> bool:
    """A turn that the search found has earned its place. One made `by_hand` has not."""
    if required in ("auto", "none"):
        return shape == "irregular" or (by_hand and required == "auto" and shape in _WITHIN)
    return shape not in ("", "flat", *_WITHIN.get(required, (required,)))


_REVERSED = Rule(
    "warn",
    N_("Two bins change their order of risk, with an adjusted p under %(limit)s"),
    below=TEST_LEVEL,
)


@check(
    "characteristics",
    "then_and_now",
    rank=120,
    measure=Measure(N_("Adjusted p"), fixed(3)),
    rules=(_REVERSED,),
    allows_for_noise=True,
    cites=(chart("bin_counts", about="characteristic"),),
)
def trend_reversal(results: Results) -> Judgement:
    """Pairs of bins whose order of risk, out of sample, is the opposite of their points."""
    gap = MATERIAL_POINTS_SHARE * (results.card.scale.pdo if results.card.scale else 0)
    stated = {(row["characteristic"], row["bin"]) for row in results.rows("bins", rule="stated")}
    pairs = []
    for sample in (row["sample"] for row in results.unseen_samples):
        for term in results.card.terms:
            rows = results.rows("bin_counts", sample=sample, characteristic=term.name)
            rows = [r for r in rows if r["woe"] is not None and r["bin"] not in term.unknown]
            for low, high in combinations(sorted(rows, key=lambda r: r["points"]), 2):
                if high["points"] - low["points"] > gap:
                    z = (low["woe"] - high["woe"]) / hypot(low["woe_error"], high["woe_error"])
                    by_hand = any((term.name, r["bin"]) in stated for r in (low, high))
                    pairs.append((z, term.name, sample, by_hand))
    return gravest(
        graded(results, min(float(ndtr(-z)) * len(pairs), 1), _REVERSED).about(
            name, sample=sample, size=z, by_hand=by_hand
        )
        for z, name, sample, by_hand in pairs
    )


_FADED = Rule(
    "warn",
    N_("A characteristic keeps under %(limit)s of its effect on unseen loans"),
    below=share_threshold("effect_kept_warn", 0.35),
)


@check(
    "characteristics",
    "then_and_now",
    rank=115,
    measure=Measure(N_("Effect kept"), SHARE),
    rules=(_FADED,),
    allows_for_noise=True,
    cites=(chart("bin_counts", about="characteristic"),),
)
def faded(results: Results) -> Judgement:
    """Characteristics that have stopped predicting, even if no bins have changed places."""
    tests = []
    for sample in (row["sample"] for row in results.unseen_samples):
        for name in results.card.characteristics:
            then, now = (
                {
                    row["bin"]: row
                    for row in results.rows("bin_counts", sample=s, characteristic=name)
                    if row["woe"] is not None
                }
                for s in ("development", sample)
            )
            figures = [
                (then[i]["woe"], then[i]["woe_error"], now[i]["woe"], now[i]["woe_error"])
                for i in then
                if i in now
            ]
            if len(figures) > 1 and (kept := effect_kept(*np.transpose(figures))):
                tests.append((name, sample, *kept))
    level = TEST_LEVEL.of(results.settings) / max(len(tests), 1) / 2
    return gravest(
        graded(results, kept, _FADED, real=ndtr((kept - 1) / error) < level).about(
            name, sample=sample, size=-kept
        )
        for name, sample, kept, error in tests
    )
