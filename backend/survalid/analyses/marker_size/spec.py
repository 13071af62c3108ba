"""The `marker_size` spec."""

from typing import Literal, Self

from pydantic import Field, model_validator

from survalid.analyses.cutpoint.spec import MinGroup
from survalid.analyses.study_design import Baseline, StudyDesign


class MarkerSizeSpec(StudyDesign):
    """How many patients one continuous marker needs, when its cut will be searched for."""

    kind: Literal["marker_size"] = "marker_size"
    hazard_ratio: float = Field(
        ge=0.01, le=100, description="High against low for a step, or per SD for a slope."
    )
    effect: Literal["step", "slope"] = Field(
        default="step", description="Whether the hazard jumps at one value, or rises steadily."
    )
    share_high: float = Field(
        default=0.5,
        ge=0.02,
        le=0.98,
        description="The share of patients above the true step, and above the fixed cut.",
    )
    baseline: Baseline = Field(
        description="Survival. A hazard is that of the low group, or of the mean for a slope."
    )
    min_group: MinGroup = Field(
        default_factory=MinGroup, description="The smallest group that the search will allow."
    )
    alpha: float = Field(default=0.05, ge=1e-4, le=0.5, description="The two-sided level.")

    @model_validator(mode="after")
    def _reachable(self) -> Self:
        if self.target_power is not None and self.target_power <= 2 * self.alpha:
            raise ValueError("target_power must be more than twice alpha")
        return self
