"""Processes for work that would hold the interpreter's lock, and so stall every request."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from survalid.logs import start_logging

T = TypeVar("T")


class HelperDied(Exception):
    """A helper process ended abruptly, as happens when memory runs out."""


class Helpers:
    """A few processes, started when first needed and replaced if one dies."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._pool = self._new_pool()

    def _new_pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self._size, multiprocessing.get_context("spawn"), _initialise)

    def prepare(self, function: Callable[..., object], *args: Any) -> None:
        """Start a process now, so that the first request does not wait for its imports."""
        self._pool.submit(function, *args)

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


def _initialise() -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle.
    start_logging("ERROR")
    threading.Thread(target=follow_parent, daemon=True).start()
