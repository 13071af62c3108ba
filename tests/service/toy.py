"""Survalid with one more kind of job, which a test can hold up or break at will.

Run as a program, this is the `survalid` command. SURVALID_PRETEND_VERSION sets its release.
"""

import os
import signal
import sys
import time
from pathlib import Path
from typing import Literal

import survalid.version

survalid.version.VERSION = os.environ.get("SURVALID_PRETEND_VERSION", survalid.version.VERSION)

import numpy as np  # noqa: E402

from survalid.analyses import kinds  # noqa: E402
from survalid.analyses.base import Analysis, Result, Spec, Task  # noqa: E402
from survalid.datasets.ref import DatasetRef  # noqa: E402
from survalid.errors import InputError  # noqa: E402

PROGRAM = [sys.executable, __file__]
SECRET = "PATIENT-0042"


class ToySpec(Spec):
    kind: Literal["toy"] = "toy"
    dataset: DatasetRef | None = None
    chunks: int = 4
    seconds: float = 0
    quick_rounds: int = 0
    """So many rounds are said to cost nothing, so that the planning step runs them itself."""
    gate: str | None = None
    """A folder. The second round's chunks each leave a file there, then wait for one named open."""
    fault: Literal["raise", "crash", "refuse", "busy"] | None = None


class ToyResult(Result):
    spec: ToySpec
    draws: list[float]


class Toy(Analysis):
    """Two rounds, the second of which depends on every output of the first, in order."""

    spec_type, result_type, cheaper = ToySpec, ToyResult, "fewer chunks"

    def __init__(self, spec, load, limits):
        super().__init__(spec, load, limits)
        self.data = spec.dataset and load(spec.dataset)

    def estimate(self):
        return 2 * self.spec.chunks * (self.spec.seconds or 0.1)

    def prepare(self):
        self.offset = float(np.nansum(self.data.values)) if self.data else 0.0
        if self.spec.fault == "busy":  # As a compile does, this runs Python code for a long time.
            end = time.monotonic() + 3
            while time.monotonic() < end:
                pass

    def plan(self, done):
        carried = sum(rank * float(chunk.output["draw"]) for rank, chunk in enumerate(done, 1))
        indexes = range(len(done), min(len(done) + self.spec.chunks, 2 * self.spec.chunks))
        quick = len(done) < self.spec.quick_rounds * self.spec.chunks
        seconds = 0 if quick else self.spec.seconds or 0.1
        return [
            Task(step="draw", seconds=seconds, args={"index": index, "carried": carried})
            for index in indexes
        ]

    def run(self, task):
        spec, index = self.spec, task.args["index"]
        if spec.gate and index >= spec.chunks:
            Path(spec.gate, f"{os.getpid()}-{time.monotonic_ns()}-{index}").touch()
            while not Path(spec.gate, "open").exists():
                time.sleep(0.02)
        if index == spec.chunks and spec.fault == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        if index == spec.chunks and spec.fault == "raise":
            raise KeyError(SECRET)
        if index == spec.chunks and spec.fault == "refuse":
            raise InputError("Too few events")
        time.sleep(spec.seconds)
        draw = np.random.default_rng([spec.seed, index]).random()
        return {"draw": np.array(draw + task.args["carried"] + self.offset)}

    def combine(self, done):
        return ToyResult(spec=self.spec, draws=[float(chunk.output["draw"]) for chunk in done])

    preview = combine


def undisturbed(spec):
    """The draws that a spec without a dataset must give, from a run with no service at all."""
    from survalid.runner.pool import drive

    calm = ToySpec(seed=spec["seed"], chunks=spec.get("chunks", 4))
    return drive(Toy(calm, None, None), workers=1).draws


if __name__ in ("__main__", "__mp_main__"):
    kinds.KINDS["toy"] = f"{__name__}:Toy"
if __name__ == "__main__":
    from survalid.cli.main import main

    main()
