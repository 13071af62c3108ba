"""A feature matrix laid out for screening: standardised, in float32 tiles that fit the cache."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from survalid.arrays import Floats, Floats32, Ints
from survalid.jit import kernel, simd_kernel

WIDTH = 256
ROUNDOFF = 2.0**-24  # of float32


class Features(NamedTuple):
    """Feature j of patient i is `high[j // WIDTH, i, j % WIDTH]` plus the same entry of `low`.

    Shortlisting reads `high` alone, where a missing value is 0. Whatever decides or is reported
    reads the sum, which holds 48 bits and is NaN where missing. Simulated values are exactly
    float32, so their `low` has no tiles.
    """

    high: Floats32
    low: Floats32
    energy: Floats32  # tiles x WIDTH: each feature's sum of squares, or 0 if it is constant
    missing: Floats32  # tiles x WIDTH: how many of its values are missing
    centre: Floats  # the measured value is centre + scale * the stored one
    scale: Floats

    @property
    def patients(self) -> int:
        return int(self.high.shape[1])

    @property
    def size(self) -> int:
        return len(self.scale)


def tile_count(features: int) -> int:
    """Tiles that hold this many features. The last is padded with zeros."""
    return -(-features // WIDTH)


@kernel
def aligned(size: int) -> Floats32:
    """Uninitialised values that start on a cache line, so that no vector straddles two."""
    spare = np.empty(size + 16, np.float32)
    start = -np.int64(spare.ctypes.data) % 64 // 4
    return spare[start : start + size]


def empty_tiles(tiles: int, patients: int) -> Floats32:
    """Room for a cohort."""
    return aligned(tiles * patients * WIDTH).reshape(tiles, patients, WIDTH)


def standardise(values: NDArray[Any]) -> Features:
    """Lay out features x patients: floats with NaN, or genotypes with a negative call, missing.

    Scaling by the whole cohort leaks nothing: models rescale by their training patients.
    """
    p, n = values.shape
    high, low = empty_tiles(tile_count(p), n), empty_tiles(tile_count(p), n)
    high[-1:] = low[-1:] = 0
    missing = np.zeros((len(high), WIDTH), np.float32)
    centre, scale = np.empty(p), np.empty(p)
    for t in range(len(high)):
        part = slice(t * WIDTH, (t + 1) * WIDTH)
        block = np.array(values[part], dtype=np.float64, order="C")
        if values.dtype == np.int8:
            block[block < 0] = np.nan
        _fill(block, high[t], low[t], missing[t], centre[part], scale[part])
    return Features(high, low, energies(high), missing, centre, scale)


def simulated(tiles: Floats32, features: int) -> Features:
    """Complete values that were drawn straight into tiles, on a scale of about 1."""
    energy = energies(tiles)
    ones = np.ones(features)
    return Features(tiles, tiles[:0], energy, np.zeros_like(energy), np.zeros(features), ones)


@simd_kernel
def _fill(
    block: Floats, high: Floats32, low: Floats32, missing: Floats32, centre: Floats, scale: Floats
) -> None:
    for w in range(len(block)):
        row, origin, absent, total, squares = block[w], np.nan, 0, 0.0, 0.0
        for value in row:
            if not np.isnan(value):
                origin = value
                break
        # Measured from one of its own values, a constant feature has exactly no spread.
        for i in range(len(row)):
            row[i] -= origin
            absent += np.isnan(row[i])
            total += 0.0 if np.isnan(row[i]) else row[i]
        seen = max(len(row) - absent, 1)
        for i in range(len(row)):
            row[i] -= total / seen
            squares += 0.0 if np.isnan(row[i]) else row[i] * row[i]
        missing[w] = absent
        centre[w] = origin + total / seen if absent < len(row) else 0.0
        scale[w] = np.sqrt(squares / seen) if squares > 0.0 else 1.0
    for i in range(block.shape[1]):
        for w in range(len(block)):
            value = block[w, i] / scale[w]
            high[i, w] = 0.0 if np.isnan(value) else value
            low[i, w] = value - high[i, w]


@simd_kernel
def energies(tiles: Floats32) -> Floats32:
    """`Features.energy` of these tiles."""
    energy = np.zeros((len(tiles), WIDTH), np.float32)
    for t in range(len(tiles)):
        squares, spread = energy[t], np.zeros(WIDTH, np.float32)
        for i in range(tiles.shape[1]):
            for w in range(WIDTH):
                squares[w] += tiles[t, i, w] * tiles[t, i, w]
                spread[w] += abs(tiles[t, i, w] - tiles[t, 0, w])
        for w in range(WIDTH):
            if spread[w] == 0.0:
                squares[w] = 0.0
    return energy


@kernel
def columns(features: Features, chosen: Ints, order: Ints, training: Ints) -> Floats:
    """The `chosen` features x patients in `order`, imputed by their mean over `training`.

    `training` holds positions in `order`. A chosen feature of -1 is padding, and gives zeros.
    """
    high, low = features.high, features.low
    x = np.zeros((len(chosen), len(order)))
    for a in range(len(chosen)):
        if chosen[a] < 0:
            continue
        t, w = chosen[a] // WIDTH, chosen[a] % WIDTH
        for i in range(len(order)):
            x[a, i] = high[t, np.uint64(order[i]), w]
        if len(low):
            for i in range(len(order)):
                x[a, i] += low[t, np.uint64(order[i]), w]
        if features.missing[t, w]:
            impute(x[a], training)
    return x


@kernel
def impute(values: Floats, training: Ints) -> None:
    """Replace each NaN by the mean of the `training` positions, or by 0 if those are all NaN."""
    origin, total, seen = 0.0, 0.0, 0
    for i in training:
        if not np.isnan(values[i]):
            # Summing differences keeps a feature that is constant in training exactly constant.
            origin = origin if seen else values[i]
            total += values[i] - origin
            seen += 1
    for i in range(len(values)):
        if np.isnan(values[i]):
            values[i] = origin + total / max(seen, 1)
