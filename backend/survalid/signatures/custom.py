"""A Python user's own model, run through the same pipeline as the built-in ones."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from survalid.arrays import Bools, Floats, Ints
from survalid.errors import InputError
from survalid.signatures.training_set import Fitted, Model, TrainingSet


class Predictor(Protocol):
    """A fitted model. If it has `selected`, the indexes of the columns it uses, their stability
    is reported."""

    def predict(self, x: Floats, /) -> ArrayLike:
        """A score for each row of x; higher is worse."""


class UserModel(Protocol):
    """Anything that learns from training patients. Each fit is made on a fresh copy of it."""

    def fit(self, x: Floats, time: Floats, event: Bools, /) -> Predictor:
        """Learn from patients x features, with missing values already imputed."""


@dataclass(frozen=True)
class Custom(Model):
    """The score enters a Cox model with the covariates, which makes it a log hazard. The features
    have no coefficients of their own, so those are NaN."""

    model: UserModel

    def __post_init__(self) -> None:
        if isinstance(self.model, type) or not callable(getattr(self.model, "fit", None)):
            raise InputError(
                "A model of your own must be an object with fit(x, time, event)", field="model"
            )

    def fit(self, parts: Sequence[TrainingSet]) -> list[Fitted]:
        return [self._fit(part) for part in parts]

    def _fit(self, part: TrainingSet) -> Fitted:
        chosen, features, splits = part.candidates, part.features, part.splits
        x = part.columns(chosen).T * features.scale[chosen] + features.centre[chosen]
        # In the data's own order: sorted as they are here, the rows would betray the outcome.
        shown, trains = np.argsort(part.order), part.positions[np.argsort(part.rows)]
        predictor = copy.deepcopy(self.model).fit(
            x[trains], splits.time[trains], splits.event[trains]
        )
        score = np.empty(len(x))
        score[shown] = _scores(predictor, x[shown])
        selected = chosen[_selected(predictor, len(chosen))]
        return part.cox_of(score[None], selected)._replace(
            coefficients=np.full(len(selected), np.nan)
        )

    def seconds_each(self, patients: int, features: int) -> float:
        # Nothing is known of the model itself, so this allows it a few passes over the data.
        return 2e-3 + patients * features * 2e-8


def _scores(predictor: Any, x: Floats) -> Floats:
    if not callable(getattr(predictor, "predict", None)):
        raise InputError("Your model's fit must return an object with predict(x)", field="model")
    score = np.squeeze(np.asarray(predictor.predict(x), dtype=np.float64))
    if score.shape != (len(x),) or not np.isfinite(score).all():
        raise InputError(
            "Your model's predict must give one finite number for each patient", field="model"
        )
    return score


def _selected(predictor: Predictor, columns: int) -> Ints:
    selected = np.atleast_1d(getattr(predictor, "selected", []))
    if selected.dtype == np.bool_ and selected.shape == (columns,):
        return np.flatnonzero(selected)
    if selected.dtype == np.bool_ or not np.isin(selected, np.arange(columns)).all():
        raise InputError("Your model's `selected` must hold indexes of columns of x", field="model")
    return np.array(list(dict.fromkeys(selected.ravel().tolist())), np.int64)
