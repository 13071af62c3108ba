"""The population that a plan draws its studies from: features, true effects and survival."""

import math
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from survalid.analyses.base import Loader
from survalid.analyses.power_curves import survival_of
from survalid.analyses.sample_size.pilot_signal import Signal, find_signal, gene_scores
from survalid.analyses.sample_size.result import Effect
from survalid.analyses.sample_size.spec import SampleSizeSpec, Synthetic
from survalid.arrays import Floats, Ints
from survalid.datasets.cohort import Cohort, select
from survalid.errors import InputError
from survalid.planning.exponential import baseline_hazard, exponential_effects
from survalid.planning.follow_up import Survival
from survalid.planning.generators import Blocks, Factor, Generator, Multiplier
from survalid.planning.linkage import Linkage
from survalid.planning.pilot import read_pilot
from survalid.planning.studies import Truth

LEAST_PILOT = 10
_NORMAL = ndtri((np.arange(200) + 0.5) / 200)


class Population:
    """A spec's assumptions. With `patients`, as they would be from just those of the pilot."""

    def __init__(
        self,
        spec: SampleSizeSpec,
        cohort: Cohort | None,
        signal: Signal | None = None,
        patients: Ints | None = None,
    ) -> None:
        self.spec, self.cohort, self.signal = spec, cohort, signal
        self.features = len(cohort.features) if cohort else self._synthetic.features
        everyone = np.arange(len(cohort.patients) if cohort else 0)
        self._patients = everyone if patients is None else patients
        self.truth = (
            self._fitted_truth(cohort, signal) if cohort and signal else self._given_truth()
        )

    @classmethod
    def open(cls, spec: SampleSizeSpec, load: Loader) -> "Population":
        """Read any pilot, and fill in what the spec leaves to it."""
        if spec.dataset is None:
            if spec.effects_per == "allele":
                raise InputError("Effects per allele need a pilot", field="effects_per")
            return cls(spec.model_copy(update={"effects_per": "sd"}), None)
        outcomes = spec.pilot_effects is not None or spec.baseline is None
        cohort = select(load(spec.dataset), spec.dataset, "required" if outcomes else "ignored")
        if len(cohort.patients) < LEAST_PILOT:
            raise InputError(
                f"A pilot needs at least {LEAST_PILOT} patients, and this has "
                f"{len(cohort.patients)}. With no pilot, plan from synthetic features.",
                field="dataset",
            )
        if not cohort.genotypes and spec.effects_per == "allele":
            raise InputError("Effects per allele need 0/1/2 genotypes", field="effects_per")
        filled = {
            "dataset": cohort.ref,
            "generator": spec.generator or ("linkage" if cohort.genotypes else "factor"),
            "effects_per": spec.effects_per or ("allele" if cohort.genotypes else "sd"),
        }
        if outcomes and not cohort.time.any():
            raise InputError("Every follow-up time in the pilot is zero", field="dataset.time")
        wanted = spec.pilot_effects
        signal = find_signal(cohort, wanted.genes) if wanted else None
        return cls(spec.model_copy(update=filled), cohort, signal)

    def of(self, patients: Ints) -> "Population":
        """As from some of the pilot's patients."""
        return Population(self.spec, self.cohort, self.signal, patients)

    def generator(self, *, independent: bool = False) -> Generator:
        """What draws new patients."""
        if self.cohort is None:
            synthetic = self._synthetic
            return Blocks(synthetic.features, synthetic.block, 0 if independent else synthetic.rho)
        pilot = read_pilot(self.cohort.floats, self.features, self._patients)
        if independent or self.spec.generator == "independent":
            return Factor(pilot, independent=True)
        if self.spec.generator == "multiplier":
            return Multiplier(pilot)
        return Linkage(pilot) if self.spec.generator == "linkage" else Factor(pilot)

    @cached_property
    def risk(self) -> Floats:
        """Typical patients' risk scores, near enough to check a design before it is simulated."""
        genes, effects = self.truth.genes, self.truth.effects
        if self.cohort is not None and genes is not None:
            return self.truth.risk(*gene_scores(self.cohort, genes, self._patients))
        if self.cohort is not None:
            # Unnamed genes are like any others, so a spread of the pilot's stands for them.
            some = np.linspace(0, self.features - 1, min(self.features, 200)).astype(np.int64)
            _, centre, scale = gene_scores(self.cohort, some)
            typical = float(np.sqrt(np.mean(scale**2))) if self.truth.per_allele else 1.0
            shift = 0.0 if self.truth.centred else effects.sum() * centre.mean()
            return np.asarray(shift + typical * np.linalg.norm(effects) * _NORMAL)
        correlation = np.eye(len(effects))
        if genes is not None:
            block = genes // self._synthetic.block
            apart = np.abs(genes - genes[:, None])
            correlation = self._synthetic.rho**apart * (block == block[:, None])
        return np.asarray(math.sqrt(effects @ correlation @ effects) * _NORMAL)

    @cached_property
    def survival(self) -> Survival:
        """The spec's baseline, or else the pilot's."""
        if self.spec.baseline is not None:
            return survival_of(self.spec.baseline)
        assert self.cohort is not None
        years = self.cohort.time[self._patients] / self.cohort.duration("1 year", field="baseline")
        event = self.cohort.event[self._patients]
        if self.signal is not None:
            return Survival(rate=baseline_hazard(self.risk, years, event))
        # Effects that the user brings did not shape the pilot's outcomes, which therefore
        # describe the whole population, over the time for which its patients were followed.
        return Survival(landmark=(float(years.mean()), math.exp(-event.mean())))

    def hazard_per_year(self) -> float | None:
        """The hazard taken from the pilot, as a `baseline` would give it."""
        if self.spec.baseline is not None or self.cohort is None:
            return None
        if self.survival.rate is None or self.signal is None:
            return -math.log(self.survival.landmark[1]) / self.survival.landmark[0]
        centre = gene_scores(self.cohort, self.signal.genes)[1] * self.truth.per_allele
        return self.survival.rate * math.exp(-self.truth.effects @ centre)

    def effects(self) -> list[Effect]:
        """The named prognostic features."""
        genes, used = self.truth.genes, self.truth.effects.tolist()
        if genes is None:
            return []
        names = [self.cohort.features[j] if self.cohort else f"G{j + 1}" for j in genes]
        if self.cohort is None or self.signal is None:
            return [Effect(feature=name, used=b) for name, b in zip(names, used, strict=True)]
        unit = gene_scores(self.cohort, genes)[2] if self.truth.per_allele else 1.0
        fitted, shrunk = self.signal.fitted / unit, self.signal.shrunk / unit
        return [
            Effect(feature=name, used=used[i], fitted=fitted[i], shrunk=shrunk[i])
            for i, name in enumerate(names)
        ]

    @property
    def _synthetic(self) -> Synthetic:
        assert self.spec.synthetic is not None
        return self.spec.synthetic

    def _truth(self, genes: Ints | None, effects: Floats) -> Truth:
        per_allele = self.spec.effects_per == "allele"
        return Truth(genes, effects, per_allele, not per_allele or self.spec.baseline is None)

    def _fitted_truth(self, cohort: Cohort, signal: Signal) -> Truth:
        z, _, scale = gene_scores(cohort, signal.genes, self._patients)
        effects = exponential_effects(z, cohort.time[self._patients], cohort.event[self._patients])
        if self.spec.pilot_effects is not None and self.spec.pilot_effects.use == "shrunk":
            # Shrinking an estimate by a factor leaves it the root of that factor of its error.
            effects = signal.shrunk + np.sqrt(signal.kept) * (effects - signal.fitted)
        if self.spec.effects_per == "allele":
            effects = np.divide(effects, scale, out=np.zeros(len(scale)), where=scale > 0)
        return self._truth(signal.genes, effects)

    def _given_truth(self) -> Truth:
        spec = self.spec
        if spec.unnamed is not None:
            if spec.unnamed.genes > self.features:
                raise InputError(f"There are only {self.features} features", field="unnamed.genes")
            return self._truth(
                None, np.full(spec.unnamed.genes, math.log(spec.unnamed.hazard_ratio))
            )
        field = "effects" if spec.hazard_ratios is None else "hazard_ratios"
        given = spec.effects or spec.hazard_ratios or {}
        genes = np.array([self._index(name, field) for name in given], np.int64)
        effects = np.array(list(given.values()), np.float64)
        return self._truth(genes, effects if spec.hazard_ratios is None else np.log(effects))

    def _index(self, name: str, field: str) -> int:
        if self.cohort is None:
            number = int(name[1:]) if name[1:].isdecimal() and len(name) < 10 else 0
            if name != f"G{number}" or not 1 <= number <= self.features:
                raise InputError(
                    f"{name!r} is not a synthetic feature: they are G1 to G{self.features}",
                    field=field,
                )
            return number - 1
        index = self.cohort.feature_index(name, field=field)
        if gene_scores(self.cohort, np.array([index]))[2][0] == 0:
            raise InputError(
                f"{name!r} does not vary in the pilot, so it cannot have an effect", field=field
            )
        return index
