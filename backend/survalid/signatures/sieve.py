"""Float32 ceilings on every feature's score and likelihood-ratio tests against the null model.

They only spare the exact tests: a feature that cannot be bounded gets infinity.
"""

import numpy as np

from survalid.arrays import Floats32, Ints
from survalid.jit import simd_kernel
from survalid.signatures.features import ROUNDOFF, WIDTH, Features
from survalid.signatures.gain_kernels import ceiling
from survalid.survival.cox import hazards
from survalid.survival.outcome import RiskSets, accrued

# The means of risk sets smaller than this share stray far, and so are left out of the bound.
_SMALL = 0.08


@simd_kernel
def extremes(tiles: Floats32) -> Floats32:
    """Tiles x (the most that a feature lies below 0, and above) x WIDTH."""
    out = np.zeros((len(tiles), 2, WIDTH), np.float32)
    for t in range(len(tiles)):
        for i in range(tiles.shape[1]):
            for w in range(WIDTH):
                out[t, 0, w] = max(out[t, 0, w], -tiles[t, i, w])
                out[t, 1, w] = max(out[t, 1, w], tiles[t, i, w])
    return out


@simd_kernel
def sieve(
    features: Features, start: int, reach: Floats32, rows: Ints, sets: RiskSets, ratio: bool
) -> Floats32:
    """Ceilings for the tiles from `start` whose `extremes` are `reach`; -1 for a constant.

    They bound the score chi-square, or with `ratio` the likelihood ratio's as well.
    """
    n, events, first, tied = len(rows), len(sets.first), sets.first, sets.tied
    inverse = hazards(np.zeros(n), sets)[2]
    counted, expected = np.zeros(events), np.empty(n)
    for e in range(events):
        counted[e] = inverse[e] if inverse[e] * n * _SMALL < 1.0 else 0.0
    accrued(sets, counted, expected)
    out, rounding = np.empty((len(reach), WIDTH), np.float32), (2 * n + 8) * ROUNDOFF
    for t in range(len(reach)):
        tile, waiting = features.high[start + t], n
        total, later = np.zeros(WIDTH, np.float32), np.zeros(WIDTH, np.float32)
        score, peak = np.zeros(WIDTH, np.float32), np.zeros(WIDTH, np.float32)
        squares, between = np.zeros(WIDTH, np.float32), np.zeros(WIDTH, np.float32)
        for e in range(events - 1, -1, -1):
            while waiting > first[e]:
                if tied[e] > 1 and waiting == first[e] + tied[e]:
                    for w in range(WIDTH):
                        later[w] = total[w]
                waiting -= 1
                i, share = np.uint64(rows[waiting]), np.float32(expected[waiting])
                for w in range(WIDTH):
                    x = tile[i, w]
                    total[w] += x
                    squares[w] += share * x * x
            i, counts = np.uint64(rows[sets.position[e]]), np.float32(counted[e] > 0.0)
            whole = np.float32((1.0 - sets.share[e]) * inverse[e])
            rest = np.float32(sets.share[e] * inverse[e])
            for w in range(WIDTH):
                mean = whole * total[w] + rest * later[w]
                score[w] += tile[i, w] - mean
                between[w] += counts * mean * mean
                peak[w] = max(peak[w], counts * abs(mean))
        energy, missing = features.energy[start + t], features.missing[start + t]
        for w in range(WIDTH):
            largest = max(reach[t, 0, w], reach[t, 1, w])
            u = abs(score[w]) + 2.0 * rounding * events * largest
            v = squares[w] * (1.0 - 3.0 * rounding) - between[w]
            farthest = reach[t, 0, w] if score[w] > 0.0 else reach[t, 1, w]
            # Rounding may have changed the sign of a tiny score.
            farthest = farthest if u < 2.0 * abs(score[w]) else largest
            tilt = u / v * (farthest + peak[w] + rounding * largest) if ratio else 0.0
            bound = 1.001 * ceiling(u * u / v, tilt) if v > 0.0 and missing[w] == 0.0 else np.inf
            out[t, w] = bound if energy[w] > 0.0 else -1.0
    return out
