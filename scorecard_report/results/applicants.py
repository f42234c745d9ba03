"""What the card would do to everyone who applied. Accepts bring their observed outcomes, and
rejects their expected ones at each odds multiplier. The card itself is held fixed.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from scorecard_report.book.roles import Rows
from scorecard_report.card.card import CardData
from scorecard_report.card.scoring import Scored, card_columns
from scorecard_report.fitting.rejects import Assumption, Inference
from scorecard_report.reading.cells import Reading, numbers
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array, Counts
from scorecard_report.results.assessment import Assessment, Tables
from scorecard_report.results.results import Record
from scorecard_report.results.tallies import tally_rows, with_sample_names
from scorecard_report.settings.model import Economics
from scorecard_report.statistics.counts import is_approvable, measures_in, ratio
from scorecard_report.statistics.cutoffs import money_of

MULTIPLIERS = (1.0, 2.0, 4.0)
BREAK_EVEN_RANGE = (0.01, 100.0)
_NEED_A_SHARE = ["count", "share", "profit"]


def scored_by_both(inference: Inference, exposure: str | None) -> pd.DataFrame:
    """Rejects by sample, by what decides them, and by the score `before` inference, which sets
    their risk. `unsized` is the weight of those that have no exposure of their own.
    """
    book, card = inference.declined, inference.fitted.scaled.card
    before = inference.assumption.card
    columns = card_columns(before, book.source, deciding=False) | card_columns(card, book.source)
    amount = book.source.lookup(exposure) if exposure else None
    count = partial(_count, card, before, columns, amount, book.roles.number)
    counts = book.add_up(count, [*columns.values(), *filter(None, [amount])])
    return with_sample_names(counts["rejects"].frame())


def _count(
    card: CardData,
    before: CardData,
    columns: dict[str, str],
    amount: str | None,
    reading: Reading,
    batch: Batch,
    rows: Rows,
) -> Counts:
    assert rows.weight is not None
    scored = Scored.of(card, batch, columns, strict=False)
    asked = numbers(batch, amount, reading)[0] if amount else np.zeros(batch.size)
    sized = np.isfinite(asked) & (asked > 0)  # nothing was lent, so a zero says nothing
    keys = {
        "sample": rows.sample,
        "before": Scored.of(before, batch, columns, strict=False, flagged=False).total,
        "score": scored.score,
        "referred": scored.referred,
        "ruled": scored.ruled,
    }
    measures = {
        "rows": np.ones(batch.size),
        "count": rows.weight,
        "exposure": np.where(sized, asked, 0) * rows.weight,
        "unsized": ~sized * rows.weight,
    }
    return {"rejects": tally_rows(rows.used, keys, measures)}


def _approved(counts: pd.DataFrame, cutoff: float) -> pd.Series:
    return is_approvable(counts) & (counts["score"] >= cutoff)


def _total(counts: pd.DataFrame) -> pd.Series:
    return counts[measures_in(counts)].sum()


def _sums(counts: pd.DataFrame, cutoffs: Iterable[float]) -> pd.DataFrame:
    """Of those approved at each cut-off."""
    return pd.DataFrame([_total(counts[_approved(counts, cutoff)]) for cutoff in cutoffs])


@dataclass(frozen=True)
class _Applicants:
    """One sample's accepts and rejects, on one scale, with any oversampling undone."""

    accepts: pd.DataFrame
    rejects: pd.DataFrame
    assumption: Assumption
    odds_factor: float
    economics: Economics

    def inferred(self, multiplier: float) -> pd.DataFrame:
        rejects, assumed = self.rejects, multiplier * self.odds_factor
        risk = replace(self.assumption, multiplier=assumed).risk(rejects["before"].to_numpy())
        return rejects.assign(
            goods=rejects["count"] * (1 - risk),
            bads=rejects["count"] * risk,
            goods_exposure=rejects["exposure"] * (1 - risk),
            bads_exposure=rejects["exposure"] * risk,
        )

    def figures(self, sums: pd.DataFrame) -> pd.DataFrame:
        count, everyone = sums["count"], self.accepts["count"].sum() + self.rejects["count"].sum()
        found = {"count": count, "share": count / everyone, "bad_rate": ratio(sums["bads"], count)}
        if self.economics.stakes:  # sets that are all empty earn nothing
            profit = money_of(sums, self.economics).get("profit", 0.0)
            found |= {"profit": profit, "profit_per_loan": ratio(profit, count)}
        return pd.DataFrame(found)

    def swaps(self, cutoff: float, multipliers: list[float]) -> pd.DataFrame:
        approved, past = _approved(self.accepts, cutoff), _total(self.accepts)
        kept, out = _total(self.accepts[approved]), _total(self.accepts[~approved])
        sets = [("past", np.nan, past), ("kept", np.nan, kept), ("swap_out", np.nan, out)]
        for multiplier in multipliers:
            rejects = self.inferred(multiplier)
            gained = _total(rejects[_approved(rejects, cutoff)])
            sets += [("swap_in", multiplier, gained), ("card", multiplier, kept + gained)]
        names, assumed, sums = zip(*sets, strict=True)
        table = pd.DataFrame({"set": names, "multiplier": assumed})
        table["inferred"] = table["multiplier"].notna()
        table = table.join(self.figures(pd.DataFrame(sums)))
        sides = {"swap_in": self.rejects["count"].sum(), "card": np.nan}
        table["share_of_side"] = table["count"] / [sides.get(x, past["count"]) for x in names]
        return table

    def by_cutoff(self, cutoffs: Array, multiplier: float, combined: bool) -> pd.DataFrame:
        kept, gained = _sums(self.accepts, cutoffs), _sums(self.inferred(multiplier), cutoffs)
        lost = pd.DataFrame([_total(self.accepts[~_approved(self.accepts, c)]) for c in cutoffs])
        out, into = self.figures(lost), self.figures(gained)
        table = {
            "cutoff": cutoffs,
            "multiplier": multiplier,
            "inferred": True,
            "swap_out_share": lost["count"] / self.accepts["count"].sum(),
            "swap_out_bad_rate": out["bad_rate"],
            "swap_in_share": gained["count"] / self.rejects["count"].sum(),
            "swap_in_bad_rate": into["bad_rate"],
            "swap_in_profit_per_loan": into.get("profit_per_loan"),
        }
        if combined:
            both = self.figures(kept + gained)
            table |= {"approval_rate": both["share"], "bad_rate": both["bad_rate"]}
            if self.economics.stakes:
                table |= {"profit": both["profit"], "profit_change": into["profit"] - out["profit"]}
        return pd.DataFrame({name: x for name, x in table.items() if x is not None})

    def break_even(self, cutoff: float) -> float | None:
        """The multiplier above which the swapped-in loans lose money, if there is one in range."""

        def profit(multiplier: float) -> float:
            return float(self.figures(_sums(self.inferred(multiplier), [cutoff]))["profit"][0])

        low, high = BREAK_EVEN_RANGE
        if self.economics.stakes and profit(low) > 0 > profit(high):
            return float(brentq(profit, low, high, xtol=1e-9))
        return None


def applicant_tables(
    assessed: Assessment,
    assumption: Assumption,
    rejects: pd.DataFrame,
    sample: str,
    share: float | None,
    cutoffs: Array,
) -> tuple[Tables, Record]:
    """`rejects` are those of the `sample`. Without their `share` of applicants, no figure that
    adds them to accepts is kept.
    """
    settings, zones = assessed.settings, assessed.card.zones
    assert zones
    accepts = assessed.in_population(assessed.clipped(assessed.scores[sample]), sample)
    accepted, declined = accepts["count"].sum(), rejects["count"].sum()
    usual = accepts["exposure"].sum() / accepted if "exposure" in accepts else 0.0
    scale = share / (1 - share) * accepted / declined if share else 1.0
    sized = rejects.assign(
        count=scale * rejects["count"],
        exposure=scale * (rejects["exposure"] + usual * rejects["unsized"]),
    )
    factor = assessed.restating.odds_factor
    applicants = _Applicants(accepts, sized, assumption, factor, settings.economics)
    multipliers = sorted({*MULTIPLIERS, settings.rejects.odds_multiplier})
    swaps = applicants.swaps(zones.approve, multipliers)
    if not share:
        swaps = swaps[swaps["set"] != "card"].drop(columns=_NEED_A_SHARE, errors="ignore")
    steps = [applicants.by_cutoff(cutoffs, one, bool(share)) for one in multipliers]
    tables = {
        "applicant_swaps": swaps.reset_index(drop=True),
        "applicant_cutoffs": pd.concat(steps, ignore_index=True),
    }
    stopped = ~is_approvable(rejects) & (rejects["score"] >= zones.approve)
    facts = {
        "sample_rows": rejects["rows"].sum(),
        "stopped_share": rejects["count"][stopped].sum() / declined,
        "break_even_multiplier": applicants.break_even(zones.approve),
    }
    if settings.economics.margin:
        facts |= {"unsized_share": rejects["unsized"].sum() / declined, "assumed_exposure": usual}
    return tables, facts
