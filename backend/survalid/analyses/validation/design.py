"""A validation's spec checked against its data, and all that follows from the two."""

from functools import cached_property

import numpy as np

from survalid.analyses.base import Loader
from survalid.analyses.pipeline_spec import ModelSpec, build_pipeline
from survalid.analyses.validation import gene_sets
from survalid.analyses.validation.measures import default_horizon, horizon_time
from survalid.analyses.validation.spec import ValidationSpec
from survalid.datasets.cohort import select
from survalid.datasets.wording import quoted
from survalid.errors import InputError, LimitError
from survalid.limits import Limits
from survalid.signatures.custom import UserModel
from survalid.signatures.pipeline import Pipeline
from survalid.signatures.splits import Scheme, Splits
from survalid.signatures.top import Top
from survalid.streams import stream
from survalid.survival.horizon import status_at
from survalid.survival.outcome import sort_outcome

FOLDS, PERMUTATIONS, HALVES = range(3)
"""The random streams."""

# Every fold scores every patient, and one cross-validation's scores are held at once.
_MOST_SCORES = 10_000_000


class Design:
    """Quick to make. Arrays here are of patients sorted by outcome; the cohort's are not."""

    def __init__(
        self, spec: ValidationSpec, load: Loader, limits: Limits, custom: UserModel | None
    ) -> None:
        names = list(dict.fromkeys(spec.covariates))
        self.cohort = cohort = select(load(spec.dataset), spec.dataset, columns=names)
        self.outcome = sort_outcome(cohort.time, cohort.event)
        self.patients, self.events = len(cohort.time), int(cohort.event.sum())
        self.coding = cohort.covariates(names)
        self._check_covariates(names)
        self.covariates = self.coding.values.take(self.outcome.order, axis=1) if names else None

        duration, horizon = (
            (spec.horizon, horizon_time(cohort, spec.horizon))
            if spec.horizon
            else default_horizon(cohort)
        )
        time, event, weighted = self.outcome.time, self.outcome.event, spec.censored == "weight"
        self.status = (
            None if horizon is None else status_at(time, event, horizon, weighted=weighted)
        )

        model = spec.model
        if custom is not None:
            model = ModelSpec(method="custom", variance_filter=model.variance_filter, cut=model.cut)
        filled = {"dataset": cohort.ref, "horizon": duration, "model": model, "covariates": names}
        self.spec = spec.model_copy(update=filled)
        learner = model.learner(self.covariates, custom)
        self.pipeline = build_pipeline(model, spec.validation, limits, learner)
        # The published consensus belongs to a cross-validation; any other fit is nested.
        self.learner = model.model_copy(update={"nested": True}).learner(self.covariates, custom)
        self.published = model.method == "consensus" and not model.nested
        self._check_size()

        index = {name: i for i, name in enumerate(cohort.features)}
        self.listed = gene_sets.match_list(spec.gene_list, index) if spec.gene_list else None
        self.classes = (
            gene_sets.match_classes(spec.gene_classes, index) if spec.gene_classes else None
        )

    @property
    def permutations(self) -> int:
        """How many the tests need."""
        needed = self.pipeline.permutes or self.covariates is not None
        return self.spec.validation.permutations if needed else 0

    @property
    def halves(self) -> int:
        """How many splits into halves to make: none if a half has too few events."""
        return self.spec.halves if self.events // 2 >= self.learner.least_events else 0

    @cached_property
    def repeats(self) -> list[Splits]:
        return [self.draw(self.pipeline.scheme, FOLDS, r) for r in range(self.pipeline.repeats)]

    def draw(self, scheme: Scheme, *unit: int) -> Splits:
        return scheme.draw(self.outcome.time, self.outcome.event, stream(self.spec.seed, *unit))

    def _check_covariates(self, names: list[str]) -> None:
        ref = self.cohort.ref
        for name in names:
            if name in (ref.time, ref.event):
                problem = "is the outcome"
            elif not np.ptp(self.cohort.covariates([name]).values, axis=1).any():
                problem = "is the same for every patient"
            else:
                continue
            raise InputError(
                f"{quoted(name)} {problem}, so it cannot be a covariate.", field="covariates"
            )

    def _check_size(self) -> None:
        pipeline, validation = self.pipeline, self.spec.validation
        if not pipeline.can_fit(self.events):
            raise self._too_few_events()
        if validation.scheme == "kfold" and validation.folds > self.patients:
            raise InputError(
                f"{validation.folds} folds need more than {self.patients} patients: use fewer "
                'folds, or the scheme "loo".',
                field="validation.folds",
            )
        if pipeline.scheme.count(self.patients) * self.patients > _MOST_SCORES:
            raise LimitError(
                f"{self.patients:,} patients allow at most {_MOST_SCORES // self.patients:,} "
                "folds, and ten are as good as more.",
                field="validation.folds" if validation.scheme == "kfold" else "validation.scheme",
            )
        if self.covariates is not None and (validation.permutations + 1) * validation.alpha < 1:
            raise InputError(
                f"With covariates the test needs permutations, and {validation.permutations} can "
                f"never give p <= {validation.alpha:g}.",
                field="validation.permutations",
            )

    def _too_few_events(self) -> InputError:
        pipeline, validation, events = self.pipeline, self.spec.validation, self.events
        remedies = [f"{pipeline.least_events()} events or more"]
        leave_one_out = Pipeline(pipeline.learner, Scheme())
        if leave_one_out.can_fit(events):
            remedies.append('the scheme "loo"')
        elif sizes := [
            m for m in range(1, events) if Pipeline(Top(m), pipeline.scheme).can_fit(events)
        ]:
            plain = "" if self.covariates is None else " with no covariates"
            remedies.append(f"the method top with top at most {sizes[-1]}{plain}")
        else:
            remedies.append("with so few, a test of one marker that was chosen in advance")
        return InputError(
            f"{events} event{' is' if events == 1 else 's are'} too few to validate "
            f"{self.spec.model.label()} by {validation.label()}: each training set needs "
            f"{pipeline.learner.least_events}, and some must be held out. What would work: "
            f"{', or '.join(remedies)}.",
            field="validation",
        )
