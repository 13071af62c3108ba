"""Kernels over a block of markers, each of which is analysed on the patients who have it.

Values are markers x patients in the order of the sorted outcomes, with NaN for missing.
"""

import math

import numpy as np

from survalid.arrays import Bools, Floats, Floats32, Ints
from survalid.cutpoints.paths import DRAW, Orders, Scores, chi_squares, plain_scores
from survalid.jit import kernel, simd_kernel
from survalid.survival.cox import FAILED, FIRTH, fit, likelihood
from survalid.survival.kaplan_meier import Z95
from survalid.survival.numerics import cholesky, dot, solve_lower
from survalid.survival.outcome import RiskSets, risk_sets
from survalid.survival.profile import firth_interval


@kernel
def _among(chosen: Ints, time: Floats, event: Bools, stratum: Ints) -> tuple[Floats, RiskSets]:
    """The times and risk sets of the patients at these ascending positions, which may repeat."""
    n = len(chosen)
    times, events, strata = np.empty(n), np.empty(n, np.bool_), np.empty(n, np.int64)
    for j in range(n):
        times[j], events[j], strata[j] = time[chosen[j]], event[chosen[j]], stratum[chosen[j]]
    return times, risk_sets(times, events, strata)


@kernel
def _present(x: Floats) -> Ints:
    """The positions of the patients who have a value."""
    positions, count = np.empty(len(x), np.int64), 0
    for i in range(len(x)):
        positions[count] = i
        count += not math.isnan(x[i])
    return positions[:count]


@kernel
def best_cuts(
    values: Floats,
    orders: Ints,
    cuttable: Bools,
    drawn: Ints,
    scores: Scores,
    time: Floats,
    event: Bools,
    stratum: Ints,
    maxstat: bool,
) -> tuple[Floats, Ints]:
    """(largest statistic, size of its low group) over each marker's `cuttable` sizes.

    `orders` sorts each marker, missing last, and `scores` are those of the whole cohort. If `drawn`
    has rows, the markers are complete resamples, and it says which patients each one drew.
    """
    markers, n = values.shape
    best, size, number = np.zeros(markers), np.zeros(markers, np.int64), np.empty(n, np.uint32)
    for g in range(markers):
        present = _present(values[g])
        count = len(present)
        order = np.empty((1, count), np.uint32)
        for j in range(count):
            number[present[j]] = j
        for k in range(count):
            order[0, k] = number[orders[g, k]]
        own = scores
        if len(drawn) or count < n:
            times, sets = _among(drawn[g] if len(drawn) else present, time, event, stratum)
            own = plain_scores(times, sets, maxstat)
        path = chi_squares(order, own, cuttable[g, : count + 1])[0]
        for k in range(count):
            if path[k] > best[g] * (1.0 + DRAW):
                best[g], size[g] = path[k], k
    return best, size


@simd_kernel
def count_hits(
    paths: Floats32, by_size: Floats32, peaks: Orders, cuttable: Bools, observed: Floats32
) -> Ints:
    """How many permutations reach each marker's statistic at one of that marker's own cuts.

    `paths` is permutations x sizes, and `by_size` its transpose. Each path is highest at its entry
    in `peaks`. They come highest first, so only a leading run of them can be hits.
    """
    count, sizes = paths.shape
    hits, reached = np.zeros(len(observed), np.int64), np.empty(count, np.int32)
    maxima = np.empty(count, np.float32)
    for b in range(count):
        maxima[b] = paths[b, peaks[b]]
    for g in range(len(observed)):
        run, cuts, total, level, own = 0, 0, 0, observed[g], cuttable[g]
        for b in range(count):
            run += maxima[b] >= level
        for k in range(sizes):
            cuts += own[k]
        if 5 * cuts > sizes:  # with few ties, the peak is usually one of the marker's cuts
            for b in range(run):
                path, found = paths[b], own[peaks[b]]
                if not found:
                    for k in range(sizes):
                        found |= own[k] & (path[k] >= level)
                total += found
        elif run:
            run = min((run + 63) // 64 * 64, count)  # whole vectors are quicker than a remainder
            for b in range(run):
                reached[b] = 0
            for k in range(sizes):
                if own[k]:
                    column = by_size[k]
                    for b in range(run):
                        reached[b] |= column[b] >= level
            for b in range(run):
                total += reached[b]
        hits[g] = total
    return hits


@kernel
def fit_groups(
    values: Floats, cuts: Floats, covariates: Floats, time: Floats, event: Bools, stratum: Ints
) -> tuple[Floats, Bools]:
    """(markers x upper groups x [log HR, SE, low, high] against the low group; Firth or not).

    A marker whose groups cannot be fitted, or whose first cut is NaN, gets NaN.
    """
    (markers, n), groups, k = values.shape, cuts.shape[1], len(covariates)
    out, firth = np.full((markers, groups, 4), np.nan), np.zeros(markers, np.bool_)
    everyone = risk_sets(time, event, stratum)
    for g in range(markers):
        if math.isnan(cuts[g, 0]):
            continue
        marker, present = values[g], _present(values[g])
        count = len(present)
        sets = everyone if count == n else _among(present, time, event, stratum)[1]
        # The groups come last, so that one that only repeats a covariate is what gets dropped.
        x = np.empty((k + groups, count))
        for a in range(k + groups):
            floor = cuts[g, max(a - k, 0)]
            ceiling = cuts[g, a - k + 1] if k <= a < k + groups - 1 else math.inf
            for j in range(count):
                i = np.uint64(present[j])
                inside = (marker[i] > floor) & (marker[i] <= ceiling)
                x[a, j] = covariates[a, i] if a < k else 1.0 * inside
        firth[g] = fit_terms(x, sets, out[g])
    return out, firth


@simd_kernel
def fit_terms(x: Floats, sets: RiskSets, out: Floats) -> bool:
    """Fit x, overwriting it. Each of its last rows gets [log HR, SE, low, high] in `out`.

    True for a Firth fit. `out` is left alone if one of those rows cannot be fitted.
    """
    beta, dropped, status = fit(x, sets, False)
    (m, n), kept = x.shape, 0
    for a in range(m):
        if status == FAILED or (dropped[a] and a >= m - len(out)):
            return False
        if not dropped[a]:
            mean = 0.0
            for i in range(n):
                mean += x[a, i]
            for i in range(n):
                x[kept, i] = x[a, i] - mean / n
            beta[kept] = beta[a]
            kept += 1
    root = cholesky(likelihood(x[:kept], sets, beta[:kept], False)[2], 0.0)
    for j in range(len(out)):
        term, unit = kept - len(out) + j, np.zeros(kept)
        unit[term] = 1.0
        solve_lower(root, unit)
        b, se = beta[term], math.sqrt(dot(unit, unit))
        low, high = b - Z95 * se, b + Z95 * se
        if status == FIRTH:
            low, high = firth_interval(x[:kept], sets, beta[:kept], term, se)
        out[j, 0], out[j, 1], out[j, 2], out[j, 3] = b, se, low, high
    return status == FIRTH
