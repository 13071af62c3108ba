"""From a validation's chunks to its result."""

from collections.abc import Sequence

import numpy as np

from survalid.analyses.base import Chunk, Output
from survalid.analyses.validation import measures
from survalid.analyses.validation.cautions import cautions
from survalid.analyses.validation.design import Design
from survalid.analyses.validation.final_model import hazard_checks, signature_file
from survalid.analyses.validation.gene_summary import stability
from survalid.analyses.validation.result import (
    AddedValue,
    AtHorizon,
    Fold,
    PatientScore,
    ValidationResult,
)
from survalid.analyses.validation.steps import (
    AUC,
    CONCORDANCE,
    DETAILED,
    LIKELIHOOD,
    STABILITY,
    Z,
)
from survalid.arrays import Floats
from survalid.schema import Interval
from survalid.signatures.performance import pools
from survalid.survival.permutation import permutation_p


def summarise(design: Design, done: Sequence[Chunk]) -> ValidationResult:
    """The result of the real data's chunks, and of however many others have finished."""

    def outputs(step: str) -> list[Output]:
        return [chunk.output for chunk in done if chunk.task.step == step]

    spec, cohort, splits = design.spec, design.cohort, design.repeats[0]
    repeats, final = outputs("observed"), outputs("final")[0]
    first, held = repeats[0], splits.fold >= 0
    observed = np.mean([one["measures"] for one in repeats], axis=0)
    influence = np.mean([one["influence"] for one in repeats], axis=0)
    null = np.vstack([np.empty((0, AUC + 1)), *(one["measures"] for one in outputs("permuted"))])
    detailed = null[~np.isnan(null[:, CONCORDANCE])][:DETAILED]

    def interval(column: int) -> Interval:
        se = float(np.linalg.norm(influence[column - CONCORDANCE]))
        return measures.share_interval(observed[column], se, detailed[:, column])

    z, sides = float(observed[Z]), spec.validation.sides
    added = None if design.covariates is None else _added_value(repeats, observed, null)
    if added:
        p = added.p
    elif not len(null):
        p = measures.normal_p(z, sides)
    else:
        p = permutation_p(z, null[:, Z]) if sides == 1 else permutation_p(abs(z), abs(null[:, Z]))
    file = signature_file(design, final)
    checks = hazard_checks(design, final)
    halves = [one["halves"] for one in outputs("halves")]
    return ValidationResult(
        spec=spec,
        warnings=cautions(design, repeats, final, checks),
        checksum=cohort.checksum,
        patients=design.patients,
        events=design.events,
        features=len(cohort.features),
        time_unit=cohort.time_unit,
        validated=p <= spec.validation.alpha,
        p=p,
        test="permutation" if len(null) else "log-rank",
        permutations=len(null),
        statistic=z,
        repeat_statistics=[one["measures"][Z] for one in repeats],
        null=measures.histogram(null[:, Z]) if len(null) and not added else None,
        curves=measures.risk_curves(splits.time[held], splits.event[held], first["high"][held]),
        c_index=interval(CONCORDANCE),
        horizon=None if design.status is None else _at_horizon(design, first, interval(AUC)),
        folds=_folds(design, first),
        stability=stability(design, repeats, final, halves, detailed[:, STABILITY]),
        added_value=added,
        signature={term.name: term.coefficient for term in file.features} if file else {},
        signature_file=file,
        proportional_hazards=checks,
        scores=_scores(design, first),
    )


def _at_horizon(design: Design, first: Output, auc: Interval) -> AtHorizon | None:
    splits, status = design.repeats[0], design.status
    held = splits.fold >= 0
    time, event = splits.time[held], splits.event[held]
    if status is None or not measures.divides(time, event, status.horizon):
        return None
    risk, survival = first["percentile"][held], first["survival"][held]
    judged = measures.at_horizon(time, event, status[held], risk, survival, auc)
    rates = np.ma.masked_invalid(first["rates"])
    training, validation = rates.mean(axis=0).filled(np.nan)
    judged.training = measures.as_rates(training)
    # The mean of tiny folds would lose the patients' weights, so their pooled rates stand.
    if not pools(splits):
        judged.validation = measures.as_rates(validation)
        accuracy = rates[:, 1, 2].compressed()
        judged.error_variance = float(np.var(100 * accuracy, ddof=1)) if len(accuracy) > 1 else None
    return judged


def _folds(design: Design, first: Output) -> list[Fold]:
    splits, names, folds = design.repeats[0], design.cohort.features, []
    for k, chosen in enumerate(first["chosen"]):
        held, coefficients = splits.fold == k, first["coefficients"][k, chosen >= 0]
        folds.append(
            Fold(
                features=[names[j] for j in chosen[chosen >= 0]],
                coefficients=coefficients[~np.isnan(coefficients)].tolist(),
                patients=held.sum(),
                events=splits.event[held].sum(),
                training=measures.as_rates(first["rates"][k, 0]),
                validation=measures.as_rates(first["rates"][k, 1]),
            )
        )
    return folds


def _added_value(repeats: list[Output], observed: Floats, null: Floats) -> AddedValue:
    alone = np.mean([one["alone"] for one in repeats], axis=0)
    gain, gains = observed[LIKELIHOOD] - alone[LIKELIHOOD], null[:, LIKELIHOOD] - alone[LIKELIHOOD]
    return AddedValue(
        gain=round(gain, 6),
        # Fits that differ only in how far they converged must tie.
        p=permutation_p(gain - 1e-6, gains),
        null=measures.histogram(gains.round(6)),
        c_index_covariates=alone[CONCORDANCE],
    )


def _scores(design: Design, first: Output) -> list[PatientScore]:
    """Of those held out, in the data's order."""
    fold, places = design.repeats[0].fold, np.argsort(design.outcome.order)
    return [
        PatientScore(
            patient=patient,
            score=float(first["score"][i]),
            high_risk=bool(first["high"][i]),
            survival=measures.known(first["survival"][i]),
            fold=int(fold[i]),
        )
        for patient, i in zip(design.cohort.patients, places, strict=True)
        if fold[i] >= 0
    ]
