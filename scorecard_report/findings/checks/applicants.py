"""Whether what the card does for all applicants depends on what is assumed about rejects."""

from collections.abc import Callable, Iterator

from scorecard_report.findings.citing import Citation, unmarked
from scorecard_report.findings.definition import (
    BUILDS,
    NOT_ASSESSED,
    Judgement,
    Measure,
    Rule,
    check,
)
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import SHARE
from scorecard_report.results.results import Finding, Results, Row

_TURNS = Rule("warn", N_("A conclusion on the swap sets holds at some multipliers only"))
_NEVER = Rule("warn", N_("The past rejects that are approved lose money at every multiplier"))


_JUDGED_ON = {
    "loss": ("swap_in", "profit_per_loan"),
    "earns_less": ("card", "profit"),
    "limit": ("card", "bad_rate"),
    "riskier": ("card", "bad_rate"),
    "worse_swap": ("swap_in", "bad_rate"),
}


def _adverse(results: Results) -> dict[str, list[float]]:
    """For each conclusion that the settings allow, the multipliers at which it is bad news."""
    past, out, gained = (
        results.rows("applicant_swaps", set=name)[0] for name in ("past", "swap_out", "swap_in")
    )
    if not gained["share_of_side"]:  # with no reject approved, nothing rests on the multiplier
        return {}
    priced, combined = "profit_per_loan" in past, "share" in past
    limit = results.settings.cutoffs.max_bad_rate
    tests: dict[str, tuple[object, Callable[[Row], bool]]] = {
        "loss": (priced, lambda r: r["profit_per_loan"] < 0),
        "earns_less": (priced and combined, lambda r: r["profit"] < past["profit"]),
        "limit": (limit and combined, lambda r: r["bad_rate"] > limit),
        "riskier": (combined, lambda r: r["bad_rate"] > past["bad_rate"]),
        "worse_swap": (out["share_of_side"], lambda r: r["bad_rate"] > out["bad_rate"]),
    }
    return {
        name: [
            row["multiplier"]
            for row in results.rows("applicant_swaps", set=_JUDGED_ON[name][0])
            if holds(row)
        ]
        for name, (applies, holds) in tests.items()
        if applies
    }


def _bad_news(results: Results, finding: Finding) -> Iterator[Citation]:
    for name, multipliers in _adverse(results).items():
        if name in finding.details["turning"] or name == "loss":
            of, column = _JUDGED_ON[name]
            for times in multipliers:
                yield Citation("applicant_swaps", (column,), {"set": of, "multiplier": times})


@check(
    "rejects",
    rank=211,
    measure=Measure(N_("Past rejects approved"), SHARE),
    rules=(_TURNS, _NEVER),
    kinds=BUILDS,
    cites=(
        _bad_news,
        unmarked("applicant_swaps", "multiplier"),
    ),
)
def reject_multiplier(results: Results) -> Judgement:
    gained = results.rows("applicant_swaps", set="swap_in")
    if not gained:
        return NOT_ASSESSED
    share, tried = gained[0]["share_of_side"], [row["multiplier"] for row in gained]
    adverse = _adverse(results)
    # Risk rises with the multiplier, so bad news that starts at one holds at all above it.
    turning = {name: found[0] for name, found in adverse.items() if found and found != tried}
    always = [name for name, found in adverse.items() if found == tried]
    broken = _NEVER if "loss" in always else _TURNS if turning else None
    return Judgement(broken, share, assessed=bool(adverse) or not share).about(
        lowest=tried[0], highest=tried[-1], turning=turning, always=always
    )
