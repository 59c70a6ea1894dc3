"""The three things that can hold a sign-in, as one: an agent's server, a tool server, a vault."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.urls import reverse

from agents.mcp.headers import header_place
from agents.mcp.models import SignIn
from agents.mcp.sign_ins import sign_ins_of
from agents.mcp.url_secrets import require_filled, sealed_in
from agents.models import Agent, AgentVersion
from agents.queries import get_agent, lock_agent
from agents.resources.actions import require_live
from agents.resources.queries import get_resource, lock_resource
from agents.resources.reach import Reach, reach_of, require_owner
from agents.resources.tool_servers.models import ToolServer
from agents.resources.vaults.credentials import short_origin
from agents.resources.vaults.models import Vault
from console.access.actor import Actor
from console.audit.log import Detail, record
from console.errors import Invalid, NotFound
from console.validation.shapes import Shape, parse
from console.validation.url_secrets import fill, has_key, names_in
from console.validation.urls import Url

Holder = Agent | ToolServer | Vault


@dataclass(frozen=True)
class Site:
    holder: Holder
    server: str  # Only an agent names its servers.
    url: str

    @property
    def url_secrets(self) -> dict[str, str]:
        if isinstance(self.holder, ToolServer):
            return sealed_in(self.url, self.holder.place)
        return sealed_in(self.url, header_place(self.holder.id, self.server, self.url))

    @property
    def filled_url(self) -> str:
        require_filled(self.url, self.url_secrets)
        return self.url_as_far_as_filled

    @property
    def url_as_far_as_filled(self) -> str:
        return fill(self.url, self.url_secrets)

    def sign_ins(self) -> QuerySet[SignIn]:
        return sign_ins_of(self.holder.id).filter(server=self.server, url=self.url)

    def sign_in(self) -> SignIn | None:
        return self.sign_ins().first()

    def locked(self, actor: Actor) -> "Site":
        return find_site(actor, self.holder.id, self.server, self.url, lock=True)

    def guard(self, actor: Actor, *, connecting: bool) -> None:
        """As with headers: signing in again is free, but whether one is used is an owner's say."""
        if (reach := self._reach(actor)) and not (connecting and self.sign_ins().exists()):
            deed = "connect this server" if connecting else "disconnect this server"
            require_owner(actor, (use.user for use in reach.protected()), deed)

    @property
    def kind(self) -> str:
        return "agent" if isinstance(self.holder, Agent) else self.holder.kind

    def record_change(self, actor: Actor, action: str, **details: Detail) -> None:
        if isinstance(self.holder, Vault):
            details |= reach_of(self.holder).details()
        server = self.server or short_origin(self.url)
        record(actor, action, self.holder, server=server, **details)

    def _reach(self, actor: Actor) -> Reach | None:
        def has_server(version: AgentVersion) -> bool:
            servers = [(server.name, server.url) for server in version.config.mcp_servers]
            return version.agent_id == self.holder.id and (self.server, self.url) in servers

        if isinstance(self.holder, Agent):
            return Reach(actor.project, has_server, self.holder.id)
        return reach_of(self.holder) if isinstance(self.holder, Vault) else None


class VaultSite(Shape):
    url: Url


def find_holder(actor: Actor, id: str, *, lock: bool = False) -> Holder:
    """An archived agent still counts, since a roster or a session may be pinned to it."""
    if id.startswith("agent_"):
        return (lock_agent if lock else get_agent)(actor.project, id)
    model: type[ToolServer | Vault] = ToolServer if id.startswith("ts_") else Vault
    resource = (lock_resource if lock else get_resource)(model, actor.project, id)
    require_live(resource)
    return resource


def page_of(holder: Holder) -> str:
    """Where its sign-ins are shown."""
    if isinstance(holder, Agent):
        return reverse("agents:servers", args=[holder.project_id, holder.id])
    return holder.get_absolute_url()


def find_site(actor: Actor, holder_id: str, server: str, url: str, *, lock: bool = False) -> Site:
    return site_of(find_holder(actor, holder_id, lock=lock), server, url)


def site_of(holder: Holder, server: str = "", url: str = "") -> Site:
    """Without a `url`, the server's of today. An agent may have a sign-in at an earlier one."""
    if isinstance(holder, Vault):
        url = parse(VaultSite, {"url": url}).url
        if names_in(url) or has_key(url):
            raise Invalid({"url": "This URL holds a key. Connect the server on its agent."})
        return Site(holder, "", url)
    if isinstance(holder, ToolServer):
        server, urls = "", [holder.url]
    else:
        urls = [each.url for each in holder.current.config.mcp_servers if each.name == server]
        if url:
            urls += sign_ins_of(holder.id).filter(server=server).values_list("url", flat=True)
    if not urls or (url and url not in urls):
        raise NotFound("agent.mcp_server_not_found", "There is no such server, or it has moved.")
    return Site(holder, server, url or urls[0])
