"""What the score test needs from each fold's outcomes, which no permutation changes."""

from typing import NamedTuple

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.jit import kernel
from survalid.signatures.splits import Splits, training
from survalid.survival.cox import hazards

BANDS = 3


class NullModels(NamedTuple):
    """Cox models with no covariate. Rows are folds, and positions are among all sorted patients.

    Held-out patients have a residual and an expectation of 0.
    """

    residual: Floats  # martingale residuals
    expected: Floats  # expected events
    events: Ints  # how many training events; the next four have a column for each
    first: Ints  # an event's Efron mean is first_weight * (the sum from `first` on) + ...
    after: Ints
    first_weight: Floats
    after_weight: Floats
    starts: Ints  # band b is the patients from starts[b] on; starts[0] = 0 is everybody
    band_size: Floats  # training patients in each band
    band_hazard: Floats  # the sum of 1/Y over the events that this band is the largest to outlive


@kernel
def null_models(splits: Splits) -> NullModels:
    """Fit each fold's null model."""
    folds, n, starts = splits.folds, len(splits.fold), _band_starts(splits)
    null = NullModels(
        np.zeros((folds, n)),
        np.zeros((folds, n)),
        np.zeros(folds, np.int64),
        np.zeros((folds, n), np.int64),
        np.zeros((folds, n), np.int64),
        np.zeros((folds, n)),
        np.zeros((folds, n)),
        starts,
        np.zeros((folds, BANDS + 1)),
        np.zeros((folds, BANDS + 1)),
    )
    for k in range(folds):
        rows, sets = training(splits, k)
        _, _, inverse, expected = hazards(np.zeros(len(rows)), sets)
        for i in range(len(rows)):
            null.expected[k, rows[i]] = expected[i]
            null.residual[k, rows[i]] = splits.event[rows[i]] - expected[i]
            for b in range(BANDS + 1):
                null.band_size[k, b] += rows[i] >= starts[b]
        null.events[k] = len(inverse)
        for e in range(len(inverse)):
            first = rows[sets.first[e]]
            after = rows[sets.after[e]] if sets.after[e] < len(rows) else n
            null.first[k, e], null.after[k, e] = first, after
            null.first_weight[k, e] = (1.0 - sets.share[e]) * inverse[e]
            null.after_weight[k, e] = sets.share[e] * inverse[e]
            # A band counts for an event when all of it is at risk with full weight.
            earliest = rows[sets.first[e] + sets.tied[e] - 1] + 1 if sets.share[e] else first
            for b in range(1, BANDS + 1):
                if starts[b] >= earliest:
                    null.band_hazard[k, b] += inverse[e]
                    break
    return null


@kernel
def _band_starts(splits: Splits) -> Ints:
    """0, then the starts that tighten the variance bound most, chosen greedily, and last n."""
    n, time, event = len(splits.fold), splits.time, splits.event
    hazard, pending = np.zeros(n + 1), 0.0
    for i in range(n):
        pending += event[i] / (n - i)
        tie_goes_on = i + 1 < n and event[i + 1] and time[i + 1] == time[i]
        hazard[i + 1] = hazard[i] if tie_goes_on else pending
    starts = np.full(BANDS + 2, n)
    starts[0] = 0
    for chosen in range(1, BANDS + 1):
        best, gain = n, 0.0
        for b in range(chosen):
            for s in range(starts[b] + 1, starts[b + 1]):
                worth = (hazard[s] - hazard[starts[b]]) * (starts[b + 1] - s)
                if worth > gain:
                    best, gain = s, worth
        b = chosen
        while starts[b - 1] > best:
            starts[b] = starts[b - 1]
            b -= 1
        starts[b] = best
    return starts
