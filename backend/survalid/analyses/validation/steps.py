"""The work of a validation, chunk by chunk. Each step reduces its fits to a few small arrays."""

from functools import cached_property

import numpy as np

from survalid.analyses.base import Output
from survalid.analyses.validation.design import HALVES, PERMUTATIONS, Design
from survalid.arrays import Floats, Ints
from survalid.signatures.added_value import Residuals
from survalid.signatures.blocks import spreads
from survalid.signatures.features import columns, standardise
from survalid.signatures.held_out_likelihood import held_out_likelihood
from survalid.signatures.performance import Discrimination, percentiles, predict
from survalid.signatures.pipeline import Fits, batches, held_out_scores, held_out_z, shuffles
from survalid.signatures.selection import Fixed
from survalid.signatures.splits import Scheme, Splits, whole
from survalid.signatures.stability import nogueira
from survalid.streams import stream
from survalid.survival.cox import cox
from survalid.survival.proportional import proportional_hazards_p

Z, LIKELIHOOD, STABILITY, CONCORDANCE, AUC = range(5)
"""The columns of `measures`."""

DETAILED = 1000
"""Permutations beyond this many only sharpen the p-values; intervals have enough by then."""
_CHECKED = 50


def used(fits: Fits) -> Ints:
    """`selected`, with -1 for a feature that its fit dropped."""
    return np.where(fits.coefficients[..., : fits.selected.shape[-1]] != 0, fits.selected, -1)


def gene_sets(chosen: Ints) -> list[Ints]:
    """The rows of a padded array, without the padding."""
    return [row[row >= 0] for row in chosen]


class Steps:
    """Holds what the chunks share."""

    def __init__(self, design: Design) -> None:
        self.design, self.features = design, standardise(design.cohort.values)
        self.real = design.outcome.order[None]
        self.judges = [Discrimination(splits, design.status) for splits in design.repeats]

    @cached_property
    def residuals(self) -> Residuals:
        return Residuals(self.features, self.design.coding.values)

    def observed(self, repeat: int) -> Output:
        """One cross-validation of the real data."""
        design, splits = self.design, self.design.repeats[repeat]
        fits = design.pipeline.learner.learn(self.features, splits, self.real)
        risk = fits.risk[0]
        out = self._models(fits) | {
            "measures": self._measures(fits, repeat, detailed=1)[0],
            "influence": self.judges[repeat].measure(risk)[1],
        }
        if design.covariates is not None:
            alone = Fixed(covariates=design.covariates).learn(self.features, splits, self.real)
            out["alone"] = self._measures(alone, repeat, detailed=1)[0]
        if repeat == 0:
            predictions = predict(risk, splits, design.status)
            out |= {
                "high": held_out_scores(fits.risk, splits, design.pipeline.cut or 0.5)[0] > 0,
                "percentile": percentiles(risk, splits),
                "score": predictions.score,
                "survival": predictions.survival,
                "rates": predictions.rates,
                "constant": self._constant(splits),
            }
        return out

    def _models(self, fits: Fits) -> Output:
        selected = fits.selected[0]
        per_unit = fits.coefficients[0, :, : selected.shape[1]] / self.features.scale[selected]
        chosen = used(fits)[0]
        return {
            "chosen": chosen,
            "coefficients": per_unit,
            "dropped": np.where(chosen < 0, selected, -1),
            "status": fits.status[0],
        }

    def _constant(self, splits: Splits) -> Ints:
        """The features that do not vary in some training set."""
        features, held = self.features, np.bincount(splits.fold[splits.fold >= 0]).max()
        # All the training patients agree only if most neighbouring patients do.
        agreeing = np.array([(tile[1:] == tile[:-1]).sum(axis=0) for tile in features.high])
        changes = features.patients - 1 - agreeing
        suspects = np.flatnonzero(
            (changes <= 2 * (held + features.missing)).ravel()[: features.size]
        )
        constant = np.zeros(len(suspects), bool)
        if len(suspects):  # or an ordinary first job would compile a kernel to do nothing
            for k in range(splits.folds):
                constant |= spreads(features, suspects, self.real[0, splits.fold != k]) == 0
        return suspects[constant]

    def final(self) -> Output:
        """The model of all patients, and its checks of proportional hazards."""
        design, learner = self.design, self.design.learner
        if design.published:
            common = design.pipeline.learner.learn(self.features, design.repeats[0], self.real)
            learner = Fixed(tuple(gene_sets(common.selected[0])[0]), covariates=design.covariates)
        fits = learner.learn(self.features, whole(design.outcome), self.real)
        risk, chosen = fits.risk[0, 0], gene_sets(used(fits)[0])[0]
        return self._models(fits) | {
            "score": risk - risk.mean(),
            "covariates": fits.coefficients[0, 0, fits.selected.shape[-1] :],
            "hazards_p": self._hazards_p(risk, chosen[:_CHECKED]),
            "twins": self._twins(chosen[:_CHECKED]),
            "missing": self.features.missing.sum(dtype=np.int64)[None],
        }

    def _twins(self, chosen: Ints) -> Ints:
        """The features that are perfectly correlated with one of the `chosen`."""
        features, patients = self.features, np.arange(self.features.patients)
        x = columns(features, chosen, patients, patients).astype(np.float32)
        x /= np.linalg.norm(x, axis=1, keepdims=True)
        likeness = np.square(np.matmul(x, features.high)).max(axis=1, initial=0.0)
        return np.flatnonzero((likeness > (1 - 1e-5) * features.energy) & (features.energy > 0))

    def _hazards_p(self, risk: Floats, chosen: Ints) -> Floats:
        """For the risk score, each covariate term, and each feature; NaN where nothing tells."""
        design, outcome, patients = self.design, self.design.outcome, np.arange(len(risk))
        score, covariates = risk[np.argsort(outcome.order)][None], design.coding.values
        x = columns(self.features, chosen, patients, patients)
        # One joint model as far as the events can bear it, and otherwise each feature on its own.
        joint = len(covariates) + len(x) <= design.events / 3
        models = [score, np.vstack([covariates, x])] if joint else [score, covariates, *x[:, None]]
        fitted = [(model, cox(model, outcome)) for model in models if len(model)]
        tests = [(model, fit, [row]) for model, fit in fitted for row in range(len(model))]
        return np.array([proportional_hazards_p(m, outcome, f, row) for m, f, row in tests], float)

    def halves(self, first: int, count: int) -> Output:
        """For each split into halves: both signatures' sizes, their overlap and its index."""
        design, rows = self.design, []
        for split in range(first, first + count):
            splits = design.draw(Scheme(folds=2), HALVES, split)
            one, other = gene_sets(used(design.learner.learn(self.features, splits, self.real))[0])
            index = nogueira([one, other], self.features.size)
            rows.append((len(one), len(other), len(np.intersect1d(one, other)), index))
        return {"halves": np.array(rows)}

    def permuted(self, first: int, count: int) -> Output:
        """The measures of `count` permutations, each the mean over the repeats."""
        design = self.design
        orders = shuffles(design.patients, count, stream(design.spec.seed, PERMUTATIONS, first))
        learn, total = design.pipeline.learner.learn, np.zeros((count, AUC + 1))
        if design.covariates is None:
            for repeat, splits in enumerate(design.repeats):
                for part in batches(count, splits):
                    fits = learn(self.features, splits, orders[part])
                    total[part] += self._measures(fits, repeat, DETAILED - first - part.start)
        else:
            for b, order in enumerate(orders):
                features = self.residuals.shuffled(order)
                for repeat, splits in enumerate(design.repeats):
                    fits = learn(features, splits, self.real)
                    total[b] += self._measures(fits, repeat, DETAILED - first - b)[0]
        return {"measures": total / len(design.repeats)}

    def _measures(self, fits: Fits, repeat: int, detailed: int) -> Floats:
        """A row for each order. Past the first `detailed`, only the tests' statistics are known."""
        design, splits = self.design, self.design.repeats[repeat]
        measures = np.full((len(fits.risk), AUC + 1), np.nan)
        measures[:, Z] = held_out_z(held_out_scores(fits.risk, splits, design.pipeline.cut), splits)
        if design.covariates is not None:
            measures[:, LIKELIHOOD] = held_out_likelihood(fits.risk, splits)
        for b, chosen in enumerate(used(fits)[: max(detailed, 0)]):
            measures[b, STABILITY] = nogueira(gene_sets(chosen), self.features.size)
            values = self.judges[repeat].measure(fits.risk[b])[0]
            measures[b, CONCORDANCE : CONCORDANCE + len(values)] = values
        return measures
