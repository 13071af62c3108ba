"""Reading plain decimals straight from bytes, so that a large matrix needs no string a cell."""

import numpy as np
from numpy.typing import NDArray

from survalid.arrays import Floats
from survalid.jit import kernel

_MOST_DIGITS = 18  # that fit in an int64
_FIVES = 5 ** np.arange(_MOST_DIGITS + 1, dtype=np.int64)
_TENS = (10 ** np.arange(_MOST_DIGITS + 1, dtype=np.int64)).astype(np.float64)
_ZERO, _NINE, _MINUS = b"09-"
_ONE = np.uint64(1)


def read_decimals(text: str, count: int, delimiter: str, mark: str) -> tuple[Floats, list[str]]:
    """(the numbers of `count` cells, with NaN for any but a plain decimal, those other cells)."""
    content = np.frombuffer((text + delimiter).encode(errors="surrogatepass"), np.uint8)
    numbers, others = np.empty(count), np.empty_like(content)
    size = _parse(content, ord(delimiter), ord(mark), numbers, others)
    return numbers, others[:size].tobytes().decode(errors="surrogatepass").split(delimiter)[:-1]


@kernel
def _parse(
    content: NDArray[np.uint8],
    delimiter: int,
    mark: int,
    numbers: Floats,
    others: NDArray[np.uint8],
) -> int:
    """Every cell ends in the delimiter. Returns the number of bytes that it put in `others`."""
    at = size = np.uint64(0)  # unsigned, so that indexing need not allow for negatives
    for cell in range(len(numbers)):
        start, negative = at, content[at] == _MINUS
        at += np.uint64(negative)
        whole = digits = decimals = 0
        while _ZERO <= content[at] <= _NINE:
            whole, digits, at = 10 * whole + content[at] - _ZERO, digits + 1, at + _ONE
        if content[at] == mark != delimiter:
            at += _ONE
            while _ZERO <= content[at] <= _NINE:
                whole, decimals, at = 10 * whole + content[at] - _ZERO, decimals + 1, at + _ONE
        plain = content[at] == delimiter and 0 < digits + decimals <= _MOST_DIGITS
        number = _nearest(whole, decimals) if plain else np.nan
        numbers[cell] = (-1.0 if negative else 1.0) * number
        if np.isnan(number):
            at = start
            while content[at] != delimiter:
                others[size] = content[at]
                at, size = at + _ONE, size + _ONE
            others[size] = delimiter
            size += _ONE
        at += _ONE
    return int(size)


@kernel
def _nearest(whole: int, decimals: int) -> float:
    """whole / 10**decimals, correctly rounded; NaN in the rare cases that need more care."""
    number: float = whole / _TENS[decimals]
    if whole <= 2**53:  # both are exact, so one division rounds correctly
        return number
    # number = mantissa * 2**-(shift + decimals), which is within two units of the last place. The
    # remainder of the division is that small too, so arithmetic modulo 2**64 gets it exactly.
    bits, five = np.float64(number).view(np.int64), _FIVES[decimals]
    mantissa, shift = (bits & (2**52 - 1)) + 2**52, 1075 - (bits >> 52) - decimals
    if shift < 0 or not 2**52 + 2 < mantissa < 2**53 - 2:
        return np.nan
    remainder = (np.uint64(whole) << np.uint64(shift)) - np.uint64(mantissa) * np.uint64(five)
    steps = (2 * np.int64(remainder) + five) // (2 * five)
    return float(np.int64(bits + steps).view(np.float64))
