"""The whole form of the editor, and the config that it stands for."""

from contextlib import suppress

from django.http import QueryDict
from pydantic import BaseModel, Field

from agents.actions.drafts import without_headers
from agents.config.definition import AgentConfig, Snapshot
from agents.config.shapes import AgentCreateRequest, patched
from agents.config.tools import named_tools
from agents.drafts.models import Window
from agents.drafts.windows import find_window
from agents.models import Agent
from agents.pages.editor.parts import Places, Section, Source
from agents.pages.editor.sections.browser import Browser
from agents.pages.editor.sections.defaults import Defaults
from agents.pages.editor.sections.general import General, ModelSettings
from agents.pages.editor.sections.metadata import Metadata
from agents.pages.editor.sections.permissions import Permissions
from agents.pages.editor.sections.roster import Roster
from agents.pages.editor.sections.servers import Servers
from agents.pages.editor.sections.tools import Tools
from agents.pages.editor.sections.variables import Variables
from agents.pages.editor.snippets import Snippets
from agents.resources.serverless_tools.queries import describe_tools
from console.db.ids import new_id
from console.errors import Malformed, Unprocessable
from console.pages.tags import worded
from console.validation.shapes import parse
from console.wording import placed

BLANK = AgentConfig.model_construct(name="", model="").model_dump()


class Place(BaseModel):
    """Which window this is, and the revision of its draft that the form shows."""

    window: str = Field(default_factory=lambda: new_id("win"), pattern=r"^win_[0-9a-z]{26}$")
    revision: int = 0


class Draft:
    """An unsaved `agent` stands for one that is being created, and its base version is 0."""

    def __init__(self, agent: Agent, data: QueryDict | None, window: Window | None = None) -> None:
        self.agent = agent
        self.place = _place(data, window)
        self.window = window or (find_window(agent, self.place.window) if data else None)
        self.is_new = agent.current_id is None
        self.base_version = 0 if self.is_new else _base_version(agent, data, window)
        self.base = BLANK
        if not self.is_new:
            version = agent.get_version(self.base_version) if self.is_stale else agent.current
            self.base = without_headers(version.snapshot)
        self.errors: list[str] = []
        self.reworded: list[str] = []  # The names of inputs that the page must take anew.

        opened = without_headers(self.window.opened) if self.window else self.base
        source = Source(agent, opened, data)
        self.general = General(source)
        self.tools = Tools(source)
        self.snippets = Snippets(source, self.tools.config()["snippetRevisions"])
        self.variables = Variables(source, self.snippets)
        self.servers = Servers(source)
        self.roster = Roster(source)
        self.defaults = Defaults(source)
        typed = self.tools.config() | self.defaults.config()
        serverless = describe_tools(agent.project, typed["serverlessTools"])
        tools = named_tools(typed, self.roster.roles, serverless)
        self.permissions = Permissions(source, list(tools), self.servers.servers)
        self.model_settings = ModelSettings(source)
        self.sections: list[Section] = [
            self.general,
            self.variables,
            self.model_settings,
            self.tools,
            self.servers,
            self.roster,
            self.permissions,
            self.defaults,
            Browser(source),
            Metadata(source),
        ]

    @property
    def is_stale(self) -> bool:
        return not self.is_new and self.base_version != self.agent.version

    @property
    def changed_sections(self) -> list[Section]:
        if not (self.window or self.general.is_bound):
            return []
        return [
            section
            for section in self.sections
            if any(self.base[name] != value for name, value in section.config().items())
        ]

    @property
    def first_error(self) -> str:
        beside_fields = (
            f"{section.title}: {worded(errors)[0]}"
            for section in self.sections
            for part in section.parts()
            for errors in part.errors.values()
        )
        return next(beside_fields, "") or self.errors[0]

    def checked_config(self, *, with_headers: bool = True) -> Snapshot | None:
        """The config as typed, without headers; or None, with each error beside its field."""
        config: Snapshot = {}
        for section in self.sections:
            config |= section.config()
        edits = self.servers.header_edits()
        for server, edit in zip(config["mcpServers"], edits, strict=True):
            server["headers"] = edit.values
        for section in self.sections:
            if with_headers or section is not self.servers:
                section.check()
        try:
            checked = patched({}, parse(AgentCreateRequest, config))
        except Unprocessable as error:
            self.show(error)
            return None
        if any(section.has_errors for section in self.sections):
            return None
        return without_headers(checked.model_dump())

    def places(self) -> Places:
        return {path: at for section in self.sections for path, at in section.places().items()}

    def reworded_inputs(self) -> list[str]:
        fields = {at.html_name: at for at in self.places().values()}
        return [fields[name].as_widget(attrs={"hx-swap-oob": "true"}) for name in self.reworded]

    def show(self, error: Unprocessable) -> None:
        places = self.places()
        for problem in error.problems:
            path = problem["path"]
            while path and path not in places:
                path = path.rpartition(".")[0]
            if not path:
                self.errors.append(placed(problem["path"], problem["message"]))
            elif not places[path].errors:
                places[path].form.add_error(places[path].name, problem["message"])


def _place(data: QueryDict | None, window: Window | None) -> Place:
    if window:
        return Place(window=window.id, revision=window.draft.revision)
    sent = {name: data[name] for name in Place.model_fields if data and name in data}
    try:
        return Place.model_validate(sent)
    except ValueError:
        raise Malformed("request.invalid", "The form doesn't say which window it is.") from None


def _base_version(agent: Agent, data: QueryDict | None, window: Window | None) -> int:
    if data is None:
        return window.draft.base_version if window else agent.version
    with suppress(ValueError):
        return int(data.get("base", ""))
    raise Malformed("request.invalid", "The form doesn't say which version it began from.")
