"""Give each row of a batch its outcome, weight, period and sample."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard_report.book.counted_rows import loans_drawn
from scorecard_report.book.effects import Effects, Linked
from scorecard_report.book.exclusions import excluded, tested_columns
from scorecard_report.book.outcome import BAD, GOOD, UNKNOWN, outcome_label
from scorecard_report.book.window import AFTER_AS_OF, LATE, Window, latest_of
from scorecard_report.errors import ScorecardError
from scorecard_report.formulas.formula_set import Formulas, Worked
from scorecard_report.reading.cells import Reading, as_number, cell, levels, numbers
from scorecard_report.reading.dates import NO_PERIOD, date_text, periods
from scorecard_report.reading.hashing import cell_keys, mixed, uniform
from scorecard_report.reading.source import Batch
from scorecard_report.reading.tally import Array
from scorecard_report.settings import Settings
from scorecard_report.settings.data import Exclusion

NO_ID = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "NaN", "nan", "\\N", "?", ".", "-")
SAMPLES = ("development", "holdout", "out_of_time", "current")
DEVELOPMENT, HOLDOUT, OUT_OF_TIME, CURRENT = range(len(SAMPLES))
LEFT_OUT = (
    "too_young",
    "blank_outcome",
    "indeterminate",
    "zero_weight",
    "blank_date",
    "blank_sample",
)
SHARED = len(SAMPLES) + len(LEFT_OUT)  # a counted row with loans in development and hold-out
FIRST_EXCLUSION = SHARED + 1
_SAMPLE_WORDS = {
    **dict.fromkeys(("development", "dev", "train", "training"), DEVELOPMENT),
    **dict.fromkeys(("holdout", "test"), HOLDOUT),
    **dict.fromkeys(("outoftime", "oot"), OUT_OF_TIME),
}


def left_out_code(reason: str) -> int:
    """What `Rows.sample` holds for a row that is left out for this reason."""
    return len(SAMPLES) + LEFT_OUT.index(reason)


TOO_YOUNG = left_out_code("too_young")


def _days_of(text: pa.Array, known: pa.Array, days: Array) -> Array:
    found = pc.index_in(text, known).fill_null(len(days)).to_numpy()
    return np.asarray(np.append(days, np.datetime64("NaT", "D"))[found])


@dataclass(frozen=True)
class Rows:
    sample: Array  # a position in SAMPLES, or past them, the reason for leaving the row out
    outcome: Array
    period: Array
    weight: Array | None = None
    square: Array | None = None  # the row's part in the variance: w² if sampled, w if counted
    effect: Array | None = None  # the design effect of repeated ids, which multiplies `square` too
    fates: Array | None = None  # what the waterfall counts, where that is not `sample`

    @property
    def own_square(self) -> Array | None:
        """`square`, as it would be if no id repeated."""
        if self.square is None or self.effect is None:
            return self.square
        return np.asarray(self.square / self.effect)

    def where(self, mask: Array) -> Array | slice:
        """An index for these rows, which copies nothing if they are all the rows."""
        return slice(None) if mask.all() else np.flatnonzero(mask)

    def in_sample(self, sample: int | None) -> Array | slice:
        """An index for one sample, or with `None` for all the rows that are used."""
        return self.where(self.used if sample is None else self.sample == sample)

    @property
    def used(self) -> Array:
        return self.sample < len(SAMPLES)

    @property
    def has_outcome(self) -> Array:
        return np.asarray(self.outcome != UNKNOWN)


@dataclass(frozen=True)
class Roles:
    settings: Settings
    outcomes: dict[str, int] = field(default_factory=dict)
    date_texts: pa.Array | None = None
    days: Array | None = None
    unit: str = "month"
    only_sample: int | None = None  # for new data: one sample, and an outcome is optional
    many_blank_ids: bool = False  # too many to keep them all in development
    linked: Linked | None = None  # None without an id, or if it only numbers counted rows
    formulas: Formulas = field(default_factory=Formulas)
    side: int = DEVELOPMENT  # whose loans to give, of a row that is shared with the hold-out
    window: Window | None = None

    @property
    def counted(self) -> bool:
        return bool(self.settings.data.weight) and self.settings.data.weight_type == "frequency"

    @property
    def splits_rows(self) -> bool:
        """Whether the hold-out is drawn loan by loan, as no id holds a row's loans together."""
        samples = self.settings.samples
        drawn = self.only_sample is None and bool(samples.holdout) and not samples.column
        return drawn and self.counted and (not self.linked or self.many_blank_ids)

    def rows_an_id(self, sample: int | None) -> float:
        """The mean in one sample, or with `None` the highest of any."""
        found = self.linked.by_sample if self.linked else {}
        return max((e.rows_an_id for i, e in found.items() if sample in (i, None)), default=1.0)

    @property
    def columns(self) -> list[str]:
        data = self.settings.data
        named = (data.target, data.id, data.date, data.weight, self.settings.samples.column)
        tested = (name for rule in self.settings.exclusions for name in tested_columns(rule))
        defaults = self.window.column if self.window else None
        return [*filter(None, (*named, defaults)), *self.formulas.raw(tested)]

    @property
    def text(self) -> Reading:
        return Reading(type="text", missing=self.settings.data.missing)

    @property
    def id_reading(self) -> Reading:
        return Reading(type="text", missing=(*self.settings.data.missing, *NO_ID))

    @property
    def number(self) -> Reading:
        return Reading(type="number", missing=self.settings.data.missing)

    @property
    def special_numbers(self) -> list[float]:
        return [x for x in map(as_number, self.settings.data.special) if x is not None]

    def rows(self, batch: Batch) -> Rows:
        data = self.settings.data
        outcome = np.full(batch.size, UNKNOWN, np.uint8)
        days, period = self.dates(batch)
        weight = square = None
        sample = self._sample(batch, days)
        if data.weight:
            weight = self.amounts(batch, data.weight, "weight")
            if np.isnan(weight).any():
                raise ScorecardError(
                    f"The weight {data.weight!r} has blanks. Fill them in; a weight of 0 leaves a "
                    "row out."
                )
            square = weight**2 if data.weight_type == "sampling" else weight
            sample[weight == 0] = left_out_code("zero_weight")
        if data.target:
            outcome, blank = self.labelled(batch)
            if self.only_sample is None:
                sample[outcome == UNKNOWN] = left_out_code("indeterminate")
                sample[blank] = left_out_code("blank_outcome")
        if self.window:
            self._apply_window(self.window, batch, days, outcome, sample)
        worked = Worked(self.formulas, batch)
        for i, rule in reversed(list(enumerate(self.settings.exclusions))):
            sample[self._excluded(worked, rule, days)] = FIRST_EXCLUSION + i
        rows = Rows(sample, outcome, period, weight, square)
        return self._with_effects(self._one_side(batch, rows) if self.splits_rows else rows)

    def labelled(self, batch: Batch) -> tuple[Array, Array]:
        """Each row's outcome by its label alone, and where the label is blank."""
        index, text = levels(batch, self.settings.data.target or "", self.text)
        labels = [x and outcome_label(x) for x in text.to_pylist()]
        outcomes = np.array([self.outcomes.get(x, UNKNOWN) for x in labels], np.uint8)
        return outcomes[index], np.array([not x for x in labels])[index]

    def _apply_window(
        self, window: Window, batch: Batch, days: Array, outcome: Array, sample: Array
    ) -> None:
        """A young loan that has defaulted goes with the rest: alone, it would raise the bad rate.

        New data keeps such rows without their outcomes, as they show best who applies now.
        """
        if window.column:
            cases = window.cases(days, self.default_days(batch), outcome == BAD)
            outcome[(cases == LATE) | (cases == AFTER_AS_OF)] = GOOD
        young, undated = days > window.last_granted, np.isnat(days)
        outcome[young | undated] = UNKNOWN
        if self.only_sample is None:
            sample[undated & (sample < len(SAMPLES))] = left_out_code("blank_date")
            sample[young] = TOO_YOUNG

    def _one_side(self, batch: Batch, rows: Rows) -> Rows:
        """Each counted row with only those of its loans that fall on this `side`."""
        assert rows.weight is not None
        samples, (keys, blank) = self.settings.samples, self.keys(batch)
        if self.settings.data.id:  # a cell's goods and its bads may bear the same number
            keys = np.where(blank, keys, mixed(keys).view(np.int64) ^ rows.outcome)
        split = np.isin(rows.sample, (DEVELOPMENT, HOLDOUT)) & (blank | (not self.linked))
        held = np.where(rows.sample == HOLDOUT, rows.weight, 0.0)
        held[split] = loans_drawn(keys[split], rows.weight[split], samples.holdout, samples.seed)
        others = rows.weight - held
        rest = np.where(split, DEVELOPMENT, rows.sample).astype(np.uint8)
        if self.side == HOLDOUT:  # the other side tells the waterfall of every row
            weight, sample, fates = held, np.full_like(rest, HOLDOUT), rest[:0]
        else:
            weight, sample = others, rest
            fates = np.where(held > 0, np.where(others > 0, SHARED, HOLDOUT), rest)
        sample[weight == 0] = left_out_code("zero_weight")
        return replace(rows, sample=sample, weight=weight, square=weight, fates=fates)

    def _with_effects(self, rows: Rows) -> Rows:
        if not (self.linked and self.linked.by_sample):
            return rows
        # By sample and outcome. A reject's outcome is unknown, and inferred alike for all its rows.
        found = [self.linked.by_sample.get(i, Effects()) for i in range(len(SAMPLES))]
        table = np.array([(one.goods, one.bads, one.rows) for one in found])
        effect = table[np.where(rows.used, rows.sample, DEVELOPMENT), rows.outcome]
        square = effect if rows.square is None else rows.square * effect
        return replace(rows, square=square, effect=effect)

    def dates(self, batch: Batch) -> tuple[Array, Array]:
        """Each row's day and period."""
        name = self.settings.data.date
        if not name or self.days is None:
            no_days = np.full(batch.size, "NaT", "datetime64[D]")
            return no_days, np.full(batch.size, NO_PERIOD, np.int32)
        index, text = date_text(batch, name, self.text)
        distinct = _days_of(text, self.date_texts, self.days)
        return distinct[index], periods(distinct, self.unit)[index]

    def default_days(self, batch: Batch) -> Array:
        """Most are blank, so the usual signs for a blank count, as they do in an id."""
        window = self.window
        assert window and window.column and window.days is not None
        index, text = date_text(batch, window.column, self.id_reading)
        return np.asarray(_days_of(text, window.texts, window.days)[index])

    @property
    def latest_day(self) -> np.datetime64 | None:
        """Of any loan or default in the table."""
        return latest_of(self.days, self.window.days if self.window else None)

    def keys(self, batch: Batch) -> tuple[Array, Array]:
        """What identifies each row, its id or else its position, and where the id is blank."""
        positions = np.arange(batch.start, batch.start + batch.size)
        if name := self.settings.data.id:
            keys, blank = cell_keys(batch, name, self.id_reading)
            return np.where(blank, positions, keys), blank
        return positions, np.zeros(batch.size, bool)

    def figures(self, batch: Batch, name: str, role: str) -> Array:
        """A column that must hold numbers or blanks."""
        values, odd = numbers(batch, name, self.number)
        if odd is not None:
            raise ScorecardError(
                f"The {role} {name!r} holds {cell(batch, name, int(odd.argmax()))!r}, which is not "
                "a number. Correct it, or list it in data.missing."
            )
        return values

    def amounts(self, batch: Batch, name: str, role: str) -> Array:
        values = self.figures(batch, name, role)
        if (wrong := (values < 0) | np.isinf(values)).any():
            raise ScorecardError(
                f"The {role} {name!r} holds {values[wrong][0]:g}. It must be finite and not "
                "negative: correct those rows."
            )
        return values

    def _sample(self, batch: Batch, days: Array) -> Array:
        samples = self.settings.samples
        if self.only_sample is not None:
            return np.full(batch.size, self.only_sample, np.uint8)
        if samples.column:
            index, text = levels(batch, samples.column, self.text)
            return np.array([self._named(x) for x in text.to_pylist()], np.uint8)[index]
        sample = np.zeros(batch.size, np.uint8)
        if samples.holdout:
            keys, blank = self.keys(batch)
            drawn = uniform(keys, samples.seed) < samples.holdout
            sample[drawn & (self.many_blank_ids | ~blank)] = HOLDOUT
        if samples.out_of_time_from:
            sample[days >= np.datetime64(samples.out_of_time_from)] = OUT_OF_TIME
            sample[np.isnat(days)] = left_out_code("blank_date")
        return sample

    def _named(self, text: str | None) -> int:
        if text is None:
            return left_out_code("blank_sample")
        if (word := re.sub(r"[\s_-]", "", text.lower())) not in _SAMPLE_WORDS:
            raise ScorecardError(
                f"The sample column {self.settings.samples.column!r} holds {text!r}. Each row "
                "must say development, holdout or out_of_time."
            )
        return _SAMPLE_WORDS[word]

    def _excluded(self, worked: Worked, rule: Exclusion, days: Array) -> Array:
        if rule.column and rule.has_limits and not rule.is_dated:
            self.figures(worked.batch, rule.column, "exclusion column")  # refuses text
        return excluded(worked, rule, self.settings.data.missing, days)
