"""Dates as day numbers. The order of day and month is taken from all the dates together."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime

import numpy as np
from numpy.typing import NDArray

from survalid.arrays import Floats
from survalid.datasets.cells import MISSING_NUMBER
from survalid.datasets.columns import Columns
from survalid.datasets.wording import quoted, refusal

_CLOCK = re.compile(r"[ T]\d\d?:\d\d.*")
_PLAIN = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%d%b%Y")
_ORDERS = {"day-first": ("%d %m %Y", "%d %m %y"), "month-first": ("%m %d %Y", "%m %d %y")}
_EXCEL_EPOCH = date(1899, 12, 30).toordinal()


def day_numbers(
    columns: Columns, names: Sequence[str], rows: NDArray[np.int64], order: str | None
) -> list[Floats]:
    """Each named column's dates for these patients, with NaN where there is none."""
    cells = [[column[i] for i in rows] for column in map(columns.text, names)]
    texts = dict.fromkeys(
        cell for column in cells for cell in column if cell and cell not in MISSING_NUMBER
    )
    readings = [
        {text: _day(text, _ORDERS[name]) for text in texts}
        for name in ([order] if order else _ORDERS)
    ]
    whole = [reading for reading in readings if None not in reading.values()]
    if not whole:
        best = min(readings, key=lambda reading: list(reading.values()).count(None))
        text = next(text for text, day in best.items() if day is None)
        name, column = next((n, c) for n, c in zip(names, cells, strict=True) if text in c)
        raise refusal(
            f"{quoted(text)} in {quoted(name)}, of {columns.who(rows[column.index(text)])}, is "
            "not a date like the others. Write dates as 2024-01-31.",
            "date_order",
        )
    if unclear := next((text for text in texts if whole[0][text] != whole[-1][text]), None):
        raise refusal(
            f"A date such as {quoted(unclear)} can be read in two ways. Set date_order to "
            '"day-first" or "month-first".',
            "date_order",
        )
    return [np.array([whole[0].get(cell or "") for cell in column], float) for column in cells]


def _day(text: str, forms: Sequence[str]) -> int | None:
    if re.fullmatch(r"[1-7][0-9]{4}", text):  # a date cell that lost its format in Excel
        return _EXCEL_EPOCH + int(text)
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", _CLOCK.sub("", text))
    text = re.sub(r"[-/., ]+", " ", text)
    for form in (*_PLAIN, *forms):
        with suppress(ValueError):
            return datetime.strptime(text, form).toordinal()
    return None
