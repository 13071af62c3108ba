"""One marker's search for its best cut, and the same search on permuted data."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from survalid.arrays import Bools, Floats, Ints
from survalid.cutpoints.blocks import best_cuts
from survalid.cutpoints.design import Design, Rules
from survalid.cutpoints.pairs import fixed_pair_chi_squares, pair_chi_squares
from survalid.cutpoints.paths import DRAW, Orders, chi_squares, walk
from survalid.cutpoints.shuffles import restricted, shuffles

# Permutations and resamples are searched this many values at a time, to stay in the cache.
_BATCH_VALUES = 2**15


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

    @cached_property
    def best(self) -> Best:
        """The largest statistic, at the lowest cuts in a draw."""
        by_lower, by_upper = (profile[0] for profile in self._profiles(self.order[None]))
        size = _first_best(by_lower, self.lower)
        if self.cohort.rules.groups == 2:
            return Best(float(by_lower[size]), (size,), by_lower)
        if self.cohort.rules.fixed:
            return Best(float(by_lower[size]), self._span, by_lower)
        chosen, scores = np.arange(len(by_lower)) == size, self.design.scores
        partners = pair_chi_squares(self.order[None], scores, chosen, self.upper, self.smallest)[0]
        partner = _first_best(partners, self.upper)
        return Best(float(partners[partner]), (size, partner), np.maximum(by_lower, by_upper))

    def _profiles(self, orders: Orders) -> tuple[Floats, Floats]:
        """Orders x sizes: the best statistic with the lower cut there, and with the upper."""
        scores = self.design.scores
        if self.cohort.rules.groups == 2:
            profile = chi_squares(orders, scores, self.lower)
            return profile, profile
        if self.cohort.rules.fixed:
            only = fixed_pair_chi_squares(orders, scores, *self._span)[:, None]
            return only * self.lower, only * self.upper
        by_upper = pair_chi_squares(orders, scores, self.lower, self.upper, self.smallest)
        # Walking from the top gives each lower cut with its best upper one.
        downward = orders[:, ::-1].copy(), scores, self.upper[::-1].copy(), self.lower[::-1].copy()
        return pair_chi_squares(*downward, self.smallest)[:, ::-1], by_upper

    def cuts(self) -> Floats:
        """The best cuts as values of the marker."""
        if self.cohort.rules.fixed:
            return self.fixed_cuts()
        cuts: Floats = self.ordered[np.array(self.best.sizes) - 1]
        return cuts

    @cached_property
    def _span(self) -> tuple[int, int]:
        """The patients below the lowest cut that is tried, and below the highest."""
        return int(self.lower.argmax()), int(np.flatnonzero(self.upper)[-1])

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

    @property
    def _batch(self) -> int:
        return max(1, _BATCH_VALUES // self.cohort.n)

    def maxima(self, permutations: Orders) -> Floats:
        """The best statistic under each permutation of this marker's own patients."""
        scores, rules, maxima = self.design.scores, self.cohort.rules, np.empty(len(permutations))
        for first in range(0, len(permutations), self._batch):
            orders = self._orders(permutations[first : first + self._batch])
            if rules.groups == 2:
                tried = chi_squares(orders, scores, self.lower[: self._span[1] + 1])
            elif rules.fixed:
                tried = fixed_pair_chi_squares(orders, scores, *self._span)[:, None]
            else:
                tried = pair_chi_squares(orders, scores, self.lower, self.upper, self.smallest)
            maxima[first : first + self._batch] = tried.max(axis=1)
        return maxima

    def _batches(self, key: int, start: int, stop: int) -> Iterator[Orders]:
        bounds = self.cohort.outcome.sets.bounds
        for first in range(start, stop, self._batch):
            batch = shuffles(key, first, min(first + self._batch, stop), bounds)
            yield batch if self.design is self.cohort else restricted(batch, self.present)

    def null(self, key: int, start: int, stop: int) -> Floats:
        """The best statistic under permutations `start` to `stop`, which all markers share."""
        return np.concatenate([np.empty(0), *map(self.maxima, self._batches(key, start, stop))])

    @cached_property
    def information(self) -> float:
        """V with no effect, for the smallest group that is tried: about its expected events."""
        (low, high), n, scores = self._span, len(self.x), self.design.scores
        groups = [(0, low), (high, n), (low, high)][: self.cohort.rules.groups]
        orders = self._orders(shuffles(0, 0, 4, self.design.outcome.sets.bounds))
        return min(float(walk(orders, *group, scores)[1][:, -1].mean()) for group in groups)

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
        outcome, found = self.design.outcome, [np.empty((0, self.cohort.rules.groups - 1))]
        first = outcome.sets.bounds[outcome.stratum]
        counts = np.diff(outcome.sets.bounds)[outcome.stratum]
        for done in range(0, resamples, self._batch):
            luck = rng.random((min(self._batch, resamples - done), len(self.x)))
            drawn = np.sort(first + (luck * counts).astype(np.int64), axis=1)
            values = self.x[drawn]
            ordered = np.sort(values, axis=1)
            cuttable = self.cohort.rules.cuttable(ordered)
            chi_square, _, cuts = search_block(values, ordered, cuttable, self.design, drawn)
            found.append(cuts[chi_square > 0])
        return np.concatenate(found)


def search_block(
    values: Floats, ordered: Floats, cuttable: Bools, design: Design, drawn: Ints | None = None
) -> tuple[Floats, Ints, Floats]:
    """(statistic, sizes, cuts) for each row of markers x patients; sizes of 0 where it has no cut.

    `ordered` is each row sorted. For rows that are resamples, `drawn` holds their patients.
    """
    rules, outcome = design.rules, design.outcome
    if design.plain:
        # NumPy's vectorised argsort gives way to a slow one at the first NaN.
        orders = np.argsort(np.where(np.isnan(values), np.inf, values), axis=1)
        patients = orders[:0] if drawn is None else drawn
        cohort = design.scores, outcome.time, outcome.event, outcome.stratum
        chi_square, size = best_cuts(values, orders, cuttable, patients, *cohort, rules.maxstat)
        return chi_square, size[:, None], np.take_along_axis(ordered, size[:, None] - 1, axis=1)
    chi_square, cuts = np.zeros(len(values)), np.zeros((len(values), rules.groups - 1))
    sizes = np.zeros(cuts.shape, dtype=np.int64)
    for row in np.flatnonzero(cuttable.any(axis=1)):
        search = Search(values[row], design if drawn is None else design.among(drawn[row]))
        if search.possible:
            chi_square[row], sizes[row] = search.best.chi_square, search.best.sizes
            cuts[row] = search.cuts()
    return chi_square, sizes, cuts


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
    return float(np.sqrt(search.best.chi_square)), np.sqrt(search.null(key, 0, permutations))
