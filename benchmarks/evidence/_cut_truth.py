"""Simulated markers whose true hazard ratio at any cut is known, and one marker's estimates."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

from survalid.cutpoints.estimates import estimates, signed_deviate
from survalid.cutpoints.found import find
from survalid.cutpoints.null import FEWEST_PARTICLES, Null, split
from survalid.cutpoints.search import Search

BASELINE, END = 0.1, 10.0
# A marker is uniform on (0, 1), since only its ranks matter. An effect maps it to a log hazard.
EFFECTS = {
    "none": lambda u: 0 * u,
    "step, HR 1.5": lambda u: np.log(1.5) * (u > 0.5),
    "step, HR 3": lambda u: np.log(3) * (u > 0.5),
    "slope, 0.25 for each SD": lambda u: 0.25 * ndtri(u),
    "slope, 0.6 for each SD": lambda u: 0.6 * ndtri(u),
}
GRID = (np.arange(1000) + 0.5) / 1000


def hazard(effect, u):
    return BASELINE * np.exp(effect(u))


def true_log_hr(effect):
    """A function of the cut: where the Cox fit of high against low tends in an endless cohort."""
    rates, times = hazard(effect, GRID)[:, None], (np.arange(200) + 0.5) * END / 200
    alive = np.exp(-rates * times)
    low_alive, low_dying = np.cumsum(alive, axis=0), np.cumsum(rates * alive, axis=0)

    def at(k):
        high_alive, high_dying = low_alive[-1] - low_alive[k], low_dying[-1] - low_dying[k]

        def score(b):
            share = high_alive * np.exp(b) / (high_alive * np.exp(b) + low_alive[k])
            return (high_dying - share * low_dying[-1]).sum()

        return brentq(score, -5, 5)

    places = np.arange(4, 999, 5)
    values = [at(k) for k in places]
    return lambda cut: np.interp(cut, (places + 1) / 1000, values)


def markers_given(rng, effect, time, event, count):
    """Independent markers drawn from their exact distribution given these outcomes."""
    rates = hazard(effect, GRID)
    chances = np.cumsum(rates ** event[:, None] * np.exp(-rates * time[:, None]), axis=1)
    cells = [np.searchsorted(row, rng.random(count) * row[-1]) for row in chances]
    return (np.array(cells).T + rng.random((count, len(time)))) / len(GRID)


def analyse(rng, marker, design, permutations, tail=True):
    """(found, plain p, signed z*, log estimates) as a one-marker job finds them; None if skipped.

    `marker` is in the design's order. Without `tail`, only the plain p can be relied on.
    """
    found = find(marker[None], design)[0]
    if found.reason[0]:
        return None
    search, observed = Search(marker, design), found.chi_square
    maxima = search.null(int(rng.integers(2**63)), 0, permutations)
    null = Null(search, maxima)
    if tail and null.needs_tail(observed)[0]:
        null = Null(search, maxima, split(search, rng, FEWEST_PARTICLES, observed[0]))
    plain, log_p, log_effect = null.tests(observed)
    logs = {name: log[0] for name, log in estimates(found, plain, log_effect, True).items()}
    return found, plain[0], signed_deviate(found, log_p)[0], logs


def checked(value, met, digits=3):
    """A figure for a table, marked if it misses its target."""
    return f"{value:.{digits}f}" + ("" if met else " **missed**")
