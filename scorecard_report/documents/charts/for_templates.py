"""The names by which templates lay out a chart."""

from collections.abc import Callable
from typing import Any

from scorecard_report.documents.charts.bins import bin_series
from scorecard_report.documents.charts.data import panel_data, plot_data
from scorecard_report.documents.charts.legend import legend
from scorecard_report.documents.charts.panels import Panel, panel_plot
from scorecard_report.documents.charts.plot import plot
from scorecard_report.documents.charts.series import series_of
from scorecard_report.documents.charts.shapes import by_ink

CHARTING: dict[str, Callable[..., Any]] = {
    f.__name__: f for f in (plot, plot_data, panel_plot, panel_data, bin_series, legend, by_ink)
} | {"series": series_of, "panel": Panel}
