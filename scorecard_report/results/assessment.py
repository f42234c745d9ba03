"""Turn the evidence into the tables that a model document and a validation report share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from scorecard_report.binning.bins import Bins
from scorecard_report.book.roles import SAMPLES
from scorecard_report.card.card import DECISIONS, CardData
from scorecard_report.reading.dates import NO_PERIOD, period_label
from scorecard_report.results.evidence import Evidence
from scorecard_report.settings import Settings
from scorecard_report.statistics import calibration, customers, cutoffs, stability
from scorecard_report.statistics.counts import (
    DECIDING,
    Restating,
    arrays_of,
    decisions_of,
    effective,
    ratio,
    restated,
    totals_by,
)
from scorecard_report.statistics.discrimination import (
    discrimination,
    distribution,
    expected_gini,
    gains,
    measurable,
)
from scorecard_report.statistics.slope import NO_LINE, calibration_line

Tables = dict[str, pd.DataFrame]
CURVE_POINTS = 50
ENOUGH_BADS = 10


@dataclass(frozen=True)
class Assessment:
    card: CardData
    settings: Settings
    evidence: Evidence
    groupings: Sequence[Bins]
    unit: str
    restating: Restating  # of the samples of the build; new data is taken as it is
    found_protected: Sequence[str] = ()  # in a build, whether or not they were declared

    @cached_property
    def scores(self) -> dict[str, pd.DataFrame]:
        """Each sample's counts by unclipped score, and by what flags and rules make of them."""
        found = dict(list(totals_by(self.evidence.scores, "sample", *DECIDING).groupby("sample")))
        return {name: found[name] for name in SAMPLES if name in found}

    @cached_property
    def focus(self) -> str:
        """The sample that decisions are judged on: the latest unseen one with enough bads."""
        enough = [
            name
            for name, counts in self.scores.items()
            if name == "current"
            or (measurable(counts) and effective(counts, "bads") >= ENOUGH_BADS)
        ]
        return enough[-1] if enough else "development"

    def clipped(self, counts: pd.DataFrame) -> pd.DataFrame:
        if not self.card.range:
            return counts
        return counts.assign(score=self.card.clipped(counts["score"].to_numpy()))

    @cached_property
    def _by_score(self) -> dict[str, pd.DataFrame]:
        """Each sample's counts by clipped score."""
        return {name: totals_by(self.clipped(c), "score") for name, c in self.scores.items()}

    def _restating(self, sample: str) -> Restating:
        return Restating() if sample == "current" else self.restating

    def in_population(self, counts: pd.DataFrame, sample: str) -> pd.DataFrame:
        return restated(counts, self._restating(sample).odds_factor)

    @cached_property
    def _baseline(self) -> pd.DataFrame | None:
        counts = self._by_score.get("development")
        return None if counts is None else self.in_population(counts, "development")

    @cached_property
    def _edges(self) -> Any:
        known = self._by_score[self.focus] if self._baseline is None else self._baseline
        return stability.score_edges(known)

    def _summary(self, counts: pd.DataFrame, sample: str) -> dict[str, Any]:
        """The figures of any set of rows: a sample, a period or a group."""
        clipped, level = self.clipped(counts), self.settings.policy.test_level
        own = arrays_of(counts)
        count, size = own["count"].sum(), effective(own, "count")
        goods, bads = own["goods"].sum(), own["bads"].sum()
        population, restating = self.in_population(clipped, sample), self._restating(sample)
        tests, scale = calibration.rate_tests(own, self.card, restating), self.card.scale
        risk = scale.pd(calibration.tested_score(own, scale, restating)) if scale else None
        row = {
            "rows": own["rows"].sum(),
            "count": count,
            "effective_count": size,
            "goods": goods,
            "bads": bads,
            "effective_bads": effective(own, "bads"),
            "observed_bad_rate": ratio(bads, goods + bads),
            "mean_score": np.average(clipped["score"], weights=population["count"]),
            "clipped_rows": own["rows"][clipped["score"].to_numpy() != own["score"]].sum(),
            **discrimination(clipped),
            "expected_gini": np.nan if risk is None else expected_gini(clipped, risk),
            **{key: tests[key] for key in (*calibration.NO_TESTS, "effective_rows")},
            "psi": np.nan,
            "psi_critical": np.nan,
        }
        if self._baseline is not None:
            before, now = (stability.in_bands(c, self._edges) for c in (self._baseline, population))
            row |= stability.psi(
                before,
                now,
                effective(self._baseline, "count"),
                effective(population, "count"),
                level,
            )
        assert self.card.zones
        decision = decisions_of(clipped, self.card.zones)
        shares = np.bincount(decision, population["count"], len(DECISIONS))
        names = ("decline_rate", "review_rate", "approval_rate")
        row |= dict(zip(names, shares / shares.sum(), strict=True))
        return row | {"referred_rate": own["count"][counts["referred"].to_numpy()].sum() / count}

    def performance(self) -> Tables:
        grades = {
            name: calibration.grade_table(counts, self.card, self._restating(name))
            for name, counts in self.scores.items()
        }
        rows = []
        for name, counts in self.scores.items():
            row = {"sample": name, **self._summary(counts, name)}
            initial = grades.get("development") if name != "development" else None
            row |= calibration.brier(self.in_population(counts, name), self.card)
            row |= NO_LINE if name == "development" else self._line(counts, name)
            row |= calibration.hosmer_lemeshow(grades[name])
            row |= calibration.concentration(
                grades[name]["share"].to_numpy(),
                None if initial is None else initial["share"].to_numpy(),
            )
            if name == "development":  # these hold there by construction, and are no evidence
                row |= dict.fromkeys(("psi", "psi_critical", "hl_chi_square", "hl_p"), np.nan)
            rows.append(row)
        return {
            "samples": pd.DataFrame(rows),
            "score_counts": pd.concat(map(self._listed, self.scores.values()), ignore_index=True),
            "gains": self._stacked(lambda name: gains(self._by_score[name])),
            "curves": self._stacked(lambda name: gains(self._by_score[name], CURVE_POINTS)),
            "distribution": distribution(self._by_score[self.focus], self.card.precision),
            "score_bands": self._stacked(
                lambda name: self._bands(self.in_population(self._by_score[name], name))
            ),
            "grades": self._stacked(grades.__getitem__),
        }

    def _listed(self, counts: pd.DataFrame) -> pd.DataFrame:
        scores = cutoffs.listed_scores(counts["score"].to_numpy(), self.card)
        return totals_by(counts.assign(score=scores), "sample", *DECIDING)

    def _line(self, counts: pd.DataFrame, sample: str) -> dict[str, float]:
        if not (scale := self.card.scale):
            return NO_LINE
        score = calibration.tested_score(counts, scale, self._restating(sample))
        return calibration_line(counts, (scale.offset - score) / scale.factor)

    def _stacked(self, make: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
        """One table of those made for each sample, with the sample's name first."""
        parts = pd.concat({name: make(name) for name in self.scores}, names=["sample"])
        return parts.reset_index(level=0).reset_index(drop=True)

    def _bands(self, counts: pd.DataFrame) -> pd.DataFrame:
        count, edges = stability.in_bands(counts, self._edges), self._edges
        ends = self.card.precision.below(edges)
        bounds = {"from_score": np.append(np.nan, edges), "to_score": np.append(ends, np.nan)}
        return pd.DataFrame(bounds | {"count": count, "share": count / count.sum()})

    def stability(self) -> Tables:
        bins, scores, card = self.evidence.bins, self.evidence.scores, self.card
        dated = self.evidence.periods
        baseline = totals_by(bins[bins["sample"] == "development"], "characteristic", "bin")
        baseline = self.in_population(baseline, "development")
        n = 0.0 if self._baseline is None else effective(self._baseline, "count")

        def drift(key: str, value: Any, label: str, sample: str) -> list[dict[str, object]]:
            sources = (bins, dated if key == "period" else scores)
            now, by_score = (self.in_population(c[c[key] == value], sample) for c in sources)
            m, level = effective(by_score, "count"), self.settings.policy.test_level
            rows = stability.characteristic_stability(card, now, m, baseline, n, level)
            return [{key: label, **row} for row in rows]

        def own_woe(name: str) -> pd.DataFrame:
            own, rows = bins[bins["sample"] == name], self.settings.binning.min_rows
            # A stored baseline does not keep the squared weights of its bins.
            counted_now = name == "current" or "current" not in self.scores
            return stability.bins_by_sample(
                card, own, self.scores[name], rows, self._restating(name).odds_factor, counted_now
            )

        def mix(period: Any, label: str, sample: str) -> list[dict[str, object]]:
            own, factor = bins[bins["period"] == period], self._restating(sample).odds_factor
            rows = stability.bin_shares(card, own, factor, baseline, everywhere)
            return [{"period": label, **row} for row in rows]

        everywhere = totals_by(bins, "characteristic", "bin")
        periods, by_period, shares = [], [], []
        for period, counts in dated[dated["period"] != NO_PERIOD].groupby("period"):
            label, samples = period_label(period, self.unit), counts["sample"].unique()
            seen = counts["count"][counts["sample"] == "development"].sum() / counts["count"].sum()
            summary = self._summary(counts, samples[0])
            periods.append({"period": label, "development_share": seen, **summary})
            by_period += drift("period", period, label, samples[0])
            shares += mix(period, label, samples[0])
        later = [name for name in self.scores if name != "development"]
        return {
            "periods": pd.DataFrame(periods),
            "bin_counts": self._stacked(own_woe),
            "stability": pd.DataFrame(
                [row for name in later for row in drift("sample", name, name, name)]
            ),
            "stability_by_period": pd.DataFrame(by_period),
            "shares_by_period": pd.DataFrame(shares),
        }

    def groups(self) -> Tables:
        """Segments and protected groups, on all the rows that the model did not see."""
        found = {}
        for bins in self.groupings:
            counts = self.evidence.groups[bins.name]
            if self.focus != "development":
                counts = counts[counts["sample"] != "development"]
            found[bins.name] = pd.DataFrame(
                {
                    "column": bins.name,
                    "group": None if group == bins.unseen else bins.listed[group].label,
                    **self._summary(part, self.focus),
                    **bins.listed[group].in_columns(),
                }
                for group, part in counts.groupby("group")
            )
        data = self.settings.data
        protected = self.found_protected or data.protected
        parts = {
            "segments": [found[name] for name in data.segments],
            "protected_groups": [customers.with_approval_ratios(found[n]) for n in protected],
        }
        return {
            key: pd.concat(frames, ignore_index=True) for key, frames in parts.items() if frames
        }
