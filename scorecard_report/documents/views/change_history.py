"""Which changes since the predecessor are printed, and which are only counted."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from scorecard_report.documents.formatting import bin_words, listed
from scorecard_report.results.results import Results, Row

MOST_OF_AN_AREA = 20  # which holds all of performance
ONLY_COUNTED = ("points", "settings")  # too many to read; and keys, which no signed page shows


def change_history(results: Results) -> dict[str, Any]:
    """Each area has its own limit, so that a long one cannot crowd out the findings."""
    printed: list[Any] = []
    seen: Counter[str] = Counter()
    unlisted: Counter[str] = Counter()
    for row in results.rows("changes"):
        seen[row["area"]] += 1
        if row["area"] in ONLY_COUNTED or seen[row["area"]] > MOST_OF_AN_AREA:
            unlisted[row["area"]] += 1
        else:
            printed.append(row)
    return {"listed": printed, "unlisted": dict(unlisted)}


def named_change(results: Results, change: Row, titles: Mapping[str, str]) -> dict[str, Any]:
    """A response is stored under its check's code, with any subjects after it."""
    if change["area"] != "responses":
        return dict(change)
    code, space, rest = change["subject"].partition(" ")
    return {**change, "subject": titles.get(code, code) + space + rest}


def reworded_bins(results: Results, characteristic: str, labels: str) -> str:
    """Stored labels, in the document's words wherever this card still has the bin."""
    terms = (term for term in results.card.terms if term.name == characteristic)
    words = {one.label: bin_words(one) for term in terms for one in term.listed}
    return listed((words.get(label, label) for label in labels.split("; ")), "; ")
