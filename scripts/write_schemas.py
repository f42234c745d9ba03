"""Write the JSON Schemas of the stored formats into docs/schemas."""

import json
from pathlib import Path

from scorecard_report.archive.formats import Manifest, StoredResults
from scorecard_report.archive.signing import Statement
from scorecard_report.card.card import CardData
from scorecard_report.settings import Settings

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "schemas"
FORMATS = {
    "model": CardData,
    "results": StoredResults,
    "manifest": Manifest,
    "signature": Statement,
    "settings": Settings,
}

if __name__ == "__main__":
    for name, form in FORMATS.items():
        (FOLDER / f"{name}.schema.json").write_text(
            json.dumps(form.model_json_schema(), indent=1) + "\n", encoding="utf-8"
        )
