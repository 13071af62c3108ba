"""Exact screens by the score or the likelihood-ratio test, given what the model already holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import chdtri

from survalid.arrays import Floats, Ints
from survalid.signatures.gain_kernels import ratio_tests, score_tests
from survalid.signatures.score_screen import TIE
from survalid.signatures.training_set import TrainingSet
from survalid.survival.cox import likelihood, maximise
from survalid.survival.numerics import cholesky

Test = Literal["score", "likelihood_ratio"]

# Features that several training sets scan in turn, while they are still in the cache.
_BLOCK = 2048
# The ceilings assume a base model exactly at its maximum, which is found to 1e-8.
_SLACK = 1e-5
_ALIASED = 1e-9


def critical_value(alpha: float) -> float:
    """The chi-square on one degree of freedom whose p is `alpha`."""
    return float(chdtri(1, alpha))


def ranking(statistics: Floats, count: int) -> Ints:
    """Where the `count` largest are, the largest first and the earliest in a tie. A statistic
    below 0 marks a feature that adds nothing, and is never ranked."""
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
        start = likelihood(design, sets, beta, np.bool_(False))
        maximise(design, sets, beta, np.bool_(False), 0, start)
        return Base(self.part, design, beta)

    def score_tests(self, chosen: Ints) -> Floats:
        part = self.part
        return score_tests(part.features, chosen, part.rows, part.sets, self.design, self.beta)


def independent(part: TrainingSet, x: Floats) -> Ints:
    """The rows of x that carry information of their own in training."""
    design = part.own(part.standardised(x)[0])
    information = likelihood(design, part.sets, np.zeros(len(x)), np.bool_(False))[2]
    return np.flatnonzero(np.diag(cholesky(information, _ALIASED * max(part.events, 1))))


class Scan:
    """The score tests of `candidates` against a base. Likelihood ratios are fitted only for those
    whose ceiling says that they might matter."""

    def __init__(self, base: Base, candidates: Ints, tests: Floats | None = None) -> None:
        self.base, self.candidates = base, candidates
        self.score, self.ceiling, self.step = (
            base.score_tests(candidates) if tests is None else tests
        )

    def passing(self, test: Test, floor: float) -> tuple[Ints, Floats]:
        """(the rising features whose chi-square reaches `floor`, those chi-squares)."""
        if test == "score":
            near = np.flatnonzero(self.score >= floor)
            return self.candidates[near], self.score[near]
        near = np.flatnonzero(self.ceiling >= max(floor - _SLACK, 0.0))
        ratios = self._ratios(near, floor)
        return self.candidates[near[ratios >= floor]], ratios[ratios >= floor]

    def best(self, test: Test, count: int, floor: float = 0.0) -> Ints:
        """Up to `count` features whose chi-square reaches `floor`, the best first."""
        if test == "likelihood_ratio":
            # Any `count` features set a bar for the best, and those that score best set it high.
            likely = ranking(self.score, count)
            if len(likely) == count:
                floor = max(floor, self._ratios(likely, floor).min() - _SLACK)
        features, statistics = self.passing(test, floor)
        return features[ranking(statistics, count)]

    def _ratios(self, which: Ints, floor: float) -> Floats:
        base, part, ratios = self.base, self.base.part, np.empty(len(which))
        for start in range(0, len(which), _BLOCK):
            some = which[start : start + _BLOCK]
            x = part.own(part.columns(self.candidates[some]))
            x -= x.mean(axis=1, keepdims=True)
            ratios[start : start + _BLOCK] = ratio_tests(
                x, self.step[some], part.sets, base.design, base.beta, floor - _SLACK
            )
        return np.maximum(ratios, 0.0)


def scans(parts: Sequence[TrainingSet]) -> list[Scan]:
    """Each training set's candidates against its covariates."""
    bases, size = [Base.of(part) for part in parts], parts[0].features.size
    edges = np.arange(_BLOCK, size, _BLOCK)
    blocks = [np.split(part.candidates, np.searchsorted(part.candidates, edges)) for part in parts]
    tests = [
        [base.score_tests(chosen) for base, chosen in zip(bases, block, strict=True)]
        for block in zip(*blocks, strict=True)
    ]
    return [
        Scan(base, base.part.candidates, np.hstack(own))
        for base, own in zip(bases, zip(*tests, strict=True), strict=True)
    ]


def scan_seconds(patients: int, features: int, covariates: int, test: Test) -> float:
    """The rough cost of screening one training set."""
    each = 6e-10 + (4e-10 + 1e-10 * covariates if covariates else 0.0)
    fitting = 0.0 if test == "score" else 2e-10 * (1 + covariates)
    return 1e-4 + patients * (features + 256) * (each + fitting)
