"""Compiles the kernels into their disk cache before the first job needs them."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from pathlib import Path

from survalid.analyses.kinds import KINDS, analysis_type, open_analysis, parse_spec
from survalid.datasets import example
from survalid.limits import Limits
from survalid.runner.pool import drive
from survalid.settings import Settings
from survalid.version import VERSION


def import_analyses() -> None:
    for kind in KINDS:
        analysis_type(kind)


def start(settings: Settings) -> Callable[[], None]:
    """Run the examples in an idle-priority process, once a release. Returns how to stop it."""
    marker = settings.folder() / f"compiled-{VERSION}"
    if marker.exists():
        return lambda: None
    process = multiprocessing.get_context("spawn").Process(target=_run, args=(marker,), daemon=True)
    process.start()
    return process.terminate


def _run(marker: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(19)
    data, limits = example.dataset(), Limits.model_construct()
    # The plan comes last, as it also takes seconds to run.
    for spec in reversed(example.specs({}).values()):
        drive(open_analysis(parse_spec(spec), lambda _: data, limits), workers=1)
    marker.touch()
