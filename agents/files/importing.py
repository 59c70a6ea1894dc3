"""From a file to the write that it stands for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from agents.config.definition import PINS, RESOURCE_LISTS, AgentConfig, Snapshot
from agents.config.shapes import AgentCreateRequest
from agents.files import crlf
from agents.files.directory import Directory
from agents.files.shapes import AgentFile, FileDefaults, FileServer
from agents.mcp.headers import header_place
from agents.mcp.url_secrets import in_url
from agents.models import Agent
from agents.resources.pins import revised
from agents.resources.snippets.prompts import newest_included
from console.errors import Invalid
from console.sealing.values import Place
from console.validation.shapes import parse
from console.validation.urls import check_header_value


@dataclass(frozen=True)
class Need:
    """A header or URL secret that has no value yet, neither sealed nor given."""

    variable: str
    header: str
    origin: str
    path: str

    def __str__(self) -> str:
        return f"No value of {self.header} is sealed for {self.origin}. Set {self.variable}."


@dataclass
class Importer:
    agent: Agent
    current: Snapshot
    variables: Mapping[str, str] = field(repr=False)
    planned: Sequence[Agent] = ()
    needs: list[Need] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    mistakes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.directory = Directory(self.agent, self.planned)

    def write_for(self, file: AgentFile) -> AgentCreateRequest:
        """It sets every field, since what a file leaves out is cleared."""
        fields = file.model_dump(include=set(AgentConfig.model_fields))
        fields["system"] = crlf.join(file.system, file.system_crlf)
        fields["metadata"] = dict.fromkeys(self.current.get("metadata", ()), "") | file.metadata
        pin_fields = {kind: name for name, kind in PINS.items()}
        for name, kind in RESOURCE_LISTS.items():
            if pins := pin_fields.get(kind):
                if fields[pins]:
                    self.mistakes[pins] = f"Write a revision in {name}, as in refunds@3."
                fields[pins] = self.pins(file, pins, fields[name], name)
                fields[name] = list(fields[pins])
            else:
                fields[name] = self.ids(kind, fields[name], name)
        fields["snippetRevisions"] = self.snippets(file)
        fields["mcpServers"] = [
            self.server(server, f"mcpServers.{index}")
            for index, server in enumerate(file.mcp_servers)
        ]
        fields["defaults"] = file.defaults and self.defaults(file.defaults)
        for index, entry in enumerate(fields["multiagent"]["roster"] if file.multiagent else ()):
            name = entry.pop("agent")
            entry["agentId"] = self.id("agent", name, f"multiagent.roster.{index}.agent")
            if is_foreign(file, self.agent) and (pinned := entry.pop("version", None)):
                self.warnings.append(
                    f"“{name}” is pinned to its current version: the file's v{pinned} is "
                    "another project's. Remove the file's id to pin a version here."
                )
        if self.mistakes:
            raise Invalid(self.mistakes)
        return parse(AgentCreateRequest, fields)

    def id(self, kind: str, name: str, path: str) -> str:
        try:
            return self.directory.id_of(kind, name, path=path)
        except Invalid as error:
            self.mistakes[path] = error.problems[0]["message"]
            return name

    def ids(self, kind: str, names: list[str], path: str) -> list[str]:
        return [self.id(kind, name, f"{path}.{index}") for index, name in enumerate(names)]

    def pins(self, file: AgentFile, field: str, entries: list[str], path: str) -> dict[str, int]:
        """`refunds@3` is that revision, and a bare name the newest."""
        pins = {}
        for index, entry in enumerate(entries):
            marked, where = re.fullmatch(r"(.+)@([1-9][0-9]{0,8})", entry), f"{path}.{index}"
            name, number = (marked[1], int(marked[2])) if marked else (entry, None)
            id = self.id(PINS[field], name, where)
            if number and is_foreign(file, self.agent):
                self.warnings.append(
                    f"“{name}” is pinned to its current revision: the file's {number} is "
                    "another project's. Remove the file's id to pin a revision here."
                )
                number = None
            if id in pins:
                self.mistakes[where] = f"“{name}” may appear only once."
            elif resource := revised(self.agent.project, field, [id]).get(id):
                pins[id] = number or resource.revision
        return pins

    def snippets(self, file: AgentFile) -> dict[str, int]:
        """Each that the prompt includes is at its newest revision, unless the file pins it."""
        if file.snippet_revisions:
            self.mistakes["snippetRevisions"] = "Write a revision in snippets, as in tone@3."
        newest = newest_included(self.agent.project, file.system, self.current)
        return newest | self.pins(file, "snippetRevisions", file.snippets, "snippets")

    def defaults(self, defaults: FileDefaults) -> dict[str, Any] | None:
        fields: dict[str, Any] = {}
        if defaults.sent("environment"):
            name = defaults.environment
            fields["environmentId"] = name and self.id("environment", name, "defaults.environment")
        if defaults.sent("vaults"):
            fields["vaultIds"] = self.ids("vault", defaults.vaults, "defaults.vaults")
        if defaults.sent("memory_stores"):
            # A store that was renamed keeps its old name in the config, so that nothing changes.
            mounts = (self.current.get("defaults") or {}).get("resources", ())
            saved = {mount["memoryStoreId"]: mount["memoryStoreName"] for mount in mounts}
            names = [mount.name for mount in defaults.memory_stores]
            ids = self.ids("memory_store", names, "defaults.memoryStores")
            fields["resources"] = [
                {"memoryStoreId": id, "memoryStoreName": saved.get(id, id)}
                | mount.model_dump(exclude={"name"}, exclude_defaults=True)
                for id, mount in zip(ids, defaults.memory_stores, strict=True)
            ]
        return fields or None

    def server(self, server: FileServer, path: str) -> dict[str, Any]:
        """With the whole set of headers, and the URL's secrets."""
        place = header_place(self.agent.id, server.name, server.url)
        return server.model_dump() | {
            "headers": self.values(server.headers, place, f"{path}.headers"),
            "urlSecrets": self.values(server.url_secrets, in_url(place), f"{path}.urlSecrets"),
        }

    def values(self, variables: dict[str, str], place: Place, path: str) -> dict[str, str]:
        """Each from its variable, or else as it is sealed."""
        sealed = (
            {name.lower(): value for name, value in place.unseal().items()} if variables else {}
        )
        values = {}
        for name, variable in variables.items():
            where = f"{path}.{name}"
            value = self.variables.get(variable, "").strip() or sealed.get(name.lower())
            if not value:
                self.needs.append(Need(variable, name, place.origin, where))
            try:
                # A preview goes on without the value.
                values[name] = check_header_value(value or "missing")
            except ValueError as error:
                self.mistakes[where] = f"{variable} can't be used. {error}"
        return values


def is_foreign(file: AgentFile, agent: Agent) -> bool:
    """Whether it was exported from another project, whose version numbers mean nothing here."""
    return file.id not in (None, agent.id)
