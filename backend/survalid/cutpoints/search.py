"""One marker's search for its best cut, and the same search on permuted data."""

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
        scores, order = self.design.scores, self.order[None]
        if self.cohort.rules.groups == 2:
            profile = chi_squares(order, scores)[0] * self.lower
            size = _first_best(profile)
            return Best(float(profile[size]), (size,), profile)
        by_upper = pair_chi_squares(order, scores, self.lower, self.upper, self.smallest)[0]
        # Walking from the top gives each lower cut with its best upper one.
        backwards = order[:, ::-1].copy(), scores, self.upper[::-1].copy(), self.lower[::-1].copy()
        by_lower = pair_chi_squares(*backwards, self.smallest)[0, ::-1]
        size = _first_best(by_lower)
        chosen = np.arange(len(by_lower)) == size
        partners = pair_chi_squares(order, scores, chosen, self.upper, self.smallest)[0]
        partner = _first_best(partners)
        return Best(float(partners[partner]), (size, partner), np.maximum(by_lower, by_upper))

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

    def maxima(self, permutations: Orders) -> Floats:
        """The best statistic under each permutation of this marker's own patients."""
        if len(self.design.covariates):
            # The marker keeps its ties, since only its own group sizes are tried.
            fitted, rest = self._parts
            orders = np.argsort(fitted + rest.take(permutations), axis=1).astype(np.uint32)
        else:
            orders = permutations.take(self.order, axis=1)
        scores = self.design.scores
        if self.cohort.rules.groups == 2:
            return single_maxima(orders, scores, self._sizes)
        pairs = pair_chi_squares(orders, scores, self.lower, self.upper, self.smallest)
        maxima: Floats = pairs.max(axis=1)
        return maxima

    def null(self, key: int, start: int, stop: int) -> Floats:
        """The best statistic under permutations `start` to `stop`, which all markers share."""
        bounds, step = self.cohort.outcome.sets.bounds, max(1, _BATCH_VALUES // self.cohort.n)
        out = np.empty(stop - start)
        for first in range(start, stop, step):
            batch = shuffles(key, first, min(first + step, stop), bounds)
            if self.design is not self.cohort:
                batch = restricted(batch, self.present)
            out[first - start :][: len(batch)] = self.maxima(batch)
        return out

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


def _first_best(profile: Floats) -> int:
    return int(np.argmax(profile * (1 + DRAW) >= profile.max()))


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
