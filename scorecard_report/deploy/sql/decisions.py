"""The query that gives all that `score` writes, as `card.scoring.Scored` works it out."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from scorecard_report.card.card import CardData, Characteristic
from scorecard_report.card.flags import Flag, exclusion_flag
from scorecard_report.card.reasons import MAX_REASONS
from scorecard_report.card.scale import LARGEST_EXPONENT
from scorecard_report.deploy.fields import unused_name
from scorecard_report.deploy.sql.bins import NAN_NOTE, bin_tests, points_by_bin
from scorecard_report.deploy.sql.exclusions import exclusion_test
from scorecard_report.deploy.sql.formulas import Columns
from scorecard_report.deploy.sql.layers import expression_of
from scorecard_report.deploy.sql.pieces import (
    NULL,
    ONE,
    ZERO,
    Sql,
    case,
    chain,
    invoked,
    is_null,
    negated,
    numeral,
)
from scorecard_report.deploy.sql.reasons import key_note, ranked_numbers, reason_number
from scorecard_report.deploy.sql.writer import Writer

SEPARATOR = "; "


def decisions_query(card: CardData, writer: Writer) -> tuple[list[str], str]:
    """The notes to put above it, and the query."""
    decisions = _Decisions(card, writer)
    notes = [
        "Reads the table applications, and gives each row's score, PD, grade, decision, reasons "
        "and flags.",
        "Each layer adds columns to the one before. Bins count from 1: intervals or groups of "
        "levels,",
        "then special codes, then missing, then unseen.",
        key_note(card),
        NAN_NOTE,
        *decisions.layers.notes(),
    ]
    if card.unseen == "error":
        notes.append("A row with a value that the card has never seen gets only its flags.")
    return notes, decisions.layers.query(decisions.results())


class _Decisions:
    def __init__(self, card: CardData, writer: Writer) -> None:
        self.card, self.columns = card, Columns(card, writer)
        self.layers = self.columns.layers
        self.bins = [self._bin(term) for term in card.terms]
        self.rules = [
            self.columns.condition(rule.when, f"rule_{rule.reason_code}") for rule in card.rules
        ]
        # An input that only an exclusion or the id reads raises no flag.
        self.inputs = dict(self.columns.inputs)

    def results(self) -> dict[str, Sql]:
        card, writer = self.card, self.layers.writer
        results = {
            "score": self.score,
            "pd": self._pd(),
            "grade": self._grade(),
            "decision": self._decision(),
            **self._reasons(),
            "flags": self._flags(),
        }
        if not card.id:
            return results
        name = writer.written(writer.name(unused_name(card.id, list(results))))
        return {name: self.columns.shown(card.id), **results}

    def _bin(self, term: Characteristic) -> Sql:
        layers, value = self.layers, self.columns.held(term.name)
        derived = self.columns.is_derived(term.name)
        tests, last = bin_tests(layers.writer, term, expression_of(value), derived)
        whens = [(layers.piece(test, value), numeral(i + 1)) for test, i in tests]
        return layers.named("bins", f"bin_{term.name}", case(whens, numeral(last + 1)))

    @cached_property
    def total(self) -> Sql:
        card, layers = self.card, self.layers
        parts = [numeral(card.base_points)]
        for term, own in zip(card.terms, self.bins, strict=True):
            points = enumerate(points_by_bin(card, term), 1)
            whens = [(numeral(n), numeral(x)) for n, x in points if x is not None]
            parts.append(layers.named("points", f"points_{term.name}", case(whens, of=own)))
        total = chain("+", *parts)
        if places := card.precision.places:  # some engines add decimals as floats
            total = invoked("ROUND", total, numeral(places))
        return layers.named("points", "total_points", total)

    @cached_property
    def score(self) -> Sql:
        if not self.card.range:
            return self.total
        clipped = _clipped(self.total, *self.card.range)
        return self.layers.named("totals", "clipped_points", clipped)

    def _if_scored(self, whens: Sequence[tuple[Sql, Sql]], otherwise: Sql) -> Sql:
        refused = [(is_null(self.total), NULL)] if self.card.unseen == "error" else []
        return case([*refused, *whens], otherwise)

    def _pd(self) -> Sql:
        card, layers = self.card, self.layers
        if not (scale := card.scale):
            return layers.double(NULL)
        above = chain("-", layers.double(self.total), numeral(scale.offset))
        log_odds = chain("/", above, numeral(scale.factor))
        if any(abs(end - scale.offset) > LARGEST_EXPONENT * scale.factor for end in card.ends):
            log_odds = _clipped(log_odds, -LARGEST_EXPONENT, LARGEST_EXPONENT)
        return chain("/", ONE, chain("+", ONE, invoked("EXP", log_odds)))

    def _grade(self) -> Sql:
        text, grades = self.layers.text, self.card.grades
        if not grades:
            return text(None)
        last = next(grade for grade in grades if grade.min_score is None)
        whens = [
            (chain(">=", self.total, numeral(grade.min_score)), text(grade.name))
            for grade in grades
            if grade.min_score is not None
        ]
        return self._if_scored(whens, text(last.name))

    def _decision(self) -> Sql:
        card, text = self.card, self.layers.text
        if not card.zones:
            return text(None)
        whens = [
            (chain("=", self.rules[i], ONE), text(card.rules[i].decision))
            for i in card.deciding_order
        ]
        whens += [
            (chain("<", self.score, numeral(card.zones.decline)), text("decline")),
            (chain(">=", self.score, numeral(card.zones.approve)), text("approve")),
        ]
        if self.doubts:
            whens.insert(-1, (negated(is_null(self.doubts)), text("review")))
        return self._if_scored(whens, text("review"))

    def _reason_numbers(self) -> list[Sql]:
        """A rule's reason comes first, and moves the others down."""
        card, layers = self.card, self.layers
        ranked = [*ranked_numbers(card, layers, self.bins), *[ZERO] * MAX_REASONS][:MAX_REASONS]
        moved: list[list[tuple[Sql, Sql]]] = [[]] * MAX_REASONS
        if card.rules:
            whens = [
                (
                    chain("=", self.rules[i], ONE),
                    numeral(reason_number(card, len(card.reasons) + i)),
                )
                for i in card.deciding_order
            ]
            rule = layers.named("points", "deciding_rule", case(whens, ZERO))
            moved = [[(chain(">", rule, ZERO), number)] for number in (rule, *ranked[:-1])]
        return [
            layers.named("totals", f"reason_number_{place}", self._if_scored(ruled, own))
            for place, (ruled, own) in enumerate(zip(moved, ranked, strict=True), 1)
        ]

    def _reasons(self) -> dict[str, Sql]:
        card, numbers = self.card, self._reason_numbers()
        found: dict[str, Sql] = {}
        for suffix, field in (("", "code"), ("_text", "text")):
            whens = [
                (numeral(reason_number(card, i)), self.layers.text(getattr(reason, field)))
                for i, reason in enumerate(card.all_reasons)
            ]
            found |= {f"reason_{i}{suffix}": case(whens, of=n) for i, n in enumerate(numbers, 1)}
        return found

    def _raised(self) -> Iterator[tuple[Flag, Sql]]:
        """The flags that refer a row, in the order that it lists them."""
        card, layers = self.card, self.layers
        for term, own in zip(card.terms, self.bins, strict=True):
            if term.unknown:
                yield Flag("unseen", term.name), layers.among(own, [i + 1 for i in term.unknown])
            value = self.columns.held(term.name)
            limits = zip("<>", term.usual or (), strict=False)
            outside = [chain(sign, value, numeral(x)) for sign, x in limits if x is not None]
            if outside and term.reading.type == "number":
                ordinary = chain("<=", own, numeral(term.ordinary))
                yield Flag("out_of_range", term.name), chain("AND", ordinary, chain("OR", *outside))
        for name in card.formulas.input_of:
            if name in self.inputs and (test := self.inputs[name].unreadable):
                yield Flag("unreadable", name), test
        for rule, holds in zip(card.rules, self.rules, strict=True):
            if not rule.blank_seen:
                yield Flag("undecided", rule.reason_code), is_null(holds)
        if len(card.terms) > 1:
            pairs = zip(card.terms, self.bins, strict=True)
            blank = (chain("=", own, numeral(term.missing + 1)) for term, own in pairs)
            yield Flag("all_blank"), chain("AND", *blank)
        for n, exclusion in enumerate(card.exclusions, 1):
            assert card.scope
            taken = exclusion_test(self.columns, exclusion, card.scope, f"exclusion_{n}")
            yield exclusion_flag(card, exclusion), taken

    def _listed(self, flag: Flag, test: Sql) -> Sql:
        return case([(test, self.layers.text(f"{SEPARATOR}{flag}"))], self.layers.text(""))

    @cached_property
    def tests(self) -> dict[Flag, list[Sql]]:
        tests: dict[Flag, list[Sql]] = {}
        for flag, test in self._raised():
            tests.setdefault(flag, []).append(test)
        return tests

    @cached_property
    def doubts(self) -> Sql | None:
        """Those flags, each after a separator, or null."""
        if not self.tests:
            return None
        layers = self.layers
        listed = [self._listed(flag, chain("OR", *tests)) for flag, tests in self.tests.items()]
        joined = layers.named("points", "raised_flags", layers.joined(*listed))
        return layers.named("points", "referring_flags", invoked("NULLIF", joined, layers.text("")))

    def _flags(self) -> Sql:
        layers, nothing = self.layers, self.layers.text("")
        parts = [invoked("COALESCE", self.doubts, nothing)] if self.doubts else []
        if self.card.range:
            parts.append(self._listed(Flag("clipped"), chain("<>", self.score, self.total)))
        if not parts:
            return layers.text(None)
        longest = sum(len(f"{SEPARATOR}{flag}".encode()) for flag in (*self.tests, Flag("clipped")))
        text = layers.substring(layers.joined(*parts), len(SEPARATOR) + 1, longest)
        return invoked("NULLIF", text, nothing)


def _clipped(value: Sql, low: float, high: float) -> Sql:
    ends = (("<", numeral(low)), (">", numeral(high)))
    return case([(chain(sign, value, end), end) for sign, end in ends], value)
