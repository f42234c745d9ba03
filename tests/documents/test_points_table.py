"""Someone with only the printed Scorecard section must reach the card's score and decision."""

import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorecard_report as sr
from scorecard_report.binning.bins import Bin
from scorecard_report.documents.formatting import bin_words
from scorecard_report.documents.printed_bins import takes_separators

LEVELS = [
    "a",
    "b",
    "a, b",
    "a; b",
    "Missing",
    "Any other value",
    "Code -9",
    "x”; “y",
    "p  q",
    "p q",
]
CUTS = {
    "searches": [1, 2, 4],
    "income": [12_500.5, 1_000_000],
    "year": [2005, 2015],
    "months": [2.5, 6],
}
RULE = {"when": "searches > 7", "decision": "review", "reason_code": "S", "reason_text": "Many"}


@pytest.fixture(scope="module")
def loans():
    rng, size = np.random.default_rng(0), 3000
    frame = pd.DataFrame(
        {
            "searches": rng.choice([-9, 0, 1, 2, 3, 4, 6, 8], size),
            "income": np.where(rng.random(size) < 0.1, np.nan, rng.lognormal(11.5, 2, size)),
            "year": rng.integers(1995, 2025, size),
            "months": rng.integers(0, 10, size),
            "kind": rng.choice(LEVELS, size),
        }
    )
    risk = 0.2 * frame["searches"].abs() + 0.2 * frame["months"] + 0.05 * (frame["year"] - 2010)
    risk += 0.25 * frame["kind"].map(LEVELS.index) - 0.7 * (frame["income"] > 1e6) - 4
    return frame.assign(bad=rng.random(size) < 1 / (1 + np.exp(-risk)))


@pytest.fixture(scope="module")
def pack(loans):
    edits = {name: {"cuts": cuts} for name, cuts in CUTS.items()}
    edits["kind"] = {"groups": [LEVELS[:2], LEVELS[2:3], LEVELS[3:5], LEVELS[5:9], LEVELS[9:]]}
    return sr.build(
        loans,
        "bad",
        only=list(edits),
        characteristics=edits,
        special=[-9],
        missing=["unknown"],
        rules=[RULE],
        exclusions=[{"column": "months", "above": 8, "reason": "Long"}],
    )


def text(markup):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def cells(table):
    return [re.findall(r"(?s)<td\b.*?</td>", row) for row in re.findall(r"(?s)<tr.*?</tr>", table)]


def parts(words):
    """Each value of a row, and whether it was in quotation marks."""
    found = re.findall(r"“((?:[^”]|””)*)”(?:; |$)|(.+?)(?:; |$)", words, flags=re.S)
    spelt = [(quoted.replace("””", "”") or bare, bool(quoted)) for quoted, bare in found]
    return [(re.sub(r"\[U\+(\w+)\]", lambda c: chr(int(c[1], 16)), x), q) for x, q in spelt]


def holds(words, number):
    words = words.replace(",", "")
    for pattern, test in {
        r"< (\S+)": lambda a: number < a,
        r"≥ (\S+)": lambda a: number >= a,
        r"(\S+) to < (\S+)": lambda a, b: a <= number < b,
        r"(\S+) to (\S+)": lambda a, b: a <= number <= b,
        r"(\S+) or less": lambda a: number <= a,
        r"(\S+) or more": lambda a: number >= a,
        r"(-?\d+)": lambda a: number == a,
    }.items():
        if found := re.fullmatch(pattern, words):
            return test(*map(float, found.groups()))
    return False


class Officer:
    """Knows the page, and nothing of the card."""

    def __init__(self, page):
        table, rest = page.split("This table is the model")[1].split("</table>", 1)
        self.note, self.rows, self.usual = text(rest.split("</div>")[0]), {}, {}
        (*_, base), *lines = filter(None, cells(table))
        self.base = int(text(base))
        for *first, words, points in lines:
            if first:
                name, _, usual = text(first[0]).lower().partition(" usual range: ")
                self.rows[name], self.usual[name] = [], usual
            self.rows[name].append((text(words), text(points)))
        rule = rest.split("the first line that applies decides")[1].split("</table>")[0]
        self.steps = [tuple(map(text, row)) for row in cells(rule) if row]

    def points(self, name, cell):
        """The cell of points, and the number that was read."""
        rows = {part: points for words, points in self.rows[name] for part in parts(words)}
        numeric = ("Not a number", False) in rows
        blanks = re.search(r"in any letter case: (.*) Also missing, in any field: (\w+)", self.note)
        if cell in ("", blanks[2]) or (numeric and cell.upper() in blanks[1].split()):
            return rows["Missing", False], None
        if (f"Code {cell}", False) in rows:
            return rows[f"Code {cell}", False], None
        if not numeric:
            ours = [("Missing", False), ("Any other value", False)]
            levels = {part[0]: points for part, points in rows.items() if part not in ours}
            loosely = {level.lower(): points for level, points in levels.items()}
            return levels.get(cell) or loosely.get(cell.lower()) or rows[ours[1]], None
        if not re.fullmatch(r"-?[\d.]+", cell):
            return rows["Not a number", False], None
        number = float(cell)
        found = [points for (words, _), points in rows.items() if holds(words, number)]
        if not found:
            assert "takes the nearest row of lower numbers" in self.note
            lower = [points for (words, _), points in rows.items() if holds(words, number // 1)]
            found = lower or [self.rows[name][0][1]]
        (only,) = found
        return only, number

    def decide(self, applicant):
        found = {name: self.points(name, cell) for name, cell in applicant.items()}
        score = self.base + sum(int(points.split()[-1]) for points, _ in found.values())
        numbers = {name: number for name, (_, number) in found.items() if number is not None}
        tests = {
            r"Policy rule S \(Many\): searches > 7": lambda: numbers.get("searches", 0) > 7,
            r"The score is under (\d+)": lambda limit: score < int(limit),
            r"The score is (\d+) or more": lambda limit: score >= int(limit),
            r".* marked “(.*)”": lambda mark: any(mark in x for x, _ in found.values()),
            r".* outside its usual range": lambda: any(
                not holds(self.usual[name], number) for name, number in numbers.items()
            ),
            r"Every characteristic is missing": lambda: not any(applicant.values()),
            r".* cannot be read: Searches": lambda: applicant["searches"] == "many",
            r"Outside .*: any of Months > 8; Months is not a number": lambda: (
                numbers.get("months", 0) > 8 or applicant["months"] == "many"
            ),
        }
        for when, decision in self.steps:
            ((match, test),) = [(m, t) for p, t in tests.items() if (m := re.fullmatch(p, when))]
            if test(*match.groups()):
                return score, decision.lower()
        raise AssertionError("no line applies")


def test_the_printed_page_gives_the_cards_scores_and_decisions(pack, tmp_path):
    odd = ["", "n/a", "NULL", "unknown", "-9", "many", "-0.5", "-9.5", "99999999999"]
    choices = {
        name: [str(cut + step) for cut in cuts for step in (-1, -0.5, -0.001, 0, 0.5)] * 2 + odd
        for name, cuts in CUTS.items()
    }
    choices["searches"] += ["8", "7.5"]
    choices["months"] += ["8", "8.5"]
    choices["kind"] = [*LEVELS, *LEVELS, "A, B", "a,b", "new", "", "unknown", "n/a", "-9"]
    rng = np.random.default_rng(1)
    applicants = pd.DataFrame({name: rng.choice(cells, 600) for name, cells in choices.items()})
    applicants.loc[0] = ""
    applicants.to_csv(tmp_path / "new.csv", index=False)
    decided = pack.card.decide(tmp_path / "new.csv")
    officer = Officer(pack.render("report.html.j2", paper=True))
    by_hand = [officer.decide(one) for one in applicants.to_dict("records")]
    assert by_hand == list(zip(decided["score"], decided["decision"], strict=True))
    assert set(decided["decision"]) == {"approve", "review", "decline"}


def test_counts_are_whole_only_where_that_is_exact(pack, loans, tmp_path):
    def words(made):
        rows = Officer(made.render("report.html.j2", paper=True)).rows
        return {name: [words for words, _ in rows[name][: len(CUTS[name]) + 1]] for name in CUTS}

    expected = {
        "searches": ["0", "1", "2 to 3", "4 or more"],
        "income": ["< 12,500.5", "12,500.5 to < 1,000,000", "≥ 1,000,000"],
        "year": ["2004 or less", "2005 to 2014", "2015 or more"],
        "months": ["< 2.5", "2.5 to < 6", "≥ 6"],
    }
    assert words(pack) == expected
    # Development decides, whatever later data holds.
    assert words(sr.validate(pack.card, loans.assign(year=loans["year"] + 0.5))) == expected
    assert "2 to < 4" in set(pack.tables["bins"]["label"])
    assert b"whole" not in pack.card.data.to_json()


def test_other_tables_use_the_same_words(pack):
    page = unescape(pack.render("report.html.j2", paper=True))
    bins = text(page.split('<section id="characteristics">')[1].split("</section>")[0])
    assert all(words in bins for words in (" 2 to 3 ", " Code -9 ", " “a, b” ", "1,000,000"))
    assert "2 to < 4" not in page and "Special -9" not in page


LEVEL = st.text("ab ,;“”[U+0]\t…", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(LEVEL | st.sampled_from([*LEVELS, "[U+0009]"]), min_size=1, max_size=14))
def test_levels_read_back_as_they_are(levels):
    printed = " ".join(bin_words(Bin("category", values=tuple(levels)), in_full=True).split())
    assert [level for level, _ in parts(printed)] == levels


@pytest.mark.parametrize(
    ("name", "edges", "separated"),
    [
        ("opened", [202_301, 202_406], False),
        ("branch_code", [10_450], False),
        ("income", [2000, 5000], True),
        ("income", [200_000], True),
    ],
)
def test_dates_and_codes_have_no_separators(name, edges, separated):
    assert takes_separators(name, edges) == separated
