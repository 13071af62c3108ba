"""The synthetic cohort, specs and shell that several sections time."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

COMMAND = Path(sys.executable).with_name("survalid")
DESIGN = {"baseline": {"median": "4 years"}, "accrual": "2 years", "follow_up": "3 years"}
PLAN = {"kind": "sample_size", "unnamed": {"genes": 3, "hazard_ratio": 1.8}, **DESIGN}
PLAN |= {"sizes": [150], "studies": 200, "pilot_uncertainty": None}
MARKER = {"kind": "cutpoint", "markers": ["G1"]}
FIXED = {**MARKER, "cut": 0}
SIGNATURE = {"kind": "validation", "validation": {"permutations": 100}}
SCORE = {"kind": "scoring", "signature": {"G1": 0.5, "G2": -0.5, "G3": 0.2}}
MARKER_SIZE = {"kind": "marker_size", "hazard_ratio": 2, **DESIGN}


def cohort(patients, features):
    """One table with the outcome and the features, of which G1 and G2 are prognostic."""
    rng = np.random.default_rng(patients + features)
    values = rng.standard_normal((patients, features)).round(4)
    death = rng.exponential(48 * np.exp(0.5 * (values[:, 1] - values[:, 0])))
    seen = rng.uniform(12, 84, patients)
    outcome = {"os_months": np.minimum(death, seen).round(2), "status": (death <= seen).astype(int)}
    names = [f"G{j + 1}" for j in range(features)]
    frame = pd.concat([pd.DataFrame(outcome), pd.DataFrame(values, columns=names)], axis=1)
    return frame.set_axis(pd.Index([f"P{i}" for i in range(patients)], name="patient"))


class Shell:
    """Runs commands on files in a scratch folder."""

    def __init__(self, folder):
        self.folder = Path(folder)
        # As after `pip install`, Python's own bytecode is cached.
        self.env = os.environ | {"PYTHONPYCACHEPREFIX": str(self.folder / "bytecode")}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)

    def run(self, *words, **env):
        subprocess.run(words, env=self.env | env, check=True, capture_output=True)

    def data(self, shape):
        path = self.folder / f"{shape[0]}x{shape[1]}.csv"
        if not path.exists():
            cohort(*shape).to_csv(path)
        return path

    def job(self, spec, shape, *flags, **env):
        """What runs the job as a command."""
        where = {"dataset": {"features": str(self.data(shape))}} if shape else {}
        path = self.folder / "spec.json"
        path.write_text(json.dumps(spec | where | {"seed": 1}))
        return lambda: self.run(COMMAND, "run", path, "--workers", "1", *flags, **env)
