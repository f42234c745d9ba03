"""What to call each column in print."""

import re
from collections import Counter

from scorecard_report.book.book import Book

# As in loanAmount, FICOScore, arrears12 and loan_amount.
_WORD_BREAK = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})|(?<=[a-z]{3})(?=\d)|_+"
)


def column_labels(book: Book) -> dict[str, str]:
    """The modeller's label, else the file's, else the name made readable."""
    stated = {name: own.label for name, own in book.settings.characteristics.items() if own.label}
    labels = {name: readable(name) for name in book.source.types} | book.source.labels | stated
    uses = Counter(labels.values())
    return {name: text if uses[text] == 1 else f"{text} ({name})" for name, text in labels.items()}


def readable(name: str) -> str:
    words = _WORD_BREAK.sub(" ", name).strip() or name
    return words[:1].upper() + words[1:]
