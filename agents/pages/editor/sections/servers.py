"""MCP servers. Their headers are edits to what is sealed today, so a stale form removes none."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from agents.actions.drafts import HeaderEdit
from agents.config.definition import Snapshot
from agents.config.parts import McpServer
from agents.mcp.headers import header_place, sealed_headers
from agents.mcp.sign_ins import sign_ins_of
from agents.mcp.url_secrets import in_url
from agents.pages.editor.fields import CODE, Line, Ticks
from agents.pages.editor.parts import Part, Places, Row, Section, Source, joined, rows
from console.pages.fields import UrlInput
from console.sealing.values import Place
from console.validation.stored import read_stored
from console.validation.url_secrets import check_url_secret, has_key, names_in, take_keys, used_by
from console.validation.urls import check_header_value

# Rendered empty, and carried over by htmx from the old page: a value is never sent back.
SECRET = {"hx-preserve": True, "autocomplete": "new-password", "placeholder": "New value"}


def key_of(header: str) -> str:
    return header.lower().encode().hex()


class HeaderRow(Row):
    name = Line("Header", placeholder="Authorization", **CODE)
    secret = forms.CharField(label="Value", required=False, widget=forms.PasswordInput(SECRET))
    remove = forms.BooleanField(label="Remove", required=False)

    is_sealed = False

    @property
    def is_stored(self) -> bool:
        """As opposed to added in this draft."""
        return self.key == key_of(self.value("name") or "")

    def clean_secret(self) -> str:
        secret: str = self.cleaned_data["secret"]
        try:
            return secret and check_header_value(secret)
        except ValueError as problem:
            raise ValidationError(str(problem)) from None

    def check(self) -> None:
        if self.errors or self.value("remove"):
            return
        if self.value("secret") and not self.value("name"):
            self.add_error("name", "Name this header.")
        elif self.value("name") and not (self.value("secret") or self.is_sealed):
            again = " again" if self.is_stored else ""
            self.add_error("secret", f"Enter its value{again}, or remove the header.")


class UrlSecretRow(Row):
    secret = forms.CharField(required=False, widget=forms.PasswordInput(SECRET))

    is_sealed = False

    def clean_secret(self) -> str:
        secret: str = self.cleaned_data["secret"]
        try:
            return secret and check_url_secret(secret)
        except ValueError as problem:
            raise ValidationError(str(problem)) from None


class ServerRow(Row):
    name = Line("Name", placeholder="github", **CODE)
    url = Line("URL")
    url.widget = UrlInput({"placeholder": "https://example.com/mcp", **CODE})
    takes_defaults = forms.BooleanField(
        label="Answer its forms with their defaults, asking nobody", required=False
    )
    # These three are shown among the permissions, where tools are discovered.
    filtered = forms.BooleanField(label="Offer only the tools that I tick", required=False)
    tools = Ticks("Tools")
    disabled_tools = Ticks("Never offered")

    headers: list[HeaderRow]
    url_secrets: list[UrlSecretRow]
    shown_url: str  # With a {{NAME}} for each of the keys that were `pasted`.
    pasted: dict[str, str]
    has_moved_from_its_sign_in = False

    def list_url_secrets(self, source: Source, published: list[str]) -> None:
        typed = self.shown_url = self.value("url") or ""
        place = in_url(_place(source.agent.id, self.value("name"), typed))
        sealed = place.unseal() if names_in(typed) or has_key(typed) else {}
        self.pasted, self.is_published = {}, typed in published
        if self.is_published:
            self.fields["url"].widget.attrs["data-published"] = typed
        else:
            self.shown_url, self.pasted = take_keys(typed, sealed)
        self.url_secrets = [
            UrlSecretRow(source.data, f"{self.prefix}-url", name.lower(), {"name": name})
            for name in names_in(typed)
        ]
        for row in self.url_secrets:
            row.is_sealed = row.initial["name"] in used_by(typed, sealed)

    def find_sign_in(self, agent_id: str) -> None:
        was = self.initial.get("name"), self.initial.get("url")
        now = self.value("name"), self.shown_url
        if was != now:
            connected = set(sign_ins_of(agent_id).values_list("server", "url"))
            self.has_moved_from_its_sign_in = was in connected and now not in connected

    def list_headers(self, source: Source, sealed: dict[Place, list[str]]) -> None:
        """Those of the form, and those sealed for where the server was or now is."""
        agent, group = source.agent.id, f"{self.prefix}-headers"
        here = sealed.get(_place(agent, self.value("name"), self.value("url")), [])
        before = sealed.get(_place(agent, self.initial.get("name"), self.initial.get("url")), [])
        stored = {key_of(name): name for name in before + here}
        self.headers = [
            row
            for row in rows(HeaderRow, source.data, group, [])
            if not row.is_stored or row.key in stored or row["secret"].data
        ]
        listed = {key_of(row.value("name") or "") for row in self.headers}
        self.headers += [
            HeaderRow(None, group, key, {"name": name})
            for key, name in stored.items()
            if key not in listed
        ]
        for row in self.headers:
            row.is_sealed = key_of(row.value("name") or "") in map(key_of, here)

    @property
    def is_blank(self) -> bool:
        return not (self["name"].value() or self["url"].value() or self.headers)

    @property
    def ticked(self) -> list[str]:
        return self.value("tools") or []

    def offers(self, tool: str) -> bool:
        return read_stored(McpServer, self.entry()).offers(tool)

    def entry(self) -> dict[str, Any]:
        tools = {"tools": self.ticked} if self.value("filtered") else {}
        forms = {"elicitation": "defaults"} if self.value("takes_defaults") else {}
        disabled = self.value("disabled_tools")
        tools |= {"disabledTools": disabled} if disabled else {}
        return {"name": self.value("name") or "", "url": self.shown_url, **tools, **forms}

    @property
    def has_key(self) -> bool:
        return has_key(self.value("url") or "")

    @property
    def has_moved_from_its_headers(self) -> bool:
        return any(row.is_stored and not row.is_sealed for row in self.headers)

    def check(self) -> None:
        for each in self.url_secrets:
            if not (each.errors or each.value("secret") or each.is_sealed):
                each.add_error("secret", "Enter its value.")
        typed: set[str] = set()
        for row in self.headers:
            if not row.is_bound:
                continue
            row.check()
            if name := row.value("secret") and key_of(row.value("name") or ""):
                if name in typed:
                    row.add_error("name", "Another header has this name.")
                typed.add(name)

    def header_edit(self) -> HeaderEdit:
        kept = [row for row in self.headers if row.value("secret") and not row.value("remove")]
        values = {row.value("name"): row.value("secret") for row in kept if row.value("name")}
        removed = [
            row.value("name")
            for row in self.headers
            if row.value("remove") and row.is_sealed and row.key not in map(key_of, values)
        ]
        typed = {row.initial["name"]: row.value("secret") for row in self.url_secrets}
        in_its_url = self.pasted | {name: value for name, value in typed.items() if value}
        return HeaderEdit(self.value("name") or "", self.shown_url, values, removed, in_its_url)


def _place(agent_id: str, name: str | None, url: str | None) -> Place:
    """Nothing is sealed for a URL that is still being typed."""
    with suppress(ValueError):
        return header_place(agent_id, name or "", url or "")
    return Place(agent_id)


class Servers(Section):
    slug, title, icon = "servers", "MCP servers", "plug"

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        sealed = {
            place: [secret.name for secret in secrets]
            for place, secrets in sealed_headers(source.agent).items()
        }
        stored = [
            server
            | {
                "filtered": "tools" in server,
                "disabled_tools": server.get("disabledTools", []),
                "takes_defaults": "elicitation" in server,
            }
            for server in source.base["mcpServers"]
        ]
        self.rows = rows(ServerRow, source.data, "servers", stored)
        for row in self.rows:
            row.list_headers(source, sealed)
            row.list_url_secrets(source, [server["url"] for server in stored])
            row.find_sign_in(source.agent.id)
        self.servers = [row for row in self.rows if not row.is_blank]

    def config(self) -> Snapshot:
        return {"mcpServers": [row.entry() for row in self.servers]}

    def header_edits(self) -> list[HeaderEdit]:
        return [row.header_edit() for row in self.servers]

    def places(self) -> Places:
        places: Places = {}
        for index, row in enumerate(self.servers):
            places |= row.places_under(f"mcpServers.{index}.")
            places["mcpServers"] = row["name"]
            for header in row.headers:
                if header.value("secret"):
                    places[f"mcpServers.{index}.headers"] = header["name"]
        return places

    def parts(self) -> Iterator[Part]:
        for row in self.rows:
            yield row
            yield from row.headers
            yield from row.url_secrets

    def check(self) -> None:
        for row in self.servers:
            row.check()

    @property
    def summary(self) -> str:
        return joined(*(row.value("name") for row in self.servers))
