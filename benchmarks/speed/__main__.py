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

| Where | Why |
| --- | --- |
| [A fixed cut](#one-marker) with a small p, in a few hundred patients | Survalid permutes, where R's chi-square p can be many times too small |
| [Figures](#figures-reports-and-exports) of up to 5,000 patients | matplotlib needs more than half of R's time for empty axes |
| [Reading files](#reading-files), and writing CSV | Every number is exact and every cell checked, with library parsers |
| [Scoring](#scoring-a-cohort) thousands of patients, or against R's bare fitters | Checking identifiers and outcomes costs as much as the statistics |
| [One marker](#one-marker) in 20 patients, or with a p near 1e-9 in a few hundred | The figures' data and the tail, which maxstat does not compute |
| [Ridge](#every-model-on-many-cohorts) with thousands of both patients and features | Its rotation grows as a cube, and fitting without it is no quicker |
| [A one-marker command](#start-up), and the first job | Importing and loading kernels; compiling them once |
"""

if __name__ == "__main__":
    regenerate("benchmarks.speed", "performance.md", INTRODUCTION)
