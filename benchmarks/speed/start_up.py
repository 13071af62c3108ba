"""The start of a command, and the first run after installing."""

import tempfile

from benchmarks.pages import table
from benchmarks.speed._jobs import COMMAND, MARKER, PEER, PLAN, SIGNATURE, Shell
from benchmarks.timing import once, rscript, seconds, show


def start_up(shell):
    def within(value, target):
        return f"under {target} s{'' if value < target else ', **missed**'}"

    helps = seconds(lambda: shell.run(COMMAND, "--help"), 5)
    marker = seconds(shell.job(MARKER, (400, 10)))
    report = shell.job(MARKER, (400, 10), "--report", shell.folder / "report.html")
    rows = [
        ["`survalid --help`", show(helps), within(helps, 0.5)],
        ["One marker in 400 patients, file to answer", show(marker), within(marker, 2)],
        ["The same with its HTML report", show(seconds(report)), ""],
    ]
    peer = seconds(lambda: rscript(PEER, "marker", shell.data((400, 10))), 1)
    rows.append(["The cut and its p alone by maxstat, from `Rscript`", show(peer), ""])
    cold = {"NUMBA_CACHE_DIR": str(shell.folder / "kernels")}
    for what, spec in (("cut-point", MARKER), ("validation", SIGNATURE), ("plan", PLAN)):
        took = once(shell.job(spec, (60, 200), **cold))
        rows.append([f"First {what} after installing, which compiles kernels", show(took), ""])
    return table(["Command", "Time", "Target"], rows)


def section():
    with tempfile.TemporaryDirectory() as folder:
        shell = Shell(folder)
        return f"""
## Start-up

Each command is a new process, timed from start to exit. The three first runs share one empty
cache, in the order shown.

{start_up(shell)}
"""
