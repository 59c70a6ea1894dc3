"""The pickers for an agent and its version. `3` is a version, and `@production` a label."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.urls import reverse
from django.utils.safestring import SafeString

from agents.labels.queries import choose_version
from agents.models import Agent, AgentVersion
from agents.queries import agent_choices
from console.access.models import Project
from console.errors import Invalid
from console.pages.fields import LongSelect
from console.validation.text import storable

NO_CHOICE = "Choose a version, such as 3, or a label, such as @production."
LATEST = "The latest version"


class AgentSelect(LongSelect):
    """Holds the first few agents and the chosen one. Its search box asks for the others."""

    def __init__(
        self,
        project: Project,
        blank: str,
        *,
        archived: bool = False,
        others: Sequence[tuple[str, str]] = (),
    ) -> None:
        search = reverse("agents:choices", args=[project.id], query={"archived": int(archived)})
        super().__init__({"data-search": f"{search}&name="})
        self.project, self.blank, self.archived, self.others = project, blank, archived, others

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        agents = agent_choices(self.project, archived=self.archived, chosen=value or "")
        self.choices = [("", self.blank), *agents, *self.others]
        return super().render(name, value, attrs)


class AgentField(forms.ChoiceField):
    """Whether an archived agent will do is for the action to say."""

    def __init__(
        self,
        project: Project,
        blank: str = "Choose an agent…",
        *,
        archived: bool = False,
        **options: Any,
    ) -> None:
        widget = AgentSelect(project, blank, archived=archived)
        super().__init__(label="Agent", widget=widget, choices=[("", blank)], **options)
        self.project = project

    def valid_value(self, value: Any) -> bool:
        return self.project.agents.filter(id=storable(value)).exists()


class VersionField(forms.RegexField):
    def __init__(self, *, label: str = "Version", required: bool = False, **options: Any) -> None:
        super().__init__(
            r"^(@.+|[0-9]{1,9})$",
            label=label,
            required=required,
            widget=LongSelect({"data-versions": True}),
            error_messages={"invalid": NO_CHOICE},
            **options,
        )

    def prepare_value(self, value: Any) -> str:
        return str(value or "")

    def offer(self, agent: Agent | None, chosen: Any = "") -> None:
        self.widget.choices = version_choices(agent, str(chosen or ""), blank=not self.required)

    def offer_by_id(self, project: Project, agent_id: Any, chosen: Any) -> None:
        self.offer(project.agents.filter(id=storable(str(agent_id))).first(), chosen)


def leads_to_versions(agent_field: forms.Field, project: Project) -> None:
    """Choosing an agent refills the `VersionField` that comes next on the page."""
    agent_field.widget.attrs |= {
        "hx-get": reverse("labels:version_choices", args=[project.id]),
        "hx-target": "next [data-versions]",
        "hx-swap": "innerHTML",
        "hx-sync": "this:replace",
    }


def version_choices(
    agent: Agent | None, chosen: str = "", *, blank: bool = True
) -> list[tuple[str, str]]:
    """What is chosen stays on offer even if it is gone, so that saving never changes it unseen."""
    choices = {"": LATEST} if blank else {}
    if agent:
        choices |= {
            f"@{each}": f"{each} (label, now v{each.version})" for each in agent.labels.all()
        }
        choices |= {str(each): f"v{each}" for each in range(agent.version, 0, -1)}
    if chosen:
        choices.setdefault(chosen, f"{chosen[1:]} (deleted)" if chosen[0] == "@" else f"v{chosen}")
    return list(choices.items())


def as_choice(version: int | None, label: str | None) -> str:
    return f"@{label}" if label else str(version or "")


def as_fields(choice: str) -> dict[str, Any]:
    """`version` and `label`, as the API takes them."""
    if choice.isdecimal() and len(choice) < 10:
        return {"version": int(choice), "label": None}
    return {"version": None, "label": choice.removeprefix("@") or None}


def chosen_version(agent: Agent, choice: str) -> AgentVersion:
    if choice and not re.fullmatch(r"@.+|-?[0-9]+", choice):
        raise Invalid({"version": NO_CHOICE})
    return choose_version(agent, **as_fields(choice))
