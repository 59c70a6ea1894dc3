"""Which tools a config gives an agent, and which calls wait for a person."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, Literal

ToolPermission = Literal["always_allow", "always_ask"]
ToolOrigin = Literal[
    "built_in",
    "skills",
    "knowledge",
    "memory",
    "serverless",
    "api_write",
    "mcp",
    "delegation",
    "caller",
]

NamedTool = tuple[str, ToolOrigin, str]

BUILT_IN_TOOLS = {
    "web_fetch": "Read a web page as Markdown",
    "browser_open": "Open an address in a browser",
    "browser_read": "Read the open page",
    "browser_click": "Click on the open page",
    "browser_type": "Type into the open page",
    "browser_login": "Sign in with a vault's login",
}
# Unless they have a permission or allowed hosts, they ask before opening a made-up address.
OPENING_TOOLS = ("web_fetch", "browser_open")


def named_tools(
    config: Mapping[str, Any], roles: Iterable[str], serverless: Mapping[str, NamedTool]
) -> Iterator[NamedTool]:
    """The name, origin and purpose of each tool but those that an MCP server must be asked for.

    `roles` are the roster's, and `serverless` has the serverless tools by id.
    """
    yield from ((tool, "built_in", BUILT_IN_TOOLS.get(tool, "")) for tool in config["tools"])
    if config["skills"]:
        yield "skill_read", "skills", "Load a skill, or one of its files"
    modes = [mount["mode"] for mount in (config["defaults"] or {}).get("resources", [])]
    yield from ((tool, "memory", "On its memory stores") for tool in memory_tool_names(modes))
    if config["knowledgeBases"]:
        yield "knowledge_search", "knowledge", "Search the knowledge bases"
    yield from (serverless.get(id, (id, "serverless", "")) for id in config["serverlessTools"])
    yield from ((delegation_tool_name(role), "delegation", "Delegation") for role in roles)


def memory_tool_names(modes: Collection[str]) -> list[str]:
    """The tools that come with memory stores mounted in these modes."""
    reading = ["memory_list", "memory_read"] if modes else []
    return reading + (["memory_write", "memory_delete"] if "read-write" in modes else [])


def mcp_tool_name(server: str, tool: str) -> str:
    return f"{server}__{tool}"


def delegation_tool_name(role: str) -> str:
    return "_".join(["delegate_to", *role.split()])


def is_delegation(name: str) -> bool:
    return name.startswith("delegate_to_")


def is_reserved(name: str) -> bool:
    """Whether a tool of another origin could have this name."""
    of_resources = {"skill_read", "knowledge_search", *memory_tool_names(["read-write"])}
    is_named = name in BUILT_IN_TOOLS or name in of_resources
    return is_named or "__" in name or is_delegation(name)


def default_permission(tool: str, origin: ToolOrigin) -> ToolPermission:
    asks = origin in ("mcp", "api_write") or tool == "browser_login"
    return "always_ask" if asks else "always_allow"


def permission_of(
    tool: str, origin: ToolOrigin, overrides: Mapping[str, ToolPermission]
) -> ToolPermission:
    return overrides.get(tool) or default_permission(tool, origin)
