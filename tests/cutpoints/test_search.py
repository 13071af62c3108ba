"""The search against brute force with the survival kernels, and against hand-worked cases."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chisquare

from survalid.cutpoints.design import Design, Rules
from survalid.cutpoints.found import find
from survalid.cutpoints.null import ENOUGH_HITS, Null, split, until_enough
from survalid.cutpoints.pooling import drifts
from survalid.cutpoints.scan import Source, family_maxima, permute_block
from survalid.cutpoints.search import Search, maximal_z
from survalid.cutpoints.shuffles import restricted, shuffles
from survalid.survival.cox import cox, likelihood
from tests.survival.groups import logrank_chi_square


def cohort(seed, n=45, *, strata=1, covariates=0, **rules):
    """Tied times, a tied marker, and the design."""
    rng = np.random.default_rng(seed)
    time, event = rng.integers(0, 15, n), rng.random(n) < 0.7
    design = Design.of(
        time,
        event,
        Rules(patients=5, **rules),
        strata=rng.integers(strata, size=n),
        covariates=rng.normal(size=(covariates, n)),
    )
    return rng.normal(size=n).round(1), design


def score_test(groups, design):
    """The efficient score test of these indicators, from the Cox likelihood's own derivatives."""
    fit, k = cox(design.covariates, design.in_place), len(design.covariates)
    x = np.vstack([design.covariates, groups])
    beta = np.append(fit.coefficients, np.zeros(len(groups)))
    _, score, information = likelihood(x, design.outcome.sets, beta, False)
    return score[k:] @ np.linalg.inv(information)[k:, k:] @ score[k:]


def brute_force(x, design):
    found = {}
    for cuts in combinations(np.unique(x), design.rules.groups - 1):
        group = np.searchsorted(cuts, x)
        if np.bincount(group, minlength=design.rules.groups).min() >= 5:
            found[cuts] = (
                score_test(group == np.unique(group)[1:, None], design)
                if len(design.covariates)
                else logrank_chi_square(group, design.in_place)
            )
    return max(found.items(), key=lambda item: item[1])


@pytest.mark.parametrize("groups", [2, 3])
@pytest.mark.parametrize("covariates", [0, 2])
@pytest.mark.parametrize("strata", [1, 3])
@pytest.mark.parametrize("missing", [0, 4])
def test_the_best_cut_is_that_of_trying_every_one(groups, covariates, strata, missing):
    x, design = cohort(groups + strata, strata=strata, covariates=covariates, groups=groups)
    x[3 : 3 + missing] = np.nan
    has = ~np.isnan(x)
    cuts, chi_square = brute_force(x[has], design.among(has))
    found = find(x[None], design)[0]
    assert tuple(found.cuts[0]) == cuts
    assert found.chi_square[0] == pytest.approx(chi_square, rel=1e-6)

    group = np.searchsorted(cuts, x[has])
    terms = np.vstack([design.covariates[:, has], group == np.arange(1, groups)[:, None]])
    fit = cox(terms, design.among(has).in_place)
    assert found.fit[0, :, 0] == pytest.approx(fit.coefficients[1 - groups :])
    assert found.fit[0, :, 1] == pytest.approx(fit.se[1 - groups :])


@pytest.mark.parametrize("groups", [2, 3])
def test_a_permutation_repeats_the_whole_search_within_strata(groups):
    x, design = cohort(7, strata=2, groups=groups)
    maxima = Search(x, design).null(11, 0, 3)
    for order, maximum in zip(shuffles(11, 0, 3, design.outcome.sets.bounds), maxima, strict=True):
        assert (design.outcome.stratum[order] == design.outcome.stratum).all()
        moved = np.empty_like(x)
        moved[order] = x
        assert maximum == pytest.approx(brute_force(moved, design)[1])


def test_two_against_two_by_hand():
    # Deaths at 1 and 2 are low: U = 1/2 + 2/3 and V = 1/4 + 2/9.
    z, _ = maximal_z(np.arange(4.0), [1, 2, 3, 4], [1, 1, 1, 1], Rules(patients=2), 0, 1)
    assert z**2 == pytest.approx((7 / 6) ** 2 / (17 / 36))


def test_the_lowest_cut_wins_a_draw():
    # The third patient leaves before any event, so it makes no difference which side they are on.
    design = Design.of([1, 2, 0.5, 3, 4], [1, 1, 0, 1, 1], Rules(patients=2))
    x = np.arange(5.0)[design.outcome.order]
    assert Search(x, design).best.sizes == (2,)
    assert find(x[None], design)[0].cuts[0] == 1


def test_ten_percent_of_thirty_is_three():
    assert Rules(share=0.1, patients=1).smallest(30) == 3


def test_shuffles_are_uniform_and_do_not_depend_on_the_block():
    whole = shuffles(5, 0, 12_000, np.array([0, 5]))
    assert (shuffles(5, 700, 900, np.array([0, 5])) == whole[700:900]).all()
    for orders, kinds in ((whole, 120), (restricted(whole, np.array([1, 0, 1, 0, 1], bool)), 6)):
        counts = np.unique(orders, axis=0, return_counts=True)[1]
        assert len(counts) == kinds
        assert chisquare(counts).pvalue > 0.001


def test_the_tail_finds_an_exact_p_far_beyond_the_permutations():
    # Of all C(28, 14) ways to halve 28 deaths, two put the first 14 together.
    search = Search(np.arange(28.0), Design.of(np.arange(28), np.ones(28), Rules(share=0.5)))
    observed = np.array([search.best.chi_square])
    tail = split(search, np.random.default_rng(1), 1000, observed[0])
    p = np.exp(Null(search, search.null(1, 0, 10_000), tail).log_p(observed))[0]
    assert 0.5 < p / (2 / 40_116_600) < 2


def test_p_falls_steadily_through_the_tail_and_past_the_floor():
    _, design = cohort(2, n=120)
    search = Search(np.arange(120.0), design)
    null = Null(search, search.null(1, 0, 999), split(search, np.random.default_rng(1), 100, 1e9))
    log_p = null.log_p(np.linspace(0, 300, 3000))
    assert log_p[0] == 0
    assert (np.diff(log_p) <= 1e-12).all()
    assert -160 < log_p[-1] < -100


def test_tied_markers_in_a_scan_get_exactly_their_own_permutation_p():
    rng = np.random.default_rng(3)
    design = Design.of(rng.exponential(size=80), rng.random(80) < 0.6, Rules())
    # In position order, each marker's own permuted paths are those of the reference.
    values = np.sort([rng.integers(levels, size=80) for levels in (2, 3, 6, 30, 200)]) * 1.0
    found, cuttable = find(values, design)
    found.chi_square[:] = 3.0
    reference = Search(np.arange(80.0), design)
    tested = permute_block(values, found, cuttable, design, reference, 9, 999)
    assert (tested.source == Source.TIED).all()
    for marker, p in zip(values, tested.plain, strict=True):
        search = Search(marker, design)
        search.order = reference.order
        assert p == Null(search, search.null(9, 0, 999)).plain(np.array(3.0))


def test_an_own_null_stops_at_its_last_needed_hit():
    x, design = cohort(4, covariates=1)
    maxima, stopped = until_enough(Search(x, design), 1, 3.0, 10_000)
    assert stopped
    assert (maxima >= 3).sum() == ENOUGH_HITS
    assert maxima[-1] >= 3


def test_copies_of_a_marker_add_nothing_to_the_family():
    x, design = cohort(5)
    alone = family_maxima(x[None], design, 1, 0, 50)
    assert family_maxima(np.array([x, x, -x]), design, 1, 0, 50) == pytest.approx(alone)
    assert family_maxima(np.array([x, x[::-1]]), design, 1, 0, 50).mean() > alone.mean()


def test_a_fixed_cut_with_no_difference_keeps_its_groups():
    design = Design.of([1, 1, 2, 2], np.ones(4), Rules(fixed=(0.5,)))
    found = find(np.array([[0.0, 1, 0, 1]]), design)[0]
    assert (found.reason[0], found.chi_square[0], found.sizes[0, 0]) == (0, 0, 2)


@pytest.mark.parametrize("groups", [2, 3])
def test_the_signed_null_is_negative_when_high_values_do_better(groups):
    x, design = cohort(8, groups=groups)
    moved = np.empty((40, len(x)))
    np.put_along_axis(moved, shuffles(3, 0, 40, design.outcome.sets.bounds), x[None], axis=1)
    found, signed = find(moved, design)[0], Search(x, design).signed_null(3, 40)
    assert np.abs(signed) == pytest.approx(found.chi_square)
    clear = np.abs(found.fit[:, -1, 0]) > found.fit[:, -1, 1]
    assert (np.sign(signed) == np.sign(found.fit[:, -1, 0]))[clear].all()


def test_mirrored_lopsided_markers_drift_in_opposite_directions():
    design = Design.of(np.arange(60), np.arange(60) < 15, Rules())
    mostly_zero = np.maximum(np.arange(60.0) - 41, 0)
    values = np.array([mostly_zero, -mostly_zero, np.arange(60.0)])
    up, down, even = drifts(values, find(values, design)[1], design, 1, 20_000)
    assert up > 0.05
    assert down == pytest.approx(-up, abs=0.03)
    assert even == 0


def test_ties_in_an_adjusted_null_are_not_broken_by_survival_time():
    rng = np.random.default_rng(6)
    sex = rng.integers(2, size=(1, 200)) * 1.0
    design = Design.of(rng.exponential(size=200), np.ones(200), Rules(), covariates=sex)
    x = 1.0 * (rng.random(200) < 0.2 + 0.6 * design.covariates[0])
    # With one cut, the statistic is chi-square on one degree of freedom.
    assert Search(x, design).null(1, 0, 2000).mean() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("strata", [1, 3])
def test_two_fixed_cuts_give_the_three_group_log_rank_test(strata):
    x, design = cohort(9, strata=strata, groups=3, fixed=(-0.45, 0.55))
    search, order = Search(x, design), shuffles(2, 0, 1, design.outcome.sets.bounds)[0]
    group, moved = np.searchsorted([-0.45, 0.55], x), np.empty(len(x))
    moved[order] = group
    assert search.best.chi_square == pytest.approx(logrank_chi_square(group, design.in_place))
    assert search.null(2, 0, 1)[0] == pytest.approx(logrank_chi_square(moved, design.in_place))


@pytest.mark.parametrize("groups", [2, 3])
def test_the_bootstrap_searches_each_resample(groups):
    x, design = cohort(10, n=30, groups=groups)
    drawn = np.sort((np.random.default_rng(1).random((3, 30)) * 30).astype(int))
    expected = [brute_force(x[patients], design.among(patients))[0] for patients in drawn]
    assert list(map(tuple, Search(x, design).bootstrap(np.random.default_rng(1), 3))) == expected
