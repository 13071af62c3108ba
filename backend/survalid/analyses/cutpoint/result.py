"""The result of a cut-point job, with the data for its figures."""

from pydantic import BaseModel, Field

from survalid.analyses.base import Result
from survalid.analyses.cutpoint.spec import CutpointSpec
from survalid.schema import Interval, TimeUnit
from survalid.survival.kaplan_meier import Curve


class HazardRatios(BaseModel):
    """One group against the low group. At a fixed cut the first three are the same."""

    adjusted: Interval = Field(description="Corrected for the search: the one to report.")
    test_based: Interval = Field(description="The published correction; too small when strong.")
    naive: Interval = Field(description="The plain fit at the best cut, which is inflated.")
    median: Interval | None = Field(
        description="The fit at the median (at the tertiles for three groups), if there is one."
    )
    shrunk: Interval | None = Field(
        default=None,
        description="Also corrected for choosing among 200 or more markers: what to expect on "
        "replication. Two groups only.",
    )


class MarkerRow(BaseModel):
    """One marker in one cohort. Low is marker <= cut."""

    marker: str = Field(description="The marker's name.")
    cohort: str | None = Field(description="The cohort's name, when there are several.")
    patients: int = Field(description="Patients with an outcome and a value for this marker.")
    events: int = Field(description="Events among them.")
    cut: float = Field(description="The largest value in the low group, or the fixed cut.")
    upper_cut: float | None = Field(default=None, description="Likewise for the middle group.")
    n_low: int = Field(description="Patients in the low group.")
    n_middle: int | None = Field(default=None, description="Patients in the middle group.")
    n_high: int = Field(description="Patients in the high group.")
    chi_square: float = Field(description="The statistic at the cut; maxstat prints its root.")
    p_naive: float = Field(description="The p-value that ignores the search. Do not report it.")
    p: float = Field(
        description="The permutation p-value, which allows for the search. A fixed cut in a large "
        "cohort may need no permutations, and then has the chi-square p."
    )
    p_is_bound: bool = Field(description='Whether p is the floor, to be shown as "< 1e-9".')
    q: float = Field(description="The false discovery rate among this cohort's markers.")
    p_family: float | None = Field(default=None, description="The family-wise p-value.")
    z: float = Field(description="p as a normal deviate, positive when high values do worse.")
    permutations: int = Field(
        description="Permutations run: fewer when p was clearly large, and 0 for a chi-square p."
    )
    firth: bool = Field(description="Whether the fit at the cut needed Firth's penalty.")
    median_firth: bool = Field(description="Whether the fit at the median needed it.")
    hr: HazardRatios = Field(description="The high group against the low.")
    hr_middle: HazardRatios | None = Field(default=None, description="The middle against the low.")


class Skipped(BaseModel):
    """A marker that could not be cut."""

    marker: str = Field(description="The marker's name.")
    cohort: str | None = Field(default=None, description="The cohort, when there are several.")
    reason: str = Field(description="Why, in words.")


class PooledRow(BaseModel):
    """One marker over the two or more cohorts in which it could be cut."""

    marker: str = Field(description="The marker's name.")
    cohorts: int = Field(description="Cohorts pooled.")
    patients: int = Field(description="Patients in them.")
    events: int = Field(description="Events among those.")
    hr: Interval = Field(
        description="The headline: high against low at one within-cohort quantile common to all "
        "cohorts, corrected for the search for it."
    )
    hr_middle: Interval | None = Field(default=None, description="The middle against the low.")
    quantile: float = Field(description="The share of patients in the low group at that cut.")
    upper_quantile: float | None = Field(default=None, description="The share below the high.")
    firth: bool = Field(description="Whether the headline's fit needed Firth's penalty.")
    p: float = Field(description="Stouffer's combination of the cohorts' permutation tests.")
    p_is_bound: bool = Field(description='Whether p is the floor, to be shown as "< 1e-9".')
    q: float = Field(description="The false discovery rate among the pooled markers.")
    z: float = Field(description="p as a normal deviate, positive when high values do worse.")
    random_effects: HazardRatios = Field(
        description="The published pooling of each cohort's estimate at its own cut. The cohorts' "
        "biases do not average out, so its intervals can be too confident."
    )
    tau2: float = Field(description="The variance of the adjusted log HR between cohorts.")
    i2: float = Field(description="The share of their spread that is beyond chance, from 0 to 1.")
    p_heterogeneity: float = Field(description="Cochran's test that the cohorts agree.")


class Profile(BaseModel):
    """The statistic across the candidate cuts. Beyond 1,000 it is thinned, keeping the peaks."""

    cuts: list[float] = Field(description="The candidate cuts, ascending.")
    chi_square: list[float] = Field(
        description="The statistic at each; for three groups, with the best other cut."
    )
    threshold: float = Field(description="What the best cut must exceed for p <= 0.05.")
    naive_threshold: float = Field(description="What one cut, chosen in advance, must exceed.")


class Spline(BaseModel):
    """The hazard ratio along the marker, against its median, from a restricted cubic spline."""

    values: list[float] = Field(description="Values of the marker, ascending.")
    hr: list[float] = Field(description="The hazard ratio at each.")
    low: list[float] = Field(description="The lower edge of the pointwise 95% band.")
    high: list[float] = Field(description="Its upper edge.")
    reference: float = Field(description="The marker's median, where the ratio is 1.")
    p_nonlinear: float = Field(description="The test of the spline against a straight line.")


class Continuous(BaseModel):
    """The Cox fit of the marker with no cut."""

    hr: Interval = Field(description="The hazard ratio for each standard deviation.")
    sd: float = Field(description="The marker's standard deviation.")
    p: float = Field(description="The likelihood-ratio p-value.")
    firth: bool = Field(description="Whether the fit needed Firth's penalty.")
    spline: Spline | None = Field(description="Absent with too few distinct values or events.")


class MarkerDetail(BaseModel):
    """The data for one row's figures."""

    marker: str = Field(description="The marker's name.")
    cohort: str | None = Field(description="The cohort's name, when there are several.")
    time_unit: TimeUnit | None = Field(description="The unit of the curves' times, if known.")
    curves: list[Curve] = Field(description="Kaplan-Meier curves, unadjusted, from low to high.")
    profile: Profile | None = Field(description="Absent for a fixed cut.")
    cut_interval: Interval | None = Field(description="The cut with its bootstrap 95% interval.")
    upper_cut_interval: Interval | None = Field(description="Likewise for the upper cut.")
    p_proportional: float | None = Field(
        description="The test that the groups' hazard ratio is constant over time."
    )
    continuous: Continuous | None = Field(description="Absent if the marker cannot be fitted.")
    warnings: list[str] = Field(description="Cautions about this marker alone.")


class CutpointResult(Result):
    """Cuts and corrected hazard ratios."""

    spec: CutpointSpec
    patients: int = Field(description="Patients analysed, over all cohorts.")
    events: int = Field(description="Events among them.")
    scan: bool = Field(
        description="Whether there were too many markers for `details`; the rows are then sorted "
        "by p, and `Cutpoint.detail` gives any row's figures."
    )
    markers: list[MarkerRow] = Field(description="A row for each marker in each cohort.")
    skipped: list[Skipped] = Field(description="The markers that could not be cut.")
    pooled: list[PooledRow] = Field(default=[], description="With cohorts, a row for each marker.")
    details: list[MarkerDetail] = Field(
        default=[], description="The figures of each row, in the same order; empty in a scan."
    )
