"""The score test of proportional hazards, as in R's `cox.zph` with its Kaplan-Meier time scale."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from survalid.arrays import Floats
from survalid.survival.cox import CoxFit, hazards, risk_set_means
from survalid.survival.kaplan_meier import product_limit
from survalid.survival.outcome import Outcome, accrued


def proportional_hazards_p(
    x: Floats, outcome: Outcome, fit: CoxFit, terms: Sequence[int] | None = None
) -> float | None:
    """p for "the coefficients of these rows of x, by default all, are constant over time".

    `fit` is `cox(x, outcome)`. None when the events cannot tell, as when all are at one time.
    """
    kept = np.flatnonzero(~fit.dropped)
    tested = np.isin(kept, kept if terms is None else terms)
    if not fit.converged or not tested.any():
        return None
    sets, design = outcome.sets, np.atleast_2d(x)[kept][:, outcome.order].astype(np.float64)
    spread = design.std(axis=1)
    design = np.ascontiguousarray((design - design.mean(axis=1, keepdims=True)) / spread[:, None])
    _, weight, inverse, _ = hazards((fit.coefficients[kept] * spread) @ design, sets)
    means = risk_set_means(design, sets, weight, inverse)
    schoenfeld = design[:, sets.position] - means

    def information(factor: Floats) -> Floats:
        exposure = np.empty(len(weight))
        accrued(sets, factor * inverse, exposure)
        return (design * (weight * exposure)) @ design.T - (means * factor) @ means.T

    clock = _clock(outcome)
    cross = information(clock)[tested]
    slopes = cross @ np.linalg.pinv(information(np.ones_like(clock)), hermitian=True)
    # The second term is zero at a maximum of the likelihood, but not at Firth's estimate.
    score = (schoenfeld @ clock)[tested] - slopes @ schoenfeld.sum(axis=1)
    variance = information(clock**2)[np.ix_(tested, tested)] - slopes @ cross.T
    sizes, axes = np.linalg.eigh(variance)
    usable = sizes > 1e-10 * len(clock)
    if not usable.any():
        return None
    chi_square = ((score @ axes[:, usable]) ** 2 / sizes[usable]).sum()
    return max(float(chdtrc(usable.sum(), chi_square)), float(np.finfo(float).tiny))


def _clock(outcome: Outcome) -> Floats:
    """The share of patients who have failed just before each event, centred."""
    times, survival, _, _ = product_limit(outcome.time, outcome.event)
    failed = 1 - np.append(1.0, survival)[np.searchsorted(times, outcome.time[outcome.event])]
    centred: Floats = failed - failed.mean()
    return centred
