"""Permutations in which the features keep their tie to the covariates, and lose any other."""

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.signatures.features import WIDTH, Features, energies


class Residuals:
    """Features as their least-squares fit on the covariates, plus residuals that can be shuffled.

    `covariates` is rows x patients, in the order of the features' own rows.
    """

    def __init__(self, features: Features, covariates: Floats) -> None:
        centred = covariates - covariates.mean(axis=1, keepdims=True)
        spread = centred.std(axis=1, keepdims=True)
        axes, sizes, _ = np.linalg.svd((centred / np.where(spread, spread, 1)).T, False)
        self._features, self._axes = features, axes[:, sizes > 1e-8 * sizes[0]]
        self._loadings = np.empty((len(features.high), self._axes.shape[1], WIDTH))
        for t, loadings in enumerate(self._loadings):
            values = self._tile(t)
            absent = np.isnan(values)
            loadings[:] = self._axes.T @ np.where(absent, 0.0, values)
            for w in np.flatnonzero(absent.any(axis=0)):
                seen = ~absent[:, w]
                design = np.column_stack([self._axes[seen], np.ones(seen.sum())])
                loadings[:, w] = np.linalg.lstsq(design, values[seen, w])[0][:-1]

    def _tile(self, t: int) -> Floats:
        values: Floats = self._features.high[t].astype(np.float64) + self._features.low[t]
        return values

    def shuffled(self, order: Ints) -> Features:
        """Patient i keeps their own fitted values, and gets the residuals of patient order[i]."""
        features, change = self._features, self._axes - self._axes[order]
        high, low = np.empty_like(features.high), np.empty_like(features.low)
        for t, loadings in enumerate(self._loadings):
            values = self._tile(t)[order] + change @ loadings
            high[t] = np.nan_to_num(values) if features.missing[t].any() else values
            low[t] = values - high[t]
        return features._replace(high=high, low=low, energy=energies(high))
