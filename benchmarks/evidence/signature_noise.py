"""Validation and scoring when the genes say nothing: each test's level, and intervals' coverage."""

import numpy as np
import pandas as pd
from scipy.stats import binom

from benchmarks.pages import table
from survalid.analyses.kinds import open_analysis, parse_spec
from survalid.datasets.frames import from_frames
from survalid.limits import Limits
from survalid.runner.pool import drive
from survalid.streams import stream

PATIENTS, FEATURES, STUDIES = 100, 200, 1000
# The fewest permutations that can give p = 0.05; the test is exact with any number.
QUICK = {"folds": 5, "permutations": 19}
QUICKER = QUICK | {"folds": 3}
HOLDOUT = {"scheme": "holdout"}
SCREEN = {"screen_alpha": 0.02}
FORWARD = {"method": "forward", "entry_alpha": 0.02} | SCREEN
CONSENSUS = {"method": "consensus", "inner_folds": 5} | SCREEN
# Model and validation.
PLAIN = [
    ({}, {"permutations": 199}),
    ({}, {"permutations": 39, "sides": 2}),
    ({"cut": "continuous"}, {"permutations": 39}),
    ({}, {"permutations": 39, "repeats": 3}),
    ({}, {"permutations": 19, "scheme": "loo"}),
    ({}, HOLDOUT),
    ({}, HOLDOUT | {"sides": 2}),
    ({"cut": "continuous"}, HOLDOUT),
    ({}, HOLDOUT | {"permutations": 19, "repeats": 5}),
    ({"screen": "likelihood_ratio", "variance_filter": 0.5}, QUICK),
    ({"top": "auto", "max_features": 6, "inner_folds": 3}, QUICKER),
    (FORWARD, QUICK),
    (CONSENSUS, QUICK),
    (CONSENSUS | {"nested": False}, QUICK),
    ({"method": "lasso", "inner_folds": 3}, QUICKER),
    ({"method": "elastic_net", "inner_folds": 3}, QUICKER),
    ({"method": "ridge", "inner_folds": 3}, QUICKER),
]
ADJUSTED = [
    ({}, QUICK),
    ({}, HOLDOUT | {"permutations": 19}),
    (FORWARD, QUICKER),
    ({"method": "lasso", "penalty": 0.12}, QUICKER),
]


def study(rng, confounded):
    """Skewed genes in correlated blocks. If `confounded`, age and stage drive them and survival."""
    age, stage = rng.normal(size=PATIENTS), rng.integers(3, size=PATIENTS)
    clinic = confounded * (0.7 * age + 0.5 * stage)
    blocks = rng.normal(size=(FEATURES // 10, PATIENTS)).repeat(10, axis=0)
    noise = np.exp(0.4 * (rng.normal(size=(FEATURES, PATIENTS)) + 0.5 * blocks))
    genes = noise + 0.4 * rng.normal(size=(FEATURES, 1)) * clinic
    failure = 6 * rng.exponential(size=PATIENTS) / np.exp(clinic)
    censoring = rng.uniform(2, 9, PATIENTS)
    patients = [f"p{i}" for i in range(PATIENTS)]
    clinical = {
        "os_years": np.minimum(failure, censoring).round(1),
        "status": 1 * (failure < censoring),
        "age": age,
        "stage": np.array(["I", "II", "III"])[stage],
    }
    features = pd.DataFrame(genes.T, patients, [f"g{j}" for j in range(FEATURES)])
    return from_frames(features, pd.DataFrame(clinical, patients))


def run(dataset, **spec):
    parsed = parse_spec({"dataset": {}, "horizon": "3 years"} | spec)
    return drive(open_analysis(parsed, lambda _: dataset, Limits()), workers=1)


def validations(row, model, validation, covariates=()):
    spec = {"model": model, "validation": validation, "covariates": covariates, "halves": 0}
    studies = (study(stream(len(covariates), row, i), bool(covariates)) for i in range(STUDIES))
    return [run(one, kind="validation", seed=i, **spec) for i, one in enumerate(studies)]


def level(rejections):
    """Their share, marked if above what a level of 5% gives in 39 of 40 simulations."""
    high = sum(rejections) > binom.ppf(0.975, len(rejections), 0.05)
    return f"{np.mean(rejections):.3f}" + (" **high**" if high else "")


def excludes(intervals, value):
    return [one is not None and not one.low <= value <= one.high for one in intervals]


def discrimination(done):
    for intervals in ([one.c_index for one in done], [one.horizon.auc for one in done]):
        mean = np.mean([interval.estimate for interval in intervals])
        yield f"{mean:.3f} ({1 - np.mean(excludes(intervals, 0.5)):.0%})"


def describe(done):
    model, validation = done[0].spec.model, done[0].spec.validation
    return [
        model.label() + (", no cut" if model.cut == "continuous" else ""),
        validation.label() + (", two-sided" if validation.sides == 2 else ""),
        done[0].permutations,
        level([one.validated for one in done]),
    ]


def plain_row(done):
    stability = [one.stability.p for one in done]
    return [
        *describe(done),
        level([p is not None and p <= 0.05 for p in stability]) if any(stability) else "",
        level([any("not proportional" in text for text in one.warnings) for one in done]),
        *discrimination(done),
    ]


def adjusted_row(done):
    return [*describe(done), f"{np.mean([one.added_value.gain for one in done]):.1f}"]


def scoring_rows():
    trained = validations(len(PLAIN), {}, HOLDOUT)
    forms = {
        "Its file": [one.signature_file.model_dump() for one in trained],
        "Bare coefficients": [one.signature for one in trained],
    }
    for row, (form, signatures) in enumerate(forms.items()):
        for sides in (1, 2):
            spec = {"kind": "scoring", "sides": sides, "scale": "keep"}
            done = [
                run(study(stream(1, row, sides, i), False), signature=one, **spec)
                for i, one in enumerate(signatures)
            ]
            yield [
                form,
                sides,
                level([one.validated for one in done]),
                level(excludes([one.hazard_ratio for one in done], 1)),
                level(excludes([one.slope for one in done], 0)),
                *discrimination(done),
            ]


def section():
    plain = [plain_row(validations(i, *row)) for i, row in enumerate(PLAIN)]
    adjusted = [
        adjusted_row(validations(i, *row, ["age", "stage"])) for i, row in enumerate(ADJUSTED)
    ]
    design, measures = ["Model", "Validation", "Permutations", "Validated"], ["Concordance", "AUC"]
    scoring = ["Signature", "Sides", "Validated", "Hazard ratio excludes 1", "Slope excludes 0"]
    return f"""
## Signatures on noise

Every cell has {STUDIES:,} studies of {PATIENTS} patients, with about 60% events, tied times, and
{FEATURES} skewed, correlated genes that are unrelated to survival. A test at 5% should reject 0.05
of them, with a standard error of 0.007. One marked high is beyond two of those, as one cell in
forty should be by chance. A statistic that often ties, such as the stability index, rejects less.
"Hazards" is the warning that they are not proportional. Concordance and AUC should average within
0.02 of 0.5, and their 95% intervals cover 0.5 in at least 90% of studies (in brackets).

{table([*design, "Stability", "Hazards", *measures], plain)}

The consensus as published shows its leak: its concordance is above 0.5, although its
permutation p holds. Next, age and stage drive both survival and the genes, which add nothing. The
test is then that of the genes' added value.

{table([*design, "Mean gain"], adjusted)}

Scoring: the top three genes of one such study, applied to another.

{table([*scoring, *measures], list(scoring_rows()))}
"""
