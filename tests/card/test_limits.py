import pandas as pd
import pytest

import scorecard_report as sr
from scorecard_report.card.card import CardData


def graded_card(count):
    term = {
        "name": "x",
        "label": "X",
        "reading": {"type": "number"},
        "cuts": [0],
        "points": [0, 500, 0, 0],
        "unknown": [],
        "reason_code": "x",
        "reason_text": "X",
    }
    floors = [*range(count - 1, 0, -1), None]
    grades = [{"name": f"G{i}", "min_score": floor} for i, floor in enumerate(floors, 1)]
    return {"format_version": 2, "base_points": 0, "characteristics": [term], "grades": grades}


def test_a_card_with_more_grades_than_scoring_can_tell_apart_is_refused():
    card = sr.Card(CardData.checked(graded_card(127), "model.json"))
    assert card.decide(pd.DataFrame({"x": [-1, 1]}))["grade"].tolist() == ["G127", "G1"]
    with pytest.raises(sr.ScorecardError, match="at most 127 grades"):
        CardData.checked(graded_card(200), "model.json")
