"""The planner's result, from its finished curves."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from survalid.analyses.base import Output
from survalid.analyses.power_curves import power_at, read_off, search_warnings
from survalid.analyses.sample_size.cautions import cautions
from survalid.analyses.sample_size.pilot_signal import PERMUTATIONS
from survalid.analyses.sample_size.population import Population
from survalid.analyses.sample_size.result import (
    Answer,
    Detectable,
    Pilot,
    Point,
    PowerRange,
    SampleSizeResult,
    Scenario,
)
from survalid.analyses.sample_size.spec import PilotUncertainty, SampleSizeSpec
from survalid.analyses.sample_size.variants import Listed, Variant
from survalid.analyses.study_design import Range
from survalid.planning.search import angle
from survalid.planning.track import C_INDEX, TRUE_SELECTED, Track
from survalid.planning.uncertainty import spread
from survalid.schema import Interval
from survalid.survival.kaplan_meier import Z95


@dataclass(frozen=True)
class Findings:
    """The curves of a job. `extras` holds what its chunks found out about the pilot."""

    variants: list[tuple[Variant, Track]]
    listed: list[Listed]
    halves: list[Track]
    detectable: Track | None
    extras: Output
    finished: bool


def summarise(spec: SampleSizeSpec, population: Population, found: Findings) -> SampleSizeResult:
    """The result; before the job has finished, with its curves alone."""
    cohort, main = population.cohort, found.variants[0][1]
    answers = [_answer(track, found.finished) for _, track in found.variants]
    scenarios = [
        Scenario(
            **answers[row.variant].model_dump(),
            group=row.group,
            label=row.label,
            planned=row.variant == 0,
            effect_scale=found.variants[row.variant][0].effect_scale,
            accrual=found.variants[row.variant][0].accrual,
            follow_up=found.variants[row.variant][0].follow_up,
        )
        for row in found.listed
    ]
    result = SampleSizeResult(
        **answers[0].model_dump(),
        spec=spec,
        features=population.features,
        effects=population.effects(),
        scenarios=scenarios,
    )
    if cohort is not None:
        result.checksum, result.pilot = cohort.checksum, _pilot(population, found.extras)
        if cohort.has_outcome:
            result.patients, result.events = len(cohort.patients), int(cohort.event.sum())
        if found.halves and spec.pilot_uncertainty:
            _add_pilot_range(result, main, found.halves, spec.pilot_uncertainty)
    if found.finished:
        analyses = [each for each in scenarios if each.group == "analysis"]
        result.best = min(analyses, key=_need).label if analyses else None
        if found.detectable is not None:
            result.detectable = _detectable(result, found.detectable)
        result.warnings = [*search_warnings(main), *cautions(result, population)]
    return result


def _answer(track: Track, finished: bool) -> Answer:
    curve = [
        Point(
            **power_at(track, n),
            true_selected=track.mean(n, TRUE_SELECTED) or 0.0,
            c_index=track.mean(n, C_INDEX),
        )
        for n in track.trials
    ]
    found: dict[str, Any] = read_off(track, finished)
    if found["at_n"]:
        found["at_n"]["true_selected"] = track.smoothed(found["n"], TRUE_SELECTED) or 0.0
        found["at_n"]["c_index"] = track.smoothed(found["n"], C_INDEX)
    return Answer(**found, curve=curve)


def _need(answer: Answer) -> tuple[float, float]:
    """Fewest patients first, and failing that most power."""
    compared = answer.curve[-1:] if answer.fitted else answer.curve
    return answer.n or math.inf, -sum(point.power.estimate for point in compared)


def _pilot(population: Population, extras: Output) -> Pilot:
    assert population.cohort is not None
    pilot = Pilot(
        patients=len(population.cohort.patients),
        factors=int(extras["factors"]) if "factors" in extras else None,
        hazard_per_year=population.hazard_per_year(),
    )
    if "p" in extras:
        pilot.p = float(extras["p"])
        # The pilot's own test cannot reach the smallest levels that a plan may have.
        pilot.validates = pilot.p <= max(population.spec.validation.alpha, 1 / (PERMUTATIONS + 1))
    if len(extras.get("shape", ())):
        estimate, low, high = extras["shape"].tolist()
        pilot.weibull_shape = Interval(estimate=estimate, low=low, high=high)
    return pilot


def _add_pilot_range(
    result: SampleSizeResult, main: Track, halves: list[Track], wanted: PilotUncertainty
) -> None:
    assert result.pilot is not None
    patients, upper = result.pilot.patients, (1 + wanted.level) / 2
    if main.curve is None:
        for point in result.curve:
            trials = [track.trials[point.n] for track in halves]
            errors = [1 / trial.effective for trial in trials]
            scatter = spread(angle([trial.estimate for trial in trials]), errors, patients)
            reach = scatter.with_unseen(patients).reach(upper)
            ends = np.clip(angle(point.power.estimate) + np.array([-reach, reach]), 0, math.pi)
            low, high = np.sin(ends / 2) ** 2
            point.pilot_range = PowerRange(low=low, high=high)
        return
    curves = [track.curve for track in halves if track.curve is not None]
    scatter = spread([each.crossing for each in curves], [each.se**2 for each in curves], patients)
    scatter = scatter.with_unseen(patients, 1 / main.curve.steepness())
    reach = scatter.reach(upper)
    result.pilot_range = Range(low=main.answer(-reach), high=main.answer(reach))
    result.assured_n = main.answer(scatter.reach(wanted.assurance))
    for point in [*result.curve, *filter(None, [result.at_n])]:
        low, high = (float(main.curve.power(point.n, shift)) for shift in (reach, -reach))
        point.pilot_range = PowerRange(low=low, high=high)


def _detectable(result: SampleSizeResult, track: Track) -> Detectable:
    spec, curve = result.spec, track.curve
    assert curve is not None
    scale, ratios = None, {}
    if track.answer() is not None:
        ends = np.exp(curve.crossing + Z95 * curve.se * np.array([0, -1, 1]))
        estimate, low, high = np.maximum(ends, min(track.trials)) / 100
        scale = Interval(estimate=estimate, low=low, high=high)
        ratios = {each.feature: math.exp(estimate * each.used) for each in result.effects}
        if spec.unnamed is not None:
            ratios = {"each unnamed gene": spec.unnamed.hazard_ratio**estimate}
    return Detectable(
        n=spec.what_if.detectable_at or 0,
        target_power=curve.target,
        scale=scale,
        hazard_ratios=ratios,
        curve=[(x / 100, trial.interval()) for x, trial in track.trials.items()],
    )
