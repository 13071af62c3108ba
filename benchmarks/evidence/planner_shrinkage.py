"""Planning from a pilot's shrunk effects and from its fitted ones, when the truth is known."""

import numpy as np
import pandas as pd

from benchmarks.pages import table
from benchmarks.plans import plan
from survalid.datasets.frames import from_frames

FEATURES, PILOTS, PATIENTS = 1000, 24, 200
DESIGN = {"accrual": "2 years", "follow_up": "3 years", "sizes": [PATIENTS]}
HAZARD = 0.2
USES = ("shrunk", "fitted")


def pilot(patients, effect, rng):
    x = rng.standard_normal((patients, FEATURES))
    death = rng.exponential(1 / (HAZARD * np.exp(effect * x[:, :3].sum(axis=1))))
    censoring = rng.uniform(3, 5, patients)
    outcome = {"os_years": np.minimum(death, censoring), "status": (death <= censoring).astype(int)}
    return from_frames(pd.DataFrame(x).add_prefix("G").assign(**outcome))


def planned(dataset, use, seed):
    spec = DESIGN | {"pilot_effects": {"use": use}, "seed": seed, "studies": 100}
    bare = {"pilot_uncertainty": None, "what_if": {"effect_scales": []}}
    return plan(spec | bare, dataset).curve[0].power.estimate


def section():
    rows, rng, errors = [], np.random.default_rng(1), []
    for effect, patients in [(0.0, 80), (0.25, 80), (0.35, 80), (0.35, 150), (0.5, 150)]:
        known = {
            "synthetic": {"features": FEATURES},
            "effects": dict.fromkeys(["G1", "G2", "G3"], effect),
            "baseline": {"hazard": HAZARD, "per": "year"},
        }
        truth = plan(DESIGN | known | {"studies": 2000}).curve[0].power.estimate
        datasets = [pilot(patients, effect, rng) for _ in range(PILOTS)]
        error = np.array(
            [[planned(each, use, i) - truth for i, each in enumerate(datasets)] for use in USES]
        )
        errors.append(error)
        rows.append([f"{np.exp(effect):.2f}", patients, f"{truth:.2f}", *cells(error)])
    rows.append(["**all**", "", "", *cells(np.hstack(errors))])
    header = ["True HR", "Pilot", "True power"]
    header += [f"{use.capitalize()}: {what}" for use in USES for what in ("mean error", "RMS")]
    return f"""
## Effects from a pilot

Three of {FEATURES:,} independent genes share a hazard ratio. Each of {PILOTS} pilots suggests its
top three genes, their effects and the baseline, from which the planner gives the power at
N = {PATIENTS}. Errors are planned less true power. Shrinking guards against promising power to
noise. Its cost is that a small pilot with real but modest effects cannot be told from noise, and so
understates them.

{table(header, rows)}
"""


def cells(error):
    return [text for e in error for text in (f"{e.mean():+.2f}", f"{np.sqrt(np.mean(e**2)):.2f}")]
