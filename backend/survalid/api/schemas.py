"""What the routes for datasets and jobs take and give."""

from datetime import datetime
from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from fastapi import Depends, Query, Request
from pydantic import AliasPath, BaseModel, ConfigDict, Field, StringConstraints
from pydantic_core import from_json

from survalid.api.problems import Fault
from survalid.errors import InputError
from survalid.schema import Strict
from survalid.store.database import Listing, Window
from survalid.store.models import Status

T = TypeVar("T")

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Search = Annotated[str, Query(max_length=200, description="Text to look for, in any case.")]
InProject = Annotated[str | None, Query(description="A project's id.")]


class Out(BaseModel):
    """A view of a database row."""

    model_config = ConfigDict(from_attributes=True, validate_by_name=True)


class Page(Out, Generic[T]):
    items: list[T]
    total: int = Field(description="How many there are in all.")
    limit: int
    offset: int

    @classmethod
    def of(cls, listing: Listing, window: Window) -> Self:
        return cls.model_validate(listing._asdict() | vars(window))


async def _window(
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Window:
    return Window(limit, offset)


Paging = Annotated[Window, Depends(_window)]


async def read_json(request: Request) -> Any:
    """A body that may be large, and so is read only once the caller is known."""
    try:
        return from_json(await request.body(), allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"The request's body is not JSON: {error}") from None


class Named(Strict):
    name: Name = Field(examples=["Lung pilot"])


class DatasetInfo(Out):
    id: str
    project: str = Field(validation_alias="project_id")
    name: str
    example: bool = Field(description="Whether it is the bundled synthetic example.")
    patients: int
    features: int
    columns: list[str] = Field(description="The clinical columns.")
    warnings: list[str]
    files: dict[str, str] = Field(description="The names of the files that were uploaded.")
    reading: dict[str, Any] = Field(description="The options that they were read with.")
    checksum: str = Field(description="SHA-256 of the data, as read.")
    stored_bytes: int
    created_at: datetime


class Example(BaseModel):
    dataset: DatasetInfo
    specs: dict[str, dict[str, Any]] = Field(description="For each kind, a spec ready to submit.")


class JobInfo(Out):
    id: str
    project: str = Field(validation_alias="project_id")
    user: str = Field(validation_alias=AliasPath("user", "name"))
    name: str | None
    reference: str | None = Field(description="The caller's own tag, to search by.")
    kind: str
    status: Status
    stage: Literal["waiting", "preparing", "computing"] | None = Field(
        description="Preparing covers loading the data and, on first use, compiling kernels."
    )
    progress: float = Field(description="From 0 to 1.")
    remaining_seconds: float | None
    error: str | None
    estimate: float = Field(description="The cost, in seconds of one core.")
    datasets: list[str]
    request: dict[str, Any] = Field(description="The spec as it was sent, with its seed.")
    spec: dict[str, Any] = Field(description="The same with every default filled in.")
    version: str
    revision: int = Field(description="Grows with every change.")
    result_revision: int | None = Field(description="Changes with each partial or final result.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class Check(BaseModel):
    """What would become of a spec."""

    ok: bool
    errors: list[Fault] = []
    spec: dict[str, Any] | None = Field(default=None, description="With its defaults filled in.")
    estimate: float | None = Field(default=None, description="In seconds of one core.")
    outlook: dict[str, float] = Field(default={}, description="Such as the expected events.")
