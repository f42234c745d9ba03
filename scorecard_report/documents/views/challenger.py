"""What is shown of the challenger: a pair of bars for each of the columns that matter most."""

from dataclasses import dataclass

from scorecard_report.results.results import Results, Row

MOST_BARS = 8


@dataclass(frozen=True)
class LossChart:
    sample: str
    rows: list[Row]
    columns: int  # of which the rows may be only some


def challenger_chart(results: Results) -> LossChart:
    """On the sample that the finding speaks of: the columns that it names, then the weightiest."""
    finding = next(one for one in results.findings if one.code == "challenger")
    sample = finding.details.get("sample") or results.rows("challenger")[-1]["sample"]
    rows = results.rows("challenger_columns", sample=sample)
    shown = sorted(
        rows,
        key=lambda row: (
            row["column"] not in finding.subjects,
            -max(row["card_loss"], row["challenger_loss"]),
        ),
    )[:MOST_BARS]
    return LossChart(sample, shown, len(rows))
