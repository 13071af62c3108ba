"""Small synthetic studies, and plain oracles for the tests to compare with."""

import json
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter

import survalid
from survalid.analyses.kinds import parse_result
from survalid.signatures.features import standardise
from survalid.signatures.splits import whole
from survalid.signatures.training_set import TrainingSet
from survalid.survival.cox import cox
from survalid.survival.outcome import sort_outcome


@dataclass
class Study:
    x: np.ndarray  # features x patients
    time: np.ndarray
    event: np.ndarray
    age: np.ndarray

    @property
    def outcome(self):
        return sort_outcome(self.time, self.event)

    def frame(self, **columns):
        genes = {f"g{j}": row for j, row in enumerate(self.x)}
        table = {"os_years": self.time, "status": self.event.astype(int)} | columns | genes
        return pd.DataFrame(table, index=[f"p{i}" for i in range(len(self.time))])

    def covariates(self):
        return self.age[None, self.outcome.order].copy()

    def training_set(self, adjusted=False):
        outcome = self.outcome
        covariates = self.covariates()[: int(adjusted)]
        return TrainingSet(standardise(self.x), whole(outcome), 0, outcome.order, covariates)

    def fit(self, learner):
        """(features, their coefficients per unit, the covariates') of the model of everybody."""
        features, outcome = standardise(self.x), self.outcome
        fits = learner.learn(features, whole(outcome), outcome.order[None])
        chosen, coefficients = fits.selected[0, 0], fits.coefficients[0, 0]
        count = np.count_nonzero(chosen >= 0)
        per_unit = coefficients[:count] / features.scale[chosen[:count]]
        return chosen[:count], per_unit, coefficients[len(chosen) :]

    def ratios(self, adjusted=False):
        """Every feature's likelihood ratio chi-square, by one full fit each."""
        base, outcome = self.age[None][: int(adjusted)], self.outcome
        fits = [cox(np.vstack([base, row]), outcome) for row in self.x]
        null = cox(base, outcome).log_likelihood if adjusted else fits[0].null_log_likelihood
        return np.array([2 * (fit.log_likelihood - null) for fit in fits])

    def lifelines(self, genes, adjusted=False):
        table = self.frame(age=self.age)
        columns = ["os_years", "status", *["age"] * adjusted, *(f"g{j}" for j in genes)]
        with warnings.catch_warnings(action="ignore"):
            options = {"precision": 1e-10, "r_precision": 1e-14}
            return CoxPHFitter().fit(table[columns], "os_years", "status", fit_options=options)


def study(seed, patients=90, features=40, effects=(1.0, -0.8, 0.6), age=0.0, tied=False):
    """Correlated features on scales of their own; the first few carry the `effects` per SD."""
    rng = np.random.default_rng(seed)
    years = rng.normal(size=patients)
    z = rng.normal(size=(features, patients)) + 0.4 * years
    risk = np.array(effects) @ z[: len(effects)] + age * years
    failure = 4 * rng.exponential(size=patients) / np.exp(risk)
    censoring = rng.uniform(1, 12, patients)
    time = np.minimum(failure, censoring)
    x = 8 + z * rng.uniform(0.5, 2, (features, 1))
    return Study(x, time.round(0) if tied else time, failure <= censoring, 60 + 10 * years)


def plain_scores(x, time, event):
    """Efron's score test from its definition, for features x patients with NaN for missing."""
    seen = ~np.isnan(x)
    x = x - np.where(seen, x, -np.inf).max(axis=1, keepdims=True)
    means = np.nansum(x, axis=1, keepdims=True) / np.maximum(seen.sum(axis=1, keepdims=True), 1)
    x = np.where(seen, x, means)
    weights = []
    for t in np.unique(time[event]):
        dying = event & (time == t)
        weights += [(time >= t) - dying * k / dying.sum() for k in range(dying.sum())]
    weights = np.array(weights) / np.sum(weights, axis=1, keepdims=True)
    mean = x @ weights.T
    u = x[:, event].sum(axis=1) - mean.sum(axis=1)
    v = x**2 @ weights.sum(axis=0) - (mean**2).sum(axis=1)
    return np.divide(
        u**2, v, out=np.full(len(x), -1.0), where=v > 1e-10 * np.var(x, axis=1) + 1e-20
    )


class Correlation:
    def fit(self, x, time, event):
        self.weights = (x - x.mean(axis=0)).T @ (event / (1 + time))
        self.selected = np.argsort(-np.abs(self.weights))[:4]
        return self

    def predict(self, x):
        return x[:, self.selected] @ self.weights[self.selected]


def validate(table, scheme=(), **fields):
    validation = {"folds": 3, "permutations": 19} | dict(scheme)
    result = survalid.validate(table, **{"seed": 1, "halves": 2, "validation": validation} | fields)
    assert parse_result(json.loads(result.model_dump_json())) == result  # so it holds no NaN
    return result


def warned(result, *words):
    return any(all(word in warning for word in words) for warning in result.warnings)
