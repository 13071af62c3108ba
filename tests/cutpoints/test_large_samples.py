"""Where theory stands in for permutations, and where it must not."""

import numpy as np
import pytest
from lifelines.statistics import multivariate_logrank_test

from benchmarks.cuts import dataset, job, outcomes, run
from survalid.analyses.base import Chunk
from survalid.cutpoints.design import Design, Rules
from survalid.cutpoints.large_samples import past_floor
from survalid.cutpoints.search import Search


def cohort(n, effect, markers=1):
    rng = np.random.default_rng(n)
    values = rng.normal(size=(markers, n))
    return values, *outcomes(rng, 0.1 * np.exp(effect * (values[0] > 0)))


def tail_reach(analysis):
    tasks = analysis.plan([Chunk(task, analysis.run(task)) for task in analysis.plan([])])
    return max((task.args["until"] for task in tasks), default=0)


@pytest.mark.parametrize("markers", [1, 12])
@pytest.mark.parametrize("cuts", [{"cut": 0}, {"cut": -0.4, "upper_cut": 0.4, "groups": 3}])
def test_a_fixed_cut_in_a_large_cohort_has_the_log_rank_p(markers, cuts):
    values, time, event = cohort(3000, 0.05, markers)
    rows = run(dataset(values, time, event), **cuts).markers
    row = next(row for row in rows if row.marker == "G0")
    group = np.searchsorted([cuts["cut"], cuts.get("upper_cut", np.inf)], values[0])
    assert row.permutations == 0
    assert row.p == pytest.approx(multivariate_logrank_test(time, group, event).p_value)


@pytest.mark.parametrize(("n", "effect", "cut"), [(60, 0, 0), (3000, 0, 2.5), (3000, 0.12, 0)])
def test_a_small_group_or_a_small_p_is_permuted(n, effect, cut):
    (row,) = run(dataset(*cohort(n, effect)), cut=cut, permutations=199).markers
    assert row.permutations == 199
    assert not row.p_is_bound


def test_a_fixed_cut_far_past_the_floor_keeps_its_z():
    (row,) = run(dataset(*cohort(3000, 1)), cut=0).markers
    assert (row.permutations, row.p, row.p_is_bound) == (0, 1e-9, True)
    assert row.z == pytest.approx(np.sqrt(row.chi_square))


@pytest.mark.parametrize("markers", [1, 12])
def test_skipping_the_tail_changes_little(markers, monkeypatch):
    data, fields = dataset(*cohort(900, 1.5, markers)), {"permutations": 4000, "bootstraps": 0}
    skipped = run(data, **fields).markers[0]
    assert tail_reach(job(data, **fields)) < skipped.chi_square
    monkeypatch.setattr("survalid.cutpoints.large_samples._LEAST_INFORMATION", np.inf)
    assert tail_reach(job(data, **fields)) == skipped.chi_square
    followed = run(data, **fields).markers[0]
    assert skipped.p == followed.p == 1e-9
    assert skipped.z == pytest.approx(followed.z, rel=0.02)
    assert skipped.hr.adjusted.estimate == pytest.approx(followed.hr.adjusted.estimate, rel=0.01)


def test_with_few_events_no_statistic_is_sure():
    search = Search(np.arange(5000.0), Design.of(np.arange(5000), np.arange(5000) < 30, Rules()))
    assert search.information == pytest.approx(30 * 0.1 * 0.9, rel=0.05)
    assert not past_floor(search, np.array([1e4]))[0]
