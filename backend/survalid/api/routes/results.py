"""A job's result in every form. Each download goes in the audit log."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from anyio import to_thread
from fastapi import APIRouter, Depends, Path, Query, Response
from pydantic import BaseModel, Field

from survalid.analyses.cutpoint.result import MarkerRow
from survalid.analyses.cutpoint.spec import CutpointSpec
from survalid.api import openapi, rendering
from survalid.api.access import Me, ReadJob
from survalid.api.context import Ctx
from survalid.api.schemas import Page, Paging, Search
from survalid.reports.cutpoint.tables import markers_table
from survalid.reports.export import MEDIA_TYPES
from survalid.reports.view import Table, View
from survalid.store import audit, results
from survalid.store.errors import Conflict

router = APIRouter(prefix="/jobs/{job_id}", tags=["Results"])

Row = Annotated[int, Path(ge=0, description="The marker's `row`.")]
Key = Annotated[str, Path(pattern=r"^[A-Za-z0-9_-]{1,100}$", description="Its `key` in the view.")]
Image = Literal["svg", "pdf", "png"]
Sheet = Literal["csv", "xlsx"]
Attach = Annotated[bool, Query(description="Have a browser save it instead of showing it.")]
# These documents hold users' own words, so nothing in them may run or load.
_INERT = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


@dataclass
class _Outlet:
    """The one way in which a result leaves the server."""

    ctx: Ctx
    caller: Me
    job: ReadJob

    def release(self, file: str | None, *, partial: bool = False) -> None:
        job = self.job
        if job.status != "succeeded" and not (partial and job.result_revision):
            state = f"failed: {job.error}" if job.status == "failed" else f"is {job.status}"
            raise Conflict(f"There is no result, as this job {state}")
        audit.record_access(self.ctx.db, self.caller.actor, job.project_id, job.id, file)

    async def send(
        self,
        name: str,
        make: Callable[..., bytes],
        *args: Any,
        row: int | None = None,
        partial: bool = False,
        attach: bool = False,
    ) -> Response:
        job, name = self.job, name if row is None else f"marker-{row}-{name}"
        file = name if attach or make is rendering.report else None
        await to_thread.run_sync(lambda: self.release(file, partial=partial and row is None))
        subject = rendering.Subject(
            job.id, job.result_revision or 0, job.status != "succeeded", tuple(job.datasets), row
        )
        body = await self.ctx.painters.run(make, self.ctx.settings, subject, *args)
        disposition = "attachment" if attach else "inline"
        headers = {
            "Content-Disposition": f'{disposition}; filename="{job.kind}-{job.id[:8]}-{name}"',
            "Content-Security-Policy": _INERT,
        }
        media_type = MEDIA_TYPES.get(name.rpartition(".")[2], "application/json")
        return Response(body, headers=headers, media_type=media_type)

    async def part(
        self, key: str, extension: str, attach: bool, row: int | None = None
    ) -> Response:
        name = f"{key}.{extension}"
        return await self.send(
            name, rendering.part, key, extension, row=row, partial=True, attach=attach
        )


Outlet = Annotated[_Outlet, Depends()]
_FIGURE = openapi.file_of("svg", "pdf", "png")
_TABLE = openapi.file_of("csv", "xlsx")


@router.get("/result", openapi_extra=openapi.RESULT)
def get_result(out: Outlet, partial: bool = False) -> Response:
    """The result. With `partial`, the latest one of a job that has not finished."""
    out.release("result.json", partial=partial)
    return Response(results.text(out.ctx.db, out.job.id), media_type="application/json")


@router.get("/view", response_model=View)
async def get_view(out: Outlet) -> Response:
    """The result, or the latest partial one, in words, with its figures' and tables' keys."""
    return await out.send("view.json", rendering.view, partial=True)


@router.get("/figures/{key}.{extension}", **_FIGURE)
async def get_figure(out: Outlet, key: Key, extension: Image, download: Attach = False) -> Response:
    """One of the view's figures."""
    return await out.part(key, extension, download)


@router.get("/tables/{key}.{extension}", **_TABLE)
async def get_table(out: Outlet, key: Key, extension: Sheet) -> Response:
    """One of the view's tables, with every row at full precision."""
    return await out.part(key, extension, True)


@router.get("/workbook", **openapi.file_of("xlsx"))
async def get_workbook(out: Outlet) -> Response:
    """Every table in one workbook."""
    return await out.send("tables.xlsx", rendering.workbook, attach=True)


@router.get("/report", **openapi.file_of("html"))
async def get_report(out: Outlet, download: Attach = False) -> Response:
    """The report, as one self-contained page."""
    return await out.send("report.html", rendering.report, out.job.name, attach=download)


@router.get("/signature", response_model=dict[str, Any])
async def get_signature(out: Outlet) -> Response:
    """The signature that a validation job fitted: the `signature` of a scoring spec."""
    return await out.send("signature.json", rendering.signature, attach=True)


def _markers(
    out: Outlet,
    window: Paging,
    q: Search = "",
    sort: results.SortKey = "p",
    descending: bool = False,
) -> Page[dict[str, Any]]:
    out.release(None)
    found = results.markers(out.ctx.db, out.job.id, q, sort, descending, window)
    return Page[dict[str, Any]].of(found, window)


Markers = Annotated[Page[dict[str, Any]], Depends(_markers)]


class MarkerTable(BaseModel):
    table: Table | None = Field(description="Null when no marker matches.")
    rows: list[int] = Field(description="The `row` of each of its lines.")
    total: int


@router.get("/markers")
async def list_markers(page: Markers) -> Page[dict[str, Any]]:
    """A scan's rows, each with its place in the result as `row`."""
    return page


@router.get("/markers/table")
def tabulate_markers(job: ReadJob, page: Markers) -> MarkerTable:
    """The same rows, worded and rounded for people to read. A table has at most 25."""
    if not page.items:
        return MarkerTable(table=None, rows=[], total=page.total)
    fixed = bool(CutpointSpec.model_validate(job.spec).fixed_cuts)
    table = markers_table([MarkerRow.model_validate(row) for row in page.items], fixed=fixed)
    rows = [row["row"] for row in page.items[: len(table.rows)]]
    return MarkerTable(table=table, rows=rows, total=page.total)


@router.get("/markers/{row}/view", response_model=View)
async def get_marker_view(out: Outlet, row: Row) -> Response:
    """One marker of a scan, with its curves computed now."""
    return await out.send("view.json", rendering.view, row=row)


@router.get("/markers/{row}/figures/{key}.{extension}", **_FIGURE)
async def get_marker_figure(
    out: Outlet, row: Row, key: Key, extension: Image, download: Attach = False
) -> Response:
    """One of a marker's figures."""
    return await out.part(key, extension, download, row)


@router.get("/markers/{row}/tables/{key}.{extension}", **_TABLE)
async def get_marker_table(out: Outlet, row: Row, key: Key, extension: Sheet) -> Response:
    """One of a marker's tables."""
    return await out.part(key, extension, True, row)
