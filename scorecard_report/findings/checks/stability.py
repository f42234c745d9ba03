"""Checks that later applicants are like those whom the card was built on."""

from collections.abc import Iterator

from scorecard_report.findings.citing import Citation, cells, chart, in_rows
from scorecard_report.findings.definition import (
    Judgement,
    Measure,
    Rule,
    Threshold,
    check,
    graded,
    gravest,
    share_threshold,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import SHARE, fixed
from scorecard_report.results.results import Finding, Record, Results, Row

SMALLEST_PERIOD = 200  # effective rows
_MOVE = ("moved_bin", "moved_from", "moved_to")

_PSI_WARN = Threshold("psi_warn", 0.1)
SCORES_MOVED = Rule(
    "warn",
    N_("The score's PSI is over %(limit)s, in an unseen sample or the last period"),
    above=_PSI_WARN,
)
SCORES_LEFT = Rule(
    "fail",
    N_("The score's PSI is over %(limit)s"),
    above=Threshold("psi_fail", 0.25),
    remedy="rebuild",
)
_MIX_MOVED = Rule(
    "warn",
    N_("A characteristic's PSI is over %(limit)s, in an unseen sample or the last period"),
    above=_PSI_WARN,
)


@check(
    "stability",
    rank=90,
    measure=Measure(N_("PSI"), fixed(3)),
    rules=(SCORES_MOVED, SCORES_LEFT),
    allows_for_noise=True,
    cites=(
        cells("samples", "psi", by=("sample",)),
        cells("periods", "psi", by=("period",)),
    ),
)
def score_psi(results: Results) -> Judgement:
    return gravest(
        _drift(results, row, SCORES_MOVED, SCORES_LEFT).about(**where)
        for row, where in _examined(results, "samples", "periods")
    )


def _highest_psis(results: Results, finding: Finding) -> list[Citation]:
    examined = [row for row, _ in _examined(results, "stability", "stability_by_period")]
    worst = [row for row, _ in worst_drifts(results)]
    return in_rows(worst or [row for row in examined if row["psi"] == finding.observed], "psi")


@check(
    "stability",
    rank=110,
    measure=Measure(N_("Highest PSI"), fixed(3)),
    rules=(_MIX_MOVED,),
    allows_for_noise=True,
    cites=(
        _highest_psis,
        chart("shares_by_period", about="characteristic"),
    ),
)
def characteristic_psi(results: Results) -> Judgement:
    return gravest(
        _drift(results, row, _MIX_MOVED).about(
            row["characteristic"], **where, **{key: row[key] for key in _MOVE}
        )
        for row, where in _examined(results, "stability", "stability_by_period")
    )


def worst_drifts(results: Results) -> list[tuple[Row, dict[str, str]]]:
    """For each characteristic that `characteristic_psi` names, in its order, the worst place."""
    examined = _examined(results, "stability", "stability_by_period")
    worst: dict[str, tuple[Row, dict[str, str]]] = {}
    for row, where in sorted(examined, key=lambda one: -one[0]["psi"]):
        if has_drifted(results, row):
            worst.setdefault(row["characteristic"], (row, where))
    return list(worst.values())


def has_drifted(results: Results, row: Record) -> bool:
    """Whether a characteristic's row breaks the rule, so that a table can mark it."""
    return row["psi"] is not None and bool(_drift(results, row, _MIX_MOVED).broken)


def _drift(results: Results, row: Record, *rules: Rule) -> Judgement:
    return graded(results, row["psi"], *rules, real=row["psi"] > row["psi_critical"])


def _examined(results: Results, by_sample: str, by_period: str) -> list[tuple[Row, dict[str, str]]]:
    """The rows of the unseen samples, and of the latest period, where drift shows first."""
    places = [(by_sample, {"sample": row["sample"]}) for row in results.unseen_samples]
    periods = results.rows("periods")
    if len(periods) > 1 and periods[-1]["effective_count"] >= SMALLEST_PERIOD:
        places.append((by_period, {"period": periods[-1]["period"]}))
    return [
        (row, where)
        for table, where in places
        for row in results.rows(table, **where)
        if row["psi"] is not None
    ]


_UNSEEN = N_("Over %(limit)s of a characteristic's values are new, or too rare to list")
_SOME_UNSEEN = Rule("warn", _UNSEEN, above=share_threshold("unseen_warn", 0.01))
_MANY_UNSEEN = Rule("fail", _UNSEEN, above=share_threshold("unseen_fail", 0.1), remedy="rebuild")


def _most_unseen(results: Results, finding: Finding) -> Iterator[Citation]:
    samples = [row["sample"] for row in results.unseen_samples]
    for name in finding.subjects:
        rows = [r for r in results.rows("stability", characteristic=name) if r["sample"] in samples]
        yield from in_rows([max(rows, key=lambda row: row["unseen_rate"])], "unseen_rate")


@check(
    "stability",
    rank=130,
    measure=Measure(N_("Highest share"), SHARE),
    rules=(_SOME_UNSEEN, _MANY_UNSEEN),
    cites=(_most_unseen,),
)
def unseen_values(results: Results) -> Judgement:
    return gravest(
        graded(results, row["unseen_rate"], _SOME_UNSEEN, _MANY_UNSEEN).about(
            row["characteristic"], sample=row["sample"]
        )
        for sample in results.unseen_samples
        for row in results.rows("stability", sample=sample["sample"])
    )
