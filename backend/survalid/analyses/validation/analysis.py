"""The validation job: how it splits into chunks."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from survalid.analyses.base import Analysis, Chunk, Loader, Output, Task
from survalid.analyses.validation.design import Design
from survalid.analyses.validation.result import ValidationResult
from survalid.analyses.validation.spec import ValidationSpec
from survalid.analyses.validation.steps import Steps
from survalid.analyses.validation.summary import summarise
from survalid.limits import Limits
from survalid.signatures.custom import UserModel

_CHUNK_SECONDS = 0.5
# The orders of one chunk, counted in patients, which bounds its memory.
_CHUNK_VALUES = 1_000_000
# On real data more genes pass the screens and paths run longer than under permutation.
_SIGNAL = 3


class Validation(Analysis[ValidationSpec, ValidationResult]):
    """A Python user's `model` replaces the spec's method."""

    spec_type, result_type = ValidationSpec, ValidationResult
    cheaper = "fewer permutations, repeats or folds, or the method top"

    def __init__(
        self, spec: ValidationSpec, load: Loader, limits: Limits, model: UserModel | None = None
    ) -> None:
        self.design = Design(spec, load, limits, model)
        super().__init__(self.design.spec, load, limits)

    @cached_property
    def _steps(self) -> Steps:
        return Steps(self.design)

    def prepare(self) -> None:
        _ = self._steps

    def outlook(self) -> dict[str, float]:
        design = self.design
        features = len(design.cohort.features)
        return {"patients": design.patients, "events": design.events, "features": features}

    def estimate(self) -> float:
        design = self.design
        observed, final, half, permutation = self._costs
        laying_out = 8e-9 * design.patients * len(design.cohort.features)
        real = design.pipeline.repeats * observed + final + design.halves * half
        return laying_out + real + design.permutations * permutation

    @cached_property
    def _costs(self) -> tuple[float, float, float, float]:
        """Seconds for a repeat, the final model, a split into halves, and a permutation."""
        design, pipeline = self.design, self.design.pipeline
        n, p = design.patients, len(design.cohort.features)
        folds = pipeline.scheme.count(n)
        judging = 5e-5 + 5e-6 * folds + 5e-10 * n * design.events / folds
        if folds > n / 4:  # patients are compared across folds
            judging += folds * (1e-5 + 1e-8 * n)
        one = pipeline.learner.seconds(n, p, folds) + judging
        shuffling = 0.0 if design.covariates is None else 3e-9 * n * (p + 256)
        return (
            _SIGNAL * one + 5e-3,
            _SIGNAL * design.learner.seconds(n, p, 1) + 5e-3,
            _SIGNAL * design.learner.seconds(n // 2, p, 2),
            pipeline.repeats * one + shuffling,
        )

    def plan(self, done: Sequence[Chunk]) -> list[Task]:
        if done:
            return []
        design, (observed, final, half, permutation) = self.design, self._costs
        return [
            *(
                Task(step="observed", seconds=observed, args={"repeat": repeat})
                for repeat in range(design.pipeline.repeats)
            ),
            Task(step="final", seconds=final),
            *self._runs("halves", design.halves, half),
            *self._runs("permuted", design.permutations, permutation),
        ]

    def _runs(self, step: str, total: int, each: float) -> list[Task]:
        most = max(1, _CHUNK_VALUES // self.design.patients)
        size = int(np.clip(_CHUNK_SECONDS / each, 1, most))
        counts = {first: min(size, total - first) for first in range(0, total, size)}
        return [
            Task(step=step, seconds=count * each, args={"first": first, "count": count})
            for first, count in counts.items()
        ]

    def run(self, task: Task) -> Output:
        output: Output = getattr(self._steps, task.step)(**task.args)
        return output

    def combine(self, done: Sequence[Chunk]) -> ValidationResult:
        return summarise(self.design, done)

    def preview(self, done: Sequence[Chunk]) -> ValidationResult | None:
        steps = [chunk.task.step for chunk in done]
        ready = steps.count("observed") == self.design.pipeline.repeats and "final" in steps
        if not ready or (self.design.permutations and "permuted" not in steps):
            return None
        return summarise(self.design, done)
