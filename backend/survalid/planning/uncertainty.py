"""How far an answer would move with another pilot, from planning again on halves of this one.

Halves are drawn without replacement. Bootstrap duplicates would collapse the factor model's
noise, and promise power that is not there.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from survalid.arrays import Bools, Ints

LEAST_PATIENTS = 16
# Times the pilot's size, on the arcsine scale of power. It was fitted by maximum likelihood to the
# errors of 192 plans on four real cohorts, with pilots of 50 and 120.
_UNSEEN_VARIANCE, _LARGEST_MEASURED = 3.5, 120


def half(event: Bools, rng: np.random.Generator) -> Ints:
    """Half of the pilot's patients, always with at least one of any events."""
    while True:
        chosen = np.sort(rng.permutation(len(event))[: len(event) // 2])
        if event[chosen].any() or not event.any():
            return chosen


@dataclass(frozen=True)
class Spread:
    """The standard error of an answer over pilots, as estimated from `halves` of one."""

    sd: float
    halves: int

    def reach(self, probability: float) -> float:
        """How far above the answer the truth stays with this probability."""
        return self.sd * float(stdtrit(self.halves - 1, probability))

    def with_unseen(self, patients: int, per_angle: float = 1.0) -> "Spread":
        """With the generator's own error. `per_angle` converts from `angle(power)` to this scale.

        A generator misses some of the real correlation in the same way on every half, so their
        scatter cannot show it.
        """
        unseen = math.sqrt(_UNSEEN_VARIANCE / min(patients, _LARGEST_MEASURED))
        return Spread(math.hypot(self.sd, unseen * per_angle), self.halves)


def spread(answers: ArrayLike, simulation_variances: ArrayLike, patients: int) -> Spread:
    """From each half's answer, less what simulation error adds to their scatter."""
    scatter, kept = float(np.var(np.asarray(answers), ddof=1)), patients // 2
    # Simulation error is itself estimated, so it may not explain all of the scatter away.
    variance = max(scatter - float(np.mean(np.asarray(simulation_variances))), scatter / 4)
    # The delete-d jackknife's rescaling from subsamples to the whole.
    return Spread(math.sqrt(variance * kept / (patients - kept)), int(np.size(answers)))
