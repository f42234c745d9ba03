"""Checks of the regression, and of the outcomes that it was given."""

from scorecard_report.findings.citing import cells
from scorecard_report.findings.definition import (
    BUILDS,
    NOT_ASSESSED,
    TEST_LEVEL,
    Judgement,
    Measure,
    Rule,
    Threshold,
    check,
    graded,
    naming,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import COUNT, SHARE, fixed
from scorecard_report.results.results import Results

_WRONG_SIGN = Rule("fail", N_("A forced-in coefficient is not negative"))


@check(
    "regression",
    rank=20,
    measure=Measure(N_("Wrong signs"), COUNT),
    rules=(_WRONG_SIGN,),
    kinds=BUILDS,
    at_fit=True,
    cites=(cells("coefficients", "coefficient", about="characteristic"),),
)
def signs(results: Results) -> Judgement:
    rows = results.in_card("coefficients")
    return naming(_WRONG_SIGN, (row["characteristic"] for row in rows if row["coefficient"] >= 0))


def _each_term(results: Results, column: str, rule: Rule) -> Judgement:
    """The highest figure, and every characteristic that is past the limit."""
    figures = {row["characteristic"]: row[column] for row in results.in_card("coefficients")}
    past = [name for name, value in figures.items() if rule.is_past(value, results.settings)]
    return graded(results, max(figures.values()), rule).about(*past)


_WEAK = Rule("warn", N_("A coefficient's p-value is over %(limit)s"), above=TEST_LEVEL)


@check(
    "regression",
    rank=230,
    measure=Measure(N_("Highest p"), fixed(3)),
    rules=(_WEAK,),
    kinds=BUILDS,
    at_fit=True,
    cites=(cells("coefficients", "p_value", about="characteristic"),),
)
def significance(results: Results) -> Judgement:
    return _each_term(results, "p_value", _WEAK)


_COLLINEAR = Rule("warn", N_("A VIF is over %(limit)s"), above=Threshold("vif_warn", 5))


@check(
    "regression",
    rank=220,
    measure=Measure(N_("Highest VIF"), fixed(2)),
    rules=(_COLLINEAR,),
    kinds=BUILDS,
    at_fit=True,
    cites=(cells("coefficients", "vif", about="characteristic"),),
)
def collinearity(results: Results) -> Judgement:
    return _each_term(results, "vif", _COLLINEAR)


_WAIVED = Rule("warn", N_("A forced or listed characteristic fails a test of selection"))


@check(
    "selection",
    rank=225,
    measure=Measure(N_("Characteristics"), COUNT),
    rules=(_WAIVED,),
    kinds=BUILDS,
    at_fit=True,
    needs=lambda settings: settings.selection.forced,
    cites=(cells("waivers", "value", about="characteristic"),),
)
def waived_tests(results: Results) -> Judgement:
    """It leaves out what another check already says of the same characteristic."""
    elsewhere = {"wrong_sign": signs, "not_significant": significance, "vif": collinearity}
    said = {(test, name) for test, one in elsewhere.items() for name in one.judge(results).subjects}
    by_test: dict[str, list[str]] = {}
    for row in results.rows("waivers"):
        if (row["test"], row["characteristic"]) not in said:
            by_test.setdefault(row["test"], []).append(row["characteristic"])
    names = (name for failing in by_test.values() for name in failing)
    return naming(_WAIVED, names, by_test=by_test, any_waived=bool(results.rows("waivers")))


_INFERRED = Rule("warn", N_("Any outcome is inferred"))


@check(
    "rejects",
    rank=210,
    measure=Measure(N_("Inferred bads"), SHARE),
    rules=(_INFERRED,),
    kinds=BUILDS,
    cites=(cells("reject_populations", "bad_rate", inferred=True),),
)
def reject_inference(results: Results) -> Judgement:
    rejects = results.facts.rejects
    return Judgement(_INFERRED, rejects.inferred_share_of_bads, 0) if rejects else NOT_ASSESSED
