"""Open whatever holds the data, choosing the reader by its type or its file name."""

import csv
import zipfile
import zlib
from collections.abc import Sequence
from os import PathLike
from typing import Any

import pyarrow as pa

from scorecard_report.errors import ScorecardError
from scorecard_report.reading.delimited import DelimitedSource
from scorecard_report.reading.frames import FrameSource
from scorecard_report.reading.parquet import ParquetSource
from scorecard_report.reading.paths import existing, unreadable
from scorecard_report.reading.source import Source
from scorecard_report.reading.statistical import STATISTICAL, read_statistical
from scorecard_report.reading.workbooks import WORKBOOKS, read_workbook
from scorecard_report.settings.data import FileFormat


def is_spark(data: Any) -> bool:
    return type(data).__module__.startswith("pyspark.sql")


def open_source(
    data: Any,
    form: FileFormat,
    wanted: Sequence[str] = (),
    one_pass: bool = False,
    code_page: str | None = None,
) -> Source:
    """`wanted` are column names that help to find the header. A text file is in Unicode or in
    `code_page`, if that is given: the one of the file that the card was built from.
    """
    source = _opened(data, form, wanted, one_pass, code_page)
    source.date_format = form.date_format
    return source


def _opened(
    data: Any, form: FileFormat, wanted: Sequence[str], one_pass: bool, code_page: str | None
) -> Source:
    if is_spark(data):
        from scorecard_report.reading.spark import SparkSource

        return SparkSource(data, form.decimal)
    if not isinstance(data, str | PathLike):
        is_series = hasattr(type(data), "to_frame")
        if is_series or not (hasattr(data, "__arrow_c_stream__") or hasattr(data, "iloc")):
            raise ScorecardError(
                f"The data is a {type(data).__name__}. Give a path, or a pandas, Polars, Arrow "
                "or Spark table."
            )
        return FrameSource(data, decimal=form.decimal)
    path = existing(data)
    suffix = path.suffix.lower()
    try:
        if path.is_dir() or suffix in (".parquet", ".pq"):
            return ParquetSource(path, form.decimal)
        if suffix in WORKBOOKS:
            return read_workbook(path, form, wanted)
        if suffix in STATISTICAL:
            return read_statistical(path, form)
        return DelimitedSource(path, form, wanted, one_pass, code_page)
    except (OSError, EOFError, pa.ArrowException, zipfile.BadZipFile, zlib.error, csv.Error) as e:
        raise unreadable(path, e) from None
