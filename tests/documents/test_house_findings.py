"""House copies of the files that word the findings."""

import pytest

from scorecard_report.documents.html import finding_words
from scorecard_report.documents.location import templates_folder
from scorecard_report.findings.checks import all_checks

RELEASED = """
{% set checks = {} %}
{% macro check(code, title, advice) %}{% do checks.update({code: (title, advice)}) %}{% endmacro %}
"""


@pytest.mark.parametrize("start", ["", RELEASED], ids=["current", "released"])
def test_a_copy_of_the_shared_macros_loses_no_title(tmp_path, start):
    ours = (templates_folder() / "findings/shared.j2").read_text(encoding="utf-8")
    (tmp_path / "findings").mkdir()
    (tmp_path / "findings/shared.j2").write_text(start + ours, encoding="utf-8")
    titles = finding_words(tmp_path, {}).checks
    assert titles.keys() == all_checks().keys()
    assert titles["leakage"][0] == "Leakage"
