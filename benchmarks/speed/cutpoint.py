"""Scans for cut points beside R's maxstat."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.cohorts import ROOT, SHARED, frames
from benchmarks.cuts import dataset, run
from benchmarks.pages import table
from benchmarks.timing import against, once, rscript, seconds

PEER = Path(__file__).with_suffix(".R")
GENES, PATIENTS = 20_000, 393
LARGE = """
import time
from benchmarks.timing import peak_megabytes
from benchmarks.speed.cutpoint import cohort, dataset, run
data = dataset(*cohort(50_000, 1, effect=0.1))
start = time.perf_counter()
run(data)
print(time.perf_counter() - start, peak_megabytes())
"""


def cohort(n, genes, effect=0.0):
    """Outcomes as in the R baseline. The first gene has `effect` for each SD."""
    rng = np.random.default_rng(1)
    values = rng.normal(size=(genes, n))
    survival, censoring = rng.exponential(np.exp(-effect * values[0])), rng.uniform(0, 0.75, n)
    return values, np.minimum(survival, censoring), survival <= censoring


def timed(values, time, event, repeats=3, columns=None, **fields):
    data = dataset(values, time, event, **columns or {})
    return seconds(lambda: run(data, **fields), repeats)


def at_most(ratio, limit):
    return f"{ratio:.1f}× (at most {limit}×{'' if ratio <= limit else ', **missed**'})"


def scans(permuted, closed_form):
    # One strong gene makes the tail run all the way to its floor.
    values, time, event = cohort(PATIENTS, GENES, effect=1.0)
    whole = timed(values, time, event, permutations=100_000)
    gaps = np.where(np.random.default_rng(2).random(values.shape) < 0.01, np.nan, values)
    missing = timed(gaps, time, event, 1, permutations=100_000)
    expression, clinical = frames("scanb_gse96058")
    tied = timed(expression.to_numpy().T, clinical["os_days"], clinical["status"], 1)
    age = {"age": np.random.default_rng(3).normal(60, 10, PATIENTS)}
    adjusted = timed(values[:500], time, event, 1, age, covariates=["age"])
    rows = run(dataset(values[:500], time, event, **age), covariates=["age"]).markers
    typical = np.median([row.permutations for row in rows])
    speed = [
        [
            "10,000 permutations",
            f"{permuted * GENES:,.0f}",
            against(permuted * GENES / whole, 1000),
        ],
        ["No permutations", f"{closed_form * GENES:.1f}", against(closed_form * GENES / whole, 2)],
    ]
    harder = [
        [name, f"{total / genes * 1e6:,.0f}", at_most(total / genes / (whole / GENES), limit)]
        for name, total, genes, limit in (
            ("The same with 1% of cells missing", missing, GENES, 2),
            ("scanb_gse96058, heavily tied, 10,000 permutations", tied, expression.shape[1], 5),
        )
    ]
    return f"""
A scan of {GENES:,} genes in {PATIENTS} patients takes **{whole:.2f} s**, from the matrix in
memory to the finished rows: 100,000 permutations, the tail down to 1e-9, two Cox fits a gene and
shrinkage. maxstat gives no hazard ratio, and its time is that for one gene, multiplied up.

{table(["maxstat with", "Seconds", "Survalid is faster by"], speed)}

{table(["Matrix", "Microseconds a gene", "Against the scan above"], harder)}

Adjusted for age, each gene needs a null of its own and takes {adjusted / 500 * 1e3:.1f} ms.
Half of 500 genes stopped within {typical:.0f} of the 10,000 permutations.
"""


def shapes():
    """Other sizes, beside maxstat with no permutations."""
    rows = []
    for n, genes in ((20, 20_000), (100, 2000), (100, 20_000), (100, 200_000), (5000, 2000)):
        each = once(partial(run, dataset(*cohort(n, genes, effect=1.0)))) / genes
        peer = rscript(PEER, n)[0]
        rows.append([f"{n:,} × {genes:,}", f"{each * 1e6:,.0f}", against(peer / each, 2)])
    return table(["Patients × genes", "Microseconds a gene", "Faster by"], rows)


def section():
    peers = rscript(SHARED / "baselines" / "cutpoint.R", PATIENTS)
    large = subprocess.run(
        [sys.executable, "-c", LARGE], cwd=ROOT, capture_output=True, text=True, check=True
    )
    elapsed, megabytes = map(float, large.stdout.split())
    return f"""
## Scans for cut points
{scans(*peers)}
At other sizes, with the default 10,000 permutations, beside maxstat with none:

{shapes()}

One strong marker in 50,000 patients takes {elapsed:.0f} s, and the whole process peaks at
{megabytes:.0f} MB (target: under 500{"" if megabytes < 500 else ", **missed**"}).
"""
