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
"""

if __name__ == "__main__":
    regenerate("benchmarks.speed", "performance.md", INTRODUCTION)
