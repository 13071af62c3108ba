"""Every model on cohorts of many shapes, against the faster of R and scikit-survival."""

import tempfile
import warnings
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv

from benchmarks.pages import table
from benchmarks.speed._signatures import SCRIPT, cohort, timed, write
from benchmarks.timing import rscript
from survalid.analyses.pipeline_spec import ModelSpec
from survalid.blas import single_threaded_blas
from survalid.signatures.features import standardise
from survalid.signatures.penalty_path import PenaltyPath
from survalid.signatures.splits import Scheme
from survalid.survival.outcome import sort_outcome

# By the name of the R function.
MODELS = {
    "top": {},
    "top_by_ratio": {"screen": "likelihood_ratio"},
    "forward": {"method": "forward"},
    "consensus": {"method": "consensus"},
    "lasso": {"method": "lasso"},
    "elastic_net": {"method": "elastic_net"},
    "ridge": {"method": "ridge"},
}
# Coxnet refuses a pure ridge.
L1_RATIOS = {"lasso": 1.0, "elastic_net": 0.5, "ridge": 1e-6}
USUAL = {"patients": 200, "features": 2000}
CASES = {
    "200 × 2,000": {},
    "200 × 20,000": {"features": 20_000},
    "2,000 × 2,000": {"patients": 2000},
    "20 × 10": {"patients": 20, "features": 10, "events": 0.7},
    "5,000 × 10": {"patients": 5000, "features": 10},
    "60 × 500,000": {"patients": 60, "features": 500_000, "models": ["top", "forward"]},
    "8% events": {"events": 0.08},
    "98% events": {"events": 0.98},
    "14 distinct times": {"tied": True},
    "5% missing": {"missing": 0.05},
    "A covariate": {"covariates": ["age"]},
    "Leave-one-out": {"folds": None, "models": list(MODELS)[:4]},
}
TARGET = 2


def quickest(work):
    """CPU seconds, as the least of three runs unless one is slow."""
    first = timed(work)[1]
    return first if first > 0.5 else min(timed(work)[1] for _ in range(2))


def penalties_tried(work):
    with mock.patch.object(
        PenaltyPath, "judge", autospec=True, side_effect=PenaltyPath.judge
    ) as judge:
        work()
    return [call.args[1] for call in judge.call_args_list]


def log_likelihoods(risk, event):
    """Of each column, for patients in order of time."""
    at_risk = np.cumsum(np.exp(risk[::-1]), axis=0)[::-1]
    return (risk[event] - np.log(at_risk[event])).sum(axis=0)


def by_coxnet(x, outcome, free, l1_ratio, penalties):
    """The coefficients with the best likelihood over five inner folds."""
    x = np.where(np.isnan(x), np.nanmean(x, axis=0), x) if np.isnan(x).any() else x
    x, inner = (x - x.mean(axis=0)) / x.std(axis=0), np.arange(len(x)) % 5
    factors = 1.0 * (np.arange(x.shape[1]) >= free)
    model = CoxnetSurvivalAnalysis(alphas=penalties, l1_ratio=l1_ratio, penalty_factor=factors)
    merit, event = np.zeros(len(penalties)), outcome["status"]
    with warnings.catch_warnings(action="ignore"):
        for trains in (inner != k for k in range(5)):
            risk = x @ model.fit(x[trains], outcome[trains]).coef_
            gain = log_likelihoods(risk, event) - log_likelihoods(risk[trains], event[trains])
            merit[: len(gain)] += gain
        return model.set_params(alphas=penalties[: merit.argmax() + 1]).fit(x, outcome).coef_[:, -1]


def row(folder, models=MODELS, covariates=(), folds=10, **shape):
    dataset, clinical = cohort(**USUAL | shape)
    outcome, features = (
        sort_outcome(clinical.os_years, clinical.status),
        standardise(dataset.values),
    )
    splits = Scheme(folds).draw(outcome.time, outcome.event, np.random.default_rng(1))
    fold, terms = splits.fold[np.argsort(outcome.order)], clinical[list(covariates)].to_numpy()
    write(folder, dataset, clinical, fold, covariates)
    ours, peers = {}, {}
    for name in models:
        learner = ModelSpec(**MODELS[name]).learner(
            terms[outcome.order].T.copy() if covariates else None
        )
        learn = partial(learner.learn, features, orders=outcome.order[None])
        tried = penalties_tried(partial(learn, splits.part(0, 1)))  # which compiles kernels, too
        ours[name] = quickest(partial(learn, splits))
        if name in L1_RATIOS:
            np.savetxt(folder / name, tried)
            x = np.hstack([terms, dataset.values.T])[fold != 0]
            survival = Surv.from_dataframe("status", "os_years", clinical)[fold != 0]
            peers[name] = quickest(
                partial(by_coxnet, x, survival, len(covariates), L1_RATIOS[name], tried)
            )
    for name, seconds in zip(models, rscript(SCRIPT, folder, "fold", *models), strict=True):
        peers[name] = min(peers.get(name, np.inf), seconds)
    return [cell(ours[name], splits.folds * peers[name]) if name in ours else "" for name in MODELS]


def cell(ours, peer):
    missed = " **missed**" * (peer / ours < TARGET)
    return f"{float(f'{1000 * ours:.2g}'):,g} ({peer / ours:,.1f}×{missed})"


def section():
    with tempfile.TemporaryDirectory() as folder, single_threaded_blas():
        rows = [[label, *row(Path(folder), **case)] for label, case in CASES.items()]
    names = ["`top`", "By likelihood ratio", *(f"`{name}`" for name in list(MODELS)[2:])]
    return f"""
## Every model on many cohorts

CPU milliseconds for one 10-fold cross-validation of data with a real signal, and in brackets how
many times faster that is than the fastest peer (target {TARGET}×). A permutation usually costs
less, as fewer genes pass. Cohorts are 200 patients × 2,000 correlated genes with 40% events unless
stated, so the first three rows show tenfold growth each way. Blank cells were not timed.

Peers are timed on one fold and multiplied out. For the first four columns that is
[R](../benchmarks/speed/signatures.R), whose screens save work by using Breslow's ties and holding a
covariate's coefficient fixed. For the others it is the faster of `cv.glmnet` and scikit-survival's
Coxnet. Both are told which penalties Survalid tried, and so share the gain from its early stop.

{table(["Cohort", *names], rows)}

More patients give the penalised models more genes and longer paths, for the peers too. Ridge
rotates to principal components, which pays when features far outnumber patients, but grows as the
cube of the smaller of the two. With very few features, all three spend their time summing over risk
sets, as Coxnet does.
"""
