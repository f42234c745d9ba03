"""What can be said of a card before it is built, from the development sample alone."""

from collections.abc import Sequence
from contextlib import ExitStack

from scorecard_report.book.sealed import development_only
from scorecard_report.fitting.contributions import with_each_other
from scorecard_report.fitting.design import Design
from scorecard_report.fitting.selection import is_flat
from scorecard_report.pipeline.refitting import LiveFit
from scorecard_report.results.assessment import Assessment
from scorecard_report.results.build_tables import whole_numbers
from scorecard_report.results.decision_tables import decision_tables
from scorecard_report.results.evidence import gather
from scorecard_report.results.facts import Facts
from scorecard_report.results.results import Results
from scorecard_report.statistics.counts import Restating
from scorecard_report.statistics.discrimination import gini_of_bands


def development_gini(live: LiveFit) -> float:
    return gini_of_bands(live.fitted.scaled.spread[["goods", "bads"]].to_numpy())


def gini_gains(live: LiveFit, others: Sequence[str]) -> dict[str, float]:
    """The Gini that each would add to the card's regression or, if it is in the card, does add."""
    binned, names = live.observed.binned, live.observed.scaled.card.characteristics
    gains = dict.fromkeys(others, 0.0)
    others = [name for name in others if not is_flat(binned.candidates[name])]
    candidates = [binned.candidates[name] for name in dict.fromkeys((*names, *others))]
    coefficients = live.observed.regression.table["coefficient"].to_numpy()
    with ExitStack() as cleanup:
        design = Design.of(live.book, candidates, binned.totals, live.design)
        cleanup.callback(design.kept.release)
        own, changed = with_each_other(design, names, coefficients, others)
    for name, counts in zip(others, changed, strict=True):
        gains[name] = (gini_of_bands(counts) - gini_of_bands(own)) * (-1 if name in names else 1)
    return gains


def development_decisions(live: LiveFit) -> Results:
    """The card, with the tables of its cut-offs on the loans of development."""
    book, scaled = development_only(live.opened), live.fitted.scaled
    restating = Restating(scaled.level.odds_factor, scaled.level.long_run_factor)
    evidence = gather(book, scaled.card)
    assessed = Assessment(scaled.card, book.settings, evidence, (), book.roles.unit, restating)
    tables, facts = decision_tables(assessed)
    facts |= {"whole_numbers": whole_numbers(live.fitted), "labels": live.fitted.labels}
    facts["odds_factor"] = restating.odds_factor
    return Results("model", scaled.card, book.settings, tables, Facts.model_construct(**facts))
