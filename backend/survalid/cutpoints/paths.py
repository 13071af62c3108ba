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
def walk(order: Orders, scores: Scores, excess: Floats, variance: Floats) -> None:
    """Set entry k of `excess` and `variance` to U and V of the first k patients in `order`."""
    residual, alone, weight, later, level, explained, leaves, trees = scores
    sums, mass, factor = np.zeros(trees[-1]), np.zeros(trees[-1]), np.empty(2)
    one, u, v = np.uint64(1), 0.0, 0.0
    excess[0], variance[0], factor[1] = 0.0, 0.0, 1.0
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


@simd_kernel
def chi_squares(orders: Orders, scores: Scores) -> Floats:
    """Orders x sizes: the statistic when the first 0, 1, ..., n patients are low."""
    count, n = orders.shape
    out, excess, variance = np.empty((count, n + 1)), np.empty(n + 1), np.empty(n + 1)
    for b in range(count):
        walk(orders[b], scores, excess, variance)
        for k in range(n + 1):
            out[b, k] = excess[k] ** 2 / variance[k] if variance[k] > NO_VARIANCE else 0.0
    return out


@simd_kernel
def single_maxima(orders: Orders, scores: Scores, sizes: Orders) -> Floats:
    """Each order's largest statistic over these sizes of the low group, which ascend."""
    count, n = orders.shape
    out, excess, variance = np.empty(count), np.empty(n + 1), np.empty(n + 1)
    for b in range(count):
        walk(orders[b, : sizes[-1]], scores, excess, variance)
        best = 0.0
        for k in sizes:
            if excess[k] ** 2 > best * variance[k] and variance[k] > NO_VARIANCE:
                best = excess[k] ** 2 / variance[k]
        out[b] = best
    return out


@simd_kernel
def pair_chi_squares(
    orders: Orders, scores: Scores, lower: Bools, upper: Bools, gap: int
) -> Floats:
    """Orders x sizes: the three-group statistic at each upper cut, with its best lower cut.

    `lower` and `upper` mark the sizes below which each cut may fall, at least `gap` apart.
    """
    (count, n), terms = orders.shape, scores.explained.shape[1]
    out, excess, variance = np.zeros((count, n + 1)), np.empty(n + 1), np.empty(n + 1)
    with_low, between, explained = np.empty(n), np.empty(n + 1), np.empty((terms, n))
    weight, later = np.empty(n), np.empty(n)
    leaf, tree = np.empty(n, np.int64), np.empty(n, np.int64)
    final, end = 0, 0
    for k in range(n + 1):
        final, end = k if lower[k] else final, k if upper[k] else end
    for b in range(count):
        order, best = orders[b], out[b]
        walk(order, scores, excess, variance)
        for k in range(n):
            i = order[k]
            weight[k], later[k], with_low[k] = scores.weight[i], scores.later[i], 0.0
            leaf[k], tree[k] = scores.leaf[i], scores.tree[i]
            for c in range(terms):
                explained[c, k] = scores.explained[i, c]
        for a in range(1, final + 1):
            # Patient a - 1 joins the low group: update its covariance with each one above.
            own, own_later, own_level = weight[a - 1], later[a - 1], scores.level[order[a - 1]]
            own_leaf, own_tree, above = leaf[a - 1], tree[a - 1], with_low[a:end]
            weights, laters, leaves, trees = weight[a:], later[a:], leaf[a:], tree[a:]
            for k in range(len(above)):
                other, other_weight = laters[k], weights[k]
                shared = other if leaves[k] < own_leaf else own_later
                shared = own_level if leaves[k] == own_leaf else shared
                above[k] -= own * other_weight * shared if trees[k] == own_tree else 0.0
            for c in range(terms):
                part, parts = explained[c, a - 1], explained[c, a:]
                for k in range(len(above)):
                    above[k] -= part * parts[k]
            if not lower[a]:
                continue
            u, v, total, running = excess[a], variance[a], variance[a], between[a + 1 :]
            for k in range(len(above)):
                total += above[k]
                running[k] = total
            us, vs, cs, tops = (
                excess[a + gap :],
                variance[a + gap :],
                between[a + gap :],
                best[a + gap :],
            )
            for k in range(end + 1 - a - gap):
                volume = v * vs[k] - cs[k] ** 2
                value = (u * u * vs[k] - 2.0 * u * us[k] * cs[k] + us[k] ** 2 * v) / volume
                value = value if volume > NO_VARIANCE * (1.0 + v + vs[k]) else 0.0
                tops[k] = value if value > tops[k] else tops[k]
        for k in range(n + 1):
            best[k] = best[k] if upper[k] else 0.0
    return out
