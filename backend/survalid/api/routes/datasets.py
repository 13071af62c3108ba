"""Uploading, inspecting and deleting datasets."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import ValidationError

from survalid.api import openapi, rendering, uploads
from survalid.api.access import EditDataset, Me, ReadDataset
from survalid.api.context import Context, Ctx
from survalid.api.schemas import (
    DatasetInfo,
    Example,
    InProject,
    Named,
    Page,
    Paging,
    Search,
)
from survalid.datasets import example
from survalid.datasets.ref import FILE_FIELDS, DatasetRef
from survalid.datasets.summary import Summary, summarise
from survalid.errors import InputError
from survalid.limits import Limits
from survalid.store import audit, datasets, quotas
from survalid.store.database import Listing
from survalid.store.dataset_files import write_files
from survalid.store.models import StoredDataset

router = APIRouter(prefix="/datasets", tags=["Datasets"])


async def upload_dataset(
    ctx: Ctx, caller: Me, request: Request, project: InProject = None
) -> DatasetInfo:
    """Read and store a matrix with its clinical table, or one table that holds both."""
    project_id = caller.writable(project)
    await ctx.slowly(lambda: quotas.check_room(ctx.db, ctx.settings, caller.actor.id, project_id))
    with uploads.scratch(ctx.settings) as folder:
        async with request.form(max_files=len(FILE_FIELDS), max_fields=500) as form:
            ref, names = await ctx.slowly(lambda: uploads.unpack(form, folder, ctx.limits))
            name = str(form.get("name") or "").strip()[:200] or names["features"]
        await ctx.readers.run(uploads.parse, ref, names, ctx.limits, folder)
        row = StoredDataset(project_id=project_id, name=name, files=names, example=False)
        await ctx.slowly(lambda: datasets.save(ctx.db, ctx.settings, caller.actor, row, folder))
    return DatasetInfo.model_validate(row)


def upload_router(limits: Limits) -> APIRouter:
    """The one route whose largest body depends on the configuration."""
    own = APIRouter(prefix=router.prefix, tags=router.tags)
    size = len(FILE_FIELDS) * limits.max_file_bytes + 2**20
    own.post("", status_code=201, max_body_size=size, openapi_extra=openapi.UPLOAD)(upload_dataset)
    return own


@router.post("/example", status_code=201)
def add_example(ctx: Ctx, caller: Me, project: InProject = None) -> Example:
    """Add the synthetic example to a project, unless it is there, and get specs to run on it."""
    project_id, data = caller.writable(project), example.dataset()
    row = datasets.example_in(ctx.db, project_id, data.checksum)
    if row is None:
        row = StoredDataset(project_id=project_id, name="Synthetic example", files={}, example=True)
        with uploads.scratch(ctx.settings) as folder:
            write_files(data, folder)
            datasets.save(ctx.db, ctx.settings, caller.actor, row, folder)
    return Example(dataset=DatasetInfo.model_validate(row), specs=example.specs({"id": row.id}))


@router.get("")
def list_datasets(
    ctx: Ctx, caller: Me, window: Paging, q: Search = "", project: InProject = None
) -> Page[DatasetInfo]:
    """Newest first."""
    found = datasets.listing(ctx.db, caller.visible(project), q, window)
    return Page[DatasetInfo].of(found, window)


@router.get("/{dataset_id}")
async def get_dataset(row: ReadDataset) -> DatasetInfo:
    """What was read."""
    return DatasetInfo.model_validate(row)


@router.patch("/{dataset_id}")
def rename_dataset(ctx: Ctx, row: EditDataset, body: Named) -> DatasetInfo:
    """Give it another name."""
    datasets.rename(ctx.db, row.id, body.name)
    return DatasetInfo.model_validate(row).model_copy(update={"name": body.name})


@router.delete("/{dataset_id}", status_code=204)
def delete_dataset(ctx: Ctx, caller: Me, row: EditDataset) -> None:
    """Delete its values and every job made from it. Workers drop their copies within seconds."""
    datasets.remove(ctx.db, caller.actor, row.id)
    ctx.datasets.sweep()


@router.get("/{dataset_id}/summary")
async def summarise_dataset(ctx: Ctx, caller: Me, row: ReadDataset) -> Summary:
    """Its columns, how patients were matched, and the outcome that would be inferred."""
    return await ctx.slowly(lambda: _summary(ctx, caller.actor, row, "{}"))


@router.post("/{dataset_id}/summary", openapi_extra=openapi.CHOICES, max_body_size=2**20)
async def preview_outcome(ctx: Ctx, caller: Me, row: ReadDataset, request: Request) -> Summary:
    """The summary under given choices. One that cannot work is told in `outcome.problem`."""
    choices = await request.body()
    return await ctx.slowly(lambda: _summary(ctx, caller.actor, row, choices))


@router.get("/{dataset_id}/outcome.svg", **openapi.file_of("svg"))
async def draw_outcome(
    ctx: Ctx,
    caller: Me,
    row: ReadDataset,
    choices: Annotated[str, Query(description="The fields of a spec's dataset, as JSON.")] = "{}",
) -> Response:
    """The Kaplan-Meier curve of all patients, under given choices."""
    outcome = (await ctx.slowly(lambda: _summary(ctx, caller.actor, row, choices))).outcome
    if outcome.curve is None:
        raise InputError(outcome.problem or "There is no outcome", field=outcome.problem_field)
    unit = outcome.choice.get("time_unit")
    drawn = await ctx.painters.run(rendering.survival_curve, outcome.curve, unit)
    return Response(drawn, media_type="image/svg+xml")


def _summary(ctx: Context, actor: audit.Actor, row: StoredDataset, choices: str | bytes) -> Summary:
    try:
        ref = DatasetRef.model_validate_json(choices)
    except ValidationError as error:
        raise InputError("These are not the fields of a spec's dataset") from error
    audit.record_access(ctx.db, actor, row.project_id, row.id)
    return summarise(ctx.datasets.get(row.id), ref)


@router.get("/{dataset_id}/features")
async def search_features(ctx: Ctx, row: ReadDataset, window: Paging, q: Search = "") -> Page[str]:
    """Names that equal the text, then those that start with it, then those that hold it."""

    def search() -> Listing:
        text, names = q.strip().lower(), ctx.datasets.get(row.id).features
        if text:
            names = [name for name in names if text in name.lower()]
            names.sort(key=lambda name: (not name.lower().startswith(text), len(name)))
        return Listing(names[window.offset : window.offset + window.limit], len(names))

    return Page[str].of(await ctx.slowly(search), window)
