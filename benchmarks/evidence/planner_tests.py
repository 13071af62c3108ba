"""The planner's own statistics: the nested test's level, the pooled null, and stated errors."""

import numpy as np

from benchmarks.pages import table
from benchmarks.plans import BLOCKS, FOLLOW_UP, SCHEMES, every_scheme, plan, shown

DESIGN = BLOCKS | {"follow_up": FOLLOW_UP["30%"]}
SMALL = DESIGN | {
    "synthetic": {"features": 50},
    "effects": {"G1": 0.6},
    "model": {"top": 1},
    "validation": {"folds": 5, "permutations": 100},
}


def nested_level():
    rows = []
    for sides in (1, 2):
        spec = DESIGN | every_scheme(permutations=99, sides=sides)
        result = plan(spec | {"effects": {}, "null": "nested", "sizes": [100], "studies": 1000})
        rows.append([sides, *(shown(each.curve[0].power) for each in result.scenarios)])
    return table(["Sides", *SCHEMES], rows)


def pooled_beside_nested():
    test = {"permutations": 100}
    rare = {"effects": {"G1": 1.5}, "baseline": {"hazard": 0.03, "per": "year"}, "sizes": [100]}
    settings = {
        "10-fold, two-sided, 30% censored": {"validation": test | {"sides": 2}},
        "10-fold, one-sided, 50% censored": {"validation": test, "follow_up": FOLLOW_UP["50%"]},
        "2-fold, one-sided": {"validation": test | {"folds": 2}},
        "Leave-one-out, N = 60": SMALL | {"validation": test | {"scheme": "loo"}, "sizes": [60]},
        "Few events": SMALL | rare,
        "Continuous score, α = 0.01": {
            "model": {"cut": "continuous"},
            "validation": {"folds": 5, "permutations": 199, "alpha": 0.01},
        },
    }
    rows = []
    for label, changes in settings.items():
        pooled, nested = (
            plan(DESIGN | changes | {"null": null, "studies": 1000}).curve[0]
            for null in ("pooled", "nested")
        )
        gap = pooled.power.estimate - nested.power.estimate
        rows.append(
            [label, round(pooled.events), shown(pooled.power), shown(nested.power), f"{gap:+.3f}"]
        )
    return table(["Setting", "Events", "Pooled", "Nested", "Difference"], rows)


def search_error(searches=20):
    search = {name: value for name, value in SMALL.items() if name != "sizes"}
    found = [plan(search | {"seed": seed}) for seed in range(searches)]
    n = np.array([result.n for result in found])
    sizes = sorted({int(n.min()) - 2, round(n.mean()), int(n.max()) + 2})
    truth = plan(SMALL | {"sizes": sizes, "studies": 20_000, "seed": searches}).curve
    power = [point.power.estimate for point in truth]
    error, exact = np.interp(n, sizes, power) - 0.8, round(np.interp(0.8, power, sizes))
    covered = np.mean([result.n_range.low <= exact <= result.n_range.high for result in found])
    points = [plan(SMALL | {"sizes": sizes[1:2], "studies": 200, "seed": s}) for s in range(200)]
    intervals = [result.curve[0].power for result in points]
    inside = np.mean([each.low <= power[1] <= each.high for each in intervals])
    return f"""\
Over {searches} searches for 80% power with different seeds, N ran from {n.min()} to {n.max()}.
The true power at those N, from 20,000 studies at each of three sizes, was off the target by
{error.mean():+.3f} on average, with an SD of {error.std(ddof=1):.3f}, and by at most
{np.abs(error).max():.3f}. `n_range` held the true N of {exact} in {covered:.0%} of the searches.
The 95% interval from 200 studies held the true power in {inside:.0%} of 200 runs."""


def section():
    return f"""
## The planner's tests and errors

Rejections at α = 0.05 with no effect, when each of 1,000 studies of 100 patients runs its own 99
permutations, on the paper's block design with 30% censoring:

{nested_level()}

The pooled null beside the nested test on the same 1,000 studies. The target is 0.03.

{pooled_beside_nested()}

{search_error()}
"""
