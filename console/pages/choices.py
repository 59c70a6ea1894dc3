"""Choosing among things whose names repeat, and of which there may be thousands."""

from collections import Counter
from collections.abc import Iterable
from html import escape
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe


def told_apart(things: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Ids and names, where namesakes show the end of their id."""
    things = list(things)
    counts = Counter(name for _, name in things)
    return [(id, f"{name} (…{id[-6:]})" if counts[name] > 1 else name) for id, name in things]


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
