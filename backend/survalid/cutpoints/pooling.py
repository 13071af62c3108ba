"""Meta-analysis over cohorts. Arrays are markers x cohorts, with NaN where a cohort has no cut."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc, stdtrit

from survalid.arrays import Bools, Floats, Ints
from survalid.cutpoints.design import Design
from survalid.cutpoints.found import fit_at
from survalid.cutpoints.large_samples import chi_square_log_p
from survalid.cutpoints.null import Null, deviate
from survalid.cutpoints.search import Search
from survalid.survival.kaplan_meier import Z95

# Cuts that centre within this share of the middle patient leave no drift worth estimating.
_LOPSIDED = 0.05


@dataclass(frozen=True)
class Pooled:
    """A random-effects mean for each marker, and the heterogeneity behind it."""

    interval: Floats  # markers x [estimate, low, high]
    se: Floats
    tau2: Floats
    i2: Floats
    p_heterogeneity: Floats


def pool(y: Floats, variance: Floats, *, reml: bool = False, hartung_knapp: bool = False) -> Pooled:
    """DerSimonian and Laird's pooling by default. Fewer than two cohorts give NaN."""
    used = np.isfinite(y)
    y, variance = np.where(used, y, 0.0), np.where(used, variance, np.inf)
    degrees = np.where(used.sum(axis=1) > 1, used.sum(axis=1) - 1, np.nan)

    def fit(tau2: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """(weights, their sum, the mean, squared deviations from it)."""
        weights = 1 / (variance + tau2[:, None])
        total = weights.sum(axis=1)
        mean = (weights * y).sum(axis=1) / total
        return weights, total, mean, (y - mean[:, None]) ** 2

    with np.errstate(divide="ignore", invalid="ignore"):
        weights, total, _, squares = fit(np.zeros(len(y)))
        q = (weights * squares).sum(axis=1)
        reach = total - (weights**2).sum(axis=1) / total
        tau2 = np.maximum((q - degrees) / reach, 0)
        typical = degrees / reach
        if reml:
            # Bisection on the restricted likelihood's slope, which is negative past this bound.
            low = np.zeros(len(y))
            high = 4 * np.where(used, squares + variance, 0).max(axis=1)
            for _ in range(60):
                tau2 = (low + high) / 2
                weights, total, _, squares = fit(tau2)
                rising = (weights**2 * (squares + 1 / total[:, None])).sum(axis=1) > total
                low, high = np.where(rising, [tau2, high], [low, tau2])
            tau2 = np.where(np.isnan(degrees), np.nan, low)
        weights, total, mean, squares = fit(tau2)
        se, reach_95 = np.sqrt(1 / total), np.full(len(y), Z95)
        if hartung_knapp:
            se *= np.sqrt(np.maximum((weights * squares).sum(axis=1) / degrees, 1))
            reach_95 = stdtrit(degrees, 0.975)
        interval = mean[:, None] + np.outer(reach_95 * se, [0, -1, 1])
        return Pooled(interval, se, tau2, tau2 / (tau2 + typical), chdtrc(degrees, q))


def stouffer(z: Floats) -> tuple[Floats, Floats]:
    """(the combined deviate, the log of its two-sided p)."""
    combined = np.nansum(z, axis=1) / np.sqrt(np.isfinite(z).sum(axis=1))
    return combined, np.minimum(chi_square_log_p(combined**2, 1), 0)


def lopsided(patients: Ints, cuttable: Bools) -> Bools:
    """Whether each marker's candidate cuts lie mostly on one side."""
    middle = cuttable @ np.arange(cuttable.shape[1]) / np.maximum(cuttable.sum(axis=1), 1)
    uneven: Bools = np.abs(middle - patients / 2) > _LOPSIDED * patients
    return uneven


def drifts(values: Floats, cuttable: Bools, design: Design, key: int, permutations: int) -> Floats:
    """Each marker's mean signed z* when it has no effect, for Stouffer's sum to take off.

    A small group's statistic is skewed. That cancels if a cut can as well leave the small group on
    either side, but not with, say, 70% zeros, and the excess grows with the number of cohorts.
    """
    out, patients = np.zeros(len(values)), np.isfinite(values).sum(axis=1)
    for row in np.flatnonzero(lopsided(patients, cuttable) | bool(design.rules.fixed)):
        search = Search(values[row], design)
        if search.possible:
            signed = search.signed_null(key, permutations)
            p = Null(search, np.abs(signed)).plain(np.abs(signed))
            out[row] = np.mean(np.sign(signed) * deviate(np.log(p)))
    return out


def share_below(values: Floats) -> Floats:
    """For markers x patients, the share of the cohort strictly below each value; NaN stays.

    Cutting this at q cuts each cohort at its own q-quantile, and keeps its ties together.
    """
    missing, places = np.isnan(values), np.arange(values.shape[1])
    filled = np.where(missing, np.inf, values)
    order = np.argsort(filled, axis=1)
    ordered = np.take_along_axis(filled, order, axis=1)
    starts = np.ones(values.shape, dtype=bool)
    starts[:, 1:] = ordered[:, 1:] > ordered[:, :-1]
    below = np.empty(values.shape)
    np.put_along_axis(below, order, np.maximum.accumulate(starts * places, axis=1), axis=1)
    return np.where(missing, np.nan, below / np.maximum((~missing).sum(axis=1, keepdims=True), 1))


def disagreement(values: Floats, cuts: Floats, design: Design, cohort: Ints) -> Floats:
    """Markers x upper groups: how far the cohorts' differences widen the common cut's interval.

    The stratified fit is close to a mean of the cohorts' own fits with fixed weights w. If their
    true effects vary by tau2, its variance gains tau2 sum(w^2) / sum(w)^2 (Henmi and Copas).
    """
    fits = []
    for members in cohort == np.unique(cohort)[:, None]:
        own = design.among(members)
        own = replace(own, covariates=own.covariates[own.covariates.any(axis=1)])
        fits.append(fit_at(values.compress(members, axis=1), cuts, own)[0])
    stacked = np.stack(fits, axis=2).reshape(-1, len(fits), 4)
    weights = stacked[..., 1] ** -2
    with np.errstate(invalid="ignore"):
        share = np.nansum(weights**2, axis=1) / np.nansum(weights, axis=1) ** 2
    extra: Floats = np.nan_to_num(pool(stacked[..., 0], 1 / weights).tau2 * share)
    return np.reshape(extra, cuts.shape)


def widened(interval: Floats, extra_variance: Floats) -> Floats:
    """[estimate, low, high] with more variance on each side."""
    estimate = interval[..., :1]
    reach = np.sqrt((interval - estimate) ** 2 + Z95**2 * extra_variance[..., None])
    wide: Floats = estimate + reach * [0, -1, 1]
    return wide
