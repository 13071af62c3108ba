"""The log-rank test, with the hypergeometric variance."""

import math

import numpy as np

from survalid.arrays import Floats
from survalid.jit import kernel
from survalid.survival.outcome import RiskSets, later_sums


@kernel
def logrank_z(x: Floats, sets: RiskSets) -> float:
    """z for a 0/1 group, or for trend in a score of about unit scale, in sorted order.

    It is positive when high values do worse, and 0 when x does not vary among those at risk.
    """
    n = len(x)
    sums, square_sums, squares = np.empty(n + 1), np.empty(n + 1), np.empty(n)
    for i in range(n):
        squares[i] = x[i] * x[i]
    later_sums(sets, x, sums)
    later_sums(sets, squares, square_sums)
    excess, variance, stratum = 0.0, 0.0, 0
    for e in range(len(sets.first)):
        i = sets.first[e]
        while sets.bounds[stratum + 1] <= i:
            stratum += 1
        count = sets.bounds[stratum + 1] - i
        excess += x[sets.position[e]] - sums[i] / count
        if count > 1:
            spread = (square_sums[i] - sums[i] * sums[i] / count) / count
            variance += spread * (count - sets.tied[e]) / (count - 1)
    return excess / math.sqrt(variance) if variance > 1e-12 else 0.0
