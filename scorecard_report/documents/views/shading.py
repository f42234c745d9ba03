"""How darkly the cells of the wide tables are shaded."""

from bisect import bisect
from dataclasses import dataclass

from scorecard_report.findings.checks.stability import SCORES_LEFT, SCORES_MOVED
from scorecard_report.results.results import Results


@dataclass(frozen=True)
class Shading:
    steps: list[float]  # the size at which each darker shade starts
    places: int  # the decimals that are printed, so that a cell never contradicts the key

    def of(self, value: float | None) -> int:
        """From 0, for no shade."""
        return 0 if value is None else bisect(self.steps, round(abs(value), self.places))


def psi_shading(results: Results) -> Shading:
    """The two darkest shades start at the policy's limits."""
    warn, fail = (rule.limit(results.settings) for rule in (SCORES_MOVED, SCORES_LEFT))
    return Shading(sorted({round(step, 9) for step in (warn / 5, warn / 2, warn, fail)}), 3)


def correlation_shading(_: Results) -> Shading:
    return Shading([0.1, 0.3, 0.5, 0.7], 2)
