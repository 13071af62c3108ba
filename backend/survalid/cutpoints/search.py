"""One marker's search for its best cut, and the same search on permuted data."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from survalid.arrays import Bools, Floats
from survalid.cutpoints.design import Design, Rules
from survalid.cutpoints.paths import DRAW, Orders, chi_squares, pair_chi_squares, single_maxima
from survalid.cutpoints.shuffles import restricted, shuffles

# Permutations are made this many values at a time, so that they stay in the cache.
_BATCH_VALUES = 2**17


@dataclass(frozen=True)
class Best:
    """The winning cuts, as the number of patients at or below each."""

    chi_square: float
    sizes: tuple[int, ...]
    profile: Floats  # the statistic by size; for three groups, with the best other cut


class Search:
    """A marker, in the design's order and with NaN for missing, among the patients who have it."""

    def __init__(self, marker: Floats, cohort: Design) -> None:
        self.cohort, self.present = cohort, ~np.isnan(marker)
        self.design = cohort if self.present.all() else cohort.among(self.present)
        self.x = marker[self.present]
        self.order: Orders = np.argsort(self.x).astype(np.uint32)
        self.ordered = self.x[self.order]
        rules = cohort.rules
        self.smallest = int(rules.smallest(len(self.x)))
        self.lower, self.upper = self._fixed() if rules.fixed else self._candidates()

    def _candidates(self) -> tuple[Bools, Bools]:
        allowed = self.cohort.rules.cuttable(self.ordered[None])[0]
        if self.cohort.rules.groups == 2 or not allowed.any():
            return allowed, allowed
        sizes, (first, last) = np.arange(len(allowed)), np.flatnonzero(allowed)[[0, -1]]
        return allowed & (sizes <= last - self.smallest), allowed & (sizes >= first + self.smallest)

    def _fixed(self) -> tuple[Bools, Bools]:
        marks = np.zeros((2, len(self.x) + 1), dtype=bool)
        if len(self.x):
            sizes = np.searchsorted(self.ordered, self.fixed_cuts(), side="right")
            marks[[0, 1], sizes[[0, -1]]] = (np.diff([0, *sizes, len(self.x)]) > 0).all()
        return marks[0], marks[1]

    def fixed_cuts(self) -> Floats:
        """The fixed cuts as values of the marker."""
        rules = self.cohort.rules
        cuts = np.array(rules.fixed)
        return quantile_cuts(self.ordered, cuts) if rules.fixed_quantiles else cuts

    @property
    def possible(self) -> bool:
        """Whether any cut obeys the rules."""
        return bool(self.lower.any())

    def best(self) -> Best:
        """The largest statistic, at the lowest cuts in a draw."""
        by_lower, by_upper = (profile[0] for profile in self._profiles(self.order[None]))
        size = _first_best(by_lower, self.lower)
        if self.cohort.rules.groups == 2:
            return Best(float(by_lower[size]), (size,), by_lower)
        chosen, scores = np.arange(len(by_lower)) == size, self.design.scores
        partners = pair_chi_squares(self.order[None], scores, chosen, self.upper, self.smallest)[0]
        partner = _first_best(partners, self.upper)
        return Best(float(partners[partner]), (size, partner), np.maximum(by_lower, by_upper))

    def _profiles(self, orders: Orders) -> tuple[Floats, Floats]:
        """Orders x sizes: the best statistic with the lower cut there, and with the upper."""
        scores = self.design.scores
        if self.cohort.rules.groups == 2:
            profile = chi_squares(orders, scores) * self.lower
            return profile, profile
        by_upper = pair_chi_squares(orders, scores, self.lower, self.upper, self.smallest)
        # Walking from the top gives each lower cut with its best upper one.
        downward = orders[:, ::-1].copy(), scores, self.upper[::-1].copy(), self.lower[::-1].copy()
        return pair_chi_squares(*downward, self.smallest)[:, ::-1], by_upper

    def cuts(self, best: Best) -> Floats:
        """The cuts as values of the marker."""
        if self.cohort.rules.fixed:
            return self.fixed_cuts()
        cuts: Floats = self.ordered[np.array(best.sizes) - 1]
        return cuts

    @cached_property
    def _sizes(self) -> Orders:
        return np.flatnonzero(self.lower).astype(np.uint32)

    @cached_property
    def _parts(self) -> tuple[Floats, Floats]:
        """The marker as (what the covariates explain, the rest)."""
        x = (self.x - self.x.mean()) / self.x.std()
        rest = self.design.residuals(x)
        # Exact ties would be broken by position, which is survival time. This travels with the
        # shuffled residual and so breaks them at random.
        return x - rest, rest + np.linspace(0, 1e-9, len(x))

    def _orders(self, permutations: Orders) -> Orders:
        """The patients from low marker to high, under each permutation."""
        if not len(self.design.covariates):
            return permutations.take(self.order, axis=1)
        # The marker keeps its ties, since only its own group sizes are tried.
        fitted, rest = self._parts
        return np.argsort(fitted + rest.take(permutations), axis=1).astype(np.uint32)

    def maxima(self, permutations: Orders) -> Floats:
        """The best statistic under each permutation of this marker's own patients."""
        orders, scores = self._orders(permutations), self.design.scores
        if self.cohort.rules.groups == 2:
            return single_maxima(orders, scores, self._sizes)
        pairs = pair_chi_squares(orders, scores, self.lower, self.upper, self.smallest)
        maxima: Floats = pairs.max(axis=1)
        return maxima

    def _batches(self, key: int, start: int, stop: int) -> Iterator[Orders]:
        bounds, step = self.cohort.outcome.sets.bounds, max(1, _BATCH_VALUES // self.cohort.n)
        for first in range(start, stop, step):
            batch = shuffles(key, first, min(first + step, stop), bounds)
            yield batch if self.design is self.cohort else restricted(batch, self.present)

    def null(self, key: int, start: int, stop: int) -> Floats:
        """The best statistic under permutations `start` to `stop`, which all markers share."""
        return np.concatenate([np.empty(0), *map(self.maxima, self._batches(key, start, stop))])

    def signed_null(self, key: int, permutations: int) -> Floats:
        """As `null`, but negative where the high group has fewer excess events than the low."""
        signed, sizes = [], np.arange(len(self.x))
        for batch in self._batches(key, 0, permutations):
            orders = self._orders(batch)
            by_lower, by_upper = self._profiles(orders)
            low, high = (
                sizes < by_lower.argmax(axis=1)[:, None],
                sizes >= by_upper.argmax(axis=1)[:, None],
            )
            contrast = high * low.sum(axis=1)[:, None] - low * high.sum(axis=1)[:, None]
            excess = (self.design.scores.residual.take(orders) * contrast).sum(axis=1)
            signed.append(np.sign(excess) * by_upper.max(axis=1))
        return np.concatenate(signed)

    def bootstrap(self, rng: np.random.Generator, resamples: int) -> Floats:
        """Resamples x cuts: the search on patients redrawn within strata, if it succeeds."""
        outcome, found = self.design.outcome, []
        first, counts = outcome.sets.bounds[outcome.stratum], np.diff(outcome.sets.bounds)
        for _ in range(resamples):
            drawn = np.sort(first + (rng.random(len(first)) * counts[outcome.stratum]).astype(int))
            again = Search(self.x[drawn], self.design.among(drawn))
            if again.possible and (best := again.best()).chi_square > 0:
                found.append(again.cuts(best))
        return np.array(found).reshape(-1, self.cohort.rules.groups - 1)


def _first_best(profile: Floats, allowed: Bools) -> int:
    return int(np.argmax(allowed & (profile * (1 + DRAW) >= profile.max())))


def quantile_cuts(ordered: Floats, quantiles: Floats) -> Floats:
    """The least values with these shares of an ascending, complete marker at or below them."""
    ranks = np.ceil(quantiles * len(ordered) - 1e-9).astype(np.int64)
    return ordered.take(np.maximum(ranks, 1) - 1)


def maximal_z(
    marker: Floats, time: ArrayLike, event: ArrayLike, rules: Rules, key: int, permutations: int
) -> tuple[float, Floats]:
    """(the best cut's |z|, the same under some permutations); zeros if no cut is possible."""
    design = Design.of(time, event, rules)
    search = Search(marker[design.outcome.order], design)
    if not search.possible:
        return 0.0, np.zeros(permutations)
    return float(np.sqrt(search.best().chi_square)), np.sqrt(search.null(key, 0, permutations))
