"""How alike the gene sets from different training sets are."""

from collections.abc import Sequence

import numpy as np

from survalid.arrays import Ints


def nogueira(sets: Sequence[Ints], features: int) -> float:
    """Nogueira, Sechidis and Brown's (2018) index: 1 for equal sets, about 0 for random ones.

    It is NaN where undefined: for one set, or when no feature or every feature is always chosen.
    """
    chosen = np.concatenate(sets)
    share = len(chosen) / (len(sets) * features)
    if len(sets) < 2 or not 0 < share < 1:
        return np.nan
    frequency = np.unique(chosen, return_counts=True)[1] / len(sets)
    variance = len(sets) / (len(sets) - 1) * (frequency @ (1 - frequency)) / features
    return float(1 - variance / (share * (1 - share)))
