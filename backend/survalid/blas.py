"""Chunks are the unit of parallelism, so BLAS gets one thread."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

# Loaded first, since the limit reaches only libraries already in memory and SciPy has its own.
import scipy.special  # noqa: F401
from threadpoolctl import ThreadpoolController


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def single_threaded_blas() -> AbstractContextManager[Any]:
    """Limit BLAS at once, for the whole process; as a context manager, undo it on exit."""
    limit: AbstractContextManager[Any] = _controller().limit(limits=1, user_api="blas")
    return limit
