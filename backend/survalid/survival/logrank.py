"""The log-rank test, with the hypergeometric variance."""

import math

import numpy as np

from survalid.arrays import Floats
from survalid.jit import kernel
from survalid.survival.outcome import RiskSets, later_sums


@kernel
def logrank_terms(x: Floats, y: Floats, sets: RiskSets) -> tuple[float, float]:
    """(observed less expected events weighted by x, its covariance with the same for y)."""
    n = len(x)
    sum_x, sum_y, sum_xy, product = np.empty(n + 1), np.empty(n + 1), np.empty(n + 1), np.empty(n)
    for i in range(n):
        product[i] = x[i] * y[i]
    later_sums(sets, x, sum_x)
    later_sums(sets, y, sum_y)
    later_sums(sets, product, sum_xy)
    excess, covariance, stratum = 0.0, 0.0, 0
    for e in range(len(sets.first)):
        i = sets.first[e]
        while sets.bounds[stratum + 1] <= i:
            stratum += 1
        count = sets.bounds[stratum + 1] - i
        excess += x[sets.position[e]] - sum_x[i] / count
        if count > 1:
            spread = (sum_xy[i] - sum_x[i] * sum_y[i] / count) / count
            covariance += spread * (count - sets.tied[e]) / (count - 1)
    return excess, covariance


@kernel
def logrank_z(x: Floats, sets: RiskSets) -> float:
    """z for a 0/1 group, or for trend in a score of about unit scale, in sorted order.

    It is positive when high values do worse, and 0 when x does not vary among those at risk.
    """
    excess, variance = logrank_terms(x, x, sets)
    return excess / math.sqrt(variance) if variance > 1e-12 else 0.0
