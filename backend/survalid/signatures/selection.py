"""Models that choose some features and fit them by Cox regression."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from survalid.arrays import Floats, Ints
from survalid.signatures.features import Features
from survalid.signatures.held_out_likelihood import held_out_likelihood
from survalid.signatures.score_screen import top_by_score
from survalid.signatures.screens import (
    Base,
    Scan,
    Test,
    critical_value,
    ranking,
    scan_seconds,
    scans,
)
from survalid.signatures.splits import Splits
from survalid.signatures.training_set import Fitted, Model, TrainingSet
from survalid.survival.cox import FAILED


def room(most: int, events: int, covariates: int) -> int:
    """How many features a Cox model may hold: in all, fewer terms than it has events."""
    return max(1, min(most, events - covariates - 1))


def leading(part: TrainingSet, ranked: Ints) -> Fitted:
    """The Cox model of as many of the `ranked` features as can be fitted. Enough of them will order
    the events perfectly, and then even Firth's fit may fail."""
    while (fitted := part.cox(ranked)).status == FAILED and len(ranked) > 1:
        ranked = ranked[: len(ranked) * 9 // 10]
    return fitted


@dataclass(frozen=True)
class Ranked(Model):
    """`Top` in general: the m that screen best, by either test and given any covariates."""

    m: int
    test: Test = "score"

    @property
    def least_events(self) -> int:
        return max(self.m + 1, 3) + self.covariate_count

    def fit(self, parts: Sequence[TrainingSet]) -> list[Fitted]:
        return [scan.base.part.cox(scan.best(self.m)) for scan in scans(parts, self.test)]

    def seconds_each(self, patients: int, features: int) -> float:
        screening = scan_seconds(patients, features, self.covariate_count, self.test)
        return screening + 5e-5 + patients * self.m**2 * 1e-9


@dataclass(frozen=True)
class TunedTop(Model):
    """As `Ranked`, with the m up to `most` that an inner cross-validation finds best."""

    most: int
    test: Test = "score"
    inner_folds: int = 5

    @property
    def least_events(self) -> int:
        return 4 + self.covariate_count

    def fit(self, parts: Sequence[TrainingSet]) -> list[Fitted]:
        return [self._tune(part) for part in parts]

    def _tune(self, part: TrainingSet) -> Fitted:
        inner = list(part.inner(self.inner_folds))
        most = room(self.most, min(one.events for one in inner), self.covariate_count)
        *rankings, final = self._rankings(part, inner, most)
        risk = np.stack(
            [_nested_risks(one, best, most) for one, best in zip(inner, rankings, strict=True)], 1
        )
        merit = held_out_likelihood(risk, inner[0].splits)
        return part.cox(final[: 1 + int(np.argmax(merit >= merit.max() - 1e-6))])

    def _rankings(self, part: TrainingSet, inner: list[TrainingSet], most: int) -> list[Ints]:
        """Of each inner training set, and last of the whole."""
        if not self._plain:
            return [scan.best(most) for scan in scans([*inner, part], self.test)]
        splits = inner[0].splits
        # One more fold, which holds nobody out.
        splits = splits._replace(folds=splits.folds + 1)
        best = top_by_score(part.features, splits, part.rows[None], min(most, part.features.size))
        return [chosen[chosen >= 0] for chosen in best[0]]

    @property
    def _plain(self) -> bool:
        """Whether the much faster screen of `Top` applies."""
        return self.test == "score" and self.keep == 1.0 and not self.covariate_count

    def seconds_each(self, patients: int, features: int) -> float:
        screening = scan_seconds(patients, features, self.covariate_count, self.test)
        fitting = self.most * (2e-5 + patients * self.most**2 * 4e-10)
        return (self.inner_folds + 1) * (screening * (0.3 if self._plain else 1.0) + fitting)


def _nested_risks(part: TrainingSet, ranked: Ints, most: int) -> Floats:
    """All patients' risk scores under the first 1, 2, ... `most` features."""
    x = part.columns(ranked)
    return np.array([part.cox_of(x[:m], ranked[:m]).risk for m in range(1, most + 1)])


@dataclass(frozen=True)
class Forward(Model):
    """Pittelkow and Wilson's method (i): a screen, then forward selection by likelihood ratio."""

    screen_alpha: float
    entry_alpha: float
    most: int
    test: Test = "likelihood_ratio"

    def fit(self, parts: Sequence[TrainingSet]) -> list[Fitted]:
        return [self._select(scan) for scan in scans(parts, self.test)]

    def _select(self, scan: Scan) -> Fitted:
        base, part, entry = scan.base, scan.base.part, critical_value(self.entry_alpha)
        waiting = scan.passing(critical_value(self.screen_alpha))[0]
        chosen = np.empty(0, np.int64)
        while len(waiting) and len(chosen) < room(self.most, part.events, self.covariate_count):
            best = Scan(base, waiting, "likelihood_ratio").best(1, entry)
            if not len(best):
                break
            chosen, waiting = np.append(chosen, best), waiting[waiting != best[0]]
            base = base.plus(part.columns(best))
        return leading(part, chosen)

    def seconds_each(self, patients: int, features: int) -> float:
        screened = self.screen_alpha * features
        steps = 1 + min(self.most, patients / 4, 6 * self.entry_alpha * features, screened)
        stepping = min(steps, 4 + 400 * self.entry_alpha) * (1.5e-4 + screened * patients * 4e-8)
        return scan_seconds(patients, features, self.covariate_count, self.test) + stepping


@dataclass(frozen=True)
class Consensus(Model):
    """Their method (ii): the features that pass the screen in every fold.

    Those are the inner folds of each training set. The published form (not `nested`) uses the
    outer folds, and so chooses every model's features with its own held-out patients.
    """

    screen_alpha: float
    most: int
    test: Test = "likelihood_ratio"
    inner_folds: int = 10
    nested: bool = True

    def fit(self, parts: Sequence[TrainingSet]) -> list[Fitted]:
        inner = [part.inner(self.inner_folds) for part in parts]
        first = scans([next(own) for own in inner], self.test)
        return [
            leading(part, self._common(scan, own, part.events))
            for part, own, scan in zip(parts, inner, first, strict=True)
        ]

    def fit_folds(self, features: Features, splits: Splits, order: Ints) -> list[Fitted]:
        if self.nested:
            return super().fit_folds(features, splits, order)
        parts = [part for some in self.parts(features, splits, order) for part in some]
        common = self._common(
            scans(parts[:1], self.test)[0], parts[1:], min(part.events for part in parts)
        )
        return [leading(part, common) for part in parts]

    def _common(self, first: Scan, others: Iterable[TrainingSet], events: int) -> Ints:
        """Ranked by their weakest showing. Only the survivors so far need testing in each fold."""
        floor = critical_value(self.screen_alpha)
        common, weakest = first.passing(floor)
        if not len(common):
            return common
        for part in others:
            allowed = common if self.nested else np.intersect1d(common, part.candidates)
            passed, statistics = Scan(Base.of(part), allowed, self.test).passing(floor)
            weakest = np.minimum(weakest[np.searchsorted(common, passed)], statistics)
            if not len(common := passed):
                break
        return common[ranking(weakest, room(self.most, events, self.covariate_count))]

    def seconds_each(self, patients: int, features: int) -> float:
        testing = 3e-5 + self.screen_alpha * features * patients * 1e-8
        screening = scan_seconds(patients, features, self.covariate_count, self.test)
        return screening + self.inner_folds * testing


@dataclass(frozen=True)
class Fixed(Model):
    """Features given in advance; with none, the covariates alone."""

    chosen: tuple[int, ...] = ()

    def fit(self, parts: Sequence[TrainingSet]) -> list[Fitted]:
        return [part.cox(np.array(self.chosen, np.int64)) for part in parts]

    def seconds_each(self, patients: int, features: int) -> float:
        return 1e-4
