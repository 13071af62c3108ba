"""The ridge Cox model, with its penalty tuned by inner cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.signatures.penalty_path import PenaltyPath
from survalid.signatures.training_set import Fitted, Model, TrainingSet

LISTED = 100
# The penalty is halved until this many steps have done no better.
_PATIENCE, _MOST_STEPS = 3, 30


@dataclass(frozen=True)
class Ridge(Model):
    """Every feature has a coefficient, so a fold lists only the `LISTED` that weigh most. A model
    trained on everybody lists them all."""

    penalty: float | None = None
    inner_folds: int = 5

    def fit(self, parts: Sequence[TrainingSet]) -> list[Fitted]:
        return [self._fit(part) for part in parts]

    def _fit(self, part: TrainingSet) -> Fitted:
        chosen, n = part.candidates[part.spread[part.candidates] > 0], len(part.rows)
        if not len(chosen):
            return part.cox(chosen)
        # The penalty is the same in any rotation, so the fit is made on principal components:
        # there are at most n of them, and coordinate descent finds them nearly independent.
        wide, spread = len(chosen) > n, part.spread[chosen]
        components, axes = (_from_patients if wide else _from_features)(part, chosen)
        path = PenaltyPath(part, None if self.penalty else self.inner_folds, 0.0)
        path.extend(components)
        # The first penalty leaves the features about half a degree of freedom in all.
        tuned = 2 * len(chosen) * part.events / n * 0.5 ** np.arange(_MOST_STEPS)
        for penalty in [self.penalty] if self.penalty else tuned:
            path.solve(penalty)
            if path.judge(penalty) >= _PATIENCE:
                break
        risk, theta, covariates, status = path.finish()
        beta = axes @ theta
        if wide:
            weights = np.zeros(len(part.order))
            weights[part.positions] = beta - beta.mean()
            beta = np.concatenate([weights @ block for _, block in part.blocks(chosen)]) / spread
        ranked = np.argsort(-np.abs(beta), kind="stable")
        ranked = ranked if n == len(part.order) else ranked[:LISTED]
        return Fitted(risk, chosen[ranked], (beta / spread)[ranked], covariates, status)

    def seconds_each(self, patients: int, features: int) -> float:
        rank, members = min(patients, features), 1 if self.penalty else self.inner_folds + 1
        rotating = patients * features * (4e-9 + rank * 2.5e-11) + rank**3 * 1.5e-10
        return rotating + members * 8 * (2e-5 + patients * (rank + 10) * 6e-10)


def _from_features(part: TrainingSet, chosen: Ints) -> tuple[Floats, Floats]:
    """(components x all patients, their weights on the standardised features)."""
    x = part.standardised(part.columns(chosen))[0]
    own = part.own(x)
    axes = _principal(own @ own.T)[1]
    return axes.T @ x, axes


def _from_patients(part: TrainingSet, chosen: Ints) -> tuple[Floats, Floats]:
    """(components x all patients, their weights on the training patients' own features)."""
    gram = np.zeros((len(part.order),) * 2)
    for some, block in part.blocks(chosen):
        block /= part.spread[some]
        gram += block @ block.T
    gram = part.own(gram)
    gram -= gram[part.positions].mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    sizes, axes = _principal(gram[part.positions])
    axes /= np.sqrt(sizes)
    return axes.T @ gram.T, axes


def _principal(gram: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of a Gram matrix that are more than rounding, and their vectors."""
    sizes, axes = np.linalg.eigh(gram)
    real = sizes > 1e-10 * sizes[-1]
    return sizes[real], axes[:, real]
