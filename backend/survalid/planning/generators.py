"""Ways to draw new patients' features: from a pilot, or in synthetic blocks."""

from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from survalid.arrays import Floats, Floats32, Ints
from survalid.jit import kernel, simd_kernel
from survalid.planning.pilot import Pilot, quantiles
from survalid.signatures.features import WIDTH, empty_tiles, tile_count

# The latent normal is looked up in a table of pilot ranks with this many steps in each SD.
_STEPS, _REACH = 1024, 4
_LEAST_OWN_VARIANCE = 0.02


class Generator(Protocol):
    """A population. Features are drawn standardised; a constant one has `scale` 0."""

    centre: Floats
    scale: Floats

    def draw(self, patients: int, prognostic: Ints, rng: np.random.Generator) -> Floats32:
        """One cohort, in the tiles of `Features`."""


class Factor:
    """Normal factors and noise with the pilot's correlation, mapped through its own quantiles.

    With `independent` there are no factors, and only each feature's distribution is kept.
    """

    def __init__(self, pilot: Pilot, *, independent: bool = False) -> None:
        self.centre, self.scale = pilot.centre, pilot.scale
        weights = np.zeros((0, pilot.patients)) if independent else _factor_weights(pilot)
        self.factors = len(weights)
        self._loadings = np.empty((len(pilot.tiles), self.factors, WIDTH), np.float32)
        self._quantiles = np.empty_like(pilot.tiles)
        for t, tile in enumerate(pilot.tiles):
            self._loadings[t], self._quantiles[t] = weights @ np.nan_to_num(tile), quantiles(tile)
        shared = np.einsum("tkw,tkw->tw", self._loadings, self._loadings)
        own = np.maximum(1 - shared, _LEAST_OWN_VARIANCE)
        steps = _STEPS / np.sqrt(shared + own)
        self._loadings *= steps[:, None]
        self._noise = np.sqrt(own) * steps
        latent = (np.arange(2 * _REACH * _STEPS) + 0.5) / _STEPS - _REACH
        self._ranks = (ndtr(latent) * pilot.patients).astype(np.uint32) * np.uint32(WIDTH)

    def draw(self, patients: int, prognostic: Ints, rng: np.random.Generator) -> Floats32:
        scores = rng.standard_normal((patients, self.factors), np.float32)
        tiles = empty_tiles(len(self._loadings), patients)
        for t, tile in enumerate(tiles):
            np.matmul(scores, self._loadings[t], out=tile)
            bits, values = random_bits(patients, rng), self._quantiles[t].reshape(-1)
            _add_noise_and_map(tile, self._noise[t], bits, _normals(), self._ranks, values)
        return tiles


def _factor_weights(pilot: Pilot) -> Floats:
    """Factors x pilot patients, such that weights @ the pilot gives the loadings."""
    n, p = pilot.patients, int(np.count_nonzero(pilot.scale))
    rank, (eigenvalues, vectors) = min(n - 1, p), _components(pilot)
    eigenvalues = eigenvalues[:rank]
    # Pure noise reaches this multiple of its mean eigenvalue, whichever of n and p is larger.
    edge = (1 + np.sqrt(rank / max(n - 1, p))) ** 2
    kept = 0
    while kept < min(n // 2, rank - 1) and eigenvalues[kept] > max(
        edge * eigenvalues[kept:].mean(), 1e-6
    ):
        kept += 1
    large, vectors = eigenvalues[:kept], vectors[:kept]
    noise = eigenvalues[kept:].mean() if kept else 0.0
    # A component's direction is well known when features are few, and so is shrunk less.
    variance = (large - noise) * (large - noise * min(p / (n - 1), 1)) / large
    # LAPACK leaves signs open, and a seed must mean the same everywhere.
    sign = np.sign(vectors[np.arange(kept), np.abs(vectors).argmax(axis=1)])
    weights: Floats = vectors * (sign * np.sqrt(variance / (n * large)))[:, None]
    return weights


def _components(pilot: Pilot) -> tuple[Floats, Floats]:
    """(principal variances in falling order, components x patients of unit length)."""
    n, tiles = pilot.patients, (np.nan_to_num(tile).astype(np.float64) for tile in pilot.tiles)
    if 2 * len(pilot.tiles) * WIDTH < n:  # the patients' Gram matrix would be needlessly large
        vectors, sizes, _ = np.linalg.svd(np.hstack(list(tiles)), full_matrices=False)
        return sizes**2 / n, vectors.T
    gram = np.zeros((n, n))
    for z in tiles:
        gram += z @ z.T
    sizes, vectors = np.linalg.eigh(gram)
    return sizes[::-1] / n, vectors.T[::-1]


class Multiplier:
    """Pang and Jung's equation 1: a pilot patient's features, all times one normal number."""

    def __init__(self, pilot: Pilot) -> None:
        self.centre, self.scale, self._tiles = pilot.centre, pilot.scale, np.nan_to_num(pilot.tiles)

    def draw(self, patients: int, prognostic: Ints, rng: np.random.Generator) -> Floats32:
        tiles, donors = empty_tiles(len(self._tiles), patients), self._tiles.shape[1]
        self._tiles.take(rng.integers(donors, size=patients), axis=1, out=tiles, mode="clip")
        tiles *= rng.standard_normal((patients, 1), np.float32)
        return tiles


class Blocks:
    """Standard normal features in independent AR(1) blocks."""

    def __init__(self, features: int, block: int, rho: float) -> None:
        self.centre, self.scale = np.zeros(features), np.ones(features)
        index = np.arange(tile_count(features) * WIDTH).reshape(-1, WIDTH)
        follows = (index % block > 0) & (index < features)
        self._carried = np.where(follows, rho, 0).astype(np.float32)
        self._fresh = np.sqrt(1 - self._carried**2) * (index < features)

    def draw(self, patients: int, prognostic: Ints, rng: np.random.Generator) -> Floats32:
        tiles = empty_tiles(len(self._fresh), patients)
        for tile in tiles:
            _normals().take(random_bits(patients, rng), out=tile, mode="clip")
        # The table ends at 4.3 SD, which would trim the hazards of the highest-risk patients.
        exact = rng.standard_normal((len(prognostic), patients))
        tiles[prognostic // WIDTH, :, prognostic % WIDTH] = exact
        _autoregress(tiles, self._carried, self._fresh)
        return tiles


def random_bits(patients: int, rng: np.random.Generator) -> NDArray[np.uint16]:
    """Sixteen bits for each value of a tile, at a quarter of the cost of a full draw."""
    return rng.bit_generator.random_raw((patients, WIDTH // 4)).view(np.uint16)


@cache
def _normals() -> Floats32:
    table: Floats32 = ndtri((np.arange(2**16) + 0.5) / 2**16).astype(np.float32)
    return table


@simd_kernel
def _add_noise_and_map(
    tile: Floats32,
    noise: Floats32,
    bits: NDArray[np.uint16],
    normals: Floats32,
    ranks: NDArray[np.uint32],
    values: Floats32,
) -> None:
    middle, last = np.float32(_REACH * _STEPS), np.float32(2 * _REACH * _STEPS - 1)
    drawn, step = np.empty(WIDTH, np.float32), np.empty(WIDTH, np.uint32)
    for i in range(len(tile)):
        # Three loops, so that the arithmetic vectorises between the table look-ups.
        for w in range(WIDTH):
            drawn[w] = normals[bits[i, w]]
        for w in range(WIDTH):
            latent = tile[i, w] + noise[w] * drawn[w] + middle
            step[w] = np.int32(min(max(latent, np.float32(0.0)), last))
        for w in range(WIDTH):
            tile[i, w] = values[np.uint64(ranks[step[w]]) + np.uint64(w)]


@kernel
def _autoregress(tiles: Floats32, carried: Floats32, fresh: Floats32) -> None:
    previous = np.zeros(tiles.shape[1], np.float32)
    for t in range(len(tiles)):
        for i in range(tiles.shape[1]):
            value = previous[i]
            for w in range(WIDTH):
                value = carried[t, w] * value + fresh[t, w] * tiles[t, i, w]
                tiles[t, i, w] = value
            previous[i] = value
