"""What the routes of one app share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request

from survalid.api.helpers import Helpers
from survalid.api.watch import Watcher
from survalid.limits import Limits
from survalid.settings import Settings
from survalid.store.cache import DatasetCache
from survalid.store.database import Database

PREFIX = "/api/v1"

T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    settings: Settings
    limits: Limits
    db: Database
    wake: Callable[[], None]
    owner_token: str | None
    """None when the server has accounts."""
    datasets: DatasetCache
    watcher: Watcher
    readers: Helpers
    painters: Helpers
    slow_lane: CapacityLimiter

    async def slowly(self, work: Callable[[], T]) -> T:
        """Run work on a dataset in one of a few threads, leaving the rest for quick calls."""
        return await to_thread.run_sync(work, limiter=self.slow_lane)


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Ctx = Annotated[Context, Depends(_context)]
