"""How much the contents on a PDF's cover can list."""

from scorecard_report.documents.formatting import letters_wide
from scorecard_report.documents.views.outline import Outline
from scorecard_report.results.results import Results

ROOM_ON_COVER = 330  # in letters: about three lines
PAGE_NUMBER = 6  # in letters, with the space around it


def characteristics_fit_cover(results: Results, outline: Outline) -> bool:
    """Where they do not, the PDF's bookmarks still reach each one."""
    labels = [term.label for term in results.card.terms]
    letters = sum(map(letters_wide, labels))
    is_roomy = not (outline.crowded_cover or outline.with_status["fail"])
    return is_roomy and letters + PAGE_NUMBER * len(labels) <= ROOM_ON_COVER
