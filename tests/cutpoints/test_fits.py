"""Firth intervals, splines, the proportional-hazards test, pooling and shrinkage."""

import numpy as np
import pytest
from firthmodels import FirthCoxPH
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import false_discovery_control, norm

from survalid.cutpoints.design import Design, Rules
from survalid.cutpoints.found import fit_at
from survalid.cutpoints.null import false_discovery_rates
from survalid.cutpoints.pooling import pool, share_below, stouffer
from survalid.cutpoints.shrinkage import VARIANCES, mixture_weights, posterior
from survalid.survival.cox import cox
from survalid.survival.outcome import sort_outcome
from survalid.survival.proportional import proportional_hazards_p
from survalid.survival.splines import spline_basis, spline_knots, with_splines


@pytest.mark.parametrize("covariates", [0, 1])
def test_firth_fit_and_profile_interval_agree_with_firthmodels(covariates):
    time, event = np.arange(1.0, 17), np.ones(16, dtype=bool)
    z, high = (1.0 * (np.arange(16) % 3 == 0))[None][:covariates], 1.0 * (time <= 8)
    fit, firth = fit_at(high[None], np.zeros((1, 1)), Design.of(time, event, Rules(), covariates=z))
    oracle = FirthCoxPH(backend="numpy", gtol=1e-7, xtol=1e-7, max_iter=500)
    oracle.fit(np.vstack([z, high]).T, (event, time))
    limits = oracle.conf_int(method="pl", tol=1e-8, max_iter=200)[-1]
    assert firth[0]
    assert fit[0, 0] == pytest.approx([oracle.coef_[-1], oracle.bse_[-1], *limits], abs=1e-5)


@pytest.mark.parametrize(
    ("strata", "expected"),
    [
        # R: cox.zph(coxph(Surv(time, event) ~ a + b)), and then with + strata(s).
        (1, [0.6201228602, 0.7769815651, 0.8804944180]),
        (2, [0.6062169440, 0.4026773458, 0.6898045200]),
    ],
)
def test_proportional_hazards_agrees_with_r(strata, expected):
    time = [1, 1, 2, 3, 3, 3, 4, 5, 6, 6, 7, 8, 9, 9, 10, 11, 12, 13, 14, 15]
    event = [1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1, 1, 0, 1, 1, 0, 1]
    i = np.arange(20)
    x, outcome = np.array([i * 7 % 11, i * 3 % 5 > 1]) * 1.0, sort_outcome(time, event, i % strata)
    ours = [proportional_hazards_p(x, outcome, cox(x, outcome), t) for t in ([0], [1], None)]
    assert ours == pytest.approx(expected, abs=1e-6)


def test_events_at_one_time_say_nothing_about_proportional_hazards():
    x, outcome = np.array([[0.0, 1, 0, 1, 1]]), sort_outcome([1, 1, 2, 2, 3], [1, 1, 0, 0, 0])
    assert proportional_hazards_p(x, outcome, cox(x, outcome)) is None


def test_the_spline_terms_span_the_natural_cubic_splines():
    knots = spline_knots(np.arange(101.0))
    assert knots.tolist() == [5, 35, 65, 95]
    x = np.linspace(5, 95, 50)
    curve = CubicSpline(knots, [1, -2, 4, 0], bc_type="natural")(x)
    terms = np.vstack([np.ones(50), spline_basis(x, knots)]).T
    assert terms @ np.linalg.lstsq(terms, curve)[0] == pytest.approx(curve)
    beyond = spline_basis(np.array([100.0, 200, 300]), knots)
    assert np.diff(beyond, 2) == pytest.approx(0, abs=1e-9)


def test_a_grade_or_a_mostly_zero_measurement_can_still_bend():
    i = np.arange(100.0)
    for levels in (2, 3, 4):
        terms = with_splines(np.array([i % levels]))
        assert len(terms) == np.linalg.matrix_rank(terms) == levels - 1
    assert np.linalg.matrix_rank(with_splines(np.array([np.maximum(i - 70, 0)]))) == 3


def test_pooling_the_papers_e2f1_rows():
    rows = np.log([[3.8, 0.50, 29.3], [2.6, 0.58, 11.6], [3.7, 0.48, 28.7]])
    variance = ((rows[:, 2] - rows[:, 1]) / (2 * norm.ppf(0.975))) ** 2
    pooled = pool(rows[None, :, 0], variance[None])
    assert np.exp(pooled.interval[0]) == pytest.approx([3.144, 1.112, 8.887], abs=1e-3)


def test_pooling_agrees_with_metafor_and_ignores_absent_cohorts():
    y, variance = (
        np.array([[0.1, 0.9, np.nan, 0.4, -0.2]]),
        np.array([[0.04, 0.09, np.nan, 0.05, 0.12]]),
    )
    assert pool(y, variance).tau2[0] == pytest.approx(0.093959, abs=1e-6)
    reml = pool(y, variance, reml=True, hartung_knapp=True)
    ours = reml.tau2[0], reml.interval[0, 0], reml.se[0]
    assert ours == pytest.approx((0.101139, 0.305229, 0.218612), abs=1e-5)
    assert reml.interval[0, 2] == pytest.approx(0.305229 + 3.182446 * 0.218612, abs=1e-4)


def test_heterogeneity_by_hand():
    # Q = 8 on 1 degree of freedom.
    apart = pool(np.array([[-2.0, 2]]), np.ones((1, 2)))
    assert (apart.tau2[0], apart.i2[0]) == pytest.approx((7, 7 / 8))
    alike = pool(np.ones((1, 2)), np.ones((1, 2)), reml=True, hartung_knapp=True)
    assert (alike.tau2[0], alike.se[0]) == pytest.approx((0, 0.5**0.5))


def test_stouffer_and_within_cohort_ranks_by_hand():
    z, log_p = stouffer(np.array([[1.0, 2, np.nan, -1, 2]]))
    assert (z[0], np.exp(log_p[0])) == pytest.approx((2, 2 * norm.sf(2)))
    ranks = share_below(np.array([[5.0, 0, np.nan, 0, 7]]))[0]
    np.testing.assert_array_equal(ranks, [0.5, 0, np.nan, 0, 0.75])


def test_false_discovery_rates_agree_with_scipy():
    p = np.random.default_rng(1).random(200).round(2) ** 3
    assert false_discovery_rates(p) == pytest.approx(false_discovery_control(p))


def test_the_mixture_reaches_the_maximum_likelihood():
    rng = np.random.default_rng(2)
    z = (rng.normal(size=1000) * np.where(rng.random(1000) < 0.2, 3, 1) * 50).round() / 50
    densities = norm.pdf(z[:, None], scale=np.sqrt(1 + VARIANCES))
    best = minimize(lambda free: -np.log(densities @ softmax(free)).sum(), np.zeros(10))
    assert np.log(densities @ mixture_weights(z)).sum() > -best.fun - 2e-3


def test_the_posterior_is_calibrated_when_the_prior_is_right():
    rng = np.random.default_rng(3)
    truth = rng.normal(scale=2, size=5000)
    z = truth + rng.normal(size=5000)
    mean, low, high = posterior(z).T
    assert np.median(mean / z) == pytest.approx(0.8, abs=0.03)
    assert np.mean((low <= truth) & (truth <= high)) == pytest.approx(0.95, abs=0.015)


def test_a_scan_of_noise_does_not_rule_out_an_effect_in_its_top_gene():
    z = np.append(0.97 * np.random.default_rng(4).normal(size=20_000), 4.3)
    mean, low, high = posterior(z)[-1]
    assert 0 == low <= mean < 0.1
    assert high > 3
