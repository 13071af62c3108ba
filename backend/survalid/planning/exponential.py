"""The exponential survival model, which gives a pilot's effects with its baseline hazard."""

import numpy as np

from survalid.arrays import Bools, Floats

# Per standard deviation, a log hazard ratio past this is a likelihood with no maximum.
_UNBOUNDED = 5.0


def exponential_effects(z: Floats, time: Floats, event: Bools) -> Floats:
    """Log hazard ratios of standardised features x patients, fitted together.

    Where they would be infinite, a weak normal prior of SD 1 keeps them finite.
    """
    plain = _newton(z, time, event, penalty=1e-9)
    return plain if np.abs(plain).max(initial=0) < _UNBOUNDED else _newton(z, time, event, 1.0)


def baseline_hazard(risk: Floats, time: Floats, event: Bools) -> float:
    """The constant hazard at a risk score of 0."""
    return float(event.sum() / (time @ np.exp(risk)))


def _newton(z: Floats, time: Floats, event: Bools, penalty: float) -> Floats:
    beta = np.zeros(len(z))
    for _ in range(200):
        risk = beta @ z
        # The baseline is profiled out, which leaves a multinomial share of the events.
        share = time * np.exp(risk - risk.max())
        share /= share.sum()
        centred = z - (z @ share)[:, None]
        information = event.sum() * (centred * share) @ centred.T + penalty * np.eye(len(z))
        step = np.linalg.solve(information, centred @ event - penalty * beta)
        moved = np.ptp(step @ z)
        beta += step / max(moved / 2, 1.0)
        if moved < 1e-9:
            break
    return beta
