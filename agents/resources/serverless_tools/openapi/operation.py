"""What a tool keeps of an operation: enough to make its request without the document."""

from typing import Literal

from pydantic import BaseModel

READING_METHODS = ("GET", "HEAD")
Location = Literal["path", "query", "header", "cookie"]


class Parameter(BaseModel):
    argument: str  # Its name for the model, which providers restrict.
    name: str
    location: Location
    style: str  # One of OpenAPI's, or "json".
    explode: bool


class Operation(BaseModel):
    api: str
    operation_id: str
    method: str
    path: str
    parameters: list[Parameter] = []
    body_type: str = ""
    query_keys: list[str] = []  # Values of a vault that this API wants in the query.

    @property
    def only_reads(self) -> bool:
        return self.method in READING_METHODS

    def __str__(self) -> str:
        return f"{self.method} {self.path}"
