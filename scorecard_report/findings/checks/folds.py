"""A check that the card's characteristics would be chosen again from slightly different loans."""

from scipy.special import chdtrc

from scorecard_report.findings.citing import cells
from scorecard_report.findings.definition import (
    BUILDS,
    Judgement,
    Measure,
    Rule,
    check,
    graded,
    share_threshold,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import Format
from scorecard_report.results.results import Results, Row

NEAR_MINIMUM = 1.25  # times the least IV
NO_NOISE = 1e-4  # the chance that noise would look as strong

_SELDOM = Rule(
    "warn",
    N_(
        "A characteristic is chosen in under %(limit)s of the folds, unless the modeller chose it, "
        "or it is plainly not noise and its IV is just over the minimum"
    ),
    below=share_threshold("folds_warn", 0.5),
)


@check(
    "selection",
    rank=215,
    measure=Measure(N_("Lowest share of folds"), Format("percent")),
    rules=(_SELDOM,),
    kinds=BUILDS,
    cites=(cells("candidates", "folds", about="characteristic"),),
)
def seldom_chosen(results: Results) -> Judgement:
    in_card, folds = results.rows("fold_choices", in_model=True), len(results.rows("folds"))
    free = sorted((row for row in in_card if not row["imposed"]), key=lambda row: row["times"])
    if not free:
        return Judgement(assessed=False, details={"imposed": bool(in_card)})
    seldom = [row for row in free if _SELDOM.is_past(row["times"] / folds, results.settings)]
    doubted = [row for row in seldom if not _only_near_the_minimum(results, row)]
    least = (doubted or free)[0]
    return graded(results, least["times"] / folds, _SELDOM, real=bool(doubted)).about(
        *(row["characteristic"] for row in doubted or seldom),
        times=least["times"],
        folds=folds,
        rival=least["rival"],
        imposed=len(free) < len(in_card),
    )


def _only_near_the_minimum(results: Results, choice: Row) -> bool:
    """A real effect whose IV lies by the limit falls either side of it, however large the book."""
    (found,) = results.rows("candidates", characteristic=choice["characteristic"])
    near = found["iv"] < NEAR_MINIMUM * results.settings.selection.min_iv
    return near and chdtrc(max(found["degrees"], 1), found["chi_square"]) < NO_NOISE
