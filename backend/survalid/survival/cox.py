"""Cox regression with Efron ties and strata, and Firth's penalty where no maximum exists.

Designs are covariates x patients, with patients in the order of their `RiskSets`.
"""

import math
from dataclasses import dataclass

import numpy as np

from survalid.arrays import Bools, Floats
from survalid.jit import kernel, simd_kernel
from survalid.survival.numerics import cholesky, dot, exp, solve_lower, solve_upper
from survalid.survival.outcome import Outcome, RiskSets, accrued, at_risk

PLAIN, FIRTH, FAILED = 0, 1, 2

# A standardised covariate with less information than this, for each event, repeats the others.
_ALIASED = 1e-9
# Newton's method doubles its digits, so the step taken at this decrement leaves an error of 1e-8.
_DECREMENT = 1e-8
# Firth's steps leave the penalty's curvature out, and converge only linearly.
_FIRTH_DECREMENT = 1e-15
# A flat likelihood whose step still moves a log hazard this far is rising without bound.
_UNBOUNDED_STEP = 0.05
# The most that one step may move a log hazard. For a rare variant Newton's first is about n, and
# lands where the information is only rounding.
LONGEST_STEP = 10.0


@dataclass(frozen=True)
class CoxFit:
    """A fitted model. A `dropped` covariate, constant or a repeat, has coefficient and SE 0."""

    coefficients: Floats
    covariance: Floats
    log_likelihood: float
    null_log_likelihood: float
    dropped: Bools
    firth: bool
    converged: bool

    @property
    def se(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))


def cox(x: Floats, outcome: Outcome, *, firth: bool = False) -> CoxFit:
    """Fit covariates x patients, given in the caller's order. `firth` forces the penalty.

    The likelihoods are reported without the penalty.
    """
    design = np.ascontiguousarray(np.atleast_2d(x)[:, outcome.order], dtype=np.float64)
    beta, dropped, status = fit(design, outcome.sets, firth)
    kept = design[~dropped] - design[~dropped].mean(axis=1, keepdims=True)
    null = likelihood(kept, outcome.sets, np.zeros(len(kept)), False)[0]
    value, _, information = likelihood(kept, outcome.sets, beta[~dropped], False)
    covariance = np.zeros((len(beta), len(beta)))
    if status != FAILED:
        covariance[np.ix_(~dropped, ~dropped)] = np.linalg.inv(information)
    return CoxFit(beta, covariance, value, null, dropped, status == FIRTH, status != FAILED)


@simd_kernel
def fit(x: Floats, sets: RiskSets, firth: bool) -> tuple[Floats, Bools, int]:
    """(coefficients, dropped, PLAIN or FIRTH or FAILED). A failed fit has coefficients of 0."""
    m, n = x.shape
    z, scale = np.empty((m, n)), np.empty(m)
    for a in range(m):
        mean = 0.0
        for i in range(n):
            mean += x[a, i] - x[a, 0]
        for i in range(n):
            z[a, i] = x[a, i] - x[a, 0] - mean / n
        spread = math.sqrt(dot(z[a], z[a]) / n)
        scale[a] = 1.0 / spread if spread > 0.0 else 0.0
        for i in range(n):
            z[a, i] *= scale[a]

    start = likelihood(z, sets, np.zeros(m), False)
    root = cholesky(start[2], _ALIASED * max(len(sets.first), 1))
    dropped, kept = np.empty(m, np.bool_), 0
    for a in range(m):
        dropped[a] = root[a, a] == 0.0
        if not dropped[a]:
            for i in range(n):
                z[kept, i] = z[a, i]
            kept += 1

    beta, status = np.zeros(kept), FAILED
    for attempt in range(FIRTH if firth else PLAIN, FAILED):
        beta = np.zeros(kept)
        if attempt == FIRTH or kept < m:
            start = likelihood(z[:kept], sets, beta, attempt == FIRTH)
        if maximise(z[:kept], sets, beta, attempt == FIRTH, 0, start):
            status = attempt
            break

    coefficients, kept = np.zeros(m), 0
    for a in range(m):
        if not dropped[a] and status != FAILED:
            coefficients[a] = beta[kept] * scale[a]
            kept += 1
    return coefficients, dropped, status


@simd_kernel
def maximise(
    x: Floats,
    sets: RiskSets,
    beta: Floats,
    firth: bool,
    held: int,
    start: tuple[float, Floats, Floats],
) -> bool:
    """Move `beta` to the maximum, keeping its first `held` entries; False if there is none.

    `start` is `likelihood` at `beta`, and `x` is centred and of full rank.
    """
    value, score, information = start
    free = len(beta) - held
    step, block = np.empty(free), np.empty((free, free))
    for _ in range(500 if firth else 60):
        for a in range(free):
            step[a] = score[held + a]
            for b in range(free):
                block[a, b] = information[held + a, held + b]
        root = cholesky(block, 0.0)
        solve_lower(root, step)
        decrement = dot(step, step)
        solve_upper(root, step)
        if not math.isfinite(decrement):
            return False
        longest = LONGEST_STEP
        if decrement > 1.0:
            for move in linear_predictor(x[held:], step):
                longest = max(longest, abs(move))
        decrement *= LONGEST_STEP / longest
        for a in range(free):
            step[a] *= LONGEST_STEP / longest
            beta[held + a] += step[a]
        if decrement < (_FIRTH_DECREMENT if firth else _DECREMENT):
            moved = linear_predictor(x[held:], step)
            return firth or dot(moved, moved) < _UNBOUNDED_STEP**2
        previous = value
        for _ in range(40):
            value, score, information = likelihood(x, sets, beta, firth)
            # Firth's step overshoots where the penalty curves more than the likelihood does.
            overshot = firth and dot(score[held:], step) < -0.5 * decrement
            if value >= previous - 1e-11 * (1.0 + abs(previous)) and not overshot:
                break
            for a in range(free):
                step[a] *= 0.5
                beta[held + a] -= step[a]
            decrement *= 0.5
        else:
            return False
    return False


@simd_kernel
def linear_predictor(x: Floats, beta: Floats) -> Floats:
    """beta @ x."""
    eta = np.zeros(x.shape[1])
    for a in range(len(beta)):
        row, coefficient = x[a], beta[a]
        for i in range(len(eta)):
            eta[i] += coefficient * row[i]
    return eta


@simd_kernel
def hazards(eta: Floats, sets: RiskSets) -> tuple[float, Floats, Floats, Floats]:
    """(log likelihood, relative hazards, 1 / each event's risk sum, expected events) at `eta`.

    A patient's martingale residual is the event indicator less the expected events. `eta` is
    roughly centred: past +-300 the likelihood is NaN, since products of hazards would overflow.
    """
    n, events = len(eta), len(sets.first)
    weight, inverse, expected = np.empty(n), np.empty(events), np.empty(n + 1)
    extreme = 0
    for i in range(n):
        weight[i] = exp(eta[i])
        extreme += abs(eta[i]) > 300.0
    at_risk(sets, weight, inverse, expected)
    value, product = 0.0, 1.0
    for e in range(events):
        value += eta[sets.position[e]]
        # One logarithm serves many events.
        product *= inverse[e]
        if not 1e-150 < product < 1e150:
            value -= math.log(product)
            product = 1.0
    for e in range(events):
        inverse[e] = 1.0 / inverse[e]
    accrued(sets, inverse, expected[:n])
    for i in range(n):
        expected[i] *= weight[i]
    return np.nan if extreme else value - math.log(product), weight, inverse, expected[:n]


@simd_kernel
def risk_set_means(x: Floats, sets: RiskSets, weight: Floats, inverse: Floats) -> Floats:
    """Each covariate's hazard-weighted mean at each event."""
    m, n = x.shape
    means, weighted, scratch = np.empty((m, len(inverse))), np.empty(n), np.empty(n + 1)
    for a in range(m):
        for i in range(n):
            weighted[i] = weight[i] * x[a, i]
        at_risk(sets, weighted, means[a], scratch)
        for e in range(len(inverse)):
            means[a, e] *= inverse[e]
    return means


@simd_kernel
def likelihood(
    x: Floats, sets: RiskSets, beta: Floats, firth: bool
) -> tuple[float, Floats, Floats]:
    """(log partial likelihood, score, information); `firth` penalises the first two."""
    m, n = x.shape
    value, weight, inverse, expected = hazards(linear_predictor(x, beta), sets)
    means = risk_set_means(x, sets, weight, inverse)
    score, information = np.empty(m), np.empty((m, m))
    for a in range(m):
        total = 0.0
        for e in range(len(inverse)):
            total += x[a, sets.position[e]] - means[a, e]
        score[a] = total
        for b in range(a + 1):
            total = 0.0
            for i in range(n):
                total += expected[i] * x[a, i] * x[b, i]
            for e in range(len(inverse)):
                total -= means[a, e] * means[b, e]
            information[a, b] = information[b, a] = total
    if firth:
        root = cholesky(information, 0.0)
        pull = _firth_residuals(x, sets, root, weight, inverse)
        for a in range(m):
            value += math.log(root[a, a])
            score[a] += dot(x[a], pull)
    return value, score, information


@kernel
def _firth_residuals(
    x: Floats, sets: RiskSets, root: Floats, weight: Floats, inverse: Floats
) -> Floats:
    """r such that x @ r is the gradient of half the log determinant of the information.

    With z whitened by the information, that gradient is half the sum over events of the risk
    set's covariance between x and |z - mean z|^2.
    """
    (m, n), events = x.shape, len(inverse)
    z, length, column = np.empty((m, n)), np.empty((1, n)), np.empty(m)
    for i in range(n):
        for a in range(m):
            column[a] = x[a, i]
        solve_lower(root, column)
        length[0, i] = dot(column, column)
        for a in range(m):
            z[a, i] = column[a]
    means = risk_set_means(z, sets, weight, inverse)
    shift = risk_set_means(length, sets, weight, inverse)[0]
    pull, summed, term = np.empty(n), np.empty(n), np.empty(events)
    accrued(sets, inverse, pull)
    for i in range(n):
        pull[i] *= length[0, i]
    for a in range(m):
        for e in range(events):
            term[e] = means[a, e] * inverse[e]
            shift[e] -= 2.0 * means[a, e] * means[a, e]
        accrued(sets, term, summed)
        for i in range(n):
            pull[i] -= 2.0 * z[a, i] * summed[i]
    for e in range(events):
        term[e] = shift[e] * inverse[e]
    accrued(sets, term, summed)
    for i in range(n):
        pull[i] = 0.5 * weight[i] * (pull[i] - summed[i])
    return pull
