"""What ninja's OpenAPI document lacks: the project's id, the errors, and camelCase paths."""

import json
import re
from typing import Any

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
    error = ErrorResponse.model_json_schema(ref_template=SCHEMAS + "{model}", mode="serialization")
    document["components"]["schemas"] |= error.pop("$defs") | {"ErrorResponse": error}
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
