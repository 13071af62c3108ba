"""What specs and results are built from: strict models, intervals and durations."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from survalid.errors import InputError

Unit = Literal["day", "week", "month", "year"]
YEARS_PER: dict[str, float] = {"day": 1 / 365.25, "week": 7 / 365.25, "month": 1 / 12, "year": 1.0}

_DURATION = re.compile(r"\s*(\d{1,9}(?:\.\d*)?|\.\d+)\s*(day|week|month|year)s?\s*", re.IGNORECASE)
# Pydantic reports each branch of a union on its own, under a name that is no part of the spec.
_BRANCH = re.compile(r"str|int|float|bool|constrained-\w+|(literal|list|dict|function-\w+)\[.*")


class Strict(BaseModel):
    """A part of a spec: unknown fields, NaN and infinity are refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Interval(BaseModel):
    """An estimate with its 95% interval."""

    estimate: float
    low: float
    high: float


def duration_in(duration: str, unit: str = "year") -> float:
    """The length of a duration such as "18 months", counted in `unit`."""
    match = _DURATION.fullmatch(duration)
    if match is None:
        raise InputError(
            f"{duration!r} is not a duration: give a number and a unit "
            '(days, weeks, months or years), such as "18 months"'
        )
    # The ratio comes first, so that a duration in its own unit is exact.
    return float(match[1]) * (YEARS_PER[match[2].lower()] / YEARS_PER[unit])


def _checked(duration: str) -> str:
    duration_in(duration)
    return duration


def _singular(unit: Any) -> Any:
    return unit.strip().lower().removesuffix("s") if isinstance(unit, str) else unit


# A bare number becomes text first, so that its refusal names the missing unit.
Duration = Annotated[
    str, BeforeValidator(str), AfterValidator(_checked), Field(examples=["18 months"])
]
TimeUnit = Annotated[Unit, BeforeValidator(_singular)]


def problems(error: ValidationError) -> list[tuple[str, str]]:
    """Each fault in a spec as (dotted field, message)."""
    messages: dict[str, list[str]] = {}
    for fault in error.errors():
        unknown = fault["type"] == "extra_forbidden"
        path = [part for part in map(str, fault["loc"]) if unknown or not _BRANCH.fullmatch(part)]
        text = "unknown field" if unknown else fault["msg"].removeprefix("Value error, ")
        earlier = messages.setdefault(".".join(path), [])
        earlier.append(text.removeprefix("Input should be ") if earlier else text)
    return [(field, ", or ".join(texts)) for field, texts in messages.items()]
