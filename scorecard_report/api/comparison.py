"""Compare two packs or cards: what changed and, on the same rows, which does better."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from scorecard_report.api.pack import Pack
from scorecard_report.api.scorecard import Card, load
from scorecard_report.archive.compare import Side, changes
from scorecard_report.archive.stored import StoredPack
from scorecard_report.documents.catalogues import open_language
from scorecard_report.documents.comparison import Compared, comparison_context, contest_context
from scorecard_report.documents.html import exports, render, words
from scorecard_report.errors import ScorecardError
from scorecard_report.language import Language, speaking
from scorecard_report.pipeline.opening import SettingsLike, gather_settings, one_blas_thread
from scorecard_report.results.joint_scores import SIDES
from scorecard_report.settings import Settings

if TYPE_CHECKING:
    from scorecard_report.pipeline.contesting import JudgedContest

Comparable = Pack | Card | str | PathLike[str]


@dataclass(frozen=True, repr=False)
class Comparison:
    changes: pd.DataFrame
    _compared: list[Compared]
    _judged: "JudgedContest | None" = None

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The changes and, with data, the figures of both cards on it."""
        found = self._judged.contest.tables if self._judged else {}
        return {name: table.copy() for name, table in ({"changes": self.changes} | found).items()}

    @property
    def ranking(self) -> str | None:
        """With data, how the challenger ranks risk beside the champion, such as "better"."""
        return self._judged.contest.ranking if self._judged else None

    @property
    def conclusion(self) -> str:
        said = self._context["said"]
        return "\n".join([*said.conclusion, *said.cautions])

    @cached_property
    def _context(self) -> dict[str, Any]:
        with speaking(self._language):
            context = comparison_context(self._compared, self.changes) | {"w": words(), "on": None}
            if judged := self._judged:
                context["on"] = contest_context(judged.contest, judged.source, judged.caveats)
            return context | {"said": exports("compare.words.txt.j2", **context)}

    @property
    def _language(self) -> Language:
        """The later pack's, if it is one of ours: a pack keeps only the name of a user's file."""
        named = (self._compared[1].side.settings or Settings()).document.language
        return open_language(named) if isinstance(named, str) else open_language("en")

    def html(self) -> str:
        with speaking(self._language):
            return render("compare.html.j2", **self._context, style=Settings().style, paper=False)

    def __repr__(self) -> str:
        with speaking(self._language):
            return render("compare.txt.j2", **self._context)

    def _repr_html_(self) -> str:
        return render("notebook/frame.html.j2", page=self.html())


def compare(
    before: Comparable,
    after: Comparable,
    data: Any = None,
    *,
    settings: SettingsLike = None,
    **options: Any,
) -> Comparison:
    """What changed between two packs or cards. With `data`, both score the same rows, `before` as
    the champion and `after` as the challenger; settings and options are then as in `validate`.
    """
    if data is None and (settings is not None or options):
        raise ScorecardError(
            "Settings and options say how to read the rows that both cards score. Give the data "
            "too (on the command line, --data), or leave them out."
        )
    (old, was), (new, now) = _opened(before), _opened(after)
    judged = None
    if data is not None:
        from scorecard_report.pipeline.contesting import contest_on  # loads statsmodels

        data, stated, *_ = gather_settings(data, settings, options)
        held = dict(zip(SIDES, (old, new), strict=True))
        cards = {side: card.data for side, card in held.items()}
        with one_blas_thread():
            judged = contest_on(cards, {s: card.origin for s, card in held.items()}, data, stated)
    return Comparison(changes(was.side, now.side), [was, now], judged)


def _opened(given: Comparable) -> tuple[Card, Compared]:
    if isinstance(given, Card):
        return given, Compared(Side(given.data))
    if isinstance(given, Pack):
        side = Side.of_results(given.results, given.lineage["inputs"])
        titles = dict(zip(given.findings["code"], given.findings["title"], strict=True))
        return given.card, Compared(side, built=given.lineage["built"], titles=titles)
    if not isinstance(given, str | PathLike):
        raise ScorecardError(
            f"Compare two packs or cards, or their paths, not a {type(given).__name__}. The rows "
            "to score come third, as data."
        )
    card, path = load(given), Path(given)
    name = "/".join(path.resolve().parts[-2:]) if path.is_file() else path.resolve().name
    if not card.origin.pack_digest:
        return card, Compared(Side(card.data), name)
    pack = StoredPack(path)
    titles = {finding.code: finding.title for finding in pack.results.findings}
    return card, Compared(Side.of(pack), name, pack.manifest.built, card.origin.pack_digest, titles)
