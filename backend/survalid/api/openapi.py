"""The parts of the OpenAPI document that FastAPI cannot infer, and the page that shows it."""

from typing import Any

from fastapi import FastAPI, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import HTMLResponse
from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from survalid.analyses.kinds import KINDS, analysis_type
from survalid.api.problems import MEDIA_TYPE, Problem
from survalid.datasets import example
from survalid.datasets.ref import FILE_FIELDS, DatasetRef, Reading
from survalid.reports.export import MEDIA_TYPES

DESCRIPTION = """
Upload a dataset, submit a spec, follow the job, and fetch its result. Send an API token as
`Authorization: Bearer TOKEN`. Lists are paged by `limit` and `offset`, and errors are RFC 9457
problem details.
"""
STATIC = "/docs/static"
_REF = "#/components/schemas/{model}"


def _ref(model: str) -> dict[str, str]:
    return {"$ref": _REF.format(model=model)}


def _body(media_type: str, **content: Any) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: content}}}


_SPECS = example.specs({"id": "ID-OF-YOUR-DATASET"})
SPEC = _body(
    "application/json",
    schema=_ref("Spec"),
    examples={kind: {"value": spec} for kind, spec in _SPECS.items()},
)
CHOICES = _body(
    "application/json",
    schema=_ref("OutcomeChoices"),
    example={"time": "os_months", "event": "status", "event_value": "dead"},
)
UPLOAD = _body("multipart/form-data", schema=_ref("Upload"))
RESULT = {"responses": {"200": {"content": {"application/json": {"schema": _ref("Result")}}}}}


def file_of(*extensions: str) -> dict[str, Any]:
    """The options of a route that answers with a file of one of these types."""
    content: dict[str, Any] = {MEDIA_TYPES[each].partition(";")[0]: {} for each in extensions}
    return {"response_class": Response, "responses": {200: {"content": content}}}


def _components() -> dict[str, Any]:
    kinds = [analysis_type(kind) for kind in KINDS]
    models: dict[str, list[tuple[type[BaseModel], JsonSchemaMode]]] = {
        "Spec": [(kind.spec_type, "validation") for kind in kinds],
        "Result": [(kind.result_type, "serialization") for kind in kinds],
        "OutcomeChoices": [(DatasetRef, "validation")],
    }
    others: list[Any] = [(Problem, "serialization"), (Reading, "validation")]
    refs, top = models_json_schema(sum(models.values(), others), ref_template=_REF)
    schemas: dict[str, Any] = top["$defs"]
    files = {
        name: {
            "type": "string",
            "format": "binary",
            "description": DatasetRef.model_fields[name].description,
        }
        for name in FILE_FIELDS
    }
    name = {"type": "string", "description": "By default, the name of the features file."}
    fields = files | {"name": name} | schemas.pop("Reading")["properties"]
    schemas["Upload"] = {"type": "object", "required": ["features"], "properties": fields}
    return schemas | {key: {"anyOf": [refs[m] for m in group]} for key, group in models.items()}


def _document(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(
        title=app.title, version=app.version, description=DESCRIPTION, routes=app.routes
    )
    schemas = document["components"]["schemas"]
    for name in ("HTTPValidationError", "ValidationError"):
        del schemas[name]
    schemas.update(_components())
    refusal = {"description": "Refused", "content": {MEDIA_TYPE: {"schema": _ref("Problem")}}}
    for operations in document["paths"].values():
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"] |= {"4XX": refusal, "5XX": refusal | {"description": "Failed"}}
    return document


# FastAPI's own page starts Swagger UI from an inline script, which the security policy forbids.
_PAGE = f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Survalid API</title>
<link rel="icon" href="{STATIC}/favicon.png"><link rel="stylesheet" href="{STATIC}/swagger-ui.css">
<div id="docs"></div>
<script src="{STATIC}/swagger-ui-bundle.js"></script><script src="/docs/start.js"></script>
"""
_START = 'SwaggerUIBundle({url: "/openapi.json", dom_id: "#docs", validatorUrl: null});'


def install(app: FastAPI) -> None:
    def document() -> dict[str, Any]:
        app.openapi_schema = app.openapi_schema or _document(app)
        return app.openapi_schema

    app.openapi = document  # type: ignore[method-assign]

    @app.get("/docs", include_in_schema=False)
    async def show_docs() -> Response:
        return HTMLResponse(_PAGE)

    @app.get("/docs/start.js", include_in_schema=False)
    async def start_docs() -> Response:
        return Response(_START, media_type="text/javascript")
