"""Passes over many features in float64, a tile's width of them at a time."""

import math

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.jit import simd_kernel
from survalid.signatures.features import WIDTH, Features


@simd_kernel
def load(features: Features, chosen: Ints, rows: Ints, held_out: int, x: Floats) -> None:
    """Fill x, `rows` x up to WIDTH rising features, less the last patient's value. What is missing
    is imputed from all but the first `held_out` rows."""
    high, low, width = features.high, features.low, len(chosen)
    t, origin, incomplete = chosen[0] // WIDTH, np.zeros(WIDTH), False
    for w in range(width):
        tile, lane = chosen[w] // WIDTH, chosen[w] % WIDTH
        if features.missing[tile, lane]:
            incomplete = True
        else:
            origin[w] = high[tile, rows[-1], lane]
            origin[w] += low[tile, rows[-1], lane] if len(low) else 0.0
    whole = chosen[0] == t * WIDTH and chosen[-1] == chosen[0] + width - 1
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        if whole and len(low):
            for w in range(width):
                x[i, w] = np.float64(high[t, row, w]) + low[t, row, w] - origin[w]
        elif whole:
            for w in range(width):
                x[i, w] = high[t, row, w] - origin[w]
        else:
            for w in range(width):
                block, place = divmod(np.uint64(chosen[w]), np.uint64(WIDTH))
                value = np.float64(high[block, row, place])
                x[i, w] = value + (low[block, row, place] if len(low) else 0.0) - origin[w]
    if incomplete:
        _impute(x, width, held_out)


@simd_kernel
def _impute(x: Floats, width: int, held_out: int) -> None:
    """As `features.impute`, for all columns at once, and then less the last row."""
    fill, total, seen = np.zeros(WIDTH), np.zeros(WIDTH), np.zeros(WIDTH)
    for i in range(held_out, len(x)):
        for w in range(width):
            value, first = x[i, w], fill[w]
            known = not np.isnan(value)
            fill[w] = first = value if known & (seen[w] == 0.0) else first
            total[w] += value - first if known else 0.0
            seen[w] += known
    origin = np.zeros(WIDTH)
    for w in range(width):
        fill[w] += total[w] / max(seen[w], 1.0)
        origin[w] = fill[w] if np.isnan(x[-1, w]) else x[-1, w]
    for i in range(len(x)):
        for w in range(width):
            value, instead = x[i, w], fill[w]
            x[i, w] = (instead if np.isnan(value) else value) - origin[w]


@simd_kernel
def spreads(features: Features, chosen: Ints, rows: Ints) -> Floats:
    """The rising `chosen` features' SDs over `rows`, once imputed; exactly 0 if constant."""
    n = len(rows)
    out, x = np.empty(len(chosen)), np.zeros((n, WIDTH))
    for start in range(0, len(chosen), WIDTH):
        some = chosen[start : start + WIDTH]
        load(features, some, rows, 0, x)
        total, squares = np.zeros(WIDTH), np.zeros(WIDTH)
        for i in range(n):
            for w in range(len(some)):
                total[w] += x[i, w]
                squares[w] += x[i, w] * x[i, w]
        for w in range(len(some)):
            out[start + w] = math.sqrt(max(squares[w] / n - (total[w] / n) ** 2, 0.0))
    return out
