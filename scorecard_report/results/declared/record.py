"""The tables that record the data, the fit and the card."""

from scorecard_report.binning.woe import IV_BANDS
from scorecard_report.book.roles import LEFT_OUT, SAMPLES
from scorecard_report.language import N_
from scorecard_report.results.declared.common import (
    BAD_RATE,
    BADS,
    BIN,
    BIN_IV,
    BIN_LABEL,
    BIN_POINTS,
    CHARACTERISTIC,
    GOODS,
    INFERRED,
    KIND,
    LOWER,
    ROWS,
    SHARE_OF_SAMPLE,
    SPECIAL_NAME,
    UPPER,
    WOE,
    WOE_ENDS,
)
from scorecard_report.results.declared.parts import (
    COLUMN,
    COUNT,
    EXACT,
    FLAG,
    P_VALUE,
    SCORE,
    SHARE,
    TEXT,
    Column,
    Format,
    Range,
    Table,
    fixed,
    term,
)

AREAS = (
    "data",
    "settings",
    "characteristics",
    "edges",
    "points",
    "scale",
    "rules",
    "formulas",
    "grades",
    "reasons",
    "performance",
    "findings",
    "responses",
)
STATUSES = ("fail", "warn", "not_assessed", "pass")
_LABEL = Column("label", TEXT, "The column's name in print", N_("Candidate"))

FINDINGS = Table(
    "findings",
    "check, gravest first",
    (
        Column("code", TEXT, "The check"),
        Column("status", term("status", STATUSES), "Its result"),
        Column("observed", EXACT, "The figure that it judged"),
        Column("threshold", EXACT, "The limit that applies"),
        Column("subjects", TEXT, "The characteristics or columns that it is about"),
        Column("title", TEXT, "Its name in print"),
        Column("message", TEXT, "What it found"),
        Column("action", TEXT, "What to do about a warning or a failure"),
        Column("answered", FLAG, "Whether responses cover the whole of a warning or a failure"),
        Column("open_subjects", TEXT, "Its subjects that no response covers"),
        Column("response", TEXT, "The lender's responses, a line for each"),
    ),
)
DATA = (
    Table(
        "waterfall",
        "step from the source to the samples",
        (
            Column(
                "step",
                term(
                    "step", ("source", "exclusion", *LEFT_OUT, *SAMPLES, "shared", "no_outcome_yet")
                ),
                "Where rows went",
                N_("Step"),
            ),
            Column("reason", TEXT, "The reason that the settings give for an exclusion"),
            ROWS,
            SHARE_OF_SAMPLE.meaning_here("Their share of the source"),
        ),
    ),
    Table(
        "outcomes",
        "label in the outcome column",
        (
            Column("label", TEXT, "The label, in lower case; blank for the rare ones", N_("Label")),
            Column(
                "outcome",
                term("outcome", ("good", "bad", "indeterminate")),
                "What it was taken as",
                N_("Taken as"),
            ),
            Column("rows", COUNT, "Rows of the source that have it", N_("Rows in the source")),
        ),
    ),
    Table(
        "columns",
        "column of the source",
        (
            Column("column", COLUMN, "Its name"),
            _LABEL,
            Column("role", TEXT, "`candidate`, or the role that keeps it out of the card"),
            Column("read_as", TEXT, "`number`, `text`, `code` or `flag`", N_("Read as")),
            Column("note", TEXT, "`date`, `nested`, `zero_led` or `mixed`, where that decided how"),
            Column("decimal", TEXT, "The decimal mark, where its cells needed one"),
            Column("missing", SHARE, "The share of development that is blank", N_("Missing")),
            Column("special", SHARE, "The share that holds a special code", N_("Special")),
            Column("levels", COUNT, "How many levels it has, unless it holds numbers"),
        ),
    ),
)
FIT = (
    Table(
        "candidates",
        "column that could have entered the card",
        (
            CHARACTERISTIC,
            _LABEL,
            Column("in_model", FLAG, "Whether it is in the card"),
            Column("reason", TEXT, "Why: see [selection](methods.md#selection)", N_("Verdict")),
            Column("value", EXACT, "The figure that decided it"),
            Column("other", COLUMN, "The characteristic that it lost to, or that it gives away"),
            Column(
                "leak", TEXT, "`recorded_later`, `only_bads` or `leaking_input`, if it may leak"
            ),
            Column("iv", fixed(3), "Information value in development", N_("IV")),
            Column("band", term("band", IV_BANDS), "The band of that IV", N_("Strength")),
            Column("bins", COUNT, "Bins that have rows", N_("No. of bins")),
            Column("trend", TEXT, "The shape of the bad rate"),
            Column("chi_square", fixed(1), "The likelihood-ratio χ² of its bins"),
            Column("degrees", fixed(1), "The degrees of freedom that binning spent"),
            Column("optimism", fixed(1), "The part of that χ² which is expected to be luck"),
            INFERRED,
        ),
    ),
    Table(
        "bins",
        "bin of every candidate, in development",
        (
            CHARACTERISTIC,
            BIN,
            BIN_LABEL,
            KIND,
            LOWER,
            UPPER,
            GOODS,
            BADS,
            SHARE_OF_SAMPLE,
            BAD_RATE,
            WOE,
            BIN_IV,
            Column("rule", TEXT, "Any [rule](methods.md#weight-of-evidence) that adjusted the WOE"),
            Column("pooled_with", TEXT, "The bin whose WOE it shares, in words"),
            # Not `value`: with that, a workbook's sheet of bins would pass for its points table.
            Column("special_code", TEXT, "A special code"),
            SPECIAL_NAME,
            Column(
                "observed_woe",
                fixed(3),
                "Where the WOE was set by hand: that of the counts, which the IV uses",
                N_("Observed WOE"),
            ),
            Column("breaks", TEXT, "Which of `min_bads` and `min_gap` it falls short of"),
            BIN_POINTS,
            Column("pooled_bin", SCORE, "The position of the bin whose WOE it shares"),
            *WOE_ENDS,
            INFERRED,
        ),
    ),
    Table(
        "overrides",
        "candidate that was edited by hand",
        (
            Column("characteristic", COLUMN, "The column's name", N_("Candidate")),
            Column("settings", TEXT, "The keys that were set", N_("Set by hand")),
            Column("reason", TEXT, "The reason given", N_("Reason")),
            Column("automatic_bins", TEXT, "Cuts or groups without the edit", N_("Automatic bins")),
            Column("automatic_iv", fixed(3), "IV without the edit", N_("IV before")),
            Column("bins", TEXT, "Cuts or groups with it", N_("Bins used")),
            Column("iv", fixed(3), "IV with it", N_("IV after")),
            Column("iv_cost", fixed(3), "The IV that the edit gives up", N_("IV lost")),
            Column("absent", TEXT, "Levels and codes that it names and development lacks"),
            Column("stated_trend", TEXT, "The shape of the risk, by a WOE that was set by hand"),
        ),
    ),
    Table(
        "coefficients",
        "term of the regression",
        (
            Column(
                "characteristic", COLUMN, "The column's name; blank for the intercept", N_("Term")
            ),
            Column("coefficient", fixed(6), "statsmodels' estimate", N_("Coefficient")),
            Column("std_error", fixed(4), "Its standard error", N_("Std error")),
            Column("z", fixed(2), "The coefficient over its error", N_("z")),
            Column("p_value", P_VALUE, "Two-sided, taking the bins as given", N_("p")),
            Column("lower", fixed(3), "The lower end of the 95% interval"),
            Column("upper", fixed(3), "Its upper end"),
            Column("vif", fixed(2), "Variance inflation factor", N_("VIF")),
            Column(
                "shrinkage",
                fixed(4),
                "The factor by which the points use it",
                N_("Shrinkage factor"),
            ),
            Column("used", fixed(6), "The coefficient times that factor", N_("As used")),
            INFERRED,
        ),
        (Range("interval", "lower", "upper", N_("95% interval")),),
    ),
    Table(
        "correlations",
        "pair of characteristics",
        (
            CHARACTERISTIC,
            Column("other", COLUMN, "The other one", N_("With")),
            Column("correlation", fixed(2), "Of their WOE, in development", N_("Correlation")),
        ),
    ),
)
CARD = (
    Table(
        "scorecard",
        "interval, level or code of the card, after one for the base points",
        (
            CHARACTERISTIC,
            KIND,
            LOWER,
            UPPER,
            Column("value", TEXT, "A level or a special code"),
            BIN_POINTS,
            BIN,
            Column("seen", TEXT, "`no` for a bin that development never saw"),
            Column("read_as", TEXT, "`number`, `text`, `code` or `flag`"),
            Column("reference", fixed(3), "The points that reasons are measured from"),
            Column("reason_code", TEXT, "The code of its decline reason"),
            Column("reason_text", TEXT, "The wording of that reason"),
            Column("scale_points", EXACT, "On the base row: the score at the stated odds"),
            Column("good_to_bad_odds", EXACT, "On the base row: those odds"),
            Column("pdo", EXACT, "On the base row: the points that double the odds"),
            Column("approve", SCORE, "On the base row: the stated cut-off for approval"),
            Column("decline", SCORE, "On the base row: the stated cut-off for decline"),
            Column("any_case", TEXT, "`yes` if a level matches in another letter case"),
            Column("usual_lower", EXACT, "A number below this raises a flag"),
            Column("usual_upper", EXACT, "A number above this raises a flag"),
            Column("reading", TEXT, "As JSON: the signs for a blank, and how numbers are read"),
            Column("unseen_rule", TEXT, "On the base row: the setting `binning.unseen`"),
            Column("scope", TEXT, "On the base row, as JSON: the exclusions that refer a row"),
            Column("formulas", TEXT, "On the base row, as JSON: the formulas and their inputs"),
            Column("rules", TEXT, "On the base row, as JSON: the policy rules"),
            SPECIAL_NAME,
        ),
    ),
    Table(
        "score_to_pd",
        "step of the scale",
        (
            Column("score", SCORE, "The score, before any clipping", N_("Score")),
            Column(
                "good_to_bad_odds", fixed(2), "The odds that it stands for", N_("Goods to one bad")
            ),
            Column("pd", Format("percent", 3), "The probability of default", N_("PD")),
        ),
    ),
    Table(
        "worked_example",
        "characteristic of a made-up applicant",
        (CHARACTERISTIC, BIN, BIN_LABEL, BIN_POINTS),
    ),
    Table(
        "drivers",
        "characteristic, widest span of points first",
        (
            CHARACTERISTIC,
            Column("best", TEXT, "Its bin with the most points, in words", N_("Most points for")),
            Column("worst", TEXT, "Its bin with the fewest", N_("Fewest points for")),
            Column("span", SCORE, "The difference in points", N_("Points between them")),
            Column("best_bin", SCORE, "The position of the best bin"),
            Column("worst_bin", SCORE, "The position of the worst"),
        ),
    ),
    Table(
        "changes",
        "difference from the predecessor",
        (
            Column("area", term("area", AREAS), "The part of the pack", N_("Area")),
            Column(
                "subject", TEXT, "The input, setting, characteristic, sample or check", N_("What")
            ),
            Column("item", TEXT, "The figure or bin of that subject"),
            Column("before", TEXT, "In the predecessor; blank if absent", N_("Before")),
            Column("after", TEXT, "In this pack; blank if absent", N_("After")),
        ),
    ),
)
