"""The cells of a calculator's line, which restate `Bins.assign` and the card's flags."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from xlsxwriter.utility import quote_sheetname, xl_col_to_name

from scorecard_report.book.outcome import outcome_label
from scorecard_report.card.card import Characteristic, Scope
from scorecard_report.deploy.fields import FOLDS, blank_signs, exact_levels, folds
from scorecard_report.documents.catalogues import SHEET
from scorecard_report.language import translated_in
from scorecard_report.reading.cells import as_number
from scorecard_report.reading.numbers import NO_NUMBER
from scorecard_report.results.results import Record
from scorecard_report.settings.base import number_text
from scorecard_report.settings.data import Exclusion

LOOKUPS = "lookups"


def literal(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def lower_case(cell: str, replacements: Iterable[tuple[str, str]] = ()) -> str:
    text = f"LOWER({cell})"
    for old, new in replacements:
        text = f"SUBSTITUTE({text},{literal(old)},{literal(new)})"
    return text


@dataclass
class Lookups:
    """Values and what each stands for. They are kept in cells, so no formula holds users' text."""

    rows: list[tuple[str | float, float]] = field(default_factory=list)

    def _ranges(self, entries: Iterable[tuple[str | float, float]]) -> tuple[str, str]:
        first = len(self.rows) + 2
        self.rows += entries
        last = len(self.rows) + 1
        return f"{LOOKUPS}!$A${first}:$A${last}", f"{LOOKUPS}!$B${first}:$B${last}"

    def holding(self, text: str) -> str:
        """A cell with this text."""
        self.rows.append((text, 0))
        return f"{LOOKUPS}!$A${len(self.rows) + 1}"

    def at(self, position: str, texts: Sequence[str]) -> str:
        """The text at a position, counted from 0."""
        return f"INDEX({self._ranges((text, 0) for text in texts)[0]},{position}+1)"

    def of_text(self, subject: str, entries: Mapping[str, float]) -> str:
        """The subject's entry, or 0. MATCH would ignore letter case, and expand * and ?."""
        if not (listed := [(text, entry) for text, entry in entries.items() if text]):
            return "0"
        values, found = self._ranges(listed)
        return f"SUMPRODUCT(--EXACT({subject},{values}),{found})"

    def of_number(self, subject: str, entries: Mapping[str, int]) -> str:
        listed = {x: entry for text, entry in entries.items() if (x := as_number(text)) is not None}
        if not listed:
            return "0"
        values, found = self._ranges(listed.items())
        return f"SUMPRODUCT(--({subject}={values}),{found})"


@dataclass(frozen=True)
class InputLine:
    """A line of the calculator. Its hidden cells hold the working: the value as `text`, then the
    line of the `scorecard` sheet that it matches `exactly`, `loosely`, and in the end (`found`).
    """

    line: int
    lookups: Lookups

    @property
    def value(self) -> str:
        return f"B{self.line}"

    @property
    def text(self) -> str:
        return f"G{self.line}"

    @property
    def exactly(self) -> str:
        return f"H{self.line}"

    @property
    def loosely(self) -> str:
        return f"I{self.line}"

    @property
    def found(self) -> str:
        return f"J{self.line}"

    def as_text(self) -> str:
        """Without spaces at the ends. TRIM alone would close up those inside too."""
        value = self.value
        last = f"RIGHT(TRIM({value}))"
        times = f'LEN({value})-LEN(SUBSTITUTE({value},{last},""))'
        end = f"FIND(CHAR(1),SUBSTITUTE({value},{last},CHAR(1),{times}))"
        trimmed = f"MID(LEFT({value},{end}),FIND(LEFT(TRIM({value})),{value}),LEN({value}))"
        logical = f'IF({value},"true","false")'
        typed = f'IF(TRIM({value})="","",{trimmed})'
        return f'IF(ISNA({value}),"",IF(ISLOGICAL({value}),{logical},{typed}))'

    def _lower(self, replacements: Iterable[tuple[str, str]] = ()) -> str:
        return lower_case(self.text, replacements)

    def _blank_among_numbers(self, missing: Sequence[str], entry: int) -> str:
        signs = dict.fromkeys([*NO_NUMBER, *map(str.lower, missing)], entry)
        return self.lookups.of_text(self._lower(), signs)

    def placing(self, term: Characteristic, table: Sequence[Record]) -> dict[str, str]:
        """The formulas of the hidden cells that find the value's bin."""
        own = {i: row for i, row in enumerate(table, 2) if row["characteristic"] == term.name}
        line_of = {row["bin"]: i for i, row in reversed(own.items())}
        blank, kind = line_of[term.missing], term.reading.type
        named = {text: line_of[i] for i, texts in exact_levels(term).items() for text in texts}
        named |= {str(row["value"]): i for i, row in own.items() if row["value"] is not None}
        named |= dict.fromkeys(blank_signs(term), blank)
        exactly = self.lookups.of_text(self._lower() if kind == "flag" else self.text, named)
        if kind in ("text", "flag"):
            folded = {level: line_of[i] for level, i in term.by_folded_level.items()}
            loosely = self.lookups.of_text(self._lower(folds(term)), folded)
        else:
            number = self.lookups.of_number(self.value, named)
            exactly = f"IF(ISNUMBER({self.value}),{number},{exactly})"
            interval = "0" if term.cuts is None else str(line_of[0])
            if term.cuts:
                edges = table_cells(table, "upper", line_of[0], line_of[len(term.cuts) - 1])
                interval += f"+SUMPRODUCT(--({self.value}>={edges}))"
            signs = self._blank_among_numbers(term.reading.missing, blank)
            loosely = f"IF(ISNUMBER({self.value}),{interval},{signs})"
        otherwise = f"IF({self.loosely}>0,{self.loosely},{line_of[term.unseen]})"
        return {
            self.exactly: f'IF({self.text}="",{blank},{exactly})',
            self.loosely: loosely,
            self.found: f"IF({self.exactly}>0,{self.exactly},{otherwise})",
        }

    def of_bin(self, table: Sequence[Record], column: str) -> str:
        return f"INDEX({table_cells(table, column, 1, len(table) + 1)},{self.found})"

    def _beyond(self, low: object, high: object) -> str:
        limits = [(sign, x) for sign, x in (("<", low), (">", high)) if isinstance(x, float | int)]
        tests = [f"{self.value}{sign}{number_text(x)}" for sign, x in limits]
        return f"OR({','.join(tests)})" if tests else "FALSE"

    def is_unusual(self, term: Characteristic) -> str:
        beyond = self._beyond(*(term.usual or (None, None)))
        return f"IF(ISNUMBER({self.value}),AND({self.exactly}=0,{beyond}),FALSE)"

    def is_blank(self, missing: Sequence[str]) -> str:
        """In a column of numbers, where NA and its like are blanks too."""
        code = self.lookups.of_number(self.value, dict.fromkeys(missing, 1))
        sign = self._blank_among_numbers(missing, 1)
        return f'OR({self.text}="",IF(ISNUMBER({self.value}),{code},{sign})>0)'

    def is_excluded(self, rule: Exclusion, scope: Scope) -> str:
        """As `book.exclusions.excluded` has it: beside a limit, a word is excluded too."""
        is_number, tests, missing = f"ISNUMBER({self.value})", [], scope.missing
        if rule.blank or rule.has_limits:
            blank = self.is_blank(missing)
            beyond = (
                f"IF({blank},FALSE,IF({is_number},{self._beyond(rule.below, rule.above)},TRUE))"
            )
            if rule.column in scope.of_levels:
                sign = self.lookups.of_text(self.text, dict.fromkeys(missing, 1))
                blank = f'OR({self.text}="",{sign}>0)'
            tests += [blank] * rule.blank + [beyond] * rule.has_limits
        if values := [value for value in rule.values if value not in missing]:
            wanted = {value if value.isdigit() else outcome_label(value): 1 for value in values}
            folded = f"TRIM({self._lower([('_', ' '), *FOLDS.items()])})"
            number, text = (
                self.lookups.of_number(self.value, wanted),
                self.lookups.of_text(folded, wanted),
            )
            tests += [f"IF({is_number},{number},0)+{text}>0"]
        return f"OR({','.join(tests)})" if tests else "FALSE"


def table_cells(table: Sequence[Record], column: str, first: int, last: int) -> str:
    """A column of the `scorecard` sheet, between two lines."""
    letter = xl_col_to_name(list(table[0]).index(column))
    sheet = quote_sheetname(translated_in(SHEET, "scorecard"))
    return f"{sheet}!${letter}${first}:${letter}${last}"
