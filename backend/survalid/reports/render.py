"""Draws a view's figures in the house style, and writes them as SVG, PDF or PNG."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from survalid.errors import InputError
from survalid.reports.view import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

# No dates, so that the same result gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Type": None, "Format": None},
    "pdf": {"CreationDate": None, "Creator": "Survalid"},
    "png": {"Software": "Survalid"},
}
IMAGE_FORMATS = tuple(_METADATA)

# matplotlib's settings and caches belong to the whole process.
_LOCK = threading.Lock()


@contextmanager
def house_style() -> Iterator[None]:
    """matplotlib's defaults with ours on top, whatever style the caller has set."""
    import matplotlib.style

    from survalid.reports.figures.canvas import STYLE

    with _LOCK, matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def drawing(figure: Figure) -> "Drawing":
    """The matplotlib figure, to change or to save."""
    with house_style():
        return figure._draw()


def image(figure: Figure, form: str, dpi: int = 300) -> bytes:
    """The figure as a file. In SVG and PDF its text can be edited."""
    if form not in IMAGE_FORMATS:
        raise InputError(f"A figure comes as {', '.join(IMAGE_FORMATS)}, not {form!r}")
    content = io.BytesIO()
    with house_style():
        figure._draw().savefig(content, format=form, dpi=dpi, metadata=_METADATA[form])
    return content.getvalue()
