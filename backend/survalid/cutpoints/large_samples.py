"""When a cohort is large enough for theory to say what more permutations would.

A group's statistic is skewed by about 1 / sqrt(V), where V is its `Search.information`.
"""

import numpy as np
from scipy.special import log_ndtr

from survalid.arrays import Bools, Floats
from survalid.cutpoints.search import Search

SMALLEST_P = 1e-9

_LEAST_INFORMATION = 25
_EVENTS_PER_TERM = 50
# The chi-square p is too small by a share of up to about 0.2 z^4 / V: at this limit, by 5%.
_Z4_OVER_V = 0.25


def _is_large(search: Search) -> bool:
    design = search.design
    return (
        not design.rules.maxstat
        and len(design.outcome.sets.first) >= _EVENTS_PER_TERM * design.terms
        and search.information >= _LEAST_INFORMATION
    )


def past_floor(search: Search, chi_square: Floats) -> Bools:
    """Whether p is surely below SMALLEST_P, so that its tail need not be followed.

    The worst case is a group of V patients who all fail, sooner than expected. Its Chernoff bound
    is multiplied by the number of ways to cut.
    """
    if not _is_large(search):
        return np.zeros(len(chi_square), dtype=bool)
    observed, z = search.information, np.sqrt(chi_square)
    expected = (np.sqrt(observed + chi_square / 4) - z / 2) ** 2
    exponent = observed * np.log(observed / expected) - (observed - expected)
    ways = (2.0 * search.lower.sum()) ** (search.cohort.rules.groups - 1)
    sure: Bools = np.log(ways) - exponent < np.log(SMALLEST_P)
    return sure


def chi_square_holds(search: Search, chi_square: float) -> bool:
    """Whether the cuts are fixed, and permuting would only add noise to the chi-square p."""
    if not search.cohort.rules.fixed or not _is_large(search):
        return False
    near = chi_square**2 <= _Z4_OVER_V * search.information
    return bool(near or past_floor(search, np.array([chi_square]))[0])


def chi_square_log_p(chi_square: Floats, degrees: int) -> Floats:
    """The log of the chi-square p on 1 or 2 degrees of freedom, however far out."""
    return np.log(2) + log_ndtr(-np.sqrt(chi_square)) if degrees == 1 else -chi_square / 2
