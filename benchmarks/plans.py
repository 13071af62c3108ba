"""Designs from Pang and Jung (2013), and a way to run the planner on arrays."""

import pandas as pd

from survalid.analyses.kinds import open_analysis, parse_spec
from survalid.datasets.frames import from_frames
from survalid.limits import Limits
from survalid.runner.pool import drive

SCHEMES = {
    "50-50": {"scheme": "holdout", "train": 0.5},
    "70-30": {"scheme": "holdout", "train": 0.7},
    "2-fold": {"folds": 2},
    "5-fold": {"folds": 5},
    "10-fold": {"folds": 10},
    "leave-one-out": {"scheme": "loo"},
}
FOLLOW_UP = {"15%": "1.510 years", "30%": "0.576 years", "50%": "0 years"}
BLOCKS = {
    "synthetic": {"features": 200, "block": 20, "rho": 0.2},
    "effects": {"G1": 0.3, "G2": 0.3, "G3": 0.3},
    "baseline": {"hazard": 1, "per": "year"},
    "accrual": "1.579 years",
    "sizes": [200],
}
BEER_EFFECTS = [-1.157, 0.582, 0.455]
BEER_GENES = ["L34838_at", "K03195_at", "U33017_at"]
BEER = {
    "effects": dict(zip(BEER_GENES, BEER_EFFECTS, strict=True)),
    "baseline": {"hazard": 0.004684, "per": "month"},
    "accrual": "2 years",
    "follow_up": "3 years",
    "validation": {"permutations": 100},
}


def open_plan(spec, pilot=None, limits=None):
    """The analysis of a spec. `pilot` is a Dataset, or a DataFrame of patients x features."""
    dataset = from_frames(pilot) if isinstance(pilot, pd.DataFrame) else pilot
    where = {} if pilot is None else {"dataset": {}}
    parsed = parse_spec({"kind": "sample_size", "seed": 1} | where | spec)
    return open_analysis(parsed, lambda _: dataset, limits or Limits())


def plan(spec, pilot=None, workers=1):
    """Its result."""
    return drive(open_plan(spec, pilot), workers=workers)


def every_scheme(schemes=SCHEMES, **test):
    """The parts of a spec that compare these schemes, in order."""
    first, *others = schemes.values()
    return {"validation": first | test, "compare": {"validations": others}}


def shown(power):
    """An estimate with its 95% simulation error."""
    return f"{power.estimate:.3f} ± {(power.high - power.low) / 2:.3f}"
