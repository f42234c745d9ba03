"""The check that the lender has kept to the dates of its fixes."""

from scorecard_report.findings.citing import cells, unmarked
from scorecard_report.findings.definition import Judgement, Measure, Rule, check
from scorecard_report.language import N_
from scorecard_report.results.declared.parts import COUNT
from scorecard_report.results.results import Results

_OVERDUE = Rule("warn", N_("A promised fix is past its date"))


@check(
    "findings",
    rank=45,
    measure=Measure(N_("Fixes overdue"), COUNT),
    rules=(_OVERDUE,),
    cites=(
        cells("responses", "effect", effect="overdue"),
        unmarked("responses", "effect"),
    ),
)
def overdue_fixes(results: Results) -> Judgement:
    late = sorted((one.due, one.finding) for one in results.answers if one.effect == "overdue")
    found = Judgement(_OVERDUE if late else None, len(late), 0)
    return found.about(late=late, promised=any(one.is_owed for one in results.answers))
