"""The statistic at every cut, in one walk along the patients from low marker to high.

Every statistic here is U^2 / V for the low group, where U is a sum over its patients and V a sum
over its pairs. A pair's covariance depends only on whichever of the two leaves the study first,
so a tree over the event times adds a patient in O(log events).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from survalid.arrays import Bools, Floats, Ints
from survalid.jit import kernel, simd_kernel
from survalid.survival.outcome import RiskSets

Orders = NDArray[np.uint32]
"""Positions among the sorted outcomes. Unsigned, so that kernels skip the test for negatives."""

# A variance below this is rounding error: the groups are never at risk together.
NO_VARIANCE = 1e-8
# Statistics this close, relatively, are a draw.
DRAW = 1e-9


class Scores(NamedTuple):
    """Each patient's part in U and V, in the order of the sorted outcomes.

    Two patients of one stratum have covariance -weight * weight * `later` of the earlier one, or
    `level` in place of `later` if they share a leaf. Any two then lose `explained` . `explained`.
    """

    residual: Floats
    alone: Floats  # the variance of a group of this one patient, before `explained`
    weight: Floats
    later: Floats
    level: Floats
    explained: Floats  # patients x covariates
    leaf: Orders  # in the stratum's tree, whose root is node 1
    tree: Orders  # where that tree starts; the extra last entry is where all of them end


@kernel
def plant(later: Floats, level: Floats, bounds: Ints) -> tuple[Orders, Orders]:
    """(leaf, tree): neighbours with equal covariances share a leaf."""
    leaf, tree, used = np.empty(len(later), np.uint32), np.empty(len(later) + 1, np.uint32), 0
    for s in range(len(bounds) - 1):
        last, width = 0, 1
        for i in range(bounds[s], bounds[s + 1]):
            last += i > bounds[s] and (later[i] != later[i - 1] or level[i] != level[i - 1])
            leaf[i], tree[i] = last, used
        while width <= last:
            width *= 2
        for i in range(bounds[s], bounds[s + 1]):
            leaf[i] += width
        used += 2 * width
    tree[len(later)] = used
    return leaf, tree


@kernel
def plain_scores(time: Floats, sets: RiskSets, maxstat: bool) -> Scores:
    """The log-rank test's scores, or maxstat's, whose variance is that of a random sample."""
    n, e = len(time), 0
    residual, alone, later, weight = np.zeros(n), np.empty(n), np.empty(n), np.empty(n)
    for s in range(len(sets.bounds) - 1):
        start, end = sets.bounds[s], sets.bounds[s + 1]
        hazard, spread, shared, squares, last = 0.0, 0.0, 0.0, 0.0, start
        for i in range(start, end):
            while last + 1 < end and time[last + 1] <= time[i]:
                last += 1
            while e < len(sets.first) and sets.first[e] == i:
                count = end - i
                # Of the patients who share a time, maxstat counts only one as at risk.
                hazard += 1.0 / (end - last if maxstat else count)
                term = (count - sets.tied[e]) / (count * max(count - 1.0, 1.0))
                spread, shared = spread + term, shared + term / count
                residual[sets.position[e]] += 1.0
                e += 1
            residual[i] -= hazard
            alone[i], later[i], weight[i] = spread - shared, shared, 1.0
        if maxstat:
            mean = 0.0
            for i in range(start, end):
                mean += residual[i] / (end - start)
            for i in range(start, end):
                residual[i] -= mean
                squares += residual[i] ** 2 / (end - start)
            for i in range(start, end):
                alone[i], later[i] = squares, squares / max(end - start - 1, 1)
    leaf, tree = plant(later, later, sets.bounds)
    return Scores(residual, alone, weight, later, later, np.empty((n, 0)), leaf, tree)


@simd_kernel
def walk(orders: Orders, start: int, stop: int, scores: Scores) -> tuple[Floats, Floats]:
    """(U, V), each orders x sizes, of the first 0, 1, ... patients in `orders[:, start:stop]`."""
    residual, alone, weight, later, level, explained, leaves, trees = scores
    shape = len(orders), stop - start + 1
    excesses, variances = np.empty(shape), np.empty(shape)
    sums, mass, factor = np.empty(np.int64(trees[-1])), np.empty(np.int64(trees[-1])), np.empty(2)
    one, factor[1] = np.uint64(1), 1.0
    for b in range(len(orders)):
        order, excess, variance = orders[b, start:stop], excesses[b], variances[b]
        u = v = excess[0] = variance[0] = 0.0
        for j in range(len(sums)):
            sums[j] = mass[j] = 0.0
        for k in range(len(order)):
            i = order[k]
            tree, node, own = np.uint64(trees[i]), np.uint64(leaves[i]), weight[i]
            shared = mass[tree + node] * level[i]
            mass[tree + node] += own
            # A left child sums weight * later and a right child sums weight, so that either is one
            # factor short of its covariance with a patient under its sibling. Nothing branches.
            factor[0] = later[i]
            while node > one:
                side = factor[node & one]
                shared += sums[tree + (node ^ one)] * side
                sums[tree + node] += own * side
                node >>= one
            u += residual[i]
            v += alone[i] - 2.0 * own * shared
            excess[k + 1], variance[k + 1] = u, v
        for c in range(explained.shape[1]):
            total = 0.0
            for k in range(len(order)):
                total += explained[order[k], c]
                variance[k + 1] -= total * total
    return excesses, variances


@simd_kernel
def chi_squares(orders: Orders, scores: Scores, allowed: Bools) -> Floats:
    """Orders x sizes: the statistic when the first 0, 1, ... patients are low, or 0 if not allowed.

    There are as many sizes as `allowed` has, which may stop short of the last patient.
    """
    out, variance = walk(orders, 0, len(allowed) - 1, scores)
    for b in range(len(out)):
        for k in range(len(allowed)):
            value = out[b, k] ** 2 / variance[b, k]
            out[b, k] = value if allowed[k] & (variance[b, k] > NO_VARIANCE) else 0.0
    return out
