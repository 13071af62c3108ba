"""Upper bounds on every feature's score statistic U^2/V, in float32, for shortlisting.

U is one matrix product of null residuals and features. V is bounded below: an event adds at
least 1/Y times the sum of squares within any set of training patients that is wholly at risk,
and the sets are a few nested bands of the longest-followed. Rounding and imputation get slack.
"""

import numpy as np

from survalid.arrays import Floats32, Ints
from survalid.jit import kernel, simd_kernel
from survalid.signatures.features import ROUNDOFF, WIDTH, Features, aligned
from survalid.signatures.null_model import BANDS, NullModels

# (u + s)^2 <= (1 + e) u^2 + (1 + 1/e) s^2 spares a square root; e also covers the last roundings.
_EXCESS = 1e-3
_TINY = np.float32(1e-20)
_CONSTANT = np.float32(-1.0)


@kernel
def score_bounds(
    features: Features, fold: Ints, null: NullModels, orders: Ints, bounds: Floats32
) -> None:
    """Fill `bounds`, tiles x (orders * folds) x WIDTH. Padding and constant features get -1."""
    (folds, n), count = null.residual.shape, len(orders)
    residuals = np.zeros((count * folds, features.high.shape[1]), np.float32)
    for b in range(count):
        for k in range(folds):
            for i in range(n):
                residuals[b * folds + k, np.uint64(orders[b, i])] = null.residual[k, i]
    # For each fold: the slack of U^2 and of V for each unit of energy, then the largest residual.
    slack, error = np.zeros((folds, 3), np.float32), (n + folds + 4) * ROUNDOFF
    for k in range(folds):
        length, hazard, largest = 0.0, 0.0, 0.0
        for i in range(n):
            length += null.residual[k, i] ** 2
            largest = max(largest, max(abs(null.residual[k, i]), null.expected[k, i]))
        for band in range(1, BANDS + 1):
            # Sums over all of a band, less those of one fold, err by more when few patients train.
            spare = (n - null.starts[band]) / max(null.band_size[k, band], 1.0)
            hazard += null.band_hazard[k, band] * (1.0 + spare)
        slack[k, 0] = 2.0 / _EXCESS * error * error * length
        slack[k, 1], slack[k, 2] = 4.0 * error * hazard, largest
    sums = aligned((folds + 2) * 2 * WIDTH).reshape((folds + 2, 2, WIDTH))
    variance, fours = aligned(folds * WIDTH).reshape((folds, WIDTH)), _in_fours(fold, null)
    for t in range(len(features.high)):
        tile, energy, missing = features.high[t], features.energy[t], features.missing[t]
        complete = True
        for w in range(WIDTH):
            complete &= missing[w] == 0.0
        np.dot(residuals, tile, bounds[t])
        for b in range(count):
            own = bounds[t, b * folds : (b + 1) * folds]
            _variance_floor(tile, orders[b], fours, null, 1 if complete else 0, sums, variance)
            if not complete:
                _allow_for_imputation(own, variance, sums, missing, energy, null, slack)
            _ratio(own, variance, energy, slack)


@kernel
def _in_fours(fold: Ints, null: NullModels) -> Ints:
    """Rows of (band, fold, four positions or -1), last band first. Fours save stores to sums."""
    folds, count = len(null.events), 0
    fours = np.full((len(fold) + 1, 6), -1)
    for band in range(BANDS, -1, -1):
        row, filled = np.zeros(folds + 1, np.int64), np.zeros(folds + 1, np.int64)
        for i in range(null.starts[band], null.starts[band + 1]):
            cell = fold[i] if fold[i] >= 0 else folds
            if filled[cell] % 4 == 0:
                row[cell], fours[count, 0], fours[count, 1] = count, band, cell
                count += 1
            fours[row[cell], 2 + filled[cell] % 4] = i
            filled[cell] += 1
    return fours


@simd_kernel
def _variance_floor(
    tile: Floats32,
    order: Ints,
    fours: Ints,
    null: NullModels,
    last_band: int,
    sums: Floats32,
    variance: Floats32,
) -> None:
    """`sums` ends with each fold's sum and sum of squares in the last band, and then everyone's."""
    folds, zero = len(variance), np.float32(0.0)
    for k in range(folds + 2):
        for w in range(WIDTH):
            sums[k, 0, w] = sums[k, 1, w] = zero
    for k in range(folds):
        for w in range(WIDTH):
            variance[k, w] = zero
    total, g = folds + 1, 0
    for band in range(BANDS, last_band - 1, -1):
        while fours[g, 0] == band:
            cell, four = fours[g, 1], (fours[g, 2], fours[g, 3], fours[g, 4], fours[g, 5])
            a, b, c, d = order[four[0]], order[four[1]], order[four[2]], order[four[3]]
            has_b, has_c = np.float32(four[1] >= 0), np.float32(four[2] >= 0)
            has_d, g = np.float32(four[3] >= 0), g + 1
            for w in range(WIDTH):
                xa, xb = tile[a, w], has_b * tile[b, w]
                xc, xd = has_c * tile[c, w], has_d * tile[d, w]
                linear, squares = xa + xb + xc + xd, xa * xa + xb * xb + xc * xc + xd * xd
                sums[cell, 0, w] += linear
                sums[cell, 1, w] += squares
                sums[total, 0, w] += linear
                sums[total, 1, w] += squares
        for k in range(folds):
            hazard = np.float32(null.band_hazard[k, band])
            inverse = np.float32(1.0 / max(null.band_size[k, band], 1.0))
            for w in range(WIDTH):
                linear = sums[total, 0, w] - sums[k, 0, w]
                squares = sums[total, 1, w] - sums[k, 1, w]
                variance[k, w] += hazard * (squares - linear * linear * inverse)


@simd_kernel
def _allow_for_imputation(
    u: Floats32,
    variance: Floats32,
    sums: Floats32,
    missing: Floats32,
    energy: Floats32,
    null: NullModels,
    slack: Floats32,
) -> None:
    """The tile holds 0 where the fold imputes its own mean. U is linear and root V a seminorm."""
    zero, margin = np.float32(0.0), np.float32(1e-3)
    for k in range(len(u)):
        size, rounding, largest = np.float32(null.band_size[k, 0]), slack[k, 1], slack[k, 2]
        for w in range(WIDTH):
            seen = max(size - missing[w], np.float32(1.0))
            mean = abs(sums[len(u) + 1, 0, w] - sums[k, 0, w]) / seen + margin
            u[k, w] = abs(u[k, w]) + mean * missing[w] * largest
            root = np.sqrt(max(variance[k, w] - rounding * energy[w], zero))
            root = max(root - mean * np.sqrt(missing[w] * largest), zero)
            variance[k, w] = root * root


@simd_kernel
def _ratio(u: Floats32, variance: Floats32, energy: Floats32, slack: Floats32) -> None:
    growth = np.float32(1.0 + 2.0 * _EXCESS)
    for k in range(len(u)):
        above, below = slack[k, 0], slack[k, 1]
        for w in range(WIDTH):
            top = growth * u[k, w] * u[k, w] + above * energy[w]
            bound = top / max(variance[k, w] - below * energy[w], _TINY)
            u[k, w] = bound if energy[w] > 0.0 else _CONSTANT
