import json
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from pydantic.alias_generators import to_camel

from agents.resources.serverless_tools.models import ServerlessTool
from agents.resources.serverless_tools.openapi.document import MAX_MEGABYTES
from agents.resources.vaults.queries import vaults_for
from console.errors import Invalid
from console.validation.schemas import parse_json_reply
from console.validation.text import indented_json

EXAMPLE_SCHEMA = {
    "type": "object",
    "properties": {"orderId": {"type": "string", "description": "Such as A-1042"}},
    "required": ["orderId"],
}
BLANKS: dict[str, Any] = {"integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}


class JsonObjectField(forms.CharField):
    """Unlike Django's own, it says where the mistake is, and takes `{}`."""

    def __init__(self, *, rows: int, **options: Any) -> None:
        widget = forms.Textarea({"class": "mono", "rows": rows, "spellcheck": "false"})
        super().__init__(widget=widget, **options)

    def clean(self, value: Any) -> dict[str, Any]:
        try:
            parsed = parse_json_reply(super().clean(value))
        except ValueError as error:
            raise ValidationError(f"This isn't JSON. {error}") from None
        if not isinstance(parsed, dict):
            raise ValidationError("Write a JSON object, in braces.")
        return parsed


class ServerlessToolForm(forms.Form):
    name = forms.CharField(
        widget=forms.TextInput({"class": "mono", "placeholder": "look_up_order"}),
        help_text="What the model calls it by.",
    )
    description = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Tells the model what it does, and when to use it.",
    )
    url = forms.CharField(
        label="URL",
        widget=forms.URLInput,
        help_text="Every member can read it. Check the signature instead of putting a token here.",
    )
    input_schema = JsonObjectField(rows=14, help_text="A JSON Schema of its arguments.")

    def body(self) -> dict[str, Any]:
        return {to_camel(name): value for name, value in self.cleaned_data.items()}


class TestCallForm(forms.Form):
    arguments = JsonObjectField(rows=5, help_text="The call is really made.")

    def __init__(self, data: QueryDict | None, tool: ServerlessTool) -> None:
        example = indented_json(example_arguments(tool.input_schema, all=not tool.operation))
        super().__init__(data, initial={"arguments": example})
        if vaults := vaults_for(tool.project, tool.url):
            self.initial["vault_id"] = vaults[0][0]
            self.fields["vault_id"] = forms.ChoiceField(
                label="With the headers of", choices=[*vaults, ("", "No vault")], required=False
            )

    def body(self) -> dict[str, Any]:
        typed = self.cleaned_data
        return {"arguments": typed["arguments"], "vaultId": typed.get("vault_id") or None}


class OpenApiForm(forms.Form):
    file = forms.FileField(
        label="OpenAPI document",
        required=False,
        widget=forms.FileInput({"accept": ".json,.yaml,.yml,.txt", "data-submit-on-change": True}),
        help_text=f"Version 3.0 or 3.1, as JSON or YAML, up to {MAX_MEGABYTES} MB.",
    )
    base_url = forms.CharField(
        label="Base URL",
        required=False,
        widget=forms.URLInput({"placeholder": "https://api.example.com/v1"}),
        help_text="What each path is added to. Leave it empty for the document's own.",
    )
    openapi = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 8, "class": "mono", "aria-label": "The document's text"}),
    )

    def body(self) -> dict[str, Any]:
        text = self["openapi"].value() or ""
        if file := self.files.get("file"):
            data = file.read()
            try:
                text = data.decode(json.detect_encoding(data))
            except UnicodeError:
                raise Invalid({"": "The file can't be read as text. Save it as UTF-8."}) from None
        if not text.strip():
            raise Invalid({"": "Choose a file, or paste one."})
        return {"openapi": text, "baseUrl": (self["base_url"].value() or "").strip() or None}


def example_arguments(schema: dict[str, Any], *, all: bool) -> dict[str, Any]:
    """Something to start typing from: all the arguments, or the required ones."""
    return {
        name: _example(rule, all)
        for name, rule in schema.get("properties", {}).items()
        if all or name in schema.get("required", [])
    }


def _example(rule: Any, all: bool) -> Any:
    match rule:
        case {"default": value} | {"const": value} | {"examples": [value, *_]}:
            return value
        case {"enum": [value, *_]}:
            return value
        case {"properties": dict()}:
            return example_arguments(rule, all=all)
        case {"type": str(type)} | {"type": [str(type), *_]}:
            return BLANKS.get(type, "")
    return ""
