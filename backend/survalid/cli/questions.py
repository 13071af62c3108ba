"""The command for each kind of job: its help, and its flags. `--set` reaches every other field."""

from pkgutil import resolve_name
from typing import Any, NamedTuple

from survalid.cli.flags import Flag, numbers_by_gene, values_by_column


class Question(NamedTuple):
    """A command that builds a spec of one kind from its flags."""

    name: str
    kind: str
    help: str
    flags: list[Flag]


def _file(reader: str) -> Any:
    """Reads a flag's file with a function of `runner.inputs`, which is slow to import."""
    return lambda path: resolve_name(f"survalid.runner.inputs:{reader}")(path)


def _same(section: str, name: str, type_: Any, help_: str, metavar: str | None = None) -> Flag:
    """A flag named after its field."""
    return Flag(f"--{name.replace('_', '-')}", f"{section}{name}", type_, help_, metavar)


# fmt: off
_FEATURES = Flag(
    "features", "dataset.features", str, "The matrix, or one table that also holds the outcome.",
    required=True,
)
_DATA = [
    _same("dataset.", "clinical", str, "The clinical table.", "FILE"),
    _same("dataset.", "samples", str, "cBioPortal's table of samples.", "FILE"),
    _same("dataset.", "time", str, "The column of follow-up times.", "COLUMN"),
    _same("dataset.", "time_unit", str, "days, weeks, months or years.", "UNIT"),
    _same("dataset.", "event", str, "The column of statuses.", "COLUMN"),
    _same("dataset.", "event_value", str, "The status that means an event.", "VALUE"),
    Flag("--filter", "dataset.filters", list[str], "Keep only these patients. Repeatable.",
         "COLUMN=VALUE", values_by_column),
    _same("dataset.", "log2", bool, "Take log2 of every value first."),
]
_STUDY = [
    _same("baseline.", "median", str, 'Median survival, such as "4 years".', "DURATION"),
    _same("baseline.", "survival", float, "Or the share event-free at the time --at."),
    _same("baseline.", "at", str, "The time that --survival refers to.", "DURATION"),
    _same("baseline.", "hazard", float, "Or the baseline hazard, in events --per unit of time."),
    _same("baseline.", "per", str, "day, week, month or year.", "UNIT"),
    Flag("--accrual", "accrual", str, "How long patients are enrolled.", "DURATION", required=True),
    Flag("--follow-up", "follow_up", str, "How long the study goes on after that.", "DURATION",
         required=True),
    _same("", "loss_per_year", float, "The share lost to follow-up each year."),
    Flag("--power", "target_power", float, "The power to reach."),
    Flag("--size", "sizes", list[int], "Or give the power at this size. Repeatable.", "N"),
    _same("", "studies", int, "Simulated studies at each --size."),
    _same("", "max_n", int, "The largest size to try."),
]
_PIPELINE = [
    _same("model.", "method", str, "top, forward, consensus, lasso, elastic_net or ridge.", "NAME"),
    Flag("--top", "model.top", str, "How many genes the top method keeps.", "M",
         lambda text: int(text) if text.isdecimal() else text),
    _same("validation.", "scheme", str, "kfold, loo or holdout.", "NAME"),
    _same("validation.", "folds", int, "Folds, for kfold."),
    _same("validation.", "train", float, "The share that trains, for holdout."),
    _same("validation.", "repeats", int, "How many times to split the patients afresh."),
    _same("validation.", "permutations", int, "Permutations of the whole pipeline."),
    _same("validation.", "alpha", float, "The level of the test."),
    _same("validation.", "sides", int, "1 or 2."),
]
_MIN_GROUP = [
    Flag("--min-share", "min_group.share", float, "The smallest group, as a share of patients."),
    Flag("--min-patients", "min_group.patients", int, "The smallest group, in patients."),
]
_COVARIATES = Flag(
    "--covariate", "covariates", list[str], "A clinical column to adjust for. Repeatable.", "COLUMN"
)
_HORIZON = _same("", "horizon", str, 'When predictions are judged, such as "5 years".', "DURATION")

QUESTIONS = [
    Question(
        "sample-size", "sample_size",
        "How many patients does a signature need?\n\nSimulates whole studies from a pilot. With no "
        "effects given, they are taken from the pilot's outcomes and shrunk.",
        [
            Flag("pilot", "dataset.features", str, "The pilot's matrix."),
            Flag("--synthetic", "synthetic.features", int, "Or plan on this many normal features."),
            _same("synthetic.", "rho", float, "Their correlation with their neighbours."),
            Flag("--effect", "effects", list[str], "A gene's log hazard ratio per SD. Repeatable.",
                 "GENE=LOG_HR", numbers_by_gene),
            Flag("--hazard-ratio", "hazard_ratios", list[str], "Or its hazard ratio. Repeatable.",
                 "GENE=HR", numbers_by_gene),
            Flag("--unnamed", "unnamed.genes", int, "Or this many genes, not known yet."),
            Flag("--unnamed-ratio", "unnamed.hazard_ratio", float, "The hazard ratio of each."),
            *_STUDY,
            *_PIPELINE,
            _same("", "generator", str, "factor, multiplier, linkage or independent.", "NAME"),
            Flag("--compare-top", "compare.top", list[int], "Another --top. Repeatable.", "M"),
            Flag("--effect-scale", "what_if.effect_scales", list[float],
                 "Also plan with the effects multiplied by this. Repeatable.", "FACTOR"),
            _same("what_if.", "detectable_at", int, "Find the smallest effect for this size.", "N"),
            Flag("--no-pilot-range", "pilot_uncertainty", bool, "Leave out the pilot range.",
                 convert=lambda _: None),
            *_DATA,
        ],
    ),
    Question(
        "marker-size", "marker_size",
        "How many patients does one marker need?\n\nAllows for the search for its best cut, and "
        "gives Schoenfeld's figure for a cut fixed in advance.",
        [
            Flag("--hazard-ratio", "hazard_ratio", float, "High against low, or per SD of a slope.",
                 required=True),
            _same("", "effect", str, "step or slope.", "SHAPE"),
            _same("", "share_high", float, "The share of patients above the true step."),
            *_STUDY,
            _same("", "alpha", float, "The two-sided level."),
            *_MIN_GROUP,
        ],
    ),
    Question(
        "validate", "validation",
        "Does my signature hold?\n\nBuilds a signature and tests the whole of its building. With "
        "--out, the signature is saved for `survalid score`.",
        [
            _FEATURES,
            *_DATA,
            *_PIPELINE,
            _COVARIATES,
            _HORIZON,
            Flag("--gene-list", "gene_list", str, "Genes to look for, one to a line.", "FILE",
                 _file("read_names")),
            Flag("--gene-classes", "gene_classes", str, "A GMT or two-column file.", "FILE",
                 _file("read_text")),
        ],
    ),
    Question(
        "score", "scoring",
        "Apply a signature to another cohort.\n\nWith outcomes, validates it there too.",
        [
            Flag("signature", "signature", str, "A signature file, or a validation's result.",
                 convert=_file("read_signature"), required=True),
            _FEATURES,
            *_DATA,
            _HORIZON,
            _same("", "missing_features", str, "refuse or omit.", "ACTION"),
            _same("", "scale", str, "check, standardise or keep.", "ACTION"),
        ],
    ),
    Question(
        "cutpoint", "cutpoint",
        "Is this marker prognostic?\n\nFinds its best cut, and corrects the p-value and the hazard "
        "ratio for the search. With no --marker, scans every one.",
        [
            _FEATURES,
            Flag("--marker", "markers", list[str], "A marker to cut. Repeatable.", "NAME",
                 lambda names: "all" if names == ["all"] else names),
            *_DATA,
            _same("", "permutations", int, "How often the search is repeated on shuffled data."),
            *_MIN_GROUP,
            _same("", "groups", int, "2 or 3."),
            _same("", "statistic", str, "logrank or maxstat.", "NAME"),
            _COVARIATES,
            _same("", "strata", list[str], "A column such as centre. Repeatable.", "COLUMN"),
            _same("", "cohort", str, "A column of cohorts, to cut apart and pool.", "COLUMN"),
            _same("", "family_wise", bool, "Also give family-wise p-values."),
            _same("", "cut", float, "Check this cut from other patients, and do not search."),
            _same("", "upper_cut", float, "The second fixed cut, for three groups."),
            _same("", "cut_scale", str, "Whether --cut is a value or a quantile.", "SCALE"),
        ],
    ),
]
# fmt: on
