"""Chores that a server or a worker repeats in the background."""

import logging
import threading
from collections.abc import Callable

from survalid.logs import log


def every(seconds: float, chore: Callable[[], object]) -> Callable[[], None]:
    """Repeat `chore` in a thread, until the process ends or the returned function is called."""
    stop = threading.Event()

    def repeat() -> None:
        failing = False
        while not stop.wait(seconds):
            try:
                chore()
                failing = False
            except Exception as error:
                if not failing:  # An outage is logged once.
                    log("chore failed", level=logging.WARNING, error=error, chore=chore.__name__)
                failing = True

    threading.Thread(target=repeat, name=chore.__name__, daemon=True).start()
    return stop.set
