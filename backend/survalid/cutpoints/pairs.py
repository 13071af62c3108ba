"""The three-group statistic, on 2 degrees of freedom, at every pair of cuts."""

import numpy as np

from survalid.arrays import Bools, Floats
from survalid.cutpoints.paths import NO_VARIANCE, Orders, Scores, walk
from survalid.jit import simd_kernel


@simd_kernel
def _chi_square(u_low: float, v_low: float, u: float, v: float, covariance: float) -> float:
    """From U and V below the lower cut, the same below the upper, and their covariance."""
    volume = v_low * v - covariance**2
    value = (u_low**2 * v - 2.0 * u_low * u * covariance + u**2 * v_low) / volume
    return value if volume > NO_VARIANCE * (1.0 + v_low + v) else 0.0


@simd_kernel
def fixed_pair_chi_squares(orders: Orders, scores: Scores, lower: int, upper: int) -> Floats:
    """Each order's statistic when `lower` patients are below one cut and `upper` the other."""
    excess, variance = walk(orders, 0, upper, scores)
    middle, out = walk(orders, lower, upper, scores)[1], np.empty(len(orders))
    for b in range(len(orders)):
        u, v = excess[b], variance[b]
        covariance = (v[lower] + v[upper] - middle[b, upper - lower]) / 2
        out[b] = _chi_square(u[lower], v[lower], u[upper], v[upper], covariance)
    return out


@simd_kernel
def pair_chi_squares(
    orders: Orders, scores: Scores, lower: Bools, upper: Bools, gap: int
) -> Floats:
    """Orders x sizes: the three-group statistic at each upper cut, with its best lower cut.

    `lower` and `upper` mark the sizes below which each cut may fall, at least `gap` apart.
    """
    (count, n), terms = orders.shape, scores.explained.shape[1]
    out = np.zeros((count, n + 1))
    with_low, between, explained = np.empty(n), np.empty(n + 1), np.empty((terms, n))
    weight, later = np.empty(n), np.empty(n)
    leaf, tree = np.empty(n, np.int64), np.empty(n, np.int64)
    final, end = 0, 0
    for k in range(n + 1):
        final, end = k if lower[k] else final, k if upper[k] else end
    excesses, variances = walk(orders, 0, n, scores)
    for b in range(count):
        order, best, excess, variance = orders[b], out[b], excesses[b], variances[b]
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
            us, vs = excess[a + gap :], variance[a + gap :]
            covariances, tops = between[a + gap :], best[a + gap :]
            for k in range(end + 1 - a - gap):
                value = _chi_square(u, v, us[k], vs[k], covariances[k])
                tops[k] = value if value > tops[k] else tops[k]
        for k in range(n + 1):
            best[k] = best[k] if upper[k] else 0.0
    return out
