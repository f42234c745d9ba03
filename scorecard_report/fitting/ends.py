"""Scales that are set by their ends, and cards with no base points."""

from collections.abc import Sequence
from math import exp, log

import numpy as np

from scorecard_report.card.card import CardData
from scorecard_report.card.precision import WHOLE
from scorecard_report.card.scale import Scale, whole_points
from scorecard_report.errors import ScorecardError
from scorecard_report.fitting.refit import shared_out
from scorecard_report.reading.tally import Array
from scorecard_report.settings.selection import LEAST_PDO

MOST_PLACES = 4  # of a PDO that is worked out
TRIED = 500  # PDOs on each side of the exact one, for each number of places


def pdo_to_span(log_odds: Sequence[Array], width: int) -> float:
    """The roundest PDO at which whole points put `width` between the worst applicant and the best.

    `log_odds` holds each bin's part in the log-odds of being good, by characteristic. Two bins
    may round up at the very same PDO; the points then fall short, and `stretched` adds the rest.
    """
    ends = np.array([(one.min(), one.max()) for one in log_odds])
    doublings = np.ptp(ends, axis=1).sum() / log(2)
    if width < LEAST_PDO * doublings:
        raise ScorecardError(
            f"scaling.lowest and scaling.highest are {width} apart, too close for whole points to "
            f"tell this card's risks apart. Put them at least {np.ceil(doublings):.0f} apart."
        )
    steps = np.array(sorted(range(-TRIED, TRIED + 1), key=abs))
    pdos = np.concatenate(
        [(round(width / doublings * 10**p) + steps) / 10**p for p in range(MOST_PLACES + 1)]
    )
    pdos = pdos[pdos > 0]
    spans = np.ptp(whole_points((pdos / log(2))[:, None, None] * ends), axis=2).sum(axis=1)
    return float(pdos[np.where(spans <= width, spans, -1).argmax()])


def stretched(points: Sequence[Array], width: int) -> list[Array]:
    """Give what the points lack of `width` to the best bin of the widest characteristic."""
    spans = [np.ptp(one) for one in points]
    lacking = (width - sum(spans)) * (np.arange(len(points)) == np.argmax(spans))
    return [one + more * (one == one.max()) for one, more in zip(points, lacking, strict=True)]


def scale_through(score: int, log_odds: float, pdo: float) -> Scale:
    """The odds are cut to six digits, so that those printed are those used."""
    return Scale(points=score, good_to_bad_odds=float(f"{exp(log_odds):.6g}"), pdo=pdo)


def without_base(card: CardData) -> CardData:
    return card.changed(terms=shared_out(card, card.base_points, WHOLE), base_points=0)
