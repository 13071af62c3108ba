"""The cut-point job: how it splits into chunks, and what each chunk does."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from survalid.analyses.base import Analysis, Chunk, Loader, Output, Task
from survalid.analyses.cutpoint import costs
from survalid.analyses.cutpoint.cautions import job_warnings
from survalid.analyses.cutpoint.detail import describe
from survalid.analyses.cutpoint.gather import Gathered, gather
from survalid.analyses.cutpoint.parts import FEW_MARKERS, FEW_ROWS, Part, open_parts, unite
from survalid.analyses.cutpoint.result import CutpointResult, MarkerDetail, MarkerRow
from survalid.analyses.cutpoint.rows import marker_rows, pooled_rows, skipped_rows
from survalid.analyses.cutpoint.spec import CutpointSpec
from survalid.arrays import Floats
from survalid.cutpoints.found import explain, find
from survalid.cutpoints.large_samples import chi_square_holds
from survalid.cutpoints.null import ENOUGH_HITS, FEWEST_PARTICLES, Null, split, until_enough
from survalid.cutpoints.pooling import disagreement, drifts
from survalid.cutpoints.scan import Source, family_maxima, permute_block
from survalid.cutpoints.search import Search
from survalid.errors import InputError, LimitError
from survalid.limits import Limits
from survalid.streams import stream

_NULL, _TAIL, _BOOTSTRAP = 0, 1, 2  # random streams
_SECOND_ROUND = ("tail", "finish")


class Cutpoint(Analysis[CutpointSpec, CutpointResult]):
    """Round one finds the cuts and permutes. Round two follows the small p-values further.

    A task names its `part`, and its marker's `row` there, or None for the shared null.
    """

    spec_type = CutpointSpec
    result_type = CutpointResult
    cheaper = (
        "fewer permutations or markers, or leaving out family_wise, covariates or a third group"
    )

    def __init__(self, spec: CutpointSpec, load: Loader, limits: Limits) -> None:
        for field in ("permutations", "family_permutations")[: 1 + spec.family_wise]:
            if getattr(spec, field) > limits.max_permutations:
                raise LimitError(
                    f"{field} is above the limit of {limits.max_permutations:,} "
                    "(SURVALID_MAX_PERMUTATIONS)",
                    field=field,
                )
        self.spec, self.cohorts, self._warnings, self.checksum = open_parts(spec, load)
        counts = [len(part.markers) for part in self.cohorts]
        self.scan = max(counts) > FEW_MARKERS or sum(counts) > FEW_ROWS
        if not self.scan and not any(self._searches(self.cohorts)):
            part = self.cohorts[0]
            found = find(part.read(np.array([0])), part.design)[0]
            why = explain(found.reason[0], found.patients[0], part.design.rules)
            raise InputError(f"{part.markers[0]} cannot be cut: {why}", field="markers")

    @cached_property
    def parts(self) -> list[Part]:
        """The cohorts and last, if they have markers in common, their union."""
        union = unite(self.cohorts) if len(self.cohorts) > 1 else None
        return [*self.cohorts, union] if union and union.markers else self.cohorts

    @staticmethod
    def _searches(parts: list[Part]) -> Iterator[tuple[int, int]]:
        for p, part in enumerate(parts):
            yield from ((p, r) for r in range(len(part.markers)) if part.search(r).possible)

    def outlook(self) -> dict[str, float]:
        return {
            "patients": sum(part.design.n for part in self.cohorts),
            "events": sum(int(part.design.outcome.event.sum()) for part in self.cohorts),
            "markers": len({marker for part in self.cohorts for marker in part.markers}),
        }

    def estimate(self) -> float:
        return sum(
            costs.whole(part, self.spec, own)
            for part, own in zip(self.parts, self._own_shares, strict=True)
        )

    @cached_property
    def _own_shares(self) -> list[float | None]:
        pooled = len(self.cohorts) > 1
        return [costs.own_share(part, pooled) if self.scan else None for part in self.parts]

    def plan(self, done: Sequence[Chunk]) -> list[Task]:
        if not done:
            return list(self._first_round())
        if done[-1].task.step in _SECOND_ROUND:
            return []
        return list(self._second_round(gather(self.parts, done, self.scan)))

    def _first_round(self) -> Iterator[Task]:
        spec = self.spec
        for p, (part, own) in enumerate(zip(self.parts, self._own_shares, strict=True)):
            count, each = len(part.markers), part.design.seconds()
            cost = costs.first_look(part, own)
            for start, stop in costs.blocks(count, cost, costs.most_markers(part)):
                yield _task("markers", cost * (stop - start), part=p, start=start, stop=stop)
            if spec.family_wise and part.cohort is None:
                for first, last in costs.blocks(spec.family_permutations, each):
                    cost = each * (last - first)
                    for start, stop in costs.blocks(count, cost, costs.most_markers(part)):
                        where = {"start": start, "stop": stop, "first": first, "last": last}
                        yield _task("family", cost * (stop - start), part=p, **where)
        shared = [(p, None) for p, part in enumerate(self.parts) if self.scan and part.reference]
        for p, row in shared if self.scan else self._searches(self.parts):
            if row is not None and spec.fixed_cuts:
                search = self.parts[p].search(row)
                if chi_square_holds(search, search.best.chi_square):
                    continue
            each = self.parts[p].design.seconds()
            for start, stop in costs.blocks(spec.permutations, each):
                yield _task("null", each * (stop - start), part=p, row=row, start=start, stop=stop)
            if row is not None and p < len(self.cohorts) and not spec.fixed_cuts:
                yield _task("bootstrap", costs.bootstrap(self.parts[p], spec), part=p, row=row)

    def _second_round(self, gathered: list[Gathered]) -> Iterator[Task]:
        for p, (part, so_far) in enumerate(zip(self.parts, gathered, strict=True)):
            for row, until in so_far.tails_needed():
                yield _task("tail", costs.tail(part, row is None), part=p, row=row, until=until)
            rows = np.flatnonzero(so_far.tested.source == Source.UNFINISHED).tolist()
            cost = costs.finish(part, self.spec)
            for start, stop in costs.blocks(len(rows), cost):
                yield _task("finish", cost * (stop - start), part=p, rows=rows[start:stop])

    def run(self, task: Task) -> Output:
        args, p = task.args, task.args["part"]
        part, key = self.parts[p], self._key(p)
        if task.step == "markers":
            return self._markers(part, key, part.read(np.arange(args["start"], args["stop"])))
        if task.step == "family":
            values = part.read(np.arange(args["start"], args["stop"]))
            return {"maxima": family_maxima(values, part.design, key, args["first"], args["last"])}
        if task.step == "finish":
            return {"tests": np.array([self._finish(p, row) for row in args["rows"]])}
        row = args["row"]
        search = part.reference if row is None else part.search(row)
        assert search is not None
        if task.step == "null":
            return {"maxima": search.null(key, args["start"], args["stop"])}
        if task.step == "bootstrap":
            return {"cuts": self._bootstrap(p, row, search)}
        rng = stream(self.spec.seed, _TAIL, p, 0 if row is None else row + 1)
        particles = costs.particles(part, row is None)
        return dict(vars(split(search, rng, particles, args["until"])))

    def _key(self, p: int) -> int:
        return int(stream(self.spec.seed, _NULL, p).integers(2**63))

    def _bootstrap(self, p: int, row: int, search: Search) -> Floats:
        return search.bootstrap(stream(self.spec.seed, _BOOTSTRAP, p, row), self.spec.bootstraps)

    def _markers(self, part: Part, key: int, values: Floats) -> Output:
        found, cuttable = find(values, part.design)
        output = dict(vars(found))
        if self.scan:
            how = part.design, part.reference, key, self.spec.permutations
            output |= vars(permute_block(values, found, cuttable, *how))
        if part.cohort is not None:
            output["disagreement"] = disagreement(values, found.cuts, part.design, part.cohort)
        elif len(self.cohorts) > 1:
            permutations = min(self.spec.permutations, 300 if self.scan else 3000)
            output["drift"] = drifts(values, cuttable, part.design, key, permutations)
        return output

    def _finish(self, p: int, row: int) -> list[float]:
        """The `Tests` of a scan's marker that has a null of its own."""
        search = self.parts[p].search(row)
        observed = np.array([search.best.chi_square])
        maxima, stopped = until_enough(search, self._key(p), observed[0], self.spec.permutations)
        if stopped:
            plain = ENOUGH_HITS / len(maxima)
            return [plain, np.log(plain), np.log(plain), len(maxima)]
        null = Null(search, maxima)
        if null.needs_tail(observed)[0]:
            rng = stream(self.spec.seed, _TAIL, p, row + 1)
            null = Null(search, maxima, split(search, rng, FEWEST_PARTICLES, observed[0]))
        return [*null.tests(observed)[:, 0], len(maxima)]

    def combine(self, done: Sequence[Chunk]) -> CutpointResult:
        gathered = gather(self.parts, done, self.scan)
        cohorts = gathered[: len(self.cohorts)]
        rows = [row for each in cohorts for row in marker_rows(each)]
        pooled = (
            pooled_rows(cohorts, gathered[-1], self.spec.pooling) if gathered != cohorts else []
        )
        details = []
        if self.scan:
            rows.sort(key=lambda row: (row.p, -abs(row.z)))
            pooled.sort(key=lambda row: (row.p, -abs(row.z)))
        else:
            places = [(each, int(row)) for each in cohorts for row in each.rows]
            for row, (each, at) in zip(rows, places, strict=True):
                null, cuts = each.nulls.get(at), each.bootstraps.get(at)
                details.append(describe(each.part, at, row, null, cuts))
        skipped = [row for each in cohorts for row in skipped_rows(each)]
        outlook = self.outlook()
        return CutpointResult(
            spec=self.spec,
            warnings=[*self._warnings, *job_warnings(cohorts, pooled)],
            checksum=self.checksum,
            patients=int(outlook["patients"]),
            events=int(outlook["events"]),
            scan=self.scan,
            markers=rows,
            skipped=skipped,
            pooled=pooled,
            details=details,
        )

    def detail(self, row: MarkerRow) -> MarkerDetail:
        """The data for the figures of one row of this job's result, in about a second or less."""
        p = [part.name for part in self.cohorts].index(row.cohort)
        part = self.cohorts[p]
        at = part.markers.index(row.marker)
        if self.spec.fixed_cuts:
            return describe(part, at, row, None, None)
        search = part.search(at)
        count = min(self.spec.permutations, max(199, int(0.5 / search.design.seconds())))
        null = Null(search, search.null(self._key(p), 0, count))
        return describe(part, at, row, null, self._bootstrap(p, at, search))


def _task(step: str, seconds: float, **args: object) -> Task:
    return Task(step=step, seconds=seconds, args=args)
