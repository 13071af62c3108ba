"""What both kinds of worker are made of: a Celery consumer that runs steps, and the chores."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from celery import Celery

from survalid.blas import single_threaded_blas
from survalid.runner.pool import usable_cores
from survalid.settings import Settings
from survalid.store.database import Database
from survalid.upkeep import every
from survalid_worker import deliveries, warm_up
from survalid_worker.broker import TASK, Waker
from survalid_worker.reconciler import Reconciler


def size(settings: Settings) -> int:
    """How many chunks to run at once."""
    return settings.concurrency or usable_cores()


def consumer(app: Celery, pool: str, concurrency: int, work: Callable[[], None]) -> Any:
    """A Celery worker, not yet started, that calls `work` for each message."""
    single_threaded_blas()
    app.task(name=TASK, shared=False)(work)
    # Workers have nothing to tell each other: the database is their only meeting place.
    alone = {"without_mingle": True, "without_gossip": True, "without_heartbeat": True}
    return app.WorkController(pool_cls=pool, concurrency=concurrency, use_eventloop=False, **alone)


@contextmanager
def chores(
    app: Celery, db: Database, settings: Settings, idle: Callable[[], bool]
) -> Iterator[None]:
    """Reconcile, send webhooks and compile kernels in the background."""
    reconciler = Reconciler(db, settings, Waker(app), idle)

    def send_webhooks() -> None:
        deliveries.send_due(db, settings.webhook_hosts)

    stops = [every(1, reconciler.reconcile), every(5, reconciler.tidy), every(1, send_webhooks)]
    if settings.warm_up:
        stops.append(warm_up.start(settings))
    try:
        yield
    finally:
        for stop in stops:
            stop()
