"""One power curve: the studies simulated for it so far, and what to simulate next."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from survalid.arrays import Floats
from survalid.planning.power import Level, Power, counted_power, pooled_power
from survalid.planning.search import Curve, Search, Trials

# Columns of a table of cohorts x studies. With null statistics from NULLS on, VERDICT is the
# study's own statistic; with none it is 1 if the study validated. NaN is "not measured".
EVENTS, TRUE_SELECTED, C_INDEX, VERDICT, NULLS = range(5)


@dataclass(frozen=True)
class Fixed:
    """The same number of studies at each of some sizes."""

    sizes: list[int]
    studies: int

    def next_round(self, trials: Trials) -> dict[int, int]:
        return {} if trials else dict.fromkeys(self.sizes, self.studies)


@dataclass(frozen=True)
class Track:
    """`tables` holds the finished chunks at each x, which is a size or an effect scale."""

    plan: Search | Fixed
    level: Level
    tables: Mapping[int, list[Floats]] = field(default_factory=dict)

    @cached_property
    def trials(self) -> dict[int, Power]:
        """The power at each x, in ascending order."""
        return {x: self._power(np.concatenate(self.tables[x])) for x in sorted(self.tables)}

    @cached_property
    def curve(self) -> Curve | None:
        """What a search has fitted."""
        return self.plan.fit(self.trials) if isinstance(self.plan, Search) and self.tables else None

    def answer(self, shift: float = 0.0) -> int | None:
        """The least x at which a search reaches its target, were it later by `shift` in log x."""
        if not isinstance(self.plan, Search) or self.curve is None:
            return None
        return self.plan.answer(self.curve, shift)

    def next_round(self) -> dict[int, int]:
        """The studies to add at each x."""
        return self.plan.next_round(self.trials)

    def cohorts(self, x: int) -> int:
        """How many cohorts have been drawn at x."""
        return sum(map(len, self.tables.get(x, [])))

    def mean(self, x: int, column: int) -> float | None:
        """A column's mean over the studies at x that measured it."""
        values = np.concatenate(self.tables[x])[..., column]
        measured = values[~np.isnan(values)]
        return float(measured.mean()) if len(measured) else None

    def smoothed(self, x: int, column: int) -> float | None:
        """A column's mean at any x, along a line through the trials near it."""
        known = {at: mean for at in self.tables if (mean := self.mean(at, column)) is not None}
        if len(known) < 2:
            return next(iter(known.values()), None)
        at = np.array(list(known))
        weight = np.sqrt([self.trials[each].studies for each in known])
        weight /= 1 + (np.log(at / x) / 0.15) ** 2
        means = list(known.values())
        line = np.polynomial.polynomial.polyfit(at - x, means, 1, w=weight)
        return float(np.clip(line[0], min(means), max(means)))

    def _power(self, table: Floats) -> Power:
        if table.shape[2] == NULLS:
            return counted_power(np.nan_to_num(table[..., VERDICT]))
        return pooled_power(table[..., VERDICT], table[..., NULLS:], self.level)
