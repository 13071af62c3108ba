"""Validation of data that are incomplete, degenerate or too few."""

import numpy as np
import pytest

from survalid.errors import InputError
from tests.signatures.studies import Study, study, validate, warned


def test_one_blank_cell_is_imputed_from_the_training_part():
    data = study(14)
    data.x[0, 7] = np.nan
    result = validate(data.frame())
    assert result.patients == 90
    assert warned(result, "1 missing value was imputed")
    blank = result.scores[7]
    fold, trains = result.folds[blank.fold], np.array([p.fold != blank.fold for p in result.scores])
    x = data.x[[int(name[1:]) for name in fold.features]]
    assert "g0" in fold.features
    assert blank.score == pytest.approx(
        np.nansum(fold.coefficients * (x[:, 7] - x[:, trains].mean(axis=1)))
    )


@pytest.mark.parametrize("method", ["top", "forward", "consensus", "lasso"])
def test_identical_and_constant_genes_are_dropped_by_name(method):
    data = study(15, 120, effects=(1.5,))
    data.x[5], data.x[6], data.x[7] = data.x[0], 3.0, np.arange(120) == 4
    result = validate(data.frame(), model={"method": method})
    assert result.validated
    assert "g0" in result.signature
    assert "g5" not in result.signature
    assert warned(result, "repeat", "'g5'")
    assert warned(result, "constant", "'g6', 'g7'")


@pytest.mark.parametrize("method", ["elastic_net", "ridge"])
def test_a_ridge_penalty_shares_an_effect_between_identical_genes(method):
    data = study(15, 120, effects=(1.5,))
    data.x[5], data.x[6] = data.x[0], 3.0
    signature = validate(data.frame(), model={"method": method}).signature
    assert signature["g0"] == pytest.approx(signature["g5"])
    assert "g6" not in signature


@pytest.mark.parametrize("method", ["top", "lasso", "ridge"])
def test_a_covariate_level_without_events_gets_a_finite_labelled_estimate(method):
    data = study(21, 120)
    stage = np.where(~data.event & (np.arange(120) < 40), "0", "I")
    result = validate(data.frame(stage=stage), model={"method": method}, covariates=["stage"])
    assert -5 < result.signature_file.covariates[0].coefficients[0] < 0
    assert result.signature_file.firth
    assert result.signature["g0"] > 0
    assert warned(result, "Firth")


def test_three_events_and_ten_folds_is_refused_with_what_would_work():
    data = study(16, 40)
    data.event = np.arange(40) < 3
    with pytest.raises(InputError, match=r"3 events are too few.*would work: 5 events or more"):
        validate(data.frame(), {"folds": 10})
    data.event = np.arange(40) < 5
    assert validate(data.frame(), {"folds": 10}).events == 5


def test_an_empty_signature_is_a_result():
    result = validate(study(17, effects=()).frame(), model={"method": "lasso", "penalty": 5})
    assert (result.signature, result.p, result.c_index.estimate) == ({}, 1, 0.5)
    assert (result.stability.index, len(result.curves)) == (None, 1)
    assert warned(result, "No gene was selected in 3 of 3 training sets and in the final model")


def test_a_likelihood_without_a_maximum_is_labelled():
    time = np.arange(1.0, 17)
    result = validate(
        Study((time <= 8)[None] * 1.0, time, time > 0, time).frame(), model={"top": 1}
    )
    assert result.signature_file.firth
    assert 2 < result.signature["g0"] < 5
    assert warned(result, "Firth")


def test_a_copy_of_the_outcome_among_the_features_is_named():
    time = np.arange(1.0, 401)
    table = Study(time[None], time, time % 4 != 0, time).frame()
    assert warned(validate(table, model={"top": 1}), "did not converge", "'g0'")


def test_names_stay_as_they_are_and_a_time_of_zero_is_kept():
    data, names = study(18, features=6), ["A1BG-AS1", "A1BG.AS1", "7SK", "NA", "=1+1", "<b>x</b>"]
    data.time[0], data.event[0] = 0, True
    table = data.frame().rename(columns={f"g{j}": name for j, name in enumerate(names)})
    result = validate(table, model={"top": 6})
    assert (result.patients, sorted(result.signature)) == (90, sorted(names))


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"horizon": "50 years"}, "horizon"),
        ({"covariates": ["status"]}, "covariates"),
        ({"covariates": ["site"]}, "covariates"),
        ({"gene_list": ["TP53"]}, "gene_list"),
        ({"gene_classes": "TP53\trepair"}, "gene_classes"),
        ({"gene_classes": "classes.gmt"}, "gene_classes"),
        ({"model": {"method": "custom"}}, "model.method"),
        ({"validation": {"folds": 91}}, "validation.folds"),
    ],
)
def test_a_design_that_cannot_work_is_refused_at_its_field(fields, field):
    with pytest.raises(InputError) as refusal:
        validate(study(20).frame(site="Leeds"), **fields)
    assert refusal.value.field == field
