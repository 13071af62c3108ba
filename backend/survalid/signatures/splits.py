"""Who trains and who is held out: hold-out, k-fold and leave-one-out, stratified by event."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from survalid.arrays import Bools, Floats, Ints
from survalid.jit import kernel
from survalid.survival.outcome import Outcome, RiskSets, risk_sets

ALWAYS_TRAINS = -1


class Splits(NamedTuple):
    """Sorted outcomes, and the fold in which each patient is held out."""

    time: Floats
    event: Bools
    fold: Ints  # 0 to folds - 1, or ALWAYS_TRAINS
    folds: int

    def part(self, first: int, last: int) -> "Splits":
        """Folds first to last - 1 alone, with the same training sets."""
        last = min(last, self.folds)
        inside = (self.fold >= first) & (self.fold < last)
        fold = np.where(inside, self.fold - first, ALWAYS_TRAINS)
        return Splits(self.time, self.event, fold, last - first)


def whole(outcome: Outcome) -> Splits:
    """One fold that trains on everybody, for a final model."""
    return Splits(outcome.time, outcome.event, np.full(len(outcome.time), ALWAYS_TRAINS), 1)


@dataclass(frozen=True)
class Scheme:
    """K-fold with `folds`, hold-out with the share `train`, and leave-one-out with neither."""

    folds: int | None = None
    train: float | None = None

    def count(self, patients: int) -> int:
        """How many models one validation fits."""
        return 1 if self.train else min(self.folds or patients, patients)

    def held_out(self, count: int) -> int:
        """The most that one fold holds out, of this many events or patients."""
        if self.train:
            return count - round(self.train * count)
        return math.ceil(count / (self.folds or max(count, 1)))

    def draw(self, time: Floats, event: Bools, rng: np.random.Generator) -> Splits:
        """Deal sorted outcomes into folds, the events first so that they spread evenly."""
        n, events = len(time), int(np.count_nonzero(event))
        if self.folds is None and self.train is None:
            return Splits(time, event, np.arange(n), n)
        dealt = np.argsort(rng.random(n) - event)
        fold = np.full(n, ALWAYS_TRAINS)
        if self.train:
            failing = self.held_out(events)
            fold[dealt[:failing]] = 0
            fold[dealt[events : events + max(self.held_out(n) - failing, 0)]] = 0
        else:
            fold[dealt] = np.arange(n) % self.count(n)
        return Splits(time, event, fold, self.count(n))


@kernel
def training(splits: Splits, fold: int) -> tuple[Ints, RiskSets]:
    """(positions of the patients who train this fold's model, their risk sets)."""
    n, size = len(splits.fold), 0
    rows, time, event = np.empty(n, np.int64), np.empty(n), np.empty(n, np.bool_)
    for i in range(n):
        if splits.fold[i] != fold:
            rows[size], time[size], event[size] = i, splits.time[i], splits.event[i]
            size += 1
    return rows[:size], risk_sets(time[:size], event[:size], np.zeros(size, np.int64))
