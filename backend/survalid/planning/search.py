"""The search for where power reaches its target, along the sample size or the effect size.

Bisection on noisy estimates can lose the answer. This brackets, fits a rising curve to every
study so far, and spends the next round where that curve crosses the target.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares
from scipy.special import ndtr, ndtri

from survalid.arrays import Floats
from survalid.planning.power import Power
from survalid.survival.kaplan_meier import Z95

Trials = Mapping[int, Power]
"""The power at each x tried."""

_SCOUT = 48
_SKETCH = (0.5, 0.7, 1.4)
# Trials fall on a grid of 4% steps, so that searches run side by side share their cohorts.
_GRID = math.log(1.04)


@dataclass(frozen=True)
class Curve:
    """Power that rises from alpha as a probit in log x, and meets the target at `crossing`."""

    alpha: float
    target: float
    crossing: float  # log x
    slope: float
    se: float = 0.0  # of the crossing

    def power(self, x: ArrayLike, shift: float = 0.0) -> Floats:
        """The power at x, were the crossing later by `shift`."""
        at_target = ndtri((self.target - self.alpha) / (1 - self.alpha))
        probit = at_target + self.slope * (np.log(x) - self.crossing - shift)
        power: Floats = self.alpha + (1 - self.alpha) * ndtr(probit)
        return power

    def steepness(self) -> float:
        """The rise of `angle(power)` for a unit of log x, at the crossing."""
        below, above = (angle(self.power(math.exp(self.crossing), step)) for step in (0.01, -0.01))
        return float(above - below) / 0.02

    def margin(self) -> float:
        """The 95% error in power at the crossing."""
        x = math.exp(self.crossing)
        return float(self.power(x, -Z95 * self.se) - self.power(x, Z95 * self.se)) / 2


@dataclass(frozen=True)
class Search:
    """A search over whole numbers from `low` to `high`, good to `tolerance` in power.

    With a known `slope` it only finds how far a curve has moved, and sketches no more of it.
    """

    alpha: float
    target: float
    low: int
    high: int
    start: float
    tolerance: float
    slope: float | None = None

    def studies(self) -> int:
        """About how many studies the tolerance needs at the crossing."""
        return math.ceil(1.3 * self.target * (1 - self.target) * (Z95 / self.tolerance) ** 2)

    def fit(self, trials: Trials) -> Curve:
        """The curve, fitted most closely near its crossing."""
        return _fit(self, tuple(sorted(trials.items())))

    def next_round(self, trials: Trials) -> dict[int, int]:
        """The studies to add at each x; none when the search is over."""
        if not trials:
            around = (1.0,) if self.slope else (1.0, *_SKETCH)
            return {self._snap(self.start * multiple): _SCOUT for multiple in around}
        curve, spent = self.fit(trials), sum(trial.studies for trial in trials.values())
        least, most = min(trials), max(trials)
        x = self._snap(min(max(math.exp(curve.crossing), least / 2.5), most * 2.5))
        if spent > 4 * self.studies() + 30 * _SCOUT:
            return {}
        if x not in trials and not least / 1.2 < x < most * 1.2:
            return {x: _SCOUT}
        if not self.low < math.exp(curve.crossing) < self.high:
            return self._settle_edge(x, trials.get(x))
        if curve.margin() <= self.tolerance:
            return {}
        # Precision grows as the root of the studies; early crossings are too rough to spend all on.
        wanted = self.studies() * (1.05 - (self.tolerance / curve.margin()) ** 2)
        round_ = {x: max(min(round(wanted), 2 * spent), _SCOUT)}
        for multiple in () if self.slope else _SKETCH:
            other = self._snap(x * multiple)
            if min(abs(math.log(other / each)) for each in [*trials, *round_]) > 0.15:
                round_[other] = 2 * _SCOUT
        return round_

    def answer(self, curve: Curve, shift: float = 0.0) -> int | None:
        """The least x that reaches the target, or None beyond `high`."""
        x = math.ceil(math.exp(min(curve.crossing + shift, 50)))
        return max(x, self.low) if x <= self.high else None

    def _settle_edge(self, x: int, trial: Power | None) -> dict[int, int]:
        if trial is None:
            return {x: _SCOUT}
        interval = trial.interval()
        sure = not interval.low <= self.target <= interval.high
        enough = min(4 * _SCOUT, self.studies()) if sure else self.studies()
        return {x: min(trial.studies, 1000)} if trial.studies < enough else {}

    def _snap(self, x: float) -> int:
        if not self.low < x < self.high:
            return self.low if x <= self.low else self.high
        return min(max(round(math.exp(round(math.log(x) / _GRID) * _GRID)), self.low), self.high)


# Planning, progress and previews all ask for every curve again in each round.
@lru_cache(maxsize=512)
def _fit(search: Search, trials: tuple[tuple[int, Power], ...]) -> Curve:
    x = np.array([at for at, _ in trials])
    power = np.array([trial.estimate for _, trial in trials])
    variance = 1 / np.array([trial.effective for _, trial in trials])
    prior, spread = (math.log(search.slope), 0.01) if search.slope else (math.log(1.8), 0.8)
    bounds = [math.log(search.low) - 1.5, -2.5], [math.log(search.high) + 1.5, 3.0]

    def residuals(guess: Floats, error: Floats) -> Floats:
        fitted = Curve(search.alpha, search.target, guess[0], math.exp(guess[1])).power(x)
        return np.append((angle(power) - angle(fitted)) / error, (guess[1] - prior) / spread)

    guess = np.array([math.log(x[np.argmin(np.abs(power - search.target))]), prior])
    for _ in range(3):
        # The true curve is no exact probit, so trials count for less the further off they are.
        near = np.clip(guess[0], math.log(x[0]), math.log(x[-1]))
        error = np.sqrt(variance + (0.4 * (np.log(x) - near) ** 2) ** 2)
        solved = least_squares(residuals, np.clip(guess, *bounds), bounds=bounds, args=(error,))
        guess = solved.x
    jacobian = np.asarray(solved.jac)
    information = jacobian.T @ jacobian + np.diag([1.0, 0.0])
    se = math.sqrt(np.linalg.inv(information)[0, 0])
    return Curve(search.alpha, search.target, float(guess[0]), math.exp(guess[1]), se)


def angle(power: ArrayLike) -> Floats:
    """The scale on which a share of n studies has variance 1/n."""
    scaled: Floats = 2 * np.arcsin(np.sqrt(np.clip(power, 0, 1)))
    return scaled
