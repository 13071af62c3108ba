"""The `sample_size` job: which studies to simulate, round by round."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from survalid.analyses.base import Analysis, Chunk, Loader, Output, Task
from survalid.analyses.pipeline_spec import build_pipeline
from survalid.analyses.power_curves import (
    TOLERANCE,
    check_size,
    collect,
    expected_studies,
    follow_up_of,
    outlook_of,
    plan_of,
    runs,
)
from survalid.analyses.sample_size.pilot_signal import PERMUTATIONS, check_pipeline, check_signal
from survalid.analyses.sample_size.population import Population
from survalid.analyses.sample_size.result import SampleSizeResult
from survalid.analyses.sample_size.spec import SampleSizeSpec
from survalid.analyses.sample_size.summary import Findings, summarise
from survalid.analyses.sample_size.variants import Variant, list_variants
from survalid.errors import LimitError
from survalid.limits import Limits
from survalid.planning.generators import Factor, Generator
from survalid.planning.power import Level
from survalid.planning.search import Search
from survalid.planning.studies import DRAWS, Design, cohort_seconds, simulate
from survalid.planning.track import Fixed, Track
from survalid.planning.uncertainty import LEAST_PATIENTS, half
from survalid.streams import stream

# A track is one curve: variant i, the search for a detectable effect, or half h at HALF + h.
DETECTABLE, HALF = 1000, 2000
# Cohorts come from the pilot, from its features made independent, or from a half, by its track.
PILOT, INDEPENDENT = 0, 1
_STUDIES, _HALVES, _CHECK = range(3)
_ALTERNATIVE_TOLERANCE, _HALF_TOLERANCE = 0.025, 0.09


class SampleSize(Analysis[SampleSizeSpec, SampleSizeResult]):
    """Power by simulating the very pipeline that the validation job runs."""

    spec_type = SampleSizeSpec
    result_type = SampleSizeResult
    cheaper = (
        "fewer studies, sizes or comparisons, a lower max_n, the pooled null or a simpler model"
    )

    def __init__(
        self, spec: SampleSizeSpec, load: Loader, limits: Limits, model: Any = None
    ) -> None:
        self.limits, self._custom = limits, model
        if model is not None:
            spec = spec.model_copy(deep=True)
            spec.model.method = "custom"
        self.population = Population.open(spec, load)
        self.spec = self._within_limits(self.population.spec)
        self.variants, self.listed = list_variants(self.spec)
        self.designs = [self._design(each, self.population) for each in self.variants]
        self.shares = [
            design.follow_up.event_share(design.effect_scale * self.population.risk)
            for design in self.designs
        ]
        needed = self.designs[0].pipeline.least_events()
        check_size(self.spec, limits, self.shares[0], needed, "this model and validation")
        cohort, wanted = self.population.cohort, self.spec.pilot_uncertainty
        enough = cohort is not None and len(cohort.patients) >= LEAST_PATIENTS
        self.halves = wanted.subsamples if wanted and enough else 0
        # A half's chunks come one after another, so few are worth keeping.
        self._half = lru_cache(maxsize=2)(self._build_half)

    def outlook(self) -> dict[str, float]:
        return outlook_of(self.spec, self.shares[0])

    def estimate(self) -> float:
        return self.revised_estimate([])

    def revised_estimate(self, done: Sequence[Chunk]) -> float:
        tracks, main, studies = self._tracks(done, halves=False), self.designs[0], []
        for i, design in enumerate(self.designs):
            plan, curve = tracks[i].plan, tracks[i].curve
            guess = math.exp(curve.crossing) if curve else self._guess(i)
            studies.append((design, sizes := expected_studies(plan, guess)))
            if design is main and (isinstance(plan, Fixed) or guess < plan.high):
                studies.append((main, dict.fromkeys(sizes, self.halves * self._half_studies())))
        if self.spec.what_if.detectable_at:
            studies.append((main, {self.spec.what_if.detectable_at: 2000}))
        return sum(
            count / DRAWS * self._seconds([design], n)
            for design, sizes in studies
            for n, count in sizes.items()
        )

    def prepare(self) -> None:
        _ = self._generator

    def plan(self, done: Sequence[Chunk]) -> list[Task]:
        wanted: dict[tuple[int, int], list[tuple[int, int, int, int]]] = defaultdict(list)
        for key, track in self._tracks(done, halves=True).items():
            for x, studies in track.next_round().items():
                n = self.spec.what_if.detectable_at if key == DETECTABLE else x
                first = track.cohorts(x)
                last = first + math.ceil(studies / DRAWS)
                wanted[self._source(key), n or x].append((key, x, first, last))
        tasks = [task for at in sorted(wanted) for task in self._tasks(*at, wanted[at])]
        signal, cohort = self.population.signal, self.population.cohort
        if not done and signal and cohort:
            each = check_pipeline(len(signal.genes)).seconds(len(cohort.time), len(cohort.features))
            tasks.append(Task(step="pilot", seconds=1 + PERMUTATIONS * each))
        return tasks

    def run(self, task: Task) -> Output:
        population, seed = self.population, self.spec.seed
        if task.step == "pilot":
            assert population.cohort is not None
            assert population.signal is not None
            return check_signal(population.cohort, population.signal, stream(seed, _CHECK))
        source, n, first, count = (task.args[name] for name in ("source", "n", "first", "count"))
        if source >= HALF:
            population, generator = self._half(source)
            designs = [self._design(self.variants[0], population)]
        else:
            generator = self._generator if source == PILOT else self._independent
            designs = [self._design_at(*track) for track in task.args["tracks"]]
        cohorts = [
            simulate(generator, population.truth, designs, n, (seed, _STUDIES, source, n, cohort))
            for cohort in range(first, first + count)
        ]
        output = {str(i): np.array(tables) for i, tables in enumerate(zip(*cohorts, strict=True))}
        if source == PILOT and isinstance(generator, Factor):
            output["factors"] = np.array(generator.factors)
        return output

    def combine(self, done: Sequence[Chunk]) -> SampleSizeResult:
        return self._summarise(done, finished=True)

    def preview(self, done: Sequence[Chunk]) -> SampleSizeResult | None:
        return self._summarise(done, finished=False) if collect(done)[0] else None

    def _summarise(self, done: Sequence[Chunk], finished: bool) -> SampleSizeResult:
        tracks = self._tracks(done, halves=finished)
        findings = Findings(
            variants=[(variant, tracks[i]) for i, variant in enumerate(self.variants)],
            listed=self.listed,
            halves=[track for key, track in tracks.items() if key >= HALF],
            detectable=tracks.get(DETECTABLE),
            extras={name: value for chunk in done for name, value in chunk.output.items()},
            finished=finished,
        )
        return summarise(self.spec, self.population, findings)

    def _tracks(self, done: Sequence[Chunk], halves: bool) -> dict[int, Track]:
        tables = collect(done)
        tracks = {i: Track(self._plan(i), d.level, tables[i]) for i, d in enumerate(self.designs)}
        main = tracks[0]
        if self.spec.what_if.detectable_at:
            target = self.spec.target_power or 0.8
            # x is the effects' scale in percent.
            search = Search(main.level.alpha, target, 5, 500, 100, _ALTERNATIVE_TOLERANCE)
            tracks[DETECTABLE] = Track(search, main.level, tables[DETECTABLE])
        if halves and (plan := self._half_plan(main)):
            for key in range(HALF, HALF + self.halves):
                tracks[key] = Track(plan, main.level, tables[key])
        return tracks

    def _plan(self, variant: int) -> Search | Fixed:
        design, share = self.designs[variant], max(self.shares[variant], 1e-9)
        low = max(math.ceil(design.pipeline.least_events() / share), 10)
        tolerance = _ALTERNATIVE_TOLERANCE if variant else TOLERANCE
        plan = plan_of(self.spec, design.level.alpha, low, self._guess(variant), tolerance)
        if variant and isinstance(plan, Search) and isinstance(main := self._plan(0), Search):
            # Starting where the main search does puts every variant on the same studies.
            return replace(plan, start=main.start)
        return plan

    def _half_plan(self, main: Track) -> Search | Fixed | None:
        """Halves run at the given sizes, or once the search has ended, from its answer."""
        if isinstance(main.plan, Fixed):
            return Fixed(main.plan.sizes, self._half_studies())
        if main.curve is None or main.next_round() or (n := main.answer()) is None:
            return None
        return replace(main.plan, start=n, tolerance=_HALF_TOLERANCE, slope=main.curve.slope)

    def _half_studies(self) -> int:
        return max(self.spec.studies // 20, 48) if self.spec.sizes else 130

    def _guess(self, variant: int) -> float:
        """Roughly N, to start from: the strongest gene has to stand out of the noise."""
        effects, risk = self.population.truth.effects, self.population.risk
        share = np.abs(effects).max(initial=0) / (np.linalg.norm(effects) or 1)
        strongest = self.designs[variant].effect_scale * share * risk.std()
        noise = math.sqrt(2 * math.log(self.population.features + 3))
        events = 20 + 1.5 * noise**2 / max(strongest**2, 1e-6)
        return float(events / max(self.shares[variant], 1e-9))

    def _tasks(
        self, source: int, n: int, wanted: list[tuple[int, int, int, int]]
    ) -> Iterator[Task]:
        """Chunks in which all the tracks that want a cohort share it."""
        edges = sorted({edge for *_, first, last in wanted for edge in (first, last)})
        for start, end in pairwise(edges):
            tracks = [(key, x) for key, x, first, last in wanted if first <= start < last]
            each = self._seconds([self._design_at(*track) for track in tracks], n)
            # Each chunk of a half builds its generator, so halves are split only when they must be.
            for first, count in runs(start, end, each, evenly=source < HALF) if tracks else ():
                args = {"source": source, "n": n, "first": first, "count": count, "tracks": tracks}
                yield Task(step="studies", seconds=count * each, args=args)

    def _seconds(self, designs: list[Design], n: int) -> float:
        p = self.population.features
        return cohort_seconds(n, p) + DRAWS * sum(design.seconds(n, p) for design in designs)

    def _source(self, track: int) -> int:
        if track >= DETECTABLE:
            return track if track >= HALF else PILOT
        return INDEPENDENT if self.variants[track].independent else PILOT

    def _design_at(self, track: int, x: int) -> Design:
        if track == DETECTABLE:
            return replace(self.designs[0], effect_scale=x / 100)
        return self.designs[0 if track >= HALF else track]

    def _design(self, variant: Variant, population: Population) -> Design:
        model, test = variant.model, variant.validation
        learner = model.learner(custom=self._custom if model.method == "custom" else None)
        return Design(
            build_pipeline(model, test, self.limits, learner),
            Level(test.alpha, test.permutations),
            test.sides,
            self.spec.null == "nested",
            follow_up_of(self.spec, population.survival, variant.accrual, variant.follow_up),
            variant.effect_scale,
        )

    def _within_limits(self, spec: SampleSizeSpec) -> SampleSizeSpec:
        """A simulated cohort is held to the same limit as a real one."""
        most = self.limits.max_values // self.population.features
        if max([10, spec.what_if.detectable_at or 0, *(spec.sizes or [])]) > most:
            raise LimitError(
                f"With {self.population.features:,} features a study can have at most {most:,} "
                "patients (SURVALID_MAX_VALUES)",
                field="sizes" if spec.sizes else "what_if.detectable_at",
            )
        what_if = spec.what_if
        if what_if.effect_scales is None and spec.sizes and spec.pilot_effects:
            what_if = what_if.model_copy(update={"effect_scales": [0.5, 0.75, 1.25]})
        return spec.model_copy(update={"max_n": min(spec.max_n, most), "what_if": what_if})

    @cached_property
    def _generator(self) -> Generator:
        return self.population.generator()

    @cached_property
    def _independent(self) -> Generator:
        return self.population.generator(independent=True)

    def _build_half(self, key: int) -> tuple[Population, Generator]:
        cohort = self.population.cohort
        assert cohort is not None
        event = cohort.event if cohort.has_outcome else np.zeros(len(cohort.patients), np.bool_)
        population = self.population.of(half(event, stream(self.spec.seed, _HALVES, key)))
        return population, population.generator()
