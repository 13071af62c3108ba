"""Kaplan-Meier curves with pointwise bands and numbers at risk."""

import numpy as np
from pydantic import BaseModel

from survalid.arrays import Bools, Floats, Ints

Z95 = 1.959963984540054


class Curve(BaseModel):
    """A survival curve for display. Entry i holds from time[i] until time[i + 1]."""

    label: str
    patients: int
    events: int
    time: list[float]
    survival: list[float]
    low: list[float]
    high: list[float]
    censored: list[bool]
    median: float | None
    ticks: list[float]
    at_risk: list[int]


def product_limit(time: Floats, event: Bools) -> tuple[Floats, Floats, Ints, Ints]:
    """(distinct times, survival just after each, patients at risk, events)."""
    times, index, leaving = np.unique(time, return_inverse=True, return_counts=True)
    events = np.bincount(index[event], minlength=len(times))
    at_risk = len(time) - np.cumsum(leaving) + leaving
    return times, np.cumprod(1 - events / at_risk), at_risk, events


def time_ticks(longest: float) -> list[float]:
    """Four to eight round times from 0, at which the numbers at risk are counted."""
    if longest <= 0:
        return [0.0]
    decade = 10 ** np.floor(np.log10(longest / 7))
    step = next(decade * k for k in (1, 2, 5, 10) if decade * k * 8 > longest)
    return [float(f"{i * step:.6g}") for i in range(int(longest / step) + 1)]


def kaplan_meier(
    time: Floats, event: Bools, *, label: str = "", ticks: list[float] | None = None
) -> Curve:
    """The curve with Greenwood's log-log 95% band. Curves drawn together share their `ticks`.

    Beyond 1,000 distinct times it is thinned, which no figure can show.
    """
    times, survival, at_risk, events = product_limit(time, event)
    with np.errstate(divide="ignore", invalid="ignore"):
        greenwood = np.cumsum(events / (at_risk * (at_risk - events)))
        power = np.exp(Z95 * np.sqrt(greenwood) / -np.log(survival))
    power = np.where((survival > 0) & (survival < 1), power, 1.0)
    censored = at_risk - np.append(at_risk[1:], 0) > events
    halved = times[survival <= 0.5 + 1e-12]
    ticks = time_ticks(float(time.max(initial=0))) if ticks is None else ticks
    shown = np.linspace(0, len(times) - 1, min(len(times), 1000)).round().astype(int)
    return Curve(
        label=label,
        patients=len(time),
        events=int(events.sum()),
        time=[0.0, *times[shown].tolist()],
        survival=[1.0, *survival[shown].tolist()],
        low=[1.0, *(survival**power)[shown].tolist()],
        high=[1.0, *(survival ** (1 / power))[shown].tolist()],
        censored=[False, *censored[shown].tolist()],
        median=float(halved[0]) if len(halved) else None,
        ticks=ticks,
        at_risk=[int((time >= tick).sum()) for tick in ticks],
    )
