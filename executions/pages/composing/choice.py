"""What is to run: an agent, a profile or an inline definition."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from django import forms
from django.http import QueryDict

from agents.labels.forms import AgentField, VersionField, as_fields, leads_to_versions
from agents.pages.editor.fields import Switch
from console.access.models import Project
from console.pages.fields import LongSelect
from executions.pages.composing.definition import OUTPUT_FIELDS, DefinitionForm

AGENT_FIELDS = {"agent_id", "version"}


@dataclass
class Catalog:
    """What there is to choose from, read once for all the forms of a page."""

    project: Project

    @cached_property
    def has_agents(self) -> bool:
        return self.project.agents.filter(archived_at=None).exists()

    @cached_property
    def profiles(self) -> list[tuple[str, str]]:
        return list(self.project.profiles.order_by("key").values_list("key", "key"))


class ChoiceForm(DefinitionForm):
    version = VersionField()

    def __init__(
        self, data: QueryDict | None, catalog: Catalog, kinds: dict[str, str], *, prefix: str = ""
    ) -> None:
        super().__init__(data, prefix=prefix)
        self.fields_by_kind = {
            "agent": AGENT_FIELDS | OUTPUT_FIELDS,
            "profile": {"profile_key"},
            "inline": set(self.fields) - AGENT_FIELDS - {"key"},
        }
        self.fields["kind"] = Switch("What runs", **kinds)
        self.fields["agent_id"] = AgentField(catalog.project)
        leads_to_versions(self.fields["agent_id"], catalog.project)
        picker = cast(VersionField, self.fields["version"])
        picker.offer_by_id(catalog.project, self["agent_id"].value(), self["version"].value())
        if "profile" in kinds:
            self.fields["profile_key"] = forms.ChoiceField(
                label="Profile", choices=[("", "Choose…"), *catalog.profiles], widget=LongSelect
            )
        self.initial["kind"] = "agent" if catalog.has_agents else "inline"

    def hidden_by_switches(self) -> set[str]:
        shown = self.fields_by_kind.get(self["kind"].value(), set())
        return super().hidden_by_switches() | (set().union(*self.fields_by_kind.values()) - shown)

    def choice(self) -> dict[str, Any]:
        """The agent or the inline definition, as the API takes it."""
        if self.cleaned_data["kind"] == "inline":
            return self.definition()
        return {
            "agentId": self.cleaned_data["agent_id"],
            **as_fields(self.cleaned_data["version"]),
            "outputSchema": self.output_schema(),
        }
