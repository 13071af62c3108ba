"""Survival times from risk scores, censored by accrual, follow-up and loss. Times are in years."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from survalid.arrays import Bools, Floats

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)


@dataclass(frozen=True)
class Survival:
    """Weibull survival exp(-(rate t)^shape e^risk). With no `rate`, the population's
    survival passes through the `landmark`, a (time, share)."""

    rate: float | None = None
    landmark: tuple[float, float] = (1.0, 0.5)
    shape: float = 1.0

    def log_scales(self, risk: Floats) -> Floats:
        """Each patient's log cumulative hazard at one year."""
        if self.rate is not None:
            return risk + self.shape * float(np.log(self.rate))
        time, share = self.landmark
        alone = np.log(-np.log(share))
        shift = brentq(
            lambda shift: _surviving(risk + shift).mean() - share,
            alone - risk.max() - 1,
            alone - risk.min() + 1,
            xtol=1e-8,
        )
        return risk + float(shift - self.shape * np.log(time))


@dataclass(frozen=True)
class FollowUp:
    """Even accrual, a further follow-up, and the share lost each year."""

    survival: Survival
    accrual: float
    follow_up: float
    loss: float = 0.0

    def draw(self, log_scales: Floats, rng: np.random.Generator) -> tuple[Floats, Bools]:
        """(time, event). Designs that share a stream share their patients' luck."""
        luck, lost = rng.standard_exponential((2, len(log_scales)))
        failure = np.exp(np.minimum((np.log(luck) - log_scales) / self.survival.shape, 50))
        censoring = self.follow_up + self.accrual * rng.random(len(log_scales))
        if self.loss:
            censoring = np.minimum(censoring, lost / -np.log1p(-self.loss))
        return np.minimum(failure, censoring), failure <= censoring

    def event_share(self, risk: Floats) -> float:
        """The chance of an observed event, in a population with these risk scores."""
        log_scales, rate = self.survival.log_scales(risk), -np.log1p(-self.loss)

        def failed_by(time: Floats) -> Floats:
            with np.errstate(divide="ignore"):
                exposure = self.survival.shape * np.log(time)
            share: Floats = 1 - _surviving(log_scales + exposure[..., None]).mean(axis=-1)
            return share

        # A patient is censored at the study's end for them, or at some earlier loss.
        node, weight = (_NODES + 1) / 2, _WEIGHTS / 2
        end = self.follow_up + self.accrual * node
        seen = np.exp(-rate * end) * failed_by(end)
        if self.loss:
            earlier = end[:, None] * node
            seen += (rate * np.exp(-rate * earlier) * failed_by(earlier)) @ weight * end
        return float(seen @ weight)


def _surviving(log_hazard: Floats) -> Floats:
    return np.exp(-np.exp(np.minimum(log_hazard, 50)))
