"""Measure the product beside its peers, and print the tables of docs/benchmarks.md.

    python benchmarks/run.py [--data FOLDER] [PART ...]

The parts that need public data sets run only when --data names a folder that holds them.
"""

import argparse
import compileall
import os
import shutil
import statistics
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from unittest import mock

import books
import false_alarms
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import workbench
from contenders import timed
from machine import HERE, WORK, job, measured, our_command, python_of

import scorecard_report as sr
from scorecard_report.binning.quantile import summed
from scorecard_report.binning.search import best_cuts
from scorecard_report.binning.woe import Totals
from scorecard_report.deploy.scores import scored_tables, write_scores
from scorecard_report.fitting.fit import NothingUsable
from scorecard_report.settings.model import Binning

MILLION = 1_000_000
FIT = {"target": "bad", "special": [books.SPECIAL], "exclude": books.ROLE_COLUMNS}
BUILD = ("--target", "bad", "--id", "loan_id", "--date", "opened", "--special", books.SPECIAL)


def show(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names):
    show(*names)
    show("---", *["--:"] * (len(names) - 1))


def book(rows=MILLION, columns=50):
    return books.synthetic_file(WORK, rows, columns)


def contest(name, tool, *arguments):
    return job("ours" if tool == "ours" else "peers", name, tool, *arguments)


def panel(data):
    header(
        "Data",
        "Our Gini",
        "optbinning's",
        "Our slope",
        "optbinning's",
        "toad's",
        "Our characteristics",
        "optbinning's",
        "Our wrong signs",
    )
    rows = {}
    for name in books.PANEL if data else ():
        found = [contest("panel", tool, data / name) for tool in ("ours", "optbinning", "toad")]
        figures = (
            ("gini", found[:2]),
            ("slope", found),
            ("characteristics", found[:2]),
            ("wrong_signs", found[:1]),
        )
        rows[name.split(".")[0]] = [tool[key] for key, tools in figures for tool in tools]
    if rows:
        rows["**Mean**"] = np.mean(list(rows.values()), axis=0)
    for name, row in rows.items():
        show(name, *map(format, row, (*[".4f"] * 2, *[".2f"] * 3, ".1f", ".1f", "g")))


def findings(data):
    sizes, seeds = (8000, 50_000), 100
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        found = list(pool.map(partial(false_alarms.simulate, seeds=seeds), sizes))
    header(
        "Finding", "False alarms, build", "False alarms, validation", "Planted trouble", "Caught"
    )

    def shares(kind, code):
        runs = (one["caught"]["runs"] if kind == "caught" else seeds for one in found)
        return ", ".join(f"{one[kind][code] / n:.0%}" for one, n in zip(found, runs, strict=True))

    seen = {code for one in found for kind in ("build", "validation") for code in one[kind]}
    for code in [*false_alarms.PLANTED, *sorted(seen - {*false_alarms.PLANTED, "any"}), "any"]:
        trouble = false_alarms.PLANTED.get(code)
        planted = (trouble[0], shares("caught", code)) if trouble else ("", "")
        name = "**Any**" if code == "any" else f"`{code}`"
        show(name, shares("build", code), shares("validation", code), *planted)


def fit(data):
    header("Work", "Ours", "optbinning", "toad", "Gini: ours, optbinning, toad")
    for rows, columns, path, held in (
        (700_000, 50, book(), 300_000),
        (70_000, 50, book(), 300_000),
        (100_000, 500, book(130_000, 500), 30_000),
    ):
        ours, *peers = found = [
            contest("speed", tool, path, rows, held) for tool in ("ours", "optbinning", "toad")
        ]
        lines = {"fit": f"`fit`, {rows:,} × {columns}", "score": f"`card.score`, {held:,} rows"}
        for key in ("fit", "score") if rows == 700_000 else ("fit",):
            ratios = (f"{peer[key]:.2f} s ({peer[key] / ours[key]:.1f}×)" for peer in peers)
            ginis = ", ".join(f"{each['gini']:.4f}" for each in found) if key == "fit" else ""
            show(lines[key], f"{ours[key]:.3f} s", *ratios, ginis)


def edit(data):
    roles = {"target": "bad", "id": "loan_id", "date": "opened", "special": [books.SPECIAL]}
    path, levels = WORK / "edited.toml", WORK / "levels.parquet"
    header("Book", "`fit`", "Bins drawn", "Card drawn", "Share of `fit`", "Memory", "A build's")
    for rows, columns in ((100_000, 50), (MILLION, 50), (200_000, 2000)):
        with workbench.sitting(path, book(rows, columns), roles) as held:
            bins, card = held.move_a_cut()
            shown, first_page = held.page.inner_text("#digest"), held.open()
            measuring = held.rest()
        whole, fitted = timed(lambda: sr.fit(path), 3 if columns < 100 else 1)
        assert fitted.digest == shown
        built = our_command("build", path, "--out", WORK / "pack", "--no-pdf")[1]
        times = (f"{x:.2f} s" for x in (whole, bins, card))
        memory = (f"{x:.2f} GB" for x in (held.peak, built))
        show(f"{rows:,} × {columns:,}", *times, f"{card / whole:.2f}", *memory)
        print(f"Candidates: drawn in {first_page:.2f} s, all measured {measuring:.1f} s later")
    frame = pd.read_parquet(book())
    shops = np.random.default_rng(0).integers(0, 5000, len(frame)) + 5000 * (
        frame["number_1"] > 1e4
    )
    frame.assign(shop="shop " + shops.astype(str)).to_parquet(levels)
    with workbench.sitting(path, levels, roles) as held:
        opening = held.open("?view=column&name=shop")
        bins, card = held.times([{"selector": "#join-0"}] * 2)
    print(f"10,000 levels: opened in {opening:.2f} s; bins in {bins:.2f} s, card in {card:.2f} s")


def pack(data):
    header("Whole pack, as a process", "Ours", "bayesrisk", "Ratio")
    cases = {
        "1,000,000 × 50": (book(), "bad", "loan_id", BUILD, pq.read_schema(book()).names[2:-1])
    }
    if data:
        path, target = data / "taiwan_default.csv", "default_payment_next_month"
        features = list(pd.read_csv(path, nrows=0))[1:-1]
        cases = {
            "Taiwan": (path, target, "ID", ("--target", target, "--id", "ID"), features)
        } | cases
    for name, (path, target, key, options, features) in cases.items():
        shutil.rmtree(WORK / "theirs", ignore_errors=True)
        ours = our_command("build", path, *options, "--out", WORK / "pack")
        theirs = measured(
            python_of("bayesrisk"),
            HERE / "bayesrisk_pack.py",
            path,
            target,
            key,
            WORK / "theirs",
            *features,
        )
        show(
            name,
            *(f"{s:.1f} s, {gb:.2f} GB" for s, gb in (ours, theirs)),
            f"{theirs[0] / ours[0]:.1f}×",
        )
    print(f"`demo --no-pdf`: {statistics.median(_demo() for _ in range(3)):.1f} s")


def _demo():
    shutil.rmtree(WORK / "demo", ignore_errors=True)
    return our_command("demo", "--out", WORK / "demo", "--no-pdf")[0]


def scale(data):
    header("Command, as a process", "Time", "Against the first", "Peak memory")
    text, card = book().with_suffix(".csv"), WORK / "pack"
    if not text.exists():
        pyarrow.csv.write_csv(pq.read_table(book()), text)
    large, first = book(10 * MILLION), None
    for name, arguments in {
        "`build`, 1,000,000 × 50, Parquet": ("build", book(), *BUILD, "--out", card),
        "`build`, 1,000,000 × 50, CSV": ("build", text, *BUILD, "--out", card),
        "`build`, 200,000 × 2,000, Parquet": ("build", book(200_000, 2000), *BUILD, "--out", card),
        "`build`, 10,000,000 × 50, Parquet": ("build", large, *BUILD, "--out", card),
        "`validate`, 10,000,000 × 50, Parquet": (
            "validate",
            card,
            large,
            "--out",
            WORK / "validation",
        ),
        "`score`, 10,000,000 × 50, Parquet": (
            "score",
            card,
            large,
            "--out",
            WORK / "scores.parquet",
        ),
        "`score`, 1,000,000 × 50, Parquet": (
            "score",
            card,
            book(),
            "--out",
            WORK / "scores.parquet",
        ),
        "`score`, 1,000,000 × 50, CSV": ("score", card, text, "--out", WORK / "scores.csv"),
    }.items():
        seconds, memory = our_command(*arguments)
        first = first or seconds
        show(name, f"{seconds:.1f} s", f"{seconds / first:.2f}", f"{memory:.2f} GB")


def features(data):
    header("Work, in Python", "Time", "Against")
    frame, rng = pd.read_parquet(book())[:700_000], np.random.default_rng(0)
    usual, card = timed(lambda: sr.fit(frame, **FIT), 3)
    show("`fit`, 700,000 × 50, text as pandas stores it", f"{usual:.2f} s", "")
    postcodes = pd.Series(rng.integers(0, 10_000, len(frame))).map("P{}".format)
    for name, rows, options in (
        ("with weights", frame.assign(w=rng.uniform(0.5, 5, len(frame))), {"weight": "w"}),
        ("ChiMerge", frame, {"method": "chimerge"}),
        ("equal-frequency bins", frame, {"method": "quantile"}),
        ("with a column of 10,000 levels", frame.assign(postcode=postcodes), {}),
    ):
        seconds, _ = timed(lambda rows=rows, options=options: sr.fit(rows, **FIT, **options), 3)
        show(f"The same, {name}", f"{seconds:.2f} s", f"{seconds / usual:.2f} of the first")
    show(
        "`card.score`, one row", f"{1000 * timed(lambda: card.score(frame[:1]), 99)[0]:.1f} ms", ""
    )

    def score():
        source = card.source(book())
        write_scores(
            scored_tables(card.data, source, "loan_id", False), WORK / "scores.parquet", source
        )

    ours, output = timed(score, 3)[0], pq.read_table(WORK / "scores.parquet")
    floor, _ = timed(
        lambda: (pq.read_table(book()), pq.write_table(output, WORK / "copy.parquet")), 3
    )
    against = f"{ours / floor:.2f} of reading the file and writing the same output"
    show("`score` with reasons, 1,000,000 × 50, Parquet", f"{ours:.2f} s", against)


def formulas(data):
    header("1,000,000 × 50", "From ready columns", "From five formulas", "Added")
    raw = pd.read_parquet(book())
    a, b, c, d, e, f = (raw[f"number_{i}"] for i in (1, 3, 6, 8, 9, 11))
    made = {
        "ratio": ("12 * number_1 / number_9", 12 * a / e),
        "gap": ("number_8 - number_3", d - b),
        "capped": ("LEAST(COALESCE(number_11, 0), 3) * number_6", f.fillna(0).clip(upper=3) * c),
        "both": ("number_6 > 50 AND number_3 > 0", (c > 50) & (b > 0)),
        "pair": ("text_0 || '/' || text_5", raw["text_0"] + "/" + raw["text_5"]),
    }
    ready = raw.assign(**{name: column for name, (_, column) in made.items()})
    stated = {name: {"formula": text} for name, (text, _) in made.items()}
    times = []
    for frame, own in ((ready, {}), (raw, stated)):
        fit = partial(sr.fit, frame, **FIT, force_in=list(made), characteristics=own)
        fit_seconds, card = timed(fit, 7)
        card.save(WORK / "model.json")
        frame.to_parquet(WORK / "rows.parquet")
        score = ("score", WORK / "model.json", WORK / "rows.parquet", "--out", WORK / "out.parquet")
        command = np.median([our_command(*score)[0] for _ in range(7)])
        times.append((fit_seconds, timed(partial(card.score, frame), 15)[0], command))
    for name, without, with_ in zip(("`fit`", "`card.score`", "`score`"), *times, strict=True):
        show(name, f"{without:.2f} s", f"{with_:.2f} s", f"{with_ / without - 1:.0%}")


def noise(data):
    header("Rows of pure noise", "Seeds", "Mean let in, of 50", "Most", "Seeds with none")
    for rows in (1000, 20_000):
        admitted = []
        for seed in range(200):
            rng = np.random.default_rng(seed)
            frame = books.synthetic_block(seed, rows, 50).assign(
                bad=rng.random(rows) < rng.uniform(0.05, 0.3)
            )
            try:
                admitted.append(len(sr.fit(frame, **FIT).characteristics))
            except NothingUsable:
                admitted.append(0)
        show(
            f"{rows:,}", len(admitted), f"{np.mean(admitted):.2f}", max(admitted), admitted.count(0)
        )


def optimality(data):
    header("Problems", "Our IV is higher", "Equal within 1e-6", "optbinning's is higher")
    frame, problems, ours = books.synthetic_block(0, 20_000, 20), [], []
    for name in frame.filter(like="number"):
        counts = pd.crosstab(pd.qcut(frame[name], 20, duplicates="drop"), frame["bad"]).to_numpy()
        totals = Totals(*[counts.sum(axis=0).astype(float)] * 2, counts.sum())
        for trend in ("ascending", "descending", "peak", "valley", None):
            rules = Binning(
                objective="iv", trend=trend or "none", max_bins=6, min_share=0.07, bin_penalty=0
            )
            goods, bads = (summed(counts, best_cuts(counts, totals, rules)) / totals.weighted).T
            ours.append((goods - bads) @ np.log(goods / bads))
            problems.append((counts.tolist(), trend, rules.max_bins, rules.min_share))
    gap = np.array(ours) - job("peers", "optbinning_iv", problems)
    show(len(gap), (gap > 1e-6).sum(), (np.abs(gap) <= 1e-6).sum(), (gap < -1e-6).sum())


def conversion(data):
    header("Card converted from", "Rows", "Scores that differ")
    path = book(20_000, 20)
    for tool, theirs in job("peers", "convert", path, WORK).items():
        show(tool, f"{len(theirs):,}", (sr.load(WORK / f"{tool}.csv").score(path) != theirs).sum())


def spark(data):
    from pyspark.sql import SparkSession

    from scorecard_report.reading import spark as engine

    header(
        "`build` on Spark, `local[2]`, no documents",
        "Time",
        "Passes over the table",
        "Passes over cached codes",
        "Same card",
    )
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    quiet = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.memory": "3g",
    }
    session = SparkSession.builder.master("local[2]").config(map=quiet).getOrCreate()
    options = {"target": "bad", "id": "loan_id", "date": "opened", "special": [books.SPECIAL]}
    for rows in (MILLION, 10 * MILLION):
        table = session.read.parquet(str(book(rows)))
        spies = [(engine.SparkSource, "_selected"), (engine._KeptOnSpark, "add_up")]
        over_table, over_cache = (
            mock.patch.object(*spy, autospec=True, side_effect=getattr(*spy)) for spy in spies
        )
        with over_table as reads, over_cache as rereads:
            seconds, spread = timed(lambda table=table: sr.build(table, **options))
        same = spread.card.digest == sr.build(book(rows), **options).card.digest
        show(
            f"{rows:,} × 50",
            f"{seconds:.0f} s",
            reads.call_count,
            rereads.call_count,
            "yes" if same else "NO",
        )
    session.stop()


PARTS = {
    part.__name__: part
    for part in (
        panel,
        findings,
        noise,
        optimality,
        conversion,
        fit,
        edit,
        features,
        formulas,
        pack,
        scale,
        spark,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--data", type=Path, help="the folder of public data sets")
    arguments = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    compileall.compile_dir(Path(sr.__file__).parent, quiet=1)  # as pip did for the peers
    warnings.simplefilter("ignore")
    print(
        f"{os.cpu_count()} cores, pandas {pd.__version__}, NumPy {np.__version__}, "
        f"Arrow {pa.__version__}"
    )
    for name in arguments.parts or PARTS:
        print(f"\n## {name}\n")
        PARTS[name](arguments.data and arguments.data.resolve())
