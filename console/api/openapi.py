"""What ninja's OpenAPI document lacks: the project's id, errors, webhooks and camelCase paths."""

import json
import re
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string
from pydantic import BaseModel
from pydantic.alias_generators import to_camel

from console.api.envelope import ErrorResponse

SCHEMAS = "#/components/schemas/"
PROJECT_ID = {"in": "path", "name": "projectId", "required": True, "schema": {"type": "string"}}
ERROR = {
    "description": "A refusal or a failure",
    "content": {"application/json": {"schema": {"$ref": f"{SCHEMAS}ErrorResponse"}}},
}


def complete(draft: dict[str, Any]) -> dict[str, Any]:
    named = re.sub(r"Listing_(\w+?)(Response)?_", r"\1List", json.dumps(draft, default=str))
    document: dict[str, Any] = json.loads(named)
    _register(document, ErrorResponse)
    document["webhooks"] = {
        name: _webhook(_register(document, import_string(payload)))
        for name, payload in settings.API_WEBHOOKS.items()
    }
    document["paths"] = {
        re.sub(r"{(\w+)}", lambda name: f"{{{to_camel(name[1])}}}", path): operations
        for path, operations in document["paths"].items()
    }
    for operations in document["paths"].values():
        for operation in operations.values():
            for parameter in operation["parameters"]:
                if parameter["in"] == "path":
                    parameter["name"] = to_camel(parameter["name"])
            operation["parameters"].insert(0, PROJECT_ID)
            operation["responses"]["default"] = ERROR
    return document


def _register(document: dict[str, Any], shape: type[BaseModel]) -> str:
    """Add a shape that no route declares, and return the reference to it."""
    schema = shape.model_json_schema(ref_template=SCHEMAS + "{model}", mode="serialization")
    for name, part in (schema.pop("$defs") | {shape.__name__: schema}).items():
        document["components"]["schemas"].setdefault(name, part)
    return SCHEMAS + shape.__name__


def _webhook(payload: str) -> dict[str, Any]:
    body = {"required": True, "content": {"application/json": {"schema": {"$ref": payload}}}}
    answers = {"2XX": {"description": "Delivered"}, "410": {"description": "Stop trying"}}
    signed = "Signed as Standard Webhooks specifies."
    return {"post": {"description": signed, "requestBody": body, "responses": answers}}
