"""The figures that need rows of the same id side by side."""

from typing import Any

import numpy as np
import pandas as pd

from scorecard_report.book.book import Book
from scorecard_report.book.roles import SAMPLES, Rows
from scorecard_report.card.card import CardData
from scorecard_report.card.scoring import Scored, card_columns
from scorecard_report.reading.source import Arrays, Batch
from scorecard_report.reading.tally import Array, Counts
from scorecard_report.statistics.migration import migration_tests


def id_facts(book: Book) -> dict[str, Any]:
    """What opening the book showed of its ids, and of its counted rows."""
    facts: dict[str, Any] = {"split_by_loan": book.roles.splits_rows}
    if linked := book.roles.linked:
        effects = {
            SAMPLES[sample]: {"goods": found.goods, "bads": found.bads, "rows": found.rows}
            for sample, found in linked.by_sample.items()
        }
        facts |= {"ids": linked.figures, "design_effects": effects or None}
    return facts


def migration(book: Book, card: CardData) -> Array:
    """Ids by their grade on their first date (rows) and on their last (columns)."""
    roles, columns, size = book.roles, card_columns(card, book.source, False), len(card.grades)

    def make(batch: Batch, rows: Rows) -> Arrays:
        (keys, blank), days = roles.keys(batch), roles.dates(batch)[0]
        chosen = rows.used & ~blank & ~np.isnat(days)
        total = Scored.of(card, batch, columns, strict=False, flagged=False).total
        grade = card.grade_of(total).astype(np.int8)
        return {"key": keys[chosen], "a": days[chosen].astype(np.int32), "b": grade[chosen]}

    def count(group: Arrays) -> Counts:
        day, grade = group["a"], group["b"].astype(int)
        order = np.lexsort((grade, day, group["key"]))
        keys = group["key"][order]
        # The slices keep both empty for a group with no rows.
        starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
        ends = np.append(starts[1:], len(order))[: len(starts)] - 1
        first, last = order[starts], order[ends]
        moved = day[last] > day[first]
        pairs = grade[first] * size + grade[last]
        return {"moves": np.bincount(pairs[moved], minlength=size**2)}

    return book.link(make, count, list(columns.values()))["moves"].reshape(size, size)


def migration_table(moves: Array, card: CardData) -> pd.DataFrame:
    names = [grade.name for grade in card.grades]
    return pd.DataFrame(
        {"from_grade": names[i], "to_grade": names[j], "ids": ids}
        for (i, j), ids in np.ndenumerate(moves)
    )


def migration_test_table(moves: Array, card: CardData) -> pd.DataFrame:
    return pd.DataFrame(
        {"from_grade": card.grades[i].name, "to_grade": card.grades[j].name, **figures}
        for i, j, figures in migration_tests(moves)
    )
