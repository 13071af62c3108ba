import numpy as np
import pytest
from lifelines.statistics import logrank_test
from scipy.stats import norm
from sksurv.metrics import concordance_index_censored

import survalid
from survalid.analyses.base import Chunk
from survalid.analyses.validation.analysis import Validation
from survalid.analyses.validation.gene_sets import match_classes
from survalid.analyses.validation.spec import ValidationSpec
from survalid.datasets.frames import from_frames
from survalid.errors import InputError
from survalid.limits import Limits
from survalid.signatures.added_value import Residuals
from survalid.signatures.features import columns, standardise
from tests.signatures.studies import Correlation, Study, study, validate, warned


@pytest.mark.parametrize("method", ["top", "forward", "consensus", "lasso", "elastic_net", "ridge"])
def test_every_method_finds_a_strong_signature(method):
    result = validate(study(1, 150, effects=(1.2, -1.2)).frame(), model={"method": method})
    assert (result.p, result.validated) == (0.05, True)
    assert result.signature["g0"] > 0 > result.signature["g1"]
    assert 0.5 < result.c_index.low < result.c_index.estimate < result.c_index.high
    assert result.horizon.brier < result.horizon.brier_reference
    assert [row.share for row in result.stability.frequencies if row.feature == "g0"] == [1]


def test_folds_and_measures_match_a_plain_calculation():
    data = study(2, tied=True)
    result = validate(data.frame(), horizon="36 months", censored="drop")
    fold = np.array([patient.fold for patient in result.scores])
    high, agreeing, comparable = np.zeros(90, bool), 0, 0
    for k, reported in enumerate(result.folds):
        held, genes = fold == k, [int(name[1:]) for name in reported.features]
        model = Study(
            data.x[:, ~held], data.time[~held], data.event[~held], data.age[~held]
        ).lifelines(genes)
        np.testing.assert_allclose(reported.coefficients, model.params_, atol=1e-5)
        risk = model.params_.to_numpy() @ data.x[genes]
        high[held] = risk[held] > np.median(risk[~held])
        _, right, wrong, ties, _ = concordance_index_censored(
            data.event[held], data.time[held], risk[held]
        )
        agreeing, comparable = agreeing + right + ties / 2, comparable + right + wrong + ties
        called = np.array([patient.survival > 0.5 for patient in result.scores])
        assert reported.validation.tpf == pytest.approx(called[held & (data.time > 3)].mean())
        assert reported.validation.fpf == pytest.approx(
            called[held & (data.time <= 3) & data.event].mean()
        )
    test = logrank_test(data.time[high], data.time[~high], data.event[high], data.event[~high])
    assert result.statistic**2 == pytest.approx(test.test_statistic)
    assert [curve.patients for curve in result.curves] == [(~high).sum(), high.sum()]
    assert result.c_index.estimate == pytest.approx(agreeing / comparable)
    errors = [100 - 100 * one.validation.accuracy for one in result.folds]
    assert result.horizon.error_variance == pytest.approx(np.var(errors, ddof=1))
    assert sum(group.patients for group in result.horizon.calibration) == 90


def test_a_result_repeats_from_its_own_spec_with_any_number_of_workers():
    table = study(3).frame()
    first = validate(table, {"repeats": 3}, model={"method": "lasso"}, workers=1)
    assert first.statistic == pytest.approx(np.mean(first.repeat_statistics))
    assert len(set(first.repeat_statistics)) == 3
    fields = first.spec.model_dump(exclude={"kind"})
    assert survalid.validate(table, workers=3, **fields) == first


def test_a_hold_out_has_the_ordinary_test():
    result = validate(study(4, 200).frame(), {"scheme": "holdout", "sides": 2})
    assert (result.test, result.null, result.stability.index) == ("log-rank", None, None)
    assert result.p == pytest.approx(2 * norm.sf(result.statistic))
    assert len(result.scores) == 60


def test_leave_one_out_compares_patients_across_folds():
    result = validate(study(5, 40, effects=(2.0,)).frame(), {"scheme": "loo"}, model={"top": 1})
    assert len(result.folds) == 40
    assert result.c_index.estimate > 0.75
    assert result.horizon.error_variance is None


def test_noise_genes_do_not_validate_on_the_strength_of_a_covariate():
    data = study(6, 150, effects=(), age=1.5)
    result = validate(data.frame(age=data.age), {"permutations": 39}, covariates=["age"])
    assert result.statistic > 4
    assert result.p == result.added_value.p > 0.05
    assert result.added_value.gain < 0
    assert result.added_value.c_index_covariates > 0.7


def test_real_genes_add_to_the_covariates():
    data = study(7, 150, age=0.8)
    table = data.frame(age=data.age, stage=np.resize(["I", "II", "III", "I"], 150))
    result = validate(table, covariates=["age", "stage"])
    assert (result.added_value.p, result.added_value.gain > 10) == (0.05, True)
    assert [(one.name, len(one.coefficients)) for one in result.signature_file.covariates] == [
        ("age", 1),
        ("stage", 2),
    ]
    assert [check.name for check in result.proportional_hazards][:4] == [
        "risk score",
        "age",
        "stage=II",
        "stage=III",
    ]


def test_shuffled_residuals_keep_each_features_fit_on_the_covariates():
    data, everyone, order = study(8, 30, 3), np.arange(30), np.random.default_rng(8).permutation(30)
    data.x[2, 5] = np.nan
    shuffled = Residuals(standardise(data.x), data.age[None]).shuffled(order)
    x = (
        columns(shuffled, np.arange(3), everyone, everyone) * shuffled.scale[:, None]
        + shuffled.centre[:, None]
    )
    for new, row in zip(x, data.x, strict=True):
        fitted = np.polyval(np.polyfit(data.age[row == row], row[row == row], 1), data.age)
        expected = fitted + (row - fitted)[order]
        np.testing.assert_allclose(new, np.nan_to_num(expected, nan=np.nanmean(expected)))


def test_a_users_model_runs_through_the_same_pipeline():
    model = Correlation()
    result = validate(study(9, 150).frame(), model=model)
    assert (result.spec.model.method, result.validated, result.signature_file) == (
        "custom",
        True,
        None,
    )
    assert all(len(fold.features) == 4 for fold in result.folds)
    assert not hasattr(model, "weights")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"predict": lambda self, x: x}, "one finite number"),
        ({"predict": lambda self, x: np.full(len(x), np.nan)}, "one finite number"),
        ({"fit": lambda self, x, time, event: None}, "must return an object with predict"),
        ({"selected": ["g0"]}, "indexes of columns"),
    ],
)
def test_a_faulty_users_model_is_told_what_is_wrong(changes, message):
    sound = {"fit": lambda self, x, time, event: self, "predict": lambda self, x: x[:, 0]}
    with pytest.raises(InputError, match=message):
        validate(study(9).frame(), model=type("Mine", (), sound | changes)())


def test_a_gene_list_and_classes_are_counted_in_each_fold():
    result = validate(
        study(1, 150, effects=(1.2, -1.2)).frame(),
        model={"top": 2},
        gene_list=["g1", "g30", "TP53"],
        gene_classes="repair\thttp://x\tg0\tg1\tg9\ngrowth\tna\tg1\nunused\t\tg20\n",
    )
    overlap, classes = result.stability.overlap, result.stability.classes
    assert (overlap.folds, overlap.final, overlap.absent) == ([["g1"]] * 3, ["g1"], ["TP53"])
    assert overlap.chance == pytest.approx(2 * 2 / 40)
    assert [(c.name, c.folds, c.final) for c in classes] == [
        ("repair", [2] * 3, 2),
        ("growth", [1] * 3, 1),
    ]
    assert (result.stability.index, result.stability.halves.shared) == (1, 2)


@pytest.mark.parametrize(
    "text",
    [
        "cycle, late\t\ta\tb\nrepair\tabout it\tb\tz\n",
        '\ufeffgene,class\r\na,"cycle, late"\r\nb,"cycle, late"\r\nb,repair\r\n\r\n',
        "cycle, late;a\ncycle, late;b\nrepair;b",
        "a\tcycle, late\t\nb \tcycle, late\t\nb\trepair\t\n",
        '"cycle, late",na,a,b\nrepair,na,b,\n',
    ],
)
def test_classes_read_the_same_however_they_were_saved(text):
    assert match_classes(text, {"a": 0, "b": 1}) == {"cycle, late": {0, 1}, "repair": {1}}


def test_hazards_that_cross_are_flagged():
    rng = np.random.default_rng(10)
    x = rng.normal(size=(1, 300))
    early = rng.exponential(size=300) / np.exp(2 * x[0])
    time = np.where(early < 0.5, early, 0.5 + rng.exponential(size=300) * np.exp(x[0]))
    result = validate(Study(x, time, time > 0, time).frame(), model={"top": 1})
    assert warned(result, "not proportional", "'g0'")


def test_the_variance_filter_keeps_the_most_variable_features():
    data = study(11)
    data.x[0] /= 100
    result = validate(data.frame(), model={"variance_filter": 0.9})
    assert "g0" not in {row.feature for row in result.stability.frequencies}
    assert "g0" in validate(data.frame()).signature


def test_log2_sets_zeros_to_a_tenth():
    data = study(12)
    data.x[0, :3] = np.log2(0.1)
    logged, data.x = validate(data.frame()), 2**data.x
    data.x[0, :3] = 0
    assert validate(data.frame(), log2=True).signature == pytest.approx(logged.signature)
    assert warned(validate(data.frame()), "log2")


def test_a_preview_rests_on_the_permutations_so_far():
    spec = ValidationSpec(seed=1, validation={"permutations": 10_000, "folds": 3})
    analysis = Validation(spec, lambda _: from_frames(study(13).frame()), Limits())
    tasks = [task for task in analysis.plan([]) if task.step != "halves"]
    done = [Chunk(task, analysis.run(task)) for task in tasks[:3]]
    assert analysis.preview(done[1:]) is None
    assert analysis.preview(done).permutations == tasks[2].args["count"] < 10_000


def test_the_published_consensus_is_labelled_and_shares_its_genes():
    model = {"method": "consensus", "nested": False, "screen_alpha": 0.05}
    result = validate(study(19).frame(), model=model)
    assert warned(result, "optimistic")
    assert all(fold.features == list(result.signature) for fold in result.folds)
    assert result.stability.halves.index < 1
