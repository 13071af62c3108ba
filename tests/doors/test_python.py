import os
import sys
import threading

import pytest

import survalid

QUICK = {"permutations": 199, "bootstraps": 0, "seed": 1}


def test_every_name_resolves():
    assert all(getattr(survalid, name) for name in survalid.__all__)
    assert not hasattr(survalid, "nothing")


def test_frames_in_any_order_one_frame_and_paths_agree(cohort, files, tmp_path):
    x, clinical = cohort
    forms = [
        (x, clinical),
        (x, clinical.iloc[::-1]),
        (x.join(clinical),),
        (x["GENE0007"], clinical),
        (tmp_path / "x.tsv", tmp_path / "clinical.csv"),
    ]
    rows = [survalid.cutpoint(*form, markers="GENE0007", **QUICK).markers for form in forms]
    assert all(each == rows[0] for each in rows)


def test_the_callers_arguments_are_left_as_they_were(cohort):
    x, clinical = (frame.copy() for frame in cohort)
    spec = {"kind": "cutpoint", "dataset": {"log2": True}, "markers": ["GENE0007"], **QUICK}
    survalid.run(spec, x, clinical)
    assert spec["dataset"] == {"log2": True}
    assert x.equals(cohort[0])
    assert clinical.equals(cohort[1])


def test_separate_cohorts_equal_a_cohort_column_and_run_again(cohort):
    x, clinical = cohort
    parts = {name: (x.loc[part.index], part) for name, part in clinical.groupby("centre")}
    apart = survalid.cutpoint(parts, markers="GENE0007", time="os_months", **QUICK)
    column = survalid.cutpoint(x, clinical, markers="GENE0007", cohort="centre", **QUICK)
    cuts = [{row.cohort: row.cut for row in done.markers} for done in (apart, column)]
    assert cuts[0] == cuts[1]
    assert survalid.run(apart.spec, parts) == apart


def test_one_marker_of_a_scan_needs_the_same_data(cohort):
    x, clinical = cohort
    scan = survalid.cutpoint(x, clinical, **QUICK)
    shown = survalid.marker(scan, "GENE0007", x, clinical)
    assert shown.headline.startswith("GENE0007 is prognostic")
    assert shown.figures[0].key == "survival"
    with pytest.raises(survalid.InputError, match="not the data that the scan read"):
        survalid.marker(scan, "GENE0007", x + 1, clinical)
    with pytest.raises(survalid.InputError, match="not among the markers"):
        survalid.marker(scan, "NOPE", x, clinical)


def test_split_halves_have_a_summary_and_repeat_from_their_spec(cohort):
    halves = survalid.split_half(*cohort, markers="GENE0007", **QUICK)
    shown = survalid.view(halves)
    assert shown.headline.startswith("1 marker cut in 120 patients was refitted in 120 others.")
    assert shown.provenance.command.startswith("survalid.split_half(")
    assert survalid.split_half(*cohort, **shown.provenance.spec) == halves


def test_a_users_model_runs_in_the_planner():
    class FirstGene:
        def fit(self, x, time, event):
            return self

        def predict(self, x):
            return x[:, 0]

    plan = survalid.sample_size(
        synthetic={"features": 3},
        hazard_ratios={"G1": 5},
        model={"method": FirstGene(), "cut": 0.6},
        validation={"scheme": "holdout"},
        baseline={"median": "1 year"},
        accrual="1 year",
        follow_up="3 years",
        sizes=[150],
        studies=20,
        seed=1,
    )
    assert (plan.spec.model.method, plan.spec.model.cut) == ("custom", 0.6)
    assert plan.curve[0].power.estimate > 0.9


def test_a_job_uses_no_more_threads_than_it_has_cores(cohort, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("a thread started"))
    assert survalid.validate(*cohort, validation={"permutations": 999}).validated


def test_a_saved_result_loads_unchanged(cohort, tmp_path):
    done = survalid.cutpoint(*cohort, markers="GENE0007", **QUICK)
    survalid.save(done, tmp_path / "result.json")
    assert survalid.load(tmp_path / "result.json") == done
    with pytest.raises(survalid.InputError, match="has result, spec"):
        survalid.save(done, tmp_path / "other.json", "signature")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x, c: survalid.cutpoint(x, c, permutation=5), "permutation: unknown field"),
        (lambda x, c: survalid.cutpoint(x.to_numpy(), c), "DataFrames"),
        (lambda x, c: survalid.cutpoint(x, "clinical.csv"), "DataFrames"),
        (lambda x, c: survalid.cutpoint({"a": x, "b": x}, c), "pair"),
        (lambda x, c: survalid.cutpoint({"a": (x, c, c), "b": (x, c)}), "pair"),
        (lambda x, c: survalid.validate(x, c, model="lasso"), "model"),
        (lambda x, c: survalid.run({"kind": "cutpoint", "dataset": 3}, x, c), "dataset"),
        (lambda x, c: survalid.run([]), "JSON object"),
        (lambda x, c: survalid.summary(x), "result"),
    ],
)
def test_bad_input_is_an_input_error(cohort, call, cause):
    with pytest.raises(survalid.InputError, match=cause):
        call(*cohort)


def test_progress_shows_only_where_it_is_watched_or_wanted(cohort, capsys, monkeypatch):
    def stderr(**how):
        survalid.cutpoint(*cohort, markers="GENE0007", **QUICK, **how)
        return capsys.readouterr().err

    assert stderr() == ""
    assert "100%" in stderr(progress=True)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "Working" in stderr()
    assert stderr(progress=False) == ""
