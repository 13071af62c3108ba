"""Permutations within strata. Each is a function of a key and its index, and of nothing else."""

import numpy as np

from survalid.arrays import Bools, Ints
from survalid.cutpoints.paths import Orders
from survalid.jit import kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@kernel
def _mix(state: np.uint64) -> np.uint64:
    """SplitMix64's output function; a NumPy generator would cost more than the statistic."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def _below(state: np.uint64, count: int) -> np.uint64:
    return ((_mix(state) >> np.uint64(24)) * np.uint64(count)) >> np.uint64(40)


@kernel
def shuffles(key: int, start: int, stop: int, bounds: Ints) -> Orders:
    """Permutations number `start` to `stop`, one to a row, of fewer than 2^24 patients."""
    out = np.empty((stop - start, bounds[-1]), np.uint32)
    for b in range(stop - start):
        state = _mix(np.uint64(key) + np.uint64(start + b) * _GOLDEN)
        for s in range(len(bounds) - 1):
            part = out[b, bounds[s] : bounds[s + 1]]
            for i in range(len(part)):
                state += _GOLDEN
                j = _below(state, i + 1)
                part[i] = part[j]
                part[j] = bounds[s] + i
    return out


@kernel
def swapped(permutations: Orders, swaps: int, key: int, stratum: Ints, bounds: Ints) -> Orders:
    """Copies in which `swaps` random pairs, each within a stratum, have changed places."""
    out, state = permutations.copy(), np.uint64(key)
    for row in out:
        for _ in range(swaps):
            state += _GOLDEN
            i = _below(state, len(row))
            state += _GOLDEN
            first = bounds[stratum[i]]
            j = np.uint64(first) + _below(state, bounds[stratum[i] + 1] - first)
            row[i], row[j] = row[j], row[i]
    return out


@kernel
def restricted(permutations: Orders, present: Bools) -> Orders:
    """The same permutations among the `present` patients, who are numbered afresh.

    One sent to an absent patient goes on along the cycle. That is uniform, and changes as little
    as can be, so markers with different gaps keep their correlation.
    """
    number, count = np.empty(len(present), np.uint32), 0
    for i in range(len(present)):
        number[i] = count
        count += present[i]
    out = np.empty((len(permutations), count), np.uint32)
    for b in range(len(permutations)):
        for i in range(len(present)):
            if present[i]:
                target = permutations[b, i]
                while not present[target]:
                    target = permutations[b, target]
                out[b, number[i]] = number[target]
    return out
