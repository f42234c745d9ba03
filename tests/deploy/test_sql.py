"""What the query returns, and what differs between dialects."""

import sqlite3
from decimal import Decimal

import duckdb
import pandas as pd
import psycopg
import pyarrow as pa
import pytest
import sqlglot

import scorecard_report as sr
from scorecard_report.deploy.sql import DIALECTS
from tests.deploy.engines import (
    DATABASES,
    cases_of,
    in_duckdb,
    in_postgresql,
    in_sqlite,
)
from tests.helpers import ROLES, book, run

pytestmark = pytest.mark.xdist_group("engines")


@pytest.fixture(scope="module", params=[None, [200, 560]])
def plain(request, tmp_path_factory):
    clipping = {"range": request.param} if request.param else {}
    made = sr.build(book(2000), **ROLES, **clipping)
    return made.write(tmp_path_factory.mktemp("plain") / "pack", pdf=False)


@pytest.mark.parametrize("old", ["score", "SCORE", "Score", "unclipped_score"])
@pytest.mark.parametrize("engine", [in_sqlite, in_duckdb])
def test_an_old_score_is_renamed(engine, old, plain, request):
    rows = book(30).drop(columns="opened")
    assert engine(plain, rows.assign(**{old: 111}), request) == sr.load(plain).score(rows).tolist()


def test_an_engine_that_would_return_both_scores_refuses(plain, request):
    with pytest.raises(psycopg.errors.AmbiguousColumn, match="score"):
        in_postgresql(plain, book(5).drop(columns="opened").assign(score=111), request)


def test_the_result_keeps_the_tables_columns(plain):
    database, cases = sqlite3.connect(":memory:"), cases_of(plain)
    cases.to_sql("applications", database, index=False)
    assert set(pd.read_sql(sr.load(plain).sql(), database)) >= {"score", *cases}


@pytest.fixture(scope="module")
def reading_a_score(tmp_path_factory):
    frame = book(2000).rename(columns={"usage": "score"})
    return sr.build(frame, **ROLES).write(tmp_path_factory.mktemp("score") / "pack", pdf=False)


@pytest.mark.parametrize("engine", DATABASES)
def test_a_characteristic_may_be_named_score(engine, reading_a_score, tmp_path, request):
    pack = reading_a_score
    cases = pd.read_csv(pack / "deploy/test_cases.csv")
    cases[["id"]].assign(score=engine(pack, cases, request)).to_csv(tmp_path / "out.csv")
    assert f"All {len(cases)} cases" in run("check-deployment", pack, tmp_path / "out.csv")


@pytest.fixture(scope="module")
def small():
    frame = book(2000)
    columns = {
        "home": frame["home"].replace({"rent": "R&D\n\nx"}),
        "Owner": frame["usage"] > 0.5,
        "my income": frame["income"],
    }
    return sr.fit(pd.DataFrame(columns | {"bad": frame["bad"]}), "bad"), pd.DataFrame(columns)[:50]


def test_a_flag_may_be_stored_as_a_decimal(small):
    card, rows = small
    flags = pa.array([Decimal(x) for x in rows["Owner"]], pa.decimal128(9, 4))
    database = duckdb.connect()
    database.register("applications", pa.table(rows).set_column(1, "Owner", flags))
    assert database.sql(card.sql()).df()["score"].tolist() == card.score(rows).tolist()


@pytest.mark.parametrize("dialect", ["oracle", "snowflake"])
def test_plain_names_are_in_capitals_where_tables_store_them_so(small, dialect):
    columns = sqlglot.parse_one(small[0].sql(dialect), dialect).find_all(sqlglot.exp.Column)
    assert {c.name for c in columns if c.this.args.get("quoted")} == {"HOME", "OWNER", "my income"}


def test_oracles_text_holds_nothing_that_sqlplus_acts_on(small):
    card, rows = small
    text = card.sql("oracle")
    assert "&" not in text
    assert "\n\n" not in text
    database = duckdb.connect()
    database.register("applications", rows)
    found = database.sql(text.replace("VARCHAR2", "VARCHAR")).df()
    assert found["score"].tolist() == card.score(rows).tolist()


def test_oracles_decisions_hold_nothing_that_sqlplus_acts_on(small):
    text = small[0].sql("oracle", decisions=True)
    assert "CHR(38)" in text
    assert not any(part in text for part in ("&", "\n\n", "-\n"))


def test_bigquery_trims_only_spaces(small):
    trims = sqlglot.parse_one(small[0].sql("bigquery"), "bigquery").find_all(sqlglot.exp.Trim)
    assert {trim.expression.name for trim in trims} == {" "}


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("decisions", [False, True])
def test_every_dialect_parses_as_one_query(awkward, dialect, decisions):
    (query,) = sqlglot.parse(sr.load(awkward[1]).sql(dialect, decisions), DIALECTS[dialect])
    columns = {column.name for column in query.find_all(sqlglot.exp.Column)}
    names = set(sr.load(awkward[1]).characteristics)
    names = {name for name in names if dialect != "bigquery" or "`" not in name}
    assert set(map(str.lower, columns)) >= set(map(str.lower, names))


def test_a_column_that_the_table_lacks_is_an_error_in_sqlite(tmp_path, request):
    pack = sr.build(book(), **ROLES).write(tmp_path / "pack", pdf=False)
    with pytest.raises(sqlite3.OperationalError, match="home"):
        in_sqlite(pack, book(5).drop(columns="home"), request)
