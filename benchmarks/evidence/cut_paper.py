"""The simulations of Ognibene and colleagues (2023), repeated."""

import numpy as np
from scipy.special import chdtrc, ndtr

from benchmarks.cuts import outcomes
from benchmarks.evidence._cut_truth import analyse
from benchmarks.pages import table
from survalid.cutpoints.design import Design, Rules
from survalid.survival.cox import cox

RULES = Rules(share=0, patients=8)
# The paper's Table 3: three error rates, then three spreads, for each event rate and size.
TABLE_3 = {
    (0.1, 20): (0.127, 0.048, 0.042, 0.842, 0.659, 0.591),
    (0.1, 40): (0.311, 0.044, 0.037, 0.849, 0.520, 0.394),
    (0.1, 60): (0.358, 0.055, 0.056, 0.795, 0.463, 0.328),
    (0.1, 80): (0.408, 0.049, 0.046, 0.754, 0.432, 0.279),
    (0.1, 100): (0.459, 0.049, 0.047, 0.722, 0.397, 0.255),
    (0.1, 200): (0.564, 0.056, 0.052, 0.688, 0.411, 0.188),
    (0.3, 20): (0.136, 0.046, 0.058, 0.747, 0.564, 0.537),
    (0.3, 40): (0.303, 0.056, 0.052, 0.704, 0.404, 0.347),
    (0.3, 60): (0.388, 0.046, 0.053, 0.651, 0.338, 0.277),
    (0.3, 80): (0.436, 0.051, 0.045, 0.613, 0.312, 0.237),
    (0.3, 100): (0.436, 0.047, 0.044, 0.583, 0.278, 0.203),
    (0.3, 200): (0.554, 0.062, 0.055, 0.544, 0.261, 0.147),
}
# What its text quotes from its supplement, by (separation, patients).
QUOTED = {
    (1, 20): "power 0.110, outliers 0.077",
    (1, 160): "power 0.585",
    (5, 20): "power 0.458, non-valid 0.082, outliers 0.101",
    (5, 40): "power 0.738",
    (5, 120): "equation 3 gives 2.24",
    (5, 160): "power 1.000, equation 3 gives 2.02",
}


def likelihood_ratio_p(high, design):
    fit = cox(high * 1.0, design.in_place)
    return chdtrc(1, 2 * max(fit.log_likelihood - fit.null_log_likelihood, 0))


def under_null(rng, rate, n, runs=1000):
    rows = []
    for _ in range(runs):
        design, x = Design.of(*outcomes(rng, np.full(n, rate)), RULES), rng.normal(4, 1, n)
        found, p, _, logs = analyse(rng, x, design, 2000, tail=False)
        at_cut, at_median = (
            likelihood_ratio_p(x > c, design) for c in (found.cuts[0], np.median(x))
        )
        rows.append(
            [at_cut, p, at_median, *(logs[k][0, 0] for k in ("naive", "test_based", "median"))]
        )
    rows = np.array(rows)
    return [*(rows[:, :3] <= 0.05).mean(axis=0), *np.sqrt((rows[:, 3:] ** 2).mean(axis=0))]


def equation_4(separation, low=0.1, high=0.3):
    return (low + high) / (low * ndtr(separation / 2) + high * ndtr(-separation / 2)) - 1


def under_effect(rng, separation, n, runs=2000):
    hidden, rows = np.arange(n) % 2, []
    for _ in range(runs):
        design = Design.of(*outcomes(rng, 0.1 + 0.2 * hidden), RULES)
        x = rng.normal(separation * hidden)[design.outcome.order]
        _, p, _, logs = analyse(rng, x, design, 5000, tail=False)
        rows.append([p, logs["naive"][0, 0], logs["test_based"][0, 0]])
    p, naive, corrected = np.array(rows).T
    truth = equation_4(separation)
    shares = p <= 0.05, np.abs(corrected) > np.abs(naive), np.exp(naive) > 3 * truth
    ratios = truth, np.exp(naive.mean()), np.exp(corrected.mean())
    return [*(f"{r:.2f}" for r in ratios), *(f"{share.mean():.3f}" for share in shares)]


def section():
    rng = np.random.default_rng(2023)
    ours = {key: under_null(rng, *key) for key in TABLE_3}
    null = [
        [*key, *(f"{a:.3f} ({b:.3f})" for a, b in zip(ours[key], paper, strict=True))]
        for key, paper in TABLE_3.items()
    ]
    effect = [
        [separation, n, *under_effect(rng, separation, n), QUOTED.get((separation, n), "")]
        for separation in (1, 5)
        for n in (20, 40, 80, 120, 160)
    ]
    errors = [f"Type I error, {name}" for name in ("naive", "permutation", "median")]
    spreads = [f"RMS log HR, {name}" for name in ("naive", "equation 3", "median")]
    header = ["Separation", "Patients", "True HR (equation 4)", "Naive HR", "Equation 3"]
    return f"""
## Cut points: the paper's simulations

Its Table 3, with the paper's figure in brackets: 1,000 noise markers a row, each with new outcomes,
and 2,000 permutations. The smallest group is 8 patients, the naive and median tests are likelihood
ratios, and its "standard error" is read as the root mean square of the log HR. An error rate has a
standard error of up to 0.016, here and in the paper.

{table(["Event rate", "Patients", *errors, *spreads], null)}

Two hidden groups with hazards 0.1 and 0.3, whose markers are 1 or 5 SD apart: 2,000 runs a row, and
5,000 permutations. Ratios are geometric means. A non-valid estimate is one that equation 3 moves
away from 1, and an outlier is a naive HR over three times the truth.

{table([*header, "Power", "Non-valid", "Outliers", "The paper"], effect)}
"""
