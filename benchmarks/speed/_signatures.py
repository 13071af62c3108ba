"""Synthetic cohorts for the signature sections, and the files that their R peer reads."""

import time
from pathlib import Path

import numpy as np
import pandas as pd

from survalid.datasets.frames import from_frames

SCRIPT = Path(__file__).with_name("signatures.R")


def cohort(patients, features, events=0.4, tied=False, missing=0.0):
    """(dataset, clinical table), in order of time. Genes fall in sixty correlated modules, and
    one module and two single genes are prognostic."""
    rng = np.random.default_rng(1)
    modules = rng.normal(size=(60, patients))
    x = rng.normal(size=(features, patients)) + 0.7 * modules[np.arange(features) % 60]
    failure = rng.exponential(size=patients) / np.exp(0.7 * modules[0] + (x[1] - x[2]) / 2)
    censoring = rng.uniform(5, 14, patients)
    failure /= np.quantile(failure / censoring, events)
    years = np.minimum(failure, censoring)
    outcome = {"os_years": np.ceil(years) if tied else years, "status": 1 * (failure < censoring)}
    order = np.argsort(years)
    clinical = pd.DataFrame(outcome | {"age": rng.normal(60, 10, patients)}).iloc[order]
    clinical.index = [f"p{i}" for i in range(patients)]
    if missing:
        x[rng.random(x.shape) < missing] = np.nan
    genes = pd.DataFrame(x[:, order].T, clinical.index, [f"g{j}" for j in range(features)])
    return from_frames(genes, clinical), clinical


def write(folder, dataset, clinical, fold, covariates=()):
    np.ascontiguousarray(dataset.values).tofile(folder / "values.bin")
    patients = {"time": clinical.os_years, "event": clinical.status, "fold": fold}
    clinical[list(covariates)].assign(**patients).to_csv(folder / "patients.csv")


def timed(work):
    """(what `work` returns, its CPU seconds)."""
    start = time.process_time()
    return work(), time.process_time() - start
