"""Drives an analysis to its result on a pool of threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from survalid.analyses.base import Analysis, Chunk, R, S, progress
from survalid.blas import single_threaded_blas


def usable_cores() -> int:
    """Those that this process may run on: on a cluster, far fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def drive(
    analysis: Analysis[S, R],
    *,
    workers: int | None = None,
    on_progress: Callable[[float], None] = lambda _: None,
) -> R:
    """Run every round of `analysis`, by default on all cores."""
    done: list[Chunk] = []
    planned = finished = shown = 0.0
    workers = workers or usable_cores()
    pool = ThreadPoolExecutor(workers)
    try:
        with single_threaded_blas():
            analysis.prepare()
            while tasks := analysis.plan(done):
                planned += sum(task.seconds for task in tasks)
                estimate = analysis.revised_estimate(done)
                # Starting a thread would be a tenth of a small job.
                each = pool.map if min(workers, len(tasks)) > 1 else map
                for task, output in zip(tasks, each(analysis.run, tasks), strict=True):
                    done.append(Chunk(task, output))
                    finished += task.seconds
                    shown = max(shown, progress(finished, planned, estimate))
                    on_progress(shown)
            result = analysis.combine(done)
    finally:
        # An error or Ctrl-C must not wait for the rest of the round.
        pool.shutdown(cancel_futures=True)
    on_progress(1.0)
    return result
