"""Harrell's concordance, over pairs within a stratum."""

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.jit import kernel
from survalid.survival.outcome import Outcome, RiskSets


def concordance(risk: Floats, outcome: Outcome) -> float:
    """The share of comparable pairs in which the higher risk fails first; 0.5 with no pairs."""
    agreeing, comparable = concordant_pairs(risk, outcome)
    return agreeing / comparable if comparable else 0.5


def concordant_pairs(risk: Floats, outcome: Outcome) -> tuple[float, float]:
    """(concordant pairs, with tied risks counting half; comparable pairs), in O(n log n)."""
    return _count(np.unique(risk[outcome.order], return_inverse=True)[1], outcome.sets)


@kernel
def _count(rank: Ints, sets: RiskSets) -> tuple[float, float]:
    agreeing, comparable, e = 0.0, 0.0, len(sets.first) - 1
    tree = np.zeros(len(rank) + 2, np.int64)  # a Fenwick tree of those who outlived the event
    for s in range(len(sets.bounds) - 2, -1, -1):
        start, end = sets.bounds[s], sets.bounds[s + 1]
        added = end
        while e >= 0 and sets.first[e] >= start:
            while added > sets.first[e] + sets.tied[e]:
                added -= 1
                _add(tree, rank[added], 1)
            own = rank[sets.position[e]]
            agreeing += 0.5 * (_below(tree, own) + _below(tree, own + 1))
            comparable += end - added
            e -= 1
        for i in range(added, end):
            _add(tree, rank[i], -1)
    return agreeing, comparable


@kernel
def _add(tree: Ints, rank: int, count: int) -> None:
    node = rank + 1
    while node < len(tree):
        tree[node] += count
        node += node & -node


@kernel
def _below(tree: Ints, rank: int) -> int:
    total = 0
    while rank > 0:
        total += tree[rank]
        rank -= rank & -rank
    return total
