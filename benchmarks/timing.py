"""Side-by-side timing."""

import os
import re
import statistics
import subprocess
import time
from pathlib import Path


def seconds(work, repeats=3):
    """The median wall time of `work()`, after one run that compiles kernels and fills caches."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def once(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def show(value):
    return f"{value:.2f} s" if value >= 0.2 else f"{1000 * value:.0f} ms"


def peak_megabytes(pid="self"):
    """A process's peak resident memory. `getrusage` would inherit that of its parent."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def rscript(script, *args):
    """The numbers that an R script prints, run on one core."""
    done = subprocess.run(
        ["Rscript", str(script), *map(str, args)],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    return [float(word) for word in done.stdout.split()]


def against(ratio, target):
    """A speed ratio beside its target, for a table."""
    return f"{ratio:,.1f}× (target {target:,}×{'' if ratio >= target else ', **missed**'})"
