"""Checks of how a card treats people: protected attributes, approval rates and age."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from scorecard_report.binning.groupings import SMALLEST_GROUP
from scorecard_report.book.protected import attribute_named
from scorecard_report.book.protected_levels import attribute_of_levels
from scorecard_report.findings.citing import Citation, cells, in_rows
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
    gravest,
    naming,
    share_threshold,
)
from scorecard_report.formulas.names import names_in
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import COUNT, fixed
from scorecard_report.results.proxies import postcodes
from scorecard_report.results.results import Finding, Results
from scorecard_report.statistics.customers import age_shortfall

_PROTECTED = Rule(
    "fail",
    N_("A characteristic or a policy rule uses a protected column, or gives one away"),
    remedy="rebuild",
)


def _in_the_card(_: Results, finding: Finding) -> Iterator[Citation]:
    for name in finding.details["in_card"]:
        yield Citation("scorecard", ("points",), {"characteristic": name})


@check(
    "customers",
    rank=40,
    measure=Measure(N_("Characteristics"), COUNT),
    rules=(_PROTECTED,),
    at_fit=True,
    cites=(
        cells("protected_columns", "column", about="column"),
        _in_the_card,
    ),
)
def protected_attributes(results: Results) -> Judgement:
    found = [row["column"] for row in results.rows("protected_columns")]
    known = {name.casefold() for name in (*results.settings.data.protected, *found)}
    card = results.card

    def guarded(names: Iterable[str]) -> list[str]:
        behind = card.formulas.resting_on(names)
        return [name for name in behind if name.casefold() in known or attribute_named(name)]

    ruling = guarded(name for rule in card.rules for name in names_in(rule.when))
    names = [
        term.name
        for term in card.terms
        if guarded([term.name])
        or attribute_named(term.label)
        # A build has already judged the levels, and knew how many rows hold each.
        or (not results.rows("candidates") and attribute_of_levels(_levels(term.groups)))
    ]
    left_out = [name for name in found if name not in (*names, *ruling)]
    return naming(_PROTECTED, names + ruling, in_card=names, in_rules=ruling, left_out=left_out)


def _levels(groups: tuple[tuple[str, ...], ...]) -> dict[str, float]:
    return {level: 1 for group in groups for level in group}


STRONG_ASSOCIATION = Threshold("association_warn", 0.4)
_FOLLOWS = Rule(
    "warn",
    N_("A characteristic's association with a protected column is over %(limit)s"),
    above=STRONG_ASSOCIATION,
)
_POSTCODE = Rule("warn", N_("A characteristic is a postcode"))


def _closest(results: Results, finding: Finding) -> Iterator[Citation]:
    for name in finding.subjects:
        rows = results.rows("associations", characteristic=name)
        yield from in_rows(sorted(rows, key=lambda row: -row["association"])[:1], "association")
        if finding.raised and name in postcodes(results.card):
            yield Citation("scorecard", ("points",), {"characteristic": name}, marks=False)


@check(
    "customers",
    rank=165,
    measure=Measure(N_("Highest association"), fixed(2)),
    rules=(_FOLLOWS, _POSTCODE),
    kinds=BUILDS,
    allows_for_noise=True,
    cites=(_closest,),
)
def proxies(results: Results) -> Judgement:
    rows, places = results.rows("associations"), postcodes(results.card)
    level = TEST_LEVEL.of(results.settings) / max(len(rows), 1)
    found = []
    for row in rows:
        name = row["characteristic"]
        one = graded(results, row["association"], _FOLLOWS, real=row["p_value"] < level)
        if name in places and not one.broken:
            one = replace(one, broken=_POSTCODE, excused=False)
        found.append(one.about(name, column=row["column"], postcode=name in places))
    if not rows:
        found = [Judgement(_POSTCODE).about(name, column=None, postcode=True) for name in places]
    return gravest(found)


_UNEVEN = Rule(
    "warn",
    N_("A protected group is approved at under %(limit)s of the top group's rate"),
    below=share_threshold("approval_ratio_warn", 0.8),
)


def _least_approved(_: Results, finding: Finding) -> Iterator[Citation]:
    where = {"column": finding.subjects[0], "group": finding.details["group"]}
    yield Citation("protected_groups", ("approval_ratio",), where)


@check(
    "customers",
    rank=170,
    measure=Measure(N_("Lowest ratio"), fixed(2)),
    rules=(_UNEVEN,),
    allows_for_noise=True,
    cites=(_least_approved,),
)
def approval_ratio(results: Results) -> Judgement:
    rows = [
        row
        for row in results.rows("protected_groups")
        if row["approval_ratio"] is not None and row["effective_count"] >= SMALLEST_GROUP
    ]
    groups = Counter(row["column"] for row in rows)
    rows = [row for row in rows if groups[row["column"]] > 1]
    found = []
    for row in rows:
        real = (row["approval_p"] or 0) < TEST_LEVEL.of(results.settings) / len(rows)
        one = graded(results, row["approval_ratio"], _UNEVEN, real=real)
        found.append(one.about(row["column"], group=row["group"], size=-row["approval_ratio"]))
    return gravest(found)


_ELDERLY_TRAIL = Rule(
    "warn", N_("In the US: anyone of 62 or over gets fewer points for age than someone younger")
)


@check(
    "customers",
    rank=180,
    measure=Measure(N_("Points short"), COUNT),
    rules=(_ELDERLY_TRAIL,),
    at_fit=True,
    jurisdiction="US",
    cites=(cells("scorecard", "points", about="characteristic"),),
)
def age_rule(results: Results) -> Judgement:
    found = age_shortfall(results.card, results.settings.data.age)
    if not found:
        return NOT_ASSESSED
    name, shortfall = found
    # The last band is open, so a shortfall would meet the elderly even if this data has none.
    if not (shortfall or results.facts.has_elderly):
        return NOT_ASSESSED.about(name)
    return graded(results, shortfall, _ELDERLY_TRAIL).about(name)
