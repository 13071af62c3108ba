"""Restricted cubic splines: cubic between the knots, and straight beyond the outer two."""

import numpy as np

from survalid.arrays import Floats

# Harrell's places for four knots.
_QUANTILES = (0.05, 0.35, 0.65, 0.95)


def spline_knots(x: Floats) -> Floats:
    """Four knots for complete values. A grade gets one at each value, and a yes or no gets none."""
    distinct = np.unique(x)
    if len(distinct) <= len(_QUANTILES):
        return distinct if len(distinct) > 2 else np.empty(0)
    knots = np.quantile(x, _QUANTILES)
    # Heavy ties put several knots on one value.
    return knots if (np.diff(knots) > 0).all() else np.quantile(distinct, _QUANTILES)


def spline_basis(x: Floats, knots: Floats) -> Floats:
    """Terms x patients: x itself, then one term for each knot but the last two, on x's scale."""
    if len(knots) == 0:
        return x[None]
    span = knots[-1] - knots[0]
    cubes = np.maximum((x - knots[:, None]) / span, 0) ** 3
    reach = ((knots[-1] - knots[:-2]) / (knots[-1] - knots[-2]))[:, None]
    return np.vstack([x, span * (cubes[:-2] - reach * cubes[-2] + (reach - 1) * cubes[-1])])


def with_splines(covariates: Floats) -> Floats:
    """Covariates x patients, with each that has over two values replaced by its spline terms."""
    terms = [spline_basis(row, spline_knots(row)) for row in covariates]
    return np.vstack(terms) if terms else covariates
