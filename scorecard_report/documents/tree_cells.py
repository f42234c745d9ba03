"""Restate the card's formulas for a spreadsheet, with a hidden cell for each operation.

A blank is the error #N/A, which a spreadsheet passes through arithmetic and comparisons just as the
card passes a blank. A condition is 1, 0 or #N/A, and a date the number YYYYMMDD.
"""

import sys
from collections.abc import Iterable
from functools import reduce

from xlsxwriter.utility import xl_col_to_name

from scorecard_report.deploy.fields import FOLDS
from scorecard_report.documents.input_cells import Lookups, lower_case
from scorecard_report.formulas.tree import PLACES, ROUNDED_BELOW, SPELT_BELOW, Node
from scorecard_report.settings.base import number_text

FIRST_COLUMN, COLUMNS = 10, 16_384  # from K to the last that a sheet has
_PAIRWISE = {
    "+": "{0}+{1}",
    "-": "{0}-{1}",
    "*": "{0}*{1}",
    "/": "IF({1}=0,NA(),{0}/{1})",
    "least": "MIN({0},{1})",
    "greatest": "MAX({0},{1})",
    "join": "{0}&{1}",
    "coalesce": "IFERROR({0},{1})",
    "and": "IF(IFERROR({0},1)*IFERROR({1},1)=0,0,{0}*{1})",
    "or": "IF(IFERROR({0},0)+IFERROR({1},0)>0,1,{0}+{1})",
    **{sign: f"IF({{0}}{sign}{{1}},1,0)" for sign in ("=", "<", "<=", ">", ">=")},
}
_SINGLE = {
    "abs": "ABS({0})",
    "floor": "INT({0})",
    "number": "{0}",
    "true": "IF({0}=1,1,0)",
    "not": "1-{0}",
    "is_blank": "IF(ISERROR({0}),1,0)",
    "spelt": f'IF(AND({{0}}=INT({{0}}),ABS({{0}})<{SPELT_BELOW:.0f}),TEXT({{0}},"0"),NA())',
}


class Inexpressible(Exception):
    """`cause` is a key of the calculator's words."""

    def __init__(self, cause: str, name: str) -> None:
        super().__init__(cause, name)
        self.cause, self.name = cause, name


class Working:
    """The hidden cells to the right of the calculator's lines."""

    def __init__(self, lookups: Lookups) -> None:
        self.cell_of: dict[str, str] = {}  # by the formula that it holds, so that none repeats
        self.columns: dict[str, str] = {}  # the cell of each input and formula
        self.width = 0
        self._lookups = lookups
        self._line, self._name, self._used = 0, "", 0

    def start(self, line: int, name: str) -> None:
        self._line, self._name, self._used = line, name, 0

    def cell(self, formula: str) -> str:
        if formula not in self.cell_of:
            if FIRST_COLUMN + self._used == COLUMNS:
                raise Inexpressible("too_long", self._name)
            self.cell_of[formula] = f"{xl_col_to_name(FIRST_COLUMN + self._used)}{self._line}"
            self._used += 1
            self.width = max(self.width, self._used)
        return self.cell_of[formula]

    def of(self, tree: Node) -> str:
        """The cell that holds its result."""
        cells: dict[Node, str] = {}
        for node in tree.parts():
            cells[node] = self._applied(node, [cells[arg] for arg in node.args])
        return cells[tree]

    def _applied(self, node: Node, args: list[str]) -> str:
        if node.op in _PAIRWISE:
            return reduce(lambda a, b: self.cell(_PAIRWISE[node.op].format(a, b)), args)
        if node.op in _SINGLE:
            return self.cell(_SINGLE[node.op].format(*args))
        match node.op:
            case "column":
                return self.columns[node.value]
            case "constant":
                return self._constant(node.value)
            case "uncoded":
                return self.cell(f"IF({self._listed(node, args[0])}>0,NA(),{args[0]})")
            case "in":
                return self.cell(f"IF({self._listed(node, args[0])}>0,1,0)")
            case "same":
                a, b = (self._folded(arg, ()) for arg in args)
                return self.cell(f"IF(EXACT({a},{b}),1,0)")
            case "rounded":
                return self._rounded(args[0])
            case "case":
                chosen = args[-1]
                for when, then in reversed(list(zip(args[:-1:2], args[1::2], strict=True))):
                    chosen = self.cell(f"IF(IFERROR({when},0)=1,{then},{chosen})")
                return chosen
        raise ValueError(f"there is no operation {node.op!r}")

    def _constant(self, value: float | str | None) -> str:
        if value is None:
            return self.cell("NA()")
        if isinstance(value, str):
            return self._lookups.holding(value)
        self._check_size([value])
        return f"({number_text(value).upper()})"

    def _check_size(self, numbers: Iterable[float]) -> None:
        if any(0 < abs(number) < sys.float_info.min for number in numbers):
            raise Inexpressible("too_small", self._name)

    def _listed(self, node: Node, subject: str) -> str:
        if node.args[0].kind != "text":
            self._check_size(node.value)
            return self._lookups.of_number(subject, dict.fromkeys(map(number_text, node.value), 1))
        wanted = {level.casefold(): 1 for level in node.value}
        return self._lookups.of_text(self._folded(subject, node.value), wanted)

    def _folded(self, subject: str, levels: Iterable[str]) -> str:
        letters = sorted({letter for level in levels for letter in level.lower()})
        folds = FOLDS | {x: x.casefold() for x in letters if x != x.casefold()}
        lower = self.cell(lower_case(subject))
        return reduce(lambda text, fold: self.cell(lower_case(text, [fold])), folds.items(), lower)

    def _rounded(self, x: str) -> str:
        """Not by INT, as LibreOffice's first rounds to 15 digits. ROUND takes a half away from
        zero, where the card takes it up.
        """
        scaled = self.cell(f"{x}*{10**PLACES}")
        whole = self.cell(f"ROUND({scaled},0)")
        tidy = f"({whole}+IF({scaled}-{whole}>=0.5,1,0))/{10**PLACES}"
        return self.cell(f"IF(ABS({x})<{ROUNDED_BELOW:.0f},{tidy},{x})")
