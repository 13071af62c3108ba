"""The `marker_size` job: the power of a searched cut, beside that of a cut fixed in advance."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from survalid.analyses.base import Analysis, Chunk, Loader, Output, Task
from survalid.analyses.marker_size.result import FixedCut, MarkerPoint, MarkerSizeResult
from survalid.analyses.marker_size.spec import MarkerSizeSpec
from survalid.analyses.power_curves import (
    check_size,
    collect,
    expected_studies,
    follow_up_of,
    outlook_of,
    plan_of,
    power_at,
    read_off,
    runs,
    search_warnings,
    survival_of,
)
from survalid.arrays import Floats
from survalid.cutpoints.design import Rules
from survalid.cutpoints.search import maximal_z
from survalid.errors import InputError
from survalid.limits import Limits
from survalid.planning.power import Level
from survalid.planning.track import EVENTS, NULLS, VERDICT, Track
from survalid.streams import stream

_LEAST_EVENTS = 3
_POPULATION = ndtri((np.arange(1000) + 0.5) / 1000)


class MarkerSize(Analysis[MarkerSizeSpec, MarkerSizeResult]):
    """Simulates a normal marker and runs the cut-point job's own search and test on it."""

    spec_type = MarkerSizeSpec
    result_type = MarkerSizeResult
    cheaper = "fewer studies or sizes, or a lower max_n"

    def __init__(self, spec: MarkerSizeSpec, load: Loader, limits: Limits) -> None:
        self.spec, self.rules = spec, Rules(spec.min_group.share, spec.min_group.patients)
        self.level = Level(spec.alpha, max(10_000, math.ceil(20 / spec.alpha)))
        survival = survival_of(spec.baseline)
        self.follow_up = follow_up_of(spec, survival, spec.accrual, spec.follow_up)
        risk = self._risk(_POPULATION)
        self.share = self.follow_up.event_share(risk)
        # Found once for the population: in a small study, it would vary with who is above the step.
        self._log_baseline = float((survival.log_scales(risk) - risk)[0])
        self._log_ratio = self._fixed_log_ratio()
        check_size(spec, limits, self.share, _LEAST_EVENTS, "a search for a cut")
        least = max(2 * spec.min_group.patients, 4)
        if (spec.sizes[0] if spec.sizes else spec.max_n) < least:
            raise InputError(
                f"Two groups of {spec.min_group.patients} need at least {least} patients",
                field="sizes" if spec.sizes else "max_n",
            )
        self._guess = 1.4 * (self._schoenfeld().n or math.inf)
        low = max(least, math.ceil(_LEAST_EVENTS / self.share))
        self._plan = plan_of(spec, spec.alpha, low, self._guess)

    def outlook(self) -> dict[str, float]:
        return outlook_of(self.spec, self.share)

    def estimate(self) -> float:
        studies = expected_studies(self._plan, self._guess)
        return sum(count * self._seconds(n) for n, count in studies.items())

    def plan(self, done: Sequence[Chunk]) -> list[Task]:
        track = self._track(done)
        return [
            Task(
                step="studies",
                seconds=count * self._seconds(n),
                args={"tracks": [(0, n)], "first": first, "count": count},
            )
            for n, studies in sorted(track.next_round().items())
            for first, count in runs(track.cohorts(n), track.cohorts(n) + studies, self._seconds(n))
        ]

    def run(self, task: Task) -> Output:
        n, nulls = task.args["tracks"][0][1], self.level.pooled
        table = np.full((task.args["count"], 1, NULLS + nulls), np.nan)
        rng = stream(self.spec.seed, n, task.args["first"])
        for (row,) in table:
            marker = rng.standard_normal(n)
            time, event = self.follow_up.draw(self._log_baseline + self._risk(marker), rng)
            row[EVENTS], key = np.count_nonzero(event), int(rng.integers(2**63))
            if row[EVENTS]:
                row[VERDICT], row[NULLS:] = maximal_z(marker, time, event, self.rules, key, nulls)
        return {"0": table}

    def combine(self, done: Sequence[Chunk]) -> MarkerSizeResult:
        return self._result(self._track(done), finished=True)

    def preview(self, done: Sequence[Chunk]) -> MarkerSizeResult | None:
        return self._result(self._track(done), finished=False) if done else None

    def _result(self, track: Track, finished: bool) -> MarkerSizeResult:
        found = read_off(track, finished)
        if found["at_n"]:
            found["at_n"]["fixed_cut_power"] = self._fixed_power(found["n"])
        curve = [
            MarkerPoint(**power_at(track, n), fixed_cut_power=self._fixed_power(n))
            for n in track.trials
        ]
        warnings = search_warnings(track) if finished else []
        return MarkerSizeResult(
            **found, spec=self.spec, curve=curve, schoenfeld=self._schoenfeld(), warnings=warnings
        )

    def _track(self, done: Sequence[Chunk]) -> Track:
        return Track(self._plan, self.level, collect(done)[0])

    def _seconds(self, n: int) -> float:
        return 1.5e-4 + n * (1.5e-7 + 1.5e-8 * self.level.pooled)

    def _risk(self, marker: Floats) -> Floats:
        step = marker > ndtri(1 - self.spec.share_high)
        x = step.astype(np.float64) if self.spec.effect == "step" else marker
        return math.log(self.spec.hazard_ratio) * x

    def _fixed_log_ratio(self) -> float:
        """High against low at the fixed cut; under a slope, the difference in mean log hazard."""
        high, log_ratio = self.spec.share_high, math.log(self.spec.hazard_ratio)
        density = math.exp(-(ndtri(high) ** 2) / 2) / math.sqrt(2 * math.pi)
        return log_ratio * (1.0 if self.spec.effect == "step" else density / (high * (1 - high)))

    def _signal(self) -> float:
        """Schoenfeld's mean of the log-rank z, for one event."""
        return abs(self._log_ratio) * math.sqrt(self.spec.share_high * (1 - self.spec.share_high))

    def _fixed_power(self, n: int) -> float:
        mean, critical = self._signal() * math.sqrt(n * self.share), -ndtri(self.spec.alpha / 2)
        return float(ndtr(mean - critical) + ndtr(-mean - critical))

    def _schoenfeld(self) -> FixedCut:
        ratio, target = math.exp(self._log_ratio), self.spec.target_power
        if target is None or self._signal() < 1e-6:
            return FixedCut(hazard_ratio=ratio, events=None, n=None)
        events = math.ceil(((ndtri(target) - ndtri(self.spec.alpha / 2)) / self._signal()) ** 2)
        return FixedCut(hazard_ratio=ratio, events=events, n=math.ceil(events / self.share))
