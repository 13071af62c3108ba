"""Given the folds, nothing about a held-out patient may reach that fold's model."""

import numpy as np
import pytest

from survalid.analyses.pipeline_spec import ModelSpec
from survalid.signatures.features import standardise
from survalid.signatures.splits import Splits
from tests.signatures.studies import Correlation, study

MODELS = [
    {"method": "top"},
    {"method": "top", "top": "auto", "max_features": 6},
    {"method": "top", "screen": "likelihood_ratio", "variance_filter": 0.5},
    {"method": "forward", "screen_alpha": 0.1, "entry_alpha": 0.05},
    {"method": "consensus", "screen_alpha": 0.1},
    {"method": "lasso"},
    {"method": "elastic_net", "variance_filter": 0.8},
    {"method": "ridge"},
    {"method": "custom"},
]
FOLD = np.arange(90) % 3


def first_model(data, model, adjusted):
    """Fold 0's features, their coefficients, and its training patients' centred scores."""
    outcome, features = data.outcome, standardise(data.x)
    learner = ModelSpec(**model).learner(
        data.covariates() if adjusted else None,
        Correlation() if model["method"] == "custom" else None,
    )
    splits = Splits(outcome.time, outcome.event, FOLD[outcome.order], 3)
    fits = learner.learn(features, splits, outcome.order[None])
    chosen = fits.selected[0, 0][fits.selected[0, 0] >= 0]
    risk = fits.risk[0, 0][np.argsort(outcome.order)][FOLD != 0]
    return (
        chosen,
        fits.coefficients[0, 0, : len(chosen)] / features.scale[chosen],
        risk - risk.mean(),
    )


def before_and_after(model, adjusted=False):
    data, rng, held = (
        study(1, features=100, age=0.3, tied=True),
        np.random.default_rng(1),
        FOLD == 0,
    )
    data.x[rng.random(data.x.shape) < 0.03] = np.nan
    before = first_model(data, model, adjusted)
    data.time[held], data.event[held] = rng.integers(0, 15, 30), rng.random(30) < 0.5
    data.x[:, held], data.age[held] = rng.normal(-20, 30, (100, 30)), rng.normal(size=30)
    return before, first_model(data, model, adjusted)


@pytest.mark.parametrize("adjusted", [False, True])
@pytest.mark.parametrize("model", MODELS, ids=lambda model: ModelSpec(**model).label())
def test_changing_the_held_out_patients_leaves_their_model_unchanged(model, adjusted):
    before, after = before_and_after(model, adjusted)
    assert len(before[0]) > 0
    assert before[0].tolist() == after[0].tolist()
    np.testing.assert_allclose(before[1], after[1], atol=1e-7)
    np.testing.assert_allclose(before[2], after[2], atol=1e-6)


def test_the_same_check_catches_the_published_consensus():
    before, after = before_and_after({"method": "consensus", "screen_alpha": 0.1, "nested": False})
    assert before[0].tolist() != after[0].tolist()
