"""The `marker_size` result."""

from pydantic import BaseModel, Field

from survalid.analyses.base import Result
from survalid.analyses.marker_size.spec import MarkerSizeSpec
from survalid.analyses.study_design import PowerAt, Range


class MarkerPoint(PowerAt):
    """The simulated searches of one size."""

    fixed_cut_power: float = Field(
        description="By Schoenfeld's formula, for a cut fixed in advance."
    )


class FixedCut(BaseModel):
    """Schoenfeld's figure for a cut fixed in advance."""

    hazard_ratio: float = Field(description="High against low; under a slope, the average one.")
    events: int | None = Field(description="Null with `sizes`, or with no effect.")
    n: int | None


class MarkerSizeResult(Result):
    """The plan."""

    spec: MarkerSizeSpec
    n: int | None = Field(description="Null with `sizes`, or when the target is out of reach.")
    n_range: Range | None = Field(description="The 95% range of `n` from simulation error alone.")
    at_n: MarkerPoint | None = Field(description="The study of size `n`, from the fitted curve.")
    curve: list[MarkerPoint] = Field(description="Every size simulated, smallest first.")
    fitted: list[tuple[int, float]] = Field(description="(n, power) along the search's own curve.")
    schoenfeld: FixedCut
