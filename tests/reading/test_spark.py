"""Spark gives the same answer as one machine. Everything runs on the loopback address."""

import json
import os
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import scorecard_report as sr
from scorecard_report.fitting.fit import OpenFit, fit_card
from scorecard_report.fitting.rejects import fit_with_rejects
from scorecard_report.pipeline.opening import open_sources
from scorecard_report.results.challenger import challenger_tables
from scorecard_report.settings import Settings
from scorecard_report.settings.model import ColumnSettings
from tests.card.test_decimal_points import ROWS, SCORES, TABLE
from tests.deploy.engines import assert_same_decisions
from tests.deploy.test_sql_decisions import scoped
from tests.deploy.test_sql_formulas import ROWS as RAW_ROWS
from tests.deploy.test_sql_formulas import generated_card
from tests.helpers import ROOT, RULES, SPLIT, book, need, run
from tests.refitting import edit

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.xdist_group("spark"),
    pytest.mark.filterwarnings("ignore:PySpark does not yet"),
]
LOOPBACK = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
OPTIONS = SPLIT | {"weight": "w.t", "segments": ["home"], "approve": 450}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    path = tmp_path_factory.mktemp("spark") / "loans.parquet"
    frame = book(9000).assign(
        **{"w.t": lambda f: 0.5 + f["amount"] / 9999, "opened": lambda f: f["opened"].dt.date}
    )
    frame.to_parquet(path)
    return path, frame


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    need("java")
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        for name, value in LOOPBACK.items():
            patch.setenv(name, value)
        settings = {
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.ui.showConsoleProgress": "false",
        }
        settings["spark.sql.warehouse.dir"] = str(tmp_path_factory.mktemp("warehouse"))
        # One core, since each starts a Python that loads the libraries. Tables are still split.
        session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.mark.slow
def test_written_numbers_score_as_they_do_in_memory(spark):
    frame = book(1000).fillna({"income": 30_000}).round({"income": 0, "usage": 2})
    card = sr.fit(frame, **SPLIT)
    written = frame[card.characteristics].assign(
        usage=frame["usage"].map("{:.0%}".format), income=frame["income"].map("${:,.0f}".format)
    )
    scored = card.score(spark.createDataFrame(written)).toPandas()
    assert scored["score"].tolist() == card.score(frame).tolist()


@pytest.mark.parametrize("counted", [False, True])
@pytest.mark.slow
def test_repeated_ids_and_counted_rows_are_as_in_memory(spark, data, counted):
    frame = data[1].assign(id=data[1]["id"] // (1 if counted else 4), n=data[1]["amount"] // 500)
    options = SPLIT | {"weight": "n", "weight_type": "frequency" if counted else "sampling"}
    local = sr.build(frame, **options)
    spread = sr.build(spark.createDataFrame(frame).repartition(3), **options)
    assert local.results.facts["split_by_loan" if counted else "design_effects"]
    assert spread.card.digest == local.card.digest
    for name in ("waterfall", "samples", "periods"):
        pd.testing.assert_frame_equal(spread.tables[name], local.tables[name], rtol=1e-6)


def test_the_same_pack_from_partitions(spark, data):
    path, frame = data
    options = OPTIONS | {
        "characteristics": {"burden": {"formula": "amount / income"}},
        "force_in": ["burden"],
        "exclusions": [{"when": "home = 'own' AND noise > 2", "reason": "Staff"}],
        "rules": RULES[:1],
    }
    local = sr.build(frame, **options)
    spread = sr.build(spark.read.parquet(str(path)).repartition(2), **options)
    assert spread.card.digest == local.card.digest
    assert spread.lineage["inputs"] == local.lineage["inputs"]
    assert spread.results.facts["ids"] == local.results.facts["ids"]
    for name, table in local.results.tables.items():
        pd.testing.assert_frame_equal(spread.tables[name], table, rtol=1e-8, atol=1e-8)
    np.testing.assert_allclose(
        spread.tables["coefficients"]["coefficient"],
        local.tables["coefficients"]["coefficient"],
        rtol=0,
        atol=1e-8,
    )


@pytest.mark.slow
def test_a_recalibration_is_as_in_memory(spark, data, built):
    path, frame = data
    local, spread = (
        sr.recalibrate(built.card, table, slope=True, weight="w.t")
        for table in (frame, spark.read.parquet(str(path)).repartition(2))
    )
    assert spread.card.digest == local.card.digest
    for name in ("recalibration", "recalibration_decisions"):
        pd.testing.assert_frame_equal(spread.tables[name], local.tables[name], rtol=1e-6)


@pytest.mark.slow
def test_an_open_fit_is_edited_on_spark(spark, data):
    path, frame = data
    settings = Settings().changed(**OPTIONS)
    table = spark.read.parquet(str(path)).repartition(2)
    with closing(OpenFit(open_sources(table, settings, None)[0])) as held:
        with pytest.raises(sr.ScorecardError, match="no bin holds"):
            edit(held, "home", ColumnSettings(merge={"missing": "boat"}))
        edited = edit(held, "income", ColumnSettings(cuts=(25_000, 41_234.5)))
    fresh = fit_card(open_sources(frame, held.book.settings, None)[0])
    assert edited.binned.candidates["income"].bins.cuts == (25_000, 41_234.5)
    assert edited.scaled.card.to_json() == fresh.scaled.card.to_json()


def test_scoring(spark, data, built):
    path, frame = data
    table = spark.read.parquet(str(path)).repartition(3)
    scored = built.card.decide(table).toArrow().to_pandas().sort_values("id")
    expected = built.card.decide(frame)
    assert scored["score"].tolist() == expected["score"].tolist()
    assert (
        scored["reason_1"].fillna("").tolist()
        == expected["reason_1"].astype(object).fillna("").tolist()
    )
    assert built.card.score(table).columns == [*frame.columns, "score"]


@pytest.mark.slow
def test_validating_and_the_commands(spark, data, built, written, tmp_path):
    path, frame = data
    table, expected = spark.read.parquet(str(path)).repartition(3), built.card.decide(frame)
    spread, local = (sr.validate(written, rows).tables["samples"] for rows in (table, frame))
    pd.testing.assert_frame_equal(spread, local)

    table.createOrReplaceTempView("applications")
    run(
        "score",
        written,
        "applications",
        "--spark",
        "local[2]",
        "--out",
        tmp_path / "scores.parquet",
    )
    assert (
        pd.read_parquet(tmp_path / "scores.parquet").sort_values("id")["score"].tolist()
        == expected["score"].tolist()
    )
    run(
        "build",
        path,
        "--spark",
        "local[2]",
        "--target",
        "bad",
        "--id",
        "id",
        "--no-pdf",
        "--out",
        tmp_path / "pack",
    )
    assert sr.load(tmp_path / "pack").digest == sr.build(frame, "bad", id="id").card.digest


def test_bad_input_on_an_executor_is_a_clear_error(spark, data):
    table = spark.read.parquet(str(data[0]))
    with pytest.raises(sr.ScorecardError, match="The weight 'noise' holds -"):
        sr.fit(table, "bad", weight="noise")
    with pytest.raises(sr.ScorecardError, match=r"no row order.*data\.id"):
        sr.build(table, "bad")


@pytest.mark.slow
def test_losing_an_executor_changes_nothing(data):
    need("java")
    path, frame = data
    script = [sys.executable, ROOT / "tests/reading/lose_an_executor.py", path, json.dumps(OPTIONS)]
    done = subprocess.run(
        script, env=os.environ | LOOPBACK, capture_output=True, text=True, timeout=400
    )
    assert done.returncode == 0, done.stderr[-3000:]
    found, local = json.loads(done.stdout.splitlines()[-1]), sr.fit(frame, **OPTIONS)
    assert found["killed"]
    assert found["digest"] == local.digest
    np.testing.assert_allclose(
        found["coefficients"], local.tables["coefficients"]["coefficient"], rtol=0, atol=1e-8
    )


@pytest.mark.slow
def test_nothing_imports_spark_unless_it_is_used(loans):
    code = f"import sys, scorecard_report as sr; sr.build({str(loans)!r}, 'bad')"
    code += "; print('pyspark' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_points_with_decimals_on_spark(spark, tmp_path):
    (tmp_path / "card.csv").write_text(TABLE)
    card, rows = sr.load(tmp_path / "card.csv"), spark.createDataFrame(pa.table(ROWS))
    rows.createOrReplaceTempView("applications")
    for scored in (card.decide(rows), spark.sql(card.sql("spark"))):
        assert sorted(float(row.score) for row in scored.collect()) == SCORES


@pytest.mark.slow
def test_the_spark_dialect_scores_as_the_card_does(spark, awkward):
    frame, pack = awkward
    card = sr.load(pack)
    spark.createDataFrame(pa.table(frame[["id", *card.characteristics]])).createOrReplaceTempView(
        "applications"
    )
    found = spark.sql((pack / "deploy/dialects/spark.sql").read_text(encoding="utf-8")).select(
        "id", "score"
    )
    assert [row.score for row in found.sort("id").collect()] == card.score(frame).tolist()
    assert (
        card.score(spark.table("applications")).sort("id").toArrow()["score"].to_pylist()
        == card.score(frame).tolist()
    )


@pytest.mark.slow
def test_the_spark_dialect_works_out_formulas_and_decides(spark, ruled):
    for card, table in [(generated_card(), pa.table(RAW_ROWS)), scoped(ruled.card)]:
        spark.createDataFrame(table).coalesce(1).createOrReplaceTempView("applications")
        found = spark.sql(card.sql("spark", decisions=True))
        rows = pd.DataFrame(found.collect(), columns=found.columns, dtype=object)
        assert_same_decisions(rows, card.decide(table))


@pytest.mark.slow
def test_with_no_id_there_is_no_cross_validation(spark, data):
    table = spark.read.parquet(str(data[0])).select("usage", "bad")
    assert sr.build(table, "bad", holdout=0).results.facts.cross_validation.not_run == "no_id"


@pytest.mark.slow
def test_stand_ins_and_proxies_on_spark(spark):
    frame = book(3000).drop(columns="opened").fillna({"income": 30_000})
    frame["sex"] = np.where((frame["home"] == "rent") ^ (frame["noise"] > 1), "F", "M")
    frame["c7"] = frame["sex"].map({"F": "p", "M": "q"})
    local, spread = (
        sr.build(data, "bad", id="id")
        for data in (frame, spark.createDataFrame(frame).repartition(3))
    )
    for name in ("protected_columns", "associations", "proxies"):
        pd.testing.assert_frame_equal(spread.tables[name], local.tables[name])


@pytest.mark.slow
def test_two_cards_compare_as_they_do_in_memory(spark, data):
    path, frame = data
    cards = [sr.fit(frame, **SPLIT, only=["usage", name]) for name in ("home", "income")]
    ours, theirs = (sr.compare(*cards, rows) for rows in (frame, spark.read.parquet(str(path))))
    assert "learnt from are left out" in theirs.conclusion
    for name, table in ours.tables.items():
        pd.testing.assert_frame_equal(theirs.tables[name], table)


@pytest.mark.slow
def test_a_challenger_and_a_trace_are_as_in_memory(spark, data, tmp_path):
    frame, declined = data[1][:3000], data[1][3000:3600].drop(columns="bad")
    table = spark.createDataFrame(pa.Table.from_pandas(frame)).repartition(2)
    load = {"characteristics": {"a.load": {"formula": "usage / income"}}, "force_in": ["a.load"]}
    made = sr.build(
        frame, **OPTIONS, **load, rejects=declined, challenger=True, challenger_rows=1000
    )
    book_on_spark, _ = open_sources(table, made.results.settings, None)
    binned = fit_with_rejects(*open_sources(frame, made.results.settings, declined)).without.binned
    for name, found in challenger_tables(book_on_spark, made.card.data, binned)[0].items():
        pd.testing.assert_frame_equal(found, made.results.tables[name], rtol=1e-9)
    pack = made.write(tmp_path / "pack", pdf=False)
    sr.trace(pack, table, tmp_path / "rows.parquet", rejects=declined)
    traced = pd.read_parquet(tmp_path / "rows.parquet"), sr.trace(pack, frame, rejects=declined)
    pd.testing.assert_frame_equal(
        *(x.sort_values(["id", "bad"], ignore_index=True) for x in traced)
    )
