"""The penalised Cox fit at one penalty: Newton steps, each solved by coordinate descent."""

import numpy as np

from survalid.arrays import Floats, Floats32
from survalid.jit import simd_kernel
from survalid.signatures.features import WIDTH, Features
from survalid.signatures.gain_kernels import bend
from survalid.survival.cox import hazards, linear_predictor
from survalid.survival.numerics import cholesky, dot, solve_lower, solve_upper
from survalid.survival.outcome import RiskSets


@simd_kernel
def descend(
    x: Floats, sets: RiskSets, beta: Floats, free: int, l1: float, l2: float, tolerance: float
) -> tuple[Floats, bool]:
    """Move `beta` to the minimum of -log likelihood + l1 |b| + l2 b^2 / 2.

    `x` is standardised covariates x patients, and its first `free` rows go unpenalised. It has
    converged when no coordinate's slope exceeds `tolerance`. Returns (martingale residuals,
    converged).
    """
    m, n = x.shape
    bent, curvature, previous = np.empty((m, n)), np.empty(m), np.empty(m)
    residual = np.zeros(n)
    value, weight, inverse, expected = hazards(linear_predictor(x, beta), sets)
    for _ in range(100):
        for i in range(n):
            residual[i] = -expected[i]
        for e in range(len(inverse)):
            residual[sets.position[e]] += 1.0
        steepest = 0.0
        for a in range(m):
            slope = dot(x[a], residual)
            if a >= free and beta[a] == 0.0:
                slope = max(abs(slope) - l1, 0.0)
            elif a >= free:
                slope -= l2 * beta[a] + (l1 if beta[a] > 0.0 else -l1)
            steepest = max(steepest, abs(slope))
            previous[a], curvature[a] = beta[a], -1.0
        if steepest <= tolerance:
            return residual, True

        # Far from the minimum the quadratic is rough, so it is not worth solving closely.
        enough, everyone = max(0.03 * steepest, 0.3 * tolerance), True
        for sweep in range(1, 1000):
            largest = 0.0
            for a in range(m):
                if beta[a] == 0.0 and not everyone:
                    continue
                pull, lasso, ridge = dot(x[a], residual), l1 * (a >= free), l2 * (a >= free)
                if beta[a] == 0.0 and abs(pull) <= lasso:
                    continue
                if a < free and abs(pull) <= 0.01 * tolerance:
                    continue  # or one with no finite estimate would drift ever further
                row = bent[a]
                if curvature[a] < 0.0:
                    fresh = bend(x[a : a + 1], sets, weight, inverse, expected)[0]
                    for i in range(n):
                        row[i] = fresh[i]
                    curvature[a] = max(dot(row, x[a]), 1e-10)
                pull += curvature[a] * beta[a]
                moved = max(abs(pull) - lasso, 0.0) / (curvature[a] + ridge)
                moved = moved if pull > 0.0 else -moved
                change, beta[a] = moved - beta[a], moved
                for i in range(n):
                    residual[i] -= change * row[i]
                largest = max(largest, abs(change) * (curvature[a] + ridge))
            if largest <= enough and everyone:
                break
            everyone = largest <= enough
            # Sweeps crawl among features that are nearly equal. A leap costs about m / 4 of them.
            if sweep % (8 + m // 4) == 0:
                _leap(x, bent, curvature, beta, residual, free, l1, l2)

        before = value - _penalty(previous, free, l1, l2)
        for _ in range(40):
            value, weight, inverse, expected = hazards(linear_predictor(x, beta), sets)
            if value - _penalty(beta, free, l1, l2) >= before - 1e-11 * (1.0 + abs(before)):
                break
            for a in range(m):
                beta[a] = 0.5 * (beta[a] + previous[a])
    return residual, False


@simd_kernel
def _leap(
    x: Floats,
    bent: Floats,
    curvature: Floats,
    beta: Floats,
    residual: Floats,
    free: int,
    l1: float,
    l2: float,
) -> None:
    """Go straight to the quadratic's minimum over the nonzero coefficients, or as far as the first
    of them to reach zero."""
    active, count = np.empty(len(beta), np.int64), 0
    for a in range(len(beta)):
        active[count] = a
        count += beta[a] != 0.0 and curvature[a] > 1e-6
    information, step = np.empty((count, count)), np.empty(count)
    for c in range(count):
        a = active[c]
        for d in range(c + 1):
            information[c, d] = information[d, c] = dot(bent[a], x[active[d]])
        step[c] = dot(x[a], residual)
        if a >= free:
            information[c, c] += l2
            step[c] -= l2 * beta[a] + (l1 if beta[a] > 0.0 else -l1)
    root, length = cholesky(information, 1e-9), 1.0
    for c in range(count):
        if root[c, c] == 0.0:
            root[c, c] = np.inf  # one that repeats the others stays where it is
    solve_lower(root, step)
    solve_upper(root, step)
    for c in range(count):
        if active[c] >= free and l1 > 0.0 and step[c] * beta[active[c]] < 0.0:
            length = min(length, -beta[active[c]] / step[c])
    for c in range(count):
        beta[active[c]] += length * step[c]
        for i in range(len(residual)):
            residual[i] -= length * step[c] * bent[active[c], i]


@simd_kernel
def _penalty(beta: Floats, free: int, l1: float, l2: float) -> float:
    total = 0.0
    for a in range(free, len(beta)):
        total += l1 * abs(beta[a]) + 0.5 * l2 * beta[a] * beta[a]
    return total


@simd_kernel
def steep(
    features: Features, products: Floats32, row: int, residuals: Floats32, sd: Floats, fills: Floats
) -> Floats:
    """The most that each feature's standardised slope can be under any of the `residuals`, or 0
    where its `sd` is 0.

    `products`, tiles x rows x WIDTH, holds residuals @ features.high from `row` on. They err by
    float32 rounding, and by reading 0 where a missing value should be imputed by `fills`.
    """
    count, n = residuals.shape
    length, largest = 0.0, 0.0
    for k in range(count):
        squares = 0.0
        for i in range(n):
            squares += residuals[k, i] * residuals[k, i]
            largest = max(largest, abs(residuals[k, i]))
        length = max(length, np.sqrt(squares))
    rounding, reach = (n + 4) * 2.0**-24 * length, np.zeros(len(sd))
    for t in range(len(products)):
        most = np.zeros(WIDTH, np.float32)
        for k in range(count):
            own = products[t, row + k]
            for w in range(WIDTH):
                most[w] = max(most[w], abs(own[w]))
        part = slice(t * WIDTH, (t + 1) * WIDTH)
        energy, missing = features.energy[t], features.missing[t]
        spread, fill, out = sd[part], fills[part], reach[part]
        for w in range(len(spread)):
            error = rounding * np.sqrt(energy[w]) + missing[w] * abs(fill[w]) * largest
            inverse = 1.0 / spread[w] if spread[w] > 0.0 else 0.0
            out[w] = (most[w] + error) * inverse
    return reach
