"""The fields of a config that have fields of their own."""

import re
from collections.abc import Callable, Hashable
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, Field, model_serializer

from console.validation.shapes import Id, Name, Number, Shape, omitted
from console.validation.url_secrets import UrlWithSecrets
from console.validation.urls import HeaderName, HostPatterns

T = TypeVar("T")


def matching(pattern: str, advice: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(advice)
        return text

    return AfterValidator(check)


def distinct(what: str, key: Callable[[Any], Hashable] = lambda item: item) -> AfterValidator:
    def check(items: list[T]) -> list[T]:
        if len({key(item) for item in items}) < len(items):
            raise ValueError(f"Each {what} may appear only once.")
        return items

    return AfterValidator(check)


ModelId = Annotated[
    str,
    Field(max_length=256, examples=["openai/gpt-5"]),
    matching(r"[^/\s]+/\S+", "Write it as provider/model, such as openai/gpt-5."),
]
ServerName = Annotated[
    str,
    Field(max_length=64),
    matching(
        r"(?!.*__)[A-Za-z0-9][A-Za-z0-9_.-]*(?<!_)",
        "Use letters, digits, dots, dashes and single underscores between them, without spaces.",
    ),
]
ToolName = Annotated[str, Field(max_length=256), matching(r"\S+", "A tool's name has no spaces.")]
Ids = Annotated[list[Id], Field(max_length=100), distinct("id")]
Pins = Annotated[
    dict[Id, Number],
    Field(
        max_length=1000,
        description="The revision of each, by id. One that a write leaves out keeps its revision "
        "or, if it is new, gets the current one.",
    ),
]
Reasoning = Literal["off", "low", "medium", "high"]


class ModelSettings(Shape):
    temperature: float | None = omitted(ge=0, le=2)
    top_p: float | None = omitted(ge=0, le=1)
    max_output_tokens: Number | None = omitted()
    reasoning: Reasoning | None = omitted()
    fallback_model: ModelId | None = omitted()


OfferedTools = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=256)]],
    Field(max_length=2000),
    distinct("tool"),
]


class McpServer(Shape):
    name: ServerName
    url: UrlWithSecrets
    tools: OfferedTools | None = omitted(
        description="The tools to offer, as the server names them. All, if left out."
    )
    disabled_tools: OfferedTools | None = omitted(
        description="Tools never to offer. A `*` stands for any characters."
    )
    elicitation: Literal["defaults"] | None = omitted(
        description="Answer the forms that a tool sends with their defaults. Nobody is asked."
    )
    header_keys: list[HeaderName] = Field(default=[], max_length=100)

    def offers(self, tool: str) -> bool:
        is_disabled = any(fnmatchcase(tool, each) for each in self.disabled_tools or ())
        return not is_disabled and (self.tools is None or tool in self.tools)


class MemoryMount(Shape):
    memory_store_id: Id
    memory_store_name: Name
    mode: Literal["read-only", "read-write"]
    shared: bool = Field(
        default=False,
        exclude_if=lambda shared: not shared,
        description="Write for everybody, also in work that has a `user`. Shown only when true.",
    )


MemoryMounts = Annotated[
    list[MemoryMount],
    Field(max_length=20),
    distinct("memory store", lambda mount: mount.memory_store_id),
]


class Defaults(Shape):
    """A field that is present is a choice, even null or []; an absent one is left open."""

    environment_id: Id | None = None
    vault_ids: Ids = []
    resources: MemoryMounts = []

    @model_serializer(mode="wrap")
    def _keep_absent_fields_absent(self, serialize):  # type: ignore[no-untyped-def]
        # A return annotation would replace this class in the OpenAPI document.
        sent = {type(self).model_fields[name].alias for name in self.model_fields_set}
        return {key: value for key, value in serialize(self).items() if key in sent}


def layered(*layers: Defaults | None) -> Defaults:
    """Each field as the last layer that chooses it has it."""
    chosen: dict[str, Any] = {}
    for layer in filter(None, layers):
        chosen |= layer.model_dump(include=set(Defaults.model_fields))
    return Defaults.model_validate(chosen)


class RosterEntry(Shape):
    agent_id: Id
    version: Number | None = omitted(description="The current one if left out; pinned on write.")
    role: Annotated[Name, Field(max_length=64)]
    mode: Literal["foreground", "background"] = "foreground"
    readonly: bool = False
    model: ModelId | None = None


class Budget(Shape):
    max_delegations: int = Field(default=20, ge=0, le=1000)


class Multiagent(Shape):
    type: Literal["coordinator"]
    roster: list[RosterEntry] = Field(min_length=1, max_length=20)
    budget: Budget = Budget()


class Viewport(Shape):
    width: int = Field(ge=200, le=4096)
    height: int = Field(ge=200, le=4096)


class Browser(Shape):
    allowed_hosts: HostPatterns | None = omitted()
    viewport: Viewport | None = omitted()


def _not_empty(part: Shape) -> Shape:
    if not part.model_dump():
        raise ValueError("Set at least one of its fields, or send null to clear it.")
    return part


NOT_EMPTY = AfterValidator(_not_empty)
