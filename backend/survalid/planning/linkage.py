"""New genotypes as mosaics of the pilot's, which keeps allele frequencies and local linkage."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

from survalid.arrays import Bools, Floats32, Ints
from survalid.jit import kernel
from survalid.planning.generators import random_bits
from survalid.planning.pilot import Pilot
from survalid.signatures.features import WIDTH, empty_tiles

_WINDOW = 10
# Even within a linked run a patient changes donor now and then. Otherwise a genome that is linked
# from end to end would only resample the pilot, whose few patients offer little noise to screen.
_SWITCH_RATE = 0.01


class Linkage:
    """Each patient copies a pilot donor along the SNPs, and draws another where linkage ends."""

    def __init__(self, pilot: Pilot) -> None:
        self.centre, self.scale = pilot.centre, pilot.scale
        self._switch = np.where(_linked(pilot), _SWITCH_RATE * 2**16, 2**16).astype(np.uint32)
        self._donors = pilot.tiles

    def draw(self, patients: int, prognostic: Ints, rng: np.random.Generator) -> Floats32:
        tiles = empty_tiles(len(self._donors), patients)
        donor = np.zeros(patients, np.uint64)
        for t, tile in enumerate(tiles):
            _copy(tile, self._donors[t], self._switch[t], random_bits(2 * patients, rng), donor)
        return tiles


def _linked(pilot: Pilot) -> Bools:
    """Tiles x WIDTH: whether some pair of nearby SNPs is correlated across the gap before this."""
    lags = np.arange(1, _WINDOW + 1)
    # Distant pairs are many and seldom linked, so they need stronger evidence.
    needed = np.sqrt(chdtri(1, 0.03 / lags**2) * pilot.patients)
    linked = np.zeros(_WINDOW + len(pilot.tiles) * WIDTH, np.bool_)
    z = np.zeros((pilot.patients, _WINDOW + WIDTH), np.float32)
    for t, tile in enumerate(pilot.tiles):
        z = np.hstack([z[:, -_WINDOW:], np.nan_to_num(tile)])
        for lag in lags:
            products = np.einsum("iw,iw->w", z[:, _WINDOW:], z[:, _WINDOW - lag : -lag])
            later = np.flatnonzero(np.abs(products) > needed[lag - 1]) + _WINDOW + t * WIDTH
            linked[later[:, None] - np.arange(lag)] = True
    return linked[_WINDOW:].reshape(-1, WIDTH)


@kernel
def _copy(
    tile: Floats32,
    donors: Floats32,
    switch: NDArray[np.uint32],
    bits: NDArray[np.uint16],
    donor: NDArray[np.uint64],
) -> None:
    count, sixteen = np.uint64(len(donors)), np.uint64(16)
    for i in range(len(tile)):
        current = donor[i]
        for w in range(WIDTH):
            drawn = (np.uint64(bits[2 * i, w]) * count) >> sixteen
            current = drawn if bits[2 * i + 1, w] < switch[w] else current
            value = donors[current, w]
            if np.isnan(value):
                # Somebody else's call fills a missing one, so that frequencies are kept.
                other = (np.uint64(bits[2 * i + 1, w]) * count) >> sixteen
                while np.isnan(value):
                    value, other = donors[other, w], (other + np.uint64(1)) % count
            tile[i, w] = value
        donor[i] = current
