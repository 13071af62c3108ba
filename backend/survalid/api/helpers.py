"""Processes for work that would hold the interpreter's lock, and so stall every request."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pkgutil import resolve_name
from typing import Any, TypeVar

from survalid.logs import start_logging

T = TypeVar("T")


class HelperDied(Exception):
    """A helper process ended abruptly, as happens when memory runs out."""


class Helpers:
    """A few processes, started when first needed and replaced if one dies.

    Each imports `needs` before it takes any work, so none is held up that another could do.
    """

    def __init__(self, size: int, needs: Sequence[str]) -> None:
        spawn = multiprocessing.get_context("spawn")
        self._new_pool = partial(ProcessPoolExecutor, size, spawn, _initialise, (needs,))
        self._pool = self._new_pool()

    def start(self) -> None:
        """Start a process now, so that the first request does not wait for its imports."""
        self._pool.submit(os.getpid)

    async def run(self, function: Callable[..., T], *args: Any) -> T:
        # A death breaks the whole pool, so the work gets a second try in case another's caused it.
        for _ in range(2):
            pool = self._pool
            try:
                return await asyncio.wrap_future(pool.submit(function, *args))
            except BrokenProcessPool:
                if self._pool is pool:
                    self._pool = self._new_pool()
        raise HelperDied

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _initialise(needs: Sequence[str]) -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle.
    start_logging("ERROR")
    threading.Thread(target=follow_parent, daemon=True).start()
    for name in needs:
        resolve_name(name)
