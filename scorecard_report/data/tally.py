"""Additive counts: the only thing that leaves a batch of rows.

A pass over the data turns each batch into a dictionary of arrays and tallies. Adding those up
gives the same answer whatever the order or size of the batches, on one machine or on many.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy.typing as npt
import pandas as pd
import pyarrow as pa

Array = npt.NDArray[Any]
Counts = dict[str, Any]


@dataclass(frozen=True)
class Tally:
    """Sums by key, for keys that are not known in advance."""

    table: pa.Table
    keys: tuple[str, ...]
    limit: int | None = None  # keep only this many keys, the lowest, so that free text fits

    @classmethod
    def of(
        cls, keys: Mapping[str, Any], sums: Mapping[str, Any], limit: int | None = None
    ) -> "Tally":
        return cls(pa.table({**keys, **sums}), tuple(keys), limit)._grouped()

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(pa.concat_tables([self.table, other.table]), self.keys, self.limit)._grouped()

    def _grouped(self) -> "Tally":
        sums = [name for name in self.table.column_names if name not in self.keys]
        # One thread, so that floating-point sums come out the same on every run.
        table = self.table.group_by(self.keys, use_threads=False).aggregate(
            [(name, "sum") for name in sums]
        )
        table = table.rename_columns({f"{name}_sum": name for name in sums})
        grouped = Tally(table, self.keys, self.limit)
        if self.limit and len(table) > self.limit:
            return Tally(grouped.sorted().slice(0, self.limit), self.keys, self.limit)
        return grouped

    def sorted(self) -> pa.Table:
        return self.table.sort_by([(key, "ascending") for key in self.keys])

    def frame(self) -> pd.DataFrame:
        return self.sorted().to_pandas()


def add_all(parts: Iterable[Counts]) -> Counts:
    total: Counts = {}
    for part in parts:
        for key, value in part.items():
            total[key] = total[key] + value if key in total else value
    return total
