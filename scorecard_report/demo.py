"""A synthetic book of personal loans. No real person or lender is behind any row."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from scipy.special import gammainc, gammaincinv

from scorecard_report.documents.location import templates_folder
from scorecard_report.errors import ScorecardError

ROWS = 60_000
SEED = 7
AS_OF = np.datetime64("2025-12-31")  # when the statuses were read


def write_demo(folder: Path) -> Path:
    """Write the data and the settings, unless they are there: the user may have edited them."""
    data, settings = folder / "synthetic_loans.csv", folder / "scorecard.toml"
    folder.mkdir(parents=True, exist_ok=True)
    if settings.exists() and data.name.encode() not in settings.read_bytes():
        raise ScorecardError(
            f"{settings} is not the demo's, and was left as it is. Choose another --out."
        )
    if not data.exists():
        data.write_bytes(_as_csv(demo_book()))
    if not settings.exists():
        settings.write_bytes((templates_folder() / "settings/demo.toml").read_bytes())
    return settings


def _as_csv(book: pd.DataFrame) -> bytes:
    """Arrow writes it twenty times as fast as pandas."""
    days = {name: book[name].astype("date32[pyarrow]") for name in book.select_dtypes("datetime")}
    text, plain = io.BytesIO(), csv.WriteOptions(include_header=False, quoting_style="none")
    csv.write_csv(pa.table(book.assign(**days)), text, plain)
    return (",".join(book.columns) + "\n").encode() + text.getvalue()


def demo_book(rows: int = ROWS, seed: int = SEED) -> pd.DataFrame:
    """Two and a half years of loans. Late on, brokers bring in more of them, at higher debt."""
    rng = np.random.default_rng(seed)
    day = np.sort(rng.integers(0, 912, rows))
    late = np.clip((day - 600) / 312, 0, 1)
    care, means = rng.standard_normal((2, rows))  # unseen traits that tie the columns together

    def noise(share: float = 1.0) -> np.ndarray:
        return share * rng.standard_normal(rows)

    def pick(levels: list[str], score: np.ndarray, shares: list[float]) -> np.ndarray:
        return np.array(levels)[np.digitize(score, np.quantile(score, np.cumsum(shares)[:-1]))]

    age = np.clip(np.round(20 + rng.gamma(4, 5.2, rows) + 2 * means), 19, 84)
    income = np.round(np.exp(10.55 + 0.28 * means + noise(0.3)), -2)
    debt = np.round(np.clip(27 - 3 * means - 2 * care + 7 * late + noise(10), 0, 85), 1)
    usage = np.round(100 / (1 + np.exp(0.6 + 0.6 * care + noise(1.15))))
    searches = rng.poisson(np.exp(-0.1 - 0.3 * care))
    in_job = np.round(np.minimum(rng.gamma(1.4, 45, rows) * np.exp(0.2 * means), (age - 17) * 12))
    history = np.round(np.clip((age - 18) * 7 + 12 * care + noise(40), 3, 600))
    arrears = np.where(care + noise(1.2) < -1.15, np.floor(rng.gamma(1.5, 14, rows)) + 1, -999)
    homes = ["Renting", "With family", "Mortgage", "Owned outright"]
    home = pick(homes, means + age / 18 + noise(1.2), [0.36, 0.11, 0.41, 0.12])
    purposes = ["Car", "Home improvement", "Debt consolidation", "Holiday", "Wedding", "Business"]
    purpose = rng.choice(purposes, rows, p=[0.3, 0.22, 0.29, 0.09, 0.05, 0.05])
    channel = np.where(
        rng.random(rows) < 0.14 + 0.3 * late, "Broker", rng.choice(["Branch", "Online"], rows)
    )
    no_income = rng.random(rows) < 0.06
    bureau = (
        0.014 * (usage - 40)
        + 0.22 * np.minimum(searches, 5)
        + np.where(arrears > 0, 0.35 + 1.1 * np.exp(-np.abs(arrears) / 14), 0)
        - 0.3 * np.log(history / 120)
    )
    application = (
        0.028 * (debt - 27)
        - 0.24 * np.log1p(in_job / 12)
        + np.where(no_income, 0.5, -0.55 * np.log(income / 38_000))
        + pd.Series(home).map(dict(zip(homes, (0.3, 0.2, -0.15, -0.45), strict=True))).to_numpy()
        + pd.Series(purpose)
        .map(dict(zip(purposes, (-0.25, -0.2, 0.25, 0.1, 0, 0.6), strict=True)))
        .to_numpy()
        + 0.4 * (channel == "Broker")
    )
    bad = rng.random(rows) < 1 / (1 + np.exp(4.55 - bureau - application))
    unsettled = rng.random(rows) < 0.015
    opened = np.datetime64("2022-07-01") + day.astype("timedelta64[D]")
    return pd.DataFrame(
        {
            "loan_id": [f"SYN{i:06}" for i in range(1, rows + 1)],
            "opened": opened,
            "amount": np.clip(np.round(np.exp(8.9 + 0.15 * means + noise(0.55)), -2), 1000, 40_000),
            "status": np.where(bad, "Defaulted", np.where(unsettled, "In arrears", "Repaid")),
            "current_score": np.round(520 - 38 * (bureau + 0.3 * application + noise(0.7))),
            "annual_income": np.where(no_income, np.nan, income),
            "debt_to_income": debt,
            "card_utilisation": usage,
            "credit_searches": searches,
            "months_since_arrears": arrears,
            "months_in_job": in_job,
            "months_of_credit_history": history,
            "housing": home,
            "purpose": purpose,
            "channel": channel,
            "term_months": rng.choice([24, 36, 48, 60], rows),
            "region": rng.choice(["North", "South", "East", "West"], rows),
            "age": age,
            "sex": rng.choice(["Female", "Male"], rows),
            # Drawn last, so that the other columns do not depend on it.
            "defaulted_on": _default_dates(opened, bad, rng),
        }
    )


def _default_dates(opened: np.ndarray, bad: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Defaults start after 90 days and peak at about six months. All came before `AS_OF`."""
    first, shape, scale = 90, 2, 60
    reach = gammainc(shape, ((AS_OF - opened[bad]).astype(int) - first) / scale)
    days = first + scale * gammaincinv(shape, reach * rng.random(len(reach)))
    dates = np.full_like(opened, "NaT")
    dates[bad] = opened[bad] + days.astype("timedelta64[D]")
    return dates
