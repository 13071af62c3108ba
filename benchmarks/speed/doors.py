"""Each kind of job through each door."""

import tempfile
from functools import partial

from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.statistics import logrank_test
from lifelines.utils import concordance_index

import survalid
from benchmarks.pages import table
from benchmarks.speed._jobs import (
    FIXED,
    MARKER,
    MARKER_SIZE,
    PEER,
    PLAN,
    SCORE,
    SIGNATURE,
    Shell,
    cohort,
)
from benchmarks.timing import against, once, rscript, seconds, show

# (what, spec, small and large as patients x features)
JOBS = [
    ("One marker, 10,000 permutations", MARKER, (60, 10), (5000, 10)),
    ("A fixed cut", FIXED, (60, 10), (5000, 10)),
    ("Scan, 10,000 permutations", {"kind": "cutpoint"}, (60, 200), (200, 20_000)),
    ("Validation, 100 permutations", SIGNATURE, (60, 200), (200, 20_000)),
    ("Scoring", SCORE, (60, 10), (5000, 10)),
    ("Power from 200 studies of 150", PLAN, (60, 200), (60, 5000)),
]


def by_lifelines(frame, score):
    """Two groups' curves, log-rank test and hazard ratio, and one measure of the whole score."""
    data = frame[["os_months", "status"]].assign(high=score > 0)
    groups = [part for _, part in data.groupby("high")]
    for part in groups:
        KaplanMeierFitter().fit(part.os_months, part.status)
    logrank_test(*(part.os_months for part in groups), *(part.status for part in groups))
    CoxPHFitter().fit(data, "os_months", "status")
    concordance_index(data.os_months, -score, data.status)


def jobs(shell):
    rows = []
    for what, spec, *shapes in [*JOBS, ("Size for one marker, a search", MARKER_SIZE, None)]:
        for shape in shapes:
            frame = cohort(*shape) if shape else None
            large = shape is not None and shape[0] * shape[1] > 50_000
            call = partial(survalid.run, spec | {"seed": 1}, frame, workers=1)
            python = once(call) if large else seconds(call, 1 if spec is MARKER_SIZE else 3)
            peers = ["", ""]
            if spec in (FIXED, SCORE):
                lifelines = seconds(partial(by_lifelines, frame, frame.G1))
                (r,) = rscript(PEER, "groups", shell.data(shape))
                peers = [f"{show(peer)}: {against(peer / python, 2)}" for peer in (lifelines, r)]
            size = f"{shape[0]:,} × {shape[1]:,}" if shape else ""
            rows.append([what, size, show(python), show(once(shell.job(spec, shape))), *peers])
    header = ["Job", "Patients × features", "Python", "Command line", "lifelines", "R survival"]
    return table(header, rows)


def section():
    with tempfile.TemporaryDirectory() as folder:
        shell = Shell(folder)
        return f"""
## Every job through every door

The data are synthetic, with one worker. Python starts from a DataFrame. The command line is
timed once, and includes starting up and reading a CSV file. The peers fit two groups' curves, the
log-rank test, a Cox model and the concordance. For a fixed cut, Survalid's p comes from 10,000
permutations and their tail where the peers' is asymptotic, and it also fits a spline and tests
proportional hazards. For scoring it adds the AUC and the calibration slope. Other sections compare
the searches and simulations with R.

{jobs(shell)}
"""
