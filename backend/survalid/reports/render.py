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

IMAGE_FORMATS = ("svg", "pdf", "png")
DPI = 300

# No dates, so that the same result gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Type": None, "Format": None},
    "pdf": {"CreationDate": None, "Creator": "Survalid"},
}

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
        return _drawn(figure)


def image(figure: Figure, form: str) -> bytes:
    """The figure as a file. In SVG and PDF its text can be edited."""
    if form not in IMAGE_FORMATS:
        raise InputError(f"A figure comes as {', '.join(IMAGE_FORMATS)}, not {form!r}")
    content = io.BytesIO()
    with house_style():
        if form == "png":
            _write_png(_drawn(figure), content)
        else:
            _drawn(figure).savefig(content, format=form, metadata=_METADATA[form])
    return content.getvalue()


def _drawn(figure: Figure) -> "Drawing":
    from survalid.reports.figures.fonts import add_cjk_fonts

    made = figure._draw()
    add_cjk_fonts(made)
    return made


def _write_png(made: "Drawing", content: io.BytesIO) -> None:
    """Without the alpha channel that `savefig` adds: some journals refuse it, and it is slow."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    made.set_dpi(DPI)
    pixels, size = FigureCanvasAgg(made).print_to_buffer()  # type: ignore[no-untyped-call]
    opaque = Image.frombytes("RGB", size, pixels, "raw", "RGBX")
    opaque.save(content, "png", dpi=(DPI, DPI), compress_level=2)
