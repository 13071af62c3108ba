"""What a cell holds: a number, a spelling of missing, or a word."""

import datetime
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from fastnumbers import try_array
from numpy.typing import NDArray
from pydantic_core import to_json

from survalid.arrays import Floats
from survalid.datasets.wording import folded, quoted, refusal

Column = list[str | None]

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
    return str(value).replace("\0", "")


def to_numbers(texts: Sequence[str | None]) -> Floats:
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

    def read(self, cells: list[str]) -> tuple[Floats, dict[int, str]]:
        """Each cell's number or NaN, and by position those that hold a word."""
        swapped = cells
        if self._comma:
            # One translation of the whole block is many times quicker than one for each cell.
            swapped = "\0".join(cells).translate(_SWAP).split("\0")
        numbers = to_numbers(swapped)
        failed = np.flatnonzero(np.isnan(numbers)).tolist()
        words = {i: cells[i] for i in failed}
        # Most are identifiers or labels that stand as they are.
        meanings = {
            cell: self._meaning(cell)
            for cell in set(words.values())
            if not (cell.isidentifier() and cell.casefold() not in self._missing)
        }
        for i in (i for i in failed if cells[i] in meanings) if meanings else ():
            meaning = meanings[words.pop(i)]
            if isinstance(meaning, str):
                words[i] = meaning
            elif meaning is not None:
                numbers[i] = meaning
        self.blank_codes(numbers)
        return numbers, words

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
