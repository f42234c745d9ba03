"""The card as one SQL query. SQLGlot does all quoting, so names and levels stay text."""

from functools import reduce

from sqlglot import exp

from scorecard_report.binning.bins import Bin, closed_above
from scorecard_report.card.card import CardData, Characteristic
from scorecard_report.deploy.fields import blank_signs, is_numeric, order_of_tests, spellings
from scorecard_report.errors import ScorecardError, suggestion
from scorecard_report.settings.base import number_text

DIALECTS = {
    "standard": None,
    "postgresql": "postgres",
    "duckdb": "duckdb",
    "sqlserver": "tsql",
    "oracle": "oracle",
    "spark": "spark",
    "bigquery": "bigquery",
    "snowflake": "snowflake",
}
LONGEST_LIST = 1000  # Oracle's limit for IN


def card_sql(card: CardData, dialect: str = "standard") -> str:
    if dialect not in DIALECTS:
        raise ScorecardError(
            f"There is no SQL dialect {dialect!r}. {suggestion(dialect, DIALECTS)}"
        )
    parts = [exp.convert(card.base_points), *(_case(card, term, dialect) for term in card.terms)]
    total = reduce(lambda left, right: exp.Add(this=left, expression=right), parts)
    query = _with_column(
        exp.to_table("applications"), total, "unclipped_score" if card.range else "score"
    )
    if card.range:
        unclipped, (low, high) = exp.column("unclipped_score", "a"), card.range
        clipped = (
            exp.case()
            .when(unclipped < low, exp.convert(low))
            .when(unclipped > high, exp.convert(high))
        )
        query = _with_column(query.subquery(), clipped.else_(unclipped), "score")
    return (
        f"-- Scorecard with model digest {card.digest}\n"
        "-- Reads the table applications and adds the column score.\n"
        "-- The test x * -1.0 = x AND x <> 0 finds NaN, which scores as a missing value.\n"
        f"{query.sql(DIALECTS[dialect], pretty=True, max_text_width=120, copy=False)};\n"
    )


def _with_column(table: exp.Expr, value: exp.Expr, name: str) -> exp.Select:
    everything = exp.Column(this=exp.Star(), table=exp.to_identifier("a"))
    select = exp.select(everything, exp.alias_(value, name, copy=False), copy=False)
    return select.from_(exp.alias_(table, "a", table=True, copy=False), copy=False)


def _number(value: float | str) -> exp.Expr:
    return exp.Literal.number(number_text(float(value)))


def _case(card: CardData, term: Characteristic, dialect: str) -> exp.Expr:
    column = exp.Column(
        this=exp.to_identifier(term.name, quoted=True), table=exp.to_identifier("a")
    )
    numeric = is_numeric(term)
    subject = column if numeric else _as_text(column, term, dialect)

    def among(listed: list[str]) -> exp.Expr:
        text = (lambda v: exp.National(this=v)) if dialect == "sqlserver" else exp.Literal.string
        literals = [_number(value) if numeric else text(value) for value in listed]
        lists = [literals[i : i + LONGEST_LIST] for i in range(0, len(literals), LONGEST_LIST)]
        return exp.or_(
            *(exp.In(this=subject.copy(), expressions=part) for part in lists), copy=False
        )

    def test(one: Bin) -> exp.Expr:
        if one.kind != "interval":
            return among(spellings(term, one.values))
        if one.upper is None:
            return column.is_(exp.null()).not_()
        closed = closed_above(one.upper)
        return column < _number(one.upper) if closed is None else column <= _number(closed)

    def points(position: int) -> exp.Expr:
        refused = card.unseen == "error" and position in term.unknown
        return exp.null() if refused else exp.convert(term.points[position])

    blank: list[exp.Expr] = [subject.is_(exp.null())]
    if numeric and dialect != "sqlserver":
        not_a_number = (column * exp.Neg(this=exp.Literal.number("1.0"))).eq(column)
        blank.append(
            exp.func("IS_NAN", column)
            if dialect == "bigquery"
            else not_a_number.and_(column.neq(0))
        )
    blank += [among(signs)] if (signs := blank_signs(term)) else []
    missing, *order, last = order_of_tests(term)
    cases = [(exp.or_(*blank), missing), *((test(term.listed[i]), i) for i in order)]
    if term.cuts is not None:  # the last interval takes every number that is left
        last = cases.pop()[1]
    return exp.Case(
        ifs=[exp.If(this=when, true=points(i)) for when, i in cases], default=points(last)
    )


def _as_text(column: exp.Expr, term: Characteristic, dialect: str) -> exp.Expr:
    if term.reading.type == "flag":
        return exp.Lower(this=exp.Trim(this=exp.cast(column, "VARCHAR(20)")))
    # DuckDB would trim other kinds of space too, and SQL Server would ignore letter case.
    space = exp.Literal.string(" ") if dialect == "duckdb" else None
    trimmed = exp.Trim(this=column.copy(), expression=space)
    if dialect == "sqlserver":
        return exp.Collate(this=trimmed, expression=exp.var("Latin1_General_BIN2"))
    return trimmed
