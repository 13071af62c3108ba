"""The rules by which a large cohort skips permutations, against the true permutation p."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from benchmarks.evidence._cut_truth import checked
from benchmarks.pages import table
from survalid.cutpoints.design import Design, Rules
from survalid.cutpoints.large_samples import SMALLEST_P, chi_square_holds, past_floor
from survalid.cutpoints.search import Search

DRAWS = 20_000
# Patients, the low group's share, and the share who have an event.
COHORTS = [
    (120, 0.5, 1.0),
    (400, 0.5, 0.5),
    (600, 0.05, 1.0),
    (1500, 0.2, 0.15),
    (1500, 0.2, 0.6),
    (5000, 0.05, 0.6),
    (5000, 0.5, 0.6),
]


def tilted(rng, event, size, log_tilt, draws):
    """(log-rank z, weight) of permutations that favour the low group at each event.

    Patients leave in time order, each from the low group with that group's share of the rest.
    """
    left, (excess, variance, log_weight) = np.full(draws, size), np.zeros((3, draws))
    for i, failed in enumerate(event):
        share, tilt = left / (len(event) - i), np.exp(log_tilt * failed)
        mass = share * tilt + 1 - share
        low = rng.random(draws) * mass < share * tilt
        if failed:
            excess += low - share
            variance += share * (1 - share)
            log_weight += np.log(mass) - log_tilt * low
        left -= low
    return excess / np.sqrt(variance), np.exp(log_weight)


def true_p(rng, event, size, z, information):
    """The two-sided permutation p of a log-rank z, by importance sampling."""
    total = 0.0
    for sign in (1, -1):
        log_tilt = sign * z / np.sqrt(information)
        for _ in range(3):  # until about half the draws reach z
            log_tilt *= sign * z / tilted(rng, event, size, log_tilt, 200)[0].mean()
        drawn, weights = tilted(rng, event, size, log_tilt, DRAWS)
        total += np.mean(weights * (sign * drawn >= z))
    return total


def row(rng, n, share, rate):
    event, size = rng.random(n) < rate, int(n * share)
    search = Search(np.arange(n) * 1.0, Design.of(np.arange(n), event, Rules(fixed=(size - 1,))))
    sure = brentq(lambda z: past_floor(search, np.array([z * z]))[0] - 0.5, 1, 100)
    near = brentq(lambda z: chi_square_holds(search, z * z) - 0.5, 0, 6)

    def ratio(z):
        return true_p(rng, event, size, z, search.information) / (2 * ndtr(-z))

    at_near, at_sure = ratio(near), true_p(rng, event, size, sure, search.information)
    return [
        f"{n:,}",
        f"{share:.0%}",
        f"{event.sum():,}",
        f"{search.information:.0f}",
        f"{near:.1f}",
        checked(at_near, at_near <= 1.1, 2),
        f"{ratio(5):.1f}",
        f"{sure:.1f}",
        f"{at_sure:.0e}" + ("" if 0 < at_sure < SMALLEST_P else " **missed**"),
    ]


def section():
    rng = np.random.default_rng(5)
    header = [
        "Patients",
        "Low group",
        "Events",
        "V",
        "Chi-square p up to z",
        "True p over it there",
    ]
    header += ["The same at z = 5", "Past the floor from z", "True p there"]
    return f"""
## Cut points: large cohorts

A fixed cut takes the chi-square p while z is small, and again once p is surely below 1e-9
([the rules](methods/cutpoints.md#checking-a-cut)). In between it is permuted, and the column for
z = 5 shows why. The true permutation p comes from {DRAWS:,} importance samples a side, which share
no code with the product; the ratios are good to about 2%. They should be at most 1.1 at the first
limit.

{table(header, [row(rng, *cohort) for cohort in COHORTS])}
"""
