"""What a cell holds: a number, a spelling of missing, or a word."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from fastnumbers import try_array

from survalid.arrays import Floats
from survalid.datasets.rows import TypedRow
from survalid.datasets.wording import folded, quoted, refusal

MISSING = frozenset(
    [
        *("", ".", "?", "--", "'--", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null"),
        *("\\n", "#n/a", "#na", "#nv", "#null!", "#value!", "#div/0!", "#num!", "#ref!"),
        *("missing", "unknown", "not available", "not applicable", "not reported"),
        *("[not available]", "[not applicable]", "[not evaluated]", "[not reported]"),
        *("[unknown]", "[discrepancy]", "[pending]", "[completed]"),
    ]
)
# Missing among numbers, but a real level among words: ER "-", treatment "none".
MISSING_NUMBER = frozenset(["-", "–", "—", "none", "nd", "n.d."])

_SPACES = "' ’"
_SWAP = str.maketrans(",.", ".,")
_GROUPED = re.compile(rf"[-+]?[1-9]\d{{0,2}}([,{_SPACES}]\d{{3}})+(\.\d*)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_POINT = re.compile(r"[-+]?([\d,]*\.\d+([eE][-+]?\d+)?|[1-9]\d{0,2}(,\d{3}){2,})")
_COMMA = re.compile(r"[-+]?([\d.]*,\d+([eE][-+]?\d+)?|[1-9]\d{0,2}(\.\d{3}){2,})")


def to_numbers(texts: Sequence[str | float | None]) -> Floats:
    """Correctly rounded numbers, with NaN for every other cell."""
    numbers = np.empty(len(texts))
    try_array(texts, numbers, on_fail=math.nan, on_type_error=math.nan, inf=math.nan)
    return numbers


def decimal_mark(cells: Iterable[str], delimiter: str, source: str) -> str:
    """The mark that a sample of cells shows, since 1,234 alone does not tell."""
    texts = [cell.strip() for cell in cells]
    unclear = [text for text in texts if _EITHER.fullmatch(text)]
    clear = set(texts).difference(unclear)
    points = sum(bool(_POINT.fullmatch(text)) for text in clear)
    commas = sum(bool(_COMMA.fullmatch(text)) for text in clear)
    if points or commas:
        return "comma" if commas > points else "point"
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    usual, other = ("comma", ".") if delimiter == ";" else ("point", ",")
    if odd := next((text for text in unclear if other in text), None):
        raise refusal(
            f"{source}: {quoted(odd)} could hold a decimal mark or a thousands separator. "
            'Set decimal to "point" or "comma".',
            "decimal",
        )
    return usual


class CellReader:
    """Turns the cells of one file into numbers and words."""

    def __init__(self, decimal: str, missing: Sequence[str]) -> None:
        self._comma = decimal == "comma"
        self._missing = MISSING.union(map(folded, missing))
        codes = to_numbers(missing)
        self._codes = codes[~np.isnan(codes)]

    def read(self, cells: Sequence[str | float]) -> tuple[Floats, dict[int, str]]:
        """Each cell's number or NaN, and by position those that hold a word."""
        swapped = cells
        if self._comma:
            # One translation of the whole block is many times quicker than one for each cell.
            swapped = "\0".join(map(str, cells)).translate(_SWAP).split("\0")
        numbers = to_numbers(swapped)
        words = {}
        for i in np.flatnonzero(np.isnan(numbers)).tolist():
            cell = str(cells[i])
            if cell.isidentifier() and cell.casefold() not in self._missing:
                words[i] = cell
            elif isinstance(meaning := self._meaning(cell), str):
                words[i] = meaning
            elif meaning is not None:
                numbers[i] = meaning
        self.blank_codes(numbers)
        return numbers, words

    def read_rows(self, rows: Sequence[Sequence[str]]) -> tuple[Floats, dict[int, str]]:
        """As `read`, of the rows' cells one after another."""
        cells = (row.cells if isinstance(row, TypedRow) else row for row in rows)
        return self.read(list(chain.from_iterable(cells)))

    def blank_codes(self, numbers: Floats) -> None:
        """Turn the numbers that the user called missing into NaN."""
        for code in self._codes:
            numbers[numbers == code] = np.nan

    def _meaning(self, cell: str) -> float | str | None:
        word = " ".join(cell.split())
        if word.casefold() in self._missing:
            return None
        if word[0].isalpha():
            return word
        text = folded(word).replace("−", "-")
        text = text.translate(_SWAP) if self._comma else text
        if _GROUPED.fullmatch(text):
            text = re.sub(f"[,{_SPACES}]", "", text)
        number = float(to_numbers([text])[0])
        return word if math.isnan(number) else number
