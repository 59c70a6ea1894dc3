"""What the parts of the sample project share, and short ways to call the agent actions."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from agents.actions import publish
from agents.config.shapes import AgentCreateRequest, AgentUpdateRequest
from agents.labels.actions.moves import set_label
from agents.labels.shapes import LabelMoveRequest
from agents.models import Agent
from console.access.actor import CONSOLE_SERVICE, Actor
from console.access.models import Project
from console.access.roles import Role

PROVIDER = "scripted"
PARTNERS = "/partners"  # Where the shop signs in by OAuth.
KEY_HEADER = "X-Shop-Key"
KEY_PREFIX = "sample-"


def new_shop_key() -> dict[str, str]:
    return {KEY_HEADER: KEY_PREFIX + secrets.token_hex(12)}


@dataclass
class Sample:
    project: Project
    origin: str
    resources: dict[str, str] = field(default_factory=dict)
    agents: dict[str, Agent] = field(default_factory=dict)

    def _actor(self, name: str, role: Role, service: str = CONSOLE_SERVICE) -> Actor:
        """A name in the history, with no account or key that anyone could sign in with."""
        return Actor(self.project, "system", "system", name, role, service)

    @property
    def owner(self) -> Actor:
        return self._actor("Sample owner", Role.OWNER)

    @property
    def editor(self) -> Actor:
        return self._actor("Sample editor", Role.EDITOR)

    @property
    def lead(self) -> Actor:
        return self._actor("Sample support lead", Role.EDITOR)

    @property
    def helpdesk(self) -> Actor:
        return self._actor("Sample helpdesk", Role.SERVICE, "helpdesk")

    @property
    def website(self) -> Actor:
        return self._actor("Sample website", Role.SERVICE, "website")

    @property
    def shop_server(self) -> dict[str, object]:
        return {"name": "shop", "url": f"{self.origin}/mcp", "headers": new_shop_key()}


def create(actor: Actor, note: str, **fields: Any) -> Agent:
    write = AgentCreateRequest.model_validate({"note": note, **fields})
    return publish.create(actor=actor, write=write)


def edit(actor: Actor, agent: Agent, note: str, **fields: Any) -> Agent:
    write = AgentUpdateRequest.model_validate({"version": agent.version, "note": note, **fields})
    return publish.update(actor=actor, agent_id=agent.id, write=write)


def label(actor: Actor, agent: Agent, name: str, note: str) -> None:
    write = LabelMoveRequest(version=agent.version, note=note)
    set_label(actor=actor, agent_id=agent.id, name=name, write=write)
