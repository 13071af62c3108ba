"""Validation at the size of Pittelkow and Wilson's study, against the same steps in R."""

import multiprocessing
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from benchmarks.pages import table
from benchmarks.timing import against, rscript
from survalid.analyses.validation.analysis import Validation
from survalid.analyses.validation.spec import ValidationSpec
from survalid.blas import single_threaded_blas
from survalid.datasets.frames import from_frames
from survalid.limits import Limits
from survalid.runner.pool import drive
from survalid.signatures import penalised
from survalid.signatures.features import standardise
from survalid.signatures.splits import whole
from survalid.survival.outcome import sort_outcome

SCRIPT = Path(__file__).with_suffix(".R")
PATIENTS, FEATURES = 209, 22_283
# Permutations run here, those timed in R, and the target.
JOBS = {"top": (1000, 8, 50), "forward": (100, 2, 30), "consensus": (100, 2, 30)}


def cohort():
    """Sixty modules of correlated genes; one module and two single genes are prognostic."""
    rng = np.random.default_rng(1)
    modules = rng.normal(size=(60, PATIENTS))
    x = rng.normal(size=(FEATURES, PATIENTS)) + 0.7 * modules[np.arange(FEATURES) % 60]
    failure = 18 * rng.exponential(size=PATIENTS) / np.exp(0.7 * modules[0] + (x[1] - x[2]) / 2)
    censoring = rng.uniform(5, 14, PATIENTS)
    order = np.argsort(np.minimum(failure, censoring))
    outcome = {"os_years": np.minimum(failure, censoring), "status": 1 * (failure < censoring)}
    clinical = pd.DataFrame(outcome | {"age": rng.normal(60, 10, PATIENTS)}).iloc[order]
    clinical.index = [f"p{i}" for i in range(PATIENTS)]
    genes = pd.DataFrame(x[:, order].T, clinical.index, [f"g{j}" for j in range(FEATURES)])
    return from_frames(genes, clinical), clinical


def job(dataset, method, permutations, **fields):
    validation = {"permutations": permutations}
    spec = ValidationSpec(seed=1, model={"method": method}, validation=validation, **fields)
    return Validation(spec, lambda _: dataset, Limits())


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def pipelines(dataset, clinical, folder):
    for method, (permutations, in_r, target) in JOBS.items():
        drive(job(dataset, method, 19, halves=0), workers=1)
        analysis = job(dataset, method, permutations, halves=0)
        result, ours = timed(lambda analysis=analysis: drive(analysis, workers=1))
        patients = {"time": clinical.os_years, "event": clinical.status}
        folds = [patient.fold for patient in result.scores]
        pd.DataFrame(patients | {"fold": folds}).to_csv(folder / "patients.csv")
        real, each, *genes = rscript(SCRIPT, folder, method, in_r)
        same = {f"g{j:.0f}" for j in genes} == set(result.folds[0].features)
        theirs = real + permutations * each
        yield [
            f"`{method}`, {permutations:,} permutations",
            f"{theirs:,.0f} s",
            f"{ours:.2f} s",
            f"{analysis.estimate():.1f} s",
            against(theirs / ours, target),
            "yes" if same else "**no**",
        ]


def lasso(dataset, clinical, folder):
    outcome, judge = sort_outcome(clinical.os_years, clinical.status), penalised._Walk.judge

    def tune():
        learner = penalised.ElasticNet(inner_folds=10)
        return learner.learn(standardise(dataset.values), whole(outcome), outcome.order[None])

    with single_threaded_blas():
        with mock.patch.object(penalised._Walk, "judge", autospec=True, side_effect=judge) as steps:
            chosen = set(tune().selected.ravel())
        ours = timed(tune)[1]
    theirs, told, *genes = rscript(SCRIPT, folder, "lasso", steps.call_count)
    rows = [("its defaults", theirs), (f"only the {steps.call_count} penalties tried here", told)]
    return (
        table(
            ["`cv.glmnet` with", "R", "Survalid", "Faster by"],
            [[name, f"{r:.1f} s", f"{ours:.2f} s", against(r / ours, 3)] for name, r in rows],
        )
        + f"\n\nSurvalid chose {len(chosen)} genes and `cv.glmnet`, on a finer grid, {len(genes)};"
        f" they share {len(chosen.intersection(genes))}."
    )


def peak_megabytes(method, permutations, covariates):
    drive(job(cohort()[0], method, permutations, halves=1, covariates=covariates), workers=1)
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def memory():
    jobs = [("top", 500, []), ("top", 5000, []), ("forward", 19, ["age"]), ("lasso", 19, [])]
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for method, permutations, covariates in jobs:
            peak = pool.submit(peak_megabytes, method, permutations, covariates).result()
            name = f"`{method}`{' with a covariate' * bool(covariates)}"
            yield [name, f"{permutations:,}", f"{peak:.0f} MB"]


def section():
    dataset, clinical = cohort()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.ascontiguousarray(dataset.values).tofile(folder / "values.bin")
        jobs = list(pipelines(dataset, clinical, folder))
        tuned = lasso(dataset, clinical, folder)
    return f"""
## Validating a signature

{PATIENTS} synthetic patients with {clinical.status.sum()} events and {FEATURES:,} correlated genes,
10-fold, in CPU seconds of one run. Survalid's time is the whole job with all its measures, less the
disjoint halves. R ([signatures.R](../benchmarks/speed/signatures.R)) only selects, fits and tests:
it screens all genes at once on BLAS, stops each gene's Newton steps once its verdict is plain, and
calls `coxph.fit` directly. It does not use Survalid's ceiling on the likelihood ratio. Its time is
that of the real data plus the permutations at the mean cost of a few. "Estimate" is what Survalid
announces before it starts.

{table(["Job", "R", "Survalid", "Estimate", "Faster by", "Same genes in fold 1"], jobs)}

One lasso, tuned on all patients by the same ten folds. Survalid stops walking down the penalties
once they no longer help, so the second row takes that advantage away.

{tuned}

Peak memory of the whole process, data included (target: under 1 GB):

{table(["Job", "Permutations", "Memory"], list(memory()))}
"""
