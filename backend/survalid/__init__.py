"""Sample sizes, signature validation and honest cut-point hazard ratios for survival studies.

`sample_size`, `marker_size`, `validate`, `score` and `cutpoint` take DataFrames, and `run` takes a
spec. `summary`, `figure`, `table` and `save` turn a result into what people read.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from survalid.errors import InputError
from survalid.version import VERSION as __version__

if TYPE_CHECKING:
    from survalid.library.jobs import run
    from survalid.library.outputs import figure, load, save, summary, table, view
    from survalid.library.questions import (
        cutpoint,
        marker,
        marker_size,
        sample_size,
        score,
        split_half,
        validate,
    )

__all__ = [
    "InputError",
    "__version__",
    "cutpoint",
    "figure",
    "load",
    "marker",
    "marker_size",
    "run",
    "sample_size",
    "save",
    "score",
    "split_half",
    "summary",
    "table",
    "validate",
    "view",
]


def __getattr__(name: str) -> Any:
    """Load the functions on first use, so that `import survalid` and `--help` are instant."""
    if name in __all__:
        for part in ("jobs", "questions", "outputs"):
            module = import_module(f"survalid.library.{part}")
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module 'survalid' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
