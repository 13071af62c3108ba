"""What each of many features would add to a Cox model: score and likelihood-ratio tests.

The model so far is `base`, centred covariates x training patients, at its maximum `beta`. The risk
sets have one stratum. docs/methods/signatures.md proves the ceiling on the likelihood ratio.
"""

import math

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.jit import simd_kernel
from survalid.signatures.blocks import load
from survalid.signatures.features import WIDTH, Features, columns
from survalid.survival.cox import (
    LONGEST_STEP,
    hazards,
    likelihood,
    linear_predictor,
    maximise,
    risk_set_means,
)
from survalid.survival.numerics import cholesky, dot, solve_lower, solve_upper
from survalid.survival.outcome import RiskSets, accrued

# A feature that keeps less of its information than this is constant, or repeats the model.
ALIASED = 1e-9
# The ceilings assume a base model exactly at its maximum, which is found to 1e-8.
SLACK = 1e-5


@simd_kernel
def bend(x: Floats, sets: RiskSets, weight: Floats, inverse: Floats, expected: Floats) -> Floats:
    """The rows of x times the information in the linear predictor: y @ bend(x).T is I(y, x)."""
    means, bent = risk_set_means(x, sets, weight, inverse), np.empty(x.shape)
    for a in range(len(x)):
        for e in range(len(inverse)):
            means[a, e] *= inverse[e]
        accrued(sets, means[a], bent[a])
        for i in range(len(weight)):
            bent[a, i] = expected[i] * x[a, i] - weight[i] * bent[a, i]
    return bent


@simd_kernel
def _directions(
    base: Floats, sets: RiskSets, weight: Floats, inverse: Floats, expected: Floats
) -> tuple[Floats, Floats]:
    """(bend(base), D) such that x - (bend(base) @ x) @ D shares no information with `base`."""
    m, n = base.shape
    bent, information = bend(base, sets, weight, inverse, expected), np.empty((m, m))
    for a in range(m):
        for b in range(m):
            information[a, b] = dot(bent[a], base[b])
    root, dual, column = cholesky(information, 1e-12), np.empty((m, n)), np.empty(m)
    for a in range(m):
        if root[a, a] == 0.0:
            root[a, a] = np.inf  # a coefficient that has run off to infinity explains nothing more
    for i in range(n):
        for a in range(m):
            column[a] = base[a, i]
        solve_lower(root, column)
        solve_upper(root, column)
        for a in range(m):
            dual[a, i] = column[a]
    return bent, dual


@simd_kernel
def ceiling(decrement: float, tilt: float) -> float:
    """The most that twice the log likelihood can rise, given U' V^-1 U and the largest tilt."""
    return decrement * (1.0 + tilt / 3.0 + 2.0 * tilt * tilt / 3.0) if tilt <= 1.0 else np.inf


@simd_kernel
def score_tests(
    features: Features, chosen: Ints, rows: Ints, sets: RiskSets, base: Floats, beta: Floats
) -> Floats:
    """For the rising `chosen` features, in three rows: the score chi-square, a ceiling on the
    likelihood ratio chi-square, and Newton's first step. One that adds nothing gets -1, -1, 0.

    `rows` are the training patients' rows in `features`, in the order of their risk sets.
    """
    m, n = base.shape
    _, weight, inverse, expected = hazards(linear_predictor(base, beta), sets)
    bent, dual = _directions(base, sets, weight, inverse, expected)
    out, x = np.empty((3, len(chosen))), np.zeros((n, WIDTH))
    for start in range(0, len(chosen), WIDTH):
        width = min(WIDTH, len(chosen) - start)
        load(features, chosen[start : start + width], rows, 0, x)
        shared, whole = np.zeros((m, WIDTH)), np.zeros(WIDTH)
        if m:
            for i in range(n):
                for w in range(width):
                    whole[w] += expected[i] * x[i, w] * x[i, w]
                for a in range(m):
                    times = bent[a, i]
                    for w in range(width):
                        shared[a, w] += times * x[i, w]
            for i in range(n):
                for a in range(m):
                    times = dual[a, i]
                    for w in range(width):
                        x[i, w] -= times * shared[a, w]
        score, squares, between, below, above = _sums(x, width, sets, weight, inverse, expected)
        for w in range(width):
            variance, g = squares[w] - between[w], start + w
            if variance > ALIASED * max(squares[w], whole[w]):
                step = score[w] / variance
                out[0, g], out[2, g] = step * score[w], step
                out[1, g] = ceiling(step * score[w], max(step * below[w], -step * above[w]))
            else:
                out[0, g], out[1, g], out[2, g] = -1.0, -1.0, 0.0
    return out


@simd_kernel
def _sums(
    x: Floats, width: int, sets: RiskSets, weight: Floats, inverse: Floats, expected: Floats
) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """For each column: the score, the two terms whose difference is its variance, and how far
    anyone at risk ever lies below and above the risk set's mean."""
    score, squares, between = np.zeros(WIDTH), np.zeros(WIDTH), np.zeros(WIDTH)
    below, above, total, later = np.zeros(WIDTH), np.zeros(WIDTH), np.zeros(WIDTH), np.zeros(WIDTH)
    low, high = np.full(WIDTH, np.inf), np.full(WIDTH, -np.inf)
    first, tied, waiting = sets.first, sets.tied, len(weight)
    for e in range(len(inverse) - 1, -1, -1):
        while waiting > first[e]:
            if tied[e] > 1 and waiting == first[e] + tied[e]:
                for w in range(width):
                    later[w] = total[w]
            waiting -= 1
            i, hazard, share = np.uint64(waiting), weight[waiting], expected[waiting]
            for w in range(width):
                value = x[i, w]
                total[w] += hazard * value
                squares[w] += share * value * value
                low[w] = min(value, low[w])
                high[w] = max(value, high[w])
        i = np.uint64(sets.position[e])
        whole, rest = (1.0 - sets.share[e]) * inverse[e], sets.share[e] * inverse[e]
        for w in range(width):
            mean = whole * total[w] + rest * later[w]
            score[w] += x[i, w] - mean
            between[w] += mean * mean
            below[w] = max(mean - low[w], below[w])
            above[w] = max(high[w] - mean, above[w])
    return score, squares, between, below, above


@simd_kernel
def ratio_tests(
    features: Features,
    chosen: Ints,
    rows: Ints,
    sets: RiskSets,
    base: Floats,
    beta: Floats,
    tests: Floats,
    turns: Ints,
    floor: float,
    count: int,
) -> Floats:
    """The likelihood ratio chi-squares of the `chosen` features, from their `score_tests`.

    Those at `turns` are fitted, in that order, and the rest get -1. Once `count` are known, the
    floor rises to the least of the best `count`. A ratio proved to lie below the floor is left
    unfinished, and so too low. Where the likelihood has no maximum, its supremum counts.
    """
    m, n = base.shape
    null, weight, inverse, expected = hazards(linear_predictor(base, beta), sets)
    bent, dual = _directions(base, sets, weight, inverse, expected)
    design, trial, ratios = np.empty((m + 1, n)), np.empty(m + 1), np.full(len(chosen), -1.0)
    everyone, best = np.arange(n), np.full(count, floor)
    for a in range(m):
        for i in range(n):
            design[a, i] = base[a, i]
    for g in turns:
        if tests[1, g] < best[-1] - SLACK:
            continue
        x, mean = columns(features, chosen[g : g + 1], rows, everyone)[0], 0.0
        for i in range(n):
            mean += x[i] / n
        for i in range(n):
            design[m, i] = x[i] = x[i] - mean
        for a in range(m):
            shared = dot(bent[a], x)
            for i in range(n):
                design[m, i] -= shared * dual[a, i]
            trial[a] = beta[a]
        longest = LONGEST_STEP
        for i in range(n):
            longest = max(longest, abs(tests[2, g] * design[m, i]))
        trial[m] = tests[2, g] * LONGEST_STEP / longest
        start = likelihood(design, sets, trial, False)
        for _ in range(40):  # an outlier can still make that step too long
            if start[0] >= null - 1e-9:
                break
            trial[m] *= 0.5
            start = likelihood(design, sets, trial, False)
        ratios[g] = 2.0 * (start[0] - null) if start[0] > null else 0.0
        if ratios[g] + _remaining(design, start[1], start[2]) < best[-1] - SLACK:
            continue
        maximise(design, sets, trial, False, 0, start)
        reached = 2.0 * (hazards(linear_predictor(design, trial), sets)[0] - null)
        if reached > ratios[g]:
            ratios[g] = reached
        entering = ratios[g]
        for a in range(count):
            best[a], entering = max(best[a], entering), min(best[a], entering)
    return ratios


@simd_kernel
def _remaining(design: Floats, score: Floats, information: Floats) -> float:
    """A ceiling on what the likelihood ratio can still gain from a point with this score."""
    root, step = cholesky(information, 0.0), score.copy()
    solve_lower(root, step)
    decrement = dot(step, step)
    if not math.isfinite(decrement):
        return np.inf
    solve_upper(root, step)
    moved = linear_predictor(design, step)
    low = high = moved[0]
    for i in range(len(moved)):
        low, high = min(low, moved[i]), max(high, moved[i])
    return ceiling(decrement, high - low)
