"""Start-up, each kind of job through Python and the command line, and figures and exports."""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.plotting import add_at_risk_counts
from lifelines.statistics import logrank_test
from lifelines.utils import concordance_index
from matplotlib.figure import Figure

import survalid
from benchmarks.pages import table
from benchmarks.timing import against, rscript, seconds
from survalid.reports.export import to_csv, to_xlsx
from survalid.reports.html import to_html
from survalid.reports.render import image

COMMAND = Path(sys.executable).with_name("survalid")
PEER = Path(__file__).with_suffix(".R")
DESIGN = {"baseline": {"median": "4 years"}, "accrual": "2 years", "follow_up": "3 years"}
PLAN = {"kind": "sample_size", "unnamed": {"genes": 3, "hazard_ratio": 1.8}, **DESIGN}
PLAN |= {"sizes": [150], "studies": 200, "pilot_uncertainty": None}
MARKER = {"kind": "cutpoint", "markers": ["G1"]}
FIXED = {**MARKER, "cut": 0}
SIGNATURE = {"kind": "validation", "validation": {"permutations": 100}}
SCORE = {"kind": "scoring", "signature": {"G1": 0.5, "G2": -0.5, "G3": 0.2}}
MARKER_SIZE = {"kind": "marker_size", "hazard_ratio": 2, **DESIGN}

# (what, spec, small and large as patients x features)
JOBS = [
    ("One marker, 10,000 permutations", MARKER, (60, 10), (5000, 10)),
    ("A fixed cut", FIXED, (60, 10), (5000, 10)),
    ("Scan, 10,000 permutations", {"kind": "cutpoint"}, (60, 200), (200, 20_000)),
    ("Validation, 100 permutations", SIGNATURE, (60, 200), (200, 20_000)),
    ("Scoring", SCORE, (60, 10), (5000, 10)),
    ("Power from 200 studies of 150", PLAN, (60, 200), (60, 5000)),
]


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


def once(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def show(value):
    return f"{value:.2f} s" if value >= 0.2 else f"{1000 * value:.0f} ms"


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


def start_up(shell):
    def within(value, target):
        return f"under {target} s{'' if value < target else ', **missed**'}"

    helps = seconds(lambda: shell.run(COMMAND, "--help"), 5)
    marker = seconds(shell.job(MARKER, (400, 10)))
    report = shell.job(MARKER, (400, 10), "--report", shell.folder / "report.html")
    rows = [
        ["`survalid --help`", show(helps), within(helps, 0.5)],
        ["One marker in 400 patients, file to answer", show(marker), within(marker, 2)],
        ["The same with its HTML report", show(seconds(report)), ""],
    ]
    peer = seconds(lambda: rscript(PEER, "marker", shell.data((400, 10))), 1)
    rows.append(["The cut and its p alone by maxstat, from `Rscript`", show(peer), ""])
    cold = {"NUMBA_CACHE_DIR": str(shell.folder / "kernels")}
    for what, spec in (("cut-point", MARKER), ("validation", SIGNATURE), ("plan", PLAN)):
        took = once(shell.job(spec, (60, 200), **cold))
        rows.append([f"First {what} after installing, which compiles kernels", show(took), ""])
    return table(["Command", "Time", "Target"], rows)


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


def curves_by_lifelines(fits, form):
    figure = Figure(figsize=(5.8, 4.8))
    axes = figure.subplots()
    for fit in fits:
        fit.plot_survival_function(ax=axes, show_censors=True)
    add_at_risk_counts(*fits, ax=axes, fig=figure, rows_to_show=["At risk"])
    figure.savefig(io.BytesIO(), format=form, dpi=300)


def report_of(result):
    return to_html(survalid.view(result))


def outputs(shell):
    rows = []

    def row(what, work, peer=None, r=None, repeats=3):
        ours = seconds(work, repeats)
        peers = [peer and seconds(peer, repeats), r and rscript(PEER, *r)[0]]
        cells = [f"{show(each)}: {against(each / ours, 2)}" if each else "" for each in peers]
        rows.append([what, show(ours), *cells])

    for patients, forms in ((200, ("svg", "pdf", "png")), (5000, ("svg",))):
        frame = cohort(patients, 10)
        curves = survalid.view(survalid.run(FIXED, frame)).figure("survival")
        parts = frame.groupby(frame.G1 > 0)
        fits = [KaplanMeierFitter().fit(part.os_months, part.status) for _, part in parts]
        for form in forms:
            row(
                f"Kaplan-Meier, {patients:,} patients, {form.upper()}",
                partial(image, curves, form),
                partial(curves_by_lifelines, fits, form),
                (form, shell.data((patients, 10))),
            )
    plan = survalid.view(survalid.run(PLAN, cohort(60, 200)))
    row("Power curve, SVG", lambda: image(plan.figure(), "svg"))
    for what, spec in (("one marker", MARKER), ("a validation", SIGNATURE)):
        done = survalid.run(spec, cohort(200, 200))
        row(f"HTML report of {what}", partial(report_of, done))
    for markers in (2000, 20_000):
        scan = survalid.run({"kind": "cutpoint", "permutations": 999}, cohort(100, markers))
        view, repeats = survalid.view(scan), 3 if markers < 5000 else 1
        of = f"a scan of {markers:,} markers"
        row(f"HTML report of {of}", partial(report_of, scan), repeats=repeats)
        row(f"CSV of {of}", partial(to_csv, view.table()), repeats=repeats)
        row(f"xlsx of {of}", partial(to_xlsx, view), repeats=repeats)
    return table(["Output", "Survalid", "lifelines", "R survival"], rows)


def section():
    with tempfile.TemporaryDirectory() as folder:
        shell = Shell(folder)
        return f"""
## Start-up, Python, the command line and reports

Each command is a new process, timed from start to exit. The three first runs share one empty
cache, in the order shown.

{start_up(shell)}

The data are synthetic, with one worker. Python starts from a DataFrame. The command line is
timed once, and includes starting up and reading a CSV file. The peers fit two groups' curves, the
log-rank test, a Cox model and the concordance. For a fixed cut, Survalid's p comes from 10,000
permutations and their tail where the peers' is asymptotic, and it also fits a spline and tests
proportional hazards. For scoring it adds the AUC and the calibration slope. Other sections compare
the searches and simulations with R.

{jobs(shell)}

Figures are drawn from finished estimates, with bands, censoring marks and numbers at risk. PNG is
at 300 dots an inch.

{outputs(shell)}
"""
