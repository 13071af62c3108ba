"""Permutation tests for a block of markers: from the shared null where it holds, else their own."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from survalid.arrays import Bools, Floats, Ints
from survalid.cutpoints.blocks import count_hits
from survalid.cutpoints.design import Design
from survalid.cutpoints.found import Found
from survalid.cutpoints.large_samples import chi_square_holds
from survalid.cutpoints.null import ENOUGH_HITS, until_enough
from survalid.cutpoints.paths import chi_squares
from survalid.cutpoints.search import Search
from survalid.cutpoints.shuffles import shuffles
from survalid.survival.permutation import TIE

# A marker's own null gets this many permutations at first; the few that need more come back.
FIRST_PERMUTATIONS = 1000
# The shared null serves a marker that this share of the patients have. With three groups, the
# marker must also have this share of the cuts of an untied one.
_NEARLY_ALL = 0.9


class Source(IntEnum):
    """Where a marker's p-value comes from."""

    SHARED = 0  # the maxima of the shared null
    TIED = 1  # the shared permutations, at the marker's own cuts
    OWN = 2
    UNFINISHED = 3  # its own null, which needs more than the first permutations
    CHI_SQUARE = 4  # no permutations: a fixed cut in a large cohort


@dataclass
class Tested:
    """Columns by marker; `plain` is the permutation p, where it is known yet."""

    source: Ints
    plain: Floats
    permutations: Ints


def sources(patients: Ints, cuttable: Bools, design: Design, shared: bool) -> Ints:
    """SHARED, TIED or OWN for each marker."""
    cuts, untied = cuttable.sum(axis=1), patients - 2 * design.rules.smallest(patients) + 1
    source = np.where(cuts < untied, Source.TIED, Source.SHARED)
    if design.rules.groups == 3:
        source = np.where(cuts < _NEARLY_ALL * untied, Source.OWN, Source.SHARED)
    return np.where(shared & (patients >= _NEARLY_ALL * design.n - 1e-9), source, Source.OWN)


def permute_block(
    values: Floats,
    found: Found,
    cuttable: Bools,
    design: Design,
    reference: Search | None,
    key: int,
    permutations: int,
) -> Tested:
    """Test the markers for which the shared maxima are not enough.

    `reference` is the complete, untied marker whose null the others share, if they can.
    """
    source = sources(found.patients, cuttable, design, reference is not None)
    source[found.reason > 0] = Source.SHARED
    plain, done = np.ones(len(values)), np.full(len(values), permutations)
    tied = np.flatnonzero(source == Source.TIED)
    if reference is not None and len(tied):
        marks = _on_scale_of(reference, cuttable[tied], found.patients[tied])
        hits, done[tied] = _tied_hits(reference, marks, found.chi_square[tied], key, permutations)
        plain[tied] = (1 + hits) / (1 + done[tied])
    first = min(permutations, FIRST_PERMUTATIONS)
    for row in np.flatnonzero(source == Source.OWN):
        search = Search(values[row], design)
        if chi_square_holds(search, found.chi_square[row]):
            source[row], done[row] = Source.CHI_SQUARE, 0
            continue
        maxima, stopped = until_enough(search, key, found.chi_square[row], first)
        if stopped:
            plain[row], done[row] = ENOUGH_HITS / len(maxima), len(maxima)
        else:
            source[row] = Source.UNFINISHED
    return Tested(source, plain, done)


def _on_scale_of(reference: Search, cuttable: Bools, patients: Ints) -> Bools:
    """Markers' cuts as sizes in the whole cohort, which differ for those with missing values."""
    n, gaps = reference.cohort.n, np.flatnonzero(patients < reference.cohort.n)
    rows, sizes = np.nonzero(cuttable[gaps])
    scaled = np.rint(sizes * n / patients[gaps][rows]).astype(np.int64)
    marks = cuttable.copy()
    marks[gaps] = False
    marks[gaps[rows], scaled.clip(reference.smallest, n - reference.smallest)] = True
    return marks


def _tied_hits(
    reference: Search, cuttable: Bools, chi_square: Floats, key: int, permutations: int
) -> tuple[Ints, Ints]:
    """(hits, permutations run). A marker stops once its p is sure to be above 0.1."""
    design = reference.cohort
    hits, done = np.zeros((2, len(chi_square)), dtype=np.int64)
    observed, active = (chi_square - TIE).astype(np.float32), np.arange(len(chi_square))
    step, enough = 64 * max(1, 2**12 // design.n), max(permutations // 10, 1000)
    for start in range(0, permutations, step):
        stop = min(start + step, permutations)
        batch = shuffles(key, start, stop, design.outcome.sets.bounds)
        orders = batch.take(reference.order, axis=1)
        paths = chi_squares(orders, design.scores, reference.lower).astype(np.float32)
        paths = paths[np.argsort(-paths.max(axis=1))]
        peaks = paths.argmax(axis=1).astype(np.uint32)
        hits[active] += count_hits(paths, paths.T.copy(), peaks, cuttable[active], observed[active])
        done[active] = stop
        active = active[hits[active] <= enough]
        if not len(active):
            break
    return hits, done


def family_maxima(values: Floats, design: Design, key: int, start: int, stop: int) -> Floats:
    """The best statistic over all these markers under each permutation, which they share."""
    best = np.zeros(stop - start)
    for marker in values:
        search = Search(marker, design)
        if search.possible:
            np.maximum(best, search.null(key, start, stop), out=best)
    return best
