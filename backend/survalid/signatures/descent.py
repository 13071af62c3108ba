"""The penalised Cox fit at one penalty: Newton steps, each solved by coordinate descent."""

import math
from typing import NamedTuple

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.jit import simd_kernel
from survalid.signatures.gain_kernels import bend
from survalid.survival.cox import hazards
from survalid.survival.numerics import cholesky, dot, solve_lower, solve_upper
from survalid.survival.outcome import RiskSets

# The first steps are single sweeps that take the information in the linear predictor to be its
# diagonal. They cost far less than exact steps, and usually suffice.
_DIAGONAL_STEPS, _EXACT_STEPS = 12, 100


class Penalty(NamedTuple):
    """l1 |b| + l2 b^2 / 2 on every coefficient but the first `free`."""

    free: int
    l1: float
    l2: float


@simd_kernel
def descend(
    x: Floats, rows: Ints, sets: RiskSets, beta: Floats, penalty: Penalty, tolerance: float
) -> tuple[Floats, bool]:
    """Move `beta` to the minimum of the penalty less the log likelihood.

    `x` is standardised terms x patients. Only the patients in `rows` train, so that folds can share
    it. It has converged when no slope exceeds `tolerance`. Returns (martingale residuals, which are
    0 outside `rows`, converged).
    """
    m, n = x.shape
    residual, diagonal, previous = np.zeros(n), np.zeros(n), np.empty(m)
    value, weight, inverse, expected = hazards(_risk(x, beta, rows), sets)
    for step in range(_DIAGONAL_STEPS + _EXACT_STEPS):
        for i in range(len(rows)):
            residual[np.uint64(rows[i])], diagonal[np.uint64(rows[i])] = -expected[i], expected[i]
        for e in range(len(inverse)):
            residual[rows[sets.position[e]]] += 1.0
        steepest = 0.0
        for a in range(m):
            steepest = max(steepest, _slope(dot(x[a], residual), a, beta[a], penalty))
            if steepest > tolerance and step < _DIAGONAL_STEPS:
                break
        if steepest <= tolerance:
            return residual, True

        for a in range(m):
            previous[a] = beta[a]
        if step < _DIAGONAL_STEPS:
            _diagonal_step(x, diagonal, beta, residual, penalty, tolerance)
        else:
            # Far from the minimum the quadratic is rough, so it is not worth solving closely.
            enough = max(0.03 * steepest, 0.3 * tolerance)
            model = (weight, inverse, expected)
            _exact_step(x, rows, sets, model, beta, residual, penalty, tolerance, enough)
        before = value - _cost(previous, penalty)
        for _ in range(40):
            value, weight, inverse, expected = hazards(_risk(x, beta, rows), sets)
            if value - _cost(beta, penalty) >= before - 1e-11 * (1.0 + abs(before)):
                break
            for a in range(m):
                beta[a] = 0.5 * (beta[a] + previous[a])
    return residual, False


@simd_kernel
def _diagonal_step(
    x: Floats, diagonal: Floats, beta: Floats, residual: Floats, penalty: Penalty, tolerance: float
) -> None:
    for a in range(len(beta)):
        term, curvature = x[a], 1e-10
        pull = dot(term, residual)
        # Or a covariate with no finite estimate would drift ever further.
        if _slope(pull, a, beta[a], penalty) <= 0.01 * tolerance:
            continue
        for i in range(len(term)):
            curvature += diagonal[i] * term[i] * term[i]
        change = _move(pull, curvature, a, beta, penalty)
        for i in range(len(term)):
            residual[i] -= change * diagonal[i] * term[i]


@simd_kernel
def _exact_step(
    x: Floats,
    rows: Ints,
    sets: RiskSets,
    model: tuple[Floats, Floats, Floats],
    beta: Floats,
    residual: Floats,
    penalty: Penalty,
    tolerance: float,
    enough: float,
) -> None:
    """Sweep until no slope of the quadratic at `model`, from `hazards`, is more than `enough`."""
    m, n = x.shape
    bent, curvature, everyone = np.empty((m, n)), np.zeros(m), True
    for sweep in range(1, 1000):
        largest = 0.0
        for a in range(m):
            if beta[a] == 0.0 and not everyone:
                continue
            pull, row = dot(x[a], residual), bent[a]
            slope = _slope(pull, a, beta[a], penalty)
            if slope <= 0.01 * tolerance and (beta[a] == 0.0 or a < penalty.free):
                continue
            if curvature[a] == 0.0:
                own = bend(_gather(x[a], rows).reshape((1, len(rows))), sets, *model)
                for i in range(n):
                    row[i] = 0.0
                for i in range(len(rows)):
                    row[np.uint64(rows[i])] = own[0, i]
                curvature[a] = max(dot(row, x[a]), 1e-10)
            change = _move(pull, curvature[a], a, beta, penalty)
            for i in range(n):
                residual[i] -= change * row[i]
            largest = max(largest, slope)
        if largest <= enough and everyone:
            return
        everyone = largest <= enough
        # Sweeps crawl among features that are nearly equal. A leap costs about m / 4 of them.
        if sweep % (8 + m // 4) == 0:
            _leap(x, bent, curvature, beta, residual, penalty)


@simd_kernel
def _slope(pull: float, a: int, coefficient: float, penalty: Penalty) -> float:
    """How steeply the objective can still fall along term a, whose score is `pull`."""
    if a < penalty.free:
        return abs(pull)
    if coefficient == 0.0:
        return max(abs(pull) - penalty.l1, 0.0)
    return abs(pull - penalty.l2 * coefficient - math.copysign(penalty.l1, coefficient))


@simd_kernel
def _move(pull: float, curvature: float, a: int, beta: Floats, penalty: Penalty) -> float:
    """Put coefficient a at the minimum along its own axis, and return the change."""
    l1, l2 = (0.0, 0.0) if a < penalty.free else (penalty.l1, penalty.l2)
    pull += curvature * beta[a]
    moved = math.copysign(max(abs(pull) - l1, 0.0) / (curvature + l2), pull)
    change, beta[a] = moved - beta[a], moved
    return float(change)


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
    x: Floats, bent: Floats, curvature: Floats, beta: Floats, residual: Floats, penalty: Penalty
) -> None:
    """Go straight to the quadratic's minimum over the nonzero coefficients, or as far as the first
    of them to reach zero."""
    free, l1, l2 = penalty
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
            step[c] -= l2 * beta[a] + math.copysign(l1, beta[a])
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
def _cost(beta: Floats, penalty: Penalty) -> float:
    total = 0.0
    for a in range(penalty.free, len(beta)):
        total += penalty.l1 * abs(beta[a]) + 0.5 * penalty.l2 * beta[a] * beta[a]
    return total
