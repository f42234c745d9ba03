"""Keep a fit in step with changing settings, and read no more than each change needs."""

from pathlib import Path
from typing import Any

from scorecard_report.archive.stored import StoredPack
from scorecard_report.binning.columns import Binned, regrouped_column
from scorecard_report.book.book import Book
from scorecard_report.book.opening import open_book, with_model_settings
from scorecard_report.findings.policy import with_policy
from scorecard_report.fitting.design import Design
from scorecard_report.fitting.fit import Fitted, OpenFit
from scorecard_report.fitting.rejects import Inference, fit_with_rejects
from scorecard_report.pipeline.building import check_out_of_time
from scorecard_report.pipeline.editing import Changes
from scorecard_report.pipeline.opening import gather_settings, open_sources
from scorecard_report.pipeline.reason_codes import with_codes_of
from scorecard_report.reading.source import Source
from scorecard_report.settings import Settings


class LiveFit:
    """The card that `build` would give for `stated`. A failed `follow` changes nothing."""

    stated: Settings
    opened: Book  # as a build opens it
    declined: Source | None
    book: Book  # with the reason codes of any predecessor
    fitted: Fitted
    inference: Inference | None

    def __init__(self, stated: Settings) -> None:
        self._open: OpenFit | None = None
        self._read(stated)

    @property
    def design(self) -> Design | None:
        return self._open.design if self._open else None

    @property
    def observed(self) -> Fitted:
        """The fit on observed outcomes, which alone choose the characteristics."""
        return self.inference.without if self.inference else self.fitted

    def counted(self, name: str) -> tuple[Book, Binned]:
        """Where a column's bins come from. With rejects, the card's hold inferred outcomes."""
        if self.inference and name in self.inference.rebinned.candidates:
            return self.inference.augmented, self.inference.rebinned
        return self.book, self.observed.binned

    def follow(self, stated: Settings) -> None:
        if self._stamps != data_stamps(stated) or _of_files(stated) != _of_files(self.stated):
            self._read(stated)
            return
        same_rows = _of_rows(stated) == _of_rows(self.stated)
        if same_rows and _of_formulas(stated, self.book) == _of_formulas(self.stated, self.book):
            opened = with_model_settings(self.opened, with_policy(stated))
        else:
            opened = open_book(self.opened.source, with_policy(stated))
            same_rows &= not (_rows_rest_on_formulas(opened) or _rows_rest_on_formulas(self.opened))
        self._fit(stated, opened, self.declined, same_rows)

    def preview(self, name: str, changes: Changes) -> tuple[Book, Binned]:
        """One column under other cuts, groups or merges, before the card is refitted."""
        stated = self.book.settings.of(name).model_dump() | {k[-1]: x for k, x in changes.items()}
        own = {key: value for key, value in stated.items() if value is not None}
        book = self.book.under(self.book.settings.changed(characteristics={name: own}))
        return book, regrouped_column(book, self.observed.binned, name)

    def close(self) -> None:
        if self._open:
            self._open.close()

    def _read(self, stated: Settings) -> None:
        stamps = data_stamps(stated)
        data, _, rejects, _ = gather_settings(None, stated, {})
        self._fit(stated, *open_sources(data, stated, rejects), same_rows=False)
        self._stamps = stamps

    def _fit(
        self, stated: Settings, opened: Book, declined: Source | None, same_rows: bool
    ) -> None:
        check_out_of_time(opened)
        earlier = stated.document.predecessor
        book = with_codes_of(StoredPack(earlier).card, opened) if earlier else opened
        held, inference = self._open, None
        if declined is not None:  # every outcome that is inferred depends on the whole card
            inference, held = fit_with_rejects(book, declined), None
            fitted = inference.fitted
        elif held and same_rows:
            fitted = held.follow(book)
        else:
            held = OpenFit(book)
            fitted = held.fitted
        if held is not self._open:
            self.close()
        self.stated, self.opened, self.declined = stated, opened, declined
        self._open, self.book, self.fitted, self.inference = held, book, fitted, inference


def data_stamps(stated: Settings) -> list[Any]:
    return file_stamps(stated.data.path, stated.rejects.path)


def file_stamps(*paths: Path | str | None) -> list[Any]:
    """The size and time of each of these files, and of those in these folders."""
    roots = [Path(path) for path in paths if path]
    files = (file for root in roots for file in (root, *sorted(root.rglob("*"))) if file.is_file())
    return [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def _of_files(stated: Settings) -> Any:
    return stated.data.model_dump(exclude={"exclude"}), stated.rejects.path


def _of_rows(stated: Settings) -> Any:
    """All else that decides the samples, or the bins of every column."""
    return stated.exclusions, stated.samples, stated.binning


def _of_formulas(stated: Settings, book: Book) -> Any:
    """The formulas and rules, and the settings by which they read a column."""
    read = {*book.formulas.input_of, *book.formulas.texts}
    readings = {
        name: (own.special, own.type, own.cuts is not None, bool(own.groups or own.order))
        for name, own in stated.characteristics.items()
        if book.source.lookup(name) in read
    }
    return stated.formulas, stated.rules, readings


def _rows_rest_on_formulas(book: Book) -> bool:
    by_formula = any(rule.when for rule in book.settings.exclusions)
    tested = {*book.roles.columns, *(rule.column for rule in book.settings.exclusions)}
    return by_formula or bool(tested & book.formulas.texts.keys())
