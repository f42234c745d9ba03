"""A book in which the hold-out and the later loans cannot be seen."""

from dataclasses import dataclass, replace

import numpy as np

from scorecard_report.book.book import Book
from scorecard_report.book.outcome import UNKNOWN
from scorecard_report.book.roles import DEVELOPMENT, Roles, Rows, left_out_code
from scorecard_report.reading.source import Batch

_IN_NO_SAMPLE = left_out_code("blank_sample")


@dataclass(frozen=True)
class SealedRoles(Roles):
    def rows(self, batch: Batch) -> Rows:
        rows = super().rows(batch)
        hidden = rows.sample != DEVELOPMENT
        return replace(
            rows,
            sample=np.where(hidden, _IN_NO_SAMPLE, DEVELOPMENT).astype(np.uint8),
            outcome=np.where(hidden, UNKNOWN, rows.outcome).astype(np.uint8),
        )


def development_only(book: Book) -> Book:
    return Book(book.source, SealedRoles(**vars(book.roles)), {})
