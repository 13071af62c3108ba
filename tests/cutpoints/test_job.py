"""Whole jobs, on the inputs that break other tools."""

import io
import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import survalid
from benchmarks.cuts import dataset, job, outcomes, run, spec
from survalid.analyses.base import Chunk, Task
from survalid.analyses.cutpoint.split_half import split_half
from survalid.analyses.kinds import parse_result
from survalid.errors import InputError, LimitError
from survalid.limits import Limits
from survalid.runner.pool import drive

TIME = np.arange(1.0, 41)
EVENT = TIME % 4 != 0
MARKER = TIME * 17 % 41
QUICK = {"permutations": 199, "bootstraps": 20}


def noise(count, n=40):
    return np.random.default_rng(count).normal(size=(count, n))


def simulated(seed, n, markers=1, effect=1.0):
    """(markers, time, event), where the first marker has a step at 0."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(markers, n))
    return values, *outcomes(rng, 0.1 * np.exp(effect * (values[0] > 0)))


def from_file(tmp_path, table, **fields):
    table.to_csv(tmp_path / "study.csv", index=False)
    data = {"features": str(tmp_path / "study.csv"), "time": "years", "event": "status"}
    return survalid.run({"kind": "cutpoint", "seed": 1, "dataset": data} | QUICK | fields)


def base(**columns):
    outcome = {"id": [f"p{i}" for i in range(40)], "years": TIME, "status": EVENT * 1}
    return pd.DataFrame(outcome | columns)


@pytest.mark.parametrize("others", [1, 20])
def test_markers_that_cannot_be_split_are_skipped_and_the_others_finish(others):
    sparse, empty = np.append(np.zeros(38), [1, 2]), np.where(TIME < 9, TIME, np.nan)
    result = run(dataset([np.ones(40), sparse, empty, *noise(others)], TIME, EVENT), **QUICK)
    reasons = {row.marker: row.reason for row in result.skipped}
    assert "same value" in reasons["G0"]
    assert "tied for a cut to leave 2 groups of at least 8" in reasons["G1"]
    assert "only 8 patients" in reasons["G2"]
    assert len(result.markers) == others


def test_names_are_opaque_text(tmp_path):
    names = ["A1BG-AS1", "A1BG.AS1", "7SK", "NA", "1007_s_at", "=1+1", "<b>x</b>"]
    result = from_file(tmp_path, base(**dict(zip(names, noise(7), strict=True))), markers=names)
    assert [row.marker for row in result.markers] == names
    assert [detail.marker for detail in result.details] == names


def test_repeated_names_stay_apart(tmp_path):
    table = base(a=MARKER, b=TIME**2, c=-TIME).rename(
        columns={"a": "2-Sep", "b": "1-Mar", "c": "1-Mar"}
    )
    result = from_file(tmp_path, table)
    assert len({row.marker for row in result.markers}) == 3
    assert result.markers[1].z < 0 < result.markers[2].z
    assert any("1-Mar" in text and "2-Sep" in text for text in result.warnings)


def test_a_missing_outcome_is_never_read_as_censored(tmp_path):
    table = base(x=MARKER).astype({"years": object, "status": object})
    table.loc[0, "years"], table.loc[1, "status"], table.loc[2, "years"] = (
        "",
        "NA",
        "[Not Available]",
    )
    result = from_file(tmp_path, table)
    assert (result.patients, result.events, result.markers[0].patients) == (37, 27, 37)


def test_a_time_of_zero_is_kept():
    result, shifted = (run(dataset(MARKER, TIME - t, EVENT), **QUICK) for t in (0, 1))
    assert shifted.markers == result.markers


@pytest.mark.parametrize("others", [1, 20])
def test_a_blank_cell_drops_that_patient_for_that_marker_only(others):
    gappy = np.where(TIME == 5, np.nan, MARKER)
    rows = {
        r.marker: r for r in run(dataset([gappy, *noise(others)], TIME, EVENT), **QUICK).markers
    }
    alone = run(dataset(MARKER[TIME != 5], TIME[TIME != 5], EVENT[TIME != 5]), **QUICK).markers[0]
    assert (rows["G0"].patients, rows["G0"].events, rows["G1"].patients) == (39, 29, 40)
    assert (rows["G0"].cut, rows["G0"].hr.naive) == (alone.cut, alone.hr.naive)


def test_perfect_separation_gets_a_finite_firth_estimate_and_says_so():
    result = run(dataset(1.0 * (TIME[:16] <= 8), TIME[:16], np.ones(16)), **QUICK)
    row = result.markers[0]
    assert row.firth
    assert 2 < np.log(row.hr.naive.estimate) < 5
    assert row.hr.adjusted.high / row.hr.adjusted.low == pytest.approx(
        row.hr.naive.high / row.hr.naive.low
    )
    assert any("Firth" in text for text in result.warnings)


def test_ties_stay_together_in_the_search_the_fit_and_the_curves():
    marker = (TIME - 1) // 10
    result = run(dataset(marker, TIME, EVENT), **QUICK)
    row, detail = result.markers[0], result.details[0]
    assert row.n_low == (marker <= row.cut).sum() == detail.curves[0].patients
    assert row.n_high == (marker > row.cut).sum() == detail.curves[1].patients
    assert detail.profile.cuts == [0, 1, 2]
    assert max(detail.profile.chi_square) == pytest.approx(row.chi_square)
    fixed = run(dataset(marker, TIME, EVENT), cut=row.cut + 0.5, **QUICK).markers[0]
    assert fixed.hr.naive == row.hr.naive
    assert row.hr.naive.estimate < 1


def test_a_marker_equal_to_the_time_has_no_p_of_zero():
    result = run(dataset(TIME, TIME, EVENT), permutations=999, family_wise=True)
    row, detail = result.markers[0], result.details[0]
    for p in (row.p, row.q, row.p_naive, row.p_family, detail.continuous.p):
        assert 0 < p <= 0.001


def test_the_minimum_share_holds_in_the_permutations_too():
    data = dataset(MARKER, TIME, EVENT)
    result = run(data, min_group={"share": 0.3}, permutations=1999)
    assert result.details[0].profile.cuts == list(range(12, 29))
    search = job(data, min_group={"share": 0.3}).cohorts[0].search(0)
    # The first eight to die would be the best group of all, if so few were allowed.
    first_to_die = np.argsort(search.order).astype(np.uint32)[None]
    loose = job(data).cohorts[0].search(0)
    assert search.maxima(first_to_die)[0] == pytest.approx(
        run(dataset(TIME, TIME, EVENT), min_group={"share": 0.3}, **QUICK).markers[0].chi_square
    )
    assert (search.null(1, 0, 500) <= loose.null(1, 0, 500)).all()
    assert search.null(1, 0, 500).mean() < loose.null(1, 0, 500).mean()


def test_memory_is_linear_in_the_patients():
    data = dataset(*simulated(1, 50_000, effect=0))
    run(dataset(MARKER, TIME, EVENT), **QUICK)  # compiling would count too
    tracemalloc.start()
    result = run(data, permutations=99, bootstraps=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 50_000
    assert len(result.details[0].profile.cuts) <= 1000
    assert result.markers[0].cut in result.details[0].profile.cuts


def test_a_marker_negated_in_one_cohort_keeps_each_sign_when_pooled():
    (x,), time, event = simulated(2, 100)
    study = ["a"] * 100 + ["b"] * 100
    data = dataset(np.append(x, -x), np.tile(time, 2), np.tile(event, 2), study=study)
    result = run(data, cohort="study", permutations=1999, bootstraps=0)
    (a, b), pooled = result.markers, result.pooled[0]
    assert a.hr.adjusted.estimate > 1.5
    assert a.hr.naive.estimate == pytest.approx(1 / b.hr.naive.estimate)
    assert pooled.p > 0.5
    assert pooled.i2 > 0.75
    assert pooled.hr.low < 0.5 < 2 < pooled.hr.high
    assert any("disagree" in text for text in result.warnings)


@pytest.mark.parametrize("fields", [{}, {"cut": 0.5, "cut_scale": "quantile"}, {"groups": 3}])
def test_cohorts_in_separate_files_match_a_column_whatever_their_scales(tmp_path, fields):
    (x,), time, event = simulated(3, 120)
    table = pd.DataFrame({"x": x, "years": time, "status": event * 1, "study": ["a", "b"] * 60})
    together = from_file(tmp_path, table, cohort="study", **fields)
    table.loc[table.study == "b", "x"] += 100
    for name, own in table.groupby("study"):
        own.drop(columns="study").to_csv(tmp_path / f"{name}.csv", index=False)
    files = {name: {"features": str(tmp_path / f"{name}.csv")} for name in "ab"}
    apart = from_file(tmp_path, table, dataset=None, datasets=files, **fields)
    assert apart.pooled == together.pooled
    assert apart.pooled[0].hr.estimate > 1.5
    assert apart.spec.datasets["b"].time == "years"


def test_a_cohort_too_small_to_cut_is_left_out():
    study = ["big"] * 35 + ["small"] * 5
    result = run(dataset(MARKER, TIME, EVENT, study=study), cohort="study", **QUICK)
    assert ([row.cohort for row in result.markers], result.pooled) == (["big"], [])
    assert any("'small' is left out" in text for text in result.warnings)


@pytest.mark.parametrize("role", ["covariates", "strata"])
def test_a_marker_that_follows_a_confounder_loses_its_significance(role):
    rng = np.random.default_rng(4)
    stage = rng.integers(3, size=200)
    data = dataset(rng.normal(stage, 0.7), *outcomes(rng, 0.03 * 3.0**stage), stage=stage)
    assert run(data, **QUICK).markers[0].p < 1e-4
    assert run(data, **{role: ["stage"]}, **QUICK).markers[0].p > 0.01


def test_an_adjusted_scan_stops_early_except_for_the_real_marker():
    values, time, event = simulated(5, 150, markers=30, effect=1.5)
    data = dataset(values, time, event, age=noise(1, 150)[0])
    top, *others = run(data, covariates=["age"], permutations=5000).markers
    assert (top.marker, top.permutations) == ("G0", 5000)
    assert top.p < 1e-5
    assert np.median([row.permutations for row in others]) < 200


def test_a_scan_agrees_with_each_marker_alone_and_gives_its_figures():
    values, time, event = simulated(6, 120, markers=200)
    values[1], values[2, :6], values[3, :40] = values[1].round(), np.nan, np.nan
    data = dataset(values, time, event)
    result = run(data, permutations=4000, bootstraps=20)
    assert result.scan
    assert [row.p for row in result.markers] == sorted(row.p for row in result.markers)
    top = result.markers[0]
    assert top.marker == "G0"
    assert 1 < top.hr.shrunk.estimate < top.hr.adjusted.estimate < top.hr.naive.estimate
    rows = {row.marker: row for row in result.markers}
    few = run(data, markers=["G1", "G2", "G3", "G4"], permutations=4000, bootstraps=20)
    for alone, figures in zip(few.markers, few.details, strict=True):
        row = rows[alone.marker]
        assert (row.cut, row.hr.naive, row.hr.median) == (
            alone.cut,
            alone.hr.naive,
            alone.hr.median,
        )
        assert row.p == pytest.approx(alone.p, abs=0.15 if row.marker == "G3" else 0.04)
        detail = job(data, permutations=4000, bootstraps=20).detail(row)
        assert (detail.curves, detail.profile) == (figures.curves, figures.profile)


def test_family_wise_p_is_near_sidaks_for_independent_markers():
    data = dataset(*simulated(7, 60, markers=12, effect=0))
    for row in run(data, family_wise=True, family_permutations=2000).markers:
        assert row.p_family == pytest.approx(1 - (1 - row.p) ** 12, abs=0.05)


@pytest.mark.parametrize("markers", [1, 12])
def test_a_strong_step_keeps_its_size_where_the_published_correction_does_not(markers):
    row = run(dataset(*simulated(12, 300, markers, effect=np.log(3))), **QUICK).markers[0]
    naive = np.log(row.hr.naive.estimate)
    assert 0.88 * naive < np.log(row.hr.adjusted.estimate) < naive
    assert np.log(row.hr.test_based.estimate) < 0.5 * naive


def test_a_fixed_cut_is_not_corrected_for_a_search():
    result = run(dataset(*simulated(8, 100)), cut=0.0, **QUICK)
    row, detail = result.markers[0], result.details[0]
    assert row.cut == 0
    assert row.hr.adjusted == row.hr.test_based == row.hr.naive
    assert detail.profile is detail.cut_interval is None


def test_the_figures_show_a_real_step():
    detail = run(dataset(*simulated(9, 600, effect=1.5)), **QUICK).details[0]
    assert -0.3 < detail.cut_interval.low <= detail.cut_interval.high < 0.3
    spline = detail.continuous.spline
    assert spline.p_nonlinear < 0.01
    assert spline.hr[spline.values.index(spline.reference)] == 1
    assert np.interp(-1, spline.values, spline.high) < 1 < np.interp(1, spline.values, spline.low)
    assert detail.profile.naive_threshold < 6 < detail.profile.threshold < 13


@pytest.mark.parametrize("markers", [2, 14])
@pytest.mark.parametrize(
    "fields", [{}, {"groups": 3}, {"covariates": ["age"], "family_wise": True}]
)
def test_a_job_is_the_same_in_threads_and_in_a_new_process_for_every_step(markers, fields):
    values, time, event = simulated(10, 100, markers, effect=1.5)
    values[1, ::2] = 0  # no cut in the first cohort
    data = dataset(values, time, event, study=["a", "b"] * 50, age=np.arange(100) % 3)
    fields = fields | QUICK | {"cohort": "study", "family_permutations": 99}
    done = []
    while tasks := job(data, **fields).plan(done):
        for task in tasks:
            stored, file = Task.model_validate_json(task.model_dump_json()), io.BytesIO()
            np.savez(file, **job(data, **fields).run(stored))
            file.seek(0)
            done.append(Chunk(stored, dict(np.load(file))))
    result = job(data, **fields).combine(done)
    assert result == drive(job(data, **fields), workers=3)
    assert parse_result(json.loads(result.model_dump_json())) == result
    assert len(result.pooled) == markers - 1


def test_split_halves_show_the_naive_estimate_overshooting():
    data = dataset(*simulated(11, 160, markers=250, effect=0))
    result = split_half(spec(permutations=999), lambda _: data, Limits(), drive)
    assert result.patients == (80, 80)
    assert abs(result.events[0] - result.events[1]) <= 1
    gaps = {(row.markers, row.estimate): row.median for row in result.summary}
    assert gaps["harmful", "naive"] > 0.25 > abs(gaps["harmful", "adjusted"])
    assert gaps["protective", "naive"] < -0.25
    assert {row.training.patients for row in result.markers} == {80}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"markers": ["G1"]}, "G1 cannot be cut: it has the same value"),
        ({"markers": ["G0"], "cut": 99}, "leaves a group empty"),
        ({"min_group": {"patients": 21}}, "40 patients are too few for 2 groups of 21"),
        ({"markers": ["age"], "covariates": ["age"]}, "cannot be a marker and also"),
        ({"strata": "age"}, "belongs in covariates"),
        ({"cohort": "age"}, "No cohort can be cut"),
        ({"covariates": ["age"], "statistic": "maxstat"}, "cannot be adjusted"),
        ({"cut": 2, "groups": 3}, "upper_cut too"),
        ({"cut": 2, "cut_scale": "quantile"}, "between 0 and 1"),
        ({"markers": []}, "markers is empty"),
        ({"dataset": None}, "either dataset"),
    ],
)
def test_a_design_that_cannot_work_is_refused_with_its_cause(fields, message):
    with pytest.raises(InputError, match=message):
        job(dataset([MARKER, np.ones(40)], TIME, EVENT, age=MARKER + 30), **fields)


def test_too_many_permutations_are_refused():
    with pytest.raises(LimitError, match="SURVALID_MAX_PERMUTATIONS"):
        job(dataset(MARKER, TIME, EVENT), permutations=10**7)


def test_a_three_group_interval_reaches_the_far_end_of_the_naive_one():
    (row,) = run(dataset(*simulated(1, 120)), groups=3, **QUICK).markers
    adjusted, naive = row.hr.adjusted, row.hr.naive
    assert 1 < adjusted.estimate < naive.estimate
    assert adjusted.high == naive.high
    assert adjusted.low / adjusted.estimate == pytest.approx(naive.low / naive.estimate)
