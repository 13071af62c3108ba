"""The final signature, and each fold's."""

import math

from survalid.analyses.validation.result import Fold, ValidationResult
from survalid.reports.accuracy import POSITIVE
from survalid.reports.parts import Column, table
from survalid.reports.view import Table
from survalid.reports.words import decimal, figures, p_value, percent, ratio, sentences, whole


def signature_table(result: ValidationResult) -> Table:
    """The features of the model fitted to every patient, and its covariates."""
    file = result.signature_file
    spreads = {term.name: term.sd for term in file.features} if file else {}
    chosen = {row.feature: row.share for row in result.stability.frequencies}
    checks = {check.name: check.p for check in result.proportional_hazards}
    # (name, coefficient, the change for which its hazard ratio is given, how often it was chosen)
    lines: list[tuple[str, float, float | None, float | None]] = [
        (name, coefficient, spreads.get(name), chosen.get(name, 0.0))
        for name, coefficient in result.signature.items()
    ]
    lines.sort(key=lambda line: -abs(line[1] * (line[2] or 1)))
    for column in file.covariates if file else []:
        terms = [f"{column.name}={level}" for level in column.levels[1:]] or [column.name]
        lines += [(t, b, None, None) for t, b in zip(terms, column.coefficients, strict=True)]
    return table(
        "signature",
        "The final signature",
        sentences(
            "Fitted to all patients.",
            "The penalty shrinks these effects towards none."
            if result.spec.model.method in ("lasso", "elastic_net", "ridge")
            else "Its genes were chosen for their effects, so these are inflated.",
            bool(checks) and "The last column tests that an effect is constant over time.",
        ),
        lines,
        [
            Column("Term", lambda line: line[0]),
            Column("Log HR per unit", lambda line: line[1], figures),
            Column("HR per SD", lambda line: line[2] and math.exp(line[1] * line[2]), ratio),
            Column("Chosen in training sets", lambda line: line[3], percent),
            Column("Proportional hazards p", lambda line: checks.get(line[0]), p_value),
        ],
    )


def folds_table(result: ValidationResult) -> Table:
    """Each fold's errors at the horizon, training beside validation."""

    def rate(label: str, part: str, name: str) -> Column[tuple[int, Fold]]:
        return Column(label, lambda line: getattr(getattr(line[1], part), name), decimal)

    measures = (("TPF", "tpf"), ("FPF", "fpf"), ("accuracy", "accuracy"))
    columns: list[Column[tuple[int, Fold]]] = [
        Column("Fold", lambda line: line[0], whole),
        Column("Held out", lambda line: line[1].patients, whole),
        Column("Events", lambda line: line[1].events, whole),
        Column("Genes", lambda line: len(line[1].features), whole),
        *(
            rate(f"{part.capitalize()} {label}", part, name)
            for part in ("training", "validation")
            for label, name in measures
        ),
        Column("Features", lambda line: "; ".join(line[1].features), shown=False),
    ]
    caption = f"{POSITIVE}. Training figures are optimistic. The exports name each fold's genes."
    return table("folds", "Each fold", caption, list(enumerate(result.folds, 1)), columns)
