"""The limits on input and work, which hold at every door."""

from pydantic import Field, PositiveFloat, PositiveInt

from survalid.environment import FromEnvironment


class Limits(FromEnvironment):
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
