from django.db import models

from agents.mcp.sign_ins import bearer_of, sign_ins_of
from agents.mcp.url_secrets import sealed_in
from agents.resources.base import Resource, unique_live_name
from console.db.ids import id_field
from console.outbound.mcp.discovery import Target
from console.sealing.values import Place
from console.validation.url_secrets import fill
from console.validation.urls import origin_of


class ToolServer(Resource):
    kind = "tool_server"
    icon = "server"

    id = id_field("ts")
    url = models.TextField()

    class Meta:
        constraints = [unique_live_name("tool_server")]

    @property
    def place(self) -> Place:
        """Where its headers are. The name is no part of it, so renaming keeps them."""
        return Place(self.id, origin=origin_of(self.url))

    @property
    def header_keys(self) -> list[str]:
        return [secret.name for secret in self.secrets if not secret.scope]

    def target(self) -> Target:
        """For asking it for its tools."""
        values = sealed_in(self.url, self.place)
        bearer = bearer_of(sign_ins_of(self.id).first(), fill(self.url, values))
        return Target(self.name, self.url, self.place.unseal(), values, bearer)
