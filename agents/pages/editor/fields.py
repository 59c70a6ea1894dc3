"""Form fields that give back what was stored, although a browser never sends it back exactly."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, get_args

from django import forms

from agents.config.parts import Reasoning
from agents.diff.lines import with_lf
from agents.diff.matching import edits
from console.pages.fields import LongTicks

LINE_BREAK = re.compile(r"\r\n|\r|\n")
CODE = {"class": "mono", "spellcheck": "false", "autocapitalize": "off"}


class Line(forms.CharField):
    """A single-line input, from whose value the browser drops every line break."""

    def __init__(self, label: str, help_text: str = "", **attrs: str) -> None:
        widget = forms.TextInput(attrs)
        super().__init__(
            label=label, help_text=help_text, widget=widget, required=False, strip=False
        )

    def restore(self, typed: str, stored: str) -> str:
        return stored if typed == LINE_BREAK.sub("", stored) else typed.strip()


class Text(forms.CharField):
    """A textarea, whose line breaks the browser rewrites."""

    def __init__(self, label: str, help_text: str = "", **attrs: str) -> None:
        widget = forms.Textarea({"rows": "2"} | attrs)
        super().__init__(
            label=label, help_text=help_text, widget=widget, required=False, strip=False
        )

    def restore(self, typed: str, stored: str) -> str:
        """Unchanged lines keep their endings, and new ones get the most common."""
        typed = with_lf(typed)
        if "\r" not in stored:
            return typed
        endings = LINE_BREAK.findall(stored)
        usual = Counter(endings).most_common(1)[0][0]
        endings.append(usual)
        lines = typed.split("\n")
        for edit in reversed(edits(LINE_BREAK.split(stored), lines)):
            replaced, added = slice(edit.start, edit.end), edit.new_end - edit.new_start
            endings[replaced] = (endings[replaced] + [usual] * added)[:added]
        endings[-1] = ""
        return "".join(line + ending for line, ending in zip(lines, endings, strict=True))


class Ticks(forms.MultipleChoiceField):
    """Checkboxes for a list of ids. Whether they exist is for publishing to say."""

    widget = LongTicks

    def __init__(self, label: str) -> None:
        super().__init__(label=label, required=False)

    def valid_value(self, value: Any) -> bool:
        return True

    def restore(self, typed: list[str], stored: Sequence[str]) -> list[str]:
        return list(dict.fromkeys([item for item in stored if item in typed] + typed))


class Switch(forms.ChoiceField):
    """A few options side by side."""

    def __init__(self, label: str, **options: str) -> None:
        super().__init__(
            label=label,
            choices=list(options.items()),
            widget=forms.RadioSelect,
        )
        self.template_name = "components/switch.html"


# Numbers are text inputs: a browser sends nothing at all for a number input that it can't read.


def whole_number(label: str, placeholder: str = "", help_text: str = "") -> forms.IntegerField:
    widget = forms.TextInput({"inputmode": "numeric", "placeholder": placeholder})
    return forms.IntegerField(label=label, help_text=help_text, widget=widget, required=False)


def decimal_number(label: str, placeholder: str) -> forms.FloatField:
    widget = forms.TextInput({"inputmode": "decimal", "placeholder": placeholder})
    messages = {"invalid": "Enter a number such as 0.7."}
    return forms.FloatField(label=label, widget=widget, required=False, error_messages=messages)


def reasoning_choice() -> forms.ChoiceField:
    levels = [(level, level.capitalize()) for level in get_args(Reasoning)]
    choices = [("", "Default"), *levels]
    return forms.ChoiceField(label="Reasoning", choices=choices, required=False)


def model_input(label: str, placeholder: str = "provider/model") -> Line:
    return Line(label, list="models", placeholder=placeholder, **CODE)
