"""The `model` and `validation` parts of a spec, which the planner and the validation job share."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from survalid.errors import InputError, LimitError
from survalid.limits import Limits
from survalid.schema import Strict

if TYPE_CHECKING:
    from survalid.arrays import Floats
    from survalid.signatures.custom import UserModel
    from survalid.signatures.pipeline import Learner, Pipeline
    from survalid.signatures.training_set import Model


Method = Literal["top", "forward", "consensus", "lasso", "elastic_net", "ridge", "custom"]

METHOD_FIELDS: dict[str, tuple[str, ...]] = {
    "top": ("top", "screen", "max_features", "inner_folds"),
    "forward": ("screen", "screen_alpha", "entry_alpha", "max_features"),
    "consensus": ("screen", "screen_alpha", "nested", "inner_folds", "max_features"),
    "lasso": ("penalty", "inner_folds"),
    "elastic_net": ("l1_ratio", "penalty", "inner_folds"),
    "ridge": ("penalty", "inner_folds"),
    "custom": (),
}
"""The fields that each method reads, beside `variance_filter` and `cut`."""


class ModelSpec(Strict):
    """How a signature is built from training patients."""

    method: Method = Field(
        default="top",
        description="How genes are chosen and weighed. `custom` is a Python user's own model.",
    )
    top: Annotated[int, Field(ge=1, le=200)] | Literal["auto"] = Field(
        default=3, description="How many genes to keep, or auto to let inner folds decide."
    )
    screen: Literal["score", "likelihood_ratio"] | None = Field(
        default=None,
        description="The Cox test of each gene: by default the likelihood ratio for forward and "
        "consensus, and otherwise the score.",
    )
    screen_alpha: float = Field(
        default=0.001, gt=0, le=1, description="A gene passes the screen with p at most this."
    )
    entry_alpha: float = Field(
        default=0.001, gt=0, lt=1, description="Forward selection adds genes with p at most this."
    )
    max_features: int | None = Field(
        default=None,
        ge=1,
        le=200,
        description="The most genes in a model: by default 20 for top auto, and 100 for forward "
        "and consensus. A model always has fewer terms than events.",
    )
    nested: bool = Field(
        default=True,
        description="Take the consensus over inner folds. Off is the published form, which lets "
        "held-out patients choose the genes and is optimistic.",
    )
    l1_ratio: float = Field(
        default=0.5, ge=0.05, le=1, description="The lasso's share of the elastic net's penalty."
    )
    penalty: float | None = Field(
        default=None, ge=1e-6, description="A fixed penalty, as glmnet's lambda. Tuned when absent."
    )
    inner_folds: int | None = Field(
        default=None,
        ge=2,
        le=20,
        description="Folds within each training set: by default 10 for consensus, and 5 to tune.",
    )
    variance_filter: float = Field(
        default=1.0, gt=0, le=1, description="The share of features kept, by training variance."
    )
    cut: Annotated[float, Field(gt=0, lt=1)] | Literal["continuous"] = Field(
        default=0.5,
        description="The share of training patients called low risk, or continuous for no cut.",
    )

    @model_validator(mode="after")
    def _fill_in(self) -> Self:
        filled = {
            "screen": self._screen,
            "max_features": self._max_features,
            "inner_folds": self._inner_folds,
        }
        for name in filled.keys() & METHOD_FIELDS[self.method]:
            setattr(self, name, filled[name])
        return self

    @property
    def _screen(self) -> Literal["score", "likelihood_ratio"]:
        return self.screen or ("score" if self.method == "top" else "likelihood_ratio")

    @property
    def _max_features(self) -> int:
        return self.max_features or (20 if self.method == "top" else 100)

    @property
    def _inner_folds(self) -> int:
        return self.inner_folds or (10 if self.method == "consensus" else 5)

    def unused(self) -> list[str]:
        """The fields that were changed from their defaults, but that this method does not read."""
        others = {name for names in METHOD_FIELDS.values() for name in names}
        changed = self.model_dump(exclude_defaults=True)
        return sorted(others.intersection(changed) - set(METHOD_FIELDS[self.method]))

    def learner(
        self, covariates: "Floats | None" = None, custom: "UserModel | None" = None
    ) -> "Learner":
        """`covariates` are rows x patients sorted by outcome; `custom` replaces the method."""
        from survalid.signatures.top import Top

        plain = covariates is None and custom is None and self.variance_filter == 1
        if plain and self.method == "top" and self.top != "auto" and self._screen == "score":
            return Top(self.top)
        return replace(self._model(custom), covariates=covariates, keep=self.variance_filter)

    def _model(self, custom: "UserModel | None") -> "Model":
        from survalid.signatures.custom import Custom
        from survalid.signatures.elastic_net import ElasticNet
        from survalid.signatures.ridge import Ridge
        from survalid.signatures.selection import Consensus, Forward, Ranked, TunedTop

        if custom is not None:
            return Custom(custom)
        most, test, folds = self._max_features, self._screen, self._inner_folds
        match self.method:
            case "top":
                return TunedTop(most, test, folds) if self.top == "auto" else Ranked(self.top, test)
            case "forward":
                return Forward(self.screen_alpha, self.entry_alpha, most, test)
            case "consensus":
                return Consensus(self.screen_alpha, most, test, folds, self.nested)
            case "lasso":
                return ElasticNet(1.0, self.penalty, folds)
            case "elastic_net":
                return ElasticNet(self.l1_ratio, self.penalty, folds)
            case "ridge":
                return Ridge(self.penalty, folds)
            case "custom":
                raise InputError(
                    "A custom model runs only from Python: pass the object as `model`",
                    field="model.method",
                )

    def label(self) -> str:
        """A few words that tell this model from others in a comparison."""
        names = {
            "top": "top, tuned" if self.top == "auto" else f"top {self.top}",
            "forward": f"forward, p ≤ {self.screen_alpha:g} then {self.entry_alpha:g}",
            "consensus": f"consensus, p ≤ {self.screen_alpha:g}",
            "elastic_net": f"elastic net {self.l1_ratio:g}",
        }
        fields = METHOD_FIELDS[self.method]
        details = {
            "likelihood ratio": self.method == "top" and self._screen != "score",
            "score screen": self.method in ("forward", "consensus") and self._screen == "score",
            "as published": "nested" in fields and not self.nested,
            f"penalty {self.penalty}": "penalty" in fields and self.penalty is not None,
            f"{self.variance_filter:.0%} by variance": self.variance_filter < 1,
        }
        name = names.get(self.method, self.method)
        return ", ".join([name, *(detail for detail, holds in details.items() if holds)])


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
