"""Every error as RFC 9457 problem details."""

import json
import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from sqlalchemy.exc import IntegrityError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from survalid.api.helpers import HelperDied
from survalid.errors import InputError
from survalid.logs import log
from survalid.schema import problems
from survalid.store.errors import DISK_FULL, Conflict, NotFound, OverQuota, is_disk_full, is_outage

MEDIA_TYPE = "application/problem+json"
TOO_LARGE = "The request is too large. An upload's limit is SURVALID_MAX_FILE_BYTES for each file."


class Fault(BaseModel):
    field: str | None = Field(description="Its dotted path in the spec or the request, if any.")
    message: str


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause, fit to show to a user.")
    errors: list[Fault] = []


def faults(error: InputError | ValidationError | RequestValidationError) -> list[Fault]:
    if isinstance(error, InputError):
        # A refused spec has one message, raised while its list of faults was being handled.
        if not isinstance(error.__context__, ValidationError):
            return [Fault(field=error.field, message=str(error))]
        error = error.__context__
    found = problems(error)  # type: ignore[arg-type]
    if isinstance(error, RequestValidationError):  # Drop the leading "body" or "query".
        found = [(field.partition(".")[2], message) for field, message in found]
    return [Fault(field=field or None, message=message) for field, message in found]


def problem(
    status: int, detail: str, errors: Sequence[Fault] = (), headers: Mapping[str, str] | None = None
) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=[*errors])
    extra = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}.get(status, {})
    return Response(json.dumps(body.model_dump()), status, {**extra, **(headers or {})}, MEDIA_TYPE)


def explain(error: Exception) -> Response:
    """The answer to a request that raised `error`."""
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail, headers=error.headers)
    if isinstance(error, RequestValidationError):
        found = faults(error)
        texts = [f"{each.field}: {each.message}" if each.field else each.message for each in found]
        return problem(422, "; ".join(texts), found)
    if isinstance(error, InputError):
        status = {NotFound: 404, Conflict: 409, OverQuota: 429}.get(type(error), 422)
        return problem(status, str(error), faults(error))
    if isinstance(error, ClientDisconnect):
        return problem(400, "The request was cut short")
    log("request failed", level=logging.ERROR, error=error)
    if is_disk_full(error):
        return problem(507, DISK_FULL)
    if is_outage(error):
        return problem(503, "The database is not answering. Try again shortly.")
    if isinstance(error, IntegrityError):
        return problem(409, "Something that this request needs was changed or deleted meanwhile")
    if isinstance(error, HelperDied | MemoryError):
        return problem(503, "The server seems to have run out of memory for this request")
    return problem(500, "Something went wrong on the server; its log has the details")


def install(app: FastAPI) -> None:
    """Replace FastAPI's own answers. The guard catches every other exception."""

    async def handle(_: Request, error: Exception) -> Response:
        return explain(error)

    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, handle)
