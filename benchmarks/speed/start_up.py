"""The start of a command, and the first run after installing."""

import sys
import tempfile
from pathlib import Path

from benchmarks.pages import table
from benchmarks.speed._jobs import COMMAND, MARKER, PLAN, SIGNATURE, Shell
from benchmarks.timing import against, once, rscript, seconds, show

SHAPE = (400, 10)
# Started and ended as quickly as the command is.
FLOOR = """
import gc, os
gc.disable()
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numba, scipy.special, typer
from pydantic import BaseModel, TypeAdapter
os._exit(0)
"""


def within(value, target):
    return f"under {target} s{'' if value < target else ', **missed**'}"


def warm(shell):
    helps = seconds(lambda: shell.run(COMMAND, "--help"), 5)
    marker = seconds(shell.job(MARKER, SHAPE), 5)
    report = seconds(shell.job(MARKER, SHAPE, "--report", shell.folder / "report.html"))
    peer = seconds(lambda: rscript(Path(__file__).with_suffix(".R"), shell.data(SHAPE)))
    floor = seconds(lambda: shell.run(sys.executable, "-c", FLOOR), 5)
    return [
        ["`survalid --help`", show(helps), within(helps, 0.5)],
        [f"One marker in {SHAPE[0]} patients, file to answer", show(marker), within(marker, 2)],
        ["The same with its HTML report", show(report), ""],
        [
            "The cut and its p alone, by maxstat from `Rscript`",
            show(peer),
            against(peer / marker, 2),
        ],
        ["The floor: importing NumPy, numba, SciPy, Pydantic and Typer", show(floor), ""],
    ]


def cold(shell):
    cache = str(shell.folder / "kernels")
    for what, spec in (("cut-point", MARKER), ("validation", SIGNATURE), ("plan", PLAN)):
        took = once(shell.job(spec, (60, 200), NUMBA_CACHE_DIR=cache))
        yield [f"First {what} after installing, which compiles kernels", show(took), ""]


def section():
    with tempfile.TemporaryDirectory() as folder:
        shell = Shell(folder)
        rows = [*warm(shell), *cold(shell)]
    return f"""
## Start-up

Each command is a new process, timed from start to exit. Both Survalid and maxstat use 10,000
permutations. Survalid also gives four hazard ratios with 500 bootstrap searches, and follows this
marker's p further into the tail. No command can be quicker than the floor, which loads no kernel
and reads no file. The three first runs share one empty cache, in the order shown.

{table(["Command", "Time", "Target"], rows)}
"""
