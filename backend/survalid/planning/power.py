"""Power from simulated studies, with an error that allows for shared cohorts and a pooled null."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from survalid.arrays import Floats
from survalid.schema import Interval
from survalid.survival.kaplan_meier import Z95
from survalid.survival.permutation import hits


@dataclass(frozen=True)
class Level:
    """A permutation test that rejects at p <= alpha."""

    alpha: float
    permutations: int

    @property
    def most_hits(self) -> int:
        """The most permutations that may reach the statistic in a study that validates."""
        return math.floor(self.alpha * (self.permutations + 1) + 1e-9) - 1

    @property
    def pooled(self) -> int:
        """Permutations that each study gives to the pool; a small alpha needs a longer tail."""
        return max(4, math.ceil(0.2 / self.alpha - 1e-9))


@dataclass(frozen=True)
class Power:
    """An estimate as good as one from `effective` independent studies."""

    estimate: float
    studies: int
    effective: float

    def interval(self) -> Interval:
        """Wilson's 95% interval."""
        p, spread = self.estimate, Z95**2 / self.effective
        half = math.sqrt(spread * p * (1 - p) + spread**2 / 4)
        low, high = ((p + spread / 2 + sign * half) / (1 + spread) for sign in (-1, 1))
        return Interval(estimate=p, low=min(max(low, 0.0), p), high=max(min(high, 1.0), p))


def counted_power(validated: Floats) -> Power:
    """From cohorts x studies of 1 or 0."""
    return _power(validated, np.zeros(len(validated)))


def pooled_power(statistic: Floats, null: Floats, level: Level) -> Power:
    """From cohorts x studies of statistics, and cohorts x studies x permutations of their null.

    A study whose statistic leaves a share t of the pool in its tail validates with the chance
    that Binomial(B, t) stays within `most_hits`. One that could not be fitted is NaN throughout.
    """
    fitted, drawn = ~np.isnan(statistic), ~np.isnan(null)
    chance, pool = np.zeros(statistic.shape), np.sort(null[drawn])
    if not len(pool):
        return counted_power(chance)
    observed = statistic[fitted]
    tail = hits(observed, pool) / len(pool)
    chance[fitted] = bdtr(level.most_hits, level.permutations, tail)

    # A null value costs power to each study below it. With many permutations that falls on the
    # few studies at the very threshold, so a shorter test's smoother slope stands in.
    smooth = Level(level.alpha, min(level.permutations, math.ceil(10 / level.alpha)))
    c, b = smooth.most_hits, smooth.permutations
    slope = -b * (bdtr(c, b - 1, tail) - (bdtr(c - 1, b - 1, tail) if c else 0.0))
    order = np.argsort(observed)
    below = np.append(0.0, np.cumsum(slope[order]))
    pull = below[np.searchsorted(observed[order], null[drawn], side="right")]
    influence = np.zeros(null.shape)
    influence[drawn] = (pull - pull.mean()) / (len(pool) * statistic.size)
    return _power(chance, influence.sum(axis=(1, 2)))


def _power(chance: Floats, pool_influence: Floats) -> Power:
    estimate, cohorts = float(chance.mean()), len(chance)
    influence = (chance - estimate).sum(axis=1) / chance.size + pool_influence
    variance = float(influence @ influence) * cohorts / max(cohorts - 1, 1)
    # Near 0 or 1 the variance is itself barely known, so never claim more than the count.
    effective = estimate * (1 - estimate) / variance if variance > 0 else chance.size
    return Power(estimate, chance.size, min(max(effective, chance.size / 8), chance.size))
