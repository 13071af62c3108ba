"""Profile-likelihood intervals, for Firth fits: their likelihood is far from a parabola."""

import math

import numpy as np

from survalid.arrays import Floats
from survalid.jit import kernel
from survalid.survival.cox import likelihood, maximise
from survalid.survival.kaplan_meier import Z95
from survalid.survival.outcome import RiskSets


@kernel
def firth_interval(
    x: Floats, sets: RiskSets, beta: Floats, term: int, se: float
) -> tuple[float, float]:
    """The 95% limits of beta[term], where the penalised likelihood has fallen by 1.92.

    `x` is sorted, centred and of full rank, `beta` is its Firth fit, and `se` sets the first step.
    """
    m, n = x.shape
    z, best = np.empty((m, n)), np.empty(m)
    for a in range(m):
        source = term if a == 0 else 0 if a == term else a  # `maximise` holds the first row
        best[a] = beta[source]
        for i in range(n):
            z[a, i] = x[source, i]
    target = likelihood(z, sets, best, True)[0] - Z95 * Z95 / 2
    limits = np.empty(2)
    for side in range(2):
        sign, inside, outside, distance = 2.0 * side - 1.0, 0.0, math.inf, Z95 * se
        for _ in range(100):
            trial = best.copy()
            trial[0] += sign * distance
            at = likelihood(z, sets, trial, True)
            if m > 1:
                maximise(z, sets, trial, True, 1, at)
                at = likelihood(z, sets, trial, True)
            excess = at[0] - target
            if abs(excess) < 1e-9:
                break
            if excess > 0.0:
                inside = distance
            else:
                outside = distance
            # Newton's step, unless it leaves the bracket or more than doubles the distance.
            step = distance - excess / (sign * at[1][0])
            if inside < step < min(outside, 2.0 * distance):
                distance = step
            else:
                distance = min(0.5 * (inside + outside), 2.0 * distance)
        limits[side] = best[0] + sign * distance
    return limits[0], limits[1]
