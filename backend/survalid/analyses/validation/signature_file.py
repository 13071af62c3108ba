"""The exported signature: everything needed to score a new patient."""

from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, model_validator

from survalid.schema import Duration, Strict, TimeUnit


class Term(Strict):
    """One feature's part in the risk score: coefficient * (value - mean)."""

    name: str = Field(description="The feature, exactly as the training data named it.")
    coefficient: float = Field(description="Log hazard ratio for one unit of the value.")
    mean: float = Field(description="Its training mean, which also stands in for a missing value.")
    sd: NonNegativeFloat = Field(description="Its training SD, to recognise another scale.")


class Covariate(Strict):
    """A clinical column's part: one term for a number, and for a category a 0/1 term for each
    level but the first."""

    name: str = Field(description="The column.")
    levels: list[str] = Field(default=[], description="A category's values, the reference first.")
    coefficients: list[float] = Field(description="Each term's log hazard ratio.")
    means: list[float] = Field(description="Each term's training mean.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        terms = len(self.levels) - 1 if self.levels else 1
        if not len(self.coefficients) == len(self.means) == terms:
            raise ValueError(f"{self.name} needs {terms} coefficients and as many means")
        return self


class Baseline(Strict):
    """The cumulative hazard at a risk score of 0: S(t) = exp(-hazard(t) * exp(score))."""

    time: list[NonNegativeFloat] = Field(description="When it steps, in the signature's time unit.")
    hazard: list[NonNegativeFloat] = Field(description="Its value from each time on.")
    until: NonNegativeFloat = Field(description="The longest follow-up; nothing is known beyond.")

    @model_validator(mode="after")
    def _steps_up(self) -> Self:
        rising = self.time == sorted(self.time) and self.hazard == sorted(self.hazard)
        if len(self.time) != len(self.hazard) or not rising:
            raise ValueError("time and hazard must be rising lists of one length")
        return self


class SignatureFile(Strict):
    """A Cox model fitted to every patient. The risk score is the sum of its terms."""

    format: Literal["survalid-signature"] = "survalid-signature"
    format_version: Literal[1] = Field(default=1, description="Of this file's layout.")
    method: str = Field(description="How the features were chosen.")
    log2: bool = Field(description="Whether values are first put on log2, with zeros set to 0.1.")
    features: list[Term]
    covariates: list[Covariate] = Field(default=[], description="Kept in the model.")
    cut: float = Field(description="Above it a score is high risk; by default the training median.")
    baseline: Baseline
    time_unit: TimeUnit | None = Field(default=None, description="Of the baseline's times.")
    horizon: Duration | None = Field(default=None, description="At which it was validated.")
    firth: bool = Field(default=False, description="Whether the fit needed Firth's penalty.")
    patients: int = Field(description="In the training cohort.")
    events: int = Field(description="In the training cohort.")
    checksum: str | None = Field(default=None, description="SHA-256 of the training data.")

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        names = [term.name for term in self.features] + [one.name for one in self.covariates]
        if len(set(names)) < len(names):
            raise ValueError("a feature or covariate is listed twice")
        return self
