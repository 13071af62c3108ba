"""Processes for work that would hold the interpreter's lock, and so stall every request."""

import asyncio
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pkgutil import resolve_name
from typing import Any, TypeVar

from survalid.logs import start_logging

T = TypeVar("T")


class HelperDied(Exception):
    """A helper process ended abruptly, as happens when memory runs out."""


class Helpers:
    """A few processes, each started when first needed and replaced if it dies.

    Work goes to the one that was used last, as that is likely to hold the result in question.
    """

    def __init__(self, size: int) -> None:
        self._idle: asyncio.LifoQueue[ProcessPoolExecutor] = asyncio.LifoQueue()
        for _ in range(size):
            self._idle.put_nowait(_helper())

    def preload(self, *names: str) -> None:
        """Start a process on these imports now, so that the first request need not wait."""
        helper = self._idle.get_nowait()
        for name in names:
            helper.submit(_load, name)
        self._idle.put_nowait(helper)

    async def run(self, function: Callable[..., T], *args: Any) -> T:
        helper = await self._idle.get()
        try:
            for _ in range(2):  # It may have died before this work came.
                try:
                    return await asyncio.wrap_future(helper.submit(function, *args))
                except BrokenProcessPool:
                    helper = _helper()
            raise HelperDied
        finally:
            self._idle.put_nowait(helper)

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get_nowait().shutdown(cancel_futures=True)


def _helper() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _initialise)


def _load(name: str) -> None:
    resolve_name(name)


def _initialise() -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle.
    gc.set_threshold(200_000)  # A scan's result is a million objects, and none is garbage.
    start_logging("ERROR")
    threading.Thread(target=follow_parent, daemon=True).start()
