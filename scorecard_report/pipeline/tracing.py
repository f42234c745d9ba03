"""Set up the trace of a stored pack, once its data is shown to be the pack's own."""

from typing import Any

import numpy as np
import pandas as pd

from scorecard_report import progress
from scorecard_report.archive.stored import StoredPack
from scorecard_report.archive.verify import figure_differences
from scorecard_report.book.book import Book
from scorecard_report.deploy.trace_lines import Trace, Trip
from scorecard_report.errors import ScorecardError
from scorecard_report.fitting.rejects import fit_with_rejects
from scorecard_report.pipeline.opening import is_path, open_sources
from scorecard_report.pipeline.reproducing import book_of_refit, book_of_validation, input_digest
from scorecard_report.reading.source import Source
from scorecard_report.reading.tally import Array
from scorecard_report.results.evidence import gather

_VERIFY = "`scorecard-report verify` with --data lists every difference."


def open_trace(stored: StoredPack, data: Any, rejects: Any) -> Trace:
    _check_inputs(stored, data, rejects)
    card, settings, refit = stored.card, stored.settings, stored.results.facts.recalibration
    is_built = stored.manifest.kind == "model" and not refit
    if refit:
        book, declined = book_of_refit(refit, settings, data), None
    elif is_built:
        book, declined = open_sources(data, settings, rejects, card.encoding)
    else:
        book, declined = book_of_validation(card, settings, data), None
    _check_samples(stored, book)
    trips = [Trip(part, book.settings, "observed") for part in book.parts]
    if declined:
        trips += _reject_trips(stored, book, declined)
    progress.stage("Tracing the rows")
    return Trace.of(card, _stored_woe(stored) if is_built else {}, trips)


def _check_inputs(stored: StoredPack, data: Any, rejects: Any) -> None:
    recorded = stored.manifest.inputs
    if "rejects" in recorded and rejects is None:
        raise ScorecardError("This pack was built with rejects too. Give them with --rejects.")
    if "rejects" not in recorded and rejects is not None:
        raise ScorecardError("This pack was built without rejects. Leave out --rejects.")
    for role, given in (("data", data), ("rejects", rejects)):
        if role not in recorded:
            continue
        then = recorded[role]
        if then.method != "rows" and not is_path(given):
            raise ScorecardError(
                f"The pack knows its {role} by the bytes of {then.name}. Give that path, not a "
                "table, and leave out --spark."
            )
        if (now := input_digest(given, then, stored.settings)) != then.sha256:
            raise ScorecardError(
                f"The digest of the {role} is {now}, but the pack's is {then.sha256}. Give "
                f"{then.name or 'the table'} exactly as the pack was made from it. To score other "
                "data, use `scorecard-report score`."
            )


def _check_samples(stored: StoredPack, book: Book) -> None:
    """The digest of a table does not cover its order, by which rows with no id are split."""
    progress.stage("Checking the samples")
    now = gather(book, stored.card).bins
    then = pd.DataFrame(stored.results.tables["bin_counts"])
    if stored.manifest.kind == "validation":
        then = then[then["sample"] == "current"]
    sums = [
        frame.groupby(["sample", "characteristic", "bin"])[["count", "bads"]].sum()
        for frame in (then, now)
    ]
    printed, counted = sums[0].align(sums[1], fill_value=0)
    if not np.allclose(printed, counted, rtol=1e-9):
        raise ScorecardError(
            "These rows do not fall into the samples and bins that the pack counted. A table with "
            f"no id must be in the order that it had then. {_VERIFY}"
        )


def _stored_woe(stored: StoredPack) -> dict[str, Array]:
    """The table leaves out bins that had no rows, whose WOE is 0."""
    woe = {term.name: np.zeros(len(term.points)) for term in stored.card.terms}
    rows: list[dict[str, Any]] = stored.results.tables["bins"]
    for row in rows:
        if row["characteristic"] in woe:
            woe[row["characteristic"]][row["bin"]] = row["woe"]
    return woe


def _reject_trips(stored: StoredPack, book: Book, declined: Source) -> list[Trip]:
    """A pack does not hold the card that inferred the outcomes, so that is fitted again."""
    inference = fit_with_rejects(book, declined)
    printed = [row["coefficient"] for row in stored.results.tables["coefficients"]]
    refitted = inference.fitted.regression.table["coefficient"].tolist()
    if any(figure_differences(printed, refitted, "coefficients")):
        raise ScorecardError(
            "The outcomes that are inferred for these rejects do not give the pack's "
            f"coefficients. Use the release that built it. {_VERIFY}"
        )
    settings = inference.declined.settings
    return [
        *(Trip(part, settings, "inferred") for part in inference.augmented.inferred),
        *(Trip(part, settings, "declined") for part in inference.declined.parts),
    ]
