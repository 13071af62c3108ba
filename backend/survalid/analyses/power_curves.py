"""What the two sample-size analyses share: follow-up, the plan of a curve, and its summary."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from survalid.analyses.base import Chunk
from survalid.analyses.study_design import Baseline, Range, StudyDesign
from survalid.arrays import Floats
from survalid.errors import InputError, LimitError
from survalid.limits import Limits
from survalid.planning.follow_up import FollowUp, Survival
from survalid.planning.search import Search
from survalid.planning.track import EVENTS, Fixed, Track
from survalid.schema import YEARS_PER, Interval, duration_in
from survalid.survival.kaplan_meier import Z95

TOLERANCE = 0.015
CHUNK_SECONDS = 0.8

Tables = dict[int, dict[int, list[Floats]]]
"""Finished studies by track and x."""


def survival_of(baseline: Baseline) -> Survival:
    """The baseline, in years."""
    if baseline.hazard is not None and baseline.per is not None:
        return Survival(rate=baseline.hazard / YEARS_PER[baseline.per], shape=baseline.shape)
    time = duration_in(baseline.median or baseline.at or "")
    if time == 0:
        field = "baseline.median" if baseline.median else "baseline.at"
        raise InputError("The baseline's time must be above zero", field=field)
    return Survival(landmark=(time, baseline.survival or 0.5), shape=baseline.shape)


def follow_up_of(spec: StudyDesign, survival: Survival, accrual: str, follow_up: str) -> FollowUp:
    """The spec's follow-up, with this schedule."""
    return FollowUp(survival, duration_in(accrual), duration_in(follow_up), spec.loss_per_year)


def check_size(spec: StudyDesign, limits: Limits, share: float, needed: int, what: str) -> None:
    """Refuse too many studies, or a design that expects fewer than the `needed` events."""
    if spec.sizes and spec.studies > limits.max_studies:
        raise LimitError(
            f"At most {limits.max_studies:,} studies (SURVALID_MAX_STUDIES)", field="studies"
        )
    n = spec.sizes[0] if spec.sizes else spec.max_n
    if n * share < needed:
        enough = f"{math.ceil(needed / share):,} or more patients, " if share > 1e-5 else ""
        raise InputError(
            f"A study of {n:,} patients expects {n * share:.1f} events, and {what} needs at least "
            f"{needed}. Use {enough}a longer follow-up or a higher hazard, and check the units of "
            "the baseline.",
            field="sizes" if spec.sizes else "follow_up",
        )


def plan_of(
    spec: StudyDesign, alpha: float, low: int, guess: float, tolerance: float = TOLERANCE
) -> Search | Fixed:
    """Power at the spec's sizes, or else a search from `low` up that expects about `guess`."""
    if spec.sizes is not None or spec.target_power is None:
        return Fixed(spec.sizes or [], spec.studies)
    # A modest start shows its first points soon, and scouting upward from it costs little.
    start = min(max(guess, 2 * low), 400, spec.max_n)
    return Search(alpha, spec.target_power, min(low, spec.max_n), spec.max_n, start, tolerance)


def expected_studies(plan: Search | Fixed, guess: float) -> dict[int, int]:
    """Roughly the studies at each size that a plan will have run by its end."""
    if isinstance(plan, Fixed):
        return plan.next_round({})
    studies = plan.studies() + 1000 if guess < 1.5 * plan.high else 400
    return {round(min(max(guess, plan.low), plan.high)): studies}


def outlook_of(spec: StudyDesign, share: float) -> dict[str, float]:
    """The events that a form shows while the design is being filled in."""
    events = {"events": share * spec.sizes[-1]} if spec.sizes else {"events_per_100": 100 * share}
    return {"event_share": share, **events}


def runs(
    first: int, last: int, seconds_each: float, *, evenly: bool = True
) -> Iterator[tuple[int, int]]:
    """Cohorts `first` to `last` as (start, count) of each chunk."""
    chunks = min(last - first, math.ceil((last - first) * seconds_each / CHUNK_SECONDS))
    # An even number of chunks leaves neither of two cores idle at the end of a round.
    if evenly and (last - first) * seconds_each > CHUNK_SECONDS / 8:
        chunks = min(last - first, chunks + chunks % 2)
    edges = np.linspace(first, last, chunks + 1).round().astype(int).tolist()
    return zip(edges, np.diff(edges).tolist(), strict=False)


def collect(done: Sequence[Chunk]) -> Tables:
    """Sort out the chunks whose `args["tracks"]` lists the (track, x) of each output."""
    tables: Tables = defaultdict(lambda: defaultdict(list))
    for chunk in done:
        for i, (track, x) in enumerate(chunk.task.args.get("tracks", [])):
            tables[track][x].append(chunk.output[str(i)])
    return tables


def power_at(track: Track, n: int) -> dict[str, Any]:
    """The fields of `PowerAt` for a size that was simulated."""
    trial = track.trials[n]
    events = track.mean(n, EVENTS)
    return {"n": n, "power": trial.interval(), "events": events, "studies": trial.studies}


def read_off(track: Track, finished: bool) -> dict[str, Any]:
    """A finished search's `n`, `n_range` and `fitted`, and the fields of `PowerAt` as `at_n`."""
    if not finished or (curve := track.curve) is None:
        return {"n": None, "n_range": None, "at_n": None, "fitted": []}
    sizes = np.unique(np.linspace(min(track.trials), max(track.trials), 60).round().astype(int))
    fitted = list(zip(sizes.tolist(), curve.power(sizes).tolist(), strict=True))
    if (n := track.answer()) is None:
        return {"n": None, "n_range": None, "at_n": None, "fitted": fitted}
    error, studies = Z95 * curve.se, {x: trial.studies for x, trial in track.trials.items()}
    low, estimate, high = (float(curve.power(n, shift)) for shift in (error, 0.0, -error))
    events = sum(count * (track.mean(x, EVENTS) or 0.0) for x, count in studies.items())
    at_n = {
        "n": n,
        "power": Interval(estimate=estimate, low=low, high=high),
        "events": n * events / sum(x * count for x, count in studies.items()),
        "studies": sum(studies.values()),
    }
    if curve.crossing < math.log(min(studies)) and n in studies:
        # The least size allowed already passes the target, so there is no crossing to read.
        at_n = power_at(track, n)
    n_range = Range(low=track.answer(-error), high=track.answer(error))
    return {"n": n, "n_range": n_range, "at_n": at_n, "fitted": fitted}


def search_warnings(track: Track) -> list[str]:
    """What to say when a search ended at one of its limits, or short of its precision."""
    plan, curve = track.plan, track.curve
    if not isinstance(plan, Search) or curve is None:
        return []
    if track.answer() is None:
        largest = max(track.trials)
        return [
            f"A power of {plan.target:.0%} is out of reach: {largest:,} patients, the most tried, "
            f"give {track.trials[largest].estimate:.0%}."
        ]
    if track.answer() == plan.low:
        return [f"Fewer than {plan.low} patients could not be analysed, so none were tried."]
    if curve.margin() > 1.5 * plan.tolerance:
        return [f"The curve is so flat that the power at N is known only to ±{curve.margin():.2f}."]
    return []
