"""The chart of a characteristic, from a table of its bins alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scorecard_report.binning.intervals import ENDS
from scorecard_report.documents.charts.series import Series, intervals, series_of
from scorecard_report.results.declared.parts import Format

_ENDS_PRINTED = Format("fixed", 2)  # as the table of bins has them


@dataclass(frozen=True)
class BinSeries:
    names: list[str]
    share: list[Series]
    bad_rate: list[Series]
    woe: list[Series]

    @property
    def has_intervals(self) -> bool:
        return any(end is not None for one in self.woe for ends in intervals(one) for end in ends)


def bin_series(
    rows: Sequence[Mapping[str, Any]],
    names: Mapping[int, str] | Sequence[str] | None = None,
    sample_names: Mapping[str, str] | None = None,
    main: str | None = None,
) -> BinSeries:
    """Each row has a `bin`, `kind`, `share`, `bad_rate` and `woe`, and perhaps a `sample` and the
    ends of the WOE's interval. `names`, by bin, replace the rows' labels. The shares and intervals
    are those of the `main` sample, or the first.
    """
    table = [dict(row) for row in rows]
    bins = dict(sorted({row["bin"]: row for row in table}.items()))
    samples = list(dict.fromkeys(row.get("sample") for row in table))
    # Intervals come first. Levels have no order, and blanks and codes are no part of a trend.
    ordered = sum(row["kind"] == "interval" for row in bins.values())
    blank = dict.fromkeys(("share", "bad_rate", "woe"))
    found = BinSeries([names[i] if names else row["label"] for i, row in bins.items()], [], [], [])
    for sample in samples:
        own = {row["bin"]: row for row in table if row.get("sample") == sample}
        lines = [own.get(i, blank) for i in bins]
        name = (sample_names or {}).get(sample, sample) if sample else ""
        ink, about = sample or "main", {"like": "bin_counts", "heading": name}
        woe = series_of("joined", lines, "woe", ink, joins=ordered, **about)
        if sample == (main if main in samples else samples[0]):
            found.share.append(series_of("bars", lines, "share", "volume", **about))
            woe["ranges"] = [[line.get(end) for end in ENDS] for line in lines]
            woe["forms"]["ends"] = _ENDS_PRINTED
        found.bad_rate.append(series_of("stems", lines, "bad_rate", ink, name, **about))
        found.woe.append(woe)
    return found
