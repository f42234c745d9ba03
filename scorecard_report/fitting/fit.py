"""From a book to a card: bin, select, estimate and scale."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial

from scorecard_report import progress
from scorecard_report.binning.columns import Binned, bin_columns, choose_bins
from scorecard_report.binning.counting import MIN_PER_CLASS, count_columns
from scorecard_report.book.book import Book
from scorecard_report.book.labels import column_labels
from scorecard_report.errors import ScorecardError, listing
from scorecard_report.fitting.contributions import Contribution, contributions_of
from scorecard_report.fitting.design import Design
from scorecard_report.fitting.logistic import Regression, fit_logistic
from scorecard_report.fitting.points import Scaled, scale_card
from scorecard_report.fitting.policy import with_policy_of
from scorecard_report.fitting.selection import Verdict, select_in_rounds, shortlist
from scorecard_report.fitting.waivers import Waiver, waivers_of
from scorecard_report.reading.tally import Array
from scorecard_report.settings import Settings
from scorecard_report.settings.model import ColumnSettings

_ONLY_WORDS = {"label", "reason", "rationale", "reason_code", "reason_text"}


class NothingUsable(ScorecardError):
    """No column earned a place in the card."""


@dataclass(frozen=True)
class Fitted:
    binned: Binned
    verdicts: dict[str, Verdict]
    regression: Regression
    correlation: Array
    scaled: Scaled
    labels: dict[str, str]
    waivers: list[Waiver]
    contributions: Sequence[Contribution] = ()  # only if they were asked for


class OpenFit:
    """A fit that keeps its profiles and bin codes, so that its settings can be changed quickly.

    `book`, `fitted` and `design` are always those of the last settings that could be fitted. Close
    it, or use `contextlib.closing`, to let go of the codes.
    """

    def __init__(
        self, book: Book, names: Sequence[str] | None = None, min_per_class: int = MIN_PER_CLASS
    ) -> None:
        self.book = book
        names = book.candidates() if names is None else names
        binned = bin_columns(book, names, min_per_class).with_protection(book)
        self.fitted, self.design = _fit(book, binned, None)

    def follow(self, book: Book) -> Fitted:
        """The card of a fresh fit on `book`, which has the same rows and roles under other
        settings for the model. Only the columns whose settings differ are read.

        Selection starts afresh, not from the last coefficients. It judges by estimates that
        depend slightly on where they started, so another start could end in another card.
        Standard errors hold to about five digits; a pack prints those of a fresh fit.
        """
        remade = _remade(self.book, book)
        kept = {name: one for name, one in self.design.candidates.items() if name not in remade}
        binned = _rebinned(self.fitted.binned, self.book.settings, book, remade)
        fitted, design = _fit(book, binned, replace(self.design, candidates=kept))
        self.close()
        self.book, self.fitted, self.design = book, fitted, design
        return fitted

    def with_contributions(self) -> Fitted:
        """`fitted`, and what each characteristic adds. That takes a few more passes."""
        progress.stage("Measuring what each characteristic adds")
        names = self.fitted.scaled.card.characteristics
        coefficients = self.fitted.regression.table["coefficient"].to_numpy()
        found = contributions_of(self.design, names, coefficients)
        return replace(self.fitted, contributions=found)

    def close(self) -> None:
        self.design.kept.release()


def fit_card(
    book: Book,
    names: Sequence[str] | None = None,
    min_per_class: int = MIN_PER_CLASS,
    contributions: bool = False,
) -> Fitted:
    with closing(OpenFit(book, names, min_per_class)) as fit:
        return fit.with_contributions() if contributions else fit.fitted


def _remade(before: Book, book: Book) -> set[str]:
    """The columns of formulas, if any formula, or the way that one reads a column, has changed."""
    if before.formulas.model_dump() == book.formulas.model_dump():
        return set()
    return {*before.formulas.texts, *book.formulas.texts}


def _rebinned(binned: Binned, before: Settings, book: Book, remade: set[str]) -> Binned:
    settings, names = book.settings, book.candidates()
    stated = {*before.characteristics, *settings.characteristics}
    forced = {*before.selection.forced} ^ {*settings.selection.forced}

    def differing(*keys: str) -> set[str]:
        pairs = ((name, before.of(name), settings.of(name)) for name in stated)
        return {n for n, old, new in pairs if any(getattr(old, k) != getattr(new, k) for k in keys)}

    changed = remade | forced | differing(*ColumnSettings.model_fields.keys() - _ONLY_WORDS)
    redo = [name for name in names if name in changed or name not in binned.types]
    # Codes and spellings shape a profile; cuts, trends and merges do not.
    stale = remade | differing("special", "groups", "order")
    earlier = {n: binned.profiles[n] for n in redo if n in binned.profiles and n not in stale}
    redone = choose_bins(count_columns(book, redo, binned.totals, earlier), settings)
    known = binned.protection
    regroups = remade or changed & {group.name for group in known.groups}
    return binned.updated(redone, names).with_protection(book, None if regroups else known)


def _fit(book: Book, binned: Binned, last: Design | None) -> tuple[Fitted, Design]:
    """Select, estimate and scale. The caller releases the design."""
    settings = book.settings
    passed, verdicts = shortlist(binned, settings.selection)
    if not passed:
        raise _nothing_usable(book, binned, verdicts)
    progress.stage("Selecting characteristics")
    design_of = partial(Design.of, book, totals=binned.totals, last=last)
    design, chosen = select_in_rounds(design_of, passed, settings.selection)
    with ExitStack() as on_failure:
        on_failure.callback(design.kept.release)
        verdicts |= chosen.verdicts
        if not chosen.names:
            raise _nothing_usable(book, binned, verdicts)
        progress.stage("Fitting the regression")
        robust = bool(
            book.inferred or (settings.data.weight and settings.data.weight_type == "sampling")
        )
        quick = last is not None
        regression = fit_logistic(
            design, chosen.names, chosen.coefficients, robust, quick, book.roles.counted
        )
        coefficients = regression.table["coefficient"].to_numpy()
        labels = column_labels(book)
        scaled = scale_card(design, chosen.names, coefficients, settings, labels, book.source)
        scaled = replace(scaled, card=with_policy_of(book, scaled.card, binned.profiles))
        waivers = waivers_of(binned, chosen, regression, settings.selection)
        on_failure.pop_all()
    return Fitted(binned, verdicts, regression, chosen.correlation, scaled, labels, waivers), design


def _nothing_usable(book: Book, binned: Binned, verdicts: dict[str, Verdict]) -> NothingUsable:
    settings, rows = book.settings, binned.totals.effective.sum()
    if 2 * settings.binning.min_rows > rows:
        return NothingUsable(
            f"binning.min_rows is {settings.binning.min_rows:,}, and development's {rows:,.0f} "
            "rows cannot fill two bins of that size. Lower it."
        )
    by_reason: dict[str, list[str]] = {}
    for name, verdict in verdicts.items():
        by_reason.setdefault(verdict.reason.replace("_", " "), []).append(name)
    reasons = "".join(f"\n  {why}: {listing(names, 5)}" for why, names in by_reason.items())
    strict = [
        f"{section}.{key} ({value:g})"
        for section in ("binning", "selection")
        for key, value in getattr(settings, section).model_dump(exclude_defaults=True).items()
        if isinstance(value, int | float) and key != "max_characteristics"
    ]
    return NothingUsable(
        f"No usable characteristic in {book.source.name}: no column tells goods from bads well "
        f"enough. Check data.target and data.exclude, bring more columns or loans, or relax "
        f"{', '.join(strict) or '[selection]'}.{reasons}"
    )
