"""What a validation job and a scoring job are asked to do."""

from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag

from survalid.analyses.base import Spec
from survalid.analyses.pipeline_spec import ModelSpec, ValidationScheme
from survalid.analyses.validation.signature_file import SignatureFile
from survalid.datasets.ref import DatasetRef
from survalid.schema import Duration

Censored = Annotated[
    Literal["weight", "drop"],
    Field(
        description="Patients censored before the horizon: `weight` the others by their inverse "
        "probability of remaining uncensored, or just `drop` them, as the paper does."
    ),
]


class ValidationSpec(Spec):
    """Build a signature on a real study, and find out whether it holds."""

    kind: Literal["validation"] = "validation"
    dataset: DatasetRef = Field(default_factory=DatasetRef, description="The study.")
    model: ModelSpec = Field(default_factory=ModelSpec, description="How the signature is built.")
    validation: ValidationScheme = Field(
        default_factory=ValidationScheme, description="How it is tested."
    )
    covariates: list[str] = Field(
        default=[],
        description="Clinical columns kept in every model. The test then asks what the genes add.",
    )
    horizon: Duration | None = Field(
        default=None,
        description="When predictions are judged. By default, a round time near the median "
        "follow-up.",
    )
    censored: Censored = "weight"
    halves: int = Field(
        default=20,
        ge=0,
        le=1000,
        description="How many times to split the patients in two and compare the halves' genes.",
    )
    gene_list: list[str] = Field(
        default=[],
        max_length=100_000,
        description="Features to look for in each fold's signature, such as a published list.",
    )
    gene_classes: str | None = Field(
        default=None,
        max_length=20_000_000,
        description="Functional classes: the text of a GMT file, or of a two-column table of "
        "gene and class.",
    )


def _signature_form(value: Any) -> str:
    bare = isinstance(value, dict) and all(isinstance(v, int | float) for v in value.values())
    return "coefficients" if bare else "file"


class ScoringSpec(Spec):
    """Apply a signature to another cohort, and validate it there if the outcomes are known."""

    kind: Literal["scoring"] = "scoring"
    signature: Annotated[
        Annotated[SignatureFile, Tag("file")] | Annotated[dict[str, float], Tag("coefficients")],
        Discriminator(_signature_form),
    ] = Field(
        description="An exported signature file, or just each feature's coefficient. Bare "
        "coefficients give no survival probabilities, and are cut at this cohort's median."
    )
    dataset: DatasetRef = Field(
        default_factory=DatasetRef,
        description="The new cohort. Unless it sets `log2`, it is as the signature's.",
    )
    missing_features: Literal["refuse", "omit"] = Field(
        default="refuse",
        description="When the cohort lacks some of the signature's features: `refuse`, or `omit` "
        "them from the score.",
    )
    scale: Literal["check", "standardise", "keep"] = Field(
        default="check",
        description="`check` refuses values on another scale than the signature's; `standardise` "
        "gives each feature its training mean and SD; `keep` uses the values as they are.",
    )
    horizon: Duration | None = Field(
        default=None, description="When predictions are judged. By default, the signature's."
    )
    censored: Censored = "weight"
    alpha: float = Field(default=0.05, gt=0, lt=1, description="The test's level.")
    sides: Literal[1, 2] = Field(
        default=1, description="With 1, the predicted high-risk group must do worse."
    )
