import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.statistics import logrank_test

import survalid
from benchmarks.cohorts import frames
from survalid.errors import InputError
from tests.signatures.studies import study, validate, warned


@pytest.fixture(scope="module")
def cohorts():
    data = study(1, 301, 10, age=0.5)
    table = data.frame(age=data.age, stage=np.resize(["I", "II", "III", "I"], 301))
    return table[:151], table[151:]


@pytest.fixture(scope="module")
def signature(cohorts):
    return validate(cohorts[0].drop(columns="age"), horizon="3 years").signature_file


def scores(result):
    return np.array([patient.score for patient in result.scores])


def test_a_saved_signature_predicts_as_lifelines_does(cohorts):
    old, new = cohorts
    file = validate(old, covariates=["age", "stage"], horizon="3 years").signature_file
    new = new[new.stage != "I"]  # the reference level is absent, and must still be the reference
    result = survalid.score(json.loads(file.model_dump_json()), new)
    formula = " + ".join(["age", "stage", *(term.name for term in file.features)])
    model = CoxPHFitter().fit(old, "os_years", "status", formula=formula)
    np.testing.assert_allclose(scores(result), model.predict_log_partial_hazard(new), atol=1e-3)
    expected = model.predict_survival_function(new).loc[:3].iloc[-1]
    np.testing.assert_allclose([p.survival for p in result.scores], expected, atol=1e-3)


def test_the_new_cohort_gets_the_ordinary_tests(cohorts, signature):
    new, result = cohorts[1], survalid.score(signature, cohorts[1], sides=2)
    high, time, event = np.array([p.high_risk for p in result.scores]), new.os_years, new.status
    assert result.p == pytest.approx(
        logrank_test(time[high], time[~high], event[high], event[~high]).p_value
    )
    table = pd.DataFrame({"time": time, "event": event, "high": high})
    expected = CoxPHFitter().fit(table, "time", "event").summary.iloc[0]
    assert result.hazard_ratio.low == pytest.approx(expected["exp(coef) lower 95%"], rel=1e-3)
    slope = CoxPHFitter().fit(table.assign(high=scores(result)), "time", "event").params_.iloc[0]
    assert result.slope.estimate == pytest.approx(slope, abs=1e-3)
    assert (result.validated, result.warnings) == (True, [])


def test_the_training_patients_split_as_they_did_in_training(cohorts, signature):
    result = survalid.score(signature, cohorts[0].drop(columns="age"))
    assert [curve.patients for curve in result.curves] == [76, 75]
    assert warned(result, "trained on this very dataset")


def test_one_patient_without_an_outcome_gets_the_same_score(cohorts, signature):
    alone = survalid.score(signature, cohorts[1][:1].drop(columns=["os_years", "status"]))
    among = survalid.score(signature, cohorts[1]).scores[0]
    assert (alone.p, alone.survival_at) == (None, "3 years")
    assert asdict(alone.scores[0]) == pytest.approx(asdict(among))


def test_times_in_another_unit_change_nothing(cohorts, signature):
    months = (
        cohorts[1]
        .assign(os_years=cohorts[1].os_years * 12)
        .rename(columns={"os_years": "os_months"})
    )
    one, other = (survalid.score(signature, table).horizon for table in (cohorts[1], months))
    assert (other.time, other.brier) == (36, pytest.approx(one.brier))


@pytest.mark.parametrize("lose", [lambda t: t.drop(columns="g1"), lambda t: t.assign(g1=np.nan)])
def test_a_missing_gene_is_named(cohorts, signature, lose):
    with pytest.raises(InputError, match="lacks 1 of the signature's 3 features: 'g1'"):
        survalid.score(signature, lose(cohorts[1]))
    result = survalid.score(signature, lose(cohorts[1]), missing_features="omit")
    assert result.missing_features == ["g1"]
    assert warned(result, "'g1'")


def test_a_gene_that_is_there_twice_is_not_called_missing(cohorts, signature):
    twice = pd.concat([cohorts[1], cohorts[1].g1], axis=1)
    with pytest.raises(InputError, match="more than one feature called 'g1'"):
        survalid.score(signature, twice, missing_features="omit")


def test_patients_with_missing_values_are_named(cohorts, signature):
    new = cohorts[1].copy()
    new.loc["p151", [term.name for term in signature.features]] = new.loc["p152", "g0"] = np.nan
    result = survalid.score(signature, new)
    assert result.patients == 149
    assert warned(result, "Not scored", "'p151'")
    assert warned(result, "mean", "'p152'")


@pytest.mark.parametrize(
    "change", [np.exp2, lambda x: x * np.log(2), lambda x: (x - x.mean()) / x.std()]
)
def test_another_scale_is_refused_by_name(cohorts, signature, change):
    new = cohorts[1].assign(g0=change(cohorts[1].g0), g1=change(cohorts[1].g1))
    with pytest.raises(InputError, match=r"another scale.*'g0'"):
        survalid.score(signature, new)
    assert warned(survalid.score(signature, new, scale="keep"), "scale", "'g0'")


def test_standardising_undoes_a_change_of_scale(cohorts, signature):
    new = cohorts[1]
    one, other = (
        survalid.score(signature, t, scale="standardise")
        for t in (new, new.assign(g0=50 * new.g0 - 7))
    )
    np.testing.assert_allclose(scores(one), scores(other))
    with pytest.raises(InputError, match="20 patients"):
        survalid.score(signature, new[:5], scale="standardise")


def test_the_signatures_log2_is_applied_unless_the_cohort_says_otherwise(cohorts, signature):
    new, logged = cohorts[1], signature.model_copy(update={"log2": True})
    raw = new.assign(**{term.name: 2 ** new[term.name] for term in signature.features})
    np.testing.assert_allclose(
        scores(survalid.score(logged, raw)), scores(survalid.score(logged, new, log2=False))
    )


def test_bare_coefficients_are_cut_at_the_cohorts_median(cohorts):
    result = survalid.score({"g0": 1.0, "g1": -0.5}, cohorts[1])
    expected = cohorts[1].g0 - 0.5 * cohorts[1].g1
    np.testing.assert_allclose(scores(result), expected - expected.mean())
    assert ([curve.patients for curve in result.curves], result.horizon.brier) == ([75, 75], None)


def test_a_file_of_format_1_keeps_opening():
    table = pd.DataFrame({"MKI67": [9.0], "stage": ["II"]}, index=["new"])
    patient = survalid.score(Path(__file__).with_name("signature_1.json"), table).scores[0]
    assert (patient.score, patient.high_risk) == (pytest.approx(0.5 * 1 + 0.4 * 0.75), True)
    assert patient.survival == pytest.approx(np.exp(-0.3 * np.exp(0.8)))


@pytest.mark.usefixtures("shared")
def test_a_signature_trained_on_chop_validates_on_r_chop():
    trained = survalid.validate(*frames("lenz2008_chop"), seed=1, validation={"permutations": 19})
    result = survalid.score(trained, *frames("lenz2008_rchop"))
    assert (result.patients, result.events, result.validated) == (233, 60, True)
    assert result.c_index.low > 0.5
