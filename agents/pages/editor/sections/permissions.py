from dataclasses import dataclass, replace
from typing import cast, get_args

from agents.config.definition import Snapshot
from agents.config.tools import (
    OPENING_TOOLS,
    ToolOrigin,
    ToolPermission,
    default_permission,
    mcp_tool_name,
)
from agents.pages.editor.fields import CODE, Line
from agents.pages.editor.parts import Places, Section, Source, counted
from agents.pages.editor.sections.servers import ServerRow

# A tool's radio buttons are named after it.
PREFIX = "permit:"
TITLES: dict[ToolOrigin, str] = {
    "built_in": "Built in",
    "skills": "Skills",
    "knowledge": "Knowledge",
    "memory": "Memory",
    "serverless": "Serverless",
    "api_write": "API operations that write",
    "delegation": "Delegation",
}


@dataclass(frozen=True)
class ToolRow:
    name: str
    default: ToolPermission
    override: str
    remote_name: str = ""  # What its MCP server calls it.

    @property
    def opens_addresses(self) -> bool:
        return self.name in OPENING_TOOLS

    @property
    def input_name(self) -> str:
        return PREFIX + self.name


@dataclass(frozen=True)
class Group:
    title: str
    origin: ToolOrigin
    tools: list[ToolRow]
    server: ServerRow | None = None

    @property
    def outline(self) -> str:
        within = self.server.prefix if self.server else [tool.name for tool in self.tools]
        return f"{self.title}:{within}"


class Permissions(Section):
    slug, title, icon = "permissions", "Permissions", "shield"

    tool_name = Line("Another tool", placeholder="server__tool", **CODE)

    def __init__(
        self, source: Source, tools: list[tuple[str, ToolOrigin, str]], servers: list[ServerRow]
    ) -> None:
        super().__init__(source)
        self.listed = _listed(source)
        self.groups = [
            self._group(title, origin, names)
            for origin, title in TITLES.items()
            if (names := [name for name, its_origin, _ in tools if its_origin == origin])
        ]
        self.groups += map(self._of_server, servers)
        known = self._shown()
        if others := [name for name in self.overrides if name not in known]:
            self.groups.append(self._group("Tools that this agent lacks", "built_in", others))

    def _group(self, title: str, origin: ToolOrigin, names: list[str]) -> Group:
        tools = [
            ToolRow(name, default_permission(name, origin), self.listed.get(name, ""))
            for name in dict.fromkeys(names)
        ]
        return Group(title, origin, tools)

    def _of_server(self, server: ServerRow) -> Group:
        name = server.value("name") or ""
        prefix = mcp_tool_name(name, "")
        names = [tool for tool in self.listed if tool.startswith(prefix)]
        names += [prefix + tool for tool in server.ticked]
        group = self._group(f"MCP server {name}", "mcp", names)
        tools = [replace(tool, remote_name=tool.name.removeprefix(prefix)) for tool in group.tools]
        return replace(group, tools=tools, server=server)

    def _shown(self) -> set[str]:
        return {tool.name for group in self.groups for tool in group.tools}

    @property
    def overrides(self) -> dict[str, str]:
        return {name: to for name, to in self.listed.items() if to in get_args(ToolPermission)}

    @property
    def has_servers(self) -> bool:
        return any(group.origin == "mcp" for group in self.groups)

    @property
    def outline(self) -> str:
        """Changes when the rest of the draft gives the agent other tools."""
        return " ".join(group.outline for group in self.groups)

    def config(self) -> Snapshot:
        return {"toolPermissions": self.overrides}

    def places(self) -> Places:
        return {"toolPermissions": self["tool_name"]}

    @property
    def summary(self) -> str:
        return counted(len(self.overrides), "override")


def _listed(source: Source) -> dict[str, str]:
    if source.data is None:
        return cast(dict[str, str], source.base["toolPermissions"])
    return {
        name.removeprefix(PREFIX): str(value)
        for name, value in source.data.items()
        if name.startswith(PREFIX)
    }
