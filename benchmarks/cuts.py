"""What the cut-point benchmarks and tests share: whole jobs on arrays."""

import numpy as np
import pandas as pd

from survalid.analyses.kinds import open_analysis, parse_spec
from survalid.datasets.frames import from_frames
from survalid.limits import Limits
from survalid.runner.pool import drive


def dataset(values, time, event, **columns):
    """Markers x patients as a dataset whose markers are G0, G1 and so on."""
    index = [f"p{i}" for i in range(len(time))]
    features = pd.DataFrame(np.atleast_2d(values).T, index=index).add_prefix("G")
    outcome = {"years": np.asarray(time), "status": np.asarray(event).astype(int)}
    return from_frames(features, pd.DataFrame(outcome | columns, index=index))


def spec(**fields):
    outcome = {"time": "years", "event": "status", "event_value": "1"}
    return parse_spec({"kind": "cutpoint", "seed": 1, "dataset": outcome} | fields)


def job(data, **fields):
    return open_analysis(spec(**fields), lambda _: data, Limits())


def run(data, **fields):
    """The whole job, on one core."""
    return drive(job(data, **fields), workers=1)


def outcomes(rng, hazard, end=10.0):
    """(time, event) for these constant hazards, censored at `end` as in the paper."""
    time = rng.exponential(1 / hazard)
    return np.minimum(time, end), time <= end
