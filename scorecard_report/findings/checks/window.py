"""Checks of the outcome window: that it is long enough, and that the default dates make sense."""

from collections.abc import Iterator

from scipy.special import betainc

from scorecard_report.book.window import CONTRADICTIONS
from scorecard_report.findings.citing import Citation, chart, workings
from scorecard_report.findings.definition import (
    BUILDS,
    NOT_ASSESSED,
    TEST_LEVEL,
    VALIDATIONS,
    Judgement,
    Measure,
    Rule,
    check,
    graded,
    share_threshold,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import SHARE
from scorecard_report.results.results import Finding, Results

FEWEST_DEFAULTS = 30
SUDDEN_STOP = 10  # after this many defaults in the window's last half, some more are due

_SHORT = Rule(
    "warn",
    N_("The window holds under %(limit)s of the defaults that come in one and a half windows"),
    below=share_threshold("window_share_warn", 0.8),
)
_UNJUDGED = Rule(
    "warn", N_("There are default dates, but too few beyond the window to judge it"), kinds=BUILDS
)


@check(
    "data",
    rank=95,
    measure=Measure(N_("Share inside"), SHARE),
    rules=(_SHORT, _UNJUDGED),
    allows_for_noise=True,
    cites=(chart("vintages"),),
)
def window_length(results: Results) -> Judgement:
    """New data is seldom old enough to judge the window, so only a build warns of that."""
    window = results.facts.window
    if not (window and (seen := window.follow_up)):
        return NOT_ASSESSED.about(why="no_dates" if window else "no_window")
    unjudged = Judgement(_UNJUDGED) if results.kind == "model" else NOT_ASSESSED
    if (n := round(seen.effective_defaults, 6)) < FEWEST_DEFAULTS:
        return unjudged.about(why="too_few", fewest=FEWEST_DEFAULTS)
    if seen.cut_off and seen.closing * n >= SUDDEN_STOP:
        return unjudged.about(why="cut_off")
    # The binomial chance of so few inside, for counts that need not be whole.
    inside, limit = seen.inside * n, _SHORT.limit(results.settings)
    chance = betainc(n - inside, inside + 1, 1 - limit) if inside < n else 1
    real = chance < TEST_LEVEL.of(results.settings)
    return graded(results, round(seen.inside, 9), _SHORT, real=real).about(why=None)


_ODD_WORDS = N_("Over %(limit)s of the rows with a default have a date that contradicts the rest")
_SOME_ODD = Rule("warn", _ODD_WORDS, above=share_threshold("default_dates_warn", 0.01))
_MANY_ODD = Rule("fail", _ODD_WORDS, above=share_threshold("default_dates_fail", 0.25))
_LOST = Rule(
    "warn", N_("The card's outcome needs default dates, and the data has none"), kinds=VALIDATIONS
)


def _dates_in_doubt(results: Results, finding: Finding) -> Iterator[Citation]:
    if finding.observed is not None:  # with no dates at all, there is nothing to count
        yield from workings(results, finding)


@check(
    "data",
    rank=96,
    measure=Measure(N_("Share in doubt"), SHARE),
    rules=(_SOME_ODD, _MANY_ODD, _LOST),
    cites=(_dates_in_doubt,),
)
def default_dates(results: Results) -> Judgement:
    window = results.facts.window
    if window and not window.cases and results.settings.data.default_date:
        return Judgement(_LOST)
    if not (window and window.cases and (total := sum(window.cases.model_dump().values()))):
        return NOT_ASSESSED
    odd = sum(window.cases[name] for name in CONTRADICTIONS)
    return graded(results, odd / total, _SOME_ODD, _MANY_ODD).about(rows=total, in_doubt=odd)
