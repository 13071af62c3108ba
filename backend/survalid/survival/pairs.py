"""Concordance and time-dependent AUC with their standard errors: both count ordered pairs."""

from typing import NamedTuple

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.jit import simd_kernel
from survalid.survival.outcome import Outcome


class Pairs(NamedTuple):
    """Each `case` should outrank patients `start` to `end`, all as positions in `order`."""

    order: Ints
    case: Ints
    start: Ints
    end: Ints
    weight: Floats


def concordance_pairs(outcome: Outcome) -> Pairs:
    """Harrell's: each event against all who outlived it in its stratum."""
    sets = outcome.sets
    end = sets.bounds[outcome.stratum[sets.position] + 1]
    return Pairs(outcome.order, sets.position, sets.first + sets.tied, end, np.ones(len(end)))


def horizon_pairs(outcome: Outcome, horizon: float, weight: Floats) -> Pairs:
    """Each event by `horizon` against all followed beyond it in its stratum.

    `weight` is in the caller's order, and only that of the events counts.
    """
    case = np.flatnonzero(outcome.event & (outcome.time <= horizon))
    beyond = np.bincount(outcome.stratum, outcome.time > horizon).astype(np.int64)
    end = outcome.sets.bounds[outcome.stratum[case] + 1]
    start = end - beyond[outcome.stratum[case]]
    return Pairs(outcome.order, case, start, end, weight[outcome.order[case]])


@simd_kernel
def agreement(risk: Floats, pairs: Pairs) -> tuple[float, Floats]:
    """(the weighted share of pairs in the right order, each patient's influence on it).

    Tied risks count half, and no pairs give 0.5. The influences' norm is the standard error, by
    the infinitesimal jackknife.
    """
    n = len(risk)
    ranked, agreeing, compared = np.empty(n), np.zeros(n), np.zeros(n)
    for i in range(n):
        ranked[i] = risk[pairs.order[i]]
    right, total = 0.0, 0.0
    for c in range(len(pairs.case)):
        case, start, end, weight = pairs.case[c], pairs.start[c], pairs.end[c], pairs.weight[c]
        others, their_right, their_total = (
            ranked[start:end],
            agreeing[start:end],
            compared[start:end],
        )
        own, credit = ranked[case], 0.0
        for j in range(len(others)):
            won = 0.5 * weight * (np.float64(own > others[j]) + np.float64(own >= others[j]))
            credit += won
            their_right[j] += won
            their_total[j] += weight
        agreeing[case] += credit
        compared[case] += weight * len(others)
        right += credit
        total += weight * len(others)
    influence = np.zeros(n)
    if total == 0.0:
        return 0.5, influence
    for i in range(n):
        influence[pairs.order[i]] = (agreeing[i] - compared[i] * right / total) / total
    return right / total, influence
