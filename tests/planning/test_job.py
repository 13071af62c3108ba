import math

import numpy as np
import pandas as pd
import pytest

import survalid
from benchmarks.genotypes import genotype_pilot
from benchmarks.plans import BLOCKS, FOLLOW_UP, open_plan, plan
from survalid.errors import InputError, LimitError
from survalid.limits import Limits

SCHEDULE = {"accrual": "2 years", "follow_up": "3 years", "validation": {"folds": 3}}
DESIGN = SCHEDULE | {"baseline": {"median": "3 years"}, "model": {"top": 1}}
SYNTHETIC = DESIGN | {"synthetic": {"features": 30}, "effects": {"G1": 0.8}}
AT_60 = {"sizes": [60], "studies": 200}


def pilot(patients=60, effect=0.0, seed=0, features=80):
    rng = np.random.default_rng(seed)
    x = 8 + rng.normal(size=(patients, features)) + 0.5 * rng.normal(size=(patients, 1))
    death = rng.exponential(40 * np.exp(-effect * (x[:, 5] - 8)))
    outcome = {"os_months": np.minimum(death, 60), "status": (death < 60).astype(int)}
    return pd.DataFrame(x).add_prefix("g").assign(**outcome)


def power(result):
    return result.curve[0].power.estimate


def test_the_papers_design_has_the_papers_power():
    test = {"validation": {"permutations": 200, "sides": 2}}
    point = plan(BLOCKS | test | {"follow_up": FOLLOW_UP["30%"], "studies": 400}).curve[0]
    assert point.power.estimate == pytest.approx(0.83, abs=0.08)
    assert point.true_selected == pytest.approx(2.43, abs=0.15)
    assert point.events == pytest.approx(140, abs=3)


@pytest.mark.parametrize(
    "test", [{"folds": 3}, {"scheme": "holdout"}, {"scheme": "loo", "sides": 2}]
)
def test_with_no_effect_the_nested_test_rejects_at_alpha(test):
    spec = SYNTHETIC | {"effects": {}, "null": "nested", "sizes": [24], "studies": 600}
    point = plan(spec | {"validation": test | {"permutations": 19, "alpha": 0.2}}).curve[0]
    assert point.power.estimate == pytest.approx(0.2, abs=0.05)


def test_pooled_and_nested_nulls_agree():
    spec = SYNTHETIC | {
        "sizes": [45],
        "studies": 600,
        "validation": {"folds": 3, "permutations": 99},
    }
    pooled, nested = (power(plan(spec | {"null": null})) for null in ("pooled", "nested"))
    assert 0.3 < nested < 0.8
    assert pooled == pytest.approx(nested, abs=0.05)


def test_a_search_gives_a_size_with_that_power_and_a_pilot_range_around_it():
    spec = DESIGN | {"hazard_ratios": {"g5": 2.0, "g6": 1.5}}
    result = plan(spec, pilot(), workers=2)
    check = plan(spec | {"sizes": [result.n], "seed": 2, "pilot_uncertainty": None}, pilot())
    assert power(check) == pytest.approx(0.8, abs=0.05)
    assert result.at_n.events == pytest.approx(check.curve[0].events, rel=0.03)
    assert result.at_n.power.high - result.at_n.power.low < 0.032
    assert result.pilot_range.low < result.n < result.assured_n < result.pilot_range.high
    assert result.at_n.pilot_range.low < 0.8 < result.at_n.pilot_range.high
    assert result.effects[0].used == pytest.approx(math.log(2))
    assert (result.spec.generator, result.patients) == ("factor", None)


def test_the_results_own_spec_repeats_it_on_any_number_of_workers():
    data = pilot(effect=1)
    first = survalid.sample_size(data, **SCHEDULE, sizes=[50], studies=40, workers=1)
    assert survalid.run(first.spec, data, workers=3) == first


def test_a_target_out_of_reach_is_an_answer():
    result = plan(SYNTHETIC | {"effects": {"G1": 0.1}, "max_n": 150})
    assert (result.n, result.curve[-1].n) == (None, 150)
    assert "out of reach: 150 patients" in result.warnings[0]


def test_units_are_converted():
    years = plan(SYNTHETIC | AT_60 | {"baseline": {"hazard": 0.24, "per": "year"}})
    months = {"baseline": {"hazard": 0.02, "per": "months"}, "accrual": "24 months"}
    assert power(plan(SYNTHETIC | AT_60 | months)) == pytest.approx(power(years), abs=1e-9)


def test_a_study_that_cannot_be_fitted_does_not_validate():
    rare = {"effects": {"G1": 3.0}, "baseline": {"survival": 0.9, "at": "4 years"}}
    point = plan(SYNTHETIC | rare | {"sizes": [55], "studies": 400}).curve[0]
    # Five events are needed, and about 5.5 are expected.
    assert 0.05 < point.power.estimate < 0.72


def test_comparisons_run_on_the_same_studies_as_they_would_alone():
    others = {"validations": [{"scheme": "holdout"}], "top": [8], "independent": True}
    result = plan(SYNTHETIC | AT_60 | {"compare": others})
    found = {each.label: power(each) for each in result.scenarios}
    alone = plan(SYNTHETIC | AT_60 | {"model": {"top": 8}, "validation": {"scheme": "holdout"}})
    assert found["top 8, 70-30 hold-out"] == power(alone)
    assert (result.best, len(found)) == ("top 1, 3-fold", 6)


def test_every_variant_of_a_search_starts_on_the_same_studies():
    # So strong an effect that the events needed for a fit, and not the guess, set the start.
    spec = SYNTHETIC | {"effects": {"G1": 3}, "model": {"top": 20}, "compare": {"top": [1]}}
    tracks = {task.args["n"]: len(task.args["tracks"]) for task in open_plan(spec).plan([])}
    # The smallest size is the least that each variant can analyse.
    assert [tracks[n] for n in sorted(tracks)][-3:] == [2, 2, 2]


def test_what_ifs_move_n_the_right_way():
    what_if = {"effect_scales": [0.7], "follow_up": ["0 years"], "detectable_at": 150}
    result = plan(SYNTHETIC | {"what_if": what_if}, workers=2)
    n = {each.label: each.n for each in result.scenarios}
    assert n["100% of the effects"] == result.n
    assert n["70% of the effects"] == pytest.approx(result.n / 0.7**2, rel=0.2)
    assert n["2 years of accrual, then 0 years"] > 1.6 * result.n
    ratio = result.detectable.hazard_ratios["G1"]
    check = plan(SYNTHETIC | {"effects": {"G1": math.log(ratio)}, "sizes": [150], "seed": 2})
    assert power(check) == pytest.approx(0.8, abs=0.06)


def test_the_expected_concordance_nears_that_of_the_true_gene():
    point = plan(SYNTHETIC | {"sizes": [400], "studies": 80, "follow_up": "99 years"}).curve[0]
    apart = math.sqrt(2) * 0.8 * np.abs(np.random.default_rng(0).normal(size=100_000))
    assert point.c_index == pytest.approx(np.mean(1 / (1 + np.exp(-apart))), abs=0.015)


def test_a_real_signal_in_the_pilot_is_found_and_barely_shrunk():
    spec = SCHEDULE | AT_60 | {"pilot_effects": {"genes": 1}}
    result = plan(spec, pilot(150, effect=1))
    (effect,) = result.effects
    assert (effect.feature, result.pilot.validates) == ("g5", True)
    assert 0.8 * effect.fitted < effect.used == pytest.approx(effect.shrunk)
    assert effect.shrunk < effect.fitted == pytest.approx(1.1, abs=0.25)
    assert result.pilot.hazard_per_year == pytest.approx(12 / 40, rel=0.25)
    assert result.pilot.weibull_shape.low < 1 < result.pilot.weibull_shape.high


def test_a_strong_pilot_validates_at_a_level_below_its_own_least_p():
    test = {"validation": {"folds": 3, "alpha": 0.001}, "sizes": [60], "studies": 20}
    spec = SCHEDULE | test | {"pilot_uncertainty": None, "what_if": {"effect_scales": []}}
    assert plan(spec, pilot(150, effect=1)).pilot.validates


def test_a_fixed_cohort_with_its_own_noise_gets_a_range_of_effects_and_the_reason():
    data, spec = pilot(80, features=400), SCHEDULE | {"sizes": [80], "studies": 100}
    shrunk, fitted = plan(spec, data), plan(spec | {"pilot_effects": {"use": "fitted"}}, data)
    assert power(shrunk) == pytest.approx(0.05, abs=0.04)
    assert power(fitted) > 2 * power(shrunk)
    assert [each.effect_scale for each in shrunk.scenarios] == [0.5, 0.75, 1, 1.25]
    assert "holds no signal that validates" in shrunk.warnings[0]
    assert "Fitted effects are too large" in shrunk.warnings[1]


def test_with_no_baseline_the_pilots_event_rate_is_kept():
    spec = SCHEDULE | AT_60 | {"unnamed": {"genes": 2, "hazard_ratio": 1.01}}
    result, data = plan(spec, pilot(200)), pilot(200)
    rate = 12 * data.status.sum() / data.os_months.sum()
    assert result.pilot.hazard_per_year == pytest.approx(rate)
    assert result.curve[0].events == pytest.approx(60 * (1 - math.exp(-4 * rate)), rel=0.03)


def test_genotype_effects_are_per_allele_from_no_allele():
    dataset, (snp, *_) = genotype_pilot(50, 300)
    spec = DESIGN | {"hazard_ratios": {snp: 3.0}, "baseline": {"hazard": 0.05, "per": "year"}}
    result = plan(spec | {"accrual": "0 years", "sizes": [200], "studies": 200}, dataset)
    calls = dataset.values[dataset.features.index(snp)]
    expected = 200 * np.mean(1 - np.exp(-0.05 * 3 * 3.0 ** calls[calls >= 0]))
    assert (result.spec.generator, result.spec.effects_per) == ("linkage", "allele")
    assert result.curve[0].events == pytest.approx(expected, rel=0.03)
    assert power(result) > 0.9


def test_a_small_pilot_of_raw_counts_is_planned_and_log2_is_offered():
    counts = np.floor(np.exp(3 * (pilot(12, features=6).iloc[:, :6] - 8))).assign(flat=1.0)
    result = plan(DESIGN | AT_60 | {"unnamed": {"genes": 1, "hazard_ratio": 3}}, counts)
    assert power(result) > 0.1
    assert result.curve[0].pilot_range is None
    assert "log2" in result.warnings[0]
    assert "too small to say" in result.warnings[1]


@pytest.mark.parametrize("method", ["forward", "consensus", "lasso", "elastic_net", "ridge"])
def test_every_model_can_be_planned(method):
    strong = {"effects": {"G1": 1.5}, "synthetic": {"features": 8}, "model": {"method": method}}
    point = plan(SYNTHETIC | strong | {"sizes": [90], "studies": 20}).curve[0]
    assert point.power.estimate > 0.8
    assert point.true_selected > 0.9


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"effects": {"G31": 1}}, "G1 to G30"),
        ({"accrual": 2}, "give a number and a unit"),
        ({"baseline": {"hazard": 0.1}}, "needs its unit"),
        ({"baseline": {"median": "0 years"}}, "above zero"),
        ({"baseline": {"median": "99 years"}, "sizes": [50]}, r"expects 1\.\d events.*at least 5"),
        ({"accrual": "0 years", "follow_up": "0 days"}, "expects 0.0 events"),
        ({"sizes": [50], "target_power": 0.8}, "not both"),
        ({"hazard_ratios": {"G1": 2}}, "one way"),
        ({"effects": None}, "with no pilot, give effects"),
        ({"effects_per": "allele"}, "need a pilot"),
        ({"validation": {"permutations": 10}}, "at least 19"),
    ],
)
def test_impossible_designs_are_refused_with_their_cause(changes, message):
    with pytest.raises(InputError, match=message):
        open_plan(SYNTHETIC | changes)


@pytest.mark.parametrize(
    ("changes", "data", "message"),
    [
        ({"effects": {"G5": 1, "nope": 1}}, pilot(), "nope"),
        ({"effects": {"g5": 1}}, pilot().assign(g5=2.0), "does not vary"),
        ({"effects": {"g5": 1}}, pilot(6), "at least 10 patients"),
        ({"pilot_effects": {"genes": 20}}, pilot(20), "Take fewer genes"),
    ],
)
def test_unusable_pilots_are_refused_with_their_cause(changes, data, message):
    with pytest.raises(InputError, match=message):
        open_plan(DESIGN | changes, data)


@pytest.mark.parametrize(
    "limits", [{"max_studies": 100}, {"max_values": 1000}, {"max_job_seconds": 0.01}]
)
def test_work_past_a_limit_is_refused(limits):
    with pytest.raises(LimitError, match=f"SURVALID_{next(iter(limits)).upper()}"):
        open_plan(SYNTHETIC | AT_60, limits=Limits(**limits))
