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


def spread(answers: ArrayLike, simulation_variances: ArrayLike, patients: int) -> Spread:
    """From each half's answer, less what simulation error adds to their scatter."""
    scatter, kept = float(np.var(np.asarray(answers), ddof=1)), patients // 2
    # Simulation error is itself estimated, so it may not explain all of the scatter away.
    variance = max(scatter - float(np.mean(np.asarray(simulation_variances))), scatter / 4)
    # The delete-d jackknife's rescaling from subsamples to the whole.
    return Spread(math.sqrt(variance * kept / (patients - kept)), int(np.size(answers)))
