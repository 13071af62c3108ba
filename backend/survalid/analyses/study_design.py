"""What every sample-size spec says about survival, follow-up and the sizes to try."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from survalid.analyses.base import Spec
from survalid.schema import Duration, Interval, Strict, TimeUnit

Size = Annotated[int, Field(ge=4, le=50_000)]


class Baseline(Strict):
    """Survival without the signature: a hazard, a median, or the share alive at some time."""

    hazard: float | None = Field(
        default=None,
        ge=1e-12,
        le=1e6,
        description="Events per unit of time for a patient with average expression, or with no "
        "effect allele.",
    )
    per: TimeUnit | None = Field(default=None, description="The hazard's unit of time.")
    median: Duration | None = Field(default=None, description="The population's median survival.")
    survival: float | None = Field(
        default=None, gt=0, lt=1, description="The share of the population event-free at `at`."
    )
    at: Duration | None = Field(default=None, description="The time that `survival` refers to.")
    shape: float = Field(
        default=1.0,
        ge=0.2,
        le=5,
        description="Weibull shape: 1 is a constant hazard, and above 1 it rises. With `hazard`, "
        "survival is exp(-(hazard × time)^shape).",
    )

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        given = {name for name, value in self if value is not None} - {"shape"}
        if given == {"hazard"}:
            raise ValueError('a hazard needs its unit, such as "per": "month"')
        if given not in ({"hazard", "per"}, {"median"}, {"survival", "at"}):
            raise ValueError("give hazard and per, or median, or survival and at")
        return self


class StudyDesign(Spec):
    """The planned study. It searches for N unless `sizes` is given."""

    accrual: Duration = Field(description="How long patients are enrolled, at an even rate.")
    follow_up: Duration = Field(description="How long the study goes on after the last enrols.")
    loss_per_year: float = Field(
        default=0.0, ge=0, lt=1, description="The share of patients lost to follow-up each year."
    )
    target_power: float | None = Field(
        default=None, ge=0.1, le=0.99, description="The power to reach: 0.8 unless told."
    )
    max_n: Size = Field(default=2000, description="The largest size that a search tries.")
    sizes: list[Size] | None = Field(
        default=None, min_length=1, max_length=30, description="Give the power at these sizes."
    )
    studies: int = Field(default=1000, ge=20, description="Simulated studies at each of `sizes`.")

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        if self.sizes is not None and self.target_power is not None:
            raise ValueError(
                "give target_power to search for N, or sizes for their power, not both"
            )
        if self.sizes is None:
            self.target_power = self.target_power or 0.8
        else:
            self.sizes = sorted(set(self.sizes))
        return self


class Range(BaseModel):
    """A range of patients. An end is null when it lies beyond `max_n`."""

    low: int | None
    high: int | None


class PowerAt(BaseModel):
    """The simulated studies of one size."""

    n: int
    power: Interval = Field(description="With its 95% interval for simulation error.")
    events: float = Field(description="The expected number of events.")
    studies: int
