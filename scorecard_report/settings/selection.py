"""Settings that choose the characteristics, and the scale of their points."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from scorecard_report.errors import ScorecardError, listing
from scorecard_report.settings.base import Frozen, Positive, Score, Several, Text

LEAST_PDO = 1
ANCHOR = ("points", "good_to_bad_odds", "pdo")
End = Annotated[int, Field(ge=-100_000, le=100_000)]

# The tests that a forced characteristic skips.
WAIVABLE = ("low_iv", "noise", "correlation", "vif", "wrong_sign", "not_significant", "adds_little")


class Selection(Frozen):
    min_iv: Annotated[float, Field(ge=0)] = 0.02
    max_correlation: Annotated[float, Field(gt=0, le=1)] = 0.8
    max_vif: Annotated[float, Field(gt=1)] = 5.0
    false_discovery_rate: Annotated[float, Field(gt=0, le=1)] = 0.05
    significance: Annotated[float, Field(gt=0, le=1)] = 0.5
    min_added_iv: Annotated[float, Field(ge=0)] = 0.001
    force_in: Several[Text] = ()
    force_out: Several[Text] = ()
    only: Several[Text] = ()
    max_characteristics: Annotated[int, Field(ge=1)] | None = None
    challenger: bool = False
    challenger_rows: Annotated[int, Field(ge=1000, le=1_000_000)] = 100_000

    @property
    def forced(self) -> tuple[str, ...]:
        """The columns that enter whatever the tests say."""
        return self.only or self.force_in

    @property
    def forced_by(self) -> str:
        """The setting that lists them."""
        return "selection.only" if self.only else "selection.force_in"

    def refuse_conflicts(self, excluded: Mapping[str, str]) -> None:
        """`excluded` gives the setting that excludes each column. Two spellings may name one
        column, so this waits until all are spelt as the data spells them.
        """
        if outside := [name for name in self.force_in if name not in self.forced]:
            raise ScorecardError(
                f"selection.force_in lists {listing(outside)}, but selection.only does not. Put "
                "the whole list in selection.only, and remove selection.force_in."
            )
        left_out = {**dict.fromkeys(self.force_out, "selection.force_out"), **excluded}
        for name in self.forced:
            if name in left_out:
                raise ScorecardError(
                    f"{self.forced_by} lists {name!r}, but {left_out[name]} leaves it out. "
                    "Remove it from one of them."
                )
        if self.max_characteristics and self.max_characteristics < len(self.forced):
            raise ScorecardError(
                f"selection.max_characteristics is {self.max_characteristics}, but "
                f"{self.forced_by} lists {len(self.forced)}. Raise the first, or shorten the list."
            )


class Scaling(Frozen):
    points: Annotated[float, Field(ge=-100_000, le=100_000)] = 600
    good_to_bad_odds: Positive = 60
    pdo: Annotated[float, Field(ge=LEAST_PDO, le=10_000)] = 50
    range: tuple[Score, Score] | None = None
    lowest: End | None = None
    highest: End | None = None
    base_points: bool = True

    @property
    def ends(self) -> tuple[int, int] | None:
        """The scores of the worst and the best possible applicant, if those set the scale."""
        return None if self.lowest is None or self.highest is None else (self.lowest, self.highest)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("range must be [lowest, highest], as in [300, 900]")
        if (self.lowest is None) != (self.highest is None):
            raise ValueError("give both lowest and highest, or neither")
        if not self.ends:
            return self
        if self.ends[0] >= self.ends[1]:
            raise ValueError("lowest must be below highest")
        if given := [key for key in ANCHOR if key in self.model_fields_set]:
            raise ValueError(
                f"lowest and highest set the whole scale; remove them, or {' and '.join(given)}"
            )
        if self.range:
            raise ValueError("no score can pass lowest or highest; remove them, or range")
        return self

    @model_serializer(mode="wrap")
    def _as_applied(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Defaults that do not apply are not filled in: read back, they would be a conflict."""
        return {key: x for key, x in dump(self).items() if not (self.ends and key in ANCHOR)}
