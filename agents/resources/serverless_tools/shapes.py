import json
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from agents.config.parts import matching
from agents.config.shapes import ReadOnly
from agents.config.tools import is_reserved
from agents.llm.tool_names import ACCEPTED, MAX_LENGTH
from agents.resources.shapes import ResourceRequest, ResourceResponse
from console.validation.schemas import JsonSchema
from console.validation.shapes import Id, Output, Shape, omitted
from console.validation.urls import Url

MAX_SCHEMA_LENGTH = 50_000


def _not_reserved(name: str) -> str:
    if is_reserved(name):
        raise ValueError(
            "Choose a name that isn't a built-in tool's, has no __, "
            "and doesn't start with delegate_to_."
        )
    return name


def _small(schema: Any) -> Any:
    if len(json.dumps(schema, ensure_ascii=False)) > MAX_SCHEMA_LENGTH:
        raise ValueError(f"Keep it under {MAX_SCHEMA_LENGTH:,} characters of JSON.")
    return schema


def _of_an_object(schema: dict[str, Any]) -> dict[str, Any]:
    if schema.get("type", "object") != "object":
        raise ValueError('A tool\'s arguments are an object: use "type": "object".')
    return schema


FunctionName = Annotated[
    str,
    matching(
        ACCEPTED.pattern,
        f"Use up to {MAX_LENGTH} letters, digits, _ and -, and start with a letter or _.",
    ),
    AfterValidator(_not_reserved),
]
Description = Annotated[str, Field(max_length=4096)]
InputSchema = Annotated[JsonSchema, BeforeValidator(_small), AfterValidator(_of_an_object)]


class ServerlessToolUpdateRequest(ResourceRequest):
    name: FunctionName | None = omitted()
    description: Description | None = omitted()
    input_schema: InputSchema | None = omitted()
    url: Url | None = omitted()

    operation: ReadOnly = None


class ServerlessToolCreateRequest(ServerlessToolUpdateRequest):
    name: FunctionName
    url: Url


class OperationResponse(Output):
    api: str = Field(description="The title of its OpenAPI document.")
    operation_id: str = Field(description="Its method and path, if it has no id of its own.")
    method: str
    path: str


class ServerlessToolResponse(ResourceResponse):
    description: str
    input_schema: dict[str, Any]
    url: str
    operation: OperationResponse | None = Field(
        default=None, description="If it was imported. `url` is then the API's base URL."
    )


class SigningSecretResponse(Output):
    secret: str = Field(repr=False, description="Signs this tool's calls. It is shown only once.")


class ServerlessToolCreatedResponse(SigningSecretResponse, ServerlessToolResponse):
    pass


class TestCallRequest(Shape):
    arguments: dict[str, Any] = {}
    vault_id: Id | None = Field(default=None, description="The vault whose headers to send.")


class TestCallResponse(Output):
    status: int | None = Field(description="The HTTP status, or null if no answer came.")
    body: str
    failure: str | None = Field(description="Why an agent's call would have failed.")
    duration_ms: int


class OpenApiRequest(Shape):
    openapi: str = Field(description="The text of an OpenAPI 3.0 or 3.1 document: JSON or YAML.")
    base_url: Url | None = Field(default=None, description="Absent, the document's first server.")


class OpenApiImportRequest(OpenApiRequest):
    operations: list[str] | None = Field(
        default=None, max_length=5000, description="Their `operationId`s. Absent, all."
    )


class ListedOperationResponse(OperationResponse):
    summary: str
    problem: str | None = Field(description="Why it can't become a tool.")
    tool_id: str | None = Field(description="The tool that importing it would update.")


class OperationsResponse(Output):
    data: list[ListedOperationResponse]


class OpenApiWarning(Output):
    code: str
    message: str


class OpenApiImportResponse(Output):
    data: list[ServerlessToolResponse]
    warnings: list[OpenApiWarning]
