"""What both kinds of sample-size report say about the planned study."""

from typing import Any

from survalid.analyses.marker_size.result import MarkerSizeResult
from survalid.analyses.sample_size.result import SampleSizeResult
from survalid.analyses.study_design import Baseline, Range, StudyDesign
from survalid.reports.parts import Column, field
from survalid.reports.view import Fact, Verdict
from survalid.reports.words import count, percent, sentences, series, setting, span, whole

Plan = SampleSizeResult | MarkerSizeResult


def patients_range(ends: Range, max_n: int) -> str:
    """Such as "140 to 215", or "140 to more than 2,000"."""
    beyond = f"more than {max_n:,}"
    if ends.low is None:
        return beyond
    return f"{ends.low:,} to {beyond if ends.high is None else whole(ends.high)}"


def verdict(result: Plan) -> Verdict:
    """Only a search can succeed or fail."""
    if result.spec.sizes is not None:
        return "neutral"
    return "negative" if result.n is None else "positive"


def answer(result: Plan, aim: str) -> str:
    """The size that is needed, the power at given sizes, or that the target is out of reach."""
    target = result.spec.target_power
    if not result.curve:
        return ""
    if target is None:
        shown = result.curve if len(result.curve) <= 4 else [result.curve[0], result.curve[-1]]
        powers = [f"{percent(p.power.estimate)} with {count(p.n, 'patient')}" for p in shown]
        listed = (
            f"is {series(powers)}"
            if shown is result.curve
            else f"goes from {powers[0]} to {powers[1]}"
        )
        return f"The power {aim} {listed}."
    if result.n is None:
        last = result.curve[-1]
        return (
            f"{setting(target)} power is out of reach: with {count(last.n, 'patient')}, the most "
            f"that was tried, the power {aim} is {percent(last.power.estimate)}."
        )
    events = f" (about {whole(result.at_n.events)} events)" if result.at_n else ""
    return f"You need {count(result.n, 'patient')}{events} for {setting(target)} power {aim}."


def facts(result: Plan) -> list[Fact]:
    """The size found, or else the power at the largest size."""
    point = result.at_n or next(reversed(result.curve), None)
    if point is None:
        return []
    if result.n is None:
        main = Fact(
            label=f"Power with {count(point.n, 'patient')}",
            value=percent(point.power.estimate),
            note=f"simulation error: {span(point.power, percent)}",
            role="main",
        )
    else:
        error = result.n_range and patients_range(result.n_range, result.spec.max_n)
        note = f"simulation error: {error}" if error else ""
        main = Fact(label="Patients needed", value=whole(result.n), note=note, role="main")
    share = f"{percent(point.events / point.n)} of patients"
    return [main, Fact(label="Expected events", value=whole(point.events), note=share)]


def error_bars(result: Plan) -> str:
    """How to read the points of the power curve."""
    return sentences(
        "Thin bars are 95% intervals for simulation error.",
        bool(result.fitted) and "Pale points are quick trials that only guided the search.",
    )


def out_of_reach(result: Plan) -> list[str]:
    """What to try when no size reaches the target."""
    advice = (
        "Power comes from events and from the size of the effect. Longer follow-up or a sicker "
        f"population gives more events; or allow more than {result.spec.max_n:,} patients (max_n)."
    )
    return [advice] * (verdict(result) == "negative")


POWER_COLUMNS: list[Column[Any]] = [
    field("Patients", "n", whole),
    field("Power", "power", percent, interval=True),
    field("Events", "events", whole),
    field("Studies", "studies", whole),
]


def follow_up(design: StudyDesign, baseline: Baseline, whose: str) -> str:
    """How survival and censoring were simulated. A baseline hazard is that of `whose`."""
    family = "exponential" if baseline.shape == 1 else f"Weibull (shape {baseline.shape:.3g})"
    if baseline.hazard is not None:
        level = f"a hazard of {baseline.hazard:.4g} per {baseline.per} for {whose}"
    elif baseline.survival is not None:
        level = f"{setting(baseline.survival)} of the population event-free at {baseline.at}"
    else:
        level = f"a population median of {baseline.median}"
    return sentences(
        f"Survival times were {family} under proportional hazards, with {level}.",
        f"Patients were enrolled evenly over {design.accrual} and followed for a further "
        f"{design.follow_up}"
        + f", with {setting(design.loss_per_year)} lost each year" * bool(design.loss_per_year)
        + ".",
    )


def simulation(result: Plan) -> str:
    """How many studies stand behind the answer, and the answer."""
    studies, target = sum(point.studies for point in result.curve), result.spec.target_power
    sizes = count(len(result.curve), "size")
    if target is None or result.n is None:
        return f"Power was estimated from {studies:,} simulated studies at {sizes}."
    return (
        f"A monotone curve fitted to {studies:,} simulated studies at {sizes} reached "
        f"{setting(target)} power at {count(result.n, 'patient')}."
    )
