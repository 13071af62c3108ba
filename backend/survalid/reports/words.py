"""Numbers and lists as they are written in a paper."""

import math
import re
from collections.abc import Callable, Sequence
from decimal import ROUND_CEILING, Context, Decimal

from survalid.schema import Interval

MISSING = "–"
ALPHA = 0.05
"""The level at which results are worded, where the spec sets none."""
SMALLEST_P = 1e-9
"""The tail method resolves nothing below this, and gives this value for all that is smaller."""

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """`text` without the control characters that a terminal would obey and XML forbids."""
    return _CONTROL.sub(" ", text)


def figures(value: float, digits: int = 3) -> str:
    """A number to so many significant digits, with an exponent only when it is extreme."""
    if not math.isfinite(value):
        return MISSING if math.isnan(value) else "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    scientific = f"{value:.{digits - 1}e}"
    mantissa, exponent = scientific.split("e")
    if not -5 < int(exponent) < 6:
        return f"{mantissa}e{int(exponent)}"
    return f"{value:,.{max(digits - 1 - int(exponent), 0)}f}"


def cut_value(value: float) -> str:
    """A cut as the data give it, unless it has a logarithm's 16 digits.

    Then it is rounded up, which keeps the patient whose value it is in the low group.
    """
    digits = Decimal(repr(float(value)))
    if len(digits.normalize().as_tuple().digits) > 10:
        digits = Context(prec=7, rounding=ROUND_CEILING).plus(digits)
    return repr(float(digits)).removesuffix(".0")


def ratio(value: float) -> str:
    """A hazard ratio."""
    return f"{value:.2f}" if 0.1 <= value < 10 else figures(value, 2 if value < 1 else 3)


def decimal(value: float) -> str:
    """A concordance, a fraction or an index."""
    return f"{value:.2f}".replace("-0.00", "0.00") if math.isfinite(value) else MISSING


def percent(value: float) -> str:
    """An estimated share, which reads 0% or 100% only when it is."""
    if 0.995 <= value < 1:
        return ">99%"
    return "<1%" if 0 < value <= 0.005 else f"{value:.0%}"


def setting(value: float) -> str:
    """A share that the user chose, unrounded."""
    return f"{100 * value:g}%"


def p_value(p: float, alpha: float = ALPHA) -> str:
    """A p-value to two digits, or more where two would put it on `alpha` or across it."""
    if p <= SMALLEST_P:
        return "< 1e-9"
    digits = next(
        (d for d in range(2, 7) if (float(f"{p:.{d}g}") - alpha) * (p - alpha) > 0),
        2,
    )
    return figures(p, digits)


def p_phrase(p: float, alpha: float = ALPHA, name: str = "p") -> str:
    """Such as "p = 0.012" or "p < 1e-9"."""
    text = p_value(p, alpha)
    return f"{name} {text}" if text.startswith("<") else f"{name} = {text}"


def span(interval: Interval, write: Callable[[float], str] = ratio) -> str:
    """Such as "1.20 to 3.41"."""
    return f"{write(interval.low)} to {write(interval.high)}"


def estimate(interval: Interval, write: Callable[[float], str] = ratio) -> str:
    """Such as "2.02 (95% CI 1.20 to 3.41)"."""
    return f"{write(interval.estimate)} (95% CI {span(interval, write)})"


def whole(value: float) -> str:
    """A count, or an expected one."""
    return f"{value:,.0f}"


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 gene" or "1,000 genes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def series(items: Sequence[str], most: int = 8) -> str:
    """Such as "a, b and c"; a long list ends with how many more there are."""
    shown = list(items) if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def sentences(*parts: object) -> str:
    """A paragraph from those sentences that apply, each written as `condition and text`."""
    return " ".join(part for part in parts if isinstance(part, str) and part)
