"""What was read from a user's files, before any outcome is chosen."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import NDArray

MISSING_CALL = -1


@dataclass(frozen=True)
class Dataset:
    """Matched patients with their features and clinical columns.

    `values` is features x patients and may be a read-only memory map: float64 with NaN for
    missing, or int8 for genotypes with `MISSING_CALL`. `clinical` has a row for each patient, in
    the same order, of text or None.
    """

    patients: list[str]
    features: list[str]
    values: NDArray[Any]
    clinical: pd.DataFrame
    checksum: str
    warnings: list[str]
