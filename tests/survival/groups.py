"""The k-group log-rank test from its definition, as an oracle for the kernels."""

import numpy as np


def logrank_chi_square(group, outcome):
    """The test of k groups, in the caller's order, on k - 1 degrees of freedom."""
    members = group[outcome.order, None] == np.unique(group)[1:]
    excess, covariance = np.zeros(members.shape[1]), np.zeros((members.shape[1],) * 2)
    for stratum, time in np.unique(np.c_[outcome.stratum, outcome.time][outcome.event], axis=0):
        at_risk = (outcome.stratum == stratum) & (outcome.time >= time)
        failing = at_risk & outcome.event & (outcome.time == time)
        n, d, shares = at_risk.sum(), failing.sum(), members[at_risk].mean(axis=0)
        excess += members[failing].sum(axis=0) - d * shares
        covariance += d * (n - d) / max(n - 1, 1) * (np.diag(shares) - np.outer(shares, shares))
    return float(excess @ np.linalg.pinv(covariance, rcond=1e-10, hermitian=True) @ excess)
