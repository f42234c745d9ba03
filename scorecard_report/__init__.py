"""From a table of past loans to a credit scorecard and its model document."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scorecard_report.errors import ScorecardError

if TYPE_CHECKING:
    from scorecard_report.api.audit import sign, verify
    from scorecard_report.api.comparison import compare
    from scorecard_report.api.explore import bin_column
    from scorecard_report.api.exporting import export
    from scorecard_report.api.jobs import build, fit, recalibrate, validate
    from scorecard_report.api.pack import Pack
    from scorecard_report.api.scorecard import Card, load
    from scorecard_report.api.tracing import trace

__all__ = [
    "Card",
    "Pack",
    "ScorecardError",
    "bin_column",
    "build",
    "compare",
    "export",
    "fit",
    "load",
    "recalibrate",
    "sign",
    "trace",
    "validate",
    "verify",
]

# Imported on first use, so that `--help` and the PDF process start without pandas.
_HOMES = {
    **dict.fromkeys(("build", "fit", "recalibrate", "validate"), "api.jobs"),
    **dict.fromkeys(("sign", "verify"), "api.audit"),
    "compare": "api.comparison",
    **dict.fromkeys(("Card", "load"), "api.scorecard"),
    "bin_column": "api.explore",
    "export": "api.exporting",
    "Pack": "api.pack",
    "trace": "api.tracing",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("scorecard-report")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
