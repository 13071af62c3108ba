"""Carrying a signature to another cohort: its features there, and whether their scale agrees."""

from dataclasses import dataclass

import numpy as np

from survalid.analyses.validation.result import ScaleCheck
from survalid.analyses.validation.signature_file import Term
from survalid.arrays import Floats
from survalid.datasets.wording import listed, quoted
from survalid.errors import InputError

# Beyond three standard errors, a feature differs when its mean has moved this many training SDs or
# its SD by this factor, and is on another scale at the second of each pair.
_SHIFT, _FACTOR = (0.5, 1.5), (1.5, 2.5)
# Such features are refused once they would distort the score by this share of its terms' SDs.
_TOLERATED = 0.25
_FEWEST_TO_STANDARDISE = 20


@dataclass(frozen=True)
class Measured:
    """A signature's `terms` with their values, features x patients, in a new cohort."""

    terms: list[Term]
    values: Floats
    trained_on: int

    def _training(self) -> Floats:
        """Coefficients, means and SDs."""
        return np.array([(t.coefficient, t.mean, t.sd) for t in self.terms]).reshape(-1, 3).T

    def scores(self, *, standardise: bool) -> Floats:
        """A missing value counts as the mean, and so adds nothing."""
        coefficient, mean, sd = self._training()
        if standardise:
            if self.values.shape[1] < _FEWEST_TO_STANDARDISE:
                raise InputError(
                    f"Standardising needs {_FEWEST_TO_STANDARDISE} patients or more, since it "
                    "takes each feature's mean and SD from them.",
                    field="scale",
                )
            mean, own = np.nanmean(self.values, axis=1), np.nanstd(self.values, axis=1)
            varies = np.nanmax(self.values, axis=1) > np.nanmin(self.values, axis=1)
            coefficient = np.divide(coefficient * sd, own, out=np.zeros_like(sd), where=varies)
        scores: Floats = coefficient @ np.nan_to_num(self.values - mean[:, None])
        return scores

    def compare(self, *, refuse: bool) -> list[ScaleCheck]:
        """Each feature against its training mean and SD."""
        coefficient, mean, sd = self._training()
        seen, unit = np.isfinite(self.values).sum(axis=1), np.where(sd > 0, sd, np.inf)
        here = np.nanmean(self.values, axis=1)
        shift = (here - mean) / unit
        spread = np.nanstd(self.values, axis=1) * np.sqrt(seen / np.maximum(seen - 1, 1)) / unit
        error = np.sqrt(1 / seen + 1 / max(self.trained_on, 1))
        # A few patients may well all have one value, as with a genotype.
        stretch = np.where((sd > 0) & (seen >= 10), np.abs(np.log(np.maximum(spread, 1e-9))), 0.0)
        differs, alien = (
            (np.abs(shift) > moved + 3 * error) | (stretch > np.log(factor) + 3 * error / 2**0.5)
            for moved, factor in zip(_SHIFT, _FACTOR, strict=True)
        )
        weight = np.abs(coefficient) * sd
        harm = alien * weight * np.maximum(np.abs(shift), np.abs(spread - 1))
        if refuse and harm.sum() > _TOLERATED * weight.sum():
            worst, names = int(harm.argmax()), [self.terms[j].name for j in np.flatnonzero(alien)]
            raise InputError(
                f"These features are on another scale than the signature was trained on: "
                f"{listed(names)}. {quoted(self.terms[worst].name)} has mean {here[worst]:.3g} and "
                f"SD {spread[worst] * sd[worst]:.3g} here, against {mean[worst]:.3g} and "
                f"{sd[worst]:.3g}. If only one of the two is in logarithms, set dataset.log2 to "
                'suit. Otherwise set scale to "standardise", which gives each feature its training '
                'mean and SD, or to "keep".',
                field="scale",
            )
        return [
            ScaleCheck(
                feature=term.name,
                shift=shift[j],
                spread=spread[j] if seen[j] > 1 else None,
                differs=bool(differs[j]),
            )
            for j, term in enumerate(self.terms)
        ]
