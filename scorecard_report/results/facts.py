"""The figures of a pack that are not rows of a table. A fact that does not apply is None."""

from typing import Any, Literal

from pydantic import ConfigDict

from scorecard_report.results.declared.parts import UnknownName
from scorecard_report.settings.base import Frozen, Points

SampleName = Literal["development", "holdout", "out_of_time", "current"]
Remedy = Literal["watch", "recalibrate", "rebuild"]
CutoffBasis = Literal["stated", "break_even", "approval_rate", "earlier_proposal"]


class Fact(Frozen):
    """Read as attributes, or by name as in `results.json`. Either way, a wrong name raises."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    def __getitem__(self, name: str) -> Any:
        if name not in type(self).model_fields:
            raise UnknownName(f"there is no fact {name!r}")
        return getattr(self, name)

    def __contains__(self, name: str) -> bool:
        return self[name] is not None

    def get(self, name: str) -> Any:
        return self[name]


class Example(Fact):
    """The made-up applicant of the table `worked_example`."""

    total: Points
    score: Points
    pd: float | None
    grade: str
    decision: Literal["decline", "review", "approve"]


class Dates(Fact):
    first: str
    last: str


class Duplicates(Fact):
    """Among the `rows` that are used. The first row of a kind is not counted as repeated."""

    rows: int
    columns: int
    repeated_rows: int
    by_chance: float
    """The repeated rows to expect if the columns were independent"""
    repeated_ids: int | None
    """Rows with the id of another, and its date if there are dates"""


class FitStatistics(Fact):
    """Under sampling weights the test is Wald's, the errors are HC0, and there is no AIC or BIC.

    Where ids repeat, `design_effect` multiplies the variances; the test is then Wald's too.
    """

    observations: float
    log_likelihood: float
    null_log_likelihood: float
    pseudo_r2: float
    test: Literal["wald", "likelihood_ratio"]
    chi_square: float
    p_value: float
    errors: Literal["HC0", "model"]
    design_effect: float = 1
    aic: float | None = None
    bic: float | None = None


class CrossValidation(Fact):
    """The mean Gini of the table `folds`, with its standard error and 95% interval."""

    not_run: Literal["no_id", "too_few", "settings"] | None = None
    """Why there is no figure: Spark with no id, too few loans, or settings that a fold refused"""
    gini: float | None = None
    gini_error: float | None = None
    gini_lower: float | None = None
    gini_upper: float | None = None
    sampled_rows: int | None = None
    """The rows that the folds hold, if they are only a sample of development"""


class ChallengerFacts(Fact):
    """How the gradient boosting of the table `challenger` was fitted."""

    not_run: Literal["no_unseen", "no_id", "too_few", "no_columns"] | None = None
    """Why not: no unseen outcomes, a large Spark table with no id, too few loans, or no column"""
    rows: int = 0
    """The rows of development that it learnt from"""
    sampled: tuple[SampleName, ...] = ()
    """The samples of which only a part was used"""
    trees: int = 0
    columns: int = 0
    permitted: int = 0
    """The columns that it might have had, of which it was given the strongest"""
    withheld: tuple[str, ...] = ()
    """Characteristics of the card that it may not use: protected columns and likely leaks"""


class Ids(Fact):
    """An overlap counts the ids of a sample that are in development too."""

    ids: int
    rows: int
    out_of_time_ids: int
    out_of_time_overlap: int
    holdout_ids: int
    holdout_overlap: int

    @property
    def repeat(self) -> bool:
        return self.rows > self.ids


class DesignEffects(Fact):
    """What repeated ids divide a sample's effective goods, bads and rows by."""

    goods: float
    bads: float
    rows: float


class RejectFacts(Fact):
    rows: int
    sample: SampleName
    accept_rate: float | None = None
    """The accepts' share of applicants, if the rejects' share or weight was stated"""
    inferred_share_of_bads: float
    base_points_without: int
    unavailable: dict[str, tuple[float, float]]
    """Columns kept out of both cards, with their blank shares among accepts and rejects"""
    weight: float | None = None
    """Of each reject in the fit: stated, or from their share, or else 1"""
    sample_rows: int | None = None
    """Rejects in the sample of the tables on all applicants"""
    stopped_share: float | None = None
    """The share of those that reach the cut-off and are stopped by a policy rule or a flag"""
    unsized_share: float | None = None
    """With a margin: the share of those that have no exposure of their own"""
    assumed_exposure: float | None = None
    """What each of these is given: the mean of the accepts"""
    break_even_multiplier: float | None = None
    """The odds multiplier above which the past rejects that are approved lose money"""
    too_young: int = 0
    """Rows left out for being as young as the accepts that lack a whole outcome window"""


class DefaultCases(Fact):
    """Rows of the samples that have a whole window, by what their default dates say."""

    inside: int
    late: int
    undated: int
    before_loan: int
    after_as_of: int
    not_bad: int


class FollowUp(Fact):
    """The defaults in the first `months` on book, among loans that have been on book so long."""

    months: int
    effective_defaults: float
    inside: float = 0
    """The share of them that came inside the window"""
    closing: float = 0
    """The share that came in the window's last half"""
    cut_off: bool = False
    """Whether no loan at all defaulted after its window"""


class OutcomeWindow(Fact):
    last_granted: str
    """The last day of granting that leaves a whole window"""
    latest: str | None
    """The latest date of any loan or default in the data"""
    young: int
    """In a validation: rows that are scored, but too young to give an outcome"""
    no_date: int
    """In a validation: rows that are scored, but give no outcome for want of a date"""
    withheld: float
    """Both of those, weighted"""
    cases: DefaultCases | None = None
    follow_up: FollowUp | None = None


class Migration(Fact):
    upper_bandwidth: float | None
    lower_bandwidth: float | None
    ids: int
    same: int


class Overruled(Fact):
    """Decisions against the card, weighted. `share` is of those approved or declined."""

    decided: float
    approved_against: float
    against_rules: float
    """Those of `approved_against` that a policy rule declines"""
    declined_against: float | None
    """None if the data holds no declined application"""
    share: float | None
    share_error: float | None
    worse_p: float | None
    """The one-sided test that those approved against the card go bad more than like loans"""
    declined_with_outcome: float


class Recommendation(Fact):
    action: Literal["keep"] | Remedy
    because: tuple[str, ...]


class EarlierPack(Fact):
    pack_digest: str
    model_digest: str
    built: str
    version: str | None


class CarriedFinding(Fact):
    """A warning or failure about the bins, the selection or the regression, as it was worded."""

    code: str
    status: Literal["warn", "fail"]
    observed: float | None
    threshold: float | None
    subjects: tuple[str, ...]
    message: str


class EarlierCard(Fact):
    """All that a recalibration takes from the card that it follows, and from any pack of it."""

    digest: str
    card: dict[str, Any]
    """As in `model.json`"""
    findings: tuple[CarriedFinding, ...] = ()
    long_run_rate: float | None = None
    population_bad_rate: float | None = None
    inferred_rejects: bool = False
    whole_numbers: tuple[str, ...] = ()
    auc: float | None = None
    """On the unseen sample that its pack judged it on"""
    auc_error: float | None = None


class Coefficient(Fact):
    """With its 95% interval."""

    value: float
    std_error: float
    lower: float
    upper: float


class Recalibration(Fact):
    intercept: Coefficient
    """Of the earlier card's log-odds on the refit's rows, with the slope held at 1"""
    odds_multiple: float
    """The same, as a multiple of the odds of default"""
    slope: Coefficient | None
    """What the points of every bin were multiplied by, if the slope was refitted"""
    shift: Points
    """What was then added to every score"""
    same_cutoffs: bool | None = None
    """Whether the cut-offs are the earlier card's, if it had any"""
    equivalent_cutoffs: tuple[Points, Points] | None = None
    """To approve and to decline as the earlier card did"""
    decisions_changed: float
    """The share of the sample that decisions are judged on"""
    grades_changed: float
    psi: float | None = None
    """Of the earlier card's scores on the refit's rows, against the spread that it stored"""
    psi_critical: float | None = None
    earlier: EarlierCard


class Facts(Fact):
    focus: SampleName
    """The sample that decisions are judged on: the latest unseen one with enough bads"""
    not_approved: float
    """Loans of that sample that are not approved outright"""
    cutoff_basis: CutoffBasis | None = None
    """Where the cut-offs came from"""
    period_unit: Literal["month", "quarter", "year"]
    """The length of a period"""
    example: Example
    """The score, PD, grade and decision of the made-up applicant"""
    labels: dict[str, str]
    """Each column's name in print"""
    whole_numbers: tuple[str, ...] = ()
    """The characteristics in which the card's development sample held whole numbers alone"""
    file: dict[str, str]
    """How the file was read: its encoding, separator, sheet and header row"""
    dates: Dates | None = None
    """The first and last date in the source, before any row is left out"""
    dates_used: Dates | None = None
    """The first and last date of the rows that are used: the data period on the cover"""
    duplicates: Duplicates | None = None
    """How many rows and ids repeat, unless rows are counted"""
    blank_comparisons: int | None = None
    """With two or more periods: how many changes in a column's blank share were tested"""
    has_elderly: bool | None = None
    """If a characteristic is age: whether anyone in development, or the new data, is 62 or over"""
    window: OutcomeWindow | None = None
    """What the outcome window did, if one was applied"""
    odds_factor: float
    """What undoing oversampling multiplies the weight of a bad, and so the odds, by"""
    long_run_factor: float = 1
    """What calibration to a long-run rate multiplies the odds of default by"""
    inferred_rejects: bool = False
    """Whether the card learnt from outcomes that were inferred for rejects"""
    ids: Ids | None = None
    """How many ids there are, and how the samples share them"""
    design_effects: dict[SampleName, DesignEffects] | None = None
    """Where ids repeat: what each sample's effective goods, bads and rows are divided by"""
    split_by_loan: bool = False
    """Whether the loans of a counted row were drawn into the hold-out one by one"""
    no_exposure: int | None = None
    """Rows with a blank exposure"""
    incumbent_higher_is_safer: bool | None = None
    """Which way the incumbent score runs"""
    incumbent_cutoff: float | None = None
    """The incumbent's cut-off in the swap sets"""
    regression: FitStatistics | None = None
    """In a build: the regression's fit statistics"""
    rounding_error: float | None = None
    """In a build: the most that rounding the points can move a score"""
    effective_goods: float | None = None
    """In a build: the effective number of goods in development"""
    effective_bads: float | None = None
    """In a build: the effective number of bads in development"""
    cross_validation: CrossValidation | None = None
    """In a build: the Gini of cards fitted without the rows that test them"""
    challenger: ChallengerFacts | None = None
    """In a build that asked for one: how the challenger was fitted"""
    rejects: RejectFacts | None = None
    """In a build: what reject inference assumed"""
    history: tuple[EarlierPack, ...] | None = None
    """In a build: the packs that this one follows, latest first"""
    recalibration: Recalibration | None = None
    """In a recalibration: the refit, what it changed, and the card that it started from"""
    equal: int | None = None
    """In a validation: rows whose production score is the card's"""
    no_production: int | None = None
    """In a validation: rows whose production score is blank"""
    migration: Migration | None = None
    """In a validation: how far ids moved between grades"""
    overruled: Overruled | None = None
    """In a validation: how often the decision taken went against the card"""
    never_lent: float | None = None
    """Cases with no loan or outcome, and not too young: rows in a build, else weighted"""
    recommendation: Recommendation | None = None
    """In a validation: what to do with the card, and the findings that say so"""
