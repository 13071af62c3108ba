"""Rough costs in seconds of one core, which size the chunks and are held against the ceiling."""

import math
from collections.abc import Iterator

import numpy as np

from survalid.analyses.cutpoint.parts import Part
from survalid.analyses.cutpoint.spec import CutpointSpec
from survalid.cutpoints.null import ENOUGH_HITS, FEWEST_PARTICLES, tail_seconds
from survalid.cutpoints.pooling import lopsided
from survalid.cutpoints.scan import FIRST_PERMUTATIONS, Source, sources

_CHUNK_SECONDS = 0.7
# The share of a scan's markers taken to need more than their first permutations.
_UNFINISHED = 0.1


def blocks(count: int, seconds_each: float, most: int = 100_000) -> Iterator[tuple[int, int]]:
    """Even (start, stop) ranges that each take a chunk's time or less."""
    chunks = math.ceil(count / min(most, max(1, int(_CHUNK_SECONDS / seconds_each))))
    return ((count * i // chunks, count * (i + 1) // chunks) for i in range(chunks))


def most_markers(part: Part) -> int:
    """As many as keep a chunk's output under 1 MB, and its values under 16 MB."""
    return max(1, min(8000 // part.design.rules.groups, 2_000_000 // part.design.n))


def own_share(part: Part, pooled: bool) -> float:
    """The share of a scan's markers that need permutations of their own, from a sample of them."""
    rows = np.unique(np.linspace(0, len(part.markers) - 1, 64).astype(np.int64))
    ordered = np.sort(part.read(rows), axis=1)
    patients, cuttable = np.isfinite(ordered).sum(axis=1), part.design.rules.cuttable(ordered)
    own = sources(patients, cuttable, part.design, part.shares_null) == Source.OWN
    return float(np.mean(own | (pooled & lopsided(patients, cuttable))))


def first_look(part: Part, own: float | None) -> float:
    """One marker's search and fits and, for the share `own` of a scan, its first permutations."""
    design = part.design
    fits = design.n * (8e-8 + 2e-8 * len(design.covariates) + 2e-9 * len(design.covariates) ** 2)
    permutations = ENOUGH_HITS * (2 + math.log(FIRST_PERMUTATIONS / ENOUGH_HITS))
    return (
        3e-5 + fits + 3 * design.seconds() + (own or 0) * (4e-4 + permutations * design.seconds())
    )


def finish(part: Part, spec: CutpointSpec) -> float:
    """The rest of one marker's own null."""
    return part.design.seconds() * spec.permutations


def particles(part: Part, shared: bool) -> int:
    """The tail's population. One that all of a scan shares is worth more time."""
    seconds_each = tail_seconds(part.design.seconds(), 1)
    return int(np.clip((0.5 if shared else 0.15) / seconds_each, FEWEST_PARTICLES, 1000))


def tail(part: Part, shared: bool) -> float:
    return tail_seconds(part.design.seconds(), particles(part, shared))


def bootstrap(part: Part, spec: CutpointSpec) -> float:
    return spec.bootstraps * (1e-4 + 4 * part.design.seconds())


def whole(part: Part, spec: CutpointSpec, own: float | None) -> float:
    """Everything for one part; `own` is None outside a scan."""
    each, null = first_look(part, own), finish(part, spec) + tail(part, own is not None) / 2
    if spec.family_wise and part.cohort is None:
        each += spec.family_permutations * part.design.seconds()
    if own is None:
        return len(part.markers) * (each + null + bootstrap(part, spec))
    each += own * _UNFINISHED * finish(part, spec)
    return len(part.markers) * each + part.shares_null * null
