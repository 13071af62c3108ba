"""Learn in each fold, score the patients held out, test, and do it all again under permutation.

Patients are sorted by outcome. An order gives the feature row that goes with each of them: the
real data are `outcome.order`, and a permutation shuffles rows against fixed (time, event, fold).
An order may leave rows out, so that a training set can be split again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.jit import kernel
from survalid.signatures.features import Features
from survalid.signatures.splits import ALWAYS_TRAINS, Scheme, Splits, training
from survalid.survival.logrank import logrank_z

# Risk scores held at once, which bounds memory whatever the number of permutations.
_BATCH_VALUES = 1_000_000


class Fits(NamedTuple):
    """The models of every order and fold. Each array starts with orders x folds."""

    risk: Floats  # of every sorted patient, in training or not; higher is worse
    selected: Ints  # features, best first, padded with -1
    coefficients: Floats  # per unit of the stored feature; 0 for one that the fit dropped
    status: Ints  # PLAIN, FIRTH or FAILED, from `survival.cox`


class Learner(Protocol):
    """A way to build a signature, from each fold's training patients alone."""

    @property
    def least_events(self) -> int:
        """The fewest events in a training set that can be fitted."""

    def learn(self, features: Features, splits: Splits, orders: Ints) -> Fits:
        """Fit every fold under each of the orders."""

    def seconds(self, patients: int, features: int, folds: int) -> float:
        """The rough cost of one order."""


@dataclass(frozen=True)
class Pipeline:
    """A model with its validation. `cut` is a training quantile, or None to keep scores whole."""

    learner: Learner
    scheme: Scheme
    cut: float | None = 0.5
    repeats: int = 1

    @property
    def permutes(self) -> bool:
        """Whether the test needs permutations. A single hold-out has the ordinary log-rank test."""
        return self.scheme.train is None or self.repeats > 1

    def can_fit(self, events: int) -> bool:
        """Whether this many events leave enough in every training set, and some to test."""
        held_out = self.scheme.held_out(events)
        return held_out > 0 and events - held_out >= self.learner.least_events

    def least_events(self) -> int:
        """The fewest events in a study that can be validated."""
        events = self.learner.least_events
        while not self.can_fit(events):
            events += 1
        return events

    def seconds(self, patients: int, features: int) -> float:
        """The rough cost of one order."""
        return self.repeats * self.learner.seconds(patients, features, self.scheme.count(patients))

    def statistics(self, features: Features, repeats: Sequence[Splits], orders: Ints) -> Floats:
        """The signed z of each order, as the mean over `repeats`."""
        return self.run(features, repeats, orders)[0]

    def run(
        self, features: Features, repeats: Sequence[Splits], orders: Ints
    ) -> tuple[Floats, Fits]:
        """(`statistics`, the fits of a batch that begins with the first order and repeat)."""
        z = np.zeros(len(orders))
        first: list[Fits] = []
        for splits in repeats:
            for part in batches(len(orders), splits):
                fits = self.learner.learn(features, splits, orders[part])
                first = first or [fits]
                z[part] += held_out_z(held_out_scores(fits.risk, splits, self.cut), splits)
        return z / len(repeats), first[0]


def batches(orders: int, splits: Splits) -> list[slice]:
    """Runs of orders small enough to learn at once."""
    size = max(1, _BATCH_VALUES // (splits.folds * len(splits.fold)))
    return [slice(start, start + size) for start in range(0, orders, size)]


def shuffles(patients: int, count: int, rng: np.random.Generator) -> Ints:
    """`count` random orders."""
    return rng.permuted(np.tile(np.arange(patients), (count, 1)), axis=1)


def held_out_scores(risk: Floats, splits: Splits, cut: float | None) -> Floats:
    """Orders x patients: each patient as judged by the fold that held them out, or else 0.

    With a `cut` that is 1 above the training quantile and 0 at or below it. Without, it is the
    risk score in standard deviations from the training mean.
    """
    trains = splits.fold != np.arange(splits.folds)[:, None]
    ranked = np.where(trains, risk, np.inf)
    ranked.sort(axis=-1)
    return _judge(risk, ranked, splits.fold, trains.sum(axis=1), np.nan if cut is None else cut)


@kernel
def _judge(risk: Floats, ranked: Floats, fold: Ints, sizes: Ints, cut: float) -> Floats:
    orders, folds, n = risk.shape
    scores, centre, scale = np.zeros((orders, n)), np.empty(folds), np.empty(folds)
    for b in range(orders):
        for k in range(folds):
            own = ranked[b, k, : sizes[k]]
            if np.isnan(cut):
                total, squares = 0.0, 0.0
                for value in own:
                    total += value - own[0]
                centre[k] = own[0] + total / len(own)
                for value in own:
                    squares += (value - centre[k]) ** 2
                scale[k] = np.sqrt(len(own) / squares) if squares > 0.0 else 0.0
            else:
                place = cut * (len(own) - 1)
                below, above = own[int(place)], own[min(int(place) + 1, len(own) - 1)]
                # Patients with equal features stay together, however their scores were rounded.
                centre[k] = below + (place - int(place)) * (above - below)
                centre[k] += 1e-12 * (own[-1] - own[0])
        for i in range(n):
            if fold[i] >= 0:
                excess = risk[b, fold[i], i] - centre[fold[i]]
                scores[b, i] = excess * scale[fold[i]] if np.isnan(cut) else excess > 0.0
    return scores


def held_out_z(scores: Floats, splits: Splits) -> Floats:
    """Each order's log-rank z among the held-out patients; positive when high scores do worse."""
    # They are the training set of a split that holds out all the others.
    rows, sets = training(splits._replace(fold=np.minimum(splits.fold, 0)), ALWAYS_TRAINS)
    return np.array([logrank_z(x, sets) for x in scores.take(rows, axis=1)])
