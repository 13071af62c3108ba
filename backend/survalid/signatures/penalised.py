"""Lasso, elastic net and ridge Cox models, with the penalty tuned by inner cross-validation.

As in glmnet, features are standardised, and the fit minimises -log likelihood / n +
penalty * (l1_ratio |b| + (1 - l1_ratio) b^2 / 2). Covariates go unpenalised.
"""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from survalid.arrays import Floats, Floats32, Ints
from survalid.signatures.descent import descend, steep
from survalid.signatures.held_out_likelihood import held_out_likelihood
from survalid.signatures.screens import independent
from survalid.signatures.training_set import Fitted, Model, TrainingSet
from survalid.survival.cox import FAILED, FIRTH, PLAIN, likelihood, maximise

# Fifty penalties span two decades. The walk down them ends after this many that do no better.
STEP, PATIENCE = 0.01 ** (1 / 49), 6
RIDGE_STEP, RIDGE_PATIENCE, RIDGE_STEPS = 0.5, 3, 30
RIDGE_LISTED = 100
# Largest slopes left, for each patient: while comparing penalties, and in the model that is kept.
_ROUGH, _FINE = 1e-5, 1e-9
# A standardised coefficient below this is rounding, as for a feature just at its threshold.
_ZERO = 1e-7


class _Walk:
    """Fits of one design along falling penalties: to each inner fold, and last to all of `part`."""

    def __init__(self, part: TrainingSet, inner_folds: int | None, l1_ratio: float) -> None:
        self.part, self.l1_ratio = part, l1_ratio
        self.members = [*(part.inner(inner_folds) if inner_folds else []), part]
        self.places = [one.positions for one in self.members[:-1]] + [np.arange(len(part.rows))]
        self.kept = independent(part, part.covariates)
        self.design, self.factor = part.standardised(part.covariates[self.kept])
        self.designs = [part.own(self.design).take(places, axis=1) for places in self.places]
        self.betas = [np.zeros(len(self.kept)) for _ in self.members]
        self.merits: list[float] = []
        self.best, self.best_step = (np.inf, self.betas[-1]), 0
        self.residual, self.converged = np.empty(0), False  # of the last fit to all of `part`

    def extend(self, x: Floats) -> None:
        """Add penalised rows x of all patients, with coefficients of 0."""
        self.design, own = np.vstack([self.design, x]), self.part.own(x)
        self.designs = [
            np.vstack([design, own.take(places, axis=1)])
            for design, places in zip(self.designs, self.places, strict=True)
        ]
        self.betas = [np.append(beta, np.zeros(len(x))) for beta in self.betas]

    def solve(self, penalty: float, tolerance: float) -> Floats32:
        """Each member's martingale residuals over its size, by row of the features."""
        residuals = np.zeros((len(self.members), self.part.features.patients), np.float32)
        for k, member in enumerate(self.members):
            n = len(member.rows)
            l1, l2 = n * penalty * self.l1_ratio, n * penalty * (1 - self.l1_ratio)
            self.residual, self.converged = descend(
                self.designs[k], member.sets, self.betas[k], len(self.kept), l1, l2, n * tolerance
            )
            residuals[k, member.rows] = self.residual / n
        return residuals

    def judge(self, penalty: float) -> int:
        """Record the present fits, and count the steps since the best."""
        merit = float(len(self.merits))
        if len(self.members) > 1:
            risk = np.array(self.betas[:-1]) @ self.designs[-1]
            merit = float(held_out_likelihood(risk[None], self.members[0].splits)[0])
        if self.merits and not self.converged and len(self.members) > 1:
            merit = -np.inf
        if merit > max(self.merits, default=-np.inf) + 1e-6:
            self.best, self.best_step = (penalty, self.betas[-1].copy()), len(self.merits)
        self.merits.append(merit)
        return len(self.merits) - 1 - self.best_step

    def finish(self) -> tuple[Floats, Floats, Floats, int]:
        """At the best penalty: (risk, penalised coefficients, the covariates', status)."""
        penalty, beta = self.best
        rough = np.append(beta, np.zeros(len(self.design) - len(beta)))
        self.members, self.designs = self.members[-1:], self.designs[-1:]
        # With a feature that orders the events perfectly, rounding can defeat the fine tolerance.
        for tolerance in (_FINE, _ROUGH):
            self.betas = [beta := rough.copy()]
            self.solve(penalty, tolerance)
            if self.converged:
                break
        free, covariates = len(self.kept), np.zeros(len(self.part.covariates))
        if self.l1_ratio:
            beta[np.abs(beta) < _ZERO] = 0.0
        if not self.converged:
            beta[:] = 0.0
        status = PLAIN if self.converged else FAILED
        if free and self.converged and self.part.cox(np.empty(0, np.int64)).status != PLAIN:
            status = self._bound_covariates(beta)
        covariates[self.kept] = beta[:free] * self.factor
        return beta @ self.design, beta[free:], covariates, status

    def _bound_covariates(self, beta: Floats) -> int:
        """Refit covariates with no finite estimate by Firth's penalty, holding the features."""
        own, free, sets = self.designs[-1], len(self.kept), self.part.sets
        held = int(beta[free:].any())
        design = np.vstack([(beta[free:] @ own[free:])[None][:held], own[:free]])
        trial = np.append(np.ones(held), np.zeros(free))
        if not maximise(design, sets, trial, True, held, likelihood(design, sets, trial, True)):
            beta[:] = 0.0
            return FAILED
        beta[:free] = trial[held:]
        return FIRTH


@dataclass(frozen=True)
class ElasticNet(Model):
    """The lasso when `l1_ratio` is 1. A `penalty` takes the place of tuning."""

    l1_ratio: float = 1.0
    penalty: float | None = None
    inner_folds: int = 5

    def fit(self, parts: Sequence[TrainingSet]) -> list[Fitted]:
        """The walks advance together, so that one matrix product gives every slope of them all."""
        walks, fitted = dict(enumerate(map(self._walk, parts))), {}
        asked = {k: next(walk) for k, walk in walks.items()}
        while asked:
            slopes = np.matmul(np.concatenate(list(asked.values())), parts[0].features.high)
            start = 0
            for k, residuals in list(asked.items()):
                try:
                    asked[k] = walks[k].send((slopes, start))
                except StopIteration as end:
                    fitted[k] = end.value
                    del asked[k]
                start += len(residuals)
        return [fitted[k] for k in range(len(parts))]

    def _walk(self, part: TrainingSet) -> Generator[Floats32, tuple[Floats32, int], Fitted]:
        """Yields residuals, and is sent their products with every feature, from a given row on.

        Only a working set of features is fitted. One joins when its slope may be near the
        penalty, and a fit stands once no slope outside the set can reach it.
        """
        walk = _Walk(part, None if self.penalty else self.inner_folds, self.l1_ratio)
        chosen, factors = np.empty(0, np.int64), np.empty(0)
        outside = np.zeros(part.features.size)  # the SD of those that may still join
        outside[part.candidates] = part.spread[part.candidates]
        fills = part.imputed_values()

        def admit(joining: Ints) -> None:
            nonlocal chosen, factors
            x, factor = part.standardised(part.columns(joining))
            # The lasso could split an effect between identical features in any way.
            new = _distinct(part.own(x)) if self.l1_ratio == 1 else slice(None)
            walk.extend(x[new])
            chosen, factors = np.append(chosen, joining[new]), np.append(factors, factor[new])
            outside[joining] = 0.0

        residuals = walk.solve(0.0, _FINE)
        slopes, row = yield residuals
        reach = steep(
            part.features, slopes, row + len(residuals) - 1, residuals[-1:], outside, fills
        )
        steepest = _steepest(part, walk.residual, reach)
        reach = steep(part.features, slopes, row, residuals, outside, fills)
        for penalty in self._penalties(part, steepest / self.l1_ratio):
            level = penalty * self.l1_ratio
            while True:
                # Tibshirani's strong rule: slopes seldom move faster than the penalty does.
                if len(joining := np.flatnonzero(reach >= level * (2 - 1 / STEP))):
                    admit(joining)
                residuals = walk.solve(penalty, _ROUGH)
                slopes, row = yield residuals
                reach = steep(part.features, slopes, row, residuals, outside, fills)
                if reach.max() < level:
                    break
            if walk.judge(penalty) >= PATIENCE:
                break
        risk, beta, covariates, status = walk.finish()
        ranked = np.lexsort((chosen, -np.abs(beta)))[: np.count_nonzero(beta)]
        return Fitted(risk, chosen[ranked], (beta * factors)[ranked], covariates, status)

    def _penalties(self, part: TrainingSet, largest: float) -> Floats:
        """From `largest`, the least that keeps every feature out."""
        if self.penalty:
            steps = np.log(self.penalty / max(largest, self.penalty)) / np.log(STEP)
            return np.append(largest * STEP ** np.arange(1, steps), self.penalty)
        wide = len(part.candidates) >= len(part.rows)
        return np.array([max(largest, 1e-12) * STEP**k for k in range(50 if wide else 99)])

    def seconds_each(self, patients: int, features: int) -> float:
        members = 1 if self.penalty else self.inner_folds + 1
        step = 1e-4 + members * (patients * (features + 256) * 5e-11 + patients * 5e-7)
        return patients * features * 7e-10 + (PATIENCE + 4) * step / math.sqrt(self.l1_ratio)


def _distinct(x: Floats) -> Ints:
    """The first of each set of standardised rows that are equal but for sign, told apart by two
    arbitrary projections."""
    marks = np.abs(x @ np.sin(np.outer(np.arange(x.shape[1]) ** 2, [1.0, 2.0]))).round(8)
    return np.sort(np.unique(marks[:, 0] + 1j * marks[:, 1], return_index=True)[1])


def _steepest(part: TrainingSet, residual: Floats, reach: Floats) -> float:
    """The largest standardised slope of any feature, in float64, given a ceiling on each."""

    def exactly(chosen: Ints) -> float:
        x = part.own(part.standardised(part.columns(chosen))[0])
        return float(np.abs(x @ residual).max(initial=0.0)) / len(residual)

    if not reach.any():
        return 0.0
    return exactly(np.flatnonzero(reach >= max(exactly(np.array([reach.argmax()])), 1e-300)))


@dataclass(frozen=True)
class Ridge(Model):
    """Every feature has a coefficient, so a fold lists only the `RIDGE_LISTED` that weigh most.
    A model trained on everybody lists them all."""

    penalty: float | None = None
    inner_folds: int = 5

    def fit(self, parts: Sequence[TrainingSet]) -> list[Fitted]:
        return [self._fit(part) for part in parts]

    def _fit(self, part: TrainingSet) -> Fitted:
        chosen = part.candidates[part.spread[part.candidates] > 0]
        if not len(chosen):
            return part.cox(chosen)
        walk, n = _Walk(part, None if self.penalty else self.inner_folds, 0.0), len(part.rows)
        # The penalty is the same in any rotation, so the fit is made on principal components:
        # there are at most n of them, and coordinate descent finds them nearly independent.
        spread = part.spread[chosen]
        if len(chosen) > n:
            gram = np.zeros((len(part.order),) * 2)
            for some, block in part.blocks(chosen):
                block /= part.spread[some]
                gram += block @ block.T
            gram -= gram[part.positions].mean(axis=0)
            gram = part.own(gram) - part.own(gram).mean(axis=1, keepdims=True)
            sizes, axes = _principal(gram[part.positions])
            axes = axes / np.sqrt(sizes)
            walk.extend(axes.T @ gram.T)
        else:
            x = part.standardised(part.columns(chosen))[0]
            sizes, axes = _principal(part.own(x) @ part.own(x).T)
            walk.extend(axes.T @ x)
        # The first penalty leaves the features about half a degree of freedom in all.
        first = 2 * len(chosen) * part.events / n
        for penalty in (
            [self.penalty] if self.penalty else first * RIDGE_STEP ** np.arange(RIDGE_STEPS)
        ):
            walk.solve(penalty, _ROUGH)
            if walk.judge(penalty) >= RIDGE_PATIENCE:
                break
        risk, theta, covariates, status = walk.finish()
        beta = axes @ theta
        if len(chosen) > n:
            weights = np.zeros(len(part.order))
            weights[part.positions] = beta - beta.mean()
            beta = np.concatenate([weights @ block for _, block in part.blocks(chosen)]) / spread
        ranked = np.argsort(-np.abs(beta), kind="stable")
        ranked = ranked if n == len(part.order) else ranked[:RIDGE_LISTED]
        return Fitted(risk, chosen[ranked], (beta / spread)[ranked], covariates, status)

    def seconds_each(self, patients: int, features: int) -> float:
        rank, members = min(patients, features), 1 if self.penalty else self.inner_folds + 1
        rotating = patients * features * (4e-9 + rank * 2.5e-11) + rank**3 * 5e-10
        return rotating + members * 8 * (3e-5 + patients * rank * 4e-9)


def _principal(gram: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of a Gram matrix that are more than rounding, and their vectors."""
    sizes, axes = np.linalg.eigh(gram)
    real = sizes > 1e-10 * sizes[-1]
    return sizes[real], axes[:, real]
