"""Simulated studies: a cohort, outcomes from the true effects, and the pipeline run on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from survalid.arrays import Floats, Ints
from survalid.planning.follow_up import FollowUp
from survalid.planning.generators import Generator
from survalid.planning.power import Level
from survalid.planning.track import C_INDEX, EVENTS, NULLS, TRUE_SELECTED, VERDICT
from survalid.signatures.features import WIDTH, Features, simulated
from survalid.signatures.performance import Discrimination
from survalid.signatures.pipeline import Pipeline, shuffles
from survalid.signatures.splits import Splits
from survalid.streams import stream
from survalid.survival.outcome import sort_outcome
from survalid.survival.permutation import hits

# Drawing a cohort costs as much as a study, so each serves several draws of outcomes.
DRAWS = 4


@dataclass(frozen=True)
class Truth:
    """Log hazard ratios of these `genes`, or with None of genes drawn afresh for each study."""

    genes: Ints | None
    effects: Floats
    per_allele: bool = False
    centred: bool = True  # whether a risk of 0 is the average patient, or one with no effect allele

    def risk(self, z: NDArray[Any], centre: Floats, scale: Floats) -> Floats:
        """From the genes' standardised values, with their means and SDs."""
        risk: Floats = (self.effects * scale if self.per_allele else self.effects) @ z
        return risk if self.centred else risk + self.effects @ centre


@dataclass(frozen=True)
class Design:
    """One way to run and analyse a study. `effect_scale` multiplies every log hazard ratio."""

    pipeline: Pipeline
    level: Level
    sides: int
    nested: bool
    follow_up: FollowUp
    effect_scale: float = 1.0

    @property
    def pooled(self) -> int:
        """Permutations that each study gives to the pool; none if it is tested on its own."""
        own = self.nested or self.level.pooled >= self.level.permutations
        return self.level.pooled if self.pipeline.permutes and not own else 0

    def seconds(self, patients: int, features: int) -> float:
        """The rough cost of one study, without its cohort."""
        permutations = (self.pooled or self.level.permutations) if self.pipeline.permutes else 0
        return 3e-4 + (1 + permutations) * self.pipeline.seconds(patients, features)


def cohort_seconds(patients: int, features: int) -> float:
    """The rough cost of drawing one cohort."""
    return 1e-4 + 2.2e-9 * patients * (features + WIDTH)


def simulate(
    generator: Generator, truth: Truth, designs: Sequence[Design], n: int, key: tuple[int, ...]
) -> list[Floats]:
    """For each design, the DRAWS rows of the cohort that `key` (a seed and its unit) names."""
    rng = stream(*key)
    if truth.genes is None:
        varying = np.flatnonzero(generator.scale)
        size = len(truth.effects)
        # In a half of the pilot, fewer features may vary than there are effects.
        genes = [rng.choice(varying, size, replace=size > len(varying)) for _ in range(DRAWS)]
    else:
        genes = [truth.genes] * DRAWS
    tiles = generator.draw(n, np.unique(genes), rng)
    features = simulated(tiles, len(generator.scale))
    tables = [np.full((DRAWS, NULLS + design.pooled), np.nan) for design in designs]
    for draw, true in enumerate(genes):
        z = tiles[true // WIDTH, :, true % WIDTH]
        risk = truth.risk(z, generator.centre[true], generator.scale[true])
        for design, table in zip(designs, tables, strict=True):
            _study(features, true, risk, design, stream(*key, draw), table[draw], draw == 0)
    return tables


def _study(
    features: Features,
    true: Ints,
    risk: Floats,
    design: Design,
    rng: np.random.Generator,
    row: Floats,
    with_concordance: bool,
) -> None:
    pipeline, n = design.pipeline, len(risk)
    scales = design.follow_up.survival.log_scales(design.effect_scale * risk)
    outcome = sort_outcome(*design.follow_up.draw(scales, rng))
    events = int(np.count_nonzero(outcome.event))
    row[EVENTS], row[TRUE_SELECTED] = events, 0
    if not pipeline.can_fit(events):
        return
    repeats = [
        pipeline.scheme.draw(outcome.time, outcome.event, rng) for _ in range(pipeline.repeats)
    ]
    orders = shuffles(n, 1 + design.pooled, rng)
    orders[0] = outcome.order
    z, fits = pipeline.run(features, repeats, orders)
    z = np.abs(z) if design.sides == 2 else z
    row[TRUE_SELECTED] = np.count_nonzero(fits.selected[0, ..., None] == true) / repeats[0].folds
    if with_concordance:
        row[C_INDEX] = Discrimination(repeats[0], None).measure(fits.risk[0])[0][0]
    if design.pooled:
        row[VERDICT:] = z
    elif pipeline.permutes:
        row[VERDICT] = _validates(features, repeats, design, z[0], rng)
    else:
        row[VERDICT] = z[0] >= -ndtri(design.level.alpha / design.sides)


def _validates(
    features: Features, repeats: list[Splits], design: Design, z: float, rng: np.random.Generator
) -> bool:
    """The study's own permutation test, stopped as soon as its verdict cannot change."""
    left, spare = design.level.permutations, design.level.most_hits
    while 0 <= spare < left:
        orders = shuffles(features.patients, min(left, 12), rng)
        null = design.pipeline.statistics(features, repeats, orders)
        spare -= int(hits(z, np.sort(np.abs(null) if design.sides == 2 else null)))
        left -= len(orders)
    return spare >= 0
