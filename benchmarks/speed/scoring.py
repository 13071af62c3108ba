"""Applying a signature to a cohort, beside R's survival, lifelines and scikit-survival."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.statistics import logrank_test
from sksurv.compare import compare_survival
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv

import survalid
from benchmarks.pages import table
from benchmarks.speed._jobs import SCORE, cohort
from benchmarks.timing import against, once, rscript, seconds

GENES, COEFFICIENTS = list(SCORE["signature"]), list(SCORE["signature"].values())


def cohorts():
    for patients in (20, 60, 500, 5000, 50_000):
        yield f"{patients:,}", cohort(patients, 10)
    frame = cohort(5000, 10)
    tied = frame.assign(os_months=12 * np.ceil(frame.os_months / 12), **frame[GENES].round())
    yield "5,000, with whole years and whole values", tied
    gaps = np.random.default_rng(1).random((len(frame), 2)) < 0.1
    yield "5,000, with 10% of two genes missing", frame.assign(**frame[GENES[:2]].mask(gaps))


def risk(frame):
    """(time, event, score, high risk)"""
    values = frame[GENES].to_numpy()
    score = np.nan_to_num(values - np.nanmean(values, axis=0)) @ COEFFICIENTS
    return frame.os_months.to_numpy(), frame.status.to_numpy(bool), score, score > np.median(score)


def by_lifelines(frame):
    time, event, score, high = risk(frame)
    for group in (high, ~high):
        KaplanMeierFitter().fit(time[group], event[group])
    logrank_test(time[high], time[~high], event[high], event[~high])
    for x in (high, score):
        fit = CoxPHFitter().fit(frame[["os_months", "status"]].assign(x=x), "os_months", "status")
    return fit.concordance_index_


def by_scikit_survival(frame):
    time, event, score, high = risk(frame)
    outcome = Surv.from_arrays(event, time)
    for group in (high, ~high):
        kaplan_meier_estimator(event[group], time[group], conf_type="log-log")
    compare_survival(outcome, high)
    for x in (high, score):
        CoxPHSurvivalAnalysis(ties="efron").fit(x[:, None].astype(float), outcome)
    return concordance_index_censored(event, time, score)[0]


def row(label, frame, path):
    job = partial(survalid.run, SCORE | {"seed": 1}, frame, workers=1)
    ours = seconds(job, 5 if len(frame) > 5000 else 31)
    frame.to_csv(path)
    found = rscript(Path(__file__).with_suffix(".R"), path)
    concordances, peers = found[::2], found[1::2]
    for peer in (by_lifelines, by_scikit_survival):
        timer = once if len(frame) > 500 else seconds
        peers.append(timer(lambda peer=peer: concordances.append(peer(frame))))
    np.testing.assert_allclose(concordances, job().c_index.estimate, atol=1e-3)
    cells = [f"{1000 * peer:,.1f}: {against(peer / ours, 2)}" for peer in peers]
    return [label, f"{1000 * ours:,.1f}", *cells]


def section():
    with tempfile.TemporaryDirectory() as folder:
        rows = [row(label, frame, Path(folder, "cohort.csv")) for label, frame in cohorts()]
    header = ["Patients", "Survalid", "R survival", "R's fitters", "lifelines", "scikit-survival"]
    return f"""
## Scoring a cohort

Milliseconds to apply a three-gene signature to a data frame in memory. Everyone computes the
scores, two risk groups' curves, the log-rank test, the hazard ratio, the calibration slope and the
concordance, and all agree on the last. Only Survalid also checks the identifiers, finds and checks
the outcome, checksums the data, and gives the ROC curve and its AUC.

"R survival" is `survfit`, `survdiff` and `coxph`. "R's fitters" are the routines beneath those,
called directly on prepared vectors ([scoring.R](../benchmarks/speed/scoring.R)). They check and
report next to nothing, so they show what the arithmetic alone costs in R.

{table(header, rows)}
"""
