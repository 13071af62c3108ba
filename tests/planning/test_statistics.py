import math

import numpy as np
import pandas as pd
import pytest
from lifelines.fitters import ParametricRegressionFitter
from scipy.stats import binom, binomtest, norm

from survalid.planning.exponential import baseline_hazard, exponential_effects
from survalid.planning.follow_up import FollowUp, Survival
from survalid.planning.power import Level, Power, counted_power, pooled_power
from survalid.planning.search import Search
from survalid.planning.uncertainty import half, spread

RISK = norm.ppf((np.arange(500) + 0.5) / 500)


@pytest.mark.parametrize(("more", "censored"), [(1.51, 0.111), (0.576, 0.283), (0, 0.503)])
def test_event_share_matches_the_closed_form(more, censored):
    share = FollowUp(Survival(rate=1), 1.579, more).event_share(np.zeros(1))
    assert 1 - share == pytest.approx(math.exp(-more) * (1 - math.exp(-1.579)) / 1.579, abs=1e-9)
    assert 1 - share == pytest.approx(censored, abs=0.001)


@pytest.mark.parametrize("shape", [0.6, 1, 2])
@pytest.mark.parametrize("loss", [0, 0.2])
def test_drawn_outcomes_have_the_stated_survival_and_events(shape, loss):
    survival, risk = Survival(landmark=(2.0, 0.7), shape=shape), np.tile(RISK, 200)
    design = FollowUp(survival, 2, 3, loss)
    time, event = design.draw(survival.log_scales(risk), np.random.default_rng(0))
    assert (time > 2).mean() == pytest.approx(0.7 * (1 - loss) ** 2, abs=0.005)
    assert event.mean() == pytest.approx(design.event_share(RISK), abs=0.005)
    assert 4.9 < time.max() <= 5


def test_a_weibull_hazard_is_as_the_spec_says():
    scale = Survival(rate=0.5, shape=2).log_scales(np.log([3.0]))
    assert np.exp(scale) == pytest.approx(0.5**2 * 3)


def test_levels_reject_at_p_equal_to_alpha():
    assert [Level(0.05, b).most_hits for b in (19, 99, 100, 200)] == [0, 4, 4, 9]


def test_pooled_power_matches_a_hand_calculation():
    null = np.arange(8.0).reshape(2, 2, 2)
    statistic = np.array([[7.0, 9.0], [4.5, np.nan]])
    null[1, 1] = np.nan
    # The pool is 0 to 5, and the study that could not be fitted counts as not validated.
    expected = (1 + 1 + binom.cdf(0, 19, 1 / 6) + 0) / 4
    assert pooled_power(statistic, null, Level(0.05, 19)).estimate == pytest.approx(expected)


@pytest.mark.parametrize("permutations", [100, 10_000])
def test_the_stated_error_covers_shared_cohorts_and_the_pool(permutations):
    rng, level, found = np.random.default_rng(1), Level(0.05, permutations), []
    for _ in range(300):
        statistic = 2 + 0.7 * rng.normal(size=(60, 1)) + 0.7 * rng.normal(size=(60, 4))
        found.append(pooled_power(statistic, rng.normal(size=(60, 4, 4)), level))
    stated = np.mean([each.estimate * (1 - each.estimate) / each.effective for each in found])
    assert stated == pytest.approx(np.var([each.estimate for each in found]), rel=0.2)


def test_the_interval_is_wilsons():
    interval, wilson = (
        Power(0.2, 50, 50).interval(),
        binomtest(10, 50).proportion_ci(0.95, "wilson"),
    )
    assert (interval.low, interval.high) == pytest.approx(tuple(wilson))
    assert counted_power(np.ones((5, 4))).interval().low < 0.85


def searched(search, truth, seed):
    rng, counts = np.random.default_rng(seed), {}
    trials = {}
    while wanted := search.next_round(trials):
        for x, studies in wanted.items():
            counts[x] = counts.get(x, 0) + np.array([rng.binomial(studies, truth(x)), studies])
        trials = {x: Power(won / ran, ran, ran) for x, (won, ran) in counts.items()}
    return search.answer(search.fit(trials)), trials


@pytest.mark.parametrize("start", [20, 150, 400])
@pytest.mark.parametrize("unit", [0.5, 0.09])
def test_the_search_finds_a_curve_unlike_its_own_from_any_start(start, unit):
    def truth(n):
        return norm.cdf(unit * math.sqrt(n) - 1.645)

    search = Search(0.05, 0.8, 10, 2000, start, 0.015)
    for seed in range(3):
        n, trials = searched(search, truth, seed)
        assert truth(n - 1) - 0.025 < 0.8 < truth(n) + 0.025
        assert sum(trial.studies for trial in trials.values()) < 6000


def test_the_search_stops_at_its_limits():
    search = Search(0.05, 0.8, 10, 2000, 100, 0.015)
    n, trials = searched(search, lambda n: 0.05 + n / 5000, 0)
    assert (n, max(trials)) == (None, 2000)
    assert trials[2000].studies < 500
    assert searched(search, lambda n: 0.99, 0)[0] == 10


@pytest.mark.parametrize("patients", [40, 101])
def test_halves_give_the_standard_error_of_a_mean(patients):
    rng = np.random.default_rng(patients)
    x = rng.normal(size=patients)
    halves = [x[half(np.zeros(patients, bool), rng)].mean() for _ in range(2000)]
    noisy = halves + rng.normal(0, 0.1, 2000)
    expected = x.std(ddof=1) / math.sqrt(patients)
    assert spread(noisy, [0.01], patients).sd == pytest.approx(expected, rel=0.08)


def test_a_half_holds_distinct_patients_and_an_event():
    halves = [half(np.arange(21) == 7, np.random.default_rng(seed)) for seed in range(20)]
    assert all(7 in chosen and len(set(chosen)) == 10 for chosen in halves)


class Exponential(ParametricRegressionFitter):
    _fitted_parameter_names = ("rate_",)

    def _cumulative_hazard(self, params, time, xs):
        return time * math.e ** (xs["rate_"] @ params["rate_"])


def test_the_exponential_model_matches_lifelines():
    rng = np.random.default_rng(3)
    z, event = rng.normal(size=(2, 150)), rng.random(150) < 0.6
    time = rng.exponential(np.exp(-0.7 * z[0]))
    table = pd.DataFrame({"a": z[0], "b": z[1], "time": time, "event": event})
    fit = Exponential().fit(table, "time", "event", regressors={"rate_": "a + b"}).params_["rate_"]
    beta = exponential_effects(z, time, event)
    assert beta == pytest.approx([fit["a"], fit["b"]], abs=1e-3)
    assert math.log(baseline_hazard(beta @ z, time, event)) == pytest.approx(
        fit["Intercept"], abs=1e-3
    )


def test_two_groups_give_their_rate_ratio_and_no_events_in_one_stay_finite():
    z, time = np.array([[-1.0, -1, 1, 1]]), np.array([3.0, 5, 0, 2])
    assert exponential_effects(z, time, np.array([1, 0, 1, 1], bool)) == pytest.approx(
        math.log(8) / 2
    )
    assert 0 < exponential_effects(z, time, np.array([0, 0, 1, 1], bool))[0] < 3
