"""Scans of real cohorts: false discoveries, replication of the top genes, and a planted gene."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.cohorts import frames
from benchmarks.cuts import dataset, run, spec
from benchmarks.evidence._cut_truth import checked
from benchmarks.pages import table
from survalid.analyses.base import Chunk, Task
from survalid.analyses.cutpoint.analysis import Cutpoint
from survalid.analyses.cutpoint.gather import gather
from survalid.analyses.cutpoint.split_half import split_half
from survalid.cutpoints.large_samples import SMALLEST_P
from survalid.cutpoints.null import false_discovery_rates
from survalid.limits import Limits
from survalid.runner.pool import drive

SCANS, SPLITS = 500, 20
ESTIMATES = "naive", "test_based", "adjusted", "shrunk"


def arrays(name):
    expression, clinical = frames(name)
    return expression.to_numpy().T, clinical.iloc[:, 0].to_numpy(), clinical["status"].to_numpy()


def shuffled(rng, name):
    """The share of scans with a discovery, from the job's own chunks.

    These cohorts have no missing values, and shuffling leaves their null as it was. So
    each seed's null and tail serve ten scans.
    """
    (values, time, event), discoveries = arrays(name), 0
    data = dataset(values, time, event)
    for seed in range(SCANS // 10):
        job = Cutpoint(spec(seed=seed), lambda _: data, Limits())
        whole, tasks = job.cohorts[0], job.plan([])
        tail = Task(step="tail", seconds=0, args={"part": 0, "row": None, "until": np.inf})
        null = [Chunk(task, job.run(task)) for task in [*tasks, tail] if task.step != "markers"]
        for _ in range(10):
            order = rng.permutation(len(time))
            job.parts = [replace(whole, read=lambda at, w=whole, o=order: w.read(at).take(o, 1))]
            done = [Chunk(task, job.run(task)) for task in tasks if task.step == "markers"]
            p = np.maximum(np.exp(gather(job.parts, done + null, True)[0].tests.log_p), SMALLEST_P)
            discoveries += false_discovery_rates(p).min() < 0.05
    return [name, f"{len(values):,}", checked(discoveries / SCANS, discoveries <= 0.08 * SCANS)]


def halves(name):
    data, found = dataset(*arrays(name)), {"p": [], "q": []}
    for seed in range(SPLITS):
        result = split_half(spec(seed=seed), lambda _: data, Limits(), partial(drive, workers=1))
        for measure, splits in found.items():
            gaps = [
                np.sign(row.training.z)
                * np.log(
                    [getattr(row.training.hr, e).estimate / row.test.estimate for e in ESTIMATES]
                )
                for row in result.markers
                if row.test and getattr(row.training, measure) <= 0.05
            ]
            splits += [np.array(gaps)] * bool(gaps)
    rows = []
    for measure, splits in found.items():
        cells = [""] * (len(ESTIMATES) + 1)
        if splits:
            *others, typical = np.median([np.median(gaps, axis=0) for gaps in splits], axis=0)
            together = np.median(np.concatenate(splits)[:, -1])
            cells = [f"{gap:.2f}" for gap in others]
            cells += [checked(gap, abs(gap) <= 0.10, 2) for gap in (typical, together)]
        rows.append([name, f"{measure} <= 0.05", len(splits), f"{sum(map(len, splits)):,}", *cells])
    return rows


def planted(rng, name, runs=16):
    """A noisy copy of the patients' martingale residuals is added to the real genes."""
    values, time, event = arrays(name)
    at_risk = (time[None] >= time[:, None]).sum(axis=1)
    residual = event - (time[None] <= time[:, None]) @ (event / at_risk)
    kept = []
    for seed, z in enumerate(np.linspace(6, 10, runs)):
        noise = np.sqrt(len(time) / z**2 - 1)  # which gives the marker a trend test of about z
        gene = residual / residual.std() + noise * rng.normal(size=len(time))
        result = run(dataset(np.vstack([gene, values]), time, event), seed=seed)
        row = next(row for row in result.markers if row.marker == "G0")
        if abs(row.z) >= 6:
            kept.append((row.z, np.log(row.hr.shrunk.estimate) / np.log(row.hr.adjusted.estimate)))
    z, share = np.array(kept).T
    return [
        name,
        len(z),
        f"{z.min():.1f} to {z.max():.1f}",
        checked(share.min(), share.min() >= 0.8, 2),
    ]


def section():
    rng = np.random.default_rng(5)
    cohorts = "rosenwald2002", "scanb_gse96058", "lenz2008_chop", "lenz2008_rchop"
    replication = [row for name in cohorts for row in halves(name)]
    plants = [planted(rng, name) for name in cohorts]
    false = [shuffled(rng, name) for name in ("beer2002", "scanb_gse96058")]
    header = ["Cohort", "Significant", "Splits with any", "Genes", *(f"`{e}`" for e in ESTIMATES)]
    return f"""
## Cut points: scans of real cohorts

With outcomes shuffled, the share of {SCANS} scans with any q below 0.05 (target: at most 0.08):

{table(["Cohort", "Genes", "Scans with a discovery"], false)}

Split halves, {SPLITS} for each cohort: the median amount by which a significant gene's log HR in
one half overshoots the other half's at the same cut (target for `shrunk`: within 0.10). The first
four figures are the median split's. The last takes all splits' genes together, which gives more
weight to lucky halves, since correlated genes are inflated together.

{table([*header, "`shrunk`, together"], replication)}

One strong gene planted among the real ones: the least share of its `adjusted` log HR that `shrunk`
keeps, over the runs in which z* reached 6 (target: 0.80).

{table(["Cohort", "Runs", "z*", "Least kept"], plants)}
"""
