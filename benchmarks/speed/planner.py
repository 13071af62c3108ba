"""The pipeline and the planner beside an R pipeline."""

import resource
import subprocess
import sys
import time

import numpy as np

from benchmarks.cohorts import ROOT, SHARED, frames
from benchmarks.genotypes import genotype_pilot
from benchmarks.pages import table
from benchmarks.plans import BEER, SCHEMES, every_scheme, open_plan, plan
from benchmarks.timing import against, rscript, seconds
from survalid.blas import single_threaded_blas
from survalid.datasets.frames import from_frames
from survalid.runner.pool import drive
from survalid.signatures.features import standardise
from survalid.signatures.pipeline import shuffles
from survalid.survival.outcome import sort_outcome

PATIENTS, GENES, PERMUTATIONS = 172, 4966, 100
POWER = BEER | {"sizes": [PATIENTS], "studies": 1000, "pilot_uncertainty": None}


def permutation_test(pilot):
    """Seconds for one test on a simulated cohort, from its float64 matrix."""
    job, rng = open_plan(POWER, pilot), np.random.default_rng(1)
    truth, design = job.population.truth, job.designs[0]
    tiles = job.population.generator().draw(PATIENTS, truth.genes, rng)
    values = tiles.transpose(0, 2, 1).reshape(-1, PATIENTS)[:GENES].astype(np.float64)
    scales = design.follow_up.survival.log_scales(truth.effects @ values[truth.genes])
    observed = design.follow_up.draw(scales, rng)

    def test():
        outcome = sort_outcome(*observed)
        splits = design.pipeline.scheme.draw(outcome.time, outcome.event, rng)
        orders = np.vstack([outcome.order, shuffles(PATIENTS, PERMUTATIONS, rng)])
        design.pipeline.statistics(standardise(values), [splits], orders)

    with single_threaded_blas():
        return seconds(test, repeats=15)


def default_plan(pilot):
    """(seconds to the first points, seconds to the result) on two cores."""
    start, ticks = time.perf_counter(), []
    drive(
        open_plan(BEER, pilot), workers=2, on_progress=lambda _: ticks.append(time.perf_counter())
    )
    return ticks[0] - start, ticks[-1] - start


def comparison(pilot):
    spec = POWER | {"studies": 100}
    together = seconds(lambda: plan(spec | every_scheme(permutations=100), pilot), repeats=5)
    apart = [spec | {"validation": scheme | {"permutations": 100}} for scheme in SCHEMES.values()]
    return together, seconds(lambda: [plan(each, pilot) for each in apart], repeats=5)


def scaling():
    rows = []
    for n, p in [(200, 2000), (200, 20_000), (200, 200_000), (2000, 2000), (2000, 20_000)]:
        studies = max(20, int(8e7 / (n * p)) // 4 * 4)
        spec = POWER | {"synthetic": {"features": p}, "effects": {"G1": 0.5}}
        spec |= {"sizes": [n], "studies": studies}
        each = seconds(lambda spec=spec: plan(spec), repeats=1) / studies
        rows.append([f"{n:,}", f"{p:,}", f"{1e3 * each:,.1f}", f"{1e9 * each / (n * p):.1f}"])
    return table(["N", "Features", "ms a study", "ns a value"], rows)


def genome_wide():
    """Prints (seconds a study, peak MB), from a process of its own."""
    pilot, common = genotype_pilot(50, 500_000)
    spec = POWER | {"effects": dict.fromkeys(common, 0.7), "sizes": [212], "studies": 20}
    start = time.perf_counter()
    plan(spec, pilot)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print((time.perf_counter() - start) / 20, peak)


def section():
    beer = frames("beer2002")[0]
    pilot = from_frames(beer.iloc[:, :GENES])
    (one_cv,) = rscript(SHARED / "baselines" / "pipeline.R", PATIENTS, GENES)
    r_test, test = one_cv * (PERMUTATIONS + 1), permutation_test(pilot)
    power = seconds(lambda: plan(POWER, pilot))
    ranged = seconds(lambda: plan(POWER | {"pilot_uncertainty": {}}, pilot), repeats=1)
    first, whole = default_plan(from_frames(beer))
    together, apart = comparison(pilot)
    code = "from benchmarks.speed.planner import genome_wide; genome_wide()"
    each, peak = map(float, subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).split())
    jobs = [
        ("One permutation test", test, r_test, 50),
        ("Power from 1,000 studies", power, 1000 * r_test, 400),
        ("The same, with its pilot range", ranged, 1000 * r_test, 400),
    ]
    rows = [
        [job, f"{ours:.3g}", f"{r:,.4g}", against(r / ours, target)]
        for job, ours, r, target in jobs
    ]
    return f"""
## Sample size

{PATIENTS} patients × {GENES:,} genes from the `factor` generator on the Beer pilot; top 3, 10-fold,
{PERMUTATIONS} permutations. The peer is an R pipeline with a vectorised score test and `coxph.fit`,
timed for one cross-validation and multiplied out. Our power includes fitting the generator and
drawing every cohort, and gains a factor of 20 from the pooled null. The further goals are 70× for
the test and 1,000× for power.

{table(["Job", "Survalid, s", "R, s", "Ratio"], rows)}

- The default plan on all of the Beer pilot, a search and its pilot range, takes {whole:.1f} s on
  two cores, against {20 * r_test:.0f} s for 20 studies in R. Its first points come after
  {first:.2f} s.
- Comparing six schemes on 100 studies takes {together:.2f} s, and running them apart {apart:.2f} s.
  They share their cohorts; leave-one-out is most of either.
- 500,000 SNPs at N = 212 take {each:.2f} s a study, and the process peaks at {peak:,.0f} MB.

Growth, with independent normal features:

{scaling()}
"""
