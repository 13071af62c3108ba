"""Log hazard ratios corrected for the search. Each array ends in [estimate, low, high]."""

import numpy as np

from survalid.arrays import Floats
from survalid.cutpoints.found import Found
from survalid.cutpoints.null import deviate, matching_chi_square
from survalid.cutpoints.shrinkage import posterior

# With fewer markers, the spread of their effects cannot be learnt.
SHRINK_FROM = 200


def signed_deviate(found: Found, log_p: Floats) -> Floats:
    """z*, positive when the high group does worse than the low."""
    return np.where(found.fit[:, -1, 0] < 0, -1.0, 1.0) * deviate(log_p)


def estimates(found: Found, plain: Floats, log_p: Floats, searched: bool) -> dict[str, Floats]:
    """Markers x upper groups x 3 for each estimate. `log_p` is the one that corrects `adjusted`."""
    naive, degrees = found.fit[..., [0, 2, 3]], found.fit.shape[1]
    b, se = found.fit[..., 0], found.fit[..., 1]

    def scale(of: Floats) -> Floats:
        return np.sqrt(matching_chi_square(of, degrees) / found.chi_square)[:, None]

    adjusted = test_based = b
    if searched:
        adjusted = b * np.minimum(scale(log_p), 1)
        test_based = b * scale(np.log(plain))
        if degrees == 1:
            test_based = np.sign(b) * se * deviate(np.log(plain))[:, None]
    interval = naive + (adjusted - b)[..., None]
    if degrees == 2:
        # One factor serves both cuts, though often only one of them was placed by noise. The other
        # needs no correction, so the interval reaches to the naive one's far end.
        interval[..., 1] = np.minimum(interval[..., 1], naive[..., 1])
        interval[..., 2] = np.maximum(interval[..., 2], naive[..., 2])
    return {
        "adjusted": interval,
        "test_based": naive + (test_based - b)[..., None],
        "naive": naive,
        "median": found.median_fit[..., [0, 2, 3]],
    }


def shrunk(found: Found, log_p: Floats, adjusted: Floats) -> Floats:
    """Markers x 1 x 3: the posterior of each `adjusted` log HR, given all the markers' z*."""
    z = signed_deviate(found, log_p)
    # The log HR that one unit of z* stands for; at p = 1, which gives 0 / 0, its limit.
    limit = found.fit[:, 0, 0] / np.maximum(np.sqrt(found.chi_square), 1e-300)
    unit = np.abs(np.divide(adjusted, z, out=limit, where=z != 0))
    return (posterior(z) * unit[:, None])[:, None]
