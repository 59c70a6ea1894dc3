import json

from django.db import models
from django.utils.crypto import salted_hmac

from agents.config.tools import ToolOrigin
from agents.resources.base import Resource, unique_live_name
from agents.resources.serverless_tools.openapi.operation import Operation
from agents.resources.vaults.credentials import short_origin
from console.db.fields import OrderedJSONField
from console.db.ids import id_field
from console.sealing.values import Place
from console.validation.urls import origin_of


class ServerlessTool(Resource):
    kind = "serverless_tool"
    icon = "code"

    id = id_field("fn")
    description = models.TextField(blank=True)
    input_schema = OrderedJSONField()
    url = models.TextField(help_text="For an operation, its API's base URL.")
    stored_operation = OrderedJSONField(null=True, help_text="If it was imported from OpenAPI.")

    class Meta:
        constraints = [unique_live_name("serverless_tool")]

    @property
    def place(self) -> Place:
        """Where its signing secrets are. They are never sent, so they belong to no origin."""
        return Place(self.id, "signing")

    @property
    def operation(self) -> Operation | None:
        return Operation.model_validate(self.stored_operation) if self.stored_operation else None

    @property
    def tool_origin(self) -> ToolOrigin:
        return "api_write" if self.operation and not self.operation.only_reads else "serverless"

    @property
    def short_origin(self) -> str:
        return short_origin(self.url)

    def behaviour(self) -> dict[str, str]:
        # Past its origin a URL may hold a secret, so a digest stands for the rest.
        rest = salted_hmac("serverless tool", self.url, algorithm="sha256").hexdigest()[:16]
        request = self.operation and self.operation.model_dump_json(exclude={"api", "operation_id"})
        return ({"Request": request} if request else {}) | {
            "Name": self.name,
            "Description": self.description,
            "Input schema": json.dumps(self.input_schema, ensure_ascii=False),
            "URL": f"{origin_of(self.url)}/… (digest {rest})",
        }
