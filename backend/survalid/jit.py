"""The one way in which kernels are compiled: serial, free of the GIL, and cached safely."""

import hashlib
import os
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime.nrt import rtsys
from numba.core.types import unliteral

F = TypeVar("F", bound=Callable[..., Any])

_digests: dict[str, str] = {}
# The cache folder is a global of numba's, and a server imports analyses on several threads.
_folder_lock = threading.Lock()


def kernel(function: F) -> F:
    """Compile `function` on first use, with strict IEEE arithmetic."""
    return _compile(function, fastmath=False)


def simd_kernel(function: F) -> F:
    """As `kernel`, but sums may be reordered and fused so that they vectorise. NaN stays NaN."""
    return _compile(function, fastmath={"reassoc", "contract", "arcp", "nsz"})


class _Cache(FunctionCache):
    """numba's disk cache, in a folder that is safe to reuse, and quicker to load from."""

    def __init__(self, function: Callable[..., Any]) -> None:
        # numba keeps a cached kernel when one that it calls in another file changes, so the folder
        # is named after every source involved. Import kernels by name for this to see them.
        config: Any = numba.config
        with _folder_lock:
            previous, config.CACHE_DIR = config.CACHE_DIR, str(_root() / _digest(function))
            try:
                super().__init__(function)  # type: ignore[no-untyped-call]
            finally:
                config.CACHE_DIR = previous

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler, where a cached kernel needs only the runtime.
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


def _compile(function: F, fastmath: bool | set[str]) -> F:
    # Kernels are never passed as C callbacks. numba's stubs omit that option.
    compiled = numba.njit(  # type: ignore[call-overload]
        nogil=True, error_model="numpy", fastmath=fastmath, no_cfunc_wrapper=True
    )(function)
    compiled._cache = _Cache(function)
    # Left alone, numba compiles a kernel again for each constant that another kernel passes to it.
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: template(tuple(map(unliteral, args)), kws)
    return cast("F", compiled)


@cache
def _root() -> Path:
    folder = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("survalid")
    return Path(folder, "kernels")


def _digest(function: Callable[..., Any]) -> str:
    module = function.__module__
    if module not in _digests:
        imported = {
            _digests[value.py_func.__module__]
            for value in function.__globals__.values()
            if isinstance(value, Dispatcher) and value.py_func.__module__ in _digests
        }
        sources = Path(function.__code__.co_filename).read_bytes() + Path(__file__).read_bytes()
        _digests[module] = hashlib.sha256(sources + "".join(sorted(imported)).encode()).hexdigest()
    return _digests[module][:16]
