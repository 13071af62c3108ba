"""Exact screens by the score or the likelihood-ratio test, given what the model already holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import chdtri

from survalid.arrays import Floats, Floats32, Ints
from survalid.signatures.features import WIDTH
from survalid.signatures.gain_kernels import ALIASED, SLACK, ratio_tests, score_tests
from survalid.signatures.score_screen import TIE
from survalid.signatures.sieve import extremes, sieve
from survalid.signatures.training_set import TrainingSet
from survalid.survival.cox import likelihood, maximise
from survalid.survival.numerics import cholesky

Test = Literal["score", "likelihood_ratio"]

# Tiles that several training sets sieve in turn, while they are still in the cache.
_BLOCK = 8


def critical_value(alpha: float) -> float:
    """The chi-square on one degree of freedom whose p is `alpha`."""
    return float(chdtri(1, alpha))


def ranking(statistics: Floats, count: int) -> Ints:
    """Where the `count` largest are, the largest first and the earliest in a tie. A statistic
    below 0 marks a feature that adds nothing, and is never ranked."""
    if count == 1 and len(statistics):  # each step of forward selection
        return np.flatnonzero(statistics >= max(statistics.max(), 0.0) - TIE)[:1]
    floor = np.partition(statistics, -count)[-count] - TIE if count < len(statistics) else 0.0
    near = np.flatnonzero(statistics >= max(floor, -TIE))
    near = near[np.argsort(-statistics[near])]
    level = np.cumsum(np.diff(statistics[near], prepend=np.inf) < -TIE)
    return near[np.lexsort((near, level))][:count]


@dataclass(frozen=True)
class Base:
    """The model that features are added to: standardised rows x training patients, at `beta`."""

    part: TrainingSet
    design: Floats
    beta: Floats

    @classmethod
    def of(cls, part: TrainingSet) -> "Base":
        """The covariates alone, less any that are constant or repeat the others."""
        empty = cls(part, np.empty((0, len(part.rows))), np.empty(0))
        if not len(part.covariates):
            return empty
        return empty.plus(part.covariates[independent(part, part.covariates)])

    def plus(self, x: Floats) -> "Base":
        """This model with more rows x of all patients. With no maximum, it nears the top."""
        design = np.vstack([self.design, self.part.own(self.part.standardised(x)[0])])
        beta, sets = np.append(self.beta, np.zeros(len(x))), self.part.sets
        start = likelihood(design, sets, beta, False)
        maximise(design, sets, beta, False, 0, start)
        return Base(self.part, design, beta)

    def statistics(self, chosen: Ints, test: Test, floor: float, count: int) -> Floats:
        """The chi-squares of adding each rising `chosen` feature; -1 where that adds nothing.

        They are exact if at least `floor` and among the `count` largest, and otherwise may be low.
        """
        part = self.part
        model = (part.features, chosen, part.rows, part.sets, self.design, self.beta)
        tests = score_tests(*model)
        scores: Floats = tests[0]
        if test == "score":
            return scores
        turns = np.flatnonzero(tests[1] >= max(floor - SLACK, 0.0))
        if not len(turns):
            return np.full(len(chosen), -1.0)
        turns = turns[np.argsort(-scores[turns])]
        return ratio_tests(*model, tests, turns, floor, min(count, len(turns) + 1))


def independent(part: TrainingSet, x: Floats) -> Ints:
    """The rows of x that carry information of their own in training."""
    design = part.own(part.standardised(x)[0])
    information = likelihood(design, part.sets, np.zeros(len(x)), False)[2]
    return np.flatnonzero(np.diag(cholesky(information, ALIASED * max(part.events, 1))))


@dataclass(frozen=True)
class Scan:
    """The rising `candidates` against a base, by one test. With `ceilings` on their chi-squares,
    only those that might matter are tested."""

    base: Base
    candidates: Ints
    test: Test
    ceilings: Floats32 | None = None

    def passing(self, floor: float) -> tuple[Ints, Floats]:
        """(the rising features whose chi-square reaches `floor`, those chi-squares)."""
        chosen = self._shortlist(floor)
        statistics = self.base.statistics(chosen, self.test, floor, len(chosen))
        return chosen[statistics >= floor], statistics[statistics >= floor]

    def best(self, count: int, floor: float = 0.0) -> Ints:
        """Up to `count` features whose chi-square reaches `floor`, the best first."""
        bar = floor
        if self.ceilings is not None and len(self.candidates) > (seeds := 4 * count + 12):
            # Any features set a bar for the best, and those with high ceilings set it high.
            finite = np.where(np.isinf(self.ceilings), -1, self.ceilings)
            likely = self.candidates[np.sort(np.argpartition(finite, -seeds)[-seeds:])]
            reached = np.sort(self.base.statistics(likely, self.test, floor, count))[-count]
            bar = max(floor, reached - SLACK)
        chosen = self._shortlist(bar)
        statistics = self.base.statistics(chosen, self.test, bar, count)
        return chosen[ranking(np.where(statistics >= floor, statistics, -1.0), count)]

    def _shortlist(self, floor: float) -> Ints:
        return self.candidates if self.ceilings is None else self.candidates[self.ceilings >= floor]


def scans(parts: Sequence[TrainingSet], test: Test) -> list[Scan]:
    """Each training set's candidates against its covariates."""
    features = parts[0].features
    if len(parts[0].covariates) or features.size <= WIDTH:
        return [Scan(Base.of(part), part.candidates, test) for part in parts]
    ceilings = np.empty((len(parts), *features.energy.shape), np.float32)
    for start in range(0, len(features.high), _BLOCK):
        reach = extremes(features.high[start : start + _BLOCK])
        for own, part in zip(ceilings, parts, strict=True):
            bounds = sieve(features, start, reach, part.rows, part.sets, test != "score")
            own[start : start + _BLOCK] = bounds
    return [
        Scan(Base.of(part), part.candidates, test, own.ravel()[part.candidates])
        for own, part in zip(ceilings, parts, strict=True)
    ]


def scan_seconds(patients: int, features: int, covariates: int, test: Test) -> float:
    """The rough cost of screening one training set."""
    each = 1.2e-9 + 1e-10 * covariates if covariates else 3e-10
    fitting = 0.0 if test == "score" else 3e-10 * (1 + covariates)
    return 5e-5 + patients * (features + 256) * (each + fitting)
