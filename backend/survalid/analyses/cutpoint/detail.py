"""The data for one marker's figures."""

import numpy as np
from scipy.special import chdtrc

from survalid.analyses.cutpoint.cautions import marker_warnings
from survalid.analyses.cutpoint.parts import Part
from survalid.analyses.cutpoint.result import Continuous, MarkerDetail, MarkerRow, Profile, Spline
from survalid.analyses.cutpoint.rows import TINY, intervals
from survalid.arrays import Floats
from survalid.cutpoints.blocks import fit_terms
from survalid.cutpoints.null import Null, naive_threshold
from survalid.cutpoints.search import Search
from survalid.schema import Interval
from survalid.survival.cox import CoxFit, cox
from survalid.survival.kaplan_meier import Z95, kaplan_meier, time_ticks
from survalid.survival.proportional import proportional_hazards_p
from survalid.survival.splines import spline_basis, spline_knots

_MOST_CUTS = 1000
_SPLINE_EVENTS, _SPLINE_VALUES = 10, 5


def describe(
    part: Part, at: int, row: MarkerRow, null: Null | None, resampled: Floats | None
) -> MarkerDetail:
    """The figures of `row`, which is the part's marker number `at`."""
    search = part.search(at)
    outcome, covariates = search.design.in_place, search.design.covariates
    cuts = [cut for cut in (row.cut, row.upper_cut) if cut is not None]
    group, ticks = np.searchsorted(cuts, search.x), time_ticks(float(outcome.time.max()))
    labels = ["Low", "High"] if len(cuts) == 1 else ["Low", "Middle", "High"]
    x = np.vstack([covariates, group == np.arange(1, len(labels))[:, None]])
    spans: list[Interval | None] = [None, None]
    if resampled is not None and len(resampled):
        for j, (cut, others) in enumerate(zip(cuts, resampled.T, strict=True)):
            low, high = np.quantile(others, [0.025, 0.975], method="inverted_cdf")
            spans[j] = Interval(estimate=cut, low=min(low, cut), high=max(high, cut))
    p_proportional = proportional_hazards_p(
        x, outcome, cox(x, outcome), range(len(covariates), len(x))
    )
    return MarkerDetail(
        marker=row.marker,
        cohort=row.cohort,
        time_unit=part.time_unit,
        curves=[
            kaplan_meier(outcome.time[own], outcome.event[own], label=label, ticks=ticks)
            for label, own in zip(labels, group == np.arange(len(labels))[:, None], strict=True)
        ],
        profile=None if null is None or search.cohort.rules.fixed else _profile(search, null),
        cut_interval=spans[0],
        upper_cut_interval=spans[1],
        p_proportional=p_proportional,
        continuous=_continuous(search),
        warnings=marker_warnings(row, search, p_proportional),
    )


def _profile(search: Search, null: Null) -> Profile:
    best, sizes = search.best, np.flatnonzero(search.lower | search.upper)
    if len(sizes) > _MOST_CUTS:
        runs = np.array_split(sizes, _MOST_CUTS - len(best.sizes))
        sizes = np.union1d([run[best.profile[run].argmax()] for run in runs], best.sizes)
    return Profile(
        cuts=search.ordered[sizes - 1].tolist(),
        chi_square=best.profile[sizes].tolist(),
        threshold=null.threshold(0.05),
        naive_threshold=naive_threshold(len(best.sizes)),
    )


def _continuous(search: Search) -> Continuous | None:
    outcome, covariates = search.design.in_place, search.design.covariates
    sd = float(search.x.std(ddof=1))
    x, described = (
        np.vstack([covariates, (search.x - search.x.mean()) / sd]),
        np.full((1, 4), np.nan),
    )
    line = cox(x, outcome)
    fit_terms(x, outcome.sets, described)
    hr = intervals(described[:, [0, 2, 3]])[0]
    if hr is None:
        return None
    without = (
        cox(covariates, outcome).log_likelihood if len(covariates) else line.null_log_likelihood
    )
    return Continuous(
        hr=Interval(**hr),
        sd=sd,
        p=_likelihood_ratio_p(line.log_likelihood - without, 1),
        firth=line.firth,
        spline=_spline(search, line),
    )


def _spline(search: Search, line: CoxFit) -> Spline | None:
    outcome, covariates = search.design.in_place, search.design.covariates
    knots, own = spline_knots(search.x), slice(len(covariates), None)
    if len(np.unique(search.x)) < _SPLINE_VALUES or outcome.event.sum() < _SPLINE_EVENTS:
        return None
    fit = cox(np.vstack([covariates, spline_basis(search.x, knots)]), outcome)
    bends = int((~fit.dropped[own]).sum()) - 1
    if not fit.converged or bends < 1:
        return None
    # The outermost values would stretch both axes, where the fit knows least.
    ends, reference = np.quantile(search.x, [0.025, 0.975]), np.median(search.x, keepdims=True)
    ends = ends if ends[0] < ends[1] else search.ordered[[0, -1]]
    values = np.union1d(np.linspace(ends[0], ends[1], 100), reference)
    contrast = spline_basis(values, knots) - spline_basis(reference, knots)
    log_hr = fit.coefficients[own] @ contrast
    variance = np.einsum("ai,ab,bi->i", contrast, fit.covariance[own, own], contrast)
    reach = Z95 * np.sqrt(np.maximum(variance, 0))
    hr, low, high = np.exp(np.clip([log_hr, log_hr - reach, log_hr + reach], -700, 700)).tolist()
    return Spline(
        values=values.tolist(),
        hr=hr,
        low=low,
        high=high,
        reference=reference[0],
        p_nonlinear=_likelihood_ratio_p(fit.log_likelihood - line.log_likelihood, bends),
    )


def _likelihood_ratio_p(gain: float, degrees: int) -> float:
    return max(float(chdtrc(degrees, 2 * max(gain, 0))), TINY)
