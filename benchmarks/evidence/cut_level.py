"""How often the cut-point tests reject when nothing is there."""

import numpy as np

from benchmarks.cuts import dataset, outcomes, run
from benchmarks.evidence._cut_truth import analyse, checked
from benchmarks.pages import table
from survalid.cutpoints.design import Design, Rules
from survalid.cutpoints.null import Null, split
from survalid.cutpoints.pooling import drifts, stouffer
from survalid.cutpoints.search import Search
from survalid.survival.permutation import permutation_p

RUNS, N = 5000, 120


def zeros(x):
    """The lowest 70%, in expectation, become zero."""
    return np.where(x > 0.524, x, 0)


def skewed(x):
    return np.exp(2 * x)


def noise(rng, marker=lambda rng: rng.normal(size=N), **rules):
    return marker(rng), Design.of(*outcomes(rng, np.full(N, 0.1)), Rules(**rules))


def follower(rng, link, effect, scale=lambda x: x):
    """A marker that tells nothing beyond a prognostic covariate."""
    z = rng.normal(size=N)
    x = (link(z) + rng.normal(size=N)) / np.sqrt(2)
    design = Design.of(*outcomes(rng, 0.1 * np.exp(effect(z))), Rules(), covariates=z[None])
    return scale(x), design


def batches(rng):
    """Four centres differ in both the marker and survival."""
    centre = np.arange(N) % 4
    design = Design.of(*outcomes(rng, 0.04 * 2.0**centre), Rules(), strata=centre)
    return rng.normal(centre), design


def line(z):
    return 0.8 * z


def curve(z):
    return 0.5 * (z**2 - 1)


SETTINGS = {
    "Plain noise": noise,
    "Four distinct values": lambda rng: noise(rng, lambda rng: rng.integers(4, size=N) * 1.0),
    "70% zeros": lambda rng: noise(rng, lambda rng: zeros(rng.normal(size=N))),
    "maxstat's statistic": lambda rng: noise(rng, maxstat=True),
    "Three groups": lambda rng: noise(rng, groups=3),
    "A fixed cut at the 90th percentile": lambda rng: noise(rng, fixed=(1.28,)),
    "Follows a covariate in a straight line": lambda rng: follower(rng, line, line),
    "Follows a covariate in a curve": lambda rng: follower(rng, lambda z: 2 * curve(z), curve),
    "Follows a covariate, with 70% zeros": lambda rng: follower(rng, line, line, zeros),
    "Follows a covariate, on a skewed scale": lambda rng: follower(rng, line, line, skewed),
    "Follows the centre, which is a stratum": batches,
}


def one_cohort(rng, setting):
    marker, design = setting(rng)
    search = Search(marker[design.outcome.order], design)
    return permutation_p(search.best.chi_square, search.null(int(rng.integers(2**63)), 0, 199))


def ten_cohorts(rng, n=60):
    deviates = []
    for _ in range(10):
        design = Design.of(*outcomes(rng, np.full(n, 0.1)), Rules())
        x = zeros(rng.normal(size=(1, n)))
        if result := analyse(rng, x[0], design, 499):
            drift = drifts(x, design.rules.cuttable(np.sort(x)), design, rng.integers(2**63), 300)
            deviates.append([result[2] - drift[0], result[2]])
    return np.exp(stouffer(np.array(deviates).T)[1])


def other_tests(rng, seed):
    """The p of each test that comes beside the main one, from whole jobs on noise."""

    def result(markers, n, **fields):
        values, cohorts = rng.normal(size=(markers, n)), [f"c{i % 4}" for i in range(n)]
        data = dataset(values, *outcomes(rng, np.full(n, 0.1)), study=cohorts)
        return run(data, seed=seed, permutations=999, bootstraps=0, **fields)

    (searched,), (fixed,) = result(1, N).details, result(1, N, cut=0).details
    family = result(5, N, family_wise=True, family_permutations=199).markers
    return {
        "A fixed cut in 1,000 patients, mostly by the chi-square": result(1, 1000, cut=0)
        .markers[0]
        .p,
        "The least family-wise p of 5 markers": min(row.p_family for row in family),
        "Proportional hazards, at the best cut": searched.p_proportional,
        "Proportional hazards, at a fixed cut": fixed.p_proportional,
        "The continuous fit": searched.continuous.p,
        "The spline against a line": searched.continuous.spline.p_nonlinear,
        "Heterogeneity of 4 cohorts of 60": result(1, 240, cohort="study")
        .pooled[0]
        .p_heterogeneity,
    }


def tail_against_counting(rng, n, rate, permutations=5_000_000):
    """Splitting's p over the counted p, as (geometric mean, least, most) of 20 runs, at 1e-5."""
    design = Design.of(*outcomes(rng, np.full(n, rate)), Rules())
    search = Search(np.arange(n) * 1.0, design)
    level = np.sort(search.null(0, 0, permutations))[[-permutations // 100_000]]
    ratios = []
    for key in range(1, 21):
        null = Null(search, search.null(key, 0, 10_000), split(search, rng, 200, level[0]))
        ratios.append(null.log_p(level)[0] - np.log(1e-5))
    spread = np.exp([np.mean(ratios), min(ratios), max(ratios)])
    return [n, design.outcome.event.sum(), *(f"{ratio:.2f}" for ratio in spread)]


def section():
    rng = np.random.default_rng(3)
    shares = {
        name: np.mean([one_cohort(rng, setting) <= 0.05 for _ in range(RUNS)])
        for name, setting in SETTINGS.items()
    }
    pooled, uncentred = np.mean([ten_cohorts(rng) <= 0.05 for _ in range(RUNS)], axis=0)
    shares["Pooled over 10 cohorts of 60, with 70% zeros"] = pooled
    rows = [[name, checked(share, 0.04 <= share <= 0.06)] for name, share in shares.items()]
    others = [other_tests(rng, seed) for seed in range(RUNS)]
    shares = {name: np.mean([each[name] <= 0.05 for each in others]) for name in others[0]}
    beside = [[name, checked(share, share <= 0.06)] for name, share in shares.items()]
    tails = [tail_against_counting(rng, n, rate) for n, rate in ((40, 0.3), (86, 0.02), (200, 0.1))]
    return f"""
## Cut points: false positives

The share of {RUNS:,} runs with p <= 0.05 when the marker adds nothing; the target is 0.04 to 0.06,
and the standard error 0.003. Each run has new outcomes, {N} patients and 199 permutations (499 in
each pooled cohort).

{table(["Marker", "Rejected"], rows)}

Without centring each cohort's z*, the pooled test would reject {uncentred:.3f}.

The other tests in a result, in as many whole jobs; the target is at most 0.06:

{table(["Test", "Rejected"], beside)}

Small p-values come from multilevel splitting. Here is its p over the true one, at a statistic that
5 million plain permutations put at 1e-5 (give or take 14%), in 20 runs of 200 particles:

{table(["Patients", "Events", "Geometric mean", "Least", "Most"], tails)}
"""
