"""The limits on input and work, which hold at every door."""

from typing import Any

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from survalid.errors import InputError
from survalid.schema import problems


class Limits(BaseSettings):
    """Each is set by the environment variable SURVALID_<NAME>."""

    model_config = SettingsConfigDict(env_prefix="SURVALID_", frozen=True)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            faults = (f"SURVALID_{name.upper()}: {text}" for name, text in problems(error))
            raise InputError("; ".join(faults)) from None

    max_file_bytes: PositiveInt = Field(default=2**30, description="Largest file, in bytes.")
    max_unpacked_bytes: PositiveInt = Field(
        default=4 * 2**30, description="Largest size of a gzip file or workbook once unpacked."
    )
    max_values: PositiveInt = Field(
        default=200_000_000, description="Most values (patients times features) in a dataset."
    )
    max_permutations: PositiveInt = Field(
        default=1_000_000, description="Most permutations in one test."
    )
    max_studies: PositiveInt = Field(
        default=100_000, description="Most simulated studies at one sample size."
    )
    max_job_seconds: PositiveFloat = Field(
        default=4 * 3600, description="Ceiling on a job's estimated cost, in seconds of one core."
    )
