import os
import platform
import re
from pathlib import Path

from benchmarks.pages import regenerate

CPU = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
INTRODUCTION = f"""
# Performance

`make benchmark` regenerates this page, and `python -m benchmarks.speed NAME` one section of it.
Each peer runs beside Survalid on the same machine: {CPU[1] if CPU else platform.machine()},
{os.cpu_count()} cores, Python {platform.python_version()}, and Debian's R with OpenBLAS. Times are
medians with compiled kernels, on one core unless stated. Trust the ratios more than the seconds.

## Targets still missed

The general target is twice the speed of the fastest peer. The tables mark each miss; these are the
kinds, with the widest ratio first.

- [A fixed cut](#one-marker) with a small p, in a few hundred patients. Survalid permutes, where R's
  chi-square p can be many times too small.
- [Figures](#figures-reports-and-exports), except of very large cohorts. matplotlib needs about half
  of R's time, or more, for empty axes.
- [Reading files](#reading-files), and writing CSV. Every number is exact and every cell is checked.
- [Scoring](#scoring-a-cohort) thousands of patients, or against R's bare fitters. Checking the
  identifiers and outcomes costs as much as the statistics.
- [One marker](#one-marker) in 20 patients, or with a p near 1e-9 in a few hundred. maxstat computes
  neither the figures' data nor the tail.
- [Ridge](#every-model-on-many-cohorts) with thousands of both patients and features. Its rotation
  grows as a cube, and fitting without it is no quicker.
- [A one-marker command](#start-up), which must import and load its kernels, and the first job after
  installing, which compiles them.
- [A scan](#scans-for-cut-points) of 5,000 patients sits at the target, against maxstat with no
  permutations and no hazard ratio.
"""

if __name__ == "__main__":
    regenerate("benchmarks.speed", "performance.md", INTRODUCTION)
