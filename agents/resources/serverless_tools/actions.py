import json

from django.db import transaction
from django.db.models import TextField
from django.db.models.functions import Cast

from agents.models import AgentVersion
from agents.resources.actions import assign, lock_for_edit, save
from agents.resources.serverless_tools.models import ServerlessTool
from agents.resources.serverless_tools.shapes import (
    ServerlessToolCreateRequest,
    ServerlessToolUpdateRequest,
)
from console.access.actor import Actor
from console.audit.log import record
from console.errors import Conflict
from console.sealing import signing
from console.validation.urls import origin_of

NO_ARGUMENTS = {"type": "object", "properties": {}}


@transaction.atomic
def create(*, actor: Actor, write: ServerlessToolCreateRequest) -> tuple[ServerlessTool, str]:
    """The tool and its secret, which can't be read again."""
    tool = ServerlessTool(project=actor.project, input_schema=NO_ARGUMENTS)
    secret = signing.rotate(tool.place, by=actor.name)
    return _write(actor, tool, write), secret


@transaction.atomic
def update(*, actor: Actor, id: str, write: ServerlessToolUpdateRequest) -> ServerlessTool:
    tool = lock_for_edit(ServerlessTool, actor, id)
    if write.name not in (None, tool.name):
        _require_no_confirmation_lost(tool)
    return _write(actor, tool, write)


@transaction.atomic
def rotate_secret(*, actor: Actor, id: str) -> str:
    tool = lock_for_edit(ServerlessTool, actor, id)
    if tool.operation:
        raise Conflict("serverless_tool.unsigned", "It calls an API with a vault's credential.")
    secret = signing.rotate(tool.place, by=actor.name)
    record(actor, "serverless_tool.secret_rotated", tool)
    return secret


@transaction.atomic
def record_test(*, actor: Actor, tool: ServerlessTool, vault_id: str, status: int | None) -> None:
    """A call with a vault's credential leaves no execution, so the audit log tells of it."""
    record(actor, "serverless_tool.tested", tool, vaultId=vault_id, status=status)


def _write(
    actor: Actor, tool: ServerlessTool, write: ServerlessToolUpdateRequest
) -> ServerlessTool:
    changed = assign(tool, write, "name", "description", "url")
    # Compared as text, since the order of properties matters to a model.
    if write.sent("input_schema") and json.dumps(write.input_schema) != json.dumps(
        tool.input_schema
    ):
        tool.input_schema = write.input_schema
        changed.append("inputSchema")
    return save(actor, tool, changed, origin=origin_of(tool.url))


def _require_no_confirmation_lost(tool: ServerlessTool) -> None:
    """Permissions go by name, and any old version may still run."""
    versions = AgentVersion.objects.filter(agent__project=tool.project_id)
    mentioning = versions.alias(text=Cast("snapshot", TextField())).filter(
        text__contains=f'"{tool.name}":"always_ask"'
    )
    for version in mentioning.select_related("agent").iterator(chunk_size=20):
        if tool.id in version.config.serverless_tools:
            raise Conflict(
                "serverless_tool.name_in_use",
                f"Version {version.number} of “{version.agent}” asks before it calls {tool.name}, "
                "and wouldn't under another name. Create a new tool instead.",
                field="name",
            )
