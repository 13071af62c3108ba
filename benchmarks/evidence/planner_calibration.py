"""Does a plan made from a small pilot predict the power of real patients from the same cohort?"""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.cohorts import frames
from benchmarks.pages import table
from benchmarks.plans import open_plan, plan
from survalid.blas import single_threaded_blas
from survalid.datasets.frames import from_frames
from survalid.planning.pilot import read_pilot
from survalid.planning.search import Search
from survalid.planning.studies import DRAWS, Truth, simulate
from survalid.planning.track import Fixed, Track
from survalid.signatures.features import empty_tiles

COHORTS = ["rosenwald2002", "scanb_gse96058", "lenz2008_rchop", "nki_vandevijver"]
LEVELS = [0.5, 0.8]
PATIENTS, TRIPLES, STUDIES = 150, 16, 400
DESIGN = {
    "baseline": {"median": "4 years"},
    "accrual": "2 years",
    "follow_up": "3 years",
    "validation": {"permutations": 100},
    "sizes": [PATIENTS],
    "studies": STUDIES,
}


class RealPatients:
    """Studies of the cohort's own patients, drawn without replacement."""

    def __init__(self, values):
        pilot = read_pilot(values.__getitem__, len(values), np.arange(values.shape[1]))
        self.centre, self.scale, self.tiles = pilot.centre, pilot.scale, np.nan_to_num(pilot.tiles)
        self.design = open_plan(DESIGN | {"synthetic": {"features": 1}, "effects": {}}).designs[0]

    def draw(self, patients, prognostic, rng):
        chosen = rng.choice(self.tiles.shape[1], patients, replace=False)
        return self.tiles.take(chosen, 1, empty_tiles(len(self.tiles), patients), "clip")

    def studies(self, genes, effect, count, *key):
        truth = Truth(genes, np.full(3, effect))
        cohorts = range(-(-count // DRAWS))
        return np.array(
            [simulate(self, truth, [self.design], PATIENTS, (*key, i))[0] for i in cohorts]
        )

    def effect_for(self, power):
        """The log hazard ratio at which random triples have about this power."""
        search, tables = Search(0.05, power, 10, 200, 50, 0.05), {}
        while wanted := (track := Track(search, self.design.level, tables)).next_round():
            for x, count in wanted.items():
                done = self.studies(None, x / 100, count, 1, x, track.cohorts(x))
                tables.setdefault(x, []).append(done)
        return track.answer() / 100

    def power(self, genes, effect, seed):
        tables = {PATIENTS: [self.studies(genes, effect, STUDIES, seed)]}
        return Track(Fixed([], 0), self.design.level, tables).trials[PATIENTS].estimate


def cases(name, level):
    """Rows of (real power, planned, its range's ends, the multiplier's, the pilot's size)."""
    single_threaded_blas()
    expression, rows = frames(name)[0], []
    real = RealPatients(expression.to_numpy().T)
    rng = np.random.default_rng([COHORTS.index(name), LEVELS.index(level), 2])
    effect = real.effect_for(level)
    for size in [50, 120] * (TRIPLES // 2):
        pilot = expression.iloc[rng.choice(len(expression), size, replace=False)]
        genes = rng.choice(np.flatnonzero(pilot.nunique() > 1), 3, replace=False)
        seed, dataset = int(rng.integers(2**31)), from_frames(pilot)
        spec = DESIGN | {"seed": seed, "effects": dict.fromkeys(pilot.columns[genes], effect)}
        point = plan(spec, dataset).curve[0]
        papers = {"generator": "multiplier", "pilot_uncertainty": None, "studies": STUDIES // 4}
        multiplier = plan(spec | papers, dataset).curve[0].power.estimate
        planned = point.power.estimate, point.pilot_range.low, point.pilot_range.high
        rows.append([real.power(genes, effect, seed), *planned, multiplier, size])
    return np.array(rows)


def summary(label, rows):
    real, planned, low, high, multiplier, _ = rows.T
    error = planned - real
    return [
        label,
        len(rows),
        f"{real.mean():.2f}",
        f"{error.mean():+.3f} ± {2 * error.std(ddof=1) / np.sqrt(len(rows)):.3f}",
        f"{np.sqrt(np.mean(error**2)):.3f}",
        f"{np.mean((low <= real) & (real <= high)):.0%}",
        f"{np.mean(high - low):.2f}",
        f"{np.mean(multiplier - real):+.3f}",
    ]


def section():
    with ProcessPoolExecutor() as pool:
        started = {name: [pool.submit(cases, name, level) for level in LEVELS] for name in COHORTS}
        found = {name: [each.result() for each in levels] for name, levels in started.items()}
    everything = np.vstack([rows for levels in found.values() for rows in levels])
    rows = [summary(name, rows) for name, levels in found.items() for rows in levels]
    rows += [summary(f"{name}, both", np.vstack(levels)) for name, levels in found.items()]
    rows += [summary(f"pilots of {n}", everything[everything[:, -1] == n]) for n in (50, 120)]
    rows.append(summary("**all**", everything))
    header = ["Cohort", "Cases", "Real power", "Mean error", "RMS error", "80% range covers"]
    return f"""
## Planned power against real patients

Each case picks three genes at random and gives them one hazard ratio, set so that the real power
averages about 0.5 or 0.8. The real power comes from {STUDIES} studies of {PATIENTS} of the cohort's
own patients with simulated outcomes. The plan sees only a pilot of 50 or 120 of them, and uses the
default generator with {STUDIES} studies. Errors are planned less real, and the RMS includes about
0.035 of simulation error. The targets are a mean error within 0.05 on each cohort, coverage of
72% to 92% overall, and if possible an RMS under 0.10.

The range includes a [constant](methods/planning.md#the-pilot-range) that was fitted to 192 other
cases. These cases are new, but their cohorts are the same four.

{table([*header, "Its width", "`multiplier` error"], rows)}
"""
