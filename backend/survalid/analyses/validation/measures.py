"""Horizons and measures as the validation and scoring jobs both report them."""

import math
from itertools import compress

import numpy as np
from scipy.special import ndtr, stdtrit

from survalid.analyses.validation.result import AtHorizon, CalibrationGroup, Histogram, Rates
from survalid.arrays import Bools, Floats
from survalid.datasets.cohort import Cohort
from survalid.errors import InputError
from survalid.schema import YEARS_PER, Interval
from survalid.survival.horizon import Status, brier, rates, roc
from survalid.survival.kaplan_meier import Z95, Curve, kaplan_meier, time_ticks

_ROUND = [digit * 10.0**power for power in range(-3, 7) for digit in (1, 2, 3, 5)]


def divides(time: Floats, event: Bools, horizon: float | Floats) -> Bools:
    """Whether somebody has an event by each horizon, and somebody is followed beyond."""
    first, longest = time[event].min(initial=math.inf), time.max(initial=-math.inf)
    inside: Bools = (first <= horizon) & (horizon < longest)
    return inside


def horizon_time(cohort: Cohort, horizon: str) -> float:
    """A horizon in the cohort's unit, or a refusal if nothing can be judged there."""
    # An event at 60 months has happened by 5 years, however the conversion rounds.
    time = float(f"{cohort.duration(horizon, 'horizon'):.13g}")
    if not divides(cohort.time, cohort.event, time):
        raise InputError(
            f"Nothing can be judged at {horizon}: the horizon must lie from the first event, at "
            f"{cohort.time[cohort.event].min():g} {cohort.time_unit}s, to before the longest "
            f"follow-up, {cohort.time.max():g} {cohort.time_unit}s.",
            field="horizon",
        )
    return time


def default_horizon(cohort: Cohort) -> tuple[str | None, float | None]:
    """The round time nearest the median follow-up: (as a duration if the unit is known, in the
    cohort's unit). Whole years are preferred."""
    median, own = float(np.median(cohort.time)) or cohort.time.max(), cohort.time_unit
    unit = "year" if own and median * YEARS_PER[own] > 0.7 else own
    ratio = YEARS_PER[unit] / YEARS_PER[own] if unit and own else 1.0
    usable = list(compress(_ROUND, divides(cohort.time, cohort.event, np.multiply(_ROUND, ratio))))
    if not usable:
        return None, None
    count = min(usable, key=lambda count: abs(math.log(count * ratio / median)))
    if unit is None:
        return None, count
    text = f"{np.format_float_positional(count, 3, trim='-')} {unit}{'s' * (count != 1)}"
    return text, horizon_time(cohort, text)


def share_interval(estimate: float, se: float, null: Floats | None = None) -> Interval:
    """For a concordance or an AUC. Cross-validated ones vary more than their standard error
    says, since the models vary too; their spread over permutations sets a floor."""
    half = Z95 * se
    if null is not None and len(null) > 1:
        half = max(half, float(stdtrit(len(null) - 1, 0.975) * null.std(ddof=1)))
    return Interval(estimate=estimate, low=max(estimate - half, 0), high=min(estimate + half, 1))


def normal_p(z: float, sides: int) -> float:
    """The ordinary log-rank p, which is never 0."""
    return max(float(ndtr(-z) if sides == 1 else 2 * ndtr(-abs(z))), np.finfo(float).tiny.item())


def histogram(values: Floats) -> Histogram:
    counts, edges = np.histogram(values.round(9), bins=int(np.clip(len(values) ** 0.5, 5, 40)))
    return Histogram(edges=edges.tolist(), counts=counts.tolist())


def risk_curves(time: Floats, event: Bools, high: Bools) -> list[Curve]:
    """Kaplan-Meier curves of low and high risk, leaving out a group with nobody in it."""
    groups, ticks = {"Low risk": ~high, "High risk": high}, time_ticks(float(time.max()))
    return [
        kaplan_meier(time[who], event[who], label=label, ticks=ticks)
        for label, who in groups.items()
        if who.any()
    ]


def known(value: float | None) -> float | None:
    """NaN as null."""
    return None if value is None or math.isnan(value) else float(value)


def as_rates(values: Floats | tuple[float | None, ...]) -> Rates:
    tpf, fpf, accuracy = map(known, values)
    return Rates(tpf=tpf, fpf=fpf, accuracy=accuracy)


def at_horizon(
    time: Floats, event: Bools, status: Status, risk: Floats, survival: Floats | None, auc: Interval
) -> AtHorizon:
    """`risk` orders the patients, and `survival`, if known, is their predicted chance."""
    fpf, tpf = roc(risk, status)
    overall = np.full(len(time), np.average(status.event_free, weights=status.weight))
    failed, free = int((event & ~status.event_free).sum()), int(status.event_free.sum())
    return AtHorizon(
        time=status.horizon,
        events=failed,
        event_free=free,
        censored=len(time) - failed - free,
        auc=auc,
        roc_fpf=fpf.tolist(),
        roc_tpf=tpf.tolist(),
        validation=None if survival is None else as_rates(rates(survival, status)),
        brier=None if survival is None else brier(survival, status),
        brier_reference=brier(overall, status),
        calibration=[] if survival is None else _calibration(time, event, status, survival),
    )


def _calibration(
    time: Floats, event: Bools, status: Status, survival: Floats
) -> list[CalibrationGroup]:
    """Groups of about 40 patients, from two to ten of them, with equal predictions together."""
    count = int(np.clip(len(time) // 40, 2, 10))
    group = np.searchsorted(np.quantile(survival, np.arange(1, count) / count), survival)
    time, event = np.minimum(time, status.horizon), event & ~status.event_free
    groups = []
    for who in (group == g for g in np.unique(group)):
        curve = kaplan_meier(time[who], event[who])
        observed = Interval(estimate=curve.survival[-1], low=curve.low[-1], high=curve.high[-1])
        if observed.estimate in (0, 1):
            # Greenwood's band has no width there, so the exact binomial limit stands in.
            limit = 0.025 ** (1 / max(float(np.count_nonzero(status.weight[who])), 0.1))
            observed.low, observed.high = (limit, 1.0) if observed.estimate else (0.0, 1 - limit)
        groups.append(
            CalibrationGroup(patients=who.sum(), predicted=survival[who].mean(), observed=observed)
        )
    return groups
