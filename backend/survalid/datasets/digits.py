"""Reading short decimals straight from bytes, so that a large matrix needs no string a cell."""

import numpy as np
from numpy.typing import NDArray

from survalid.arrays import Floats
from survalid.jit import kernel

# Up to here digits and powers of ten are exact in float64, so their quotient is correctly rounded.
_MOST_DIGITS = 15
_POWERS = np.array([float(10**power) for power in range(_MOST_DIGITS + 1)])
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
        if content[at] == delimiter and 0 < digits + decimals <= _MOST_DIGITS:
            numbers[cell] = (-1.0 if negative else 1.0) * whole / _POWERS[decimals]
        else:
            numbers[cell], at = np.nan, start
            while content[at] != delimiter:
                others[size] = content[at]
                at, size = at + _ONE, size + _ONE
            others[size] = delimiter
            size += _ONE
        at += _ONE
    return int(size)
