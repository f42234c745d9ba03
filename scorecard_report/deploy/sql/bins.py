"""`Bins.assign` as tests, of which the first that holds gives the bin."""

from sqlglot import exp

from scorecard_report.binning.bins import Bin, closed_above
from scorecard_report.card.card import CardData, Characteristic
from scorecard_report.deploy.fields import (
    FLAG_DIGITS,
    blank_signs,
    exact_levels,
    folded_levels,
    folds,
    is_numeric,
    order_of_tests,
)
from scorecard_report.deploy.sql.writer import Writer, number

NAN_NOTE = "The test x * -1.0 = x AND x <> 0 finds NaN, which scores as a missing value."


def bin_tests(
    writer: Writer, term: Characteristic, column: exp.Expr, derived: bool
) -> tuple[list[tuple[exp.Expr, int]], int]:
    """Each test with its bin, and the bin of whatever is left. A `derived` flag is 1 or 0."""
    flag, numeric = term.reading.type == "flag", is_numeric(term)
    missing, *order, last = order_of_tests(term)
    exact = exact_levels(term)
    if flag and derived:
        digits = {i: [x for x in exact[i] if x in FLAG_DIGITS.values()] for i in order}
        found = [(writer.among(column, digits[i], True), i) for i in order if digits[i]]
        return [(column.is_(exp.null()), missing), *found], last
    subject = column if numeric else writer.flag_text(column) if flag else writer.trimmed(column)
    tests = [(_is_blank(writer, term, subject), missing)]
    for i in order:
        if term.listed[i].kind == "interval":
            tests.append((_below(subject, term.listed[i]), i))
        elif flag:
            tests.append((writer.is_flag(subject, exact[i]), i))
        else:
            tests.append((writer.among(subject, exact[i], numeric), i))
    folded = writer.folded(subject, folds(term))
    tests += [(writer.among(folded, levels), i) for i, levels in folded_levels(term).items()]
    if term.cuts is not None:  # the last interval takes every number that is left
        last = tests.pop()[1]
    return tests, last


def points_by_bin(card: CardData, term: Characteristic) -> list[float | None]:
    """A query cannot stop at one row, so a value that the card refuses gets no points."""
    refused = card.refused_bins(term)
    return [None if i in refused else points for i, points in enumerate(term.points)]


def _is_blank(writer: Writer, term: Characteristic, subject: exp.Expr) -> exp.Expr:
    numeric = is_numeric(term)
    blank = [subject.is_(exp.null()), *(writer.nan_tests(subject) if numeric else [])]
    signs = blank_signs(term) + ["nan"] * (term.reading.type == "flag")
    return exp.or_(*blank, *([writer.among(subject, signs, numeric)] if signs else []), copy=False)


def _below(column: exp.Expr, interval: Bin) -> exp.Expr:
    if interval.upper is None:
        return column.is_(exp.null()).not_()
    closed = closed_above(interval.upper)
    return column < number(interval.upper) if closed is None else column <= number(closed)
