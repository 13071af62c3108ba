"""Each part's chunks, put together into columns with an entry for each marker."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from survalid.analyses.base import Chunk
from survalid.analyses.cutpoint.parts import Part
from survalid.arrays import Floats
from survalid.cutpoints.found import Found
from survalid.cutpoints.large_samples import chi_square_log_p
from survalid.cutpoints.null import TAIL_HITS, Null, Tail
from survalid.cutpoints.scan import Source, Tested
from survalid.survival.permutation import hits


class Tests(NamedTuple):
    """Columns by marker: those of `Null.tests`, and the permutations run."""

    plain: Floats
    log_p: Floats
    log_effect: Floats
    permutations: Floats


class Gathered:
    """What is known so far about one part. `rows` are the markers that have a cut."""

    def __init__(self, part: Part, chunks: Sequence[Chunk], scan: bool) -> None:
        self.part, self.scan = part, scan
        self._steps: dict[str, list[Chunk]] = defaultdict(list)
        for chunk in chunks:
            self._steps[chunk.task.step].append(chunk)
        blocks = [chunk.output for chunk in self._steps["markers"]]
        self.columns = {name: np.concatenate([b[name] for b in blocks]) for name in blocks[0]}
        self.rows = np.flatnonzero(self.columns["reason"] == 0)
        self.markers = [part.markers[row] for row in self.rows]
        self.found = Found.of({name: column[self.rows] for name, column in self.columns.items()})
        self.bootstraps = {c.task.args["row"]: c.output["cuts"] for c in self._steps["bootstrap"]}

        maxima = defaultdict(list)
        for chunk in self._steps["null"]:
            maxima[chunk.task.args["row"]].append(chunk.output["maxima"])
        tails = {chunk.task.args["row"]: Tail(**chunk.output) for chunk in self._steps["tail"]}
        self.nulls: dict[int | None, Null] = {}
        for row, pieces in maxima.items():
            search = part.reference if row is None else part.search(row)
            assert search is not None
            self.nulls[row] = Null(search, np.concatenate(pieces), tails.get(row))

    @cached_property
    def tested(self) -> Tested:
        """The first round's tests of every marker, with or without a cut."""
        if self.scan:
            return Tested(*(self.columns[name] for name in ("source", "plain", "permutations")))
        permutations = np.zeros(len(self.part.markers), dtype=np.int64)
        for row, null in self.nulls.items():
            permutations[row] = len(null.maxima)
        source = np.where(permutations, Source.OWN, Source.CHI_SQUARE)
        return Tested(source, np.ones(len(source)), permutations)

    def tails_needed(self) -> Iterator[tuple[int | None, float]]:
        """(marker or None for the shared null, how far its tail must reach)."""
        shares = self.tested.source[self.rows] <= Source.TIED
        for row, null in self.nulls.items():
            observed = self.found.chi_square[shares if row is None else self.rows == row]
            if len(far := observed[null.needs_tail(observed)]):
                yield row, float(far.max())

    @cached_property
    def tests(self) -> Tests:
        """The tests of `rows`, once every round is done."""
        tested, chi_square = self.tested, self.columns["chi_square"]
        log_plain = np.log(tested.plain)
        table = np.array([tested.plain, log_plain, log_plain, tested.permutations])
        at = np.flatnonzero(tested.source == Source.CHI_SQUARE)
        table[1:3, at] = chi_square_log_p(chi_square[at], self.part.design.rules.groups - 1)
        for row, null in self.nulls.items():
            at = np.flatnonzero(tested.source == Source.SHARED) if row is None else np.array([row])
            table[:3, at] = null.tests(chi_square[at])
        if shared := self.nulls.get(None):
            # A tied marker has fewer cuts to choose from, so the untied tail is a bound on its own.
            few = np.rint(tested.plain * (1 + tested.permutations)) <= TAIL_HITS
            at = np.flatnonzero(tested.source == Source.TIED)
            _, log_p, log_effect = shared.tests(chi_square[at])
            table[1, at] = np.minimum(table[1, at], np.where(few[at], log_p, 0))
            table[2, at] = np.minimum(table[2, at], log_effect)
        for chunk in self._steps["finish"]:
            table[:, chunk.task.args["rows"]] = chunk.output["tests"].T
        return Tests(*table[:, self.rows])

    def family_p(self) -> Floats | None:
        """The chance that the best of all markers reaches each of `rows`, if it was asked for."""
        best: dict[int, Floats] = {}
        for chunk in self._steps["family"]:
            first = chunk.task.args["first"]
            best[first] = np.maximum(best.get(first, 0), chunk.output["maxima"])
        if not best:
            return None
        maxima = np.sort(np.concatenate(list(best.values())))
        return (1 + hits(self.found.chi_square, maxima)) / (1 + len(maxima))


def gather(parts: list[Part], done: Sequence[Chunk], scan: bool) -> list[Gathered]:
    """One for each part."""
    chunks: list[list[Chunk]] = [[] for _ in parts]
    for chunk in done:
        chunks[chunk.task.args["part"]].append(chunk)
    return [Gathered(part, own, scan) for part, own in zip(parts, chunks, strict=True)]
