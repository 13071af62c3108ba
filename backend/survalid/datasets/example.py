"""A synthetic cohort to try every question on. No real patient is in it."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from survalid.datasets.dataset import Dataset
from survalid.datasets.frames import from_frames
from survalid.datasets.ref import DatasetRef

NAME = "Example cohort (synthetic)"
PATIENTS, GENES, BLOCK = 240, 1000, 20
EFFECTS = {"GENE0007": 0.7, "GENE0123": -0.6, "GENE0450": 0.5}
"""The true log hazard ratios, per standard deviation. Other genes matter only through these."""


def frames() -> tuple[pd.DataFrame, pd.DataFrame]:
    """(log2 expression, clinical table), each with patients in rows."""
    rng = np.random.default_rng(2027)
    blocks = np.repeat(rng.standard_normal((PATIENTS, GENES // BLOCK)), BLOCK, axis=1)
    scores = np.sqrt(0.3) * blocks + np.sqrt(0.7) * rng.standard_normal((PATIENTS, GENES))
    genes = [f"GENE{i + 1:04}" for i in range(GENES)]
    patients = pd.Index([f"P{i + 1:03}" for i in range(PATIENTS)], name="patient_id")
    expression = scores * rng.uniform(0.5, 1.5, GENES) + rng.uniform(6, 11, GENES)
    age = rng.normal(62, 10, PATIENTS).round().astype(int)
    stage = rng.choice(3, PATIENTS, p=[0.4, 0.35, 0.25])
    risk = scores[:, [genes.index(gene) for gene in EFFECTS]] @ list(EFFECTS.values())
    risk += 0.02 * (age - 62) + 0.35 * (stage - 1)
    death = rng.exponential(48 / np.log(2) * np.exp(-risk))
    last_seen = rng.uniform(36, 84, PATIENTS)
    clinical = {
        "os_months": np.minimum(death, last_seen).round(1).clip(0.1),
        "os_status": np.where(death <= last_seen, "dead", "alive"),
        "age": age,
        "sex": rng.choice(["female", "male"], PATIENTS),
        "stage": np.array(["I", "II", "III"])[stage],
        "centre": rng.choice(["North", "South", "West"], PATIENTS),
    }
    return pd.DataFrame(expression.round(3), patients, genes), pd.DataFrame(clinical, patients)


@cache
def dataset() -> Dataset:
    return from_frames(*frames())


def write(folder: Path) -> DatasetRef:
    """Save the cohort as a lab would have it: a matrix with genes in rows, and a clinical table."""
    expression, clinical = frames()
    folder.mkdir(parents=True, exist_ok=True)
    matrix, table = folder / "expression.tsv", folder / "clinical.csv"
    expression.T.to_csv(matrix, sep="\t", index_label="gene")
    clinical.to_csv(table)
    return DatasetRef(features=str(matrix), clinical=str(table))


def specs(where: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """A spec for each question, by kind. `where` holds the cohort's `id` or its two files."""
    outcome = {"time": "os_months", "time_unit": "month", "event": "os_status"}
    questions: dict[str, dict[str, Any]] = {
        "sample_size": {
            "effects": dict(EFFECTS),
            "baseline": {"median": "4 years"},
            "accrual": "2 years",
            "follow_up": "3 years",
            "model": {"method": "top", "top": 3},
            "validation": {"scheme": "kfold", "folds": 10, "permutations": 100},
            "target_power": 0.8,
        },
        "validation": {
            "model": {"method": "top", "top": 3},
            "validation": {"scheme": "kfold", "folds": 10, "permutations": 1000},
            "horizon": "3 years",
        },
        "cutpoint": {"markers": ["GENE0007"], "permutations": 10_000},
    }
    return {
        kind: {"kind": kind, "seed": 1, "dataset": where | outcome | {"event_value": "dead"}} | rest
        for kind, rest in questions.items()
    }
