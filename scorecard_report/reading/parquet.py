"""Parquet: a file, or a folder of parts."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from scorecard_report.errors import ScorecardError, listing
from scorecard_report.reading.cells import is_text, value_type
from scorecard_report.reading.paths import data_files, unreadable
from scorecard_report.reading.source import Source, column_names
from scorecard_report.reading.uuids import is_uuid, uuid_text


class ParquetSource(Source):
    """A Parquet file, or a folder of them, with `key=value` folders as columns."""

    def __init__(self, path: Path, decimal: str | None) -> None:
        import pyarrow.dataset as ds

        files = [str(file) for file in data_files(path)]
        if not files:
            raise ScorecardError(f"The folder {path} holds no Parquet files. Check the path.")
        self._dataset = ds.dataset(files, partitioning="hive", partition_base_dir=str(path))
        fields = [f for f in self._dataset.schema if not f.name.startswith("__index_level_")]
        parts = list(self._dataset.get_fragments())
        schemas = [part.physical_schema for part in parts]
        fields = [field.with_type(_common_type(field, parts, schemas)) for field in fields]
        names = column_names([field.name for field in fields], path.name)
        self._stored = dict(zip(names, fields, strict=True))
        types = {name: field.type for name, field in self._stored.items()}
        super().__init__(path.name, types, path, decimal=decimal)

    def tables(self, columns: Sequence[str], rows: int) -> Iterator[pa.Table]:
        import pyarrow.dataset as ds

        fields = [self._stored[name] for name in columns]
        alone = len(self._dataset.files) == 1
        for part in self._dataset.get_fragments():
            keys = ds.get_partition_keys(part.partition_expression)
            stored = [field.name for field in fields if field.name not in keys]
            if absent := set(stored) - set(part.physical_schema.names):
                raise ScorecardError(
                    f"{part.path} lacks {listing(sorted(absent))}, which the folder's first file "
                    "has. Give every file the same columns."
                )
            # Text stays as codes, as it is stored; and a stream holds less than a row group.
            text = [f.name for f in fields if is_text(f.type) and f.name in stored]
            try:
                file = pq.ParquetFile(
                    part.path,
                    read_dictionary=text if alone else None,
                    buffer_size=1 << 20,
                    pre_buffer=False,
                )
                for block in file.iter_batches(rows, columns=stored):
                    yield pa.table(
                        [
                            _conformed(block[f.name], f.type, alone)
                            if f.name in stored
                            else pa.repeat(pa.scalar(keys[f.name], f.type), len(block))
                            for f in fields
                        ],
                        names=list(columns),
                    )
            except (OSError, pa.ArrowException) as error:
                raise unreadable(Path(part.path), error) from None


def _common_type(field: pa.Field, parts: list[Any], schemas: list[pa.Schema]) -> pa.DataType:
    """A writer types each part by its own cells: one may be all blank, or all whole numbers."""
    name = field.name
    stored = [
        (part, pa.string() if is_uuid(kind := schema.field(at).type) else kind)
        for part, schema in zip(parts, schemas, strict=True)
        if (at := schema.get_field_index(name)) >= 0
    ]
    if len({kind for _, kind in stored}) > 1:
        stored = [(part, kind) for part, kind in stored if not _all_blank(part, name)] or stored[:1]
    kinds = {kind: part.path for part, kind in stored}
    if len(kinds) <= 1:
        return next(iter(kinds), field.type)
    plain = [value_type(kind) for kind in kinds]
    if any(map(is_text, plain)):
        return pa.string()
    try:
        each = [pa.schema({name: kind}) for kind in plain]
        return pa.unify_schemas(each, promote_options="permissive").field(0).type
    except pa.ArrowException:
        found = " and ".join(f"{kind} in {file}" for kind, file in kinds.items())
        raise ScorecardError(
            f"The column {name!r} holds {found}. Give it one type in every file."
        ) from None


def _all_blank(part: Any, name: str) -> bool:
    with pq.ParquetFile(part.path) as file:
        blocks = file.iter_batches(columns=[name])
        return all(block[name].null_count == len(block) for block in blocks)


def _conformed(cells: pa.Array, kind: pa.DataType, alone: bool) -> pa.Array:
    if is_uuid(cells.type):
        return uuid_text(cells)
    if cells.type == kind or (alone and pa.types.is_dictionary(cells.type)):
        return cells
    if cells.null_count == len(cells):
        return pa.nulls(len(cells), kind)
    if pa.types.is_float32(cells.type):  # as the decimal that it prints as
        cells = cells.cast(pa.string())
    return cells.cast(kind)
