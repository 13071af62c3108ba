"""Checks a spec against the caller's datasets, and queues it."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from survalid.analyses.base import Analysis
from survalid.analyses.kinds import open_analysis, parse_spec
from survalid.api.access import Caller, dataset_for
from survalid.api.context import Context
from survalid.datasets.dataset import Dataset
from survalid.datasets.ref import FILE_FIELDS, DatasetRef
from survalid.errors import InputError
from survalid.store import jobs
from survalid.store.errors import NotFound
from survalid.store.models import Job, Role


@dataclass(frozen=True)
class Opened:
    analysis: Analysis[Any, Any]
    projects: dict[str, str]
    """The project of each dataset that it reads."""


def open_spec(ctx: Context, caller: Caller, body: Any, role: Role) -> Opened:
    projects: dict[str, str] = {}

    def load(ref: DatasetRef) -> Dataset:
        if ref.id is None or any(getattr(ref, name) for name in FILE_FIELDS):
            raise InputError(
                "The server opens no files by name: upload them, and give the dataset's id",
                field="dataset.id",
            )
        try:
            projects[ref.id] = dataset_for(ctx, caller, ref.id, role).project_id
        except NotFound:
            raise NotFound("dataset", field="dataset.id") from None
        return ctx.datasets.get(ref.id)

    return Opened(open_analysis(parse_spec(body), load, ctx.limits), projects)


def submit(ctx: Context, caller: Caller, body: Any, job: Job, project_id: str | None) -> Job:
    """Queue `body` as `job`, which so far has its name, reference and idempotency key."""
    opened = open_spec(ctx, caller, body, "member")
    job.project_id = caller.writable(project_id or next(iter(opened.projects.values()), None))
    if set(opened.projects.values()) - {job.project_id}:
        raise InputError("A job and its datasets must all be in one project", field="dataset.id")
    spec = opened.analysis.spec
    sent = json.dumps([body, job.name, job.reference], sort_keys=True)
    job.request_digest = hashlib.sha256(sent.encode()).hexdigest()
    job.request, job.spec = body | {"seed": spec.seed}, spec.model_dump(mode="json")
    job.kind, job.datasets = spec.kind, list(opened.projects)
    job.estimate = float(opened.analysis.estimate())
    queued = jobs.submit(ctx.db, ctx.settings, caller.actor, job)
    ctx.wake()
    return queued
