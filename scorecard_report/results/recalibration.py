"""The earlier card and the recalibrated one on the same rows."""

from functools import partial

import numpy as np
import pandas as pd

from scorecard_report.book.book import Book
from scorecard_report.book.outcome import BAD
from scorecard_report.book.roles import Rows
from scorecard_report.card.card import DECISIONS, CardData
from scorecard_report.card.scoring import Scored, card_columns
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array, Counts
from scorecard_report.results.assessment import Assessment, Tables
from scorecard_report.results.declared.recalibration import EDITIONS, FROM_SAMPLES
from scorecard_report.results.results import Record
from scorecard_report.results.tallies import tally_rows, with_sample_names
from scorecard_report.statistics import cutoffs, stability
from scorecard_report.statistics.counts import decisions_of, effective, ratio, totals_by


def paired_counts(book: Book, earlier: CardData, later: CardData) -> pd.DataFrame:
    """Goods and bads by sample, by the `earlier` score and by the later `score`, both unclipped.
    The two cards differ only in their points.
    """
    columns = card_columns(earlier, book.source)
    count = partial(_count, earlier, later, columns)
    return with_sample_names(book.add_up(count, list(columns.values()))["pairs"].frame())


def _count(
    earlier: CardData, later: CardData, columns: dict[str, str], batch: Batch, rows: Rows
) -> Counts:
    scored, units = Scored.of(earlier, batch, columns, strict=False), earlier.precision.units
    total = units(later.base_points) + sum(
        units(term.points).take(codes, mode="clip")
        for term, codes in zip(later.terms, scored.codes, strict=True)
    )
    keys = {
        "sample": rows.sample,
        "earlier": scored.total,
        "score": earlier.precision.scores(total),
        "referred": scored.referred,
        "ruled": scored.ruled,
    }
    ones, bad = np.ones(batch.size), rows.outcome == BAD
    weight, square = (ones if x is None else x for x in (rows.weight, rows.square))
    measures = {"count": weight, "square": square, "goods": weight * ~bad, "bads": weight * bad}
    measures |= {"goods_square": square * ~bad, "bads_square": square * bad}
    return {"pairs": tally_rows(rows.used, keys, measures)}


def comparison(
    before: Assessment, after: Assessment, samples: pd.DataFrame, pairs: pd.DataFrame
) -> tuple[Tables, Record]:
    """`samples` is the table of that name for the new card."""
    figures = [x.set_index("sample") for x in (before.performance()["samples"], samples)]
    rows = [
        {"sample": name, "card": edition, **found.loc[name, list(FROM_SAMPLES)]}
        | _approved(assessed, name)
        for name in after.scores
        if name != "development"
        for edition, assessed, found in zip(EDITIONS, (before, after), figures, strict=True)
    ]
    pairs = after.in_population(pairs[pairs["sample"] == after.focus], after.focus)
    decisions = _decisions(before, after, pairs)
    then, now = (after.card.grade_of(pairs[key].to_numpy()) for key in ("earlier", "score"))
    tables = {
        "recalibration": pd.DataFrame(rows),
        "recalibration_decisions": decisions,
        "recalibration_grades": _grades(after.card, pairs, then, now),
    }
    facts = {
        "decisions_changed": decisions.query("earlier != recalibrated")["share"].sum(),
        "grades_changed": np.average(then != now, weights=pairs["count"]),
    }
    return tables, facts | _drift(before)


def _approved(assessed: Assessment, sample: str) -> Record:
    assert assessed.card.zones
    counts = assessed.in_population(assessed.clipped(assessed.scores[sample]), sample)
    zones = cutoffs.zone_table(counts, assessed.card.zones, assessed.settings.economics)
    found = zones.set_index("zone").loc["approve"]
    return {"approved_bad_rate": found["bad_rate"], **found.filter(["profit"])}


def _decisions(before: Assessment, after: Assessment, pairs: pd.DataFrame) -> pd.DataFrame:
    for edition, assessed, score in zip(
        ("then", "now"), (before, after), (pairs["earlier"], pairs["score"]), strict=True
    ):
        assert assessed.card.zones
        decided = decisions_of(assessed.clipped(pairs.assign(score=score)), assessed.card.zones)
        pairs = pairs.assign(**{edition: decided})
    sums, names = totals_by(pairs, "then", "now")[::-1], np.array(DECISIONS, object)
    return pd.DataFrame(
        {
            "earlier": names[sums["then"]],
            "recalibrated": names[sums["now"]],
            "count": sums["count"],
            "share": sums["count"] / sums["count"].sum(),
            "bad_rate": sums["bads"] / sums["count"],
        }
    ).reset_index(drop=True)


def _grades(card: CardData, pairs: pd.DataFrame, then: Array, now: Array) -> pd.DataFrame:
    assert card.scale
    count = pairs["count"].to_numpy()
    by_grade = partial(np.bincount, minlength=len(card.grades))
    size = by_grade(now, count)
    return pd.DataFrame(
        {
            "grade": [grade.name for grade in card.grades],
            "earlier_share": by_grade(then, count) / count.sum(),
            "share": size / count.sum(),
            "earlier_pd": ratio(by_grade(now, count * card.scale.pd(pairs["earlier"])), size),
            "pd": ratio(by_grade(now, count * card.scale.pd(pairs["score"])), size),
            "bad_rate": ratio(by_grade(now, pairs["bads"]), size),
        }
    )


def _drift(before: Assessment) -> Record:
    """The earlier card's scores on the refit's rows, against the spread that it stored."""
    if not (spread := before.card.spread):
        return {}
    counts = before.in_population(before.clipped(before.scores["development"]), "development")
    return stability.psi(
        np.array(spread.shares),
        stability.in_bands(counts, np.array(spread.edges)),
        spread.rows,
        effective(counts, "count"),
        before.settings.policy.test_level,
    )
