"""Cross-validated partial likelihood, after Verweij and van Houwelingen (1993)."""

import numpy as np

from survalid.arrays import Floats
from survalid.jit import kernel
from survalid.signatures.splits import Splits, training
from survalid.survival.cox import hazards
from survalid.survival.outcome import risk_sets


@kernel
def held_out_likelihood(risk: Floats, splits: Splits) -> Floats:
    """For models x folds x patients: the sum over folds of everybody's log partial likelihood less
    that of the fold's training patients."""
    models, folds, n = risk.shape
    everybody, total = risk_sets(splits.time, splits.event, np.zeros(n, np.int64)), np.zeros(models)
    whole = np.empty(n)
    for k in range(folds):
        positions, sets = training(splits, k)
        own = np.empty(len(positions))
        for b in range(models):
            centre = 0.0
            for i in positions:
                centre += risk[b, k, i] / len(positions)
            for i in range(n):
                # An outlier's score may be absurd, but must not overflow.
                whole[i] = min(max(risk[b, k, i] - centre, -150.0), 150.0)
            for i in range(len(positions)):
                own[i] = whole[positions[i]]
            total[b] += hazards(whole, everybody)[0] - hazards(own, sets)[0]
    return total
