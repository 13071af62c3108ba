"""The real cohorts that tests and benchmarks read, without the product's own readers."""

import os
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("SURVALID_SHARED", ROOT.parent / "shared")).resolve()


def files(name):
    """A cohort as the `dataset` of a spec."""
    folder = SHARED / "data" / name
    return {"features": str(folder / "expression.tsv.gz"), "clinical": str(folder / "clinical.csv")}


def frames(name):
    """(patients x features, clinical table); the table's first two columns are time and status."""
    paths = files(name)
    expression = pd.read_csv(paths["features"], sep="\t", index_col=0).T
    expression.columns = expression.columns.astype(str)
    return expression, pd.read_csv(paths["clinical"], index_col=0).loc[expression.index]
