"""What the reader of a plan should be told about its pilot, its effects and its comparisons."""

from collections.abc import Iterator

from survalid.analyses.sample_size.population import Population
from survalid.analyses.sample_size.result import SampleSizeResult, Scenario
from survalid.datasets.scale import LOG2_ADVICE
from survalid.planning.uncertainty import LEAST_PATIENTS

_FEW_EVENTS = 15


def cautions(result: SampleSizeResult, population: Population) -> Iterator[str]:
    """The warnings of a finished plan."""
    spec, cohort = result.spec, population.cohort
    yield from _pilot_outcomes(result)
    if cohort is not None:
        yield from cohort.warnings
        if cohort.untransformed:
            yield LOG2_ADVICE
        if spec.pilot_uncertainty and len(cohort.patients) < LEAST_PATIENTS:
            yield (
                f"A pilot of fewer than {LEAST_PATIENTS} patients is too small to say how much "
                "another would change the answer. Expect it to change a great deal."
            )
    if spec.generator == "multiplier":
        yield "The multiplier generator tends to understate power, and so to ask for more patients."
    if spec.generator == "independent":
        yield "Ignoring the features' correlation tends to promise too much power."
    if spec.model.method == "consensus" and not spec.model.nested:
        yield "The consensus as published lets held-out patients choose the genes."
    if unused := spec.model.unused():
        yield f"The {spec.model.method} model does not use {', '.join(unused)}."
    if (last := result.curve[-1]).events < _FEW_EVENTS and spec.sizes:
        yield (
            f"Even {last.n:,} patients give only about {last.events:.0f} events. Check the units "
            "of the baseline. A study with too few events to be fitted counts as not validated."
        )
    analyses = {each.label: each for each in result.scenarios if each.group == "analysis"}
    if result.best is not None:
        best = analyses.pop(result.best)
        if close := [label for label, other in analyses.items() if _level_with(best, other)]:
            yield f"Within simulation error, {best.label} does no better than {'; '.join(close)}."


def _pilot_outcomes(result: SampleSizeResult) -> Iterator[str]:
    wanted, pilot = result.spec.pilot_effects, result.pilot
    if wanted is None or pilot is None:
        return
    if pilot.validates is False:
        yield (
            f"The pilot holds no signal that validates (permutation p = {pilot.p:.2f}). Its top "
            "genes may be chance findings, so plan from effects known from elsewhere, or from the "
            "smallest that would matter."
        )
    yield (
        "Fitted effects are too large, because these genes were selected for having the largest "
        "in the same patients. "
        + (
            "The plan uses effects shrunk to allow for that."
            if wanted.use == "shrunk"
            else "This plan uses them, and so promises too much power."
        )
    )
    shape = pilot.weibull_shape
    if shape and result.spec.baseline is None and not shape.low <= 1 <= shape.high:
        yield (
            f"The pilot's hazard is not constant (Weibull shape {shape.estimate:.2f}), but the "
            "plan assumes that it is. If the study's follow-up differs much from the pilot's, give "
            "a baseline with that shape."
        )


def _level_with(best: Scenario, other: Scenario) -> bool:
    if best.n_range and other.n_range and other.n_range.low:
        return best.n_range.high is None or other.n_range.low <= best.n_range.high
    pairs = zip(best.curve, other.curve, strict=False)
    return not best.fitted and all(b.power.high >= a.power.estimate for a, b in pairs)
