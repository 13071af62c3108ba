"""The split-half experiment: cut in a random half of the patients, and refit in the other."""

from collections.abc import Callable
from typing import cast

import numpy as np
from pydantic import BaseModel, Field

from survalid.analyses.base import Loader, Result
from survalid.analyses.cutpoint.analysis import Cutpoint
from survalid.analyses.cutpoint.costs import blocks, first_look, most_markers
from survalid.analyses.cutpoint.parts import places_of
from survalid.analyses.cutpoint.result import CutpointResult, MarkerRow
from survalid.analyses.cutpoint.rows import intervals
from survalid.analyses.cutpoint.spec import CutpointSpec
from survalid.analyses.kinds import open_analysis
from survalid.arrays import Bools, Floats
from survalid.cutpoints.found import find, fit_at
from survalid.errors import InputError
from survalid.limits import Limits
from survalid.schema import Interval
from survalid.streams import stream

_HALVES = 3  # the random stream, after those of the job itself


class Replication(BaseModel):
    """One marker in both halves."""

    training: MarkerRow = Field(description="The search in the first half.")
    test: Interval | None = Field(description="The hazard ratio at that cut in the second half.")
    test_median: Interval | None = Field(description="The second half at its own median.")


class Overshoot(BaseModel):
    """How far one estimate's log HR lies from the second half's, over a set of markers."""

    markers: str = Field(
        description="harmful or protective, by the trend over all patients, with the difference "
        "first half less second; or significant, by q <= 0.05 in the first half, with the "
        "difference counted positive when the first half's effect is the stronger."
    )
    estimate: str = Field(description="naive, test_based, adjusted, shrunk or median.")
    count: int = Field(description="Markers compared.")
    median: float = Field(description="The median difference in log HR.")
    quartiles: tuple[float, float] = Field(description="Its lower and upper quartiles.")


class SplitHalfResult(Result):
    """What each estimate promised, against what new patients gave."""

    spec: CutpointSpec
    patients: tuple[int, int] = Field(description="Patients in the two halves.")
    events: tuple[int, int] = Field(description="Events in the two halves.")
    summary: list[Overshoot] = Field(description="The estimates' biases.")
    markers: list[Replication] = Field(description="The markers that have a cut in the first half.")


def split_half(
    spec: CutpointSpec, load: Loader, limits: Limits, run: Callable[[Cutpoint], CutpointResult]
) -> SplitHalfResult:
    """Halve the patients, balancing events within strata. `run` drives the first half's job."""
    if spec.cohort or spec.datasets or spec.fixed_cuts:
        raise InputError("The split-half experiment searches one cohort: give no cohorts or cut")
    job = cast("Cutpoint", open_analysis(spec, load, limits))
    whole = job.cohorts[0]
    outcome, first = whole.design.outcome, np.zeros(whole.design.n, dtype=bool)
    luck = stream(spec.seed, _HALVES).random(len(first))
    first[np.lexsort((luck, outcome.event, outcome.stratum))[::2]] = True
    job.cohorts = job.parts = [whole.among(first)]
    second = whole.among(~first)
    training = run(job)
    rows = training.markers
    if not rows:
        skipped = training.skipped[0]
        raise InputError(f"In half the patients {skipped.marker} has no cut: {skipped.reason}")

    places = places_of((row.marker for row in rows), whole.markers)
    cuts = np.array([[row.cut, row.upper_cut][: spec.groups - 1] for row in rows])
    test, median, trend = np.empty((len(rows), 3)), np.empty((len(rows), 3)), np.empty(len(rows))
    for start, stop in blocks(len(rows), first_look(whole, None), most_markers(whole)):
        block, values = slice(start, stop), whole.read(places[start:stop])
        others = values.compress(~first, axis=1)
        test[block] = fit_at(others, cuts[block], second.design)[0][:, -1, [0, 2, 3]]
        median[block] = find(others, second.design)[0].median_fit[:, -1, [0, 2, 3]]
        centred = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
        trend[block] = centred @ whole.design.scores.residual
    events = outcome.event[first].sum(), outcome.event[~first].sum()
    return SplitHalfResult(
        spec=job.spec,
        warnings=training.warnings,
        checksum=training.checksum,
        patients=(int(first.sum()), int((~first).sum())),
        events=(int(events[0]), int(events[1])),
        summary=_summary(rows, test[:, 0], median[:, 0], trend > 0),
        markers=[
            Replication.model_validate({"training": row, "test": at_cut, "test_median": at_median})
            for row, at_cut, at_median in zip(rows, intervals(test), intervals(median), strict=True)
        ],
    )


def _summary(rows: list[MarkerRow], test: Floats, median: Floats, harms: Bools) -> list[Overshoot]:
    significant = np.array([row.q <= 0.05 for row in rows])
    sets = {
        "harmful": np.where(harms, 1.0, np.nan),
        "protective": np.where(harms, np.nan, 1.0),
        "significant": np.where(significant, np.sign([row.z for row in rows]), np.nan),
    }
    summary = []
    for name in ("naive", "test_based", "adjusted", "shrunk", "median"):
        own = [getattr(row.hr, name) for row in rows]
        logs = np.log([np.nan if hr is None else hr.estimate for hr in own])
        for label, sign in sets.items():
            gaps = sign * (logs - (median if name == "median" else test))
            if len(gaps := gaps[np.isfinite(gaps)]):
                low, middle, high = np.quantile(gaps, [0.25, 0.5, 0.75])
                summary.append(
                    Overshoot(
                        markers=label,
                        estimate=name,
                        count=len(gaps),
                        median=middle,
                        quartiles=(low, high),
                    )
                )
    return summary
