"""Scans of real cohorts: false discoveries, replication of the top genes, and a planted gene."""

from dataclasses import replace

import numpy as np

from benchmarks.cohorts import frames
from benchmarks.cuts import dataset, run, spec
from benchmarks.evidence._cut_truth import checked
from benchmarks.pages import table
from survalid.analyses.base import Chunk
from survalid.analyses.cutpoint.analysis import Cutpoint
from survalid.analyses.cutpoint.gather import gather
from survalid.analyses.cutpoint.split_half import split_half
from survalid.cutpoints.null import SMALLEST_P, false_discovery_rates
from survalid.limits import Limits
from survalid.runner.pool import drive

SCANS, SPLITS = 500, 20
ESTIMATES = "naive", "test_based", "adjusted", "shrunk"


def arrays(name):
    expression, clinical = frames(name)
    return expression.to_numpy().T, clinical.iloc[:, 0].to_numpy(), clinical["status"].to_numpy()


def shuffled(rng, name):
    """The share of scans with a discovery. They are the job's own chunks, without its rows."""
    (values, time, event), discoveries = arrays(name), 0
    data = dataset(values, time, event)
    for seed in range(SCANS):
        job, done = Cutpoint(spec(seed=seed), lambda _: data, Limits()), []
        whole, order = job.cohorts[0], rng.permutation(len(time))
        job.parts = [replace(whole, read=lambda at, w=whole, o=order: w.read(at).take(o, axis=1))]
        while tasks := job.plan(done):
            done += [Chunk(task, job.run(task)) for task in tasks]
        p = np.maximum(np.exp(gather(job.parts, done, True)[0].tests[1]), SMALLEST_P)
        discoveries += false_discovery_rates(p).min() < 0.05
    return [name, f"{len(values):,}", checked(discoveries / SCANS, discoveries <= 0.08 * SCANS)]


def halves(name):
    data, gaps, splits = dataset(*arrays(name)), [], 0
    for seed in range(SPLITS):
        result = split_half(
            spec(seed=seed), lambda _: data, Limits(), lambda j: drive(j, workers=1)
        )
        rows = [row for row in result.markers if row.test]
        chosen = [row for row in rows if row.training.p <= 0.05]
        splits += any(row.training.q <= 0.05 for row in rows)
        for row in chosen:
            own = np.log([getattr(row.training.hr, which).estimate for which in ESTIMATES])
            gap = np.sign(row.training.z) * (own - np.log(row.test.estimate))
            gaps.append([row.training.q, *gap])
    gaps, rows = np.array(gaps), []
    for label, chosen in (("p <= 0.05", gaps), ("q <= 0.05", gaps[gaps[:, 0] <= 0.05])):
        if len(chosen):
            *others, last = np.median(chosen[:, 1:], axis=0)
            count = f"{len(chosen):,}" + (f" in {splits} splits" if label[0] == "q" else "")
            cells = *(f"{gap:.2f}" for gap in others), checked(last, abs(last) <= 0.10, 2)
            rows.append([name, label, count, *cells])
        else:
            rows.append([name, label, 0, *[""] * len(ESTIMATES)])
    return rows


def planted(rng, name, runs=12):
    """A noisy copy of the patients' martingale residuals is added to the real genes."""
    values, time, event = arrays(name)
    at_risk = (time[None] >= time[:, None]).sum(axis=1)
    residual = event - (time[None] <= time[:, None]) @ (event / at_risk)
    kept = []
    for seed, noise in enumerate(np.linspace(0.3, 2, runs)):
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
    return f"""
## Cut points: scans of real cohorts

With outcomes shuffled, the share of {SCANS} scans with any q below 0.05 (target: at most 0.08):

{table(["Cohort", "Genes", "Scans with a discovery"], false)}

Split halves, {SPLITS} for each cohort: the median amount by which a significant gene's log HR in
one half overshoots the other half's at the same cut (target for `shrunk`: within 0.10).

{table(["Cohort", "Significant", "Genes", *(f"`{name}`" for name in ESTIMATES)], replication)}

One strong gene planted among the real ones: the least share of its `adjusted` log HR that `shrunk`
keeps, over the runs in which z* reached 6 (target: 0.80).

{table(["Cohort", "Runs", "z*", "Least kept"], plants)}
"""
