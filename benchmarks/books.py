"""The data of the benchmarks: synthetic books of any size, and a panel of public data sets."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

BLOCK = 250_000
SPECIAL = -999
ROLE_COLUMNS = ["loan_id", "opened"]
PANEL = {  # the target, its bad value, special codes, and columns that are not predictors
    "german_credit.csv": ("creditability", "bad", [], "personal_status_and_sex"),
    "taiwan_default.csv": ("default_payment_next_month", 1, [], "ID"),
    "hmeq.csv": ("BAD", 1, [], ""),
    "heloc.csv": ("RiskPerformance", "Bad", [-7, -8, -9], ""),
    "give_me_some_credit.csv.gz": ("SeriousDlqin2yrs", 1, [], "Unnamed: 0"),
    "lending_club_2016.csv": ("Class", "bad", [], ""),
    "lending_club_2018.csv.gz": (
        *("loan_status", 1, []),
        "id,issue_d,emp_title,zip_code,grade.1,sub_grade.1,"
        "total_rec_late_fee,last_pymnt_amnt,last_pymnt_amnt.1",
    ),
    "auto_accepts.csv": ("bad", 1, [], "app_id,weight"),
}


def synthetic_block(first: int, rows: int, columns: int) -> pd.DataFrame:
    """One column in five is text. 24 columns carry risk, and all share six hidden traits."""
    rng, fixed = np.random.default_rng([11, first]), np.random.default_rng(11)
    traits, risk, table = rng.standard_normal((6, rows)), np.full(rows, -3.1), {}
    risky = set(fixed.choice(columns, min(24, columns), replace=False))
    for i in range(columns):
        z = 0.55 * traits[i % 6] + 0.835 * rng.standard_normal(rows)
        slope = fixed.uniform(0.15, 0.45) * fixed.choice([-1, 1]) * (i in risky)
        risk += slope * (np.abs(z) - 0.8 if i % 9 == 0 else np.clip(z, -1.8, 1.8))
        if i % 5 == 0:
            levels = np.array([f"group {k}" for k in range((4, 8, 15, 40)[i // 5 % 4])])
            table[f"text_{i}"] = levels[
                np.clip((z + 2.5) / 5 * len(levels), 0, len(levels) - 1).astype(int)
            ]
            continue
        shapes = (
            z,
            np.round(np.exp(9.5 + 0.6 * z), 2),
            np.round(45 + 12 * z),
            np.floor(np.exp(0.9 * z)),
        )
        values = shapes[i % 4]
        values[rng.random(rows) < (0.15 if i % 3 == 1 else 0)] = np.nan
        values[rng.random(rows) < (0.05 if i % 10 == 2 else 0)] = SPECIAL
        table[f"number_{i}"] = values
    days = rng.integers(0, 1000, rows).astype("timedelta64[D]")
    roles = {"loan_id": first + np.arange(rows), "opened": np.datetime64("2022-03-01") + days}
    return pd.DataFrame({**roles, **table, "bad": (rng.logistic(size=rows) < risk).astype("int8")})


def synthetic_file(folder: Path, rows: int, columns: int) -> Path:
    path = folder / f"synthetic_{rows}_{columns}.parquet"
    if not path.exists():
        blocks = (synthetic_block(i, min(BLOCK, rows - i), columns) for i in range(0, rows, BLOCK))
        first = pa.table(next(blocks))
        with pq.ParquetWriter(path.with_suffix(".partial"), first.schema) as writer:
            writer.write_table(first)
            for block in blocks:
                writer.write_table(pa.table(block))
        path.with_suffix(".partial").rename(path)
    return path


def panel_book(path: Path) -> tuple[pd.DataFrame, list[int]]:
    target, bad, special, others = PANEL[path.name]
    frame = pd.read_csv(path)
    outcome = (frame.pop(target) == bad).astype(int)
    return frame.drop(columns=list(filter(None, others.split(",")))).assign(bad=outcome), special


def five_folds(frame: pd.DataFrame) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    fold = np.random.RandomState(0).permutation(len(frame)) % 5
    return [(frame[fold != k], frame[fold == k]) for k in range(5)]
