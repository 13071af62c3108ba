"""Permutation p-values: (1 + hits) / (1 + B), with ties counting as hits."""

import numpy as np
from numpy.typing import ArrayLike

from survalid.arrays import Floats, Ints

# Equal statistics that were summed in different orders differ by rounding, and still tie.
TIE = 1e-9


def hits(observed: ArrayLike, sorted_null: Floats) -> Ints:
    """How many of an ascending null reach each observed value."""
    return len(sorted_null) - np.searchsorted(sorted_null, np.subtract(observed, TIE))


def permutation_p(observed: float, null: Floats) -> float:
    """The p-value of a statistic that is large under the alternative."""
    return float((1 + hits(observed, np.sort(null))) / (1 + len(null)))
