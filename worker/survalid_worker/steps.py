"""Claims steps from the database and runs them, until there are none."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, TypeVar

from survalid.analyses.base import Analysis, Chunk
from survalid.analyses.kinds import analysis_type, parse_spec
from survalid.errors import InputError
from survalid.limits import Limits
from survalid.logs import log
from survalid.settings import Settings
from survalid.store import jobs, queue, recovery, results
from survalid.store.cache import DatasetCache, Recent
from survalid.store.database import Database
from survalid.store.errors import DISK_FULL, is_disk_full, is_outage
from survalid.store.queue import Lease, LeaseLost
from survalid.upkeep import every

T = TypeVar("T")

QUICK_SECONDS = 0.25
"""A round that costs no more is over before the queue could share it out."""
STEP_SECONDS = 1.0
"""A planning step starts no further round after this long, so that other jobs get their turns."""


class Stepper:
    """One process's share of the work. Several threads may `drain` at once."""

    def __init__(
        self,
        db: Database,
        settings: Settings,
        wake: Callable[[], None],
        stopping: Callable[[], bool],
        threads: int = 1,
    ) -> None:
        self._db, self._wake, self._stopping = db, wake, stopping
        self._lease_seconds = settings.lease_seconds
        self._limits = Limits()
        self._datasets = DatasetCache(db, settings)
        self._prepared: Recent[Analysis[Any, Any]] = Recent(threads + 2)
        self._held: dict[str, Lease] = {}
        self._wary = threads > 1
        self._alone = threading.Lock()
        # In threads of their own, so that a lease outlasts a compile or a long download.
        every(settings.lease_seconds / 4, self._renew)
        every(2, self._forget)

    def _renew(self) -> None:
        for lease in list(self._held.values()):
            queue.renew(self._db, lease, self._lease_seconds)

    def _forget(self) -> None:
        self._prepared.retain(lambda ids: jobs.unfinished(self._db, ids))
        self._datasets.sweep()

    def drain(self) -> None:
        first = True
        while not self._stopping():
            with self._company():
                lease = queue.claim(self._db, self._lease_seconds, self._prepared.owners())
                if lease is None:
                    return
                if first and lease.task:
                    self._wake()
                first = False
                self._attempt(lease)

    def _company(self) -> AbstractContextManager[Any]:
        # Threads die together. A step's last attempt runs alone, so that only the guilty job fails.
        self._wary = self._wary and recovery.has_suspects(self._db)
        return self._alone if self._wary else nullcontext()

    def _attempt(self, lease: Lease) -> None:
        """Run a step and record how it went."""
        self._held[lease.token] = lease
        try:
            with suppress(LeaseLost):
                self._settle(lease)
        finally:
            del self._held[lease.token]

    def _settle(self, lease: Lease) -> None:
        try:
            self._patiently(lambda: self._run(lease))
        except LeaseLost:
            raise
        except InputError as error:
            message = str(error)
            self._patiently(lambda: queue.fail(self._db, lease, message))
        except Exception as error:
            log("step failed", level=logging.ERROR, error=error, job=lease.job_id)
            cause = _cause(error)
            self._patiently(lambda: queue.give_back(self._db, lease, cause))

    def _patiently(self, work: Callable[[], T]) -> T:
        """Wait out a database that is restarting."""
        while True:
            try:
                return work()
            except Exception as error:
                if not is_outage(error):
                    raise
                if self._stopping():
                    raise LeaseLost from None
            time.sleep(0.5)

    def _run(self, lease: Lease) -> None:
        start = time.monotonic()
        analysis = self._prepared.get(lease.job_id, lambda: self._open(lease.job_id))
        if lease.task is None:
            self._plan(analysis, lease, start)
            return
        output = analysis.run(lease.task)
        seconds = time.monotonic() - start
        if self._patiently(lambda: queue.add_output(self._db, lease, seconds, output)):
            self._preview(analysis, lease.job_id)

    def _plan(self, analysis: Analysis[Any, Any], lease: Lease, start: float) -> None:
        done = queue.finished_chunks(self._db, lease.job_id)
        stored = len(done)
        while tasks := analysis.plan(done):
            # The clock decides only who runs a chunk, and so has no say in the numbers.
            seconds = time.monotonic() - start
            if seconds > STEP_SECONDS or sum(task.seconds for task in tasks) > QUICK_SECONDS:
                estimate = float(analysis.revised_estimate(done))
                queue.add_round(self._db, lease, seconds, tasks, estimate, done[stored:])
                if len(tasks) > 1:
                    self._wake()
                return
            done += [Chunk(task, analysis.run(task)) for task in tasks]
        packed = results.pack(analysis.combine(done), final=True)
        queue.succeed(self._db, lease, time.monotonic() - start, packed)
        log("job succeeded", job=lease.job_id, chunks=len(done))

    def _open(self, job_id: str) -> Analysis[Any, Any]:
        spec = parse_spec(jobs.request(self._db, job_id))
        analysis = analysis_type(spec.kind)(spec, self._datasets.load, self._limits)
        analysis.prepare()
        return analysis

    def _preview(self, analysis: Analysis[Any, Any], job_id: str) -> None:
        if type(analysis).preview is Analysis.preview:
            return
        start = time.monotonic()
        try:
            partial = analysis.preview(queue.finished_chunks(self._db, job_id))
            packed = partial and results.pack(partial, final=False)
            # However large the job grows, previews take at most a twentieth of one worker.
            pause = min(60, max(0.5, 20 * (time.monotonic() - start)))
            queue.add_preview(self._db, job_id, packed, pause)
        except Exception as error:  # It is only for display, so the job goes on.
            log("preview failed", level=logging.WARNING, error=error, job=job_id)


def _cause(error: Exception) -> str:
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, MemoryError):
        return "the worker ran out of memory"
    return f"an internal error ({type(error).__name__}); the worker's log has the details"
