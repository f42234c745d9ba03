"""CSV and other delimited text, plain, gzipped or zipped. Every cell is read as text."""

import codecs
import csv
import gzip
import io
import re
import tempfile
import weakref
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from scorecard_report.errors import ScorecardError, listing
from scorecard_report.reading.footer import FOOTER_ROWS, is_note, without_footer
from scorecard_report.reading.header import HEAD_ROWS, header_row, names_found, usual_width
from scorecard_report.reading.numbers import Written, flags
from scorecard_report.reading.paths import is_litter
from scorecard_report.reading.quoting import has_line_breaks, stray_quote
from scorecard_report.reading.source import Punctuation, Source, check_width, column_names
from scorecard_report.settings.data import FileFormat

UNICODE = ("utf-8", "utf-16", "utf-16-le", "utf-16-be")
CODE_PAGES = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp874", "cp932", "cp949", "gbk", "big5", "koi8-r", "euc-jp"),
)
SEPARATORS = ("\t", ";", "|", ",")
HEAD_BYTES = 16_000_000
# A word with bytes outside ASCII. In East Asian encodings, a character may end in an ASCII byte.
_FOREIGN_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+(?:[\x80-\xff]+[0-9@-~]?[A-Za-z]*)+")


class DelimitedSource(Source):
    def __init__(
        self,
        path: Path,
        form: FileFormat,
        wanted: Sequence[str],
        one_pass: bool = False,
        code_page: str | None = None,
    ) -> None:
        with _opened(path) as file:
            head = file.read(HEAD_BYTES)
        if len(head) == HEAD_BYTES and b"\0" not in head:
            head = head[: max(head.rfind(b"\n"), head.rfind(b"\r"))]  # not in mid-character
        self._encoding = _encoding(head, form.encoding, code_page, path)
        text = head.decode(self._encoding, "replace").removeprefix("\ufeff")
        lines = list(islice(io.StringIO(text, newline=""), HEAD_ROWS))
        self._separator = form.separator or _separator(lines, wanted)
        reader = csv.reader(lines, delimiter=self._separator)
        ends, rows = [], []
        for row in reader:
            rows.append([] if row[:1] == ["sep="] else row)
            ends.append(reader.line_num)
        top = header_row(rows, wanted, path.name)
        check_width(path.name, len(rows[top]))
        self._skip = ends[top]
        self._names = column_names(rows[top], path.name)
        self._spool: IO[bytes] | None = None
        self._one_pass = one_pass
        self.keeps_empty_rows = False
        cells = pa.array({cell for row in rows[top + 1 :] for cell in row}, pa.string())
        super().__init__(
            path.name,
            dict.fromkeys(self._names, pa.string()),
            path,
            decimal=form.decimal,
            punctuation=Punctuation(self._separator, Written(cells).mark),
            read_as={
                "encoding": self._encoding,
                "separator": self._separator,
                "header_row": str(self._skip),
            },
        )

    def tables(self, columns: Sequence[str], rows: int) -> Iterator[pa.Table]:
        if self._one_pass:
            yield from (table.select(columns) for table in self._parsed())
            return
        if self._spool is None:
            self._spool = self._spooled()
        wanted = pa.ipc.IpcReadOptions(included_fields=[self._names.index(c) for c in columns])
        reader = pa.ipc.open_file(self._spool, options=wanted)
        for i in range(reader.num_record_batches):
            yield pa.table(reader.get_batch(i))

    def _spooled(self) -> IO[bytes]:
        """Parse once, into a nameless columnar file that the system removes even after a kill."""
        spool = tempfile.SpooledTemporaryFile(max_size=100_000_000)  # noqa: SIM115
        weakref.finalize(self, spool.close)
        options = pa.ipc.IpcWriteOptions(compression="lz4")
        with pa.ipc.new_file(spool, pa.schema(self.types), options=options) as writer:
            for table in self._parsed():
                writer.write_table(table)
        return spool

    def _parsed(self) -> Iterator[pa.Table]:
        for table in self._above_footer():
            yield table if self.keeps_empty_rows else without_empty_rows(table)

    def _above_footer(self) -> Iterator[pa.Table]:
        """Each block is held back until the next shows that it does not end the table."""
        held, whole = None, True
        for table in self._blocks():
            if held is not None and len(table) <= FOOTER_ROWS:
                table = pa.concat_tables([held, table]).combine_chunks()
            elif held is not None:
                whole = False
                yield held
            held = table
        if held is not None:
            yield without_footer(held, whole)

    def _blocks(self) -> Iterator[pa.Table]:
        assert self.path
        ragged: list[Any] = []
        rows_seen, quotes_checked = self._skip, False

        def on_ragged(row: Any) -> str:
            nonlocal rows_seen
            if row.text.strip(self._separator + " \t\x1a"):
                ragged.append(row)
                if len(ragged) > FOOTER_ROWS or not is_note(row.text, self._separator):
                    return "error"
            elif not ragged:
                rows_seen += 1
            return "skip"

        try:
            # Arrow reads ahead on a thread. If that needs Python as it exits, the process aborts.
            packed = self.path.suffix.lower() in (".gz", ".zip")
            with _opened(self.path) if packed else pa.OSFile(str(self.path)) as file:
                reader = pyarrow.csv.open_csv(
                    file,
                    pyarrow.csv.ReadOptions(
                        column_names=self._names,
                        skip_rows=self._skip,
                        encoding=self._encoding,
                        block_size=1 << 23,
                        use_threads=False,
                    ),
                    pyarrow.csv.ParseOptions(
                        delimiter=self._separator,
                        newlines_in_values=True,
                        invalid_row_handler=on_ragged,
                    ),
                    pyarrow.csv.ConvertOptions(
                        column_types=self.types, null_values=[""], strings_can_be_null=True
                    ),
                )
                for block in reader:
                    if not quotes_checked and has_line_breaks(block):
                        self._check_quotes()
                        quotes_checked = True
                    rows_seen += len(block)
                    yield pa.table(block)
        except pa.ArrowInvalid as error:
            self._check_quotes()
            raise ScorecardError(self._explain(error, ragged)) from None
        except (UnicodeError, EOFError, zipfile.BadZipFile) as error:
            raise ScorecardError(self._explain(error, [])) from None
        if any("\n" in row.text or "\r" in row.text for row in ragged):
            self._check_quotes()
        if ragged and ragged[0].number <= rows_seen:  # rows follow, so it is no footer
            raise ScorecardError(self._explain(None, ragged))

    def _check_quotes(self) -> None:
        assert self.path
        with io.TextIOWrapper(_opened(self.path), self._encoding, "replace", newline="") as file:
            line = stray_quote(islice(file, self._skip, None), self._separator, len(self._names))
        if line is not None:
            raise ScorecardError(
                f'{self.name}: line {self._skip + line + 1} opens a quote (") that it does not '
                "close, so the rows after it would be lost. Remove the mark, or put the whole cell "
                "in quotes and double the mark."
            )

    def _explain(self, error: Exception | None, ragged: list[Any]) -> str:
        if ragged:
            row = ragged[0]
            return (
                f"{self.name}: row {row.number} has {row.actual_columns} fields where the header "
                f"has {row.expected_columns}: {row.text[:60]!r}. Mend or remove that row, put "
                "quotes around text that holds the separator, or set data.separator."
            )
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            return f"{self.name} is not all {self._encoding} text. Set data.encoding."
        return f"{self.name} has no rows that can be read ({error}). Save the file again."


def without_empty_rows(table: pa.Table) -> pa.Table:
    empty = np.ones(len(table), bool)
    for column in table.columns:
        empty &= ~flags(pc.not_equal(pc.ascii_trim_whitespace(column.combine_chunks()), ""))
        if not empty.any():
            return table
    return table.filter(~empty)


def _opened(path: Path) -> Any:
    if path.suffix.lower() == ".gz":
        return gzip.open(path)
    if path.suffix.lower() != ".zip":
        return path.open("rb")
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and not is_litter(n)]
        if len(names) != 1:
            raise ScorecardError(
                f"{path.name} must hold one file, and holds {len(names)}: {listing(names)}. "
                "Unzip the one that you need."
            )
        return archive.open(names[0])


def _telling(head: bytes) -> bytes:
    """Each accented word once. Among figures and repeated levels, chardet takes Köln for Thai."""
    lines = islice((line for line in head.splitlines() if not line.isascii()), 5000)
    return b" ".join(dict.fromkeys(_FOREIGN_WORD.findall(b" ".join(lines))))


def _encoding(head: bytes, stated: str | None, code_page: str | None, path: Path) -> str:
    try:
        name = (
            stated
            or chardet.detect(
                head if b"\0" in head else _telling(head),
                include_encodings=[*UNICODE, *([code_page] if code_page else CODE_PAGES)],
                no_match_encoding=None,
            )["encoding"]
        )
        codec = codecs.lookup(name or "").name
        "".encode(codec)  # refuses a codec that is not for text, such as hex
        return codec
    except (LookupError, ValueError):
        raise ScorecardError(
            f"{path.name} is not text in a known encoding. Set data.encoding (such as 'cp1251'), "
            "or check that the file's name ends as its kind does (.parquet, .xlsx, .gz)."
        ) from None


def _separator(lines: list[str], wanted: Sequence[str]) -> str:
    """The separator that reveals a wanted name, and splits the most rows evenly."""

    def merit(separator: str) -> tuple[bool, bool, int]:
        rows = list(csv.reader(lines, delimiter=separator))
        width, even = usual_width(rows)
        named = any(names_found(row, wanted) for row in rows if len(row) >= width)
        return named, separator != " " and 2 * even > len([row for row in rows if row]), even

    return max((*SEPARATORS, " "), key=merit)
