"""Outcomes that hide among the features under names that say nothing, told by their values.

Only what no measurement could do by chance or by biology counts: a strong marker is never enough.
"""

import numpy as np

from survalid.arrays import Bools, Floats, Ints

# Follow-up times are compared at this many levels at most, each 5% below the last.
_LEVELS, _STEP = 40, 1.05
# Ten of those ratios within 2% befall a feature that is no time less than once in a million.
_MATCHES, _TOLERANCE = 10, 1.02
# Times closer than this share of the longest may differ only in how they were rounded.
_ROUNDING = 0.05
# A status must be this unlikely among all the flags, with this share of records allowed to err.
_CHANCE, _SLIPS = 1e-4, 0.02


def hidden_outcomes(matrix: Floats, patients: Ints, time: Floats, event: Bools) -> list[int]:
    """The rows of features x everyone that repeat the outcome of `patients`, or another endpoint.

    Two endpoints have the same time for each patient who reached neither, whatever their units.
    """
    probes = _probes(time, event)
    sample = matrix[:, patients[probes]]
    ratios = np.sort(sample / time[probes], axis=1)
    close = ratios[:, _MATCHES - 1 :] < _TOLERANCE * ratios[:, : 1 - _MATCHES]
    times = np.flatnonzero(close.any(axis=1)).tolist()

    sooner = []  # for each other endpoint, who reached it well before this one
    for row in times:
        unit = ratios[row, close[row].argmax()]
        gap = (matrix[row, patients] / unit - time) / time.max()
        if (np.abs(gap) > _ROUNDING).any():
            sooner.append(gap < -_ROUNDING)
    flags = np.flatnonzero(_two_valued(sample))
    needed = np.log(max(len(flags), 1) / _CHANCE)
    if not sooner:
        # Only a recoding of the event is left to find, and a few patients rule out the rest.
        few = np.r_[np.flatnonzero(event)[:10], np.flatnonzero(~event)[:10]]
        values = matrix[np.ix_(flags, patients[few])]
        flags = flags[((values == values[:, :1]) == event[few]).all(axis=1)]
    statuses = [r for r in flags.tolist() if _is_status(matrix[r, patients], event, sooner, needed)]
    return sorted(times + statuses)


def _probes(time: Floats, event: Bools) -> Ints:
    """A patient for each of the longest levels of time, and a censored one where there is one."""
    candidates = np.flatnonzero(time > 0)
    candidates = candidates[np.argsort(event[candidates], kind="stable")]
    levels = np.floor(np.log(time[candidates]) / np.log(_STEP))
    probes: Ints = candidates[np.unique(levels, return_index=True)[1][-_LEVELS:]]
    return probes


def _two_valued(values: Floats) -> Bools:
    low = np.fmin.reduce(values, axis=-1, initial=np.inf, keepdims=True)
    high = np.fmax.reduce(values, axis=-1, initial=-np.inf, keepdims=True)
    return np.logical_not(((low < values) & (values < high)).any(axis=-1))


def _is_status(flag: Floats, event: Bools, sooner: list[Bools], needed: float) -> bool:
    """Whether a flag recodes the event or, given a second endpoint's time, is that one's status.

    No event at all among a marker's carriers can be biology, so alone it proves nothing.
    """
    surprises = [_surprise(flag, group) for group in (event, ~event, *sooner)]
    if sooner:
        return max(surprises) > needed
    return min(surprises) > 0 and sum(surprises) > needed


def _surprise(flag: Floats, group: Bools) -> float:
    """Minus the log of the chance that the group would share one value; 0 if it does not."""
    known = ~np.isnan(flag)
    values, counts = np.unique(flag[group & known], return_counts=True)
    if not len(values) or (slips := counts.sum() - counts.max()) > _SLIPS * counts.sum():
        return 0.0
    share = np.mean(flag[known] == values[counts.argmax()])
    return float(-counts.max() * np.log(share) - slips * np.log(counts.sum()))
