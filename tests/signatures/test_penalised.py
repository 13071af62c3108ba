import numpy as np
import pytest
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
from sksurv.util import Surv

from survalid.signatures.elastic_net import STEP, ElasticNet
from survalid.signatures.ridge import Ridge
from survalid.survival.cox import hazards
from survalid.survival.outcome import sort_outcome
from tests.signatures.studies import study


def standardised(x):
    return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)


def per_sd(data, model):
    genes, coefficients, _ = data.fit(model)
    beta = np.zeros(len(data.x))
    beta[genes] = coefficients * data.x[genes].std(axis=1)
    return beta


def coxnet(x, time, event, **options):
    model = CoxnetSurvivalAnalysis(tol=1e-14, max_iter=10**6, **options)
    return model.fit(x.T, Surv.from_arrays(event, time))


@pytest.mark.parametrize("l1_ratio", [1.0, 0.3])
def test_the_path_matches_scikit_survival(l1_ratio):
    data = study(1, 70, 300)
    z = standardised(data.x)
    oracle = coxnet(z, data.time, data.event, l1_ratio=l1_ratio, n_alphas=8, alpha_min_ratio=0.15)
    assert np.count_nonzero(oracle.coef_[:, -1]) > 30
    for penalty, expected in zip(oracle.alphas_, oracle.coef_.T, strict=True):
        np.testing.assert_allclose(per_sd(data, ElasticNet(l1_ratio, penalty)), expected, atol=1e-5)


def test_covariates_go_unpenalised_and_missing_values_are_imputed():
    data = study(2, 70, 100, age=0.5)
    data.x[np.random.default_rng(2).random(data.x.shape) < 0.05] = np.nan
    filled = np.where(np.isnan(data.x), np.nanmean(data.x, axis=1, keepdims=True), data.x)
    z, factors = standardised(np.vstack([data.age, filled])), np.append(0.0, np.ones(100))
    # scikit-survival rescales the factors to a mean of 1.
    oracle = coxnet(
        z, data.time, data.event, l1_ratio=1.0, alphas=[0.08 * 100 / 101], penalty_factor=factors
    )
    genes, coefficients, age = data.fit(ElasticNet(1.0, 0.08, covariates=data.covariates()))
    beta = np.zeros(101)
    beta[0], beta[1 + genes] = age[0] * data.age.std(), coefficients * filled[genes].std(axis=1)
    np.testing.assert_allclose(beta, oracle.coef_[:, 0], atol=1e-5)


@pytest.mark.parametrize("features", [15, 120])
def test_ridge_matches_scikit_survival_with_tied_times(features):
    data = study(3, 60, features, tied=True)
    oracle = CoxPHSurvivalAnalysis(alpha=60 * 0.4, ties="efron", tol=1e-13)
    oracle.fit(standardised(data.x).T, Surv.from_arrays(data.event, data.time))
    np.testing.assert_allclose(per_sd(data, Ridge(0.4)), oracle.coef_, atol=1e-6)


def test_tuning_picks_the_penalty_with_the_best_cross_validated_likelihood():
    data = study(4, 80, 150)
    outcome, fold = data.outcome, data.training_set().inner_splits(5).fold
    z, time, event = standardised(data.x)[:, outcome.order], outcome.time, outcome.event
    penalties = coxnet(z, time, event, l1_ratio=1.0, n_alphas=2, alpha_min_ratio=0.5).alphas_[0]
    penalties, merit = penalties * STEP ** np.arange(20), np.zeros(20)
    for trains in (fold != k for k in range(5)):
        path = coxnet(z[:, trains], time[trains], event[trains], l1_ratio=1.0, alphas=penalties)
        own = sort_outcome(time[trains], event[trains]).sets
        for step, risk in enumerate(path.coef_.T @ z):
            merit[step] += hazards(risk, outcome.sets)[0] - hazards(risk[trains], own)[0]
    assert 0 < merit.argmax() < 19
    expected = coxnet(z, time, event, l1_ratio=1.0, alphas=penalties).coef_[:, merit.argmax()]
    np.testing.assert_allclose(per_sd(data, ElasticNet()), expected, atol=1e-5)


def test_the_elastic_net_shares_an_effect_among_many_identical_features():
    data = study(5, 30, 60, effects=(2.0,))
    data.x[:] = data.x[0]
    beta = per_sd(data, ElasticNet(0.5, 0.01))
    assert beta[0] > 0
    np.testing.assert_allclose(beta, beta[0], rtol=1e-4)
