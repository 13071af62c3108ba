"""What a search holds fixed: the outcomes, the adjustment, and the rules for a cut."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from survalid.arrays import Bools, Floats, Ints
from survalid.cutpoints.paths import Scores, plain_scores, plant
from survalid.survival.cox import cox, hazards, risk_set_means
from survalid.survival.outcome import Outcome, accrued, risk_sets, sort_outcome
from survalid.survival.splines import with_splines


@dataclass(frozen=True)
class Rules:
    """Which cuts may be tried, and what scores them. `fixed` cuts replace the search."""

    share: float = 0.1
    patients: int = 8
    groups: int = 2
    maxstat: bool = False
    fixed: tuple[float, ...] = ()
    fixed_quantiles: bool = False

    def smallest(self, n: int | Ints) -> Any:
        """The smallest group allowed among n patients."""
        if self.fixed:
            return np.ones_like(n)
        # 0.1 * 30 is a hair above 3.
        return np.maximum(self.patients, np.ceil(self.share * n - 1e-9).astype(np.int64))

    def cuttable(self, ordered: Floats) -> Bools:
        """Markers x sizes 0 to n: where a cut may fall in ascending values, with NaN last."""
        markers, n = ordered.shape
        present = n - np.isnan(ordered).sum(axis=1, keepdims=True)
        smallest, sizes = self.smallest(present), np.arange(n + 1)
        allowed = np.zeros((markers, n + 1), dtype=bool)
        np.less(ordered[:, :-1], ordered[:, 1:], out=allowed[:, 1:-1])
        allowed &= (sizes >= smallest) & (sizes <= present - smallest)
        return allowed


@dataclass(frozen=True)
class Design:
    """Outcomes with their covariates. Every array here and in a search is in sorted order."""

    outcome: Outcome
    covariates: Floats  # terms x patients
    rules: Rules

    @classmethod
    def of(
        cls,
        time: ArrayLike,
        event: ArrayLike,
        rules: Rules,
        *,
        strata: ArrayLike | None = None,
        covariates: Floats | None = None,
    ) -> "Design":
        """From arrays in the caller's order; `marker[design.outcome.order]` then matches it."""
        outcome = sort_outcome(time, event, strata)
        terms = np.empty((0, len(outcome.time))) if covariates is None else with_splines(covariates)
        return cls(outcome, np.ascontiguousarray(terms[:, outcome.order]), rules)

    @property
    def n(self) -> int:
        return len(self.outcome.time)

    def among(self, positions: NDArray[Any]) -> "Design":
        """The design for a mask of patients, or for ascending positions, which may repeat."""
        old = self.outcome
        time, event, stratum = old.time[positions], old.event[positions], old.stratum[positions]
        stratum = np.cumsum(np.diff(stratum, prepend=stratum[:1]) != 0)
        outcome = Outcome(
            time, event, stratum, np.arange(len(time)), risk_sets(time, event, stratum)
        )
        covariates = np.ascontiguousarray(self.covariates[:, positions])
        return replace(self, outcome=outcome, covariates=covariates)

    @property
    def plain(self) -> bool:
        """Whether this is a search for one cut with no covariates, which runs in blocks."""
        return self.rules.groups == 2 and not self.rules.fixed and not len(self.covariates)

    @property
    def terms(self) -> int:
        """How many of the covariates' terms vary among these patients."""
        return int(np.count_nonzero(np.ptp(self.covariates, axis=1)))

    @cached_property
    def in_place(self) -> Outcome:
        """The outcome for functions that sort their data, since these are sorted already."""
        return replace(self.outcome, order=np.arange(self.n))

    @cached_property
    def scores(self) -> Scores:
        if len(self.covariates) and self.outcome.event.any():
            return _efficient_scores(self.covariates, self.in_place)
        return plain_scores(self.outcome.time, self.outcome.sets, self.rules.maxstat)

    @cached_property
    def _basis(self) -> Floats:
        """Orthonormal rows that span the covariates within strata."""
        centred = np.array([self._within_strata(row) for row in self.covariates])
        lengths = np.linalg.norm(centred, axis=1, keepdims=True)
        _, sizes, rows = np.linalg.svd(centred / np.maximum(lengths, 1e-300), full_matrices=False)
        basis: Floats = rows[sizes > 1e-8]
        return basis

    def residuals(self, x: Floats) -> Floats:
        """What is left of a marker after least squares on the covariates and strata."""
        centred = self._within_strata(x)
        return centred - (self._basis @ centred) @ self._basis

    def _within_strata(self, x: Floats) -> Floats:
        stratum = self.outcome.stratum
        centred: Floats = x - (np.bincount(stratum, x) / np.bincount(stratum))[stratum]
        return centred

    def seconds(self) -> float:
        """The rough cost of one permutation's search, on one core."""
        terms = len(self.covariates)
        walk = self.n * (0.9e-9 * np.log2(self.n + 2) + (terms > 0) * 1.5e-8 + terms * 1e-9)
        if self.rules.groups == 3 and not self.rules.fixed:
            return float(walk + self.n**2 * (4e-10 + terms * 6e-11))
        return float(walk)


def _efficient_scores(covariates: Floats, outcome: Outcome) -> Scores:
    """The Cox score test for adding a group to the model of the covariates alone."""
    fit, sets, n = cox(covariates, outcome), outcome.sets, len(outcome.time)
    z = covariates[~fit.dropped]
    spread = z.std(axis=1)
    z = (z - z.mean(axis=1, keepdims=True)) / spread[:, None]
    _, weight, inverse, expected = hazards((fit.coefficients[~fit.dropped] * spread) @ z, sets)

    def accrue(per_event: Floats) -> Floats:
        out = np.empty(n)
        accrued(sets, per_event, out)
        return out

    later = accrue(inverse**2)
    # Under Efron's rule, two tied events are each only partly at risk of the events they share.
    partly = np.bincount(sets.first, sets.share * (1 - sets.share) * inverse**2, minlength=n)
    level = later.copy()
    level[sets.position] -= partly[sets.first]

    means = risk_set_means(z, sets, weight, inverse)
    shifts = np.array([accrue(mean * inverse) for mean in means]).reshape(z.shape)
    with_covariates = expected * z - weight * shifts
    sizes, axes = np.linalg.eigh(with_covariates @ z.T)
    whiten = axes[:, sizes > 1e-10] / np.sqrt(sizes[sizes > 1e-10])
    explained = with_covariates.T @ whiten
    residual = outcome.event - expected
    # Zero at a maximum of the likelihood, but not when the covariates needed Firth's penalty.
    residual -= explained @ (z @ residual @ whiten)
    alone = expected - weight**2 * level
    return Scores(
        residual, alone, weight, later, level, explained, *plant(later, level, sets.bounds)
    )
