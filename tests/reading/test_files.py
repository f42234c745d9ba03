"""The same table gives the same card, however it was saved."""

import gzip
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest

import scorecard_report as sr
from tests.helpers import ROLES, SPLIT, book, from_counts

pytestmark = pytest.mark.usefixtures("no_folds")

FRAME = book(3000).assign(
    home=lambda f: f["home"].replace("own", "propriété"),
    opened=lambda f: f["opened"].to_numpy().astype("datetime64[M]").astype("datetime64[s]"),
)


def essence(data, **options):
    pack = sr.build(data, **SPLIT | options)
    card = pack.card.points[["kind", "lower", "upper", "value", "points"]].astype(str)
    return card.to_numpy().tolist(), pack.tables["periods"][
        ["period", "rows", "bads"]
    ].to_numpy().tolist()


@pytest.fixture(scope="module")
def clean():
    return essence(FRAME)


def fitted(data):
    """Much less work than `essence`, for variants that do not bear on the dates."""
    card = sr.fit(data, **SPLIT)
    points = card.points[["kind", "lower", "upper", "value", "points"]].astype(str)
    return points.to_numpy().tolist(), card.tables["bins"][["goods", "bads"]].to_numpy().tolist()


@pytest.fixture(scope="module")
def clean_fit():
    return fitted(FRAME)


def text(frame=FRAME, **options):
    return frame.to_csv(index=False, **options)


def dated(form):
    return text(FRAME.assign(opened=FRAME["opened"].dt.strftime(form).str.upper()))


def spelt(column, form):
    return text(FRAME.assign(**{column: FRAME[column].map(form, na_action="ignore")}))


TEXTS = {
    **{f"separator {s!r}": text(sep=s) for s in ";\t| "},
    **{f"line end {e!r}": text(lineterminator=e) for e in ("\r\n", "\r")},
    **{f"missing {m}": text(na_rep=m) for m in ("NULL", "NA", "?", ".", "n/a", " ")},
    **{
        f"date {f}": dated(f)
        for f in ("%Y/%m/%d", "%b-%Y", "%d%b%Y", "%Y%m", "%Y-%m-%dT%H:%M:%S", "%B %d, %Y")
    },
    "decimal commas": text(sep=";", decimal=","),
    "title": 'Loans, as at year end\n"Source: warehouse"\n\n' + text(),
    "padded title": "Loans,,,,,,,,\n,,,,,,,,\n" + text(),
    "separator line": "sep=;\n" + text(sep=";"),
    "empty rows": text().replace("\n1100,", "\n\n,,,,,,,,\n  \n1100,") + "\n,,,,,,,,\n",
    "stray spaces": text().replace(",", " , "),
    "upper-case header": text(FRAME.rename(columns=str.upper)),
    "labels": text(FRAME.assign(bad=np.where(FRAME["bad"], ["Bad", "BAD ", "bad"] * 1000, "Good"))),
    "percent": spelt("usage", "{}%".format),
    "currency": spelt("income", "${:,.2f}".format),
    "spaced thousands": spelt("income", lambda x: f"{x:,.0f} €".replace(",", "\u00a0")),
    "brackets": spelt("arrears", lambda x: f"({-x:g})" if x < 0 else f"{x:g}"),
}


@pytest.mark.parametrize("variant", TEXTS)
def test_text_as_people_type_it(variant, clean, clean_fit, tmp_path):
    (tmp_path / "a.csv").write_bytes(TEXTS[variant].encode())
    if variant.startswith("date") or variant in ("empty rows", "stray spaces"):
        assert essence(tmp_path / "a.csv") == clean
    else:
        assert fitted(tmp_path / "a.csv") == clean_fit


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("folder/loans.csv", text())


def workbook(path):
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"Read me": ["Notes"]}).to_excel(writer, sheet_name="Notes")
        FRAME.to_excel(writer, sheet_name="Loans", index=False, startrow=3, startcol=1)
        writer.sheets["Loans"].write("A1", "Loan book")


BY_DAY = FRAME.assign(opened=FRAME["opened"].dt.date)
WRITERS = {
    **{
        f"{e}.txt": lambda p, e=e: p.write_bytes(text().encode(e))
        for e in ("utf-8-sig", "utf-16", "cp1252")
    },
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(text().encode())),
    "a.zip": zipped,
    "a.parquet": lambda path: FRAME.set_axis(FRAME.index[::-1] * 3).to_parquet(
        path, row_group_size=700
    ),
    "folder": lambda path: FRAME.to_parquet(path, partition_cols=["bad"]),
    "a.xlsx": workbook,
    "a.dta": lambda path: pyreadstat.write_dta(BY_DAY, path),
    "a.sav": lambda path: pyreadstat.write_sav(BY_DAY, path),
    "a.xpt": lambda path: pyreadstat.write_xport(BY_DAY, path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats(name, clean, clean_fit, tmp_path):
    WRITERS[name](tmp_path / name)
    if name.endswith((".txt", ".gz", ".zip")):
        assert fitted(tmp_path / name) == clean_fit
    else:
        assert essence(tmp_path / name) == clean


FRAMES = {
    "object": lambda: FRAME.astype(object),
    "category": lambda: FRAME.astype({"home": "category", "usage": "category", "bad": "category"}),
    "nullable": FRAME.convert_dtypes,
    "arrow-backed": lambda: FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "decimal": lambda: FRAME.assign(usage=[Decimal(str(x)) for x in FRAME["usage"]]),
    "numbers as text": lambda: FRAME.astype({"usage": str, "id": str}),
    "numbers and text mixed": lambda: FRAME.assign(
        income=FRAME["income"].astype(object).fillna("NA")
    ),
    "time zone": lambda: FRAME.assign(opened=FRAME["opened"].dt.tz_localize("Asia/Tokyo")),
    "periods": lambda: FRAME.assign(opened=FRAME["opened"].dt.to_period("M")),
    "arrow": lambda: pa.table(FRAME),
    "polars": lambda: pl.from_pandas(FRAME),
    "polars categorical": lambda: pl.from_pandas(FRAME).with_columns(
        pl.col("home").cast(pl.Categorical)
    ),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_column_types(kind, clean, clean_fit):
    if kind in ("object", "arrow-backed", "time zone", "periods", "polars"):
        assert essence(FRAMES[kind]()) == clean
    else:
        assert fitted(FRAMES[kind]()) == clean_fit


def test_the_callers_frame_and_index_are_respected():
    frame = FRAME.iloc[::-1].set_axis([7] * len(FRAME))
    copy, card = frame.copy(deep=True), sr.fit(FRAME, **ROLES)
    assert sr.fit(frame, **ROLES).digest == card.digest
    scores = card.score(frame)
    assert scores.index.equals(frame.index)
    assert scores.tolist() == card.score(FRAME).tolist()[::-1]
    assert card.score(frame[:0]).tolist() == []
    pd.testing.assert_frame_equal(frame, copy)


def test_bands_made_by_pandas_are_levels():
    found = sr.bin_column(FRAME.assign(x=pd.cut(FRAME["usage"], [0, 0.5, 1])), "x", "bad")
    assert found.groups == (("(0.0, 0.5]",), ("(0.5, 1.0]",))


def test_chinese_headers_in_gbk(tmp_path):
    names = {"income": "收入", "usage": "信用卡负债", "bad": "违约", "home": "住房"}
    (tmp_path / "a.csv").write_bytes(text(FRAME[list(names)].rename(columns=names)).encode("gbk"))
    assert set(sr.fit(tmp_path / "a.csv", "违约").characteristics) == {"收入", "信用卡负债", "住房"}


@pytest.mark.parametrize(
    ("encoding", "level"),
    [
        ("gbk", "北京市"),
        ("gbk", "本科"),
        ("cp1252", "Müller"),
        ("cp1252", "€5"),
        ("utf-8", "℃✅㎡№违é"),
    ],
)
def test_a_rare_level_is_all_that_shows_the_encoding(encoding, level, tmp_path):
    frame = FRAME.assign(
        home=FRAME["home"].replace("propriété", "own").mask(FRAME.index % 100 == 34, level)
    )
    (tmp_path / "a.csv").write_bytes(text(frame).encode(encoding))
    assert level in sr.fit(tmp_path / "a.csv", **ROLES).points["value"].tolist()


def test_variable_labels_become_labels(tmp_path):
    pyreadstat.write_sav(
        FRAME, tmp_path / "a.sav", column_labels={"usage": "Use of the card limit"}
    )
    assert "Use of the card limit" in [
        term.label for term in sr.fit(tmp_path / "a.sav", **ROLES).data.terms
    ]


@pytest.mark.parametrize("levels", [["True", "01", "1", "1.0"], ["00123", "123", "0123", "45"]])
def test_codes_keep_their_spelling_and_a_row_scores_the_same_alone(levels, tmp_path):
    from_counts([(500, 10), (400, 40), (300, 90), (200, 160)], levels).to_csv(
        tmp_path / "a.csv", index=False
    )
    card = sr.fit(tmp_path / "a.csv", "bad")
    assert card.data.terms[0].groups == tuple((level,) for level in levels)
    for level, points in zip(levels, card.data.terms[0].points, strict=False):
        (tmp_path / "one.csv").write_text(f"x\n{level}\n")
        assert card.score(tmp_path / "one.csv").tolist() == [card.data.base_points + points]


def test_a_few_odd_cells_never_make_numbers_categories(tmp_path):
    frame = FRAME.astype({"usage": object})
    frame.loc[:4, "usage"] = "refused"
    with pytest.raises(
        sr.ScorecardError, match=r"'usage' holds numbers, but 5 .*'refused'.*data\.missing"
    ):
        sr.fit(frame, **ROLES)
    assert (
        sr.fit(frame, **ROLES, missing=["refused"])
        .tables["bins"]
        .query("characteristic == 'usage'")["kind"]
        .iloc[-1]
        == "missing"
    )
    assert sr.fit(FRAME, **ROLES).decide(frame)["flags"][:6].notna().tolist() == [True] * 5 + [
        False
    ]
    frame.loc[:600, "usage"] = "refused"
    assert sr.build(frame, **ROLES).findings.set_index("code")["status"]["column_types"] == "warn"


@pytest.mark.parametrize(("separator", "mark"), [(",", ","), (";", ".")])
def test_an_ambiguous_number_names_the_setting(separator, mark, tmp_path):
    from_counts([(500, 20), (300, 90)], [f"1{mark}234", f"2{mark}500"]).to_csv(
        tmp_path / "a.csv", index=False, sep=separator
    )
    with pytest.raises(sr.ScorecardError, match=r"column 'x'.*data\.decimal"):
        sr.fit(tmp_path / "a.csv", "bad")
    other = {",": ".", ".": ","}[mark]
    assert [
        sr.bin_column(tmp_path / "a.csv", "x", "bad", decimal=d).cuts for d in (mark, other)
    ] == [(2,), (2000,)]


def test_an_ambiguous_date_names_the_setting(clean, tmp_path):
    (tmp_path / "a.csv").write_text(dated("%d/%m/%Y"), encoding="utf-8")
    with pytest.raises(
        sr.ScorecardError,
        match=r"'opened'.*data\.date_format.*'%d/%m/%Y' for day first, or '%m/%d/%Y'",
    ):
        essence(tmp_path / "a.csv")
    assert essence(tmp_path / "a.csv", date_format="%d/%m/%Y") == clean


@pytest.fixture(scope="module")
def on_any_day():
    return essence(book(3000))


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y"])
def test_a_day_past_the_twelfth_settles_the_order(form, on_any_day):
    frame = book(3000)
    assert essence(frame.assign(opened=frame["opened"].dt.strftime(form))) == on_any_day


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "a.csv is empty"),
        ("a.csv", b"x,bad\n", "a.csv has no rows"),
        ("a.csv", b"x,x,bad\n1,2,0\n", "two columns named 'x'"),
        ("a.csv", b"x,bad\n1,0\n2,1\n3,0\n2,1,9\n", "row 5 has 3 fields"),
        ("a.csv", bytes(range(256)) * 9, "a.csv"),
        ("a.csv", ",".join(["bad", *map(str, range(10_000))]).encode() + b"\n", "limit is 10,000"),
        ("a.csv.gz", gzip.compress(text().encode())[:900], "a.csv.gz cannot be read"),
        *(
            (f"a.{end}", b"x,bad\n1,0\n", f"a.{end} cannot be read")
            for end in ("parquet", "xlsx", "sav", "zip", "gz")
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(sr.ScorecardError, match=message):
        sr.fit(tmp_path / name, "bad")


def test_a_choice_of_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        for name, rows in (("2023", 700), ("2024", 900)):
            FRAME[:rows].to_excel(writer, sheet_name=name, index=False)
    with pytest.raises(sr.ScorecardError, match=r"'2023', '2024'.*data\.sheet"):
        sr.fit(tmp_path / "a.xlsx", "bad")
    assert (
        sr.build(tmp_path / "a.xlsx", **ROLES, sheet="2024").tables["waterfall"]["rows"][0] == 900
    )
