from typing import Any

from django import forms
from pydantic.alias_generators import to_snake

from agents.config.definition import PINS, RESOURCE_LISTS, Snapshot
from agents.config.tools import BUILT_IN_TOOLS
from agents.diff.wording import label_of
from agents.pages.editor.fields import Ticks
from agents.pages.editor.parts import Section, Source, counted, joined
from agents.resources.pins import pins_in
from console.local.chromium import why_no_browser


class Tools(Section):
    slug, title, icon = "tools", "Tools and knowledge", "tool"

    tools = Ticks("Built-in tools")

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        for field, kind in RESOURCE_LISTS.items():
            self.fields[to_snake(field)] = Ticks(label_of((field,)))
            self.offer(to_snake(field), kind)
        self.pins = {
            f"revision-{pin.resource.id}": pin for pin in pins_in(self.project, source.base)
        }
        for name, pin in self.pins.items():
            newest = pin.resource.revision
            self.initial[name] = pin.revision
            self.fields[name] = forms.TypedChoiceField(
                label=f"Revision of {pin.resource}",
                required=False,
                coerce=int,
                choices=[(n, f"{n} (newest)" if n == newest else n) for n in range(newest, 0, -1)],
            )

    def stored(self, base: Snapshot) -> dict[str, Any]:
        return {to_snake(field): base[field] for field in ["tools", *RESOURCE_LISTS]}

    def config(self) -> Snapshot:
        config = {field: self.value(to_snake(field)) for field in ["tools", *RESOURCE_LISTS]}
        # Publishing pins what was just ticked, and drops the pin of what was unticked.
        config |= {field: {} for field in PINS}
        for name, pin in self.pins.items():
            config[pin.resource.pin_field()][pin.resource.id] = self.value(name) or pin.revision
        return config

    @property
    def revisions(self) -> list[forms.BoundField]:
        return [self[name] for name, pin in self.pins.items() if pin.resource.revision > 1]

    @property
    def built_in(self) -> list[tuple[str, str]]:
        return list(BUILT_IN_TOOLS.items())

    @property
    def browser_problem(self) -> str | None:
        return why_no_browser()

    @property
    def pickers(self) -> list[Any]:
        return [self[to_snake(field)] for field in RESOURCE_LISTS]

    @property
    def summary(self) -> str:
        counts = {kind: len(self.value(to_snake(field))) for field, kind in RESOURCE_LISTS.items()}
        tools = len(self.value("tools")) + counts.pop("serverless_tool")
        others = [counted(count, kind.replace("_", " ")) for kind, count in counts.items()]
        return joined(counted(tools, "tool"), *others)
