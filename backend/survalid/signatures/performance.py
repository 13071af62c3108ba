"""How well one cross-validation's models predict the patients that they never saw."""

from dataclasses import dataclass

import numpy as np

from survalid.arrays import Bools, Floats
from survalid.signatures.splits import Splits, training
from survalid.survival.horizon import Status, baseline_hazard, rates, survival_from
from survalid.survival.outcome import sort_outcome
from survalid.survival.pairs import Pairs, agreement, concordance_pairs, horizon_pairs

# Folds with fewer patients or events than these, on average, hold too few pairs.
_FEWEST_PATIENTS, _FEWEST_EVENTS = 4, 1


def pools(splits: Splits) -> bool:
    """Whether folds are so small that patients must be compared across them."""
    held = splits.fold >= 0
    few_events = splits.event[held].sum() < _FEWEST_EVENTS * splits.folds
    return bool(splits.folds > 1 and (held.sum() < _FEWEST_PATIENTS * splits.folds or few_events))


def percentiles(risk: Floats, splits: Splits) -> Floats:
    """Each held-out patient's place among their model's training scores, from 0 to 1.

    Unlike the scores of different models, these can be compared.
    """
    places = np.zeros(len(splits.fold))
    for k, scores in enumerate(risk):
        held = splits.fold == k
        ranked = np.sort(scores[~held])
        below, through = (np.searchsorted(ranked, scores[held], side) for side in ("left", "right"))
        places[held] = (below + through) / (2 * len(ranked))
    return places


class Discrimination:
    """Concordance and, given a `status` of the sorted patients, the AUC at its horizon."""

    def __init__(self, splits: Splits, status: Status | None) -> None:
        self._splits, self._pooled = splits, pools(splits)
        self._held = held = np.flatnonzero(splits.fold >= 0)
        strata = None if self._pooled else splits.fold[held]
        outcome = sort_outcome(splits.time[held], splits.event[held], strata)
        self._pairs: list[Pairs] = [concordance_pairs(outcome)]
        if status is not None:
            self._pairs.append(horizon_pairs(outcome, status.horizon, status.weight[held]))

    def measure(self, risk: Floats) -> tuple[Floats, Floats]:
        """(each measure, every patient's influence on it) from folds x patients risk scores."""
        splits, held = self._splits, self._held
        scores = percentiles(risk, splits)[held] if self._pooled else risk[splits.fold[held], held]
        values, influence = np.empty(len(self._pairs)), np.zeros((len(self._pairs), risk.shape[1]))
        for row, pairs in enumerate(self._pairs):
            values[row], influence[row, held] = agreement(scores, pairs)
        return values, influence


@dataclass(frozen=True)
class Predictions:
    """For each sorted patient, from the fold that held them out; and for each fold."""

    score: Floats  # less the mean of the training patients'
    survival: Floats  # at the horizon; NaN without one
    rates: Floats  # folds x (training, validation) x (TPF, FPF, accuracy); NaN where nobody counts


def predict(risk: Floats, splits: Splits, status: Status | None) -> Predictions:
    """Turn folds x patients risk scores into predictions, by each fold's own baseline hazard."""
    n = len(splits.fold)
    out = Predictions(np.zeros(n), np.full(n, np.nan), np.full((splits.folds, 2, 3), np.nan))
    for k, scores in enumerate(risk):
        positions, sets = training(splits, k)
        held: Bools = splits.fold == k
        centred = scores - scores[positions].mean()
        out.score[held] = centred[held]
        if status is not None:
            passed = np.searchsorted(splits.time[positions[sets.position]], status.horizon, "right")
            hazard = np.append(0.0, baseline_hazard(centred[positions], sets))[passed]
            survival = survival_from(centred, hazard)
            out.survival[held] = survival[held]
            out.rates[k] = np.array(
                [rates(survival[who], status[who]) for who in (~held, held)], float
            )
    return out
