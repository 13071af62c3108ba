"""The pipeline and the planner beside an R pipeline."""

import subprocess
import sys
import time

import numpy as np

from benchmarks.cohorts import ROOT, SHARED, frames
from benchmarks.genotypes import genotype_pilot
from benchmarks.pages import table
from benchmarks.plans import BEER, SCHEMES, every_scheme, open_plan, plan
from benchmarks.speed._signatures import cohort
from benchmarks.timing import against, once, peak_megabytes, rscript, seconds, show
from survalid.blas import single_threaded_blas
from survalid.datasets.frames import from_frames
from survalid.runner.pool import drive
from survalid.signatures.features import WIDTH, standardise, tile_count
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
    """(seconds to the first points, seconds to the result, the result) on two cores."""
    start, ticks, job = time.perf_counter(), [], open_plan(BEER, pilot)
    result = drive(job, workers=2, on_progress=lambda _: ticks.append(time.perf_counter()))
    return ticks[0] - start, ticks[-1] - start, result


def product_seconds(patients, features):
    """The one matrix product that screens a study's ten folds under five orders."""
    residuals = np.ones((50, patients), np.float32)
    tiles = np.ones((tile_count(features), patients, WIDTH), np.float32)
    with single_threaded_blas():
        return seconds(lambda: residuals @ tiles, repeats=15)


def comparison(pilot):
    spec = POWER | {"studies": 100}
    together = seconds(lambda: plan(spec | every_scheme(permutations=100), pilot), repeats=1)
    apart = [spec | {"validation": scheme | {"permutations": 100}} for scheme in SCHEMES.values()]
    return together, seconds(lambda: [plan(each, pilot) for each in apart], repeats=1)


def growth():
    """A row for each case, which changes the pilot or the spec of the first."""
    rare = {"baseline": {"median": "30 years"}}
    cases = {
        "N = 200, from a pilot of 100 × 2,000": ({}, {}),
        "N = 20": ({}, {"sizes": [20]}),
        "N = 2,000": ({}, {"sizes": [2000]}),
        "10 features": ({"features": 10}, {}),
        "20,000 features": ({"features": 20_000}, {}),
        "200,000 features": ({"features": 200_000}, {}),
        "A pilot of 1,000": ({"patients": 1000}, {}),
        "A pilot of 5,000 × 10": ({"patients": 5000, "features": 10}, {}),
        "10% of the pilot missing": ({"missing": 0.1}, {}),
        "About 10% events": ({}, rare),
        "Leave-one-out": ({}, {"validation": {"scheme": "loo"}}),
        "`forward`": ({}, {"model": {"method": "forward"}}),
    }
    usual = POWER | {"effects": {"g1": 0.6}, "baseline": {"median": "4 years"}}
    usual |= {"sizes": [200], "studies": 20}
    for label, (shape, changes) in cases.items():
        job = open_plan(usual | changes, cohort(**{"patients": 100, "features": 2000} | shape)[0])
        with single_threaded_blas():
            fitting = once(job.prepare)
        each = seconds(lambda job=job: drive(job, workers=1), repeats=1) / usual["studies"]
        yield [label, show(fitting), f"{1e3 * each:,.1f} ms"]


def genome_wide():
    """Prints (seconds a study, peak MB), from a process of its own."""
    pilot, common = genotype_pilot(50, 500_000)
    spec = POWER | {"effects": dict.fromkeys(common, 0.7), "sizes": [212], "studies": 20}
    start = time.perf_counter()
    plan(spec, pilot)
    print((time.perf_counter() - start) / 20, peak_megabytes())


def section():
    beer = frames("beer2002")[0]
    pilot = from_frames(beer.iloc[:, :GENES])
    (one_cv,) = rscript(SHARED / "baselines" / "pipeline.R", PATIENTS, GENES)
    r_test, test = one_cv * (PERMUTATIONS + 1), permutation_test(pilot)
    power = seconds(lambda: plan(POWER, pilot), repeats=2)
    ranged = once(lambda: plan(POWER | {"pilot_uncertainty": {}}, pilot))
    first, whole, found = default_plan(from_frames(beer))
    products = found.at_n.studies * product_seconds(found.n, found.features)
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
  {first:.2f} s. Finding N = {found.n} to ±0.015 in power takes {found.at_n.studies:,} studies,
  whose screening needs {products:.0f} s of one core for its matrix products alone.
- Comparing six schemes on 100 studies takes {together:.2f} s, and running them apart {apart:.2f} s.
  They share their cohorts; leave-one-out is most of either.
- 500,000 SNPs at N = 212 take {each:.2f} s a study, and the process peaks at {peak:,.0f} MB.

Other shapes, on synthetic pilots. A study is five of the cross-validations that are compared with
their peers [below](#every-model-on-many-cohorts), where a peer's own permutation test needs 101.

{table(["Case", "Fitting the generator", "One study"], list(growth()))}
"""
