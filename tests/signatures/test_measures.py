import numpy as np
import pytest
from sksurv import metrics
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

from survalid.signatures.stability import nogueira
from survalid.survival import horizon
from survalid.survival.kaplan_meier import product_limit
from survalid.survival.outcome import sort_outcome
from survalid.survival.pairs import agreement, concordance_pairs, horizon_pairs
from tests.signatures.studies import study


def test_concordance_auc_and_brier_match_scikit_survival():
    data = study(1, 150)
    risk, outcomes = data.x[0].round(), Surv.from_arrays(data.event, data.time)
    status, survival = horizon.status_at(data.time, data.event, 3.0), 1 / (1 + np.exp(risk - 8))
    expected = metrics.concordance_index_censored(data.event, data.time, risk)[0]
    assert agreement(risk, concordance_pairs(data.outcome))[0] == pytest.approx(expected)
    auc = agreement(risk, horizon_pairs(data.outcome, 3.0, status.weight))[0]
    assert auc == pytest.approx(metrics.cumulative_dynamic_auc(outcomes, outcomes, risk, 3.0)[1])
    fpf, tpf = horizon.roc(risk, status)
    assert np.trapezoid(tpf, fpf) == pytest.approx(auc)
    expected = metrics.brier_score(outcomes, outcomes, survival, 3.0)[1][0]
    assert horizon.brier(survival, status) == pytest.approx(expected)


def test_predicted_survival_matches_scikit_survival():
    data = study(2)
    model = CoxPHSurvivalAnalysis().fit(data.x[:2].T, Surv.from_arrays(data.event, data.time))
    risk, outcome = model.predict(data.x[:2].T), data.outcome
    hazard = horizon.baseline_hazard(risk[outcome.order], outcome.sets)
    survival = horizon.survival_from(risk, hazard[outcome.time[outcome.event] <= 3][-1])
    np.testing.assert_allclose(
        survival, [s(3) for s in model.predict_survival_function(data.x[:2].T)]
    )


def test_concordance_within_strata_has_the_standard_error_of_r():
    # concordance(Surv(time, event) ~ risk + strata(fold), reverse = TRUE), in survival 3.5
    i = np.arange(1, 41)
    time, event, risk = 1.0 + i % 13, i % 4 != 0, (7.0 * i) % 11
    outcome = sort_outcome(time, event, i % 3)
    value, influence = agreement(risk, concordance_pairs(outcome))
    assert (value, np.linalg.norm(influence)) == pytest.approx((0.5471204, 0.0690181), abs=1e-7)


@pytest.mark.parametrize("levels", [1, 4, 10**6])
def test_the_auc_and_its_influences_equal_a_count_of_every_pair(levels):
    rng = np.random.default_rng(levels)
    time, event, stratum = rng.integers(1, 9, 70), rng.random(70) < 0.6, rng.integers(3, size=70)
    risk, weight = rng.integers(levels, size=70).astype(float), rng.uniform(1, 2, 70)
    case, control = event & (time <= 4), time > 4
    compared = np.outer(weight * case, control) * np.equal.outer(stratum, stratum)
    credit = (1 + np.sign(np.subtract.outer(risk, risk))) / 2
    expected = np.average(credit, weights=compared)
    excess = compared * (credit - expected) / compared.sum()
    value, influence = agreement(risk, horizon_pairs(sort_outcome(time, event, stratum), 4, weight))
    assert value == pytest.approx(expected)
    np.testing.assert_allclose(influence, excess.sum(axis=0) + excess.sum(axis=1), atol=1e-14)


def test_rates_by_hand():
    # The censoring at 2 leaves 4 of 5 uncensored, so later patients count 1.25.
    time, event = np.arange(1.0, 7), np.array([1, 0, 1, 1, 0, 1], bool)
    survival = np.array([0.2, 0.9, 0.7, 0.8, 0.5, 0.6])
    weighted = horizon.status_at(time, event, 3.0)
    np.testing.assert_allclose(weighted.weight, [1, 0, 1.25, 1.25, 1.25, 1.25])
    assert horizon.rates(survival, weighted) == pytest.approx((2 / 3, 1.25 / 2.25, 3.5 / 6))
    dropped = horizon.status_at(time, event, 3.0, weighted=False)
    assert horizon.rates(survival, dropped) == pytest.approx((2 / 3, 1 / 2, 3 / 5))
    assert horizon.rates(survival[:1], weighted[np.array([0])]) == (None, 0.0, 1.0)


def test_the_weights_reproduce_kaplan_meier_with_tied_times():
    data = study(3, tied=True)
    status, (times, survival, _, _) = (
        horizon.status_at(data.time, data.event, 4.0),
        product_limit(data.time, data.event),
    )
    assert status.weight.mean() == pytest.approx(1)
    assert np.mean(status.weight * status.event_free) == pytest.approx(survival[times == 4][0])


def test_nogueiras_index():
    assert nogueira([np.arange(3), np.arange(4), np.arange(5)], 10) == pytest.approx(
        0.722222, abs=1e-6
    )
    assert nogueira([np.arange(3)] * 4, 10) == 1
    for undefined in ([np.arange(3)], [np.arange(0)] * 3, [np.arange(10)] * 3):
        assert np.isnan(nogueira(undefined, 10))
