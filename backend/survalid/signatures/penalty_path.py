"""Penalised Cox fits along falling penalties, judged by an inner cross-validation.

As in glmnet, features are standardised, and a fit minimises -log likelihood / n +
penalty * (l1_ratio |b| + (1 - l1_ratio) b^2 / 2). Covariates go unpenalised.
"""

import numpy as np

from survalid.arrays import Floats
from survalid.signatures.descent import Penalty, descend
from survalid.signatures.held_out_likelihood import held_out_likelihood
from survalid.signatures.screens import independent
from survalid.signatures.training_set import TrainingSet
from survalid.survival.cox import FAILED, FIRTH, PLAIN, likelihood, maximise

# Largest slopes left, for each patient: while comparing penalties, and in the model that is kept.
_ROUGH, _FINE = 1e-4, 1e-9
# A standardised coefficient below this is rounding, as for a feature just at its threshold.
_ZERO = 1e-7


class PenaltyPath:
    """One design, fitted to each member: the inner training sets, and last all of `part`."""

    def __init__(self, part: TrainingSet, inner_folds: int | None, l1_ratio: float) -> None:
        self.part, self._l1_ratio = part, l1_ratio
        self._inner = list(part.inner(inner_folds)) if inner_folds else []
        self._members = [(part.positions[one.positions], one.sets) for one in self._inner]
        self._members.append((part.positions, part.sets))
        self._covariates = independent(part, part.covariates)
        self._storage, self._factor = part.standardised(part.covariates[self._covariates])
        self._betas = np.zeros((len(self._members), len(self._covariates)))
        self._previous = self._betas.copy()
        self._merit, self._best, self._since_best = -np.inf, (np.inf, self._betas[-1]), 0
        self._converged = False  # of the last fit to all of `part`

    @property
    def _design(self) -> Floats:
        """Terms x all patients."""
        return self._storage[: self._betas.shape[1]]

    def extend(self, x: Floats) -> None:
        """Add penalised rows x of all patients, with coefficients of 0."""
        design, zeros = self._design, np.zeros((len(self._members), len(x)))
        if len(design) + len(x) > len(self._storage):
            # Spare rows, or a path would spend as long copying its design as fitting it.
            self._storage = np.empty((3 * len(design) + len(x), x.shape[1]))
            self._storage[: len(design)] = design
        self._storage[len(design) : len(design) + len(x)] = x
        self._betas = np.concatenate([self._betas, zeros], axis=1)
        self._previous = np.concatenate([self._previous, zeros], axis=1)

    def solve(self, penalty: float) -> list[Floats]:
        """Fit every member, and return its martingale residuals over its size."""
        # Slopes shrink with the penalty, and near the path's end so must what is left of them.
        tolerance = max(min(_ROUGH, 0.01 * penalty), _FINE)
        return [self._solve(k, beta, penalty, tolerance) for k, beta in enumerate(self._betas)]

    def _solve(self, member: int, beta: Floats, penalty: float, tolerance: float) -> Floats:
        rows, sets = self._members[member]
        n, ratio, size = len(rows), self._l1_ratio, len(rows) * float(penalty)
        terms = Penalty(len(self._covariates), size * ratio, size * (1 - ratio))
        residual, self._converged = descend(self._design, rows, sets, beta, terms, n * tolerance)
        return residual / n

    def judge(self, penalty: float) -> int:
        """Record the present fits, start on the next, and count the steps since the best."""
        betas, merit = self._betas, np.inf  # with nothing to compare, the last penalty stands
        if self._inner:
            risk = self.part.own(betas[:-1] @ self._design)
            merit = float(held_out_likelihood(risk[None], self._inner[0].splits)[0])
        self._since_best += 1
        usable = self._converged or np.isinf(merit) or np.isinf(self._merit)
        if usable and merit >= self._merit + 1e-6:
            self._merit, self._best, self._since_best = merit, (penalty, betas[-1]), 0
        # Coefficients move smoothly, so repeating their last move saves a Newton step.
        ahead, free = 2 * betas - self._previous, len(self._covariates)
        ahead[ahead * betas <= 0] = 0.0
        ahead[:, :free] = betas[:, :free]
        self._betas, self._previous = ahead, betas
        return self._since_best

    def finish(self) -> tuple[Floats, Floats, Floats, int]:
        """At the best penalty: (risk, penalised coefficients, the covariates', status)."""
        (penalty, rough), terms = self._best, self._betas.shape[1]
        # With a feature that orders the events perfectly, rounding can defeat the fine tolerance.
        for tolerance in (_FINE, _ROUGH):
            beta = np.append(rough, np.zeros(terms - len(rough)))
            self._solve(-1, beta, penalty, tolerance)
            if self._converged:
                break
        free, covariates = len(self._covariates), np.zeros(len(self.part.covariates))
        if self._l1_ratio:
            beta[np.abs(beta) < _ZERO] = 0.0
        status = PLAIN if self._converged else FAILED
        if free and self._converged and self.part.cox(np.empty(0, np.int64)).status != PLAIN:
            status = self._bound_covariates(beta)
        if status == FAILED:
            beta[:] = 0.0
        covariates[self._covariates] = beta[:free] * self._factor
        return beta @ self._design, beta[free:], covariates, status

    def _bound_covariates(self, beta: Floats) -> int:
        """Refit covariates with no finite estimate by Firth's penalty, holding the features."""
        own, free, sets = self.part.own(self._design), len(self._covariates), self.part.sets
        held = int(beta[free:].any())
        design = np.vstack([(beta[free:] @ own[free:])[None][:held], own[:free]])
        trial = np.append(np.ones(held), np.zeros(free))
        if not maximise(design, sets, trial, True, held, likelihood(design, sets, trial, True)):
            return FAILED
        beta[:free] = trial[held:]
        return FIRTH
