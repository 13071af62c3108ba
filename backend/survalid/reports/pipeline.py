"""How a signature is built and tested, in the words of a methods paragraph."""

from survalid.analyses.pipeline_spec import ModelSpec, ValidationScheme
from survalid.reports.words import count, sentences, setting


def permutes(validation: ValidationScheme) -> bool:
    """A single hold-out has an ordinary test; all else needs permutations."""
    return validation.scheme != "holdout" or validation.repeats > 1


def leaks(model: ModelSpec) -> bool:
    """Whether held-out patients help to choose the features, as in the published consensus."""
    return model.method == "consensus" and not model.nested


def building(model: ModelSpec) -> str:
    """The model."""
    test = f"univariate Cox {'likelihood-ratio' if model.screen == 'likelihood_ratio' else 'score'}"
    screened = f"p ≤ {model.screen_alpha:g} by the {test} test"
    inner = f"inner {model.inner_folds}-fold cross-validation"
    penalty = f"tuned by {inner}" if model.penalty is None else f"fixed at {model.penalty:g}"
    penalised = f"penalty, {penalty} (Simon et al., 2011)"
    kept = f"the top {model.top}"
    if model.top == "auto":
        kept = f"the best (up to {model.max_features}, the number chosen by {inner})"
    how = {
        "top": f"features were ranked by the {test} test, and {kept} entered a multivariable Cox "
        "model",
        "forward": f"features with {screened} were candidates for forward selection into a Cox "
        f"model, with entry at p ≤ {model.entry_alpha:g} and at most {model.max_features} features "
        "(Pittelkow and Wilson, 2009)",
        "consensus": f"features with {screened} in "
        + (f"all {model.inner_folds} inner training sets" if model.nested else "every training set")
        + f" (at most {model.max_features}) entered a multivariable Cox model (Pittelkow and "
        "Wilson, 2009)",
        "lasso": f"a Cox model was fitted with the lasso {penalised}",
        "elastic_net": f"a Cox model was fitted with the elastic-net (mixing {model.l1_ratio:g}) "
        + penalised,
        "ridge": f"a Cox model was fitted with the ridge {penalised}",
        "custom": "our own model was fitted",
    }
    filtered = f"the {setting(model.variance_filter)} of features with most variance were kept; "
    return sentences(
        f"Within each training set, {filtered * (model.variance_filter < 1)}{how[model.method]}.",
        leaks(model)
        and "As published, that choice used every fold's patients, so cross-validated measures of "
        "accuracy are optimistic.",
    )


def validating(model: ModelSpec, validation: ValidationScheme, *, added_value: bool = False) -> str:
    """The validation. With `added_value`, the test is of what features add to covariates."""
    schemes = {
        "kfold": f"{validation.folds}-fold cross-validation, stratified by event",
        "loo": "leave-one-out cross-validation",
        "holdout": f"holding out {setting(1 - validation.train)} of patients, stratified by event",
    }
    repeats = f", repeated {validation.repeats} times" * (validation.repeats > 1)
    if model.cut == "continuous":
        judged = (
            "The held-out patients' continuous risk scores were related to outcome by a score test"
        )
    else:
        cut = "median" if model.cut == 0.5 else f"{model.cut:g} quantile"
        judged = (
            f"Held-out patients were called high risk above the {cut} of the training scores, and "
            "the two groups were compared by the log-rank statistic"
        )
    shuffles = count(validation.permutations, "permutation")
    level = setting(validation.alpha)
    scheme = f"The signature was validated by {schemes[validation.scheme]}{repeats}."
    if added_value:
        return (
            f"{scheme} What the features added was measured by the gain in held-out log partial "
            f"likelihood over the covariates alone, and tested one-sided at the {level} level by "
            f"repeating the whole procedure in {shuffles} of the features' residuals on the "
            "covariates."
        )
    return sentences(
        scheme,
        f"{judged}, {'one' if validation.sides == 1 else 'two'}-sided at the {level} level.",
        permutes(validation)
        and f"Its p-value came from repeating the whole procedure in {shuffles} (Pang and Jung, "
        "2013).",
    )
