"""Random streams keyed by the unit of work, so that a seed means the same under any schedule."""

import numpy as np


def stream(seed: int, *unit: int) -> np.random.Generator:
    """The generator for one unit of work, such as (STUDY, 17)."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=unit))
