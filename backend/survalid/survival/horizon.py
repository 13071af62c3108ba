"""Predictions for one time, judged under censoring. "Positive" means event-free."""

from dataclasses import dataclass

import numpy as np

from survalid.arrays import Bools, Floats, Ints
from survalid.survival.cox import hazards
from survalid.survival.kaplan_meier import product_limit
from survalid.survival.outcome import RiskSets


@dataclass(frozen=True)
class Status:
    """Who is event-free at a horizon, and how much each patient counts: 0 if censored by then."""

    horizon: float
    event_free: Bools
    weight: Floats

    def __getitem__(self, patients: Ints | Bools) -> "Status":
        return Status(self.horizon, self.event_free[patients], self.weight[patients])


def status_at(time: Floats, event: Bools, horizon: float, *, weighted: bool = True) -> Status:
    """Weights are 1 / P(not censored before the status is known), or else just 1.

    At a tied time events come before censorings, so the weights reproduce Kaplan-Meier exactly.
    """
    event_free = time > horizon
    weight = (event_free | event).astype(np.float64)
    if weighted:
        times, _, at_risk, events = product_limit(time, event)
        staying = np.append(at_risk[1:], 0) / np.maximum(at_risk - events, 1)
        uncensored = np.append(1.0, np.cumprod(staying))
        known = np.minimum(np.searchsorted(times, time), np.searchsorted(times, horizon, "right"))
        weight /= uncensored[known]
    return Status(horizon, event_free, weight)


def baseline_hazard(risk: Floats, sets: RiskSets) -> Floats:
    """The cumulative hazard of a risk score of 0 just after each event, with Efron's ties."""
    return np.cumsum(hazards(bounded(risk), sets)[2])


def survival_from(risk: Floats, hazard: float) -> Floats:
    """Each patient's chance of being event-free, given the baseline's cumulative `hazard`."""
    return np.exp(-hazard * np.exp(bounded(risk)))


def bounded(risk: Floats) -> Floats:
    """Log hazards held short of overflow, far beyond where any probability is 0 or 1."""
    return np.clip(risk, -250.0, 250.0)


def rates(survival: Floats, status: Status) -> tuple[float | None, float | None, float | None]:
    """(TPF, FPF, accuracy) of calling a patient event-free when that is more likely than not."""
    called = survival > 0.5
    return (
        _mean(called, status.weight * status.event_free),
        _mean(called, status.weight * ~status.event_free),
        _mean(called == status.event_free, status.weight),
    )


def _mean(values: Bools, weight: Floats) -> float | None:
    return float(np.average(values, weights=weight)) if weight.any() else None


def brier(survival: Floats, status: Status) -> float:
    """The mean squared error of predicted chances of being event-free."""
    return float(np.average((status.event_free - survival) ** 2, weights=status.weight))


def roc(risk: Floats, status: Status) -> tuple[Floats, Floats]:
    """(FPF, TPF) as the risk below which patients are called event-free rises: 500 at most."""
    level = np.unique(risk, return_inverse=True)[1]
    fpf, tpf = (
        np.append(0.0, np.cumsum(np.bincount(level, status.weight * side)))
        for side in (~status.event_free, status.event_free)
    )
    shown = np.linspace(0, len(fpf) - 1, min(len(fpf), 500)).round().astype(int)
    return fpf[shown] / fpf[-1], tpf[shown] / tpf[-1]
