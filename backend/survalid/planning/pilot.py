"""A pilot's features, standardised and tiled, as every generator starts from them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from survalid.arrays import Floats, Floats32, Ints
from survalid.signatures.features import WIDTH, tile_count

Rows = Callable[[slice | Ints], Floats]
"""Reads some features x patients, with NaN for missing."""


@dataclass(frozen=True)
class Pilot:
    """`tiles` is laid out as in `Features`, but with NaN for missing. A constant has scale 0."""

    tiles: Floats32
    centre: Floats
    scale: Floats

    @property
    def patients(self) -> int:
        return int(self.tiles.shape[1])


def standard_scores(values: Floats) -> tuple[Floats, Floats, Floats]:
    """(z, mean, SD) of each row. Missing values stay NaN, and a constant row is all 0."""
    absent = np.isnan(values)
    origin = np.nan_to_num(np.fmax.reduce(values, axis=1))
    seen = np.maximum(values.shape[1] - absent.sum(axis=1), 1)
    z = np.where(absent, 0.0, values - origin[:, None])
    mean = z.sum(axis=1) / seen
    z -= np.where(absent, 0.0, mean[:, None])
    scale = np.sqrt(np.einsum("ji,ji->j", z, z) / seen)
    z /= np.where(scale > 0, scale, 1.0)[:, None]
    z[absent & (scale > 0)[:, None]] = np.nan
    return z, origin + mean, scale


def read_pilot(rows: Rows, features: int, patients: Ints) -> Pilot:
    """The pilot made of these `patients`."""
    tiles = np.zeros((tile_count(features), len(patients), WIDTH), np.float32)
    centre, scale = np.empty(features), np.empty(features)
    for t, tile in enumerate(tiles):
        part = slice(t * WIDTH, (t + 1) * WIDTH)
        z, centre[part], scale[part] = standard_scores(rows(part)[:, patients])
        tile[:, : len(z)] = z.T
    return Pilot(tiles, centre, scale)


def quantiles(tile: Floats32) -> Floats32:
    """Each feature's observed values in ascending order, stretched over any that are missing."""
    ordered, n = np.sort(tile, axis=0), len(tile)
    if not np.isnan(ordered[-1]).any():
        return ordered
    seen = n - np.isnan(tile).sum(axis=0)
    rank = ((np.arange(n)[:, None] + 0.5) * seen / n).astype(np.int64)
    return np.take_along_axis(ordered, rank, axis=0)
