"""The scoring job: apply a signature to another cohort, and validate it there."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from survalid.analyses.base import Analysis, Chunk, Loader, Output, Task
from survalid.analyses.validation import measures
from survalid.analyses.validation.result import PatientScore, ScoringResult
from survalid.analyses.validation.signature_file import SignatureFile, Term
from survalid.analyses.validation.spec import ScoringSpec
from survalid.analyses.validation.transfer import Measured
from survalid.arrays import Bools, Floats
from survalid.datasets.cohort import select
from survalid.datasets.wording import listed
from survalid.errors import InputError
from survalid.limits import Limits
from survalid.schema import Interval, duration_in
from survalid.survival.cox import cox
from survalid.survival.horizon import Status, status_at, survival_from
from survalid.survival.kaplan_meier import Z95
from survalid.survival.logrank import logrank_z
from survalid.survival.outcome import Outcome, sort_outcome
from survalid.survival.pairs import agreement, concordance_pairs, horizon_pairs
from survalid.survival.profile import firth_interval


class Scoring(Analysis[ScoringSpec, ScoringResult]):
    """Nothing is learnt from the new cohort, so its tests and intervals are the ordinary ones."""

    spec_type, result_type = ScoringSpec, ScoringResult
    cheaper = "fewer patients"

    def __init__(self, spec: ScoringSpec, load: Loader, limits: Limits) -> None:
        self.file = file = spec.signature if isinstance(spec.signature, SignatureFile) else None
        ref, dataset = spec.dataset, load(spec.dataset)
        if file and "log2" not in ref.model_fields_set:
            ref = ref.model_copy(update={"log2": file.log2})
        terms = _terms(spec.signature)
        covariates = [covariate.name for covariate in file.covariates] if file else []
        if not terms and not covariates:
            raise InputError("The signature is empty, so it scores nobody.", field="signature")
        available = {*dataset.features, *dataset.columns}
        present = [term for term in terms if term.name in available]
        absent = [term.name for term in terms if term.name not in available]
        if repeated := [name for name in absent if f"{name} [1]" in available]:
            raise InputError(
                f"The cohort has more than one feature called {listed(repeated)}. Keep the one "
                "that the signature means.",
                field="dataset.features",
            )
        markers = [term.name for term in present]
        self.cohort = cohort = select(dataset, ref, "optional", markers=markers, columns=covariates)
        super().__init__(spec.model_copy(update={"dataset": cohort.ref}), load, limits)
        self.warnings = list(cohort.warnings)

        values = cohort.floats()
        seen = ~np.isnan(values)
        measured = np.flatnonzero(seen.any(axis=1))
        present = [present[j] for j in measured]
        self._find_missing(terms, present)
        self.scored: Bools = (seen.sum(axis=0) > 0) | (not terms)
        self.patients = list(compress(cohort.patients, self.scored.tolist()))
        values = values[measured].compress(self.scored, axis=1)
        self._name_gaps(np.isnan(values).sum(axis=0) > 0)
        self.score = self._gene_scores(present, values) + self._covariate_scores()[self.scored]
        self.high = self.score > (file.cut if file else np.median(self.score))
        followed = self.scored if cohort.has_outcome else slice(None)
        self.time, self.event = cohort.time[followed], cohort.event[followed]
        self.duration = spec.horizon or (file.horizon if file else None)
        self.horizon = self._horizon() if self.event.any() else None
        self.survival = self._survival()

    def _find_missing(self, terms: list[Term], present: list[Term]) -> None:
        found = {term.name for term in present}
        self.missing = [term.name for term in terms if term.name not in found]
        if not self.missing:
            return
        lacks = (
            f"The cohort lacks {len(self.missing):,} of the signature's {len(terms):,} features: "
            f"{listed(self.missing)}."
        )
        if not present:
            raise InputError(f"{lacks} Names must match exactly.", field="signature")
        if self.spec.missing_features == "refuse":
            raise InputError(
                f'{lacks} Set missing_features to "omit" to score without them.',
                field="missing_features",
            )
        self.warnings.append(f"{lacks} Without them this is not the signature that was trained.")

    def _name_gaps(self, incomplete: Bools) -> None:
        if not self.scored.all():
            absent = listed(compress(self.cohort.patients, ~self.scored))
            self.warnings.append(f"Not scored, having no value for any of its features: {absent}.")
        if incomplete.any():
            some = listed(compress(self.patients, incomplete))
            self.warnings.append(f"A missing value counts as the feature's mean for {some}.")

    def _gene_scores(self, terms: list[Term], values: Floats) -> Floats:
        standardise = self.spec.scale == "standardise"
        if self.file is None:
            self.scale = []
            per_sd = " Each coefficient was taken as per SD." if standardise else ""
            self.warnings.append(
                "Bare coefficients say nothing of the training data, so the scale cannot be "
                f"checked, no survival is predicted, and the cut is this cohort's median.{per_sd}"
            )
            values = values - np.nanmean(values, axis=1, keepdims=True)
            return Measured(terms, values, 0).scores(standardise=standardise)
        measured = Measured(terms, values, self.file.patients)
        self.scale = measured.compare(refuse=self.spec.scale == "check")
        if differing := [check.feature for check in self.scale if check.differs]:
            harm = ' That moves risk groups and predicted survival; scale "standardise" undoes it.'
            self.warnings.append(
                f"The scale (mean or SD) differs from that in training for {listed(differing)}."
                + ("" if standardise else harm)
            )
        if standardise:
            self.warnings.append(
                "Each feature was given its training mean and SD, which assumes similar patients."
            )
        return measured.scores(standardise=standardise)

    def _covariate_scores(self) -> Floats:
        scores = np.zeros(len(self.cohort.patients))
        for one in self.file.covariates if self.file else []:
            levels = {one.name: one.levels} if one.levels else {}
            values = self.cohort.covariates([one.name], levels).values
            scores += np.array(one.coefficients) @ (values - np.array(one.means)[:, None])
        return scores

    def _horizon(self) -> float | None:
        """In the cohort's unit. One that was asked for must work; the signature's own may not."""
        if self.duration is None:
            self.duration, time = measures.default_horizon(self.cohort)
        else:
            try:
                time = measures.horizon_time(self.cohort, self.duration)
            except InputError as error:
                if self.spec.horizon:
                    raise
                self.warnings.append(f"Predictions at the horizon were not judged. {error}")
                return None
        self.spec.horizon = self.duration
        return time if time is not None and measures.divides(self.time, self.event, time) else None

    def _survival(self) -> Floats | None:
        file = self.file
        if file is None:
            return None
        if file.time_unit is None or self.duration is None:
            self.warnings.append(
                "No survival is predicted: that needs a horizon, and a time unit in the signature."
            )
            return None
        time, baseline = float(f"{duration_in(self.duration, file.time_unit):.13g}"), file.baseline
        if time > baseline.until:
            self.warnings.append(
                f"No survival is predicted at {self.duration}: the training cohort was followed "
                f"for at most {baseline.until:g} {file.time_unit}s."
            )
            return None
        passed = np.searchsorted(baseline.time, time, "right")
        return survival_from(self.score, [0.0, *baseline.hazard][passed])

    def outlook(self) -> dict[str, float]:
        events = {"events": float(self.event.sum())} if self.cohort.has_outcome else {}
        return {"patients": len(self.score), **events}

    def estimate(self) -> float:
        return 0.002 + 3e-6 * len(self.score)

    def plan(self, done: Sequence[Chunk]) -> list[Task]:
        return [] if done else [Task(step="discrimination", seconds=self.estimate())]

    def run(self, task: Task) -> Output:
        """Concordance and AUC, each with its standard error."""
        if not self.event.any():
            return {}
        pairs = {"concordance": concordance_pairs(self._outcome)}
        if status := self._status:
            pairs["auc"] = horizon_pairs(self._outcome, status.horizon, status.weight)
        measured = {name: agreement(self.score, own) for name, own in pairs.items()}
        return {
            name: np.array([value, np.linalg.norm(influence)])
            for name, (value, influence) in measured.items()
        }

    @cached_property
    def _outcome(self) -> Outcome:
        return sort_outcome(self.time, self.event)

    @cached_property
    def _status(self) -> Status | None:
        if self.horizon is None:
            return None
        weighted = self.spec.censored == "weight"
        return status_at(self.time, self.event, self.horizon, weighted=weighted)

    def combine(self, done: Sequence[Chunk]) -> ScoringResult:
        patients = self.patients
        survival = [None] * len(patients) if self.survival is None else self.survival.tolist()
        result = ScoringResult(
            spec=self.spec,
            warnings=list(self.warnings),
            checksum=self.cohort.checksum,
            patients=len(patients),
            scores=list(
                map(PatientScore, patients, self.score.tolist(), self.high.tolist(), survival)
            ),
            survival_at=None if self.survival is None else self.duration,
            missing_features=self.missing,
            scale=self.scale,
        )
        if self.event.any():
            self._validate(result, done[0].output)
        return result

    def _validate(self, result: ScoringResult, measured: Output) -> None:
        outcome, high = self._outcome, self.high.astype(np.float64)
        result.events, result.time_unit = int(self.event.sum()), self.cohort.time_unit
        result.statistic = logrank_z(high[outcome.order], outcome.sets)
        result.p = measures.normal_p(result.statistic, self.spec.sides)
        result.validated = result.p <= self.spec.alpha
        result.curves = measures.risk_curves(self.time, self.event, self.high)
        result.c_index = measures.share_interval(*measured["concordance"])
        result.slope = _effect(self.score, outcome)[0]
        log_ratio, result.firth = _effect(high, outcome)
        if log_ratio is not None:
            result.hazard_ratio = Interval(**{name: np.exp(value) for name, value in log_ratio})
        if status := self._status:
            auc = measures.share_interval(*measured["auc"])
            result.horizon = measures.at_horizon(
                self.time, self.event, status, self.score, self.survival, auc
            )
        if len(result.curves) < 2:
            result.p, result.validated = 1.0, False
            result.warnings.append("Every patient is on one side of the cut, so no groups differ.")
        if self.file and self.file.checksum == self.cohort.checksum:
            result.warnings.append(
                "The signature was trained on this very dataset. Unless filters keep its training "
                "patients out, these figures are optimistic and validate nothing."
            )
        if self.file and self.file.covariates:
            result.warnings.append(
                "The score includes covariates, so these figures do not show what the genes add."
            )


def _terms(signature: SignatureFile | dict[str, float]) -> list[Term]:
    if isinstance(signature, SignatureFile):
        return signature.features
    return [Term(name=name, coefficient=b, mean=0, sd=1) for name, b in signature.items()]


def _effect(x: Floats, outcome: Outcome) -> tuple[Interval | None, bool]:
    """(the Cox coefficient of x with its interval, whether it needed Firth's penalty)."""
    fit = cox(x, outcome)
    if fit.dropped[0] or not fit.converged:
        return None, False
    estimate, se = float(fit.coefficients[0]), float(fit.se[0])
    low, high = estimate - Z95 * se, estimate + Z95 * se
    if fit.firth:
        centred = (x - x.mean())[None, outcome.order].copy()
        low, high = firth_interval(centred, outcome.sets, fit.coefficients, 0, se)
    return Interval(estimate=estimate, low=low, high=high), fit.firth
