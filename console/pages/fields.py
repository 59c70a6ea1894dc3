"""Form fields for secrets, lists of rows, long choices and JSON."""

import json
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from console.errors import Invalid
from console.validation.text import require_storable
from console.validation.url_secrets import has_key, take_keys

Row = dict[str, Any]


def message_of(error: ValidationError) -> str:
    """One of a Django form's errors. Its own words for a choice that has gone show the id."""
    if error.code == "invalid_choice":
        return "What you chose is no longer available. Choose again."
    return error.messages[0]


def secret_input(placeholder: str = "") -> forms.PasswordInput:
    """Never filled by the server. htmx keeps the element, and what was typed, across an error."""
    return forms.PasswordInput(
        {"hx-preserve": True, "autocomplete": "new-password", "placeholder": placeholder}
    )


class UrlInput(forms.TextInput):
    """A key that was pasted in it is never sent back: htmx keeps the element, as for a secret."""

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        attrs = (attrs or {}) | {"inputmode": "url"}
        if has_key(value or "") and value != self.attrs.get("data-published"):
            value, attrs = take_keys(value, {})[0], attrs | {"hx-preserve": True}
        return super().get_context(name, value, attrs)


class RowsWidget(forms.Widget):
    """Each row has a key, by which its inputs keep their ids while others come and go."""

    template_name = "resources/rows.html"
    use_fieldset = True

    def __init__(self, columns: Mapping[str, forms.Field], noun: str) -> None:
        super().__init__()
        self.columns, self.noun = columns, noun

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[Row]:
        return [
            {"key": key}
            | {
                column: field.widget.value_from_datadict(data, files, f"{name}-{key}-{column}")
                for column, field in self.columns.items()
            }
            for key in data.getlist(name)
        ]

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        blank = {column: field.initial for column, field in self.columns.items()}
        rows = [{"key": index} | row for index, row in enumerate(value or [blank])]
        return {
            "name": name,
            "noun": self.noun,
            "rows": [self._cells(name, row) for row in rows],
            "blank": self._cells(name, blank | {"key": "__key__"}),
        }

    def _cells(self, name: str, row: Row) -> dict[str, Any]:
        cells = []
        for column, field in self.columns.items():
            cell = f"{name}-{row['key']}-{column}"
            if hasattr(field, "fit_row"):  # Its choices depend on the row's other cells.
                field.fit_row(row)
            cells.append((field.label, field.widget.render(cell, row.get(column), {"id": cell})))
        return {"key": row["key"], "cells": cells}


class RowsField(forms.Field):
    """A list of dicts. Unless `repeats`, the first column names a row. Blank rows drop out."""

    def __init__(
        self,
        noun: str,
        columns: Mapping[str, forms.Field],
        *,
        repeats: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(widget=RowsWidget(columns, noun), required=False, **options)
        self.noun, self.columns, self.repeats = noun, columns, repeats

    def clean(self, value: list[Row]) -> list[Row]:
        rows = [
            {column: self._clean_cell(number, row, column) for column in self.columns}
            for number, row in enumerate(value, start=1)
            if any(isinstance(row[column], str) and row[column] for column in self.columns)
        ]
        first = next(iter(self.columns))
        if not self.repeats and len({row[first] for row in rows}) < len(rows):
            raise ValidationError(f"Each {self.noun} may appear only once.")
        return rows

    def _clean_cell(self, number: int, row: Row, column: str) -> Any:
        field = self.columns[column]
        try:
            return field.clean(row[column])
        except ValidationError as error:
            raise ValidationError(f"Row {number}, {field.label}: {message_of(error)}") from None


class HeadersField(RowsField):
    """Cleans to a dict in which an empty value means "keep the sealed one"."""

    def __init__(self, sealed: Iterable[str] = ()) -> None:
        self.sealed = list(sealed)
        name = forms.TextInput({"placeholder": "Authorization", "class": "mono"})
        columns = {
            "name": forms.CharField(label="Name", widget=name),
            "value": forms.CharField(label="Value", required=False, widget=secret_input()),
        }
        keeping = " Leave a value empty to keep the sealed one." if self.sealed else ""
        super().__init__(
            "header",
            columns,
            initial=[{"name": name} for name in self.sealed],
            help_text=f"Values are sealed, and never shown again.{keeping}",
        )

    def clean(self, value: list[Row]) -> Any:
        headers = {row["name"]: row["value"] for row in super().clean(value)}
        if any(not text and name not in self.sealed for name, text in headers.items()):
            raise ValidationError("Give each new header a value.")
        return headers


def typed_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if value}


class LongSelect(forms.Select):
    """Django renders a template for each option, which is slow for thousands."""

    choices: list[tuple[str, str]]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        options = "".join(
            f'<option value="{escape(id)}"{" selected" * (id == value)}>{escape(text)}</option>'
            for id, text in self.choices
        )
        attributes = flatatt(self.build_attrs(self.attrs, attrs) | {"name": name})
        return format_html("<select{}>{}</select>", attributes, mark_safe(options))


class LongTicks(forms.CheckboxSelectMultiple):
    """Like `LongSelect`, for checkboxes."""

    choices: list[tuple[str, str]]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        ticked, attrs = set(value or ()), self.build_attrs(self.attrs, attrs)
        list_id = attrs.pop("id", name)
        box = format_html('<input type="checkbox" name="{}"{}', name, flatatt(attrs))
        rows = "".join(
            f'<label>{box} id="{escape(list_id)}_{index}" value="{escape(id)}"'
            f"{' checked' * (id in ticked)}> {escape(text)}</label>"
            for index, (id, text) in enumerate(self.choices)
        )
        return format_html('<div id="{}">{}</div>', list_id, mark_safe(rows))


def clean_json(text: str) -> Any:
    try:
        value = json.loads(text)
        require_storable(value)
    except ValueError as error:
        raise ValidationError(f"This isn't JSON: {error}") from None
    except RecursionError:
        raise ValidationError("This JSON is nested too deeply.") from None
    except Invalid as error:
        raise ValidationError(error.problems[0]["message"]) from None
    return value
