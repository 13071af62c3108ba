"""The `model` and `validation` parts of a spec, which the planner and the validation job share."""

import math
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from survalid.errors import LimitError
from survalid.limits import Limits
from survalid.schema import Strict

if TYPE_CHECKING:
    from survalid.signatures.pipeline import Learner, Pipeline


class ModelSpec(Strict):
    """How a signature is built from training patients."""

    method: Literal["top"] = Field(default="top", description="How genes are chosen and weighed.")
    top: int = Field(default=3, ge=1, le=200, description="How many genes to keep.")
    cut: Annotated[float, Field(gt=0, lt=1)] | Literal["continuous"] = Field(
        default=0.5,
        description="The share of training patients called low risk, or continuous for no cut.",
    )

    def learner(self) -> "Learner":
        from survalid.signatures.top import Top

        return Top(self.top)

    def label(self) -> str:
        """A few words that tell this model from others in a comparison."""
        return f"top {self.top}"


class ValidationScheme(Strict):
    """How a signature is tested on patients that it has not seen."""

    scheme: Literal["kfold", "loo", "holdout"] = Field(
        default="kfold", description="K-fold cross-validation, leave-one-out, or one split."
    )
    folds: int = Field(default=10, ge=2, le=1000, description="Folds, for kfold.")
    train: float = Field(
        default=0.7, ge=0.05, le=0.95, description="The share that trains, for holdout."
    )
    repeats: int = Field(
        default=1, ge=1, le=100, description="How many times to split the patients afresh."
    )
    permutations: int = Field(
        default=1000, ge=1, description="Shuffles of the outcomes, each with the whole pipeline."
    )
    alpha: float = Field(default=0.05, gt=0, le=0.5, description="The level of the test.")
    sides: Literal[1, 2] = Field(
        default=1, description="With 1, the predicted high-risk group must do worse."
    )

    @model_validator(mode="after")
    def _can_reject(self) -> Self:
        if self.scheme == "loo" and self.repeats > 1:
            raise ValueError("leave-one-out has only one split, so it cannot be repeated")
        needed = math.ceil(1 / self.alpha - 1 - 1e-9)
        if self.permutations < needed and (self.scheme != "holdout" or self.repeats > 1):
            raise ValueError(
                f"{self.permutations} permutations can never give p <= {self.alpha:g}: "
                f"use at least {needed}"
            )
        return self

    def label(self) -> str:
        """A few words that tell this scheme from others in a comparison."""
        share = round(100 * self.train)
        names = {
            "kfold": f"{self.folds}-fold",
            "loo": "leave-one-out",
            "holdout": f"{share}-{100 - share} hold-out",
        }
        return names[self.scheme] + (f" × {self.repeats}" if self.repeats > 1 else "")


def build_pipeline(
    model: ModelSpec, validation: ValidationScheme, limits: Limits, learner: "Learner | None" = None
) -> "Pipeline":
    """The pipeline that a spec describes. A `learner` replaces the model's own."""
    from survalid.signatures.pipeline import Pipeline
    from survalid.signatures.splits import Scheme

    if validation.permutations > limits.max_permutations:
        raise LimitError(
            f"At most {limits.max_permutations:,} permutations (SURVALID_MAX_PERMUTATIONS)",
            field="validation.permutations",
        )
    scheme = Scheme(
        folds=validation.folds if validation.scheme == "kfold" else None,
        train=validation.train if validation.scheme == "holdout" else None,
    )
    cut = None if model.cut == "continuous" else model.cut
    return Pipeline(learner or model.learner(), scheme, cut, validation.repeats)
