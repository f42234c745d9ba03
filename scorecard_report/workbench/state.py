"""A settings file and its card, kept in step. The file is the only state that lasts."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from scorecard_report import progress
from scorecard_report.api.jobs import pack_of
from scorecard_report.archive.folder import check_outside_packs, check_replaceable
from scorecard_report.documents.html import check_style
from scorecard_report.errors import ScorecardError
from scorecard_report.language import N_
from scorecard_report.pipeline.editing import Changes, edited_bytes, replace_settings
from scorecard_report.pipeline.refitting import LiveFit, data_stamps, file_stamps
from scorecard_report.settings import Settings, read_settings, settings_bytes
from scorecard_report.workbench.figures import Figures, Summary

MOST_UNDONE = 200


class Outdated(ScorecardError):
    """The page that asked was drawn from an earlier state of the file."""


def cause_of(error: Exception) -> str:
    """For the page. An error that nobody foresaw also leaves its traceback in the terminal."""
    if isinstance(error, ScorecardError | OSError):
        return str(error)
    logging.getLogger(__name__).error("The workbench met a fault of its own.", exc_info=error)
    return f"scorecard-report has a fault ({type(error).__name__}). The terminal has the details."


class Deed(NamedTuple):
    words: str  # marked for translation, with %(name)s for the column
    name: str = ""
    asks_why: bool = False


class Step(NamedTuple):
    before: bytes
    after: bytes
    deed: Deed


@dataclass(frozen=True)
class Built:
    revision: str
    files: frozenset[str]
    notices: list[str]


class Workbench:
    """Hold `working` for all but a look at `turn` and `stage`."""

    def __init__(self, path: Path, out: Path, pdf: bool = True) -> None:
        check_outside_packs(path)
        self.path, self.out, self.pdf = path, out, pdf
        self.turn = 0  # rises whenever a page would look different
        self.stage: tuple[str, int] | None = None  # of the work in hand, and its rows so far
        self.figures: Figures | None = None  # of the last settings that could be fitted
        self.earlier: Summary | None = None  # of the card before that
        self.deed: Deed | None = None  # what came between the two
        self.fault = ""  # why the file, as it now is, cannot be fitted
        self.built: Built | None = None
        self.undoable: list[Step] = []
        self.redoable: list[Step] = []
        self._content: bytes | None = None
        self._watched: Settings | None = None  # those of `_content`, if they could be read
        self._last_error = ""
        self._stamps: object = None
        self._lock = RLock()

    @property
    def revision(self) -> str:
        """Of the file and its card, since new data changes the card alone."""
        digest = self.figures.summary.card.digest if self.figures else ""
        return hashlib.sha256((self._content or b"") + digest.encode()).hexdigest()[:16]

    @contextmanager
    def working(self) -> Iterator[None]:
        def listen(name: str | None, rows: int) -> None:
            self.stage = name or (self.stage or (N_("Reading the data"), 0))[0], rows

        with self._lock:
            token = progress.listener.set(listen)
            try:
                yield
            finally:
                progress.listener.reset(token)
                self.stage = None

    def catch_up(self) -> None:
        """Follow any change to the settings, the data or the predecessor. It never raises."""
        try:
            if stated := self._changed_settings():
                self._fit(stated, Deed(N_("A change outside this page")))
        except Exception as error:  # the thread that watches must outlive any fault
            if repr(error) != self._last_error or not self.fault:
                self.fault, self._last_error = cause_of(error), repr(error)
                self.turn += 1

    def edit(self, changes: Changes, deed: Deed) -> None:
        """Fit first, so that the file never holds an edit that cannot be built."""
        before = self._content or b""
        after = edited_bytes(before, changes, self.path)
        if after != before:
            self._move(before, after, deed)
            self.undoable = [*self.undoable, Step(before, after, deed)][-MOST_UNDONE:]
            self.redoable = []

    def explain(self, changes: Changes) -> None:
        """Give the last edit its reason. The card is still compared with the one before it."""
        earlier, deed = self.earlier, self.deed
        self.edit(changes, Deed(N_("%(name)s: a reason was given"), deed.name if deed else ""))
        self.earlier, self.deed = earlier, deed and deed._replace(asks_why=False)
        self.turn += 1

    def undo(self) -> None:
        if self.undoable:
            step = self.undoable[-1]
            self._move(step.after, step.before, Deed(N_("Undo")))
            self.redoable.append(self.undoable.pop())

    def redo(self) -> None:
        if self.redoable:
            step = self.redoable[-1]
            self._move(step.before, step.after, step.deed)
            self.undoable.append(self.redoable.pop())

    def build(self) -> None:
        """From the rows that are already open, and with any prose files as they now are."""
        assert self.figures
        check_replaceable(self.out, "model")
        stated, live = read_settings(self.path, self._content), self.figures.live
        if stated != live.stated:
            self._fit(stated, Deed(N_("A change outside this page")))
        pack = pack_of(stated, self.path.parent, lambda: (live.opened, live.declined))
        pack.write(self.out, self.pdf)
        files = (path.relative_to(self.out).as_posix() for path in self.out.rglob("*.*"))
        self.built = Built(self.revision, frozenset(files), pack.notices)
        self.turn += 1

    def require(self, revision: str) -> Figures:
        """The figures that a page with this `revision` shows, if they are still the file's."""
        self.catch_up()
        if revision != self.revision:
            raise Outdated
        if self.fault or not self.figures:
            raise ScorecardError(f"Mend {self.path.name} in an editor first.")
        return self.figures

    def _move(self, before: bytes, after: bytes, deed: Deed) -> None:
        was = self.earlier, self.deed
        self._fit(read_settings(self.path, after), deed)
        try:
            replace_settings(self.path, before, after)
        except (ScorecardError, OSError):
            self._fit(read_settings(self.path, before), deed)
            self.earlier, self.deed = was
            raise
        self._content = after

    def _fit(self, stated: Settings, deed: Deed) -> None:
        if last := self.figures:
            before = last.live.stated
            last.live.follow(stated)
            try:
                self.figures = Figures(last.live, last)
            except Exception:  # the next move is read against the fit, which must be the page's
                last.live.follow(before)
                raise
            self.earlier, self.deed = last.summary, deed
        else:
            self.figures = Figures(LiveFit(stated), None)
        self.fault = ""
        self.turn += 1

    def _changed_settings(self) -> Settings | None:
        """Settings that cannot be read are tried again, since they may only lack a file."""
        watched, self._watched = self._watched, None
        content = settings_bytes(self.path)
        if content != self._content:  # to undo across that change would overwrite it
            self._content, self.undoable, self.redoable = content, [], []
        elif watched and self._stamps == _stamps_of(watched):
            self._watched = watched
            return None
        stated = read_settings(self.path, content)
        check_style(stated)
        self._stamps, self._watched = _stamps_of(stated), stated
        return stated


def _stamps_of(stated: Settings) -> object:
    """Of the files that shape the card. A predecessor gives it reason codes."""
    return data_stamps(stated), file_stamps(stated.document.predecessor)
