"""The workbook's first sheet, which scores and decides one applicant with live formulas.

It has a line for each raw column, then for each formula, each policy rule and each exclusion by
formula, and then the results.
"""

from datetime import date
from itertools import count
from typing import Any

import numpy as np

from scorecard_report.card.card import DECISIONS, CardRule, Characteristic
from scorecard_report.card.flags import Flag, exclusion_flag, formula_inputs
from scorecard_report.deploy.applicants.bench import batch_of
from scorecard_report.deploy.applicants.columns import RawColumn, Value
from scorecard_report.deploy.applicants.maker import maker_for
from scorecard_report.documents.formatting import bin_words
from scorecard_report.documents.formula_lines import in_sight, read_input
from scorecard_report.documents.input_cells import LOOKUPS, InputLine, Lookups, literal, table_cells
from scorecard_report.documents.printed_bins import with_printed_bins
from scorecard_report.documents.tree_cells import FIRST_COLUMN, Working
from scorecard_report.formulas.evaluation import FALSE, TRUE, UNKNOWN
from scorecard_report.formulas.formula_set import Worked
from scorecard_report.formulas.names import spelt_among
from scorecard_report.results.results import Results
from scorecard_report.settings.base import as_text, number_text

_TOP = 5  # the line of the first input
_ENTRY = {"bg_color": "#fff8dc", "border": 1, "border_color": "#c8c8c8", "align": "left"}
# An ordinary cell would turn the code 007 into 7, and 1-2 into a date.
_FORMATS = {"number": "General", "date": "yyyy-mm-dd", "text": "@", "flag": "@"}
_ANSWERS = {TRUE: "holds", FALSE: "does_not_hold", UNKNOWN: "unknown"}


def _label(rule: CardRule) -> str:
    return f"{rule.reason_code}: {rule.reason_text}"


class Calculator:
    """Each formula is stored with its result, for programs that show a sheet and do not work it.
    The applicant is the worked example's, as far as its bins go together and meet no rule.
    """

    def __init__(self, book: Any, header: Any, results: Results, words: dict[str, str]) -> None:
        self.book, self.header, self.words = book, header, words
        card = self.card = with_printed_bins(results).card
        self.table = results.records["scorecard"]
        self.formulas = card.deciding_formulas
        maker = maker_for(card)
        example = {row["characteristic"]: row["bin"] for row in results.rows("worked_example")}
        self.applicant = maker.in_bins([example[name] for name in card.characteristics])[None]
        self.columns = maker.bench.columns
        self.scored = maker.bench.scored(self.applicant)
        self.worked = Worked(card.formulas, batch_of(self.columns, self.applicant))
        self.lookups = Lookups()
        self.working = Working(self.lookups)
        self.lines: dict[str, InputLine] = {}
        self.sheet = book.add_worksheet(words["sheet"])
        self.warning = book.add_format({"font_color": "#b3261e", "indent": 1})
        self.left = book.add_format({"align": "left"})
        self._numbers = count(_TOP)

    def write(self) -> None:
        sheet, words = self.sheet, self.words
        sheet.write_string("A1", words["instructions"])
        first = "column" if self.formulas else "characteristic"
        headings = [words[key] for key in (first, "value", "points", "cause", "bin")]
        sheet.write_row(f"A{_TOP - 2}", headings, self.header)
        sheet.freeze_panes(_TOP - 2, 0)
        if self.card.base_points:
            sheet.write_string(f"A{_TOP - 1}", words["base"])
            base = table_cells(self.table, "points", 2, 2)
            sheet.write_formula(f"C{_TOP - 1}", f"={base}", None, self.card.base_points)
        self.lines = {x.name: InputLine(next(self._numbers), self.lookups) for x in self.columns}
        for column, held in zip(self.columns, self.applicant.T, strict=True):
            self._input(column, column.values(held)[0])
        for name in self._under("formulas", list(self.formulas.trees)):
            self._formula(name)
        held = {i: self._rule(i) for i in self._under("rules", self.card.deciding_order)}
        for rule in self._under("exclusions", [x for x in self.card.exclusions if x.when]):
            line, holds, answer = self._condition(rule.reason, rule.when)
            self._warn(line, [(words["excluded"], f"IFERROR({holds},0)=1", answer == TRUE)])
        self._results(next(self._numbers) + 1, held)
        for formula, cell in self.working.cell_of.items():
            self._working(cell, formula)
        for columns, width in (("A:B", 42), ("C:C", 12), ("D:E", 42)):
            sheet.set_column(columns, width)
        if self.formulas:
            sheet.set_column("F:F", 70)
        sheet.set_column(6, FIRST_COLUMN - 1 + self.working.width, None, None, {"hidden": True})

    def write_lookups(self) -> None:
        sheet = self.book.add_worksheet(LOOKUPS)
        sheet.hide()
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, ["value", "stands_for"], self.header)
        for row, (value, entry) in enumerate(self.lookups.rows, 1):
            (sheet.write_string if isinstance(value, str) else sheet.write_number)(row, 0, value)
            sheet.write_number(row, 1, entry)

    def _under(self, heading: str, items: list[Any]) -> list[Any]:
        """Write the heading, if there is anything to go under it."""
        if items:
            headings = [self.words[heading], "", "", "", "", self.words["formula"]]
            self.sheet.write_row(f"A{next(self._numbers)}", headings, self.header)
        return items

    def _working(self, cell: str, formula: str) -> None:
        """With no stored result, LibreOffice too works the cell out when it opens the file."""
        self.sheet.write_formula(cell, f"={formula}", None, "")

    def _input(self, column: RawColumn, value: Value) -> None:
        name, line = column.name, self.lines[column.name]
        form = self.book.add_format(_ENTRY | {"num_format": _FORMATS[column.kind]})
        write = self.sheet.write_string if isinstance(value, str) else self.sheet.write
        write(line.value, value, form)
        tests = {}
        if one := self.formulas.input_of.get(name):
            self.working.start(line.line, name)
            self.working.columns[name], unreadable = read_input(line, one, self.working)
            if name in formula_inputs(self.card):
                tests[Flag("unreadable", name)] = unreadable
        self._line(name, tests)

    def _formula(self, name: str) -> None:
        line = self.lines[name] = InputLine(next(self._numbers), self.lookups)
        self.working.start(line.line, name)
        cell = self.working.columns[name] = self.working.of(self.formulas.stored(name))
        value = self.worked.cells(name)[0].as_py()
        if isinstance(value, bool | date):
            value = str(as_text(value))
        formula = in_sight(cell, self.formulas.trees[name].kind)
        stored = "" if value is None or value != value else value
        self.sheet.write_formula(line.value, f"={formula}", self.left, stored)
        self.sheet.write_string(f"F{line.line}", self.formulas.texts[name])
        self._line(name, {})

    def _line(self, name: str, tests: dict[Flag, str]) -> None:
        """What an input and a formula share: a label, any points, and the causes for referral."""
        card, line = self.card, self.lines[name]
        term = next((term for term in card.terms if term.name == name), None)
        described = term or self.formulas.input_of.get(name)
        # A spreadsheet stores a typed 13.5% as 0.135, which is not this column's unit.
        in_percent = described and described.reading.unit == "percent"
        hint = f" ({self.words['percent']})" if in_percent else ""
        self.sheet.write_string(f"A{line.line}", (term.label if term else name) + hint)
        self._working(line.text, line.as_text())
        if term:
            tests = self._points(line, term) | tests
        for rule in card.exclusions:
            if card.scope and rule.column and spelt_among(rule.column, self.lines) == name:
                flag, test = exclusion_flag(card, rule), line.is_excluded(rule, card.scope)
                tests[flag] = f"OR({tests[flag]},{test})" if flag in tests else test
        self._flag(line.line, tests)

    def _points(self, line: InputLine, term: Characteristic) -> dict[Flag, str]:
        for cell, formula in line.placing(term, self.table).items():
            self._working(cell, formula)
        points = line.of_bin(self.table, "points")
        unknown = f'{line.of_bin(self.table, "seen")}="no"'
        if self.card.unseen == "error":
            points = f"IF({unknown},NA(),{points})"
        (position,) = self.scored.codes[self.card.characteristics.index(term.name)]
        self.sheet.write_formula(f"C{line.line}", f"={points}", None, term.points[position])
        names = [bin_words(one) for one in term.listed]
        name = self.lookups.at(line.of_bin(self.table, "bin"), names)
        self.sheet.write_formula(f"E{line.line}", f"={name}", None, names[position])
        return {
            Flag("unseen", term.name): unknown,
            Flag("out_of_range", term.name): line.is_unusual(term),
        }

    def _condition(self, label: str, text: str) -> tuple[int, str, np.int8]:
        """Its line, the hidden cell with its answer, and the made-up applicant's answer."""
        line = next(self._numbers)
        self.working.start(line, label)
        holds = self.working.of(self.formulas.condition(text))
        (answer,) = self.worked.condition(text)
        yes, no, unknown = (literal(self.words[key]) for key in _ANSWERS.values())
        formula = f"=IFERROR(IF({holds}=1,{yes},{no}),{unknown})"
        self.sheet.write_string(f"A{line}", label)
        self.sheet.write_formula(f"B{line}", formula, None, self.words[_ANSWERS[answer]])
        self.sheet.write_string(f"F{line}", text)
        return line, holds, answer

    def _rule(self, position: int) -> tuple[int, str]:
        """Its line, and the test of whether it holds."""
        rule = self.card.rules[position]
        line, cell, answer = self._condition(_label(rule), rule.when)
        holds = f"IFERROR({cell},0)=1"
        causes = [(self.words[f"rule_{rule.decision}"], holds, answer == TRUE)]
        if not rule.blank_seen:
            causes.append((self.words["undecided"], f"ISERROR({cell})", answer == UNKNOWN))
        self._warn(line, causes)
        return line, holds

    def _flag(self, line: int, tests: dict[Flag, str]) -> None:
        raised = {flag for flag, rows in self.scored.raised.items() if rows[0]}
        self._warn(line, [(self.words[flag.cause], x, flag in raised) for flag, x in tests.items()])

    def _warn(self, line: int, causes: list[tuple[str, str, bool]]) -> None:
        """Each cause has its words, its test, and whether it applies to the made-up applicant."""
        if causes:
            parts = [f'IF({test},{literal(words + " ")},"")' for words, test, _ in causes]
            stored = " ".join(words for words, _, applies in causes if applies)
            self.sheet.write_formula(f"D{line}", f"=TRIM({'&'.join(parts)})", self.warning, stored)

    def _results(self, first: int, held: dict[int, tuple[int, str]]) -> None:
        card, style = self.card, self.book.add_format
        blanks = "*".join(
            f"({self.lines[term.name].found}={self._line_for_blanks(term)})" for term in card.terms
        )
        self._flag(first, {Flag("all_blank"): blanks if card.terms[1:] else "FALSE"})
        total, bold = f"SUM(C{_TOP - 1}:C{first - 2})", {"bold": True}
        if places := card.precision.places:
            total = f"ROUND({total},{places})"
        clipped = f"MEDIAN({card.range[0]},{total},{card.range[1]})" if card.range else total
        results: list[tuple[str, str, dict[str, Any]]] = [("score", clipped, {})]
        if scale := card.scale:
            anchor, odds, pdo = map(number_text, (scale.points, scale.good_to_bad_odds, scale.pdo))
            odds += f"*2^(({total}-({anchor}))/{pdo})"
            results.append(("pd", f"1/(1+{odds})", {"num_format": "0.00%"}))
        if card.zones:
            results.append(("decision", self._decision(first, held), {"align": "right"}))
        example = self.scored.table()
        for line, (key, formula, form) in enumerate(results, first):
            self.sheet.write_string(f"A{line}", self.words[key], style(bold))
            result = example[key][0].as_py()
            result = self.words[result] if key == "decision" else result
            self.sheet.write_formula(f"C{line}", f"={formula}", style(bold | form), result)
        if held:
            self._deciding_rule(first + len(results) - 1, held)

    def _decision(self, line: int, held: dict[int, tuple[int, str]]) -> str:
        """`line` is the score's."""
        zones, score = self.card.zones, f"C{line}"
        assert zones
        decline, review, approve = (literal(self.words[one]) for one in DECISIONS)
        placed = f"SUMPRODUCT(LEN(D{_TOP}:D{line}))=0"
        otherwise = f"IF({score}<{zones.decline},{decline},{review})"
        choice = f"IF(AND({score}>={zones.approve},{placed}),{approve},{otherwise})"
        for decision in ("review", "decline"):
            if tests := [
                x for i, (_, x) in held.items() if self.card.rules[i].decision == decision
            ]:
                choice = f"IF(OR({','.join(tests)}),{literal(self.words[decision])},{choice})"
        # Where the card refuses to score, no rule decides either.
        return f"IF(ISERROR({score}),NA(),{choice})" if held else choice

    def _deciding_rule(self, line: int, held: dict[int, tuple[int, str]]) -> None:
        """Its code and reason, beside the decision. `held` is in deciding order."""
        self.working.start(line, "")
        reason = '""'
        for own, holds in reversed(held.values()):
            reason = self.working.cell(f"IF({holds},A{own},{reason})")
        (position,) = self.scored.deciding_rule
        stored = _label(self.card.rules[position]) if position >= 0 else ""
        self.sheet.write_formula(f"D{line}", f"={reason}", self.warning, stored)

    def _line_for_blanks(self, term: Characteristic) -> int:
        keys = [(row["characteristic"], row["kind"]) for row in self.table]
        return keys.index((term.name, "missing")) + 2
