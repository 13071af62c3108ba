"""A Celery worker: threads inside the laptop's server, or processes under `survalid worker`."""

import ctypes
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery import Celery, signals
from celery.worker import state

from survalid.blas import single_threaded_blas
from survalid.logs import log
from survalid.settings import Settings
from survalid.store.database import Database
from survalid.upkeep import every
from survalid_worker import deliveries, warm_up
from survalid_worker.broker import TASK, Waker
from survalid_worker.reconciler import Reconciler
from survalid_worker.steps import Stepper


class Worker:
    def __init__(self, app: Celery, db: Database, settings: Settings) -> None:
        self._app, self._db, self._settings = app, db, settings
        self._size = settings.concurrency or _cores()
        # Shared with forked processes, and free of locks that a killed one could leave held.
        self._stopping = multiprocessing.RawValue(ctypes.c_bool, False)
        self._stepper: Stepper

        @app.task(name=TASK, shared=False)  # type: ignore[untyped-decorator]
        def work() -> None:
            self._stepper.drain()

    def _start_stepper(self, db: Database, threads: int) -> None:
        single_threaded_blas()
        self._stepper = Stepper(
            db, self._settings, Waker(self._app), lambda: self._stopping.value, threads
        )

    @contextmanager
    def _chores(self) -> Iterator[None]:
        db, settings = self._db, self._settings
        reconciler = Reconciler(
            db, settings, Waker(self._app), lambda: len(state.active_requests) < self._size
        )

        def send_webhooks() -> None:
            deliveries.send_due(db, settings.webhook_hosts)

        stops = [every(1, reconciler.reconcile), every(5, reconciler.tidy), every(1, send_webhooks)]
        if settings.warm_up:
            stops.append(warm_up.start(settings))
        log("worker started", concurrency=self._size)
        try:
            yield
        finally:
            for stop in stops:
                stop()
            log("worker stopped")

    @contextmanager
    def in_threads(self) -> Iterator[None]:
        """Work in the background of this process. Leaving waits for the running chunks."""
        self._start_stepper(self._db, self._size)
        controller = self._app.WorkController(
            pool_cls="threads", concurrency=self._size, use_eventloop=False, **_SOLITARY
        )
        threading.Thread(target=controller.start, name="celery", daemon=True).start()
        with self._chores():
            try:
                yield
            finally:
                self._stopping.value = True
                controller.stop()

    def in_processes(self) -> None:
        """Work until SIGTERM or Ctrl-C. A chunk that crashes takes only its own process with it."""

        def after_fork(**_: Any) -> None:
            os.nice(5)  # An API on the same machine stays quick.
            self._start_stepper(Database(self._db.url), threads=1)

        def stop(*_: Any) -> None:
            self._stopping.value = True
            state.should_stop = 0
            log("worker stopping")

        signals.worker_process_init.connect(after_fork, weak=False)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, stop)
        if self._settings.warm_up:
            warm_up.import_analyses()
        controller = self._app.WorkController(
            pool_cls="prefork", concurrency=self._size, **_SOLITARY
        )
        with self._chores():
            controller.start()


# Workers have nothing to tell each other: the database is their only meeting place.
_SOLITARY = {"without_mingle": True, "without_gossip": True, "without_heartbeat": True}


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
