"""Real cohorts against R's survival 3.5 and maxstat."""

import numpy as np
import pytest
from scipy.stats import norm

import survalid

FILES = {
    "MGE": ("classics/dlbcl.csv", "time", "cens"),
    "EF": ("classics/hohnloser.csv", "month", "cens"),
    "DEPDC1": ("classics/myeloma.csv", "time", "event"),
    "pnodes": ("classics/gbsg2.csv", "time", "cens"),
    "E2F1": ("seqc_neuroblastoma/stage4s_e2f.csv", "efs_days", "status"),
}


def cut(shared, marker, **fields):
    name, time, event = FILES[marker]
    data = {"features": str(shared / "data" / name), "time": time, "event": event, "event_value": 1}
    spec = {"kind": "cutpoint", "seed": 1, "dataset": data, "markers": [marker], "bootstraps": 0}
    return survalid.run(spec | fields).markers[0]


# survdiff at every cut, coxph at the best, and p from 200,000 permutations.
@pytest.mark.parametrize(
    ("marker", "counts", "value", "statistics", "p", "ratios"),
    [
        ("MGE", (40, 22, 30), 0.1506316, (8.03501, -2.34737, 1.02631), 0.054, (0.20, 0.14)),
        ("EF", (94, 28, 52), 39, (12.63863, -1.59559, 0.49570), 0.0087, (0.31, 0.27)),
        ("DEPDC1", (256, 70, 162), 279.8, (19.33843, 1.01990, 0.24198), 0.0011, (2.14, 2.21)),
        ("pnodes", (686, 299, 583), 9, (69.74866, 1.08753, 0.13655), 1e-9, (2.8, 1.87)),
        ("E2F1", (48, 12, 15), 12.93, (3.68815, 1.76765, 1.04476), 0.35, (2.35, 2.64)),
    ],
)
def test_the_classic_markers(shared, marker, counts, value, statistics, p, ratios):
    row = cut(shared, marker, permutations=200_000)
    naive = row.hr.naive
    se = np.log(naive.high / naive.estimate) / norm.ppf(0.975)
    assert (row.patients, row.events, row.n_low) == counts
    assert row.cut == pytest.approx(value, abs=5e-8)
    assert (row.chi_square, np.log(naive.estimate), se) == pytest.approx(statistics, abs=1e-5)
    # Both sides carry simulation error, and the reference is rounded to two digits.
    assert row.p == pytest.approx(p, abs=4 * np.sqrt(p / 100_000) + 0.015 * p)
    assert row.p_is_bound == (p == 1e-9)
    assert row.hr.adjusted.estimate == pytest.approx(ratios[0], rel=0.025)
    assert row.hr.test_based.estimate == pytest.approx(ratios[1], rel=0.025)


def test_maxstats_statistic(shared):
    row = cut(shared, "MGE", statistic="maxstat", min_group={"share": 0.1, "patients": 1})
    assert (row.cut, np.sqrt(row.chi_square)) == pytest.approx((0.1860526, 3.177222), abs=1e-6)
