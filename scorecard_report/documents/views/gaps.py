"""The settings that would fill the gaps of a report, for the terminal to name."""

from scorecard_report.results.results import Results


def settings_that_add(results: Results) -> list[str]:
    settings, card = results.settings, results.card
    has_outcomes = results.focus["gini"] is not None
    lacking = {
        "data.id": not settings.data.id,
        "data.date": not settings.data.date,
        "data.segments": has_outcomes and not settings.data.segments,
        "data.incumbent": has_outcomes and not settings.data.incumbent,
        "data.production_score": results.kind != "model" and not settings.data.production_score,
        "[economics]": has_outcomes and not settings.economics.stakes,
        "[cutoffs]": results.zones.proposed,
        "calibration.grades": card.grades_proposed,
        "[scaling]": not card.scale,
    }
    return [key for key, lacks in lacking.items() if lacks]
