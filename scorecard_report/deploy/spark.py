"""Score a Spark DataFrame on its executors."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from scorecard_report.card.card import CardData
from scorecard_report.card.scoring import Scored, card_columns
from scorecard_report.deploy.fields import unused_name
from scorecard_report.deploy.scores import id_column, plain_cells
from scorecard_report.deploy.summary import ScoreTally
from scorecard_report.errors import ScorecardError
from scorecard_report.reading.source import Batch
from scorecard_report.reading.spark import SparkSource, quoted, spark_cause


def _results(
    card: CardData, columns: dict[str, str], details: bool, points: bool, batch: Batch
) -> dict[str, pa.Array]:
    scored = Scored.of(card, batch, columns, strict=True, flagged=details)
    found = scored.table(points) if details else {"score": pa.array(scored.score)}
    return {name: plain_cells(cells) for name, cells in found.items()}


def score_on_spark(card: CardData, frame: Any, details: bool, points: bool) -> Any:
    """The frame with the results added: Spark has no index to join them on afterwards."""
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import StructField, StructType

    source = SparkSource(frame, None)
    names, columns = list(source.types), card_columns(card, source, details)
    results = partial(_results, card, columns, details, points)
    empty = results(Batch(0, 0, lambda _: pa.array([], pa.string())))  # for the names and types
    added = [unused_name(name, names) for name in empty]
    fields = [
        StructField(name, from_arrow_type(cells.type))
        for name, cells in zip(added, empty.values(), strict=True)
    ]

    def work(blocks: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for block in blocks:
            found = results(Batch.of(pa.table(block.columns, names=names), 0, None))
            yield pa.record_batch([*block.columns, *found.values()], names=[*plain, *added])

    plain = [f"c{i}" for i in range(len(names))]  # Spark would read a dot in a name as a path
    renamed = frame.toDF(*plain)
    return renamed.mapInArrow(work, StructType([*renamed.schema, *fields])).toDF(
        *frame.columns, *added
    )


def write_parquet(frame: Any, out: str) -> None:
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    try:
        frame.write.parquet(out)
    except (PySparkException, Py4JError) as error:
        raise ScorecardError(f"Spark could not write {out}: {spark_cause(error)}") from None


def write_on_spark(
    card: CardData, frame: Any, out: str, stated_id: str | None, points: bool
) -> ScoreTally:
    """Write the id and the results as a Parquet folder."""
    source = SparkSource(frame, None)
    key = id_column(card, source, stated_id)
    if not key or not out.lower().rstrip("/").endswith(".parquet"):
        raise ScorecardError(
            "With --spark, scores need an id (--id), and an --out that ends in .parquet."
        )
    needed = dict.fromkeys([key, *card_columns(card, source).values()])
    narrow = frame.toDF(*source.types).select([quoted(name) for name in needed])
    scored = score_on_spark(card, narrow, True, points)
    scored = scored.select([quoted(name) for name in [key, *scored.columns[len(needed) :]]])
    write_parquet(scored, out)
    written = frame.sparkSession.read.parquet(out)
    scores, flags = (
        Counter(dict(written.groupBy(name).count().collect())) for name in ("score", "flags")
    )
    return ScoreTally(scores, flags)
