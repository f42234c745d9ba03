"""Chart geometry. templates/chart.j2 draws it as SVG, in the document's own font and colour."""

from scorecard_report.documents.charts.series import Series, series_of

__all__ = ["Series", "series_of"]
