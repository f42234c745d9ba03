"""What the committee weighs: options that differ, their review zones, and the time that profit
is earned over.
"""

from dataclasses import dataclass
from datetime import date, timedelta

from scorecard_report.results.results import Results, Row

MOST_OPTIONS = 3
DISTINCT = 0.05  # in approval rate: options closer than this would be no choice
STEP = 0.1  # in approval rate, to an option that no goal names
FEWEST_DAYS = 89  # of lending, to speak of a year: the shortest three months
DAYS_A_YEAR = 365.25


@dataclass(frozen=True)
class ReviewZone:
    decline: float
    count: float
    share: float


@dataclass(frozen=True)
class ProfitBasis:
    first: str | None  # the months in which the loans were granted, if the dates tell
    last: str | None
    outcome_months: int | None
    yearly: bool  # or else for 1,000 loans
    factor: float  # from the sample's profit to that

    def of(self, option: Row) -> float:
        """An option has no profit where the card can approve nobody."""
        return (option.get("profit") or 0) * self.factor


def committee_options(results: Results) -> list[Row]:
    """The card's cut-off and two that differ from it, tightest first; then approving all.

    There is one on each side if the scores allow, and fewer only where they are too coarse.
    """
    chosen, everyone = (results.rows("cutoff_options", option=o)[0] for o in ("chosen", "everyone"))
    candidates, options = _candidates(results, chosen), [chosen]

    def differs(row: Row) -> bool:
        rate, taken = row["approval_rate"], [*options, everyone]
        return rate >= DISTINCT and all(abs(rate - o["approval_rate"]) >= DISTINCT for o in taken)

    tighter = [row for row in candidates if row["cutoff"] > chosen["cutoff"]]
    looser = [row for row in candidates if row["cutoff"] < chosen["cutoff"]]
    for side in (tighter, looser, candidates, candidates):
        if len(options) < MOST_OPTIONS and (found := next(filter(differs, side), None)):
            options.append(found)
    return [*sorted(options, key=lambda row: -row["cutoff"]), everyone]


def _candidates(results: Results, chosen: Row) -> list[Row]:
    """The named options, and then every cut-off, from those a step away from the card's."""
    named = results.rows("cutoff_options")

    def as_option(row: Row) -> Row:
        name = "tighter" if row["cutoff"] > chosen["cutoff"] else "looser"
        return Row(chosen.table, ((k, name if k == "option" else row.get(k)) for k in chosen))

    def off_step(row: Row) -> float:
        return abs(abs(row["approval_rate"] - chosen["approval_rate"]) - STEP)

    return [
        *(row for row in named if row["option"] not in ("chosen", "break_even", "everyone")),
        *map(as_option, sorted(results.rows("cutoffs"), key=off_step)),
    ]


def review_zone(results: Results, option: Row) -> ReviewZone:
    """Each option keeps the card's own width of review zone, in points."""
    if option["option"] == "everyone":  # past policy, which no flag or rule stopped
        return ReviewZone(option["cutoff"], 0, 0)
    if option["option"] == "chosen":
        own = results.rows("zones", zone="review")[0]
        return ReviewZone(results.zones.decline, own["count"], own["share"])
    lowest = round(option["cutoff"] - (results.zones.approve - results.zones.decline), 9)
    reached = [row for row in results.rows("cutoffs") if lowest <= row["cutoff"] < option["cutoff"]]
    # The table has exact figures only at the cut-offs that it lists, which fall from row to row.
    floor = reached[-1] if reached else option
    referred = [r for r in results.rows("referred_by_cutoff") if r["cutoff"] >= floor["cutoff"]]
    count = floor["approved"] - option["approved"] + (referred[-1]["approved"] if referred else 0)
    count += sum(row["count"] for row in results.rows("ruled", zone="review"))
    return ReviewZone(floor["cutoff"], count, count / _loans(results))


def profit_basis(results: Results) -> ProfitBasis:
    """By the year only where the sample's volume can stand for the lender's."""
    days, facts = _granted(results), results.facts
    window = results.settings.data.outcome_months if facts.window else None
    first, last = (f"{day:%Y-%m}" for day in days) if days else (None, None)
    if days and facts.dates_used and facts.odds_factor == 1:
        length = (days[1] - days[0]).days + 1
        # Dates that give only a month or a quarter are read as its first day, and hide its end.
        by_day = not all(day.endswith("-01") for day in (facts.dates_used.first, str(days[1])))
        if by_day and length >= FEWEST_DAYS:
            factor = DAYS_A_YEAR / length / _share_of_its_months(results)
            return ProfitBasis(first, last, window, True, factor)
    return ProfitBasis(first, last, window, False, 1000 / _loans(results))


def _granted(results: Results) -> tuple[date, date] | None:
    """When the focus sample was lent. A column that names the samples does not say."""
    used, samples = results.facts.dates_used, results.settings.samples
    if not used or samples.column:
        return None
    first, last = date.fromisoformat(used.first), date.fromisoformat(used.last)
    if not (split := samples.out_of_time_from):
        return first, last
    if results.facts.focus == "out_of_time":
        return split, last
    return first, min(last, split - timedelta(days=1))


def _share_of_its_months(results: Results) -> float:
    """Development and the hold-out divide the same months' loans between them."""
    if results.facts.focus not in ("development", "holdout"):
        return 1
    both = [row for row in results.rows("samples") if row["sample"] in ("development", "holdout")]
    return results.focus["count"] / sum(row["count"] for row in both)


def _loans(results: Results) -> float:
    return sum(row["count"] for row in results.rows("zones"))
