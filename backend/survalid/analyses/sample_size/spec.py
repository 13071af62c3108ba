"""The `sample_size` spec."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from survalid.analyses.pipeline_spec import ModelSpec, ValidationScheme
from survalid.analyses.study_design import Baseline, Size, StudyDesign
from survalid.datasets.ref import DatasetRef
from survalid.schema import Duration, Strict

LogHazardRatio = Annotated[float, Field(ge=-5, le=5)]
HazardRatio = Annotated[float, Field(ge=0.01, le=100)]
MOST_EFFECTS = 200


class Synthetic(Strict):
    """Normal features G1, G2, ... in independent blocks, for planning with no pilot."""

    features: int = Field(ge=1, le=1_000_000, description="How many features will be measured.")
    block: int = Field(default=20, ge=1, description="Features in each correlated block.")
    rho: float = Field(
        default=0.0, gt=-1, lt=1, description="The correlation of neighbours within a block."
    )


class Unnamed(Strict):
    """Prognostic genes that are not known yet, drawn afresh for each simulated study."""

    genes: int = Field(ge=1, le=MOST_EFFECTS, description="How many genes are prognostic.")
    hazard_ratio: HazardRatio = Field(description="The hazard ratio of each.")


class PilotEffects(Strict):
    """Take the prognostic genes and their effects from the pilot's own outcomes."""

    genes: int = Field(default=3, ge=1, le=20, description="How many of its top genes to take.")
    use: Literal["shrunk", "fitted"] = Field(
        default="shrunk", description="Fitted effects are too large, having been selected."
    )


class Compare(Strict):
    """Alternatives to run on the same simulated studies: each scheme with each model."""

    validations: list[ValidationScheme] = Field(
        default=[],
        max_length=10,
        description="Other schemes. They take alpha, sides and permutations from `validation` "
        "unless they give their own.",
    )
    models: list[ModelSpec] = Field(default=[], max_length=10, description="Other models.")
    top: list[Annotated[int, Field(ge=1, le=200)]] = Field(
        default=[], max_length=10, description="Other numbers of top genes."
    )
    independent: bool = Field(
        default=False, description="Also plan as if the features were uncorrelated."
    )


class WhatIf(Strict):
    """Other assumptions, each planned in full."""

    effect_scales: list[Annotated[float, Field(ge=0, le=5)]] | None = Field(
        default=None,
        max_length=10,
        description="Multiples of every log hazard ratio, such as 0.75. Power at `sizes` with "
        "effects from the pilot is given for 0.5, 0.75 and 1.25 unless told.",
    )
    accrual: list[Duration] = Field(default=[], max_length=5, description="Other accrual periods.")
    follow_up: list[Duration] = Field(
        default=[], max_length=5, description="Other follow-ups, each with every accrual."
    )
    detectable_at: Size | None = Field(
        default=None, description="Find the smallest effect that this many patients can validate."
    )


class PilotUncertainty(Strict):
    """How far the answer would move with another pilot, from planning again on halves of it."""

    subsamples: int = Field(default=16, ge=8, le=200, description="How many halves to plan on.")
    level: float = Field(default=0.8, ge=0.5, le=0.99, description="The range's coverage.")
    assurance: float = Field(
        default=0.8, ge=0.5, le=0.99, description="How sure `assured_n` is to reach the target."
    )


class SampleSizeSpec(StudyDesign):
    """How many patients a signature needs in order to validate."""

    kind: Literal["sample_size"] = "sample_size"
    dataset: DatasetRef | None = Field(default=None, description="The pilot.")
    synthetic: Synthetic | None = Field(default=None, description="Features, with no pilot.")
    generator: Literal["factor", "multiplier", "linkage", "independent"] | None = Field(
        default=None,
        description="How new patients are drawn from the pilot: factor for expression and linkage "
        "for genotypes, unless told.",
    )
    effects: dict[str, LogHazardRatio] | None = Field(
        default=None, max_length=MOST_EFFECTS, description="Each gene's log hazard ratio."
    )
    hazard_ratios: dict[str, HazardRatio] | None = Field(
        default=None, max_length=MOST_EFFECTS, description="Each gene's hazard ratio."
    )
    unnamed: Unnamed | None = Field(default=None, description="Some genes with one hazard ratio.")
    pilot_effects: PilotEffects | None = Field(
        default=None, description="Effects from the pilot's outcomes: the default with no others."
    )
    effects_per: Literal["sd", "allele"] | None = Field(
        default=None,
        description="Effects are per standard deviation, or per allele for genotypes, unless told.",
    )
    baseline: Baseline | None = Field(
        default=None, description="Survival without the signature. Fitted to the pilot if absent."
    )
    model: ModelSpec = Field(default_factory=ModelSpec, description="How the signature is built.")
    validation: ValidationScheme = Field(
        default_factory=ValidationScheme, description="How it will be validated."
    )
    null: Literal["pooled", "nested"] = Field(
        default="pooled",
        description="Pool a few permutations from every study, or run all of each study's own.",
    )
    compare: Compare = Field(default_factory=Compare, description="Other analyses.")
    what_if: WhatIf = Field(default_factory=WhatIf, description="Other assumptions.")
    pilot_uncertainty: PilotUncertainty | None = Field(
        default_factory=PilotUncertainty, description="The pilot range; null leaves it out."
    )

    @field_validator("pilot_uncertainty", mode="before")
    @classmethod
    def _switch(cls, value: Any) -> Any:
        return ({} if value else None) if isinstance(value, bool) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.dataset is None) == (self.synthetic is None):
            raise ValueError("give a pilot as dataset, or synthetic features, but not both")
        if self.synthetic is not None and self.generator is not None:
            raise ValueError("generator applies to a pilot; leave it out with synthetic features")
        sources = ("effects", "hazard_ratios", "unnamed", "pilot_effects")
        given = [name for name in sources if getattr(self, name) is not None]
        if len(given) > 1:
            raise ValueError(f"give the effects one way, not as both {given[0]} and {given[1]}")
        if not given:
            self.pilot_effects = PilotEffects()
        if self.synthetic is not None and self.pilot_effects is not None:
            raise ValueError("with no pilot, give effects, hazard_ratios or unnamed")
        if self.synthetic is not None and self.baseline is None:
            raise ValueError("with no pilot, give the baseline survival")
        test = self.validation.model_dump(include={"alpha", "sides", "permutations"})
        self.compare.validations = [
            ValidationScheme(**test | other.model_dump(exclude_unset=True))
            for other in self.compare.validations
        ]
        if self.target_power is not None and self.target_power <= 2 * self.validation.alpha:
            raise ValueError("target_power must be more than twice alpha")
        return self
