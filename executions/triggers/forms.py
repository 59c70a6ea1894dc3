from typing import Any, cast

from django import forms
from django.http import QueryDict

from agents.labels.forms import AgentField, VersionField, as_choice, as_fields, leads_to_versions
from executions.triggers.base import Trigger

# A refusal of `agentId`, `version` or `label` goes beside the field that chose it.
ALIASES = {"agentId": "agent", "version": "runs", "label": "runs"}


class TriggerForm(forms.Form):
    name = forms.CharField(max_length=256)
    agent = forms.Field()  # Keeps the place of a picker that needs the project.
    runs = VersionField(
        help_text="A label is looked up for each message, and the latest version for each session."
    )

    def __init__(self, data: QueryDict | None, trigger: Trigger) -> None:
        runs = as_choice(trigger.version, trigger.label)
        super().__init__(data, initial=vars(trigger) | {"agent": trigger.agent_id, "runs": runs})
        self.fields["agent"] = AgentField(trigger.project)
        leads_to_versions(self.fields["agent"], trigger.project)
        picker = cast(VersionField, self.fields["runs"])
        picker.offer_by_id(trigger.project, self["agent"].value(), self["runs"].value())

    def body(self) -> dict[str, Any]:
        typed = self.cleaned_data
        return {"name": typed["name"], "agentId": typed["agent"], **as_fields(typed["runs"])}
