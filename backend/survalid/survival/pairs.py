"""Concordance and time-dependent AUC with their standard errors: both count ordered pairs."""

from typing import NamedTuple

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.jit import kernel
from survalid.survival.outcome import Outcome


class Pairs(NamedTuple):
    """Patient i should outrank patients start[i] to end[i], all as positions in `order`."""

    order: Ints
    start: Ints
    end: Ints
    weight: Floats  # of each of those pairs; 0 for a patient who need outrank nobody


def concordance_pairs(outcome: Outcome) -> Pairs:
    """Harrell's: each event against all who outlived it in its stratum."""
    sets = outcome.sets
    end = sets.bounds[outcome.stratum + 1]
    start = end.copy()
    start[sets.position] = sets.first + sets.tied
    return Pairs(outcome.order, start, end, outcome.event.astype(np.float64))


def horizon_pairs(outcome: Outcome, horizon: float, weight: Floats) -> Pairs:
    """Each event by `horizon` against all followed beyond it in its stratum.

    `weight` is in the caller's order, and only that of the events counts.
    """
    case = outcome.event & (outcome.time <= horizon)
    beyond = np.bincount(outcome.stratum, outcome.time > horizon).astype(np.int64)
    end = outcome.sets.bounds[outcome.stratum + 1]
    return Pairs(outcome.order, end - beyond[outcome.stratum], end, weight[outcome.order] * case)


def agreement(risk: Floats, pairs: Pairs) -> tuple[float, Floats]:
    """(the weighted share of pairs in the right order, each patient's influence on it).

    Tied risks count half, and no pairs give 0.5. The influences' norm is the standard error, by
    the infinitesimal jackknife.
    """
    risk = risk[pairs.order]
    return _count_pairs(risk, risk.argsort(), pairs)


@kernel
def _count_pairs(risk: Floats, rising: Ints, pairs: Pairs) -> tuple[float, Floats]:
    """Visit the patients by rising risk, so that those already seen are the ones outranked.

    Two Fenwick trees over the positions make it O(n log n): `seen` counts those patients, and
    `claims` sums the weights with which they should have outranked each position.
    """
    n, start, end, weight = len(risk), pairs.start, pairs.end, pairs.weight
    seen, claims = np.zeros(n + 1), np.zeros(n + 1)
    won, upset = np.zeros(n), np.zeros(n)
    first = 0
    while first < n:
        last = first + 1
        while last < n and risk[rising[last]] == risk[rising[first]]:
            last += 1
        # Tied patients are counted before they are seen and again after, at half each time.
        rounds = 2 if last - first > 1 else 1
        for round_ in range(rounds):
            for i in rising[first:last]:
                if weight[i] > 0.0:
                    outranked = _sum_before(seen, end[i]) - _sum_before(seen, start[i])
                    won[i] += weight[i] * outranked / rounds
                upset[i] += _sum_before(claims, i + 1) / rounds
            if round_ == 0:
                for i in rising[first:last]:
                    _add(seen, i, 1.0)
                    if weight[i] > 0.0:
                        _add(claims, start[i], weight[i])
                        _add(claims, end[i], -weight[i])
        first = last

    right, total, influence = 0.0, 0.0, np.zeros(n)
    for i in range(n):
        right += won[i]
        total += weight[i] * (end[i] - start[i])
    if total == 0.0:
        return 0.5, influence
    for i in range(n):
        claimed = _sum_before(claims, i + 1)
        agreeing, compared = won[i] + claimed - upset[i], weight[i] * (end[i] - start[i]) + claimed
        influence[pairs.order[i]] = (agreeing - compared * right / total) / total
    return right / total, influence


@kernel
def _add(tree: Floats, position: int, value: float) -> None:
    node = position + 1
    while node < len(tree):
        tree[node] += value
        node += node & -node


@kernel
def _sum_before(tree: Floats, position: int) -> float:
    total = 0.0
    while position > 0:
        total += tree[position]
        position &= position - 1
    return total
