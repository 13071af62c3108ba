"""The worker inside `survalid serve`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from celery import Celery
from celery.worker import state

from survalid.settings import Settings
from survalid.store.database import Database
from survalid_worker import parts
from survalid_worker.broker import Waker
from survalid_worker.steps import Stepper


@contextmanager
def working(app: Celery, db: Database, settings: Settings) -> Iterator[None]:
    """Work in the background of this process. Leaving waits for the running chunks."""
    size, stopping = parts.size(settings), threading.Event()
    stepper = Stepper(db, settings, Waker(app), stopping.is_set, size)

    def work() -> None:
        stepper.drain()

    consumer = parts.consumer(app, "threads", size, work)
    threading.Thread(target=consumer.start, name="celery", daemon=True).start()
    with parts.chores(app, db, settings, idle=lambda: len(state.active_requests) < size):
        try:
            yield
        finally:
            stopping.set()
            consumer.stop()
