"""Frees expired leases and replaces lost messages. Every worker runs one."""

import time
from collections.abc import Callable

from survalid.settings import Settings
from survalid.store import datasets, queue, recovery
from survalid.store.database import Database


class Reconciler:
    def __init__(
        self, db: Database, settings: Settings, wake: Callable[[], None], idle: Callable[[], bool]
    ) -> None:
        self._db, self._wake, self._idle = db, wake, idle
        self._lease_seconds = settings.lease_seconds
        self._alive = settings.folder() / "worker.alive"
        self._trusted_from = 0.0

    def reconcile(self) -> None:
        try:
            if time.monotonic() >= self._trusted_from:
                recovery.free_leases(self._db)
            recovery.restart_outdated(self._db)
            if self._idle() and queue.has_work(self._db):
                self._wake()
        except Exception:
            # Nobody could renew a lease while the database was away: let them do so first.
            self._trusted_from = time.monotonic() + self._lease_seconds
            raise

    def tidy(self) -> None:
        datasets.discard_abandoned(self._db, 3600)
        self._alive.touch()  # For a container's health check: the database answered.
