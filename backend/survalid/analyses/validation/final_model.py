"""The model of all patients, as a file to score others with."""

import numpy as np

from survalid.analyses.base import Output
from survalid.analyses.validation.design import Design
from survalid.analyses.validation.result import HazardCheck
from survalid.analyses.validation.signature_file import Baseline, Covariate, SignatureFile, Term
from survalid.arrays import Floats
from survalid.survival.cox import FIRTH
from survalid.survival.horizon import baseline_hazard

# Patients who tie with the cut stay below it, however their scores are rounded when recomputed.
_TIE = 1e-9


def signature_file(design: Design, final: Output) -> SignatureFile | None:
    """None for a user's own model, which no file can hold."""
    spec, cohort, outcome, score = design.spec, design.cohort, design.outcome, final["score"]
    if spec.model.method == "custom":
        return None
    kept = final["chosen"][0] >= 0
    chosen, coefficients = final["chosen"][0, kept], final["coefficients"][0, kept]
    values = cohort.floats(chosen)
    terms = zip(chosen, coefficients, np.nanmean(values, 1), np.nanstd(values, 1), strict=True)
    times, hazard = outcome.time[outcome.event], baseline_hazard(score, outcome.sets)
    last = np.append(np.diff(times) > 0, True)
    return SignatureFile(
        method=spec.model.label(),
        log2=cohort.ref.log2,
        features=[
            Term(name=cohort.features[j], coefficient=coefficient, mean=mean, sd=sd)
            for j, coefficient, mean, sd in terms
        ],
        covariates=_covariates(design, final["covariates"]),
        cut=np.quantile(score, design.pipeline.cut or 0.5) + _TIE * max(np.ptp(score), 1.0),
        baseline=Baseline(
            time=times[last].tolist(), hazard=hazard[last].tolist(), until=outcome.time.max()
        ),
        time_unit=cohort.time_unit,
        horizon=spec.horizon,
        firth=bool(final["status"][0] == FIRTH),
        patients=design.patients,
        events=design.events,
        checksum=cohort.checksum,
    )


def _covariates(design: Design, coefficients: Floats) -> list[Covariate]:
    covariates, start = [], 0
    for name in design.spec.covariates:
        levels = design.coding.levels.get(name, [])
        own = slice(start, start + max(len(levels) - 1, 1))
        start = own.stop
        covariates.append(
            Covariate(
                name=name,
                levels=levels,
                coefficients=coefficients[own].tolist(),
                means=design.coding.values[own].mean(axis=1).tolist(),
            )
        )
    return covariates


def hazard_checks(design: Design, final: Output) -> list[HazardCheck]:
    """Of the terms that could be tested."""
    features = [design.cohort.features[j] for j in final["chosen"][0] if j >= 0]
    tests = zip(["risk score", *design.coding.labels, *features], final["hazards_p"], strict=False)
    return [HazardCheck(name=name, p=p) for name, p in tests if not np.isnan(p)]
