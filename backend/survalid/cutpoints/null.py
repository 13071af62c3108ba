"""From permuted maxima to p-values, with multilevel splitting where permutations run out."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, ndtri_exp

from survalid.arrays import Bools, Floats
from survalid.cutpoints.large_samples import SMALLEST_P, past_floor
from survalid.cutpoints.search import Search
from survalid.cutpoints.shuffles import shuffles, swapped
from survalid.survival.permutation import TIE, hits

# With fewer hits than this, a p-value comes from the tail.
TAIL_HITS = 20
# A marker with a null of its own stops at this many hits, in a scan.
ENOUGH_HITS = 50
# Enough for the tail to be within a factor of about 2 at the floor.
FEWEST_PARTICLES = 100

# Further out, the tail owes more to the skew of small groups than to the search, and correcting a
# hazard ratio for that would pull a strong marker's towards 1.
_EFFECT_FLOOR = 1e-3
_MOVES = 16
# Splitting goes a little past the floor, since it is then rescaled to meet the permutations.
_DEPTH = SMALLEST_P / 8
_HALVINGS = 28  # to that depth, counting those in the bulk at a quarter


@dataclass(frozen=True)
class Tail:
    """A distribution of the maximum: ascending `levels`, and the chance of reaching each."""

    levels: Floats
    chances: Floats

    def chance(self, chi_square: Floats) -> Floats:
        """Past the last level, the last chance."""
        place = np.searchsorted(self.levels, chi_square - TIE)
        return self.chances[np.minimum(place, len(self.levels) - 1)]


def tail_seconds(seconds_each: float, particles: int) -> float:
    """The cost of reaching the floor."""
    return seconds_each * particles / 2 * _MOVES * _HALVINGS


def split(search: Search, rng: np.random.Generator, particles: int, until: float) -> Tail:
    """The null's tail as far as `until`, or the floor.

    Each round drops the lower half of a population of permutations, copies the upper half, and
    moves the copies by random swaps that are kept only while the statistic stays that high.
    """
    outcome = search.design.outcome
    bounds, n = outcome.sets.bounds, len(outcome.time)
    population = shuffles(int(rng.integers(2**63)), 0, particles, bounds)
    values = search.maxima(population)
    levels, masses, mass, swaps = [], [], 1.0, n / 4
    while mass > _DEPTH:
        level = float(np.median(values))
        if values.max() <= level + TIE:  # half sit on the top value: drop only the rest
            level = float(values[values + TIE < level].max(initial=-1))
        high = values > level + TIE
        if level >= until or high.all():
            break
        low = np.flatnonzero(~high)
        levels.append(values[low])
        masses.append(np.full(len(low), mass / particles))
        mass *= high.mean()
        parents = np.resize(rng.permutation(np.flatnonzero(high)), len(low))
        copies, scores = population[parents], values[parents]
        # In the bulk of the null, one move can be large enough to forget the parent.
        for _ in range(_MOVES // 4 if mass > 0.01 else _MOVES):
            key = int(rng.integers(2**63))
            moved = swapped(copies, round(swaps), key, outcome.stratum, bounds)
            tried = search.maxima(moved)
            kept = tried > level + TIE
            copies[kept], scores[kept] = moved[kept], tried[kept]
            # Steer towards keeping a third of the moves, whatever the cohort's size.
            swaps = float(np.clip(swaps * np.exp(kept.mean() - 1 / 3), 1, n))
        population[low], values[low] = copies, scores
    every = np.concatenate([*levels, values])
    order = np.argsort(every)
    weights = np.concatenate([*masses, np.full(particles, mass / particles)])[order]
    return Tail(every[order], np.cumsum(weights[::-1])[::-1])


class Null:
    """A search's permuted maxima, and its tail if that was followed."""

    def __init__(self, search: Search, maxima: Floats, tail: Tail | None = None) -> None:
        self.search, self.maxima, self.tail = search, np.sort(maxima), tail

    def plain(self, chi_square: Floats) -> Floats:
        """The ordinary permutation p."""
        return (1 + hits(chi_square, self.maxima)) / (1 + len(self.maxima))

    def needs_tail(self, chi_square: Floats) -> Bools:
        """Whether the permutations are too few to give p, and theory does not settle it."""
        rare = self._rare(chi_square)
        return rare & ~past_floor(self.search, chi_square) if rare.any() else rare

    def _rare(self, chi_square: Floats) -> Bools:
        return hits(chi_square, self.maxima) < TAIL_HITS

    def threshold(self, alpha: float) -> float:
        """The statistic that must be exceeded for a plain p of at most alpha."""
        return float(self.maxima[-max(int(alpha * (1 + len(self.maxima)) + 1e-9), 1)])

    def log_p(self, chi_square: Floats, floor: float = SMALLEST_P) -> Floats:
        """The log of p down to `floor`, and from there on as it would fall in a large cohort."""
        levels = self.maxima if self.tail is None else np.append(self.maxima, self.tail.levels)
        beyond = levels[self._estimated(levels) <= np.log(floor)]
        if len(beyond):
            return self._continued(chi_square, beyond.min(keepdims=True))
        settled = self._rare(chi_square) & ~self.needs_tail(chi_square)
        if not settled.any():
            return self._estimated(chi_square)
        far = np.minimum(self._continued(chi_square, self.maxima[[-TAIL_HITS]]), np.log(floor))
        return np.where(settled, far, self._estimated(chi_square))

    def _continued(self, chi_square: Floats, start: Floats) -> Floats:
        fall = self._shape(np.maximum(chi_square, start)) - self._shape(start)
        return self._estimated(np.minimum(chi_square, start)) + fall

    def _estimated(self, chi_square: Floats) -> Floats:
        p = self.plain(chi_square)
        if self.tail is not None:
            anchor = self.maxima[[-TAIL_HITS]]
            far = self.tail.chance(chi_square) * self.plain(anchor) / self.tail.chance(anchor)
            p = np.where(self._rare(chi_square), far, p)
        return np.log(p)

    def tests(self, chi_square: Floats) -> Floats:
        """Rows of plain p, log p, and the log p by which `adjusted` is corrected."""
        logs = self.log_p(chi_square), self.log_p(chi_square, _EFFECT_FLOOR)
        return np.array([self.plain(chi_square), *logs])

    def _shape(self, chi_square: Floats) -> Floats:
        """The log of Miller and Siegmund's tail, up to a constant."""
        search = self.search
        edge = 0.5 if search.cohort.rules.fixed else search.smallest / len(search.x)
        z, width = np.sqrt(chi_square), 2 * np.log((1 - edge) / edge)
        shape: Floats = np.log((z - 1 / z) * width + 4 / z) - chi_square / 2
        return shape


def until_enough(search: Search, key: int, chi_square: float, limit: int) -> tuple[Floats, bool]:
    """(permuted maxima, whether they stopped early), by Besag and Clifford's rule.

    Having stopped, the exact p-value is ENOUGH_HITS over their number.
    """
    maxima = np.empty(0)
    while len(maxima) < limit:
        stop = min(limit, len(maxima) + max(64, len(maxima) // 2))
        maxima = np.append(maxima, search.null(key, len(maxima), stop))
        reached = np.flatnonzero(maxima >= chi_square - TIE)
        if len(reached) >= ENOUGH_HITS:
            return maxima[: reached[ENOUGH_HITS - 1] + 1], True
    return maxima, False


def deviate(log_p: Floats) -> Floats:
    """The normal deviate z* of a two-sided p-value."""
    z: Floats = np.abs(ndtri_exp(log_p - np.log(2)))
    return z


def matching_chi_square(log_p: Floats, degrees: int) -> Floats:
    """The statistic that would give this p-value with no search, on 1 or 2 degrees of freedom."""
    return deviate(log_p) ** 2 if degrees == 1 else -2 * log_p


def naive_threshold(degrees: int) -> float:
    """The statistic that a cut chosen in advance must exceed for p <= 0.05."""
    return float(chdtri(degrees, 0.05))


def false_discovery_rates(p: Floats) -> Floats:
    """Benjamini and Hochberg's q-values."""
    order, q = np.argsort(-p), np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q
