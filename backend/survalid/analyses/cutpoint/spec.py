"""The spec of a cut-point job."""

from typing import Literal, Self

from pydantic import Field, model_validator

from survalid.analyses.base import Spec
from survalid.datasets.ref import DatasetRef
from survalid.schema import Strict


class MinGroup(Strict):
    """The smallest group that a cut may leave: whichever of the two is larger."""

    share: float = Field(default=0.1, ge=0, le=0.5, description="As a share of the patients.")
    patients: int = Field(default=8, ge=1, le=10**9, description="As a number of patients.")


class Pooling(Strict):
    """How the cohorts' own estimates are pooled."""

    method: Literal["dl", "reml"] = Field(
        default="dl",
        description="The variance between cohorts: by DerSimonian and Laird (dl), or by REML.",
    )
    hartung_knapp: bool = Field(
        default=False, description="Widen the intervals to allow for having few cohorts."
    )


class CutpointSpec(Spec):
    """Find each marker's best cut, and correct its p-value and hazard ratio for the search."""

    kind: Literal["cutpoint"] = "cutpoint"
    dataset: DatasetRef | None = Field(default=None, description="The markers and the outcome.")
    datasets: dict[str, DatasetRef] | None = Field(
        default=None, description="Separate files for each cohort, by name, in place of `dataset`."
    )
    markers: list[str] | Literal["all"] = Field(
        default="all", description='The markers to cut, or "all" for a scan of every one.'
    )
    permutations: int = Field(
        default=10_000, ge=99, description="How often the search is repeated on shuffled data."
    )
    min_group: MinGroup = Field(default=MinGroup(), description="The smallest group allowed.")
    groups: Literal[2, 3] = Field(default=2, description="Two groups from one cut, or three.")
    statistic: Literal["logrank", "maxstat"] = Field(
        default="logrank",
        description="What the search maximises: the log-rank test, or maxstat's statistic.",
    )
    cohort: str | None = Field(
        default=None, description="A column of cohorts, which are cut separately and then pooled."
    )
    strata: str | list[str] | None = Field(
        default=None,
        description="A column such as centre or batch. Patients are compared within it.",
    )
    covariates: list[str] = Field(default=[], description="Clinical columns to adjust for.")
    pooling: Pooling = Field(default=Pooling(), description="How cohorts are pooled.")
    family_wise: bool = Field(
        default=False,
        description="Also test each marker against the best of all markers in shuffled data. Slow.",
    )
    family_permutations: int = Field(
        default=1000, ge=99, description="Permutations for the family-wise p-value."
    )
    bootstraps: int = Field(
        default=500, ge=0, le=10_000, description="Resamples for the cut's interval; 0 for none."
    )
    cut: float | None = Field(
        default=None, description="Check this cut, found in other patients, and do not search."
    )
    upper_cut: float | None = Field(
        default=None, description="The second fixed cut, for three groups."
    )
    cut_scale: Literal["value", "quantile"] = Field(
        default="value",
        description="Whether a fixed cut is a value of the marker, or a quantile such as 0.75.",
    )

    @property
    def fixed_cuts(self) -> tuple[float, ...]:
        """The cuts to check; empty in a search."""
        return tuple(cut for cut in (self.cut, self.upper_cut) if cut is not None)

    @property
    def strata_columns(self) -> list[str]:
        return [self.strata] if isinstance(self.strata, str) else self.strata or []

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.dataset is None) == (self.datasets is None):
            raise ValueError("give either dataset, or datasets for cohorts in separate files")
        if self.datasets is not None and self.cohort is not None:
            raise ValueError("datasets names the cohorts already: leave cohort out")
        if self.datasets is not None and len(self.datasets) < 2:
            raise ValueError("datasets needs two cohorts or more; for one, give dataset")
        if not self.markers:
            raise ValueError('markers is empty: name at least one, or give "all"')
        if self.statistic == "maxstat" and self.covariates:
            raise ValueError("maxstat's statistic cannot be adjusted for covariates: use logrank")
        if self.groups == 3 and self.min_group.share > 1 / 3:
            raise ValueError("three groups cannot each hold more than a third of the patients")
        roles = [*self.covariates, *self.strata_columns, *filter(None, [self.cohort])]
        if repeated := [name for name in roles if roles.count(name) > 1]:
            raise ValueError(f"{repeated[0]!r} is named twice among covariates, strata and cohort")
        return self

    @model_validator(mode="after")
    def _fixed_cuts_fit(self) -> Self:
        cuts = self.fixed_cuts
        if not cuts:
            return self
        if self.cut is None or len(cuts) != self.groups - 1:
            raise ValueError("a fixed check takes cut for two groups, and upper_cut too for three")
        if len(cuts) == 2 and cuts[0] >= cuts[1]:
            raise ValueError("upper_cut must be above cut")
        if self.cut_scale == "quantile" and not all(0 < cut < 1 for cut in cuts):
            raise ValueError("a cut given as a quantile lies between 0 and 1")
        return self
