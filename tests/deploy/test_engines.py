"""The exports, run in engines that we did not write."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pyarrow as pa
import pytest
import sqlglot
from psycopg import sql

import scorecard_report as sr
from scorecard_report.deploy.sql import DIALECTS
from tests.helpers import ROLES, book, need, real, run

pytestmark = pytest.mark.xdist_group("engines")


def cases_of(pack):
    """The test cases, typed as a database would hold them."""
    types = {
        t.name: {"text": object, "flag": "boolean"}.get(t.reading.type, float)
        for t in sr.load(pack).data.terms
    }
    cases = pd.read_csv(
        pack / "deploy/test_cases.csv", dtype=str, keep_default_na=False, na_values=[""]
    ).rename(columns=str.strip)
    for name, kind in types.items():
        cases[name] = cases[name].map(
            {"true": True, "false": False}.get
            if kind == "boolean"
            else kind
            if kind is float
            else str,
            na_action="ignore",
        )
    return cases.astype(types | {"case_id": int, "expected_score": int})


def cells(frame):
    return [
        [None if pd.isna(x) else x for x in row] for row in frame.astype(object).to_numpy().tolist()
    ]


def in_sqlite(pack, frame, request):
    database = sqlite3.connect(":memory:")
    frame.to_sql("applications", database, index=False)
    return [
        row[-1]
        for row in database.execute((pack / "deploy/scorecard.sql").read_text(encoding="utf-8"))
    ]


def in_duckdb(pack, frame, request):
    # Arrow keeps NaN apart from NULL, and DuckDB sorts NaN above every number.
    columns = {
        name: pa.array(x.to_numpy()) if x.dtype == float else pa.array(x, from_pandas=True)
        for name, x in frame.items()
    }
    database = duckdb.connect()
    database.register("applications", pa.table(columns))
    standard, own = (
        [
            row[-1]
            for row in database.execute(
                (pack / "deploy" / name).read_text(encoding="utf-8")
            ).fetchall()
        ]
        for name in ("scorecard.sql", "dialects/duckdb.sql")
    )
    assert standard == own
    return own


@pytest.fixture(scope="module")
def postgres():
    programs, folder = Path(need("initdb")).resolve().parent, tempfile.mkdtemp()
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    if user:
        shutil.chown(folder, user)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def call(program, *arguments):
        subprocess.run(
            [programs / program, "-D", f"{folder}/data", *arguments],
            user=user,
            cwd=folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )

    call("initdb", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
    call(
        "pg_ctl", "-w", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "start"
    )
    try:
        with psycopg.connect(
            host="127.0.0.1", port=port, user="tester", dbname="postgres"
        ) as connection:
            yield connection
    finally:
        call("pg_ctl", "-m", "immediate", "stop")
        shutil.rmtree(folder)


def in_postgresql(pack, frame, request):
    database, types = (
        request.getfixturevalue("postgres"),
        {"f": "float8", "i": "bigint", "b": "boolean"},
    )
    columns = [
        sql.SQL("{} " + types.get(x.dtype.kind, "text")).format(sql.Identifier(name))
        for name, x in frame.items()
    ]
    with database.transaction(force_rollback=True), database.cursor() as cursor:
        cursor.execute(sql.SQL("CREATE TABLE applications ({})").format(sql.SQL(",").join(columns)))
        with cursor.copy("COPY applications FROM STDIN") as copy:
            for row in cells(frame):
                copy.write_row(row)
        standard, own = (
            [row[-1] for row in cursor.execute((pack / "deploy" / name).read_bytes())]
            for name in ("scorecard.sql", "dialects/postgresql.sql")
        )
    assert standard == own
    return own


def pmml_results(pack, frame):
    need("java")
    from pypmml import Model

    model = Model.fromString((pack / "deploy/scorecard.pmml").read_text(encoding="utf-8"))
    return model.predict(frame)


def in_pypmml(pack, frame, request):
    return pmml_results(pack, frame)["score"].tolist()


ENGINES = [in_sqlite, in_duckdb, in_postgresql, in_pypmml]
REAL = {
    "german_credit.csv": {"target": "creditability"},
    "hmeq.csv": {"target": "BAD"},
    "heloc.csv": {"target": "RiskPerformance", "special": [-7, -8, -9]},
}


@pytest.fixture(scope="module", params=["awkward", *REAL])
def example(request, tmp_path_factory):
    if request.param == "awkward":
        frame, pack = request.getfixturevalue("awkward")
        frame = frame.copy()
        frame.iloc[:4, frame.columns.get_loc('x"; DROP TABLE t; --')] = [
            "",
            "  O'Neil ",
            "o'neil",
            "new",
        ]
        return frame, pack
    frame = pd.read_csv(real(request.param))
    return frame, sr.build(frame, **REAL[request.param]).write(
        tmp_path_factory.mktemp("real") / "pack", pdf=False
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_no_score_differs(engine, example, request):
    frame, pack = example
    card, cases = sr.load(pack), cases_of(pack)
    assert engine(pack, cases[card.characteristics], request) == cases["expected_score"].tolist()
    assert engine(pack, frame[card.characteristics], request) == card.score(frame).tolist()


def test_pmml_gives_the_same_reasons(written):
    card, frame = sr.load(written), book(500, seed=3)
    columns = [f"reason_{i}" for i in range(1, 5)]
    found = (pmml_results(written, frame[card.characteristics]), card.decide(frame))
    # pypmml repeats the last reason where there are fewer than four.
    theirs, ours = (
        [list(dict.fromkeys(filter(None, row))) for row in cells(f[columns])] for f in found
    )
    assert theirs == ours


def test_the_cases_reach_every_bin_and_both_sides_of_every_edge(awkward):
    _, pack = awkward
    card, cases = sr.load(pack), cases_of(pack)
    assert card.score(pack / "deploy/test_cases.csv").tolist() == cases["expected_score"].tolist()
    (batch,) = card.source(cases).batches([])
    for term in card.data.terms:
        reachable = len(term.listed) - (term.reading.type in ("number", "flag"))
        assert set(term.assign(batch)) == set(range(reachable))
        for cut in term.cuts or ():
            near = cases[term.name][np.isclose(cases[term.name], cut, rtol=1e-5)]
            assert set(np.sign(near - cut)) == {-1, 0, 1}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses_as_one_query(awkward, dialect):
    (query,) = sqlglot.parse(sr.load(awkward[1]).sql(dialect), DIALECTS[dialect])
    columns = {column.name for column in query.find_all(sqlglot.exp.Column)}
    names = set(sr.load(awkward[1]).characteristics)
    assert columns >= {name for name in names if dialect != "bigquery" or "`" not in name}


def test_a_card_that_refuses_unseen_values_gives_no_score(tmp_path, request):
    pack = sr.build(book()[["home", "bad"]], "bad", unseen="error").write(
        tmp_path / "pack", pdf=False
    )
    scores = in_sqlite(pack, pd.DataFrame({"home": ["rent", "boat", None]}), request)
    assert pd.isna(scores).tolist() == [False, True, True]
    assert in_pypmml(pack, pd.DataFrame({"home": ["rent"]}), request) == scores[:1]
    with pytest.raises(Exception, match="NoSuchElementException"):
        in_pypmml(pack, pd.DataFrame({"home": ["boat"]}), request)


def test_checking_a_systems_output(written, tmp_path, request):
    cases = cases_of(written)
    output = cases[["case_id"]].assign(score=in_sqlite(written, cases, request))
    output[::-1].to_csv(tmp_path / "right.csv", index=False)
    assert f"All {len(cases)} cases" in run("check-deployment", written, tmp_path / "right.csv")
    output.loc[2, "score"] += 1
    output[1:].to_csv(tmp_path / "wrong.csv", index=False)
    printed = run("check-deployment", written, tmp_path / "wrong.csv", status=1)
    assert "case 1: missing" in printed
    assert f"case 3: expected {cases['expected_score'][2]}" in printed


def test_a_column_that_the_table_lacks_is_an_error_in_sqlite(tmp_path, request):
    pack = sr.build(book(), **ROLES).write(tmp_path / "pack", pdf=False)
    with pytest.raises(sqlite3.OperationalError, match="home"):
        in_sqlite(pack, book(5).drop(columns="home"), request)
