"""The cut-point paper's application: three E2F genes in stage 4S neuroblastoma."""

import numpy as np

import survalid
from benchmarks.cohorts import SHARED
from benchmarks.pages import table
from survalid.cutpoints.pooling import pool
from survalid.survival.kaplan_meier import Z95

# Tables 5 to 7, as (HR, low, high) for Kocak, Oberthuer, SEQC and the three combined.
PAPER = {
    ("E2F1", "median"): [(1.9, 0.61, 5.7), (1.3, 0.30, 6.0), (1.6, 0.50, 5.0), (1.6, 0.80, 3.3)],
    ("E2F1", "naive"): [(6.0, 0.79, 46.5), (4.6, 1.0, 20.8), (5.9, 0.76, 45.4), (5.3, 1.9, 15.0)],
    ("E2F1", "test_based"): [
        (3.8, 0.50, 29.3), (2.6, 0.58, 11.6), (3.7, 0.48, 28.7), (3.1, 1.1, 8.9),
    ],
    ("E2F2", "median"): [(2.0, 0.64, 6.0), (1.4, 0.31, 6.1), (1.0, 0.34, 3.2), (1.4, 0.70, 2.9)],
    ("E2F2", "naive"): [(6.7, 0.87, 51.8), (2.4, 0.54, 10.9), (5.2, 0.68, 40.7), (3.9, 1.4, 10.9)],
    ("E2F2", "test_based"): [
        (4.5, 0.61, 36.2), (1.3, 0.28, 5.7), (3.0, 0.39, 23.3), (2.2, 0.79, 6.3),
    ],
    ("E2F3", "median"): [(3.8, 1.0, 13.7), (6.8, 0.81, 56.2), (3.3, 0.89, 2.5), (3.9, 1.7, 9.1)],
    ("E2F3", "naive"): [(4.8, 1.5, 15.0), (10.0, 1.9, 52.5), (4.9, 1.3, 18.2), (5.7, 2.6, 12.1)],
    ("E2F3", "test_based"): [
        (3.0, 0.97, 9.5), (7.9, 1.5, 41.7), (3.4, 0.91, 12.6), (3.8, 1.8, 8.2),
    ],
}  # fmt: skip


def written(estimate, low, high):
    return f"{estimate:.1f} ({low:.{2 if low < 0.995 else 1}f} to {high:.1f})"


def combined(cohorts):
    """Our pooling of the printed rows. Each SE is from the lower limit, as one upper is wrong."""
    estimate, low, _ = np.log(cohorts).T[:, None]
    return np.exp(pool(estimate, ((estimate - low) / Z95) ** 2).interval[0])


def section():
    path = SHARED / "data" / "seqc_neuroblastoma" / "stage4s_e2f.csv"
    dataset = {"features": str(path), "time": "efs_days", "event": "status"}
    spec = {"kind": "cutpoint", "seed": 1, "dataset": dataset, "permutations": 100_000}
    ours = {row.marker: row.hr for row in survalid.run(spec).markers}
    rows = []
    for (gene, estimate), (*cohorts, together) in PAPER.items():
        seqc = getattr(ours[gene], estimate).model_dump().values()
        cells = seqc, cohorts[-1], combined(cohorts), together
        rows.append([gene, f"`{estimate}`", *(written(*cell) for cell in cells)])
    header = ["Gene", "Estimate", "SEQC, ours", "SEQC, paper", "Pooled, ours", "Pooled, paper"]
    return f"""
## Cut points: the paper's real data

Its Tables 5 to 7 relate three genes to event-free survival in three cohorts of stage 4S
neuroblastoma. We have one, the 48 patients of SEQC (Zhang et al., 2015), and search it with our
defaults and 100,000 permutations. "Pooled, ours" is our DerSimonian-Laird pooling of the paper's
own three rounded rows.

{table(header, rows)}

Our SEQC values are another quantification of the same samples, so patients rank a little
differently, and the cuts of its Table 4 cannot be compared. Equation 3 (`test_based`) is not
reproduced for E2F1 and E2F2: it depends on the smallest group, which the paper does not state. The
paper's upper limit of 2.5 for E2F3 at the median is below its estimate, and so a misprint.

We do not have its Kocak and Oberthuer cohorts, nor the two large ones that its Tables 1 and 2
describe. Its split-half experiment on those is repeated
[above](#cut-points-scans-of-real-cohorts) on four others.
"""
