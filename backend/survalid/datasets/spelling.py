"""Numbers and other typed values as the text of a cell."""

import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

Column = list[str | None]


def number_text(number: float) -> str:
    """One spelling for each number, so that 1, 1.0 and 1,0 are the same level."""
    return repr(number + 0.0).removesuffix(".0")


def number_texts(numbers: NDArray[Any]) -> Column:
    """`number_text` of each, with None for NaN."""
    # JSON has the same digits as `repr` in a fifth of the time, but other rules for exponents.
    numbers = numbers + 0.0
    spelled = to_json(numbers.tolist()).decode()[1:-1] + ","
    texts: Column = list(spelled.replace(".0,", ",").split(",")[: len(numbers)])
    size = np.abs(numbers)
    for i in np.flatnonzero(np.isnan(size)).tolist():
        texts[i] = None
    for i in np.flatnonzero(((size < 1e-3) & (size > 0)) | (size > 1e15)).tolist():
        texts[i] = number_text(float(numbers[i]))
    return texts


def cell_text(value: object) -> str:
    """A typed cell, of a workbook or a DataFrame, as a text file would hold it."""
    if isinstance(value, float):
        return number_text(float(value))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        return number_text(value / datetime.timedelta(days=1))
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return str(value).replace("\0", "")
