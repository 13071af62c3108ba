"""The `sample_size` result."""

from typing import Literal

from pydantic import BaseModel, Field

from survalid.analyses.base import Result
from survalid.analyses.sample_size.spec import SampleSizeSpec
from survalid.analyses.study_design import PowerAt, Range
from survalid.schema import Interval


class PowerRange(BaseModel):
    """Where the power might lie, had the pilot been other patients."""

    low: float
    high: float


class Point(PowerAt):
    """The simulated studies of one size, and the signatures that they built."""

    true_selected: float = Field(description="Prognostic features in a fold's model, on average.")
    c_index: float | None = Field(description="The expected concordance in held-out patients.")
    pilot_range: PowerRange | None = None


class Answer(BaseModel):
    """A power curve, and after a search the size that reaches the target."""

    n: int | None = Field(description="Null with `sizes`, or when the target is out of reach.")
    n_range: Range | None = Field(description="The 95% range of `n` from simulation error alone.")
    at_n: Point | None = Field(description="The study of size `n`, read from the fitted curve.")
    curve: list[Point] = Field(description="Every size simulated, smallest first.")
    fitted: list[tuple[int, float]] = Field(description="(n, power) along the search's own curve.")


class Scenario(Answer):
    """The plan with one thing changed."""

    group: Literal["analysis", "correlation", "effects", "schedule"] = Field(
        description="What was changed: the scheme or model, the correlation, the effect sizes, or "
        "accrual and follow-up."
    )
    label: str
    planned: bool = Field(description="Whether this is the main plan, repeated in its group.")
    effect_scale: float
    accrual: str
    follow_up: str


class Effect(BaseModel):
    """A prognostic feature. Effects are log hazard ratios, per `spec.effects_per`."""

    feature: str
    used: float
    fitted: float | None = Field(default=None, description="In the pilot; biased by selection.")
    shrunk: float | None = Field(default=None, description="Corrected for having been selected.")


class Pilot(BaseModel):
    """The pilot, and what its outcomes say when the plan drew on them."""

    patients: int
    factors: int | None = Field(description="Components that the factor generator kept.")
    hazard_per_year: float | None = Field(
        default=None,
        description="The baseline hazard with the pilot's own effects, or else its overall one.",
    )
    p: float | None = Field(default=None, description="The permutation p of its own signature.")
    validates: bool | None = None
    weibull_shape: Interval | None = Field(default=None, description="1 is a constant hazard.")


class Detectable(BaseModel):
    """The smallest effects that a study of fixed size can validate with the target power."""

    n: int
    target_power: float
    scale: Interval | None = Field(
        description="The multiple of the planned log hazard ratios; null if five times is too few."
    )
    hazard_ratios: dict[str, float] = Field(description="The hazard ratios at that multiple.")
    curve: list[tuple[float, Interval]] = Field(description="(multiple, power) as simulated.")


class SampleSizeResult(Result, Answer):
    """The plan."""

    spec: SampleSizeSpec
    features: int = Field(description="Features measured in each simulated patient.")
    patients: int | None = Field(
        default=None, description="In the pilot, if its outcomes were used."
    )
    events: int | None = None
    pilot: Pilot | None = None
    effects: list[Effect] = Field(description="Empty for unnamed genes.")
    pilot_range: Range | None = Field(
        default=None, description="Where `n` might lie with another pilot, at the spec's level."
    )
    assured_n: int | None = Field(
        default=None, description="Reaches the target with the spec's assurance; null past `max_n`."
    )
    scenarios: list[Scenario] = []
    best: str | None = Field(
        default=None, description="The analysis that needs the fewest patients, or has most power."
    )
    detectable: Detectable | None = None
