"""Configuration that is read from the environment."""

import os
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from survalid.errors import InputError
from survalid.schema import problems


# Importing pydantic-settings for this would add a twentieth of a second to every command.
class FromEnvironment(BaseModel):
    """A field that is not given comes from the variable SURVALID_<NAME>, unless that is empty."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def __init__(self, **given: Any) -> None:
        fields = type(self).model_fields
        found = {name: text for name in fields if (text := os.environ.get(_variable(name)))}
        try:
            super().__init__(**found | given)
        except ValidationError as error:
            faults = (f"{_variable(name)}: {why}" if name else why for name, why in problems(error))
            raise InputError("; ".join(faults)) from None


def _variable(name: str) -> str:
    return f"SURVALID_{name.upper()}"
