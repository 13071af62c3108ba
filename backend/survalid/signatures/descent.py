"""The penalised Cox fit at one penalty: Newton steps, each solved by coordinate descent."""

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.jit import simd_kernel
from survalid.signatures.gain_kernels import bend
from survalid.survival.cox import hazards
from survalid.survival.numerics import cholesky, dot, solve_lower, solve_upper
from survalid.survival.outcome import RiskSets

# The first steps take the information to be its diagonal, which overstates it and costs far less.
_DIAGONAL_STEPS = 3


@simd_kernel
def descend(
    x: Floats,
    rows: Ints,
    sets: RiskSets,
    beta: Floats,
    free: int,
    l1: float,
    l2: float,
    tolerance: float,
) -> tuple[Floats, bool]:
    """Move `beta` to the minimum of -log likelihood + l1 |b| + l2 b^2 / 2.

    `x` is standardised terms x patients, and its first `free` terms go unpenalised. Only the
    patients in `rows` train, so that folds can share it. It has converged when no slope exceeds
    `tolerance`. Returns (martingale residuals, which are 0 outside `rows`, converged).
    """
    m, n = x.shape
    bent, curvature, previous = np.empty((m, n)), np.empty(m), np.empty(m)
    residual, diagonal = np.zeros(n), np.zeros(n)
    value, weight, inverse, expected = hazards(_risk(x, beta, rows), sets)
    for step in range(100):
        for i in range(len(rows)):
            residual[np.uint64(rows[i])], diagonal[np.uint64(rows[i])] = -expected[i], expected[i]
        for e in range(len(inverse)):
            residual[rows[sets.position[e]]] += 1.0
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
                    for i in range(n):
                        row[i] = diagonal[i] * x[a, i]
                    if step >= _DIAGONAL_STEPS:
                        own = _gather(x[a], rows).reshape((1, len(rows)))
                        exact = bend(own, sets, weight, inverse, expected)
                        for i in range(len(rows)):
                            row[rows[i]] = exact[0, i]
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
            value, weight, inverse, expected = hazards(_risk(x, beta, rows), sets)
            if value - _penalty(beta, free, l1, l2) >= before - 1e-11 * (1.0 + abs(before)):
                break
            for a in range(m):
                beta[a] = 0.5 * (beta[a] + previous[a])
    return residual, False


@simd_kernel
def _risk(x: Floats, beta: Floats, rows: Ints) -> Floats:
    """The linear predictor at `rows`. Most coefficients of a lasso are 0, and are skipped."""
    risk = np.zeros(x.shape[1])
    for a in range(len(beta)):
        row, coefficient = x[a], beta[a]
        if coefficient != 0.0:
            for i in range(len(risk)):
                risk[i] += coefficient * row[i]
    return _gather(risk, rows)


@simd_kernel
def _gather(values: Floats, rows: Ints) -> Floats:
    own = np.empty(len(rows))
    for i in range(len(rows)):
        own[i] = values[np.uint64(rows[i])]
    return own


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
