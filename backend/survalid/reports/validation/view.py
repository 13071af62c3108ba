"""Whether a signature holds, and how well it predicts."""

from survalid.analyses.validation.result import ValidationResult
from survalid.reports import accuracy, pipeline
from survalid.reports.parts import figure
from survalid.reports.study import patients_fact, preparation, software
from survalid.reports.validation import stability
from survalid.reports.validation.tables import folds_table, signature_table
from survalid.reports.view import Fact, Figure, View
from survalid.reports.words import (
    count,
    decimal,
    estimate,
    p_phrase,
    p_value,
    sentences,
    series,
)


def view(result: ValidationResult) -> View:
    """The view of a `validation` result."""
    spec, alpha = result.spec, result.spec.validation.alpha
    test = _test(result)
    note = count(result.permutations, test) if test == "permutation" else test
    horizon = accuracy.when(result, result.horizon) if result.horizon else None
    scores = accuracy.scores_table(result.scores, "From a model that did not see them.", horizon)
    # Reports are passed around, and this one needs no patient's id.
    scores.in_report = False
    return View(
        title="Does my signature hold?",
        verdict="positive" if result.validated and not _backwards(result) else "negative",
        headline=_headline(result),
        facts=[
            Fact(label="p-value", value=p_value(result.p, alpha), note=note, role="main"),
            *accuracy.facts(result),
            *stability.facts(result),
            patients_fact(result.patients, result.events, spec.dataset),
        ],
        notes=[*_notes(result), *accuracy.notes(result), *stability.notes(result)],
        figures=[*_figures(result), *accuracy.horizon_figures(result), *stability.figures(result)],
        tables=[
            *([signature_table(result)] if result.signature else []),
            *accuracy.horizon_tables(result),
            folds_table(result),
            *stability.tables(result),
            scores,
        ],
        methods=_methods(result),
    )


def _test(result: ValidationResult) -> str:
    uncut = result.test == "log-rank" and result.spec.model.cut == "continuous"
    return "score test" if uncut else result.test


def _backwards(result: ValidationResult) -> bool:
    """A two-sided test also rejects when the predicted high-risk group does better."""
    return result.validated and result.statistic < 0 and not result.added_value


def _headline(result: ValidationResult) -> str:
    spec = result.spec
    p = p_phrase(result.p, spec.validation.alpha)
    concordance = f"concordance in unseen patients is {estimate(result.c_index, decimal)}"
    if added := result.added_value:
        claim = f"the genes add to {series(spec.covariates)} ({p})."
        return sentences(
            claim[0].upper() + claim[1:]
            if result.validated
            else f"There is no good evidence that {claim}",
            f"With them, the {concordance}; without, it is {decimal(added.c_index_covariates)}.",
        )
    if _backwards(result):
        verdict = f"The test is significant ({p}), but backwards: predicted high risk did better."
    else:
        verdict = f"The signature {'validates' if result.validated else 'does not validate'} ({p})."
    return sentences(
        verdict,
        f"Its {concordance}{', which is optimistic' * pipeline.leaks(spec.model)}.",
        not result.signature and spec.model.method != "custom" and "The final model kept no gene.",
    )


def _notes(result: ValidationResult) -> list[str]:
    notes = []
    if result.test == "permutation":
        notes.append(
            sentences(
                "The p-value tests the whole procedure, the choice of genes included, against "
                "shuffled data.",
                result.p < 1.5 / (result.permutations + 1)
                and f"It is the smallest that {result.permutations:,} permutations can give.",
                "An ordinary log-rank test would not be valid here, so none is given.",
            )
        )
    if added := result.added_value:
        notes.append(
            sentences(
                f"The genes change the held-out log likelihood by {added.gain:+.1f}. The p-value "
                "compares that with genes that say nothing new, which usually lower it.",
                result.validated
                and added.gain <= 0
                and "They carry information, but this model does not turn it into better "
                "predictions.",
            )
        )
    if not result.validated and result.signature:
        notes.append(
            f"With {count(result.events, 'event')} among {count(result.features, 'feature')}, a "
            "real but modest signal can be missed. Its genes are only what the method would "
            "pick, and should not be reported as prognostic."
        )
    if len(repeats := result.repeat_statistics) > 1 and not added:
        notes.append(
            f"Over {len(repeats)} different splits the statistic ran from {decimal(min(repeats))} "
            f"to {decimal(max(repeats))}. The test uses their mean; the curves show the first."
        )
    return notes


def _figures(result: ValidationResult) -> list[Figure]:
    added, made = result.added_value, []
    if result.curves:
        name = "Permutation p for the genes" if added else f"{_test(result).capitalize()} p"
        made.append(
            figure(
                "survival",
                "Survival by predicted risk",
                "Kaplan-Meier curves with 95% bands. Each patient's group comes from a model that "
                f"did not see them{', with the covariates in it' * bool(added)}.",
                "survival:kaplan_meier",
                result.curves,
                result.time_unit,
                p_phrase(result.p, result.spec.validation.alpha, name),
            )
        )
    if (null := added.null if added else result.null) and sum(null.counts):
        made.append(
            figure(
                "permutations",
                "The result against shuffled data",
                "The whole procedure was repeated on each permutation. The further the line lies "
                "beyond the bars, the stronger the evidence.",
                "prediction:permutation_null",
                null,
                added.gain if added else result.statistic,
                "Gain in log partial likelihood" if added else "Cross-validated statistic (z)",
            )
        )
    both = [
        f for f in result.folds if f.validation.tpf is not None and f.validation.fpf is not None
    ]
    if result.horizon and both:
        made.append(
            figure(
                "fractions",
                f"True and false positives at {accuracy.when(result, result.horizon)}",
                f"A pair of points for each fold. {accuracy.POSITIVE}. The top left is best, and "
                "the diagonal is chance.",
                "prediction:fractions",
                both,
            )
        )
    return made


def _methods(result: ValidationResult) -> str:
    spec = result.spec
    return sentences(
        f"A prognostic signature was built from {count(result.features, 'feature')} in "
        f"{count(result.patients, 'patient')} with {count(result.events, 'event')}.",
        preparation([spec.dataset]),
        pipeline.building(spec.model),
        bool(spec.covariates) and f"Every model also held {series(spec.covariates, 50)}.",
        pipeline.validating(spec.model, spec.validation, added_value=bool(result.added_value)),
        "Discrimination was measured by the concordance index (Harrell et al., 1982) among "
        "held-out patients.",
        accuracy.methods(result),
        stability.methods(result),
        bool(result.signature)
        and "The final signature was fitted in the same way to all patients.",
        bool(result.proportional_hazards)
        and "Proportional hazards were checked by Schoenfeld residuals (Grambsch and Therneau, "
        "1994).",
        software(result),
    )
