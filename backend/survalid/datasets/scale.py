"""Noticing counts or intensities that were never logged, and taking their log2."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from survalid.arrays import Floats

LOG2_ADVICE = (
    "The features look like untransformed counts or intensities, in which a few large values "
    "outweigh the rest. Set log2 to true to analyse their logarithms."
)
_ZERO = 0.1


def looks_untransformed(values: NDArray[Any]) -> bool:
    """Whether values are never negative, skewed to the right, and too large to be logarithms."""
    if values.dtype == np.int8 or not values.size:
        return False
    sample = values[:: max(1, len(values) // 500)]
    sample = sample[~np.isnan(sample)]
    if not len(sample) or sample.min() < 0:
        return False
    return bool(np.quantile(sample, 0.999) > 50 and sample.mean() > 1.25 * np.median(sample))


def log2(values: Floats) -> Floats:
    logs = np.where(values == 0, _ZERO, values)
    return np.log2(logs, out=logs)
