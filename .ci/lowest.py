"""Use each dependency that the demo does not, so that CI tries its lowest declared version."""

import os
import sys
from pathlib import Path
from threading import Thread
from urllib.request import ProxyHandler, build_opener

import pyreadstat
from pyspark.sql import SparkSession

import scorecard_report as sr
from scorecard_report.demo import demo_book
from scorecard_report.estimators import ScorecardClassifier
from scorecard_report.workbench.server import WorkbenchServer
from scorecard_report.workbench.state import Workbench

book = demo_book(3000)
TARGET, ID = "bad", "loan_id"
bad = (book["status"] == "Defaulted").astype(int)
book = book[[ID, "opened", "debt_to_income", "housing"]].assign(bad=bad, town="Köln")
card = sr.fit(book, TARGET, id=ID)

book.to_csv("a.csv", index=False, encoding="cp1252")
book.to_excel("a.xlsx", index=False)
book.to_parquet("a.parquet", coerce_timestamps="us")
pyreadstat.write_sav(book, "a.sav")
scores = card.score(book).tolist()
for name in ("a.csv", "a.xlsx", "a.parquet", "a.sav"):
    assert card.score(name).tolist() == scores, name

sr.build(book, TARGET, id=ID).write("pack", pdf=False)
sr.export("pack", "a.docx", language="zh")

Path("a.toml").write_text(f'[data]\npath = "a.parquet"\ntarget = "{TARGET}"')
server = WorkbenchServer(Workbench(Path("a.toml"), Path("edited")))
serving = Thread(target=server.run)
serving.start()
try:
    assert b"<main" in build_opener(ProxyHandler({})).open(server.address).read()
finally:
    server.stop()
serving.join()

features = book[card.characteristics]
assert len(ScorecardClassifier().fit(features, bad).predict(features)) == len(book)

os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1"  # too short a run to repay compiling
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
table = spark.read.parquet("a.parquet")
assert sr.build(table, TARGET, id=ID).card.digest == sr.build(book, TARGET, id=ID).card.digest
assert card.score(table).sort(ID).toArrow()["score"].to_pylist() == scores
spark.stop()
