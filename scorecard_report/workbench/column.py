"""What is shown of one column: its bins, and the fine classes beneath them."""

from dataclasses import dataclass
from itertools import groupby

from scorecard_report.binning.bins import Bin
from scorecard_report.binning.candidate import Candidate
from scorecard_report.binning.columns import Binned
from scorecard_report.binning.edits import bin_named
from scorecard_report.binning.fine_classes import fine_classes
from scorecard_report.binning.intervals import ENDS, candidate_intervals
from scorecard_report.binning.woe import Totals
from scorecard_report.book.book import Book
from scorecard_report.documents.charts import Series
from scorecard_report.documents.formatting import bin_words
from scorecard_report.documents.printed_bins import in_manner, manner_of
from scorecard_report.reading.source import folded
from scorecard_report.results.results import Record, plain
from scorecard_report.settings.model import ColumnSettings
from scorecard_report.statistics.calibration import jeffreys_interval

MOST_LEVELS_SHOWN = 40
MOST_LINES = 6


@dataclass(frozen=True)
class ColumnView:
    candidate: Candidate
    own: ColumnSettings
    rows: list[Record]  # its bins
    automatic: list[Record]  # those that it would have without the modeller's edits, if any
    fine: list[Record]  # all its intervals, or the largest of its levels that match the search
    more_levels: int

    @property
    def is_numeric(self) -> bool:
        return self.candidate.bins.cuts is not None

    @property
    def gaps(self) -> list[float]:
        """The edge between each two fine classes, which is where a cut can be dragged."""
        return [one["lower"] for one in self.fine[1:]] if self.is_numeric else []

    @property
    def handles(self) -> list[tuple[float, int]]:
        """Each cut, and how many fine classes lie below it."""
        cuts = enumerate(self.candidate.bins.cuts or ())
        return [(cut, sum(one["bin"] <= i for one in self.fine)) for i, cut in cuts]

    @property
    def largest_bins(self) -> list[Record]:
        """As many as a chart has strokes for, in their own order."""
        largest = sorted(self.rows, key=lambda row: -row["share"])[:MOST_LINES]
        return [row for row in self.rows if row in largest and row["share"]]

    def placing(self, position: int) -> str:
        """For blanks or a code: "own", "similar", "neutral", or the bin that they join."""
        bins = self.candidate.bins
        to = next((x for k, x in self.own.merge.items() if bin_named(bins, k) == position), "own")
        return to if to in ("own", "similar", "neutral") else str(bin_named(bins, to))

    def steps(self) -> list[Series]:
        """Each bin's bad rate and its interval, drawn across the bin's fine classes."""
        found: list[Series] = []
        for position, own in groupby(enumerate(self.fine), lambda pair: pair[1]["bin"]):
            places, row = [place for place, _ in own], self.rows[position]
            across = {"kind": "line", "x": [places[0] - 0.5, places[-1] + 0.5], "reference": True}
            inks = {"bad_rate": "main", "bad_rate_lower": "bound", "bad_rate_upper": "bound"}
            found += [across | {"ink": ink, "y": [row[key]] * 2} for key, ink in inks.items()]
        return found


def column_view(book: Book, binned: Binned, name: str, sought: str = "") -> ColumnView:
    candidate, whole = binned.candidates[name], binned.profiles[name].whole
    own = book.settings.of(name)
    ends = candidate_intervals(book, {name: candidate}, binned.totals) if not book.inferred else {}
    rows = _worded_rows(candidate, binned.totals, whole)
    for row in rows:
        row |= plain(dict(zip(ENDS, ends[name][row["bin"]] if ends else (None,) * 2, strict=True)))
    manner = manner_of(candidate.bins, whole, candidate.usual)
    fine = [x for x in fine_classes(book, binned, name) if x["bin"] < candidate.bins.ordinary]
    everyone = len(fine)
    if candidate.bins.cuts is None:
        fine = [one for one in fine if folded(sought) in folded(one["value"])]
        everyone, largest = len(fine), sorted(fine, key=lambda one: -one["share"])
        fine = sorted(largest[:MOST_LEVELS_SHOWN], key=lambda one: (one["bin"], one["bad_rate"]))
    for one in fine:
        as_bin = Bin(one["kind"], one["lower"], one["upper"], (one["value"],))
        own_manner = manner._replace(
            whole=manner.whole and all(e % 1 == 0 for e in as_bin[1:3] if e)
        )
        one["words"] = bin_words(in_manner(as_bin, own_manner))
    automatic = candidate.automatic
    before = _worded_rows(automatic, binned.totals, whole) if automatic else []
    return ColumnView(candidate, own, rows, before, plain(fine), everyone - len(fine))


def _worded_rows(candidate: Candidate, totals: Totals, whole: bool) -> list[Record]:
    manner, rows = manner_of(candidate.bins, whole, candidate.usual), plain(candidate.records())
    for row in rows:
        row["words"] = bin_words(in_manner(candidate.bins.listed[row["bin"]], manner))
        size, rate = totals.as_rows(candidate.counts[row["bin"]]).sum(), row["bad_rate"]
        ends = (None, None) if rate is None else jeffreys_interval(size, rate * size).tolist()
        row["bad_rate_lower"], row["bad_rate_upper"] = ends
    return rows
