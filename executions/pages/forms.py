import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from django import forms
from django.http import QueryDict

from console.access.models import Project
from console.errors import Invalid
from console.text import require_storable
from executions.callbacks.models import DeliveryStatus
from executions.models import Status
from executions.templatetags.work import status_label


class UtcInput(forms.DateTimeInput):
    """An address may hold a time as the API takes it, or a bare day; the browser's field can't."""

    input_type = "datetime-local"

    def format_value(self, value: Any) -> str | None:
        with suppress(TypeError, ValueError, OverflowError):
            moment = datetime.fromisoformat(value)
            moment = moment.astimezone(UTC) if moment.tzinfo else moment
            return moment.replace(tzinfo=None).isoformat(timespec="seconds")
        return None


def _one_of(label: str, anything: str, statuses: list[str]) -> forms.ChoiceField:
    choices = [("", anything), *((status, status_label(status)) for status in statuses)]
    return forms.ChoiceField(label=label, choices=choices, required=False)


class FilterForm(forms.Form):
    """Its fields are named as the API names its filters."""

    MAIN = ("sourceRef", "resultStatus", "deliveryStatus", "agentId")

    def __init__(self, data: QueryDict, project: Project) -> None:
        super().__init__(data)
        agents = project.agents.order_by("folded_name").values_list("id", "name")
        self.fields = {
            "sourceRef": forms.CharField(label="Source reference", widget=forms.SearchInput),
            "resultStatus": _one_of("Result", "Any result", Status.values),
            "deliveryStatus": _one_of("Callback", "Any delivery", DeliveryStatus.values),
            "agentId": forms.ChoiceField(label="Agent", choices=[("", "Any agent"), *agents]),
            "profileKey": forms.CharField(label="Profile key"),
            "sourceService": forms.CharField(label="Source service"),
            "correlationId": forms.CharField(label="Correlation id"),
            "errorCode": forms.CharField(label="Error code"),
            "since": forms.DateTimeField(label="From (UTC)", widget=UtcInput({"step": 1})),
            "until": forms.DateTimeField(label="Before (UTC)", widget=UtcInput({"step": 1})),
            "inline": forms.BooleanField(label="Inline definitions only"),
        }
        for field in self.fields.values():
            field.required = False

    def main(self) -> list[forms.BoundField]:
        return [self[name] for name in self.MAIN]

    def more(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.MAIN]

    def uses_more(self) -> bool:
        return any(name not in self.MAIN for name in self.changed_data)


class RetryForm(forms.Form):
    input = forms.CharField(
        strip=False, widget=forms.Textarea({"rows": 14, "class": "mono", "spellcheck": "false"})
    )
    is_json = forms.BooleanField(label="Send it as JSON", required=False)

    def __init__(self, data: QueryDict | None, *, earlier: Any) -> None:
        """`earlier` is the last attempt's input, or None once that is redacted."""
        is_json = earlier is not None and not isinstance(earlier, str)
        text = json.dumps(earlier, ensure_ascii=False, indent=2) if is_json else earlier or ""
        super().__init__(data, initial={"input": text, "is_json": is_json})

    def clean_input(self) -> Any:
        text = _with_plain_newlines(self.cleaned_data["input"])
        if not self["is_json"].value():
            # Browsers rewrite line ends, which is no reason to change an untouched input.
            earlier = self.initial["input"]
            return earlier if text == _with_plain_newlines(earlier) else text
        try:
            value = json.loads(text)
            require_storable(value)
        except ValueError as error:
            raise forms.ValidationError(f"This isn't JSON: {error}") from None
        except RecursionError:
            raise forms.ValidationError("This JSON is nested too deeply.") from None
        except Invalid as error:
            raise forms.ValidationError(error.problems[0]["message"]) from None
        return value


def _with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
