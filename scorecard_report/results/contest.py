"""Champion against challenger: every figure, from counts by both cards' scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from scorecard_report.card.card import DECISIONS, CardData, Zones
from scorecard_report.reading.tally import Array
from scorecard_report.results.assessment import CURVE_POINTS
from scorecard_report.results.joint_scores import SIDES
from scorecard_report.settings import Settings
from scorecard_report.statistics import calibration, cutoffs
from scorecard_report.statistics.counts import (
    DECIDING,
    Restating,
    approvable,
    decisions_of,
    effective,
    ratio,
    restated,
    totals_by,
)
from scorecard_report.statistics.discrimination import (
    Z95,
    discrimination,
    gains,
    measurable,
    paired_comparison,
)

FEWEST_OUTCOMES = 10  # of goods and of bads, for a conclusion
APPROVE = DECISIONS.index("approve")
Ranking = Literal["better", "worse", "unproven", "same", "in_sample", "too_few", "no_outcomes"]


def enough_outcomes(counts: pd.DataFrame) -> bool:
    return min(effective(counts, "goods"), effective(counts, "bads")) >= FEWEST_OUTCOMES


def counts_for(joint: pd.DataFrame, side: str, card: CardData | None = None) -> pd.DataFrame:
    """The joint counts as one side sees them: by clipped score, if its `card` is given."""
    own = joint.rename(columns={f"{side}_{key}": key for key in DECIDING})
    return own.assign(score=card.clipped(own["score"].to_numpy())) if card else own


@dataclass(frozen=True)
class Contest:
    """Differences are the challenger's figure less the champion's."""

    cards: Mapping[str, CardData]
    settings: Settings
    joint: pd.DataFrame
    odds_factor: float = 1.0  # undoes oversampling, if these are the rows of such a build
    in_sample: bool = False  # whether rows that a card learnt from are among them

    @cached_property
    def _population(self) -> pd.DataFrame:
        return restated(self.joint, self.odds_factor)

    @cached_property
    def _clipped(self) -> dict[str, pd.DataFrame]:
        return {side: counts_for(self._population, side, self.cards[side]) for side in SIDES}

    def _matching(self, side: str, other: str, zones: Zones) -> Zones:
        """The cut-off at which `side` approves as nearly as many as `other` does at `zones`."""
        theirs = self._clipped[other]
        wanted = theirs["count"][decisions_of(theirs, zones) == APPROVE].sum()
        own, precision = self._clipped[side], self.cards[side].precision
        by_score = approvable(own).groupby("score")["count"].sum().iloc[::-1]
        gaps = np.abs(np.append(0, by_score.cumsum()) - wanted)
        cutoff = np.append(precision.above(own["score"].max()), by_score.index)[gaps.argmin()]
        return Zones(approve=cutoff.item(), decline=cutoff.item())

    @cached_property
    def zones(self) -> dict[str, Zones]:
        """A card without cut-offs approves as many as the other. Empty if neither has any."""
        found = {side: card.zones for side, card in self.cards.items() if card.zones}
        for side, other in (SIDES, SIDES[::-1]):
            if side not in found and other in found:
                found[side] = self._matching(side, other, found[other])
        return found

    @cached_property
    def _decisions(self) -> dict[str, Array]:
        return {side: decisions_of(self._clipped[side], z) for side, z in self.zones.items()}

    def _sets(self, key: str, masks: dict[str, Array]) -> pd.DataFrame:
        return cutoffs.sets_of_loans(self._population, key, masks, self.settings.economics)

    @cached_property
    def paired(self) -> dict[str, float] | None:
        if not measurable(self.joint):
            return None
        old, new = (self._clipped[side]["score"] for side in SIDES)
        found = paired_comparison(self.joint.assign(score=new, incumbent=old))
        return {key: found[key] for key in ("difference", "lower", "upper", "p_value")}

    @property
    def ranking(self) -> Ranking:
        if not (self.joint["goods"].any() or self.joint["bads"].any()):
            return "no_outcomes"
        if not (self.paired and enough_outcomes(self.joint)):
            return "too_few"
        if self.in_sample:
            return "in_sample"
        if max(abs(self.paired["lower"]), abs(self.paired["upper"])) < 1e-9:
            return "same"
        if self.paired["lower"] <= 0 <= self.paired["upper"]:
            return "unproven"
        return "better" if self.paired["difference"] > 0 else "worse"

    def _summary(self, side: str) -> dict[str, Any]:
        card, own = self.cards[side], counts_for(self.joint, side)
        tests = calibration.rate_tests(own, card, Restating(self.odds_factor))
        ranks = discrimination(counts_for(self.joint, side, card))
        row: dict[str, Any] = {
            "card": side,
            **{key: ranks[key] for key in ("gini", "gini_lower", "gini_upper", "ks")},
            **{key: tests[key] for key in ("pd", "bad_rate")},
            "p_value": 2 * min(tests["jeffreys_p"], tests["too_high_p"]),
            "brier": calibration.brier(counts_for(self._population, side), card)["brier"],
            "level": None,
        }
        if enough_outcomes(own) and card.scale:
            off = "too_low" if tests["pd"] < tests["bad_rate"] else "too_high"
            row["level"] = off if row["p_value"] < self.settings.policy.test_level else "holds"
        if self.zones:
            own, zones = self._clipped[side], self.zones[side]
            table = cutoffs.zone_table(own, zones, self.settings.economics).set_index("zone")
            stopped = {"flagged_rate": own["referred"], "ruled_rate": own["ruled"] > 0}
            row |= {
                "approve_from": zones.approve,
                "decline_below": zones.decline,
                "approval_rate": table["share"]["approve"],
                "review_rate": table["share"]["review"],
                "decline_rate": table["share"]["decline"],
                **{key: own["count"][x].sum() / own["count"].sum() for key, x in stopped.items()},
                "approved_bad_rate": table["bad_rate"]["approve"],
                **table.filter(["loss", "profit", "downside_profit"]).loc["approve"],
            }
        return row

    def _by_both(self, names: Mapping[str, Any], positions: Mapping[str, Array]) -> pd.DataFrame:
        """A row for each pair that occurs, of grades or of decisions."""
        sums = totals_by(self._population.assign(**positions), *SIDES)
        return pd.DataFrame(
            {
                **{side: np.array(names[side], object)[sums[side]] for side in SIDES},
                "count": sums["count"],
                "share": sums["count"] / sums["count"].sum(),
                "bad_rate": ratio(sums["bads"], sums["goods"] + sums["bads"]),
            }
        )

    def _swap_sets(self) -> pd.DataFrame:
        old, new = (self._decisions[side] == APPROVE for side in SIDES)
        masks = {"both": old & new, "swap_in": new & ~old, "swap_out": old & ~new}
        return self._sets("set", masks | {"neither": ~old & ~new})

    def _equal_volume(self) -> pd.DataFrame:
        """So that a card does not look safer only because it approves fewer."""
        old, new = SIDES
        zones = {old: self.zones[old], new: self._matching(new, old, self.zones[old])}
        masks = {side: decisions_of(self._clipped[side], zones[side]) == APPROVE for side in SIDES}
        return self._sets("card", masks).assign(cutoff=[zones[side].approve for side in SIDES])

    def _profit_gap(self, stakes: tuple[float, float]) -> pd.DataFrame:
        """Only swapped loans differ, so the variance is the sum of their squared results."""
        gain, loss = stakes
        old, new = (self._decisions[side] == APPROVE for side in SIDES)
        swapped = self.joint[["goods_stake", "bads_stake"]][old != new].sum()
        margin = Z95 * np.sqrt(swapped @ np.square([gain, loss * self.odds_factor]))
        profit = self._swap_sets().set_index("set")["profit"]
        gap = profit["swap_in"] - profit["swap_out"]
        return pd.DataFrame([{"difference": gap, "lower": gap - margin, "upper": gap + margin}])

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """A table that these rows or cards cannot give is absent."""
        tables = {"cards": pd.DataFrame(map(self._summary, SIDES))}
        graded = {side: card for side, card in self.cards.items() if card.grades}
        if self.paired:
            tables["gini_test"] = pd.DataFrame([self.paired])
            by_score = {side: totals_by(self._clipped[side], "score") for side in SIDES}
            tables["curves"] = _by_side({s: gains(c, CURVE_POINTS) for s, c in by_score.items()})
        if graded:
            restating = Restating(self.odds_factor)
            tables["grades"] = _by_side(
                {
                    side: calibration.grade_table(counts_for(self.joint, side), card, restating)
                    for side, card in graded.items()
                }
            )
        if len(graded) == len(SIDES):
            tables["grade_migration"] = self._by_both(
                {side: [grade.name for grade in card.grades] for side, card in graded.items()},
                {s: c.grade_of(self.joint[f"{s}_score"].to_numpy()) for s, c in graded.items()},
            )
        if self.zones:
            tables["decisions"] = self._by_both(dict.fromkeys(SIDES, DECISIONS), self._decisions)
            tables["swap_sets"] = self._swap_sets()
            tables["equal_volume"] = self._equal_volume()
            if "profit" in tables["swap_sets"] and (stakes := self.settings.economics.stakes):
                tables["profit_test"] = self._profit_gap(stakes)
        return tables


def _by_side(parts: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts, names=["card"]).reset_index(level=0).reset_index(drop=True)
