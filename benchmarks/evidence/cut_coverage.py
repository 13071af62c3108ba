"""The bias of the corrected hazard ratios, and how often their intervals hold the truth."""

import numpy as np

from benchmarks.cuts import dataset, job, outcomes
from benchmarks.evidence._cut_truth import (
    EFFECTS,
    checked,
    hazard,
    markers_given,
    true_log_hr,
)
from benchmarks.pages import table
from survalid.analyses.base import Chunk
from survalid.cutpoints.design import Design, Rules
from survalid.cutpoints.found import fit_at

COHORTS, MARKERS = 100, 20


def errors(intervals, truths):
    """(bias of the log HR, coverage)."""
    estimate, low, high = np.log([[hr.estimate, hr.low, hr.high] for hr in intervals]).T
    return np.mean(estimate - truths), np.mean((low <= truths) & (truths <= high))


def scans(rng, effects, n, count=COHORTS, **fields):
    """Jobs on new outcomes, with a cohort of n for each effect.

    The estimates need the null only as far as p = 0.001, which these permutations reach without
    the second round.
    """
    for seed in range(count):
        parts = []
        for effect in effects():
            time, event = outcomes(rng, hazard(effect, rng.random(n)))
            parts.append((markers_given(rng, effect, time, event, MARKERS), time, event))
        values, time, event = (np.concatenate(part, axis=-1) for part in zip(*parts, strict=True))
        study = [f"c{i // n}" for i in range(len(time))]
        own = job(
            dataset(values, time, event, study=study), seed=seed, permutations=20_000, **fields
        )
        yield own.combine([Chunk(task, own.run(task)) for task in own.plan([])])


def one_cohort(rng, name, n):
    effect = EFFECTS[name]
    rows = [row for result in scans(rng, lambda: [effect], n) for row in result.markers]
    truths = true_log_hr(effect)([row.cut for row in rows])
    bias, coverage = errors([row.hr.adjusted for row in rows], truths)
    cells = [checked(bias, abs(bias) <= 0.17, 2), checked(coverage, coverage >= 0.87, 2)]
    for other in ("test_based", "naive"):
        cells += [f"{v:.2f}" for v in errors([getattr(row.hr, other) for row in rows], truths)]
    return [name, n, *cells]


def pooled(rng, name, cohorts, spread=0.0):
    """With a `spread`, each cohort's effect is the common one times 1 + spread x a normal."""
    effect = EFFECTS[name]

    def effects():
        return [lambda u, k=k: k * effect(u) for k in 1 + spread * rng.normal(size=cohorts)]

    count = 100 if spread else 50
    jobs = scans(rng, effects, 60, count, cohort="study")
    rows, truth = [], true_log_hr(effect)
    own_truths = []
    for result in jobs:
        rows += result.pooled
        for row in result.pooled:
            own_truths.append(
                truth([m.cut for m in result.markers if m.marker == row.marker]).mean()
            )
    bias, coverage = errors([row.hr for row in rows], truth([row.quantile for row in rows]))
    paper = errors([row.random_effects.adjusted for row in rows], np.array(own_truths))
    label = name + (f", varying by {spread:.0%} between cohorts" if spread else "")
    cells = f"{bias:.2f}", checked(coverage, coverage >= 0.87, 2), *(f"{v:.2f}" for v in paper)
    return [label, cohorts, *cells]


def three_groups(rng, name, n=160):
    """Both contrasts against the same fit in 20,000 new patients at the same cuts."""
    effect = EFFECTS[name]
    jobs = scans(rng, lambda: [effect], n, 50, groups=3)
    rows = [row for result in jobs for row in result.markers]
    u = rng.random(20_000)
    fresh = Design.of(*outcomes(rng, hazard(effect, u)), Rules(groups=3))
    marker = u[fresh.outcome.order][None]
    truths = np.array(
        [fit_at(marker, np.array([[r.cut, r.upper_cut]]), fresh)[0][0, :, 0] for r in rows]
    )
    cells = []
    for contrast, truth in zip(("hr_middle", "hr"), truths.T, strict=True):
        cells += errors([getattr(row, contrast).adjusted for row in rows], truth)
    cells += errors([row.hr.naive for row in rows], truths[:, 1])
    return [name, *(f"{cell:.2f}" for cell in cells)]


def section():
    rng = np.random.default_rng(40)
    single = [one_cohort(rng, name, n) for name in EFFECTS for n in (40, 160, 400)]
    some = "none", "step, HR 1.5", "step, HR 3", "slope, 0.25 for each SD"
    several = [pooled(rng, name, cohorts) for name in some for cohorts in (3, 10)]
    several += [pooled(rng, "step, HR 1.5", cohorts, spread=0.5) for cohorts in (3, 10)]
    three = [three_groups(rng, name) for name in ("none", "step, HR 3", "slope, 0.6 for each SD")]

    def pairs(*names):
        return [f"{name}: {what}" for name in names for what in ("bias", "coverage")]

    return f"""
## Cut points: bias and coverage

The truth is the population's hazard ratio at the cut that was chosen, and bias is in log HR. The
baseline hazard is 0.1, censored at time 10. Each row has {COHORTS * MARKERS:,} runs: {COHORTS} sets
of outcomes, and for each {MARKERS} independent markers drawn from their distribution given those
outcomes, with 20,000 permutations. The targets for `adjusted` are a bias within 0.17 and coverage
of 0.87 or more.

{table(["Effect", "Patients", *pairs("`adjusted`", "`test_based`", "`naive`")], single)}

Pooled over cohorts of 60 patients, in 1,000 runs a row (2,000 where the effect varies). The
headline's target is coverage of 0.87. The paper's pooling is of the `adjusted` estimates, against
the mean of the truths at the cohorts' own cuts.

{table(["Effect", "Cohorts", *pairs("Headline", "Paper's pooling")], several)}

Three groups among 160 patients, in 1,000 runs a row, against the fit at the same cuts in 20,000 new
patients:

{table(["Effect", *pairs("Middle, `adjusted`", "High, `adjusted`", "High, `naive`")], three)}
"""
