"""One training set as a model sees it, and the `Learner` that walks a model through them all."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.signatures.blocks import load, spreads
from survalid.signatures.features import WIDTH, Features, columns
from survalid.signatures.pipeline import Fits
from survalid.signatures.splits import Splits, training
from survalid.survival.cox import PLAIN, fit, linear_predictor

# Variances this close, relatively, are equal, as those of genotypes often are.
_VARIANCE_TIE = 1e-9
# Training sets handled together: enough to share each pass over the features.
_AT_ONCE = 16


class Fitted(NamedTuple):
    """One training set's entry in `Fits`."""

    risk: Floats
    selected: Ints
    coefficients: Floats  # of the selected features
    covariate_coefficients: Floats
    status: int


class TrainingSet:
    """The patients outside one fold. "All patients" are those of `splits`, in its order."""

    def __init__(
        self,
        features: Features,
        splits: Splits,
        fold: int,
        order: Ints,
        covariates: Floats,
        keep: float = 1.0,
    ) -> None:
        self.features, self.splits = features, splits
        self.order, self.covariates = order, covariates
        self.positions, self.sets = training(splits, fold)
        self.rows = order[self.positions]
        self.events = len(self.sets.first)
        self._keep = keep

    @cached_property
    def spread(self) -> Floats:
        """Each stored feature's SD in training."""
        return spreads(self.features, np.arange(self.features.size), self.rows)

    @cached_property
    def candidates(self) -> Ints:
        """The features that pass the variance filter, in rising order."""
        if self._keep == 1.0:
            return np.arange(self.features.size)
        measured = self.spread * self.features.scale
        kept = max(1, round(self._keep * len(measured)))
        return np.flatnonzero(
            measured >= np.partition(measured, -kept)[-kept] * (1 - _VARIANCE_TIE)
        )

    def imputed_values(self) -> Floats:
        """What stands in for each feature's missing values, to float32; 0 if it has none."""
        features, trains = self.features, np.zeros(self.features.patients, np.float32)
        fills, trains[self.rows] = np.zeros(features.missing.shape), 1.0
        for t in np.flatnonzero(features.missing.any(axis=1)):
            seen = trains @ ~np.isnan(features.low[t])
            fills[t] = trains @ features.high[t] / np.maximum(seen, 1)
        return fills.ravel()

    def columns(self, chosen: Ints) -> Floats:
        """The `chosen` features x all patients, imputed from training."""
        return columns(self.features, chosen, self.order, self.positions)

    def blocks(self, chosen: Ints) -> Iterator[tuple[Ints, Floats]]:
        """The rising `chosen` features a few at a time, as all patients x features, each shifted
        by a constant. For passes over many features."""
        held_out = np.setdiff1d(np.arange(len(self.order)), self.positions)
        rows = np.append(self.order[held_out], self.rows)
        back, buffer = np.argsort(np.append(held_out, self.positions)), np.zeros((len(rows), WIDTH))
        for start in range(0, len(chosen), WIDTH):
            some = chosen[start : start + WIDTH]
            load(self.features, some, rows, len(held_out), buffer)
            yield some, buffer[back, : len(some)]

    def own(self, x: Floats) -> Floats:
        """The training patients' columns of x."""
        return x.take(self.positions, axis=1)

    def standardised(self, x: Floats) -> tuple[Floats, Floats]:
        """(x with mean 0 and SD 1 in training, what it was multiplied by: 0 for a constant)."""
        x = x - x[:, self.positions[:1]]
        x -= self.own(x).mean(axis=1, keepdims=True)
        spread = np.sqrt((self.own(x) ** 2).mean(axis=1))
        factor = np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > 0)
        return x * factor[:, None], factor

    def inner_splits(self, folds: int) -> Splits:
        """The training patients dealt into folds in turn, the events first and each by time."""
        time, event = self.splits.time[self.positions], self.splits.event[self.positions]
        folds = max(2, min(folds, self.events))
        fold = np.empty(len(time), np.int64)
        fold[np.argsort(~event, kind="stable")] = np.arange(len(time)) % folds
        return Splits(time, event, fold, folds)

    def inner(self, folds: int) -> Iterator["TrainingSet"]:
        """The training sets of an inner cross-validation. They keep this one's variance filter."""
        splits, covariates = self.inner_splits(folds), self.own(self.covariates)
        for k in range(splits.folds):
            part = TrainingSet(self.features, splits, k, self.rows, covariates)
            part.candidates = self.candidates
            yield part

    def cox(self, selected: Ints) -> Fitted:
        """The Cox model of the covariates and the `selected` features."""
        if not len(selected) and not len(self.covariates):  # as in most permutations
            return Fitted(np.zeros(len(self.order)), selected, np.empty(0), np.empty(0), PLAIN)
        return self.cox_of(self.columns(selected), selected)

    def cox_of(self, x: Floats, selected: Ints) -> Fitted:
        """The same for any rows x of all patients. Covariates come first, so they are never the
        ones dropped as repeats."""
        design, count = np.concatenate([self.covariates, x]), len(self.covariates)
        beta, _, status = fit(self.own(design), self.sets, False)
        return Fitted(linear_predictor(design, beta), selected, beta[count:], beta[:count], status)


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    """A `Learner` that works one order at a time.

    `covariates`, rows x sorted patients, are in every model, and their coefficients follow the
    features' in `Fits`. `keep` is the share of features that pass the variance filter.
    """

    covariates: Floats | None = field(default=None, compare=False)
    keep: float = 1.0

    @abstractmethod
    def fit(self, parts: Sequence[TrainingSet]) -> list[Fitted]:
        """A model for each of some training sets."""

    @abstractmethod
    def seconds_each(self, patients: int, features: int) -> float:
        """The rough cost of one training set."""

    @property
    def covariate_count(self) -> int:
        return 0 if self.covariates is None else len(self.covariates)

    @property
    def least_events(self) -> int:
        return 3 + self.covariate_count

    def seconds(self, patients: int, features: int, folds: int) -> float:
        filtering = 0.0 if self.keep == 1.0 else 8e-10 * patients * features
        return folds * (5e-5 + filtering + self.seconds_each(patients, features))

    def parts(self, features: Features, splits: Splits, order: Ints) -> Iterator[list[TrainingSet]]:
        """The training sets of one order, a few at a time."""
        covariates = np.empty((0, len(order))) if self.covariates is None else self.covariates
        for first in range(0, splits.folds, _AT_ONCE):
            folds = range(first, min(first + _AT_ONCE, splits.folds))
            yield [TrainingSet(features, splits, k, order, covariates, self.keep) for k in folds]

    def fit_folds(self, features: Features, splits: Splits, order: Ints) -> list[Fitted]:
        """Every fold's model under one order."""
        return [one for parts in self.parts(features, splits, order) for one in self.fit(parts)]

    def learn(self, features: Features, splits: Splits, orders: Ints) -> Fits:
        fitted = [one for order in orders for one in self.fit_folds(features, splits, order)]
        most, shape = max(len(one.selected) for one in fitted), (len(orders), splits.folds)
        selected = np.full((len(fitted), most), -1)
        coefficients = np.zeros((len(fitted), most + self.covariate_count))
        for row, one in enumerate(fitted):
            selected[row, : len(one.selected)] = one.selected
            coefficients[row, : len(one.selected)] = one.coefficients
            coefficients[row, most:] = one.covariate_coefficients
        return Fits(
            np.reshape([one.risk for one in fitted], (*shape, -1)),
            selected.reshape(*shape, most),
            coefficients.reshape(*shape, most + self.covariate_count),
            np.reshape([one.status for one in fitted], shape),
        )
