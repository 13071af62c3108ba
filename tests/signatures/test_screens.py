import numpy as np
import pytest
from scipy.stats import chi2

from survalid.signatures.gain_kernels import score_tests
from survalid.signatures.screens import Base, critical_value, ranking, scans
from survalid.signatures.selection import Consensus, Forward, Ranked, TunedTop
from survalid.signatures.top import Top
from survalid.survival.cox import cox, likelihood
from survalid.survival.outcome import sort_outcome
from tests.signatures.studies import Study, study


def awkward(seed, tied):
    """Skewed, heavy-tailed and discrete features, across more than one tile."""
    data, rng = study(seed, 60, 300, age=0.7, tied=tied), np.random.default_rng(seed)
    data.x[100:170] = np.exp(data.x[100:170])
    data.x[170:240] = rng.standard_t(1.5, (70, 60))
    data.x[240:] = rng.binomial(2, 0.3, (60, 60))
    return data


@pytest.mark.parametrize("adjusted", [False, True])
@pytest.mark.parametrize("tied", [False, True])
def test_the_likelihood_ratio_screen_equals_fitting_every_feature(tied, adjusted):
    data = awkward(1 + tied, tied)
    exact = data.ratios(adjusted)
    scan = scans([data.training_set(adjusted)], "likelihood_ratio")[0]
    for floor in (0.5, 3.84, 8.0):
        passed, ratios = scan.passing(floor)
        assert passed.tolist() == np.flatnonzero(exact >= floor).tolist()
        np.testing.assert_allclose(ratios, exact[passed], atol=1e-6)
    for count in (1, 10):
        assert scan.best(count).tolist() == np.argsort(-exact)[:count].tolist()


@pytest.mark.parametrize("seed", range(6))
def test_the_ceilings_hold_and_spare_many_fits(seed):
    data = awkward(seed, tied=seed % 2)
    data.event |= seed > 3
    data.x[:20] = np.random.default_rng(seed).random((20, 60)) < 0.05
    part = data.training_set()
    empty, everything = Base.of(part), part.candidates
    score, ceiling, _ = score_tests(
        part.features, everything, part.rows, part.sets, empty.design, empty.beta
    )
    ratio = empty.statistics(everything, "likelihood_ratio", 0.0, 300)
    assert (ratio[ceiling < 0] == -1).all()
    for exact, bound in [
        (ratio, ceiling + 1e-9),
        (ratio, scans([part], "likelihood_ratio")[0].ceilings),
        (score, scans([part], "score")[0].ceilings),
    ]:
        assert (bound >= exact).all()
        assert np.mean(bound < 4) > 0.3


def test_the_adjusted_score_test_is_that_of_the_full_information_matrix():
    data = study(3, age=0.8, tied=True)
    outcome, expected = data.outcome, []
    beta = np.append(cox(data.age, outcome).coefficients, 0.0)
    for row in data.x:
        design = np.array([data.age - 60, row - 8])[:, outcome.order].copy()
        _, score, information = likelihood(design, outcome.sets, beta, False)
        expected.append(score @ np.linalg.solve(information, score))
    np.testing.assert_allclose(
        scans([data.training_set(True)], "score")[0].passing(0)[1], expected, atol=1e-6
    )


def test_a_feature_that_separates_the_outcomes_counts_with_its_supremum():
    time, event = np.arange(1.0, 17), np.ones(16, bool)
    data = Study((time <= 8)[None] * 1.0, time, event, time)
    _, ratio = scans([data.training_set()], "likelihood_ratio")[0].passing(10.0)
    assert ratio[0] == pytest.approx(2 * np.log(12870), abs=1e-5)  # 16! / (8! 8!)


@pytest.mark.parametrize("seed", range(6))
def test_a_variant_carried_only_by_the_first_to_die_takes_them_out_of_the_likelihood(seed):
    data = study(seed, 196, 1, effects=(), age=1.0)
    rest = data.time != data.time[data.event].min()
    data.x[0] = ~rest
    without = cox(data.age[rest], sort_outcome(data.time[rest], data.event[rest]))
    supremum = 2 * (without.log_likelihood - cox(data.age, data.outcome).log_likelihood)
    _, ratio = scans([data.training_set(True)], "likelihood_ratio")[0].passing(0.0)
    assert ratio == pytest.approx([supremum], abs=1e-6)


def test_the_general_top_model_agrees_with_the_fast_one():
    data = awkward(4, tied=True)
    data.x[np.random.default_rng(0).random(data.x.shape) < 0.02] = np.nan
    for general, fast in zip(data.fit(Ranked(8)), data.fit(Top(8)), strict=True):
        np.testing.assert_allclose(general, fast)


def test_the_first_feature_wins_a_tie_and_useless_ones_are_never_ranked():
    assert ranking(np.array([2.0, -1.0, 5.0, 5.0 + 1e-12, 0.0]), 9).tolist() == [2, 3, 0, 4]
    assert ranking(np.array([5.0, 5.0 + 1e-12]), 1).tolist() == [0]


@pytest.mark.parametrize(("seed", "adjusted"), [(5, False), (6, True)])
def test_forward_selection_matches_a_plain_lifelines_loop(seed, adjusted):
    data = study(seed, 100, 12, effects=(0.9, -0.9, 0.7, 0.4), age=0.4, tied=True)
    one = data.lifelines([0])
    null = one.log_likelihood_ - one.log_likelihood_ratio_test().test_statistic / 2
    reached = data.lifelines([], adjusted).log_likelihood_ if adjusted else null
    values = {j: data.lifelines([j], adjusted).log_likelihood_ for j in range(12)}
    waiting = [j for j, value in values.items() if chi2.sf(2 * (value - reached), 1) <= 0.2]
    chosen = []
    while waiting:
        values = {j: data.lifelines([*chosen, j], adjusted).log_likelihood_ for j in waiting}
        best = max(values, key=values.get)
        if chi2.sf(2 * (values[best] - reached), 1) > 0.1:
            break
        waiting.remove(best)
        chosen, reached = [*chosen, best], values[best]

    model = Forward(0.2, 0.1, 100, covariates=data.covariates() if adjusted else None)
    genes, coefficients, others = data.fit(model)
    assert len(chosen) >= 3
    assert genes.tolist() == chosen
    np.testing.assert_allclose(
        [*others, *coefficients], data.lifelines(chosen, adjusted).params_, atol=1e-5
    )


def test_forward_selection_goes_on_beside_a_covariate_with_no_finite_estimate():
    data = study(7)
    data.age = 1.0 * (~data.event & (np.arange(90) < 30))
    genes = data.fit(Forward(0.5, 0.05, 100, covariates=data.covariates()))[0]
    # Its coefficient tends to minus infinity, which takes its patients out of every risk set.
    rest = data.age == 0
    without = Study(data.x[:, rest], data.time[rest], data.event[rest], data.age[rest])
    assert len(genes) > 2
    assert genes.tolist() == without.fit(Forward(0.5, 0.05, 100))[0].tolist()


def test_the_consensus_is_what_passes_in_every_inner_fold():
    data = study(8)
    order, inner = data.outcome.order, data.training_set().inner_splits(4)
    passing = [
        Study(data.x[:, rows], data.time[rows], data.event[rows], data.age[rows]).ratios()
        >= critical_value(0.1)
        for rows in (order[inner.fold != k] for k in range(4))
    ]
    common = np.flatnonzero(np.all(passing, axis=0))
    assert 0 < len(common) < np.any(passing, axis=0).sum()
    assert sorted(data.fit(Consensus(0.1, 100, inner_folds=4))[0]) == common.tolist()


def test_forward_selection_that_runs_to_a_perfect_fit_still_gives_a_model():
    genes, coefficients, _ = study(11, 80, 400, effects=()).fit(Forward(1.0, 0.05, 100))
    assert len(genes) > 10
    assert coefficients.all()


def test_a_model_has_fewer_terms_than_events():
    data = study(9, 24, 60)
    assert len(data.fit(Consensus(1.0, 100))[0]) == data.event.sum() - 1


@pytest.mark.parametrize("test", ["score", "likelihood_ratio"])
def test_inner_cross_validation_finds_how_many_features_matter(test):
    data = study(10, 300, effects=(0.9, 0.9, 0.9, 0.9))
    genes = data.fit(TunedTop(15, test))[0]
    assert sorted(genes[:4]) == [0, 1, 2, 3]
    assert len(genes) <= 5
