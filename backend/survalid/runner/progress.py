"""Progress on stderr: a bar for a person, and plain lines for a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Listener = Callable[[float], None]


def progress_display(wanted: bool | None) -> AbstractContextManager[Listener]:
    """What to call with the share finished. None shows progress only where someone watches."""
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    if wanted is False or (wanted is None and not watched):
        return nullcontext(lambda _: None)
    return _bar() if watched else nullcontext(_lines())


@contextmanager
def _bar() -> Iterator[Listener]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting (the first run compiles for up to a minute)", total=1.0)
        yield lambda share: bar.update(task, completed=share, description="Working")


def _lines() -> Listener:
    shown = 0

    def listen(share: float) -> None:
        nonlocal shown
        if int(share * 10) > shown:
            shown = int(share * 10)
            print(f"Progress: {share:.0%}", file=sys.stderr, flush=True)

    return listen
