"""The tests of selection that the forced characteristics would have failed."""

from typing import NamedTuple

import numpy as np

from scorecard_report.binning.columns import Binned
from scorecard_report.fitting.logistic import Regression
from scorecard_report.fitting.selection import (
    Chosen,
    adjusted_p,
    noise_chances,
    variance_inflation,
)
from scorecard_report.settings.selection import Selection

_FLOORS = ("low_iv", "adds_little")  # the other limits are ceilings


class Waiver(NamedTuple):
    characteristic: str
    test: str  # one of the settings' `WAIVABLE`
    value: float
    limit: float
    other: str | None  # the characteristic that it is correlated with


def waivers_of(
    binned: Binned, chosen: Chosen, regression: Regression, rules: Selection
) -> list[Waiver]:
    if not rules.forced:
        return []
    chances, vif = noise_chances(binned, rules), variance_inflation(chosen.correlation)
    links = np.abs(chosen.correlation - np.eye(len(chosen.names)))
    found = []
    for i, term in enumerate(regression.table[1:].to_dict("records")):
        if (name := term["characteristic"]) not in rules.forced:
            continue
        candidate, closest = binned.candidates[name], int(links[i].round(9).argmax())
        figures = {
            "low_iv": (candidate.iv, rules.min_iv),
            "noise": (chances[name], rules.false_discovery_rate),
            "correlation": (links[i, closest], rules.max_correlation),
            "vif": (vif[i], rules.max_vif),
            "wrong_sign": (term["coefficient"], 0),
            "not_significant": (adjusted_p([candidate], term["z"])[0], rules.significance),
            "adds_little": (term["z"] ** 2 / binned.totals.information, rules.min_added_iv),
        }
        for test, (value, limit) in figures.items():
            if value < limit if test in _FLOORS else value > limit:
                other = chosen.names[closest] if test == "correlation" else None
                found.append(Waiver(name, test, float(value), limit, other))
    return found
