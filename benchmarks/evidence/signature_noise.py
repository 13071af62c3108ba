"""Validation when the genes say nothing: the tests' levels, and the intervals' coverage."""

import numpy as np
import pandas as pd
from scipy.stats import binom

from benchmarks.pages import table
from survalid.analyses.validation.analysis import Validation
from survalid.analyses.validation.spec import ValidationSpec
from survalid.datasets.frames import from_frames
from survalid.limits import Limits
from survalid.runner.pool import drive
from survalid.streams import stream

PATIENTS, FEATURES = 100, 200
QUICK = {"folds": 5, "permutations": 19}
SCREEN = {"screen_alpha": 0.02}
FORWARD = {"method": "forward", "entry_alpha": 0.02} | SCREEN
CONSENSUS = {"method": "consensus", "inner_folds": 5} | SCREEN
# Model, validation and studies.
PLAIN = [
    ({}, {"permutations": 199}, 1000),
    ({}, {"permutations": 39, "repeats": 3}, 400),
    ({}, {"permutations": 19, "scheme": "loo"}, 300),
    ({}, {"scheme": "holdout"}, 1000),
    ({"screen": "likelihood_ratio", "variance_filter": 0.5}, QUICK, 400),
    ({"top": "auto", "max_features": 6}, QUICK, 300),
    (FORWARD, QUICK, 400),
    (CONSENSUS, QUICK, 400),
    (CONSENSUS | {"nested": False}, QUICK, 400),
    ({"method": "lasso", "inner_folds": 3}, QUICK, 200),
    ({"method": "elastic_net", "inner_folds": 3}, QUICK, 200),
    ({"method": "ridge", "inner_folds": 3}, QUICK, 200),
]
ADJUSTED = [
    ({}, QUICK, 1000),
    (FORWARD, QUICK, 300),
    ({"method": "lasso", "penalty": 0.12}, QUICK, 300),
]


def study(rng, confounded):
    """Skewed genes in correlated blocks. If `confounded`, age and stage drive them and survival."""
    age, stage = rng.normal(size=PATIENTS), rng.integers(3, size=PATIENTS)
    clinic = confounded * (0.7 * age + 0.5 * stage)
    blocks = rng.normal(size=(FEATURES // 10, PATIENTS)).repeat(10, axis=0)
    noise = np.exp(0.4 * (rng.normal(size=(FEATURES, PATIENTS)) + 0.5 * blocks))
    genes = noise + 0.4 * rng.normal(size=(FEATURES, 1)) * clinic
    failure, censoring = (
        6 * rng.exponential(size=PATIENTS) / np.exp(clinic),
        rng.uniform(2, 9, PATIENTS),
    )
    patients = [f"p{i}" for i in range(PATIENTS)]
    clinical = {
        "os_years": np.minimum(failure, censoring).round(1),
        "status": 1 * (failure < censoring),
        "age": age,
        "stage": np.array(["I", "II", "III"])[stage],
    }
    features = pd.DataFrame(genes.T, patients, [f"g{j}" for j in range(FEATURES)])
    return from_frames(features, pd.DataFrame(clinical, patients))


def results(row, model, validation, studies, covariates):
    for run in range(studies):
        dataset = study(stream(len(covariates), row, run), bool(covariates))
        spec = ValidationSpec(
            seed=run,
            model=model,
            validation=validation,
            covariates=covariates,
            horizon="3 years",
            halves=0,
        )
        yield drive(Validation(spec, lambda _, dataset=dataset: dataset, Limits()), workers=1)


def level(ps):
    """The share rejected, marked if above what a level of 5% gives in 39 of 40 simulations."""
    rejected = int(np.sum(np.array(ps) <= 0.05))
    return f"{rejected / len(ps):.3f}" + " **high**" * int(
        rejected > binom.ppf(0.975, len(ps), 0.05)
    )


def describe(done):
    spec = done[0].spec
    return [spec.model.label(), spec.validation.label(), done[0].permutations, len(done)]


def plain_row(done):
    cells = [*describe(done), level([result.p for result in done])]
    for intervals in ([r.c_index for r in done], [r.horizon.auc for r in done]):
        covered = np.mean([interval.low <= 0.5 <= interval.high for interval in intervals])
        cells += [f"{np.mean([interval.estimate for interval in intervals]):.3f}", f"{covered:.0%}"]
    return cells


def adjusted_row(done):
    added = [result.added_value for result in done]
    gain = f"{np.mean([one.gain for one in added]):.1f}"
    return [*describe(done), level([one.p for one in added]), gain]


def section():
    plain = [plain_row(list(results(i, *row, []))) for i, row in enumerate(PLAIN)]
    adjusted = [
        adjusted_row(list(results(i, *row, ["age", "stage"]))) for i, row in enumerate(ADJUSTED)
    ]
    design = ["Model", "Validation", "Permutations", "Studies"]
    return f"""
## Signatures on noise

Each study has {PATIENTS} patients, about 60% events with tied times, and {FEATURES} skewed,
correlated genes that are unrelated to survival. A test at 5% should reject 0.05 of them, with a
simulation error of 0.015 in 200 studies and 0.007 in 1,000; one marked high is beyond that error.
A model that is often empty rejects less, as its statistics tie. Concordance should average
within 0.02 of 0.5, and its 95% interval cover 0.5 in at least 90% of studies.

{table([*design, "Rejected", "Concordance", "Covers 0.5", "AUC", "Covers 0.5"], plain)}

The consensus as published shows its leak: its concordance is above 0.5, although its
permutation p holds. Next, age and stage drive both survival and the genes, which add nothing.

{table([*design, "Added value rejected", "Mean gain"], adjusted)}
"""
