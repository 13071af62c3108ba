"""Lasso and elastic net Cox models, with the penalty tuned by inner cross-validation."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from survalid.arrays import Floats, Floats32, Ints
from survalid.jit import simd_kernel
from survalid.signatures.features import ROUNDOFF, WIDTH, Features
from survalid.signatures.penalty_path import PenaltyPath
from survalid.signatures.training_set import Fitted, Model, TrainingSet

# Fifty penalties span two decades. The walk down them ends after this many that do no better.
STEP, _PATIENCE = 0.01 ** (1 / 49), 6
# So few features cost less to fit from the start than to watch.
_FEW = 32


@dataclass(frozen=True)
class ElasticNet(Model):
    """The lasso when `l1_ratio` is 1. A `penalty` takes the place of tuning."""

    l1_ratio: float = 1.0
    penalty: float | None = None
    inner_folds: int = 5

    def fit(self, parts: Sequence[TrainingSet]) -> list[Fitted]:
        """The walks advance together, so that one matrix product gives every slope of them all."""
        walks, fitted = dict(enumerate(map(self._walk, parts))), {}
        asked = {k: next(walk) for k, walk in walks.items()}
        while asked:
            slopes = np.matmul(np.concatenate(list(asked.values())), parts[0].features.high)
            start = 0
            for k, residuals in list(asked.items()):
                try:
                    asked[k] = walks[k].send((slopes, start))
                except StopIteration as end:
                    fitted[k] = end.value
                    del asked[k]
                start += len(residuals)
        return [fitted[k] for k in range(len(parts))]

    def _walk(self, part: TrainingSet) -> Generator[Floats32, tuple[Floats32, int], Fitted]:
        """Yields residuals, and is sent their products with every feature, from a given row on.

        Only a working set of features is fitted. One joins when its slope may be near the
        penalty, and a fit stands once no slope outside the set can reach it.
        """
        path = PenaltyPath(part, None if self.penalty else self.inner_folds, self.l1_ratio)
        chosen, factors = np.empty(0, np.int64), np.empty(0)
        outside = np.zeros(part.features.size)  # the SD of those that may still join
        outside[part.candidates] = part.spread[part.candidates]
        fills = part.imputed_values()

        def admit(joining: Ints) -> None:
            nonlocal chosen, factors
            x, factor = part.standardised(part.columns(joining))
            # The lasso could split an effect between identical features in any way.
            new = _distinct(part.own(x)) if self.l1_ratio == 1 else slice(None)
            path.extend(x[new])
            chosen, factors = np.append(chosen, joining[new]), np.append(factors, factor[new])
            outside[joining] = 0.0

        null = path.solve(0.0)
        residuals = _by_row(part, null)
        slopes, row = yield residuals
        last = row + len(residuals) - 1
        steepest = _steepest(
            part, null[-1], _reach(part.features, slopes, last, residuals[-1:], outside, fills)
        )
        reach = _reach(part.features, slopes, row, residuals, outside, fills)
        if 0 < np.count_nonzero(outside) <= _FEW:
            admit(np.flatnonzero(outside))
        for penalty in self._penalties(part, steepest / self.l1_ratio):
            level = penalty * self.l1_ratio
            while outside.any():
                # Tibshirani's strong rule: slopes seldom move faster than the penalty does.
                if len(joining := np.flatnonzero(reach >= level * (2 - 1 / STEP))):
                    admit(joining)
                residuals = _by_row(part, path.solve(penalty))
                slopes, row = yield residuals
                reach = _reach(part.features, slopes, row, residuals, outside, fills)
                if reach.max() < level:
                    break
            else:
                path.solve(penalty)
            if path.judge(penalty) >= _PATIENCE:
                break
        risk, beta, covariates, status = path.finish()
        ranked = np.lexsort((chosen, -np.abs(beta)))[: np.count_nonzero(beta)]
        return Fitted(risk, chosen[ranked], (beta * factors)[ranked], covariates, status)

    def _penalties(self, part: TrainingSet, largest: float) -> Floats:
        """From `largest`, the least that keeps every feature out."""
        if self.penalty:
            steps = np.log(self.penalty / max(largest, self.penalty)) / np.log(STEP)
            return np.append(largest * STEP ** np.arange(1, steps), self.penalty)
        wide = len(part.candidates) >= len(part.rows)
        return np.array([max(largest, 1e-12) * STEP**k for k in range(50 if wide else 99)])

    def seconds_each(self, patients: int, features: int) -> float:
        members = 1 if self.penalty else self.inner_folds + 1
        step = 1e-4 + members * (patients * (features + 256) * 5e-11 + patients * 2e-7)
        return patients * features * 7e-10 + (_PATIENCE + 4) * step / math.sqrt(self.l1_ratio)


def _by_row(part: TrainingSet, residuals: list[Floats]) -> Floats32:
    """Residuals of all patients, rearranged to suit the rows of the features."""
    rearranged = np.zeros((len(residuals), part.features.patients), np.float32)
    rearranged[:, part.order] = residuals
    return rearranged


def _distinct(x: Floats) -> Ints:
    """The first of each set of standardised rows that are equal but for sign, told apart by two
    arbitrary projections."""
    marks = np.abs(x @ np.sin(np.outer(np.arange(x.shape[1]) ** 2, [1.0, 2.0]))).round(8)
    return np.sort(np.unique(marks[:, 0] + 1j * marks[:, 1], return_index=True)[1])


def _steepest(part: TrainingSet, residual: Floats, reach: Floats) -> float:
    """The largest standardised slope of any feature, in float64, given a ceiling on each."""

    def exactly(chosen: Ints) -> float:
        x = part.standardised(part.columns(chosen))[0]
        return float(np.abs(x @ residual).max(initial=0.0))

    if not reach.any():
        return 0.0
    return exactly(np.flatnonzero(reach >= max(exactly(np.array([reach.argmax()])), 1e-300)))


@simd_kernel
def _reach(
    features: Features, products: Floats32, row: int, residuals: Floats32, sd: Floats, fills: Floats
) -> Floats:
    """The most that each feature's standardised slope can be under any of the `residuals`, or 0
    where its `sd` is 0.

    `products`, tiles x rows x WIDTH, holds residuals @ features.high from `row` on. They err by
    float32 rounding, and by reading 0 where a missing value should be imputed by `fills`.
    """
    count, n = residuals.shape
    length, largest = 0.0, 0.0
    for k in range(count):
        squares = 0.0
        for i in range(n):
            squares += residuals[k, i] * residuals[k, i]
            largest = max(largest, abs(residuals[k, i]))
        length = max(length, np.sqrt(squares))
    rounding, reach = (n + 4) * ROUNDOFF * length, np.zeros(len(sd))
    for t in range(len(products)):
        most = np.zeros(WIDTH, np.float32)
        for k in range(count):
            own = products[t, row + k]
            for w in range(WIDTH):
                most[w] = max(most[w], abs(own[w]))
        part = slice(t * WIDTH, (t + 1) * WIDTH)
        energy, missing = features.energy[t], features.missing[t]
        spread, fill, out = sd[part], fills[part], reach[part]
        for w in range(len(spread)):
            error = rounding * np.sqrt(energy[w]) + missing[w] * abs(fill[w]) * largest
            inverse = 1.0 / spread[w] if spread[w] > 0.0 else 0.0
            out[w] = (most[w] + error) * inverse
    return reach
