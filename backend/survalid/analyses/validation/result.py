"""What a validation job and a scoring job report. Times are in the data's own unit."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from survalid.analyses.base import Result
from survalid.analyses.validation.signature_file import SignatureFile
from survalid.analyses.validation.spec import ScoringSpec, ValidationSpec
from survalid.schema import Interval, Unit
from survalid.survival.kaplan_meier import Curve


class Rates(BaseModel):
    """Predictions at the horizon. "Positive" means event-free. Null where nobody counts."""

    tpf: float | None = Field(description="The share of the event-free predicted event-free.")
    fpf: float | None = Field(description="The share of those with an event predicted event-free.")
    accuracy: float | None = Field(description="The share predicted correctly.")


class Fold(BaseModel):
    """The model learnt without one fold."""

    features: list[str] = Field(description="Its genes. For ridge, the 100 that weigh most.")
    coefficients: list[float] = Field(
        description="Log hazard ratios per unit, in the same order; none for a user's model."
    )
    patients: int = Field(description="Held out.")
    events: int = Field(description="Among those held out.")
    training: Rates = Field(description="On the patients that it was fitted to: optimistic.")
    validation: Rates = Field(description="On the patients held out.")


class CalibrationGroup(BaseModel):
    """Patients with similar predictions."""

    patients: int
    predicted: float = Field(description="Their mean predicted chance of being event-free.")
    observed: Interval = Field(description="Their Kaplan-Meier estimate at the horizon.")


class AtHorizon(BaseModel):
    """How well patients that the model never saw are predicted at one time."""

    time: float = Field(description="The horizon.")
    events: int = Field(description="Patients with an event by then.")
    event_free: int = Field(description="Patients followed beyond it.")
    censored: int = Field(description="Patients censored by then.")
    auc: Interval = Field(description="Time-dependent AUC: events by the horizon against the rest.")
    roc_fpf: list[float] = Field(description="The ROC curve's x; positive means event-free.")
    roc_tpf: list[float] = Field(description="The ROC curve's y.")
    validation: Rates | None = Field(description="The mean over folds, or the new cohort's.")
    training: Rates | None = Field(default=None, description="The mean over the training sets.")
    error_variance: float | None = Field(
        default=None,
        description="Variance across folds of the validation error in percent, as in the paper.",
    )
    brier: float | None = Field(description="Mean squared error of the predicted probabilities.")
    brier_reference: float = Field(description="The same when all get the Kaplan-Meier estimate.")
    calibration: list[CalibrationGroup] = Field(description="From the worst outlook to the best.")


class Histogram(BaseModel):
    """A statistic over the permutations."""

    edges: list[float] = Field(description="One more than `counts`.")
    counts: list[int]


class Frequency(BaseModel):
    """A row of the gene-by-fold map."""

    feature: str
    folds: list[int] = Field(description="The folds that chose it, as indexes into `folds`.")
    share: float = Field(description="Of all training sets, in every repeat.")
    final: bool = Field(description="Whether it is in the final signature.")


class Halves(BaseModel):
    """Would other patients have given other genes? Signatures from disjoint halves, compared."""

    splits: int = Field(description="Random splits of the patients into two halves.")
    size: float = Field(description="Mean number of genes in a half's signature.")
    shared: float = Field(description="Mean number of genes that both halves chose.")
    chance: float = Field(description="The same for genes picked at random.")
    none_shared: float = Field(description="The share of splits with no gene in common.")
    index: float | None = Field(description="Nogueira's index: 0 by chance, 1 for the same genes.")


class Overlap(BaseModel):
    """The user's gene list in each signature."""

    measured: int = Field(description="Genes of the list that the data hold.")
    absent: list[str] = Field(description="Genes of the list that the data lack.")
    folds: list[list[str]] = Field(description="The list's genes in each fold's signature.")
    final: list[str] = Field(description="The list's genes in the final signature.")
    chance: float = Field(description="How many a final signature picked at random would hold.")


class ClassCount(BaseModel):
    """A row of the paper's Table 1."""

    name: str = Field(description="The functional class.")
    folds: list[int] = Field(description="Its genes in each fold's signature.")
    final: int = Field(description="Its genes in the final signature.")


class Stability(BaseModel):
    """How far the choice of genes depends on the patients."""

    index: float | None = Field(
        description="Nogueira's index over the folds; null with one fold, or no gene or every gene."
    )
    null: Interval | None = Field(
        description="The index on permuted data, which is what noise gives: mean and central 95%."
    )
    p: float | None = Field(description="The permutation p of an index this high.")
    frequencies: list[Frequency] = Field(description="Every gene chosen, the most often first.")
    halves: Halves | None = None
    overlap: Overlap | None = None
    classes: list[ClassCount] | None = Field(
        default=None, description="Classes found in any signature, the most widespread first."
    )


class AddedValue(BaseModel):
    """What the genes add to the clinical covariates."""

    gain: float = Field(description="In cross-validated log partial likelihood.")
    p: float = Field(description="Against genes that say nothing beyond the covariates.")
    null: Histogram = Field(description="The gain over the permutations.")
    c_index_covariates: float = Field(description="Cross-validated, for the covariates alone.")


class HazardCheck(BaseModel):
    """The test of proportional hazards for one term of the final model."""

    name: str = Field(description='A feature, a covariate, or "risk score" for the whole.')
    p: float = Field(description="Small when its effect changes over time.")


# A dataclass, since there is one for each patient and a model takes five times as long to make.
@dataclass(slots=True)
class PatientScore:
    """One patient's prediction, from a model that did not see them."""

    patient: str
    score: Annotated[
        float, Field(description="Log hazard relative to the average training patient.")
    ]
    high_risk: Annotated[bool, Field(description="Whether the score is above the training median.")]
    survival: Annotated[
        float | None, Field(description="Predicted chance of being event-free at horizon.")
    ]
    fold: Annotated[int | None, Field(description="An index into `folds`.")] = None


class ValidationResult(Result):
    """With repeats, `statistic`, `c_index`, the AUC and the stability index are means over them;
    the folds, curves, scores and other measures at the horizon are those of the first repeat."""

    spec: ValidationSpec
    patients: int
    events: int
    features: int = Field(description="How many the signature was chosen from.")
    time_unit: Unit | None
    validated: bool = Field(description="Whether p is at most alpha.")
    p: float = Field(description="Of the whole pipeline. With covariates, it is `added_value.p`.")
    test: Literal["permutation", "log-rank"] = Field(description="Log-rank for a plain hold-out.")
    permutations: int = Field(description="How many p rests on; fewer in a partial result.")
    statistic: float = Field(
        description="Log-rank z between the predicted groups, positive when high risk does worse."
    )
    repeat_statistics: list[float] = Field(description="The z of each repeat.")
    null: Histogram | None = Field(
        description="The statistic over the permutations, if p tests it."
    )
    curves: list[Curve] = Field(description="Cross-validated Kaplan-Meier: low, then high risk.")
    c_index: Interval = Field(description="Harrell's concordance, over pairs within a fold.")
    horizon: AtHorizon | None = Field(description="Null when no time has patients on both sides.")
    folds: list[Fold]
    stability: Stability
    added_value: AddedValue | None = Field(description="Present with covariates.")
    signature: dict[str, float] = Field(
        description="The model fitted to every patient: each feature's log hazard ratio per unit."
    )
    signature_file: SignatureFile | None = Field(
        description="The same, to save as JSON and give to a scoring job. Null for a user's model."
    )
    proportional_hazards: list[HazardCheck]
    scores: list[PatientScore]


class ScaleCheck(BaseModel):
    """One feature of the signature in the new cohort, before any standardising."""

    feature: str
    shift: float = Field(description="Its mean less the training mean, in training SDs.")
    spread: float | None = Field(description="Its SD over the training SD; null for one patient.")
    differs: bool = Field(description="Whether that is a large change, beyond sampling error.")


class ScoringResult(Result):
    """Without outcomes there are only scores: `events` and all that follows it is null or empty."""

    spec: ScoringSpec
    patients: int
    scores: list[PatientScore]
    survival_at: str | None = Field(description="The horizon of the scores' `survival`.")
    missing_features: list[str] = Field(description="Left out of the score.")
    scale: list[ScaleCheck] = Field(description="Empty for bare coefficients.")
    events: int | None = None
    time_unit: Unit | None = None
    validated: bool | None = Field(default=None, description="Whether p is at most alpha.")
    p: float | None = Field(default=None, description="Of the log-rank test between the groups.")
    statistic: float | None = Field(default=None, description="Its z; positive if high does worse.")
    hazard_ratio: Interval | None = Field(default=None, description="High against low risk.")
    firth: bool = Field(default=False, description="Whether that needed Firth's penalty.")
    slope: Interval | None = Field(
        default=None,
        description="Calibration slope: 1 if effects are as large as in training, 0 if absent.",
    )
    curves: list[Curve] = Field(default=[], description="Kaplan-Meier: low, then high risk.")
    c_index: Interval | None = Field(default=None, description="Harrell's concordance.")
    horizon: AtHorizon | None = None
