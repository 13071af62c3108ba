"""The paper's model: the m features that screen best, in one multivariable Cox fit."""

from dataclasses import dataclass

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.jit import kernel
from survalid.signatures.features import Features, columns
from survalid.signatures.pipeline import Fits
from survalid.signatures.score_screen import top_by_score
from survalid.signatures.splits import Splits, training
from survalid.survival.cox import fit, linear_predictor


@dataclass(frozen=True)
class Top:
    """With the score screen and no covariates, it learns all orders and folds in one batch."""

    m: int

    @property
    def least_events(self) -> int:
        return max(self.m + 1, 3)

    def learn(self, features: Features, splits: Splits, orders: Ints) -> Fits:
        selected = top_by_score(features, splits, orders, min(self.m, features.size))
        risk, coefficients, status = _fit_all(features, splits, orders, selected)
        return Fits(risk, selected, coefficients, status)

    def seconds(self, patients: int, features: int, folds: int) -> float:
        screening = (folds + 4) * (features + 256) * 1.7e-11
        return patients * (screening + folds * (3e-8 + self.m * 1e-8 + self.m**2 * 6e-10))


@kernel
def _fit_all(
    features: Features, splits: Splits, orders: Ints, selected: Ints
) -> tuple[Floats, Floats, Ints]:
    """Fit a Cox model to each order's and fold's `selected` features, which -1 pads."""
    count, folds, most = selected.shape
    risk = np.zeros((count, folds, orders.shape[1]))
    coefficients, status = np.zeros((count, folds, most)), np.zeros((count, folds), np.int64)
    for k in range(folds):
        rows, sets = training(splits, k)
        for b in range(count):
            m = most
            while m and selected[b, k, m - 1] < 0:
                m -= 1
            if m == 0:
                continue
            x = columns(features, selected[b, k, :m], orders[b], rows)
            own = np.empty((m, len(rows)))
            for a in range(m):
                for i in range(len(rows)):
                    own[a, i] = x[a, np.uint64(rows[i])]
            beta, _, status[b, k] = fit(own, sets, False)
            eta = linear_predictor(x, beta)
            for a in range(m):
                coefficients[b, k, a] = beta[a]
            for i in range(len(eta)):
                risk[b, k, i] = eta[i]
    return risk, coefficients, status
