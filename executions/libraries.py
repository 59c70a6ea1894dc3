"""Large libraries load on first use. A starting worker loads those that it is going to need."""

from importlib import import_module

from agents.models import Agent
from agents.resources.providers.models import ApiKind, Provider
from agents.resources.tool_servers.models import ToolServer
from executions.llm.client import warm_up
from executions.tools.mcp import CLIENT_MODULE


def load_those_in_use() -> None:
    kinds = set(Provider.objects.filter(archived_at=None).values_list("api_kind", flat=True))
    if kinds != {ApiKind.ANTHROPIC}:  # Also with no provider yet, for the very first message.
        warm_up("openai")
    if ApiKind.ANTHROPIC in kinds:
        warm_up("anthropic")
    with_servers = Agent.objects.filter(current__snapshot__regex=r'"mcpServers":\[\{')
    if any(users.filter(archived_at=None).exists() for users in (ToolServer.objects, with_servers)):
        import_module(CLIENT_MODULE)
