"""The `dataset` part of a spec: where the data are, and how to read their outcome."""

from pydantic import Field

from survalid.schema import Strict, TimeUnit


class DatasetRef(Strict):
    """Files on the command line, an uploaded `id` over HTTP, and neither for DataFrames."""

    id: str | None = Field(default=None, description="An uploaded dataset.")
    features: str | None = Field(default=None, description="The matrix, or one table with all.")
    clinical: str | None = Field(default=None, description="The clinical table.")
    time: str | None = Field(default=None, description="The column of follow-up times.")
    time_unit: TimeUnit | None = None
    event: str | None = Field(default=None, description="The column of statuses.")
    event_value: str | None = Field(
        default=None, description="The status that means an event.", coerce_numbers_to_str=True
    )
    filters: dict[str, list[str]] = Field(
        default={}, description="Keep the patients whose column holds one of these values."
    )
