"""Synthetic genotype pilots."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from survalid.datasets.frames import from_frames


def genotypes(patients, snps, seed=0, missing=0.02):
    """SNPs x patients of int8 calls, -1 for missing, linked in runs of 25 and often rare."""
    rng = np.random.default_rng(seed)
    latent = rng.standard_normal((2, snps, patients), np.float32)
    for offset in range(1, 25):
        later = latent[:, offset::25]
        later *= np.sqrt(1 - 0.9**2)
        later += 0.9 * latent[:, offset - 1 :: 25][:, : later.shape[1]]
    frequency = rng.uniform(0.01, 0.5, (snps, 1))
    calls = (latent < ndtri(frequency)).sum(axis=0, dtype=np.int8)
    calls[rng.random(calls.shape, np.float32) < missing] = -1
    return calls


def genotype_pilot(patients, snps):
    """(a Dataset, the names of three common SNPs far apart)."""
    calls, names = genotypes(patients, snps), [f"rs{j}" for j in range(snps)]
    common = np.flatnonzero(calls.mean(axis=1) > 0.5)
    table = pd.DataFrame(np.where(calls < 0, np.float32("nan"), calls).T, columns=names)
    return from_frames(table), [names[j] for j in common[[0, len(common) // 2, -1]]]
