"""What is shown of the cut-offs: the zones, the chart and the explorer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scorecard_report.fitting.points import proposed_approval
from scorecard_report.results.results import Results, Row
from scorecard_report.statistics.cutoffs import listed_step

CHART_FROM = 0.03  # the bad rate of fewer loans than this share is mostly noise
CHART_POINTS = 90


@dataclass(frozen=True)
class Explorer:
    lowest: float
    highest: float
    step: float
    columns: dict[str, Any]


def proposed_share(results: Results) -> float:
    return proposed_approval(results.settings)


def zone_scores(results: Results, zone: str) -> tuple[float | None, float | None]:
    approve, decline = results.zones.approve, results.zones.decline
    below = results.card.precision.below
    spans = {
        "approve": (approve, None),
        "review": (decline, below(approve)),
        "decline": (None, below(decline)),
    }
    return spans[zone]


def own_cutoffs(results: Results, table: str) -> list[Row]:
    """The rows at the card's own two cut-offs."""
    own = (results.zones.approve, results.zones.decline)
    return [row for row in results.rows(table) if row["cutoff"] in own]


def trade_off_points(results: Results) -> list[Row]:
    rows = [row for row in results.rows("cutoffs") if row["approval_rate"] >= CHART_FROM]
    every, own = len(rows) // CHART_POINTS + 1, own_cutoffs(results, "cutoffs")
    return [row for i, row in enumerate(rows) if i % every == 0 or row in own or row is rows[-1]]


def explorer(results: Results) -> Explorer:
    rows, zones = results.rows("cutoffs"), results.zones
    names = [name for name in ("cutoff", "approved", "goods", "bads", "profit") if name in rows[0]]
    precision, scores = results.card.precision, np.array([row["cutoff"] for row in rows])
    step = listed_step(scores, precision)
    low, high = min(scores[-1], zones.decline), max(precision.above(scores[0]), zones.approve)
    stops = precision.multiples(step, precision.above(low - step), precision.below(high + step))

    def by_column(table: str) -> dict[str, Any]:
        return {name: [row[name] for row in results.rows(table)] for name in names}

    def by_zone(table: str) -> dict[str, Any]:
        return {
            row["zone"]: {"approved": row["count"], "profit": row.get("profit")}
            | {key: row[key] for key in ("goods", "bads")}
            for row in results.rows(table)
        }

    return Explorer(
        lowest=stops[0].item(),
        highest=stops[-1].item(),
        step=step,
        columns=by_column("cutoffs")
        | {"referred": by_column("referred_by_cutoff"), "ruled": by_zone("ruled")}
        | {"stated": by_zone("zones")},
    )
