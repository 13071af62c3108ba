"""Tells every open stream of changes to its job, at the cost of one query for them all."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from anyio import to_thread
from sqlalchemy.exc import SQLAlchemyError

from survalid.store import jobs
from survalid.store.database import Database
from survalid.store.models import Job

SHORTEST_PAUSE, LONGEST_PAUSE = 0.005, 0.2


@dataclass(eq=False)
class Watch:
    """The latest state of a job; None once it is deleted or the server is stopping."""

    job: Job | None
    changed: asyncio.Event = field(default_factory=asyncio.Event)


class Watcher:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._watches: set[Watch] = set()
        self._opened, self._opened_at = asyncio.Event(), 0.0
        self.closing = False
        """Set to end every stream, since an open one would hold up the shutdown."""

    def __len__(self) -> int:
        return len(self._watches)

    @contextmanager
    def watching(self, job: Job) -> Iterator[Watch]:
        watch = Watch(job)
        self._watches.add(watch)
        self._opened_at = time.monotonic()
        self._opened.set()
        try:
            yield watch
        finally:
            self._watches.remove(watch)

    async def run(self) -> None:
        while True:
            await self._pause()
            seen = {watch: watch.job for watch in self._watches if watch.job}
            try:
                news = await to_thread.run_sync(self._news, list(seen.values())) if seen else {}
            except SQLAlchemyError:
                continue  # Streams stay open while the database restarts.
            for watch, job in seen.items():
                if job.id in news:
                    watch.job = news[job.id]
                    watch.changed.set()

    async def _pause(self) -> None:
        """Wait a tenth of the newest stream's age, so that a quick job's end is seen at once."""
        self._opened.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(
                min((time.monotonic() - self._opened_at) / 10, LONGEST_PAUSE)
            ):
                await self._opened.wait()
        await asyncio.sleep(SHORTEST_PAUSE)

    def _news(self, seen: list[Job]) -> dict[str, Job | None]:
        latest = {} if self.closing else jobs.revisions(self._db, {job.id for job in seen})
        stale = {job.id for job in seen if latest.get(job.id) != job.revision}
        changed = jobs.several(self._db, alive) if (alive := stale & latest.keys()) else []
        return dict.fromkeys(stale) | {job.id: job for job in changed}
