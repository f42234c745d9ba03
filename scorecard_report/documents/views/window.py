"""What is shown of the outcome window."""

from scorecard_report.documents.charts import Series, series_of
from scorecard_report.results.results import Results


def vintage_curves(results: Results, others: str) -> list[Series]:
    """The first, middle and last cohort are named. `others` names the rest, drawn behind them."""
    cohorts = list(dict.fromkeys(row["cohort"] for row in results.rows("vintages")))
    inks = {cohorts[len(cohorts) // 2]: "other", cohorts[-1]: "current", cohorts[0]: "main"}

    def curve(cohort: str, ink: str, name: str) -> Series:
        rows = [{"month": 0, "default_rate": 0}, *results.rows("vintages", cohort=cohort)]
        return series_of("line", rows, "default_rate", ink, name, x="month", heading=cohort)

    rest = [cohort for cohort in cohorts if cohort not in inks]
    return [
        *(curve(cohort, "guide", "" if i else others) for i, cohort in enumerate(rest)),
        *(curve(cohort, inks[cohort], cohort) for cohort in cohorts if cohort in inks),
    ]
