import math

import numpy as np
import pandas as pd
import pytest
from firthmodels import FirthCoxPH
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.statistics import multivariate_logrank_test
from lifelines.utils import concordance_index

from survalid.survival.cox import cox, likelihood
from survalid.survival.kaplan_meier import kaplan_meier
from survalid.survival.logrank import logrank_z
from survalid.survival.numerics import exp
from survalid.survival.outcome import sort_outcome
from survalid.survival.pairs import agreement, concordance_pairs
from tests.survival.groups import logrank_chi_square

# Unsorted, with two events tied at time 0 and a censoring tied with an event.
TIME = np.array([2.0, 0, 5, 0, 2])
EVENT = np.array([1, 1, 0, 1, 0], dtype=bool)
X = np.array([1.0, 1, 0, 0, 0])


def tied_cohort(seed, n=120):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(3, n)) * [[1], [50], [0.01]] + [[0], [1e4], [0]]
    time = np.floor(rng.exponential(4 * np.exp(-0.7 * x[0])))
    return x, time, rng.random(n) < 0.7


def test_efron_likelihood_matches_a_hand_calculation():
    outcome = sort_outcome(TIME, EVENT)
    # With r = 2 the risk sums are 2r + 3 = 7, then 7 - (r + 1)/2 = 5.5, then r + 2 = 4.
    value, score, information = likelihood(
        X[None, outcome.order], outcome.sets, np.log([2.0]), False
    )
    means = np.array([4 / 7, 3 / 5.5, 2 / 4])
    assert value == pytest.approx(math.log(4 / (7 * 5.5 * 4)), abs=1e-12)
    assert score[0] == pytest.approx(2 - means.sum(), abs=1e-12)
    assert information[0, 0] == pytest.approx((means * (1 - means)).sum(), abs=1e-12)


def test_logrank_matches_a_hand_calculation():
    outcome = sort_outcome(TIME, EVENT)
    excess = (1 - 2 * 2 / 5) + (1 - 1 / 3)
    variance = 2 * (2 / 5) * (3 / 5) * (3 / 4) + (1 / 3) * (2 / 3)
    assert logrank_z(X[outcome.order], outcome.sets) == pytest.approx(excess / variance**0.5)


@pytest.mark.parametrize("stratified", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_cox_agrees_with_lifelines_with_ties_and_times_of_zero(seed, stratified):
    x, time, event = tied_cohort(seed)
    assert (time == 0).sum() > 5
    centre = np.arange(len(time)) % (3 if stratified else 1)
    frame = pd.DataFrame(x.T).assign(time=time, event=event, centre=centre)
    options = {"precision": 1e-12, "r_precision": 1e-16}
    oracle = CoxPHFitter().fit(frame, "time", "event", strata="centre", fit_options=options)
    ours = cox(x, sort_outcome(time, event, centre))
    assert ours.coefficients == pytest.approx(oracle.params_.to_numpy(), rel=1e-6)
    assert ours.se == pytest.approx(oracle.standard_errors_.to_numpy(), rel=1e-6)
    assert ours.log_likelihood == pytest.approx(oracle.log_likelihood_, abs=1e-6)
    assert not ours.firth


@pytest.mark.parametrize("groups", [2, 3])
def test_the_logrank_oracle_agrees_with_lifelines(groups):
    _, time, event = tied_cohort(4)
    group = np.arange(len(time)) % groups
    expected = multivariate_logrank_test(time, group, event).test_statistic
    assert logrank_chi_square(group, sort_outcome(time, event)) == pytest.approx(expected, abs=1e-9)


def test_the_logrank_kernel_agrees_with_the_oracle_in_strata():
    x, time, event = tied_cohort(5)
    high, outcome = x[0] > 0, sort_outcome(time, event, np.arange(len(time)) % 3)
    z = logrank_z(high[outcome.order] * 1.0, outcome.sets)
    assert z**2 == pytest.approx(logrank_chi_square(high, outcome))


@pytest.mark.parametrize("second", [False, True])
def test_a_likelihood_without_a_maximum_gets_firths_penalty(second):
    time, event = np.arange(1.0, 17), np.ones(16, dtype=bool)
    x = np.array([time <= 8, np.sin(time)])[: 1 + second]
    oracle = FirthCoxPH(gtol=1e-9, xtol=1e-9, max_iter=200).fit(x.T, (event, time))
    ours = cox(x, sort_outcome(time, event))
    assert ours.firth
    assert ours.coefficients == pytest.approx(oracle.coef_, abs=1e-6)
    assert ours.se == pytest.approx(oracle.bse_, abs=1e-6)


def test_perfectly_ordered_continuous_marker_has_a_finite_fit():
    time = np.arange(1.0, 41)
    fit = cox(-time, sort_outcome(time, np.arange(40) % 4 != 3))
    assert (fit.firth, fit.converged) == (True, True)
    assert 0 < fit.coefficients[0] < 10


def test_repeated_and_constant_covariates_are_dropped():
    x, time, event = tied_cohort(5)
    outcome = sort_outcome(time, event)
    fit = cox(np.array([x[0], np.full(len(time), 0.1), 3 * x[0], x[1]]), outcome)
    assert fit.dropped.tolist() == [False, True, True, False]
    assert fit.coefficients[[0, 3]] == pytest.approx(cox(x[:2], outcome).coefficients)


def test_times_that_differ_by_rounding_are_tied():
    assert sort_outcome([0.3, 0.1 + 0.2, 0.4], [1, 1, 1]).sets.tied.tolist() == [2, 2, 1]


def test_kaplan_meier_and_its_band_agree_with_lifelines():
    _, time, event = tied_cohort(6)
    curve, oracle = kaplan_meier(time, event), KaplanMeierFitter().fit(time, event)
    assert curve.survival[1:] == pytest.approx(oracle.survival_function_.to_numpy()[:, 0])
    band = np.array([curve.low[1:], curve.high[1:]]).T
    assert band == pytest.approx(oracle.confidence_interval_.to_numpy())
    assert curve.median == oracle.median_survival_time_
    assert curve.at_risk[0] == len(time)


def test_concordance_agrees_with_lifelines():
    x, time, event = tied_cohort(7)
    risk = x[0].round(1)
    expected = concordance_index(time, -risk, event)
    assert agreement(risk, concordance_pairs(sort_outcome(time, event)))[0] == pytest.approx(
        expected
    )


def test_vectorised_exponential_matches_numpy():
    points = np.linspace(-700, 700, 3001)
    assert [exp(x) for x in points] == pytest.approx(np.exp(points), rel=1e-13)
