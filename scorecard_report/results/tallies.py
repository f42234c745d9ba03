"""What the passes that score rows have in common: tallying rows, and reading the tallies."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from scorecard_report.book.book import Book
from scorecard_report.book.outcome import BAD, GOOD
from scorecard_report.book.roles import SAMPLES
from scorecard_report.errors import ScorecardError
from scorecard_report.reading.tally import Array, Tally


def tally_rows(
    where: Array | slice, keys: Mapping[str, Array], measures: Mapping[str, Array]
) -> Tally:
    """Tally some of a batch's rows. The keys and measures are those of all its rows."""
    return Tally.of(
        {name: values[where] for name, values in keys.items()},
        {name: values[where] for name, values in measures.items()},
    )


def split_by_outcome(tally: Tally) -> pd.DataFrame:
    """Move the outcome from the keys into the measures: `count` gives `goods` and `bads`, `square`
    gives `goods_square` and `bads_square`, and so on. The other keys may then repeat.
    """
    frame = tally.frame()
    outcome = frame.pop("outcome")
    for side, code in (("goods", GOOD), ("bads", BAD)):
        for measure in ("count", "square", "exposure", "stake"):
            if measure in frame:
                name = side if measure == "count" else f"{side}_{measure}"
                frame[name] = frame[measure] * (outcome == code)
    return frame


def with_sample_names(counts: pd.DataFrame) -> pd.DataFrame:
    return counts.assign(sample=np.array(SAMPLES, object)[counts["sample"]])


def no_row_left(book: Book) -> ScorecardError:
    return ScorecardError(f"No row of {book.source.name} is left. Check exclusions and weights.")
