"""Submitting, following, cancelling and deleting jobs."""

import time
from collections.abc import AsyncIterator
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent

from survalid.analyses.kinds import KINDS, analysis_type
from survalid.api import openapi, submission
from survalid.api.access import Bearer, EditJob, Me, ReadJob, identify
from survalid.api.context import PREFIX, Ctx
from survalid.api.problems import faults
from survalid.api.schemas import Check, InProject, JobInfo, Named, Page, Paging, Search, read_json
from survalid.errors import InputError
from survalid.store import jobs
from survalid.store.models import ACTIVE, Job, Status

router = APIRouter(tags=["Jobs"])

MAX_SPEC_BYTES = 16 * 2**20  # A ridge signature names every feature.
RECHECK_SECONDS = 2
Label = Annotated[str | None, Query(max_length=200)]


@router.post("/jobs", status_code=202, max_body_size=MAX_SPEC_BYTES, openapi_extra=openapi.SPEC)
async def submit_job(
    ctx: Ctx,
    caller: Me,
    request: Request,
    response: Response,
    name: Label = None,
    reference: Label = None,
    project: InProject = None,
    idempotency_key: Annotated[str | None, Header(max_length=200)] = None,
) -> JobInfo:
    """Check a spec and queue it.

    `reference` is a tag of your own to search by, such as an order number. The same request with
    the same `Idempotency-Key` gives the same job, however often it is sent.
    """
    body = await read_json(request)
    draft = Job(name=name or None, reference=reference or None)
    draft.idempotency_key = idempotency_key or None
    job = await ctx.slowly(lambda: submission.submit(ctx, caller, body, draft, project))
    response.headers["Location"] = f"{PREFIX}/jobs/{job.id}"
    return JobInfo.model_validate(job)


@router.post("/jobs/check", max_body_size=MAX_SPEC_BYTES, openapi_extra=openapi.SPEC)
async def check_job(ctx: Ctx, caller: Me, request: Request) -> Check:
    """A dry run: a spec's faults by field, or its cost and outlook."""
    body = await read_json(request)

    def check() -> Check:
        try:
            analysis = submission.open_spec(ctx, caller, body, "viewer").analysis
            spec = analysis.spec.model_dump(mode="json")
            return Check(
                ok=True, spec=spec, estimate=analysis.estimate(), outlook=analysis.outlook()
            )
        except InputError as error:
            return Check(ok=False, errors=faults(error))

    return await ctx.slowly(check)


@router.get("/kinds")
def list_kinds(_: Me) -> dict[str, dict[str, Any]]:
    """The JSON schema of each kind's spec."""
    return {kind: analysis_type(kind).spec_type.model_json_schema() for kind in KINDS}


@router.get("/jobs")
def list_jobs(
    ctx: Ctx,
    caller: Me,
    window: Paging,
    q: Search = "",
    status: Status | None = None,
    kind: Label = None,
    reference: Label = None,
    dataset: Label = None,
    project: InProject = None,
) -> Page[JobInfo]:
    """Newest first. `q` looks in names, references and kinds; the other filters are exact."""
    search = jobs.Search(q, status, kind, reference, dataset)
    return Page[JobInfo].of(jobs.listing(ctx.db, caller.visible(project), search, window), window)


@router.get("/jobs/{job_id}")
async def get_job(job: ReadJob) -> JobInfo:
    """Its status and progress."""
    return JobInfo.model_validate(job)


@router.patch("/jobs/{job_id}")
def rename_job(ctx: Ctx, job: EditJob, body: Named) -> JobInfo:
    """Give it another name."""
    return JobInfo.model_validate(jobs.rename(ctx.db, job.id, body.name))


@router.post("/jobs/{job_id}/cancel")
def cancel_job(ctx: Ctx, caller: Me, job: EditJob) -> JobInfo:
    """Stop it. Its last partial result stays."""
    return JobInfo.model_validate(jobs.cancel(ctx.db, caller.actor, job.id))


@router.delete("/jobs/{job_id}", status_code=204)
def delete_job(ctx: Ctx, caller: Me, job: EditJob) -> None:
    """Stop it if it is running, and delete it with its result."""
    jobs.remove(ctx.db, caller.actor, job)


@router.get("/jobs/{job_id}/events", response_class=EventSourceResponse)
async def follow_job(
    ctx: Ctx, job: ReadJob, request: Request, bearer: Bearer
) -> AsyncIterator[ServerSentEvent]:
    """The job as it is now, then after each change, until it ends.

    Each event holds the whole state, so a client that reconnects has missed nothing.
    """
    checked = time.monotonic()
    with ctx.watcher.watching(job) as watch:
        while latest := watch.job:
            watch.changed.clear()
            # A stream must not outlive the access that opened it.
            if time.monotonic() - checked > RECHECK_SECONDS:
                caller = await to_thread.run_sync(identify, ctx, request, bearer)
                if caller is None or not caller.may(job.project_id, "viewer"):
                    return
                checked = time.monotonic()
            yield ServerSentEvent(data=JobInfo.model_validate(latest), id=str(latest.revision))
            if latest.status not in ACTIVE:
                return
            await watch.changed.wait()
