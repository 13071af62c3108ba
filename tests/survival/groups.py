"""The k-group log-rank test, as a reference for the cut-point search."""

import numpy as np

from survalid.survival.logrank import logrank_terms


def logrank_chi_square(group, outcome):
    """The test of k groups, in the caller's order, on k - 1 degrees of freedom."""
    members = [(group[outcome.order] == g).astype(np.float64) for g in np.unique(group)[1:]]
    if not members:
        return 0.0
    terms = np.array([[logrank_terms(x, y, outcome.sets) for y in members] for x in members])
    excess = terms[:, 0, 0]
    return float(excess @ np.linalg.pinv(terms[:, :, 1], rcond=1e-10, hermitian=True) @ excess)
