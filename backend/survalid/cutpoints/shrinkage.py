"""Empirical Bayes for a scan: z* is a true effect plus unit noise, and most effects are small."""

import numpy as np
from scipy.special import ndtr

from survalid.arrays import Floats
from survalid.jit import simd_kernel

# The prior is a mixture of zero-centred normals with these variances.
VARIANCES = np.array([0, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64])
# The share of z* that each component takes to be real.
_KEPT = VARIANCES / (1 + VARIANCES)
# |z| is rounded to this for the fit, which then costs the same for any number of markers.
_GRID = 0.02
# EM stops when the log likelihood is provably within this of its maximum.
_GAP = 1e-3


def _densities(z: Floats) -> Floats:
    """Components x z, each column up to a constant."""
    total = 1 + VARIANCES[:, None]
    logs = -0.5 * (z**2 / total + np.log(total))
    densities: Floats = np.exp(logs - logs.max(axis=0))
    return densities


def mixture_weights(z: Floats, imagined: float = 0.0) -> Floats:
    """The prior's weights by maximum likelihood, with `imagined` more markers in each component."""
    bins, counts = np.unique(np.rint(np.abs(z) / _GRID), return_counts=True)
    return _em(_densities(bins * _GRID), counts.astype(np.float64), imagined)


@simd_kernel
def _em(densities: Floats, counts: Floats, imagined: float) -> Floats:
    components, bins = densities.shape
    weights, ratio, n = np.full(components, 1.0 / components), np.empty(bins), 0.0
    n += components * imagined
    for i in range(bins):
        n += counts[i]
    for _ in range(2_000_000):
        for i in range(bins):
            ratio[i] = 0.0
        for k in range(components):
            weight = weights[k]
            for i in range(bins):
                ratio[i] += weight * densities[k, i]
        for i in range(bins):
            ratio[i] = counts[i] / ratio[i]
        steepest = 0.0
        for k in range(components):
            slope = imagined / weights[k]
            for i in range(bins):
                slope += ratio[i] * densities[k, i]
            steepest = max(steepest, slope)
            # The floor keeps a vanishing weight out of the slow subnormal range.
            weights[k] = max(weights[k] * slope / n, 1e-30)
        # The likelihood is concave, so its steepest slope bounds what is left to gain.
        if steepest - n < _GAP:
            break
    return weights


def posterior_mean(z: Floats) -> Floats:
    """What each z* is expected to be without its noise."""
    kept: Floats = _KEPT @ _shares(mixture_weights(z), z)
    return z * kept


def _shares(prior: Floats, z: Floats) -> Floats:
    """Components x z: the chance that each z came from each component."""
    joint = prior[:, None] * _densities(z)
    shares: Floats = joint / joint.sum(axis=0)
    return shares


def posterior(z: Floats) -> Floats:
    """Markers x [mean, low, high] of the true effects, with a 95% interval that holds the mean."""
    size = np.abs(z)
    # The limits vary smoothly with |z|, so they are found at some of the markers only.
    grid = size[np.unique(np.rint(size / _GRID), return_index=True)[1]]
    grid = np.unique(np.append(grid, [size.min(), size.max()]))
    # The best weights are often exactly 0, which would rule out effects that the scan is only too
    # small to see. One imagined marker in each component leaves about the weight it cannot exclude.
    shares = _shares(mixture_weights(z, imagined=1.0), grid)
    centres, spreads = _KEPT[1:, None] * grid, np.sqrt(_KEPT[1:, None])

    def limit(chance: float) -> Floats:
        low, high = np.full(len(grid), -8.0), grid + 8
        for _ in range(40):
            middle = (low + high) / 2
            below = shares[0] * (middle >= 0)
            below += (shares[1:] * ndtr((middle - centres) / spreads)).sum(axis=0)
            low, high = np.where(below < chance, [middle, high], [low, middle])
        limits: Floats = np.interp(size, grid, high.round(9))
        return limits

    mean = posterior_mean(size)
    low, high = np.minimum(limit(0.025), mean), np.maximum(limit(0.975), mean)
    upward = np.column_stack([mean, low, high])
    return np.where(z[:, None] < 0, -upward[:, [0, 2, 1]], upward)
