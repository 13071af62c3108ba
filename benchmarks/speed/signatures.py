"""Validation at the size of Pittelkow and Wilson's study, against the same steps in R."""

import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.pages import table
from benchmarks.speed._signatures import SCRIPT, cohort, timed, write
from benchmarks.timing import against, peak_megabytes, rscript
from survalid.analyses.validation.analysis import Validation
from survalid.analyses.validation.spec import ValidationSpec
from survalid.limits import Limits
from survalid.runner.pool import drive

PATIENTS, FEATURES = 209, 22_283
# Permutations run here, those timed in R, and the target.
JOBS = {"top": (1000, 8, 50), "forward": (100, 2, 30), "consensus": (100, 2, 30)}


def job(dataset, method, permutations, **fields):
    validation = {"permutations": permutations}
    spec = ValidationSpec(seed=1, model={"method": method}, validation=validation, **fields)
    return Validation(spec, lambda _: dataset, Limits())


def pipelines(dataset, clinical, folder):
    for method, (permutations, in_r, target) in JOBS.items():
        drive(job(dataset, method, 19, halves=0), workers=1)
        analysis = job(dataset, method, permutations, halves=0)
        result, ours = timed(lambda analysis=analysis: drive(analysis, workers=1))
        write(folder, dataset, clinical, [patient.fold for patient in result.scores])
        real, each, *genes = rscript(SCRIPT, folder, "validate", method, in_r)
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


def peak_of(method, permutations, covariates):
    dataset = cohort(PATIENTS, FEATURES)[0]
    drive(job(dataset, method, permutations, halves=1, covariates=covariates), workers=1)
    return peak_megabytes()


def memory():
    jobs = [("top", 500, []), ("top", 5000, []), ("forward", 19, ["age"]), ("lasso", 19, [])]
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for method, permutations, covariates in jobs:
            peak = pool.submit(peak_of, method, permutations, covariates).result()
            name = f"`{method}`{' with a covariate' * bool(covariates)}"
            yield [name, f"{permutations:,}", f"{peak:.0f} MB"]


def section():
    dataset, clinical = cohort(PATIENTS, FEATURES)
    with tempfile.TemporaryDirectory() as folder:
        jobs = list(pipelines(dataset, clinical, Path(folder)))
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

Peak memory of the whole process, data included (target: under 1 GB):

{table(["Job", "Permutations", "Memory"], list(memory()))}
"""
