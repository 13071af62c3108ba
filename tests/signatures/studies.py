"""Small synthetic studies, and plain oracles for the tests to compare with."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter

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
