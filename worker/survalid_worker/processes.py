"""`survalid worker`: a process for each core, so that a chunk that crashes harms no other.

Each is a Celery worker of its own, which takes a message only when it has nothing to do. Celery's
prefork pool hands messages out from a parent, and could leave a process idle beside waiting work.
"""

import ctypes
import logging
import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.process import BaseProcess
from typing import Any

from celery import Celery

from survalid.logs import log
from survalid.settings import Settings
from survalid.store.database import Database
from survalid.upkeep import every
from survalid_worker import parts, warm_up
from survalid_worker.broker import Waker
from survalid_worker.steps import Stepper


class Supervisor:
    """It has no threads and no connections, so it can fork safely at any time."""

    def __init__(self, app: Celery, settings: Settings) -> None:
        self._app, self._settings, self._pid = app, settings, os.getpid()
        # Shared with the children, and free of locks that a killed one could leave held.
        self._stop = multiprocessing.RawValue(ctypes.c_bool, False)
        self._busy = multiprocessing.RawArray(ctypes.c_bool, parts.size(settings))

    def run(self) -> None:
        """Work until SIGTERM or Ctrl-C, and then finish the running chunks."""

        def stop(*_: Any) -> None:
            self._stop.value = True

        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, stop)
        if self._settings.warm_up:
            warm_up.import_analyses()  # Once, for the children to share.
        roles: list[Callable[[], None]] = [self._keep_house]
        roles += [partial(self._compute, index) for index in range(len(self._busy))]
        children = [_fork(role) for role in roles]
        log("worker started", concurrency=len(self._busy))
        while not self._stop.value:
            for index, child in enumerate(children):
                if not child.is_alive() and not self._stop.value:
                    log("process died", level=logging.ERROR, status=child.exitcode)
                    children[index] = _fork(roles[index])
            time.sleep(0.5)
        log("worker stopping")
        for child in children:
            child.join()

    def _stopping(self) -> bool:
        return self._stop.value or os.getppid() != self._pid

    def _keep_house(self) -> None:
        db = Database(self._settings.database)
        with parts.chores(self._app, db, self._settings, idle=lambda: not all(self._busy)):
            while not self._stopping():
                time.sleep(0.2)

    def _compute(self, index: int) -> None:
        os.nice(5)  # An API on the same machine stays quick.
        self._busy[index] = False
        db = Database(self._settings.database)
        stepper = Stepper(db, self._settings, Waker(self._app), self._stopping)

        def work() -> None:
            self._busy[index] = True
            try:
                stepper.drain()
            finally:
                self._busy[index] = False

        def leave() -> None:
            # Nothing is lost with a message, so there is no need to part with the broker politely.
            if self._stopping() and not self._busy[index]:
                os._exit(0)

        every(0.2, leave)
        parts.consumer(self._app, "solo", 1, work).start()


def _fork(role: Callable[[], None]) -> BaseProcess:
    process = multiprocessing.get_context("fork").Process(target=role)
    process.start()
    return process
