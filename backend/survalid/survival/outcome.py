"""Outcomes in the order that the kernels need, and sums over their risk sets."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from survalid.arrays import Bools, Floats, Ints
from survalid.jit import kernel

# Times this close, relatively, differ only by rounding (0.1 + 0.2 against 0.3) and are tied.
_TIME_TOLERANCE = 1e-10


class RiskSets(NamedTuple):
    """Who is at risk at each event, as positions among patients sorted by `sort_outcome`.

    Every array but `bounds` has one entry for each event.
    """

    position: Ints  # of the patient who has the event
    first: Ints  # of the first patient at risk; the rest of the stratum follows
    after: Ints  # of the first patient past the tied events, or n at the end of a stratum
    tied: Ints  # events at this time
    share: Floats  # Efron's l/d: how far the tied events have left the risk set
    bounds: Ints  # where each stratum starts, and last n


@dataclass(frozen=True)
class Outcome:
    """Patients by stratum, then time, with events before censorings. `x[order]` sorts data."""

    time: Floats
    event: Bools
    stratum: Ints
    order: Ints
    sets: RiskSets


def sort_outcome(time: ArrayLike, event: ArrayLike, strata: ArrayLike | None = None) -> Outcome:
    """Sort complete outcomes for the kernels. `strata` holds any labels."""
    times, events = np.asarray(time, dtype=np.float64), np.asarray(event, dtype=np.bool_)
    stratum = (
        np.zeros(len(times), dtype=np.int64)
        if strata is None
        else np.unique(np.asarray(strata), return_inverse=True)[1]
    )
    times = _merge_near_ties(times, np.argsort(times))
    order = np.lexsort((~events, times, stratum))
    times, events, stratum = times[order], events[order], stratum[order]
    return Outcome(times, events, stratum, order, risk_sets(times, events, stratum))


@kernel
def _merge_near_ties(time: Floats, order: Ints) -> Floats:
    merged = time.copy()
    for i in range(1, len(order)):
        earlier = merged[order[i - 1]]
        if time[order[i]] - earlier <= _TIME_TOLERANCE * earlier:
            merged[order[i]] = earlier
    return merged


@kernel
def risk_sets(time: Floats, event: Bools, stratum: Ints) -> RiskSets:
    """The risk sets of sorted outcomes, or of any subset of them."""
    n, events, strata = len(time), 0, 0
    for i in range(n):
        events += event[i]
        strata += i == 0 or stratum[i] != stratum[i - 1]
    position, first = np.empty(events, np.int64), np.empty(events, np.int64)
    after, tied = np.empty(events, np.int64), np.empty(events, np.int64)
    share, bounds = np.empty(events), np.empty(strata + 1, np.int64)
    bounds[strata] = n
    i = e = s = 0
    while i < n:
        if i == 0 or stratum[i] != stratum[i - 1]:
            bounds[s] = i
            s += 1
        end = i + 1
        if event[i]:
            while end < n and event[end] and time[end] == time[i] and stratum[end] == stratum[i]:
                end += 1
            for j in range(i, end):
                position[e], first[e], tied[e], share[e] = j, i, end - i, (j - i) / (end - i)
                after[e] = end if end < n and stratum[end] == stratum[i] else n
                e += 1
        i = end
    return RiskSets(position, first, after, tied, share, bounds)


@kernel
def later_sums(sets: RiskSets, values: Floats, out: Floats) -> None:
    """out[i] = the sum of `values` from patient i to the end of the stratum; out[n] = 0."""
    bounds = sets.bounds
    out[len(values)] = 0.0
    for s in range(len(bounds) - 1):
        total, part, sums = 0.0, values[bounds[s] : bounds[s + 1]], out[bounds[s] : bounds[s + 1]]
        for i in range(len(part) - 1, -1, -1):
            total += part[i]
            sums[i] = total


@kernel
def at_risk(sets: RiskSets, values: Floats, out: Floats, scratch: Floats) -> None:
    """Sum patients' `values` over each event's Efron risk set. `scratch` holds n + 1."""
    later_sums(sets, values, scratch)
    first, after, share = sets.first, sets.after, sets.share
    for e in range(len(first)):
        out[e] = (1.0 - share[e]) * scratch[first[e]] + share[e] * scratch[after[e]]


@kernel
def accrued(sets: RiskSets, values: Floats, out: Floats) -> None:
    """Sum events' `values` over each patient's time at risk: the transpose of `at_risk`."""
    first, after, share, bounds = sets.first, sets.after, sets.share, sets.bounds
    for i in range(len(out)):
        out[i] = 0.0
    for e in range(len(first)):
        out[first[e]] += (1.0 - share[e]) * values[e]
        if after[e] < len(out):
            out[after[e]] += share[e] * values[e]
    for s in range(len(bounds) - 1):
        total, part = 0.0, out[bounds[s] : bounds[s + 1]]
        for i in range(len(part)):
            total += part[i]
            part[i] = total
